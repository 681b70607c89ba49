//! Turns a shader's names into identifiers of the host's language.

use rustc_hash::FxHashSet;

/// Those of C and C++, and the macros that the standard headers, compilers and Windows define.
const IN_C: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await \
    co_return co_yield compl complex concept const const_cast consteval constexpr constinit continue decltype default \
    delete do double dynamic_cast else enum explicit export extern false float for friend goto if imaginary inline int \
    long mutable namespace new noexcept noreturn not not_eq nullptr operator or or_eq private protected public \
    register reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct \
    switch template this thread_local throw true try typedef typeid typename typeof typeof_unqual union unsigned using \
    virtual void volatile while xor xor_eq _Alignas _Alignof _Atomic _BitInt _Bool _Complex _Generic _Imaginary \
    _Noreturn _Pragma _Static_assert _Thread_local EOF INFINITY MAXFLOAT NAN NULL SNAN SNANF SNANL errno i386 linux \
    math_errhandling stderr stdin stdout unix far near small interface BIG_ENDIAN BYTE_ORDER LITTLE_ENDIAN \
    PDP_ENDIAN DOMAIN HUGE OVERFLOW PLOSS SING TLOSS UNDERFLOW EXIT_FAILURE EXIT_SUCCESS FD_SETSIZE MB_CUR_MAX NFDBITS \
    RAND_MAX WCONTINUED WEXITED WNOHANG WNOWAIT WSTOPPED WUNTRACED";
const PREFIXES_IN_C: &str = "FP_ HUGE_VAL INT8_ INT16_ INT32_ INT64_ INT_ INTMAX_ INTPTR_ UINT M_ MATH_ERR PTRDIFF_ \
    SIG_ATOMIC_ SIZE_ SNANF WCHAR_ WINT_";
/// With the types that the code itself names.
const IN_RUST: &str = "_ Self abstract as async await become box break const continue crate do dyn else enum extern \
    false final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self static \
    struct super trait true try type typeof unsafe unsized use virtual where while yield bool core f32 f64 i8 i16 i32 \
    i64 u8 u16 u32 u64 usize";

pub fn is_reserved_in_c(name: &str) -> bool {
    let has_prefix = PREFIXES_IN_C.split_whitespace().any(|prefix| name.starts_with(prefix));
    // The C library's own macros, such as `_MATH_H`.
    let is_private = name.starts_with('_') && !name.contains(|letter: char| letter.is_ascii_lowercase());
    IN_C.split_whitespace().any(|word| word == name)
        || name.ends_with("_t")
        || ((has_prefix || is_private) && !name.ends_with('_'))
}

pub fn is_reserved_in_rust(name: &str) -> bool {
    IN_RUST.split_whitespace().any(|word| word == name)
}

/// `lights[2].colour` is `lights_2_colour`.
pub fn identifier(name: &str) -> String {
    let plain = name.replace(']', "").replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    if plain.starts_with(|letter: char| !letter.is_ascii_digit()) { plain } else { format!("gla_{plain}") }
}

/// The names of one struct, or of one file.
pub struct Scope {
    is_reserved: fn(&str) -> bool,
    taken: FxHashSet<String>,
}

impl Scope {
    pub fn new(is_reserved: fn(&str) -> bool) -> Self {
        Self { is_reserved, taken: FxHashSet::default() }
    }

    /// With as many underscores after it as make it free.
    pub fn take(&mut self, wanted: &str) -> String {
        let mut name = identifier(wanted);
        // Compilers have words such as `__asm__`.
        if name.starts_with("__") {
            name.insert_str(0, "gla");
        }
        while (self.is_reserved)(&name) || !self.taken.insert(name.clone()) {
            name.push('_');
        }
        name
    }
}
