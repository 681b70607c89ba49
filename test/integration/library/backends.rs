//! The interface for other people's back ends.

use std::collections::HashMap;
use std::process::Command;

use lunargoo::backend::{
    BackEnd, Expression, ExpressionKind, Literal, Precision, Refusal, Shader, Statement, Storage, Type, Variable,
    VariableId, Wishes,
};
use lunargoo::{Compiler, Emit, Error, ErrorKind, Level, Options, Source, Stage};

use crate::support::{Run, assert_has, assert_lacks, repository};

// The example is compiled as it stands, and the tests do not call all of it.
#[allow(dead_code)]
#[path = "../../../examples/scalar_listing.rs"]
mod scalar_listing;

/// A back end from its wishes and a function.
struct Reader<T>(Wishes, fn(Shader<'_>) -> Result<T, Refusal>);

impl<T> BackEnd for Reader<T> {
    type Output = T;

    fn wishes(&self) -> Wishes {
        self.0.clone()
    }

    fn write(&mut self, shader: Shader<'_>) -> Result<T, Refusal> {
        self.1(shader)
    }
}

fn wishes(set: impl FnOnce(&mut Wishes)) -> Wishes {
    let mut wishes = Wishes::default();
    set(&mut wishes);
    wishes
}

fn compile<T>(level: Level, text: &str, mut reader: Reader<T>) -> Result<T, Error> {
    let mut options = Options::default();
    options.level = level;
    Ok(Compiler::new(options)
        .compile_with(&[Source::new("a.frag", Stage::Fragment, text)], &mut reader)?
        .stages
        .remove(0)
        .1)
}

/// An operation or a loop, in the order in which they run.
#[derive(Debug)]
struct Step {
    name: String,
    is_scalar: bool,
    precision: Option<Precision>,
}

fn steps(shader: Shader<'_>) -> Result<Vec<Step>, Refusal> {
    fn of_value(value: Expression<'_>, found: &mut Vec<Step>) {
        let (name, operands) = match value.kind() {
            ExpressionKind::Operation { name, operands, .. } => (Some(name), operands),
            ExpressionKind::Construct(operands) | ExpressionKind::Call { arguments: operands, .. } => (None, operands),
            ExpressionKind::Member { of, .. } | ExpressionKind::Swizzle { of, .. } => (None, vec![of]),
            ExpressionKind::Index { of, index, .. } => (None, vec![of, index]),
            _ => return,
        };
        operands.iter().for_each(|&operand| of_value(operand, found));
        let is_scalar = operands.iter().chain([&value]).all(|part| matches!(part.ty(), Type::Scalar(_) | Type::Void));
        found.extend(name.map(|name| Step { name: name.to_owned(), is_scalar, precision: value.precision() }));
    }
    fn of_list(list: &[Statement<'_>], found: &mut Vec<Step>) {
        for statement in list {
            match statement {
                Statement::Declare { value: Some(value), .. }
                | Statement::Assign { value, .. }
                | Statement::Evaluate(value)
                | Statement::Return(Some(value)) => of_value(*value, found),
                Statement::If { condition, then, otherwise, .. } => {
                    of_value(*condition, found);
                    found.push(Step { name: "if".into(), is_scalar: true, precision: None });
                    [then, otherwise].into_iter().for_each(|list| of_list(list, found));
                }
                Statement::Loop { start, test, step, body, .. } => {
                    found.push(Step { name: "loop".into(), is_scalar: true, precision: None });
                    test.iter().for_each(|&test| of_value(test, found));
                    [start, body, step].into_iter().for_each(|list| of_list(list, found));
                }
                _ => {}
            }
        }
    }
    let mut found = Vec::new();
    shader.functions().for_each(|function| of_list(&function.body(), &mut found));
    Ok(found)
}

fn names(wishes: Wishes, text: &str) -> Vec<String> {
    compile(Level::Speed, text, Reader(wishes, steps)).unwrap().into_iter().map(|step| step.name).collect()
}

fn fragment(code: &str) -> String {
    format!(
        "#version 450\nuniform sampler2D map; uniform int n; buffer B {{ float kept; }}; layout(r32f) uniform image2D image;
        in vec4 v; out vec4 c;\nvoid main() {{ {code} }}"
    )
}

#[test]
fn the_example_lists_a_shader_for_a_scalar_machine() {
    let text = "#version 330\nuniform vec2 a; in vec2 b; out vec2 c;
        void main() { c = vec2(dot(a, b), exp(b.x)); if (b.y < 0.0) discard; }";
    let listing = scalar_listing::listing(Source::new("a.frag", Stage::Fragment, text)).unwrap();
    assert!(
        listing.starts_with("main0():\n    lessThan r0, b[1], 0.0\n    if r0\n    discard\n    endif\n"),
        "{listing}"
    );
    assert_has(
        &listing,
        &["multiply r1, a[0], b[0]\n    multiply r2, a[1], b[1]\n    add r3, r1, r2\n", "exp2 ", "move c[0], r3"],
    );
    assert_lacks(&listing, &["dot ", "exp "]);
}

#[test]
fn scalar_form_has_no_arithmetic_on_vectors() {
    for level in [Level::None, Level::Speed] {
        let scalar = wishes(|wishes| wishes.scalar_form = true);
        let found = compile(level, include_str!("../../apis/scalars.frag"), Reader(scalar, steps)).unwrap();
        assert!(found.len() > 100 && found.iter().all(|step| step.is_scalar), "{found:?}");
    }
}

#[test]
fn scalar_form_keeps_the_precision_of_each_lane() {
    let text = "#version 300 es\nin mediump float x; in highp vec2 h; out highp vec4 c;
        void main() { c = vec4(sin(vec2(x, x > 0.5 ? 0.3 : 0.7)), cos(vec2(h.x, x))); }";
    for level in [Level::None, Level::Speed] {
        let found = compile(level, text, Reader(wishes(|wishes| wishes.scalar_form = true), steps)).unwrap();
        for (name, precision) in [("sin", Precision::Medium), ("cos", Precision::High)] {
            let lanes: Vec<_> = found.iter().filter(|step| step.name == name).map(|step| step.precision).collect();
            assert_eq!(lanes, [Some(precision); 2], "{name}");
        }
    }
}

#[test]
fn scalar_form_computes_the_same() {
    let program = shlex::try_quote(env!("CARGO_BIN_EXE_lunargoo")).unwrap();
    let mut judge = Command::new(repository().join("scripts/judges/same-output/same-output"));
    judge.current_dir(repository()).args(["--tool", &format!("{program} --scalarize")]);
    judge.args(["test/apis/scalars.frag", "test/targets/matrices.vert", "test/targets/bits.frag"]);
    assert_has(&Run::of(judge, "").output(), &[" 3/3 pass"]);
}

#[test]
fn decompositions_are_decomposed_in_their_turn() {
    let lacked = ["smoothstep", "clamp", "min", "max", "normalize", "dot", "inversesqrt", "sign"];
    let code = fragment("c = normalize(smoothstep(0.1, 0.9, v)) * sign(v);");
    let found = names(wishes(|wishes| wishes.decomposed = lacked.map(String::from).into()), &code);
    assert!(found.iter().all(|name| !lacked.contains(&name.as_str())) && found.contains(&"sqrt".into()), "{found:?}");
    assert!(lacked.iter().all(|name| Wishes::decomposable().any(|known| known == *name)));
}

/// What a shader of scalar declarations and one assignment gives, if each of its inputs is its location over 10.
fn evaluate(shader: Shader<'_>) -> Result<f64, Refusal> {
    fn value(expression: Expression<'_>, known: &HashMap<VariableId, f64>) -> f64 {
        let (name, x): (_, Vec<f64>) = match expression.kind() {
            ExpressionKind::Variable(variable) => return known[&variable.id()],
            ExpressionKind::Constant(literals) => {
                let [Literal::Float(value)] = literals[..] else { panic!("{literals:?} is not expected") };
                return value;
            }
            ExpressionKind::Operation { name, operands, .. } => {
                (name, operands.iter().map(|&x| value(x, known)).collect())
            }
            other => panic!("{other:?} is not expected"),
        };
        match name {
            "add" => x[0] + x[1],
            "subtract" => x[0] - x[1],
            "multiply" => x[0] * x[1],
            "divide" => x[0] / x[1],
            "negate" => -x[0],
            "lessThan" => f64::from(x[0] < x[1]),
            "select" => {
                if x[0] == 1.0 {
                    x[1]
                } else {
                    x[2]
                }
            }
            "floor" => x[0].floor(),
            "sqrt" => x[0].sqrt(),
            "exp2" => x[0].exp2(),
            "log2" => x[0].log2(),
            "sin" => x[0].sin(),
            "cos" => x[0].cos(),
            _ => panic!("`{name}` was not decomposed"),
        }
    }
    let tenths = |input: Variable<'_>| Some((input.id(), input.layouts().next()?.value? as f64 / 10.0));
    let mut known: HashMap<VariableId, f64> = shader.globals().filter_map(tenths).collect();
    for statement in shader.functions().flat_map(|main| main.body()) {
        match statement {
            Statement::Declare { variable, value: Some(own), .. } => {
                _ = known.insert(variable.id(), value(own, &known))
            }
            Statement::Assign { value: result, .. } => return Ok(value(result, &known)),
            other => panic!("{other:?} is not expected"),
        }
    }
    Err(Refusal::new("nothing is written"))
}

#[test]
fn decompositions_give_what_the_specification_defines() {
    let (a, b, c) = (0.3_f64, 0.7_f64, 1.9_f64);
    let cases = [
        ("radians(c)", c.to_radians()),
        ("degrees(c)", c.to_degrees()),
        ("tan(b)", b.tan()),
        ("pow(c, a)", c.powf(a)),
        ("exp(c)", c.exp()),
        ("log(c)", c.ln()),
        ("inversesqrt(c)", c.sqrt().recip()),
        ("ceil(c) + ceil(-c) * a", 1.7),
        ("fract(-c)", 0.1),
        ("mod(-c, b)", 0.2),
        ("mix(a, c, b)", 1.42),
        ("step(a, b) + step(b, a) * a + step(a, a) * b", 1.7),
        ("smoothstep(a, c, b) + smoothstep(a, b, c)", 1.15625),
        ("sign(a) + sign(-a) * b + sign(a - a)", 0.3),
        ("faceforward(a, b, c) + faceforward(b, -b, c)", 0.4),
        ("length(-a) + distance(b, c)", 1.5),
    ];
    for (call, expected) in cases {
        let text = format!(
            "#version 450\nlayout(location = 3) in float a; layout(location = 7) in float b; layout(location = 19) in float c;
            out float result; void main() {{ result = {call}; }}"
        );
        let lacked = wishes(|wishes| wishes.decomposed = Wishes::decomposable().map(String::from).collect());
        let found = compile(Level::None, &text, Reader(lacked, evaluate)).unwrap();
        assert!((found - expected).abs() < 1e-5, "{call} gives {found}, not {expected}");
    }
}

#[test]
fn an_operation_with_no_decomposition_is_refused_where_it_is() {
    let lacks = |name: &str| Reader(wishes(|wishes| wishes.decomposed = vec![name.into()]), steps);
    let error = compile(Level::Speed, &fragment("c = sin(v);"), lacks("sin")).unwrap_err();
    assert_has(&error.to_string(), &["the back end has no `sin`", "a.frag:4:"]);
    assert!(compile(Level::Speed, &fragment("c = cos(v);"), lacks("sin")).is_ok());
    assert_has(&compile(Level::Speed, &fragment("c = v;"), lacks("sine")).unwrap_err().to_string(), &["`sine`"]);
}

#[test]
fn a_discard_passes_arithmetic_and_loops_but_nothing_that_others_see() {
    let work = "for (int i = 0; i < n; i++) c = sin(c); if (sqrt(v.x) < 0.5) discard;";
    let order = |before: &str, is_hoisted: bool| {
        let found = names(wishes(|wishes| wishes.hoist_discards = is_hoisted), &fragment(&format!("{before} {work}")));
        let shown = ["texture", "dFdx", "imageStore", "exp", "floor", "loop", "discard"];
        found.into_iter().filter(|name| shown.contains(&name.as_str())).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(order("c = exp(v);", false), "exp loop discard");
    assert_eq!(order("c = exp(v);", true), "discard exp loop");
    assert_eq!(order("c = exp(texture(map, v.xy));", true), "texture discard exp loop");
    assert_eq!(order("c = v; if (n > 2) c = dFdx(exp(v));", true), "exp dFdx discard loop");
    assert_eq!(order("c = v; kept = exp(v.y);", true), "exp discard loop");
    assert_eq!(order("c = v; if (n > 2) imageStore(image, ivec2(0), v);", true), "imageStore discard loop");
    assert_eq!(order("c = v; if (floor(v.y) > 2.0) return;", true), "floor discard loop");
}

#[test]
fn a_discard_stays_after_what_it_tests() {
    let code = fragment("c = v; for (int i = 0; i < n; i++) c = sin(c); if (c.x < 0.5) discard;");
    let found = names(wishes(|wishes| wishes.hoist_discards = true), &code);
    assert_eq!(found[found.len() - 2..], ["if", "discard"]);
}

#[test]
fn the_back_end_says_how_much_is_flattened() {
    let code = fragment("c = v; if (n > 2) c = sin(v) * cos(v) + exp(v);");
    let has_branch =
        |limit: u32| names(wishes(|wishes| wishes.flatten_limit = Some(limit)), &code).contains(&"if".into());
    assert_eq!([0, 1000].map(has_branch), [true, false]);
}

#[test]
fn the_interface_can_be_read() {
    let text = "#version 310 es\nlayout(binding = 2) readonly buffer Data { mediump uvec2 pairs[]; } data;
        layout(location = 1) out lowp float level; void main() { level = float(data.pairs[1].y); }";
    let describe = |shader: Shader<'_>| {
        let data = shader.globals().find(|global| global.storage() == Storage::Buffer).unwrap();
        let Type::Struct(block) = data.ty() else { panic!("it is a block") };
        let (member, binding) = (block.members().next().unwrap(), data.layouts().find(|entry| entry.name == "binding"));
        let keywords: Vec<&str> = data.keywords().collect();
        Ok(format!(
            "{:?} {keywords:?} {:?} {block:?} {member:?} {:?}",
            data.name(),
            binding.unwrap().value,
            member.precision()
        ))
    };
    assert_eq!(
        compile(Level::Speed, text, Reader(Wishes::default(), describe)).unwrap(),
        r#"Some("data") ["readonly"] Some(2) Data pairs: Array([Vector { scalar: Uint(32), lanes: 2 }; Open]) Some(Medium)"#
    );
}

#[test]
fn a_refusal_is_an_error_in_the_shader() {
    let refuse = |_: Shader<'_>| Err::<(), _>(Refusal::new("no images here").at_name("image"));
    let error = compile(Level::Speed, &fragment("c = v;"), Reader(Wishes::default(), refuse)).unwrap_err();
    assert_eq!((error.kind(), error.diagnostics()[0].line()), (ErrorKind::Translation, Some(2)));
}

#[test]
#[should_panic = "the back end's own"]
fn a_panic_in_a_back_end_reaches_its_caller() {
    _ = compile::<()>(Level::Speed, &fragment("c = v;"), Reader(Wishes::default(), |_| panic!("the back end's own")));
}

const TWO_LINES: &str = "#version 330\nin float x; out float o;\nvoid main() {\n    o = sin(x);\n}";

#[test]
fn a_refusal_is_placed_at_its_expression() {
    let refuse = Reader::<()>(Wishes::default(), |shader| match shader.functions().last().unwrap().body()[0] {
        Statement::Assign { value, .. } => Err(Refusal::new("no sines").at(value)),
        _ => Ok(()),
    });
    assert_eq!(compile(Level::Speed, TWO_LINES, refuse).unwrap_err().diagnostics()[0].line(), Some(4));
}

#[test]
fn each_back_end_of_one_run_writes_what_it_would_alone() {
    let text = "#version 460\nuniform float g; uniform bool c; layout(location = 0) out float o;
        void main() { if (c) o = sin(g) + exp(g) * tan(g); else o = noise1(g); }";
    let written = |emit: &[Emit]| {
        let mut options = Options::default();
        (options.emit, options.level, options.target) = (emit.to_vec(), Level::Size, "vulkan".parse().ok());
        Compiler::new(options).compile(&[Source::new("a.frag", Stage::Fragment, text)]).unwrap()
    };
    let [both, glsl, spirv] = [&[Emit::Spirv, Emit::Glsl][..], &[Emit::Glsl], &[Emit::Spirv]].map(written);
    assert_eq!((both.stages[0].glsl(), both.stages[0].spirv()), (glsl.stages[0].glsl(), spirv.stages[0].spirv()));
    assert_eq!([both.warnings.len(), glsl.warnings.len()], [1, 1]);
}

#[test]
fn the_tree_is_printed_after_the_target_with_its_lines() {
    let mut options = Options::default();
    (options.emit, options.target) = (vec![Emit::Tree], "120".parse().ok());
    let made = Compiler::new(options).compile(&[Source::new("a.frag", Stage::Fragment, TWO_LINES)]).unwrap();
    assert_has(
        made.stages[0].text(Emit::Tree).unwrap(),
        &["stage frag 120", "@gl_FragColor.x = sin<float>(@x)  ; line 4"],
    );
}

#[test]
fn a_mode_that_a_back_end_cannot_see_is_refused() {
    for (declaration, attribute, what) in [
        ("spirv_execution_mode(capabilities = [4468], 4463, 32);", "", "float controls"),
        ("spirv_execution_mode(9);", "", "spirv_execution_mode"),
        ("", "[[maximally_reconverges]]", "maximal reconvergence"),
    ] {
        let text = format!(
            "#version 450\n#extension GL_EXT_spirv_intrinsics : require
            #extension GL_EXT_maximal_reconvergence : require
            layout(set = 0, binding = 0) uniform B {{ float x; }};
            layout(location = 0) out float c;
            {declaration}
            void main() {attribute} {{ c = x * x; }}"
        );
        let error = compile(Level::Speed, &text, Reader(Wishes::default(), |_| Ok(()))).unwrap_err();
        assert_has(&error.to_string(), &["own back ends", what]);
    }
}
