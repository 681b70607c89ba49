//! Bad and outsized input. Each run has a cap on memory and on processor time, and must end by itself.

use std::process::Command;

use crate::support::{FRAGMENT, Folder, Run, assert_has, lines};

/// 1 GiB, and the stack, which is mapped whole but hardly touched.
const MEMORY_KIB: u32 = (1024 + 512) << 10;
/// Only against a run that would never end: a debug build is far slower than the product.
const CPU_SECONDS: u32 = 30;

fn capped(folder: &Folder, arguments: &str) -> Run {
    let mut shell = Command::new("sh");
    let line = format!("ulimit -d {MEMORY_KIB} && ulimit -t {CPU_SECONDS} && exec \"$0\" {arguments}");
    shell.current_dir(folder.path("")).args(["-c", &line, env!("CARGO_BIN_EXE_lunargoo")]);
    Run::of(shell, "")
}

fn shader(globals: &str, body: &str) -> String {
    format!("#version 450\nuniform float u; uniform int n; out float o;\n{globals}\nvoid main() {{ {body} }}\n")
}

#[track_caller]
fn assert_refused(text: impl AsRef<[u8]>, words: &str) {
    let folder = Folder::with(&[]);
    folder.write("a.frag", text);
    assert_has(&capped(&folder, "a.frag").fails(1), &["a.frag", words]);
}

/// In about as much text as it had.
#[track_caller]
fn assert_translated(text: &str) {
    let output = capped(&Folder::with(&[("a.frag", text)]), "a.frag").output();
    assert!(output.contains("o = ") && output.len() < 100_000 + 20 * text.len(), "{} bytes", output.len());
}

#[test]
fn what_is_no_shader_is_refused() {
    assert_refused("", "no `main`");
    assert_refused("#version 330\nvoid other() {}", "no `main`");
    assert_refused((0..=255).cycle().take(100_000).collect::<Vec<u8>>(), "this is no text");
    assert_refused((1..=255).cycle().take(100_000).collect::<Vec<u8>>(), "error");
}

#[test]
fn a_huge_file_is_refused() {
    assert_refused(" ".repeat(17 << 20), "limit of 16 MiB");
    assert_refused(shader("", &"o+=u;".repeat(250_000)), "limit of 1000000 tokens");
}

#[test]
fn deep_nesting_is_refused() {
    for (open, close) in [("{", "}"), ("if (u > o) {", "}"), ("while (u > o) ", "")] {
        assert_refused(shader("", &format!("{}o = u;{}", open.repeat(1_500), close.repeat(1_500))), "nested deeper");
    }
    assert_refused(shader("", &"{".repeat(100_000)), "nested deeper");
    assert_refused(shader("", &format!("o = {}u{};", "(".repeat(100_000), ")".repeat(100_000))), "limit");
    assert_refused(shader(&"#if 1\n".repeat(10_000), ""), "nesting");
    assert_refused(shader(&format!("float a{};", "[1]".repeat(5_000)), ""), "dimensions");
}

#[test]
fn a_long_expression_is_refused() {
    assert_refused(shader("", &format!("o = {}u;", "u + ".repeat(200_000))), "an expression is longer");
    assert_refused(shader(&format!("#if {}1\n#endif", "- ".repeat(200_000)), ""), "an expression is longer");
    assert_refused(
        shader(&format!("#define T {}\n", "u + ".repeat(1_000)), &format!("o = {}u;", "T ".repeat(100))),
        "an expression is longer",
    );
}

#[test]
fn a_huge_array_is_refused() {
    for (globals, body) in [
        ("", "float a[1000000000]; a[n] = u; o = a[1];"),
        ("uniform float a[1000000000];", ""),
        ("in vec4 a[1000000000];", ""),
        ("layout(location = 0) in vec4 a[1000000000];", ""),
        ("layout(std140) uniform B { mat4 a[1000000000]; float b; };", ""),
        ("", "float a[2000][2000][2000]; a[n][n][n] = u;"),
        ("float a[];", "a[1000000000] = u;"),
    ] {
        assert_refused(shader(globals, body), "past the limit");
    }
}

