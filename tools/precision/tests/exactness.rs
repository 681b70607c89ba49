//! `precise` and `invariant` stop every float rewrite, however the value reaches them.

use lunargoo_driver::{FloatMode, Level};
use lunargoo_frontend_glslang::ast::{Kind, Node};
use lunargoo_precision::Tree;

use crate::support::{LEVELS, compile, vertex};

/// Ways for the value `X` to reach the output `o`.
const ROUTES: &[&str] = &[
    "void main() { o = X; }",
    "float f() { return X; } void main() { o = f(); }",
    "float f(float x) { return x * g; } void main() { o = f(X); }",
    "void f(out float r) { r = X; } void main() { f(o); }",
    "float f(inout float r) { r = X; return g; } void main() { float t = g; f(t); o = t; }",
    "void f(float x) { o = x; } void main() { f(X); }",
    "struct S { float x; }; S f() { return S(X); } void main() { o = f().x; }",
    "float t; void f() { t = X; } void main() { f(); o = t; }",
    "void main() { float t[4] = float[4](g, g, g, g); t[hi] = X; o = t[mi]; }",
    "void main() { float t = g; for (int i = 0; i < hi; i++) t = t * (X); o = t; }",
    "void main() { if (X > g) o = g; else o = sin(g) / cos(g); }",
    "void main() { o = g; if (X > g && b) o = sin(g) / cos(g); }",
    "void main() { float t = g; for (int i = 0; i < hi; i++) { t *= g; if (X > t) break; } o = t; }",
    "void main() { o = g; switch (int(X > g) + hi) { case 0: o = sin(g); break; case 3: o = cos(g); } }",
    "void f() { o = sin(g); } void main() { o = g; if (X > g) f(); }",
];

/// With the words that remain only if it is not rewritten.
const EXPRESSIONS: &[(&str, &str)] = &[
    ("h + 0.0", "+ 0.0"),
    ("h * 0.0", "* 0.0"),
    ("pow(h, 2.0)", "pow("),
    ("mix(h, g, 1.0)", "mix("),
    ("h / 5.0", "/ 5.0"),
    ("h / sqrt(g)", "/ sqrt("),
    ("h * 3.0 * 5.0", "* 3.0 * 5.0"),
    ("(A * B * v).x", "A * B * v"),
    ("h + 3.0 + 5.0", "+ 3.0 + 5.0"),
    ("h * 3.0 + h * 5.0", "h * 3.0 + h * 5.0"),
];

const DECLARATIONS: [&str; 3] =
    ["precise out float o;", "invariant out float o;", "#pragma STDGL invariant(all)\nout float o;"];

fn translate(declaration: &str, route: &str, expression: &str, level: Level) -> String {
    let source = vertex(&format!("{declaration}\n{}", route.replace('X', expression)));
    compile(&source, level, FloatMode::Fast).text()
}

fn assert_only_kept_when_exact(route: &str, (expression, kept): (&str, &str)) {
    let plain = translate("out float o;", route, expression, Level::Speed);
    assert!(!plain.contains(kept), "nothing rewrites it anyway:\n{plain}");
    for declaration in DECLARATIONS {
        let text = translate(declaration, route, expression, Level::Speed);
        assert!(text.contains(kept), "{route}\n{text}");
        assert!(text.contains(declaration.lines().next().unwrap()), "{text}");
    }
}

#[test]
fn every_rewrite_is_stopped() {
    EXPRESSIONS.iter().for_each(|&expression| assert_only_kept_when_exact(ROUTES[0], expression));
}

#[test]
fn every_route_is_followed() {
    ROUTES.iter().for_each(|route| assert_only_kept_when_exact(route, ("h * 3.0 * 5.0", "* 3.0 * 5.0")));
}

#[test]
fn other_arithmetic_is_still_rewritten() {
    let text = translate(
        "precise out float o; out float p;",
        "void main() { o = X; p = g * 3.0 * 5.0; }",
        "h * g",
        Level::Speed,
    );
    assert!(text.contains("p = g * 15.0;"), "{text}");
}

