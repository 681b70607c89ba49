use lunargoo_lang::Stage;

use super::*;
use crate::Limits;

fn unit(preamble: &str, text: &str) -> Result<Unit> {
    let input = Input { stage: Stage::Fragment, units: &[text], preamble, default_version: 110 };
    let rules =
        Rules { limits: &Limits::default(), is_vulkan: false, is_relaxed: false, host: &crate::Host::default() };
    run(&input, &rules, &mut NoFiles, &mut Vec::new(), &mut Findings::default()).map(|mut units| units.remove(0))
}

/// The tokens with a space between each two, or the line of the error and its message.
fn outcome(text: &str) -> String {
    match unit("", text) {
        Ok(unit) => (0..unit.code.len()).map(|index| unit.text(index)).collect::<Vec<_>>().join(" "),
        Err(error) => format!("{}: {error}", error.span.line),
    }
}

#[test]
fn macros_expand_as_in_c() {
    for (text, expected) in [
        ("#define x (x + y)\n#define y (x * 2)\n#define f(a) f(a)\nf(x)", "f ( ( x + ( x * 2 ) ) )"),
        ("#define f(a) a*g\n#define g(a) f(a)\nf(2)(9)", "2 * 9 * g"),
        ("#define AB(x) x x\n#define ALIAS AB\n#define APPLY(f) f(1)\nALIAS\n(q) APPLY(AB) AB;", "q q 1 1 AB ;"),
        ("#define CAT(a, b) a ## b\n#define AB 7\n#define A no\nCAT(A, B) CAT(, x) CAT(y,) CAT(+, =)", "7 x y +="),
        ("#define T(a, b, c) z a##b##c\nT(,,) T(,1,.5) T(p q,,r s)", "z z 1.5 z p qr s"),
        ("#define N() 1\n#define S(a) [a]\nN() S() S((a, b))", "1 [ ] [ ( a , b ) ]"),
        ("#define M -\n#define X-1\n-M X 0xE+X", "- - - 1 0xE + - 1"),
        ("#version 450\n#define Q(a) #a\nQ(x  + \"y\")", r#""x + \"y\"""#),
        ("#define F(a, b) a b\nF(1,\n#ifdef F\n2\n#else\n3\n#endif\n)", "1 2"),
        ("#define LO\\\nNG a /*\n*/ b\nLONG // c \\\n d\ne", "a b e"),
    ] {
        assert_eq!(outcome(text), expected, "{text}");
    }
}

#[test]
fn conditions_choose_one_branch() {
    for test in [
        "1 + 2 * 3 == 7 && (1 << 4 | 1) == 0x11 && 010 == 8 && -7 / 2 == -3 && ~0 == -1",
        "defined A && defined(A) && !defined B && HAS_A",
        "A > 3 && !B",
        "1 || 1 / 0",
        "JOIN(A, 2) == 5 && __VERSION__ == 110 && defined __LINE__",
    ] {
        let macros = "#define A 4u\n#define A2 5\n#define HAS_A defined(A)\n#define JOIN(a, b) a##b";
        let text =
            format!("{macros}\n#if 0\n#if ?\n#else x\n#endif\n09 '\n#elif {test}\nyes\n#elif 1/0\n#else\n#endif");
        assert_eq!(outcome(&text), "yes", "{test}");
    }
}

#[test]
fn lines_that_are_left_out_keep_their_comments_and_their_count() {
    for skipped in [
        "a\nb\nc\nd",
        "a \\\nb \\\n#endif\nd",
        "a /* b\n#endif\n*/ c\nd",
        "a // b \\\n#endif\nc / d\ne # endif",
        "a \"/*\" b\n\"\\\" /*\n'\"\nc",
        "\n/* a */ #if 1\n#else\n  #  endif",
    ] {
        assert_eq!(outcome(&format!("#if 0\n{skipped}\n#endif\n__LINE__")), "7", "{skipped}");
    }
    assert_eq!(outcome("#if 0\na\nb /*/\n#endif"), "3: the comment never ends");
}

#[test]
fn a_mistake_has_its_line() {
    for (text, expected) in [
        ("\n#if 1\n", "2: this conditional has no `#endif`"),
        ("#if 1\n#else\n#elif 1\n#endif", "3: `#elif`: cannot follow `#else`"),
        ("\\\n\n#error no  way", "3: `#error`: no way"),
        ("#define A 1\n#define A 1\n#define A 2", "3: `A`: the macro is redefined, with different substitutions"),
        ("#define F(a) a\n\nF(1, 2)", "3: `F`: too many arguments for a macro that takes 1"),
        ("#define E\nE #define X", "2: `#`: a directive must be the first thing on its line"),
        ("#version 100\n#if B\n#endif", "2: `B`: ES allows no undefined macro in an expression"),
        ("#if 1 +\n#endif", "1: `#if`: the expression is incomplete"),
        ("a\n/* b\n", "2: the comment never ends"),
        ("a\n#version 330", "2: `#version`: must occur first in shader"),
    ] {
        assert_eq!(outcome(text), expected);
    }
}

#[test]
fn tokens_keep_their_places() {
    let unit = unit("#define P p\n", "#define F(a) -a\n/*\n*/ x \\\n  F(\n y) P").unwrap();
    let places: Vec<(u32, u32)> = unit.code.iter().map(|token| (token.span.line, token.span.column)).collect();
    assert_eq!(places, [(3, 4), (4, 3), (5, 2), (5, 5)]);
    assert_eq!(outcome("#version 330\n#line 10 3\n__LINE__ __FILE__\n#line 0\n__LINE__"), "10 3 0");
    assert_eq!(outcome("#version 150\n#line 10\n__LINE__"), "11");
}

#[test]
fn an_extension_that_must_be_there_has_its_macro() {
    let test = "#ifdef GL_X_y\nyes\n#endif\n";
    assert_eq!(outcome(&format!("{test}#extension GL_X_y : require\n{test}")), "yes yes");
    assert_eq!(outcome(&format!("#if 1\n#extension GL_X_y : require\n#endif\n{test}")), "yes");
    assert_eq!(outcome(&format!("#if 0\n#extension GL_X_y : require\n#endif\n{test}")), "");
    assert_eq!(outcome(&format!("// require\n{test}#extension GL_X_y : req\\\nuire // required")), "yes");
    assert_eq!(outcome(&format!("#extension GL_X_y : enable\n{test}")), "");
    assert!(unit("#undef GL_X_y\n", &format!("#extension GL_X_y : require\n{test}")).unwrap().code.is_empty());
}

#[test]
fn macros_that_double_are_refused_where_they_are_used() {
    let chain: String = (0..40).map(|level| format!("#define A{} (A{level} + A{level})\n", level + 1)).collect();
    assert!(outcome(&format!("{chain}A9")).starts_with("( ( ("));
    assert!(outcome(&format!("{chain}A40")).starts_with("41: `A40` expands"));
}