#[test]
fn macros_that_double_are_refused() {
    let plain = lines(40, |level| format!("#define A{} A{level} + A{level}", level + 1));
    assert_refused(shader(&plain, "o = A40;"), "`A40` expands");
    assert_refused(shader(&format!("{plain}#if A40\n#endif"), ""), "the directive expands");
    let pasted = lines(40, |level| format!("#define A{} CAT(A, {level}) + CAT(A, {level})", level + 1));
    assert_refused(shader(&format!("#define CAT(a, b) a##b\n{pasted}"), "o = A40;"), "");
    let empty = lines(40, |level| format!("#define E{} E{level} E{level}", level + 1));
    assert_refused(shader(&format!("#define E0\n{empty}"), "E40"), "`E40` expands");
    assert_refused(shader("#define D(x) x x", &format!("{};{}", "D(".repeat(60), ")".repeat(60))), "`D` expands");
    assert_refused(shader("#define F(x) x", &"F(".repeat(100_000)), "arguments never end");
    let nested = format!("{}{}", "F(".repeat(100_000), ")".repeat(100_000));
    assert_refused(shader("#define F(x) x", &nested), "`F` expands");
    let long = format!("#define W {}\n#define D(x) x, x", "w".repeat(1_000));
    assert_refused(shader(&long, &format!("{}W{}", "D(".repeat(17), ")".repeat(17))), "limit of 32 MiB");
}

#[test]
fn types_and_constants_that_double_are_refused() {
    let structs = lines(40, |level| format!("struct S{} {{ S{level} a, b; }};", level + 1));
    assert_refused(
        shader(&format!("struct S0 {{ float x; }};\n{structs}uniform S40 s;"), ""),
        "a struct has more members",
    );
    let constant = |level| {
        format!("struct S{0} {{ S{level} a[2]; }}; const S{0} c{0} = {{ {{ c{level}, c{level} }} }};", level + 1)
    };
    assert_refused(
        shader(&format!("struct S0 {{ float x; }}; const S0 c0 = S0(1.0);\n{}", lines(40, constant)), ""),
        "limit",
    );
}

#[test]
fn includes_that_never_end_are_refused() {
    let folder = Folder::with(&[("self.frag", "#include \"self.frag\"\n#include \"self.frag\"\n")]);
    assert_has(&capped(&folder, "self.frag").fails(1), &["cycle: self.frag includes self.frag"]);
    folder.write("100.h", "");
    folder.write("deep.frag", shader("#include \"0.h\"", ""));
    folder.write("wide.frag", shader("#include \"60.h\"", ""));
    (0..100).for_each(|level| folder.write(&format!("{level}.h"), format!("#include \"{}.h\"\n", level + 1).repeat(2)));
    assert_has(&capped(&folder, "deep.frag").fails(1), &["nested deeper than the limit of 64"]);
    assert_has(&capped(&folder, "wide.frag").fails(1), &["limit of 10000 times"]);
}

#[test]
fn included_text_is_guarded_too() {
    let chain = lines(40, |level| format!("#define A{} A{level} + A{level}", level + 1));
    let folder = Folder::with(&[("chain.h", &chain), ("binary.h", "a\0b"), ("a.frag", "")]);
    for (globals, words) in [
        ("#include \"chain.h\"\nfloat x = A40;", "`A40` expands"),
        ("#include \"chain.h\"\n#if A40\n#endif", "the directive expands"),
        ("#include \"binary.h\"", "binary.h"),
    ] {
        folder.write("a.frag", shader(globals, ""));
        assert_has(&capped(&folder, "a.frag").fails(1), &[words]);
    }
}

#[test]
fn recursion_is_refused() {
    assert_refused(shader("float g(); float f() { return g(); } float g() { return f(); }", "o = f();"), "Recursion");
    assert_refused(shader("float f() { return f(); }", "o = u;"), "`f`: Recursion");
    assert_refused(shader("float g(); float f() { return g(); }", "o = f();"), "`g`: No function definition");
    let chain = lines(5_000, |level| format!("float f{}() {{ return f{level}(); }}", level + 1));
    assert_refused(shader(&format!("float f0() {{ return u; }}\n{chain}"), "o = f5000();"), "calls are nested deeper");
}