/// Whether the one `tan` in the tree is precise to a driver that follows only assignments to
/// variables within a function.
fn tangent_is_marked(tree: &Tree) -> bool {
    let symbols = &tree.program.symbols;
    let marks_it = |function: &Node| {
        let is_precise = |&symbol: &usize| symbols[symbol].qualifiers.keywords.iter().any(|word| word == "precise");
        let mut reached: Vec<usize> = (0..symbols.len()).filter(is_precise).collect();
        let (mut next, mut is_marked) = (0, false);
        while let Some(&symbol) = reached.get(next) {
            function.walk(&mut |node| match &node.kind {
                Kind::Assign { target, value, .. } if target.root_symbol() == Some((symbol, false)) => {
                    is_marked |= follow(value, &mut reached);
                }
                _ => {}
            });
            next += 1;
        }
        is_marked
    };
    tree.program.root.iter().any(marks_it)
}

fn follow(node: &Node, reached: &mut Vec<usize>) -> bool {
    match &node.kind {
        Kind::Call(..) => return false,
        Kind::Symbol(symbol) if !reached.contains(symbol) => reached.push(*symbol),
        _ => {}
    }
    let is_tangent = matches!(&node.kind, Kind::BuiltIn { name, .. } if name == "tan");
    node.children().into_iter().fold(is_tangent, |found, child| follow(child, reached) | found)
}

#[test]
fn the_output_is_marked_again_wherever_a_driver_would_lose_track() {
    for (route, level) in ROUTES.iter().flat_map(|route| LEVELS.map(|level| (route, level))) {
        for (declaration, is_marked) in [("precise out float o;", true), ("out float o;", false)] {
            let source = vertex(&format!("{declaration} {}", route.replace('X', "tan(h * g + h)")));
            let compiled = compile(&source, level, FloatMode::Fast);
            assert_eq!(tangent_is_marked(&compiled.reparsed().unwrap()), is_marked, "{route}\n{}", compiled.text());
        }
    }
}

/// What is assigned to `o`, with each variable replaced by its value.
fn formula(tree: &Tree) -> String {
    fn spell(tree: &Tree, values: &[(usize, &Node)], node: &Node) -> String {
        let head = match &node.kind {
            Kind::Symbol(symbol) => match values.iter().find(|value| value.0 == *symbol) {
                Some((_, value)) => return spell(tree, values, value),
                None => tree.program.symbols[*symbol].name.clone(),
            },
            Kind::Constant(values) => format!("{values:?}"),
            Kind::Table(table) => format!("{:?}", tree.program.tables[*table]),
            Kind::Swizzle(_, lanes) => format!("{lanes:?}"),
            Kind::Operator(name, _) | Kind::BuiltIn { name, .. } => name.clone(),
            _ => String::new(),
        };
        let operands: Vec<String> = node.children().into_iter().map(|child| spell(tree, values, child)).collect();
        format!("{head}:{:?}({})", tree.program.types[node.ty].precision(), operands.join(", "))
    }
    let mut values = Vec::new();
    tree.program.root.last().unwrap().walk(&mut |node| {
        if let Kind::Assign { target, value, .. } = &node.kind {
            values.push((target.root_symbol().unwrap().0, &**value));
        }
    });
    spell(tree, &values, values.iter().find(|value| tree.program.symbols[value.0].name == "o").unwrap().1)
}

#[test]
fn two_shaders_still_compute_an_invariant_output_alike() {
    const SHARED: &str = "mat4 both = A * B; float scale = h * 3.0; float back = -g; mediump float near = m * n;
        o = both * v * (scale * 5.0) - back * near / 2.0;";
    let formula_of = |qualifier: &str, other_uses: &str| {
        let source = vertex(&format!("{qualifier} out vec4 o; out vec4 p; void main() {{ {SHARED} {other_uses} }}"));
        formula(&compile(&source, Level::Speed, FloatMode::Fast).reparsed().unwrap())
    };
    let other_uses = "p = both[1] + vec4(scale, back, back * near, near);";
    assert_ne!(formula_of("", ""), formula_of("", other_uses));
    assert_eq!(formula_of("invariant", ""), formula_of("invariant", other_uses));
}