#[test]
fn a_call_tree_that_doubles_is_translated() {
    let tree = lines(40, |level| format!("float f{}(float x) {{ return f{level}(x) * f{level}(x + u); }}", level + 1));
    assert_translated(&shader(&format!("float f0(float x) {{ return sin(x); }}\n{tree}"), "o = f40(u);"));
    let sampled = lines(40, |level| {
        format!("float f{}(sampler2D s, float x) {{ return f{level}(s, f{level}(s, x)); }}", level + 1)
    });
    let first = "uniform sampler2D t; float f0(sampler2D s, float x) { return texture(s, vec2(x)).x; }";
    assert_translated(&shader(&format!("{first}\n{sampled}"), "o = f40(t, u);"));
}

#[test]
fn loops_with_millions_of_trips_are_translated() {
    for (depth, trips) in [(1, 100_000_000), (3, 1_000), (8, 8), (30, 2)] {
        let loops = lines(depth, |level| format!("for (int i{level} = 0; i{level} < {trips}; i{level}++)"));
        assert_translated(&shader("", &format!("float x = u; {loops} x = sin(x) + float(i0); o = x;")));
    }
}

#[test]
fn long_chains_within_the_limits_are_translated() {
    let chain = lines(300, |case| format!("if (u < {case}.5) o = sin(u + {case}.0); else"));
    assert_translated(&shader("", &format!("{chain} o = 0.0;")));
    assert_translated(&shader("", &format!("o = {}u;", "u * ".repeat(2_000))));
    assert_translated(&shader("", "float a[16000000]; a[n] = u; o = a[n + 1];"));
}

#[test]
fn what_cannot_be_read_or_written_is_named_with_its_cause() {
    let folder = Folder::with(&[("a.frag", FRAGMENT), ("folder.frag/file", "")]);
    assert_has(&capped(&folder, "folder.frag").fails(2), &["folder.frag", "directory"]);
    assert_has(&capped(&folder, "missing.frag").fails(2), &["missing.frag", "No such file"]);
    assert_has(&capped(&folder, "a.frag > /dev/full").fails(2), &["No space left"]);
}

#[test]
fn many_early_returns_are_not_nested() {
    let exits = |exit: &str| lines(1_100, |index| format!("if (x > {index}.5) {{ {exit} }} x += 1.0 / (x * x + 2.0);"));
    let in_main = shader("", &format!("float x = u; {} o = -x;", exits("o = x; return;")));
    let in_function = shader(&format!("float f(float x) {{ {} return -x; }}", exits("return x;")), "o = sin(f(u));");
    for (text, level) in [(&in_main, "-O0"), (&in_main, "-O2"), (&in_function, "-O2")] {
        let folder = Folder::with(&[("a.frag", text)]);
        // A second trip has our own limit on nesting, as a driver has its.
        capped(&folder, &format!("{level} a.frag -o b.frag")).output();
        capped(&folder, "-O0 b.frag").output();
    }
}

#[test]
fn a_batch_makes_do_with_the_threads_that_fit() {
    let folder = Folder::with(&["a.frag", "b.frag", "c.frag", "d.frag", "e.frag"].map(|name| (name, FRAGMENT)));
    // The second holds four stacks, and hardly anything else.
    for kib in [1_000_000, 1_052_000] {
        let line = format!("ulimit -d {kib} && exec \"$0\" batch -j 5 *.frag --out-dir out");
        let mut shell = Command::new("sh");
        shell.current_dir(folder.path("")).args(["-c", &line, env!("CARGO_BIN_EXE_lunargoo")]);
        assert_has(&Run::of(shell, "").exits(0).err, &["5 translated"]);
    }
}

#[test]
fn a_loop_that_changes_thousands_of_variables_is_translated() {
    let each = |line: &dyn Fn(usize) -> String| lines(2_000, line);
    let start = each(&|index| format!("float t{index} = u + {index}.0;"));
    let trip = each(&|index| format!("t{index} = t{index} * u + t{};", (index + 1) % 2_000));
    let sum = each(&|index| format!("o += t{index};"));
    assert_translated(&shader("", &format!("{start} for (int i = 0; i < n; i++) {{ {trip} }} o = 0.0; {sum}")));
}
