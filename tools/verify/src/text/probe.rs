//! The other forms of a shader that say how far its results may move.
//!
//! [`at_highp`] leaves the driver nothing to do at 16 bits. A [`probe`] makes another choice wherever GLSL allows
//! one: what is unset holds the uniform [`UNSET`], built-ins answer differently outside their domains, an index that
//! is out of range spoils the invocation, and a loop that runs away leaves a mark. A result that
//! this changes is not one that a translation has to keep.

use lunargoo_lang::{LayoutName, Stage, Storage, Type, Version};

use super::Editor;
use super::declarations::{Declaration, Declarations, Scope, next_of, numeric};
use crate::program::Shader;
use crate::run::declare;
use crate::trial::Trial;

pub const UNSET: &str = "lgv_unset";
/// What [`UNSET`] holds in half the runs of a probe. In the others it holds 0, as unset variables do in a translation.
pub const POISON: f32 = 7.3125;
/// A uniform: the trips after which a probe gives up on its loops.
pub const LIMIT: &str = "lgv_limit";
/// What its outputs then hold.
pub const RUNAWAY: f32 = 31111.0;

/// Drivers approximate `asin` and `acos` roughly, so a translation that avoids them may be the closer one.
const DOMAINS: [(&str, &str); 8] = [
    ("pow", "(x, y) pow(abs(x), y)"),
    ("sqrt", "(x) sqrt(abs(x))"),
    ("inversesqrt", "(x) inversesqrt(abs(x))"),
    ("log", "(x) log(abs(x))"),
    ("log2", "(x) log2(abs(x))"),
    ("clamp", "(x, low, high) max(min(max(x, low), high), low)"),
    ("asin", "(x) (asin(max(min(x, 1.0), -1.0)) + 3e-5)"),
    ("acos", "(x) (acos(max(min(x, 1.0), -1.0)) + 3e-5)"),
];

/// Some drivers' versions make a number of a NaN.
const APPROXIMATIONS: [&str; 7] = ["pow", "exp", "exp2", "log", "log2", "sin", "cos"];
/// Shaders use them to be rid of a NaN, but what they make of it is open.
const CLAMPS: [&str; 4] = ["min", "max", "clamp", "smoothstep"];

/// How much a probe changes. Each does all that the one before does, and may fail to compile where that would not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Outputs,
    Loops,
    Variables,
    Indices,
    /// A NaN that reaches one of [`APPROXIMATIONS`] spoils the invocation.
    Approximations,
    /// So does one that reaches one of [`CLAMPS`].
    Clamps,
}

impl Reach {
    pub const FARTHEST_FIRST: [Self; 6] =
        [Self::Clamps, Self::Approximations, Self::Indices, Self::Variables, Self::Loops, Self::Outputs];
}

/// llvmpipe silently ends all loops after 65,535 trips, so results near there are noise. Special inputs run away
/// often, so less time is spent on them.
pub fn loop_limit(trial: Trial) -> u32 {
    if trial.special.is_some() { 320 } else { 8192 }
}

/// WebGL starts every local variable as zero, and its shaders may rest on that. A GL driver need not.
pub fn with_zeroed_locals(shader: &Shader, text: &str) -> String {
    if !shader.header.version.is_es() || shader.header.version.number > 300 {
        return text.to_owned();
    }
    let mut editor = Editor::new(text);
    let declared = Declarations::of(&editor);
    for variable in declared.variables.iter().filter(|variable| !variable.is_set && variable.scope == Scope::Local) {
        if variable.storage.is_empty() && editor.at(variable.end) == ";" {
            editor.insert(editor.code[variable.end].end(), fill(&declared, variable.name, variable, "0.0", 0));
        }
    }
    editor.finish()
}

/// Whether [`with_invariant_outputs`] can be had.
pub fn has_invariant_outputs(stage: Stage, version: Version) -> bool {
    version.is_es() || version.number >= if stage == Stage::Fragment { 130 } else { 120 }
}

/// With `invariant` outputs. Mesa regroups arithmetic and drops guards against NaN on both sides alike, and so would
/// hide what other drivers show. `is_alone` says that no later stage must match it.
pub fn with_invariant_outputs(shader: &Shader, text: &str, is_alone: bool) -> String {
    let mut editor = Editor::new(text);
    if shader.stage() == Stage::Fragment {
        for variable in Declarations::of(&editor).variables {
            if variable.storage == "out" && variable.scope == Scope::Global && editor.at(variable.end) == ";" {
                editor.insert(editor.code[variable.end].end(), format!(" invariant {};", variable.name));
            }
        }
    } else if is_alone && !matches!(shader.stage(), Stage::TessellationControl | Stage::Compute) {
        editor.prepend("#pragma STDGL invariant(all)");
    }
    for variable in shader.used(Storage::Out) {
        let is_result =
            matches!(variable.name.as_str(), "gl_Position" | "gl_FragColor" | "gl_FragData" | "gl_FragDepth");
        if is_result && !shader.mentions("gl_PerVertex") {
            editor.prepend(&format!("invariant {};", variable.name));
        }
    }
    // Mesa's pragma misses the members of a block that is declared again.
    let is_block = |&at: &usize| (editor.at(at), editor.at(at + 1), editor.at(at + 2)) == ("out", "gl_PerVertex", "{");
    if let Some(start) = (0..editor.code.len()).find(is_block) {
        let end = editor.closing(start + 2) + 1;
        if editor.at(end) == ";" && (start..end).any(|at| editor.at(at) == "gl_Position") {
            editor.insert(editor.code[end].end(), " invariant gl_Position;");
        }
    }
    editor.finish()
}

pub fn at_highp(shader: &Shader, text: &str) -> String {
    if !shader.header.version.is_es() {
        return text.to_owned();
    }
    let mut editor = Editor::new(text);
    editor.prepend(
        "precision highp int; precision highp sampler2D; precision highp samplerCube;\n\
         highp vec2 lgv_high(highp vec2 v) { return v; } highp vec4 lgv_high(highp vec4 v) { return v; }",
    );
    editor.respell(|before, token| match token.text {
        "lowp" | "mediump" => Some("highp".to_owned()),
        "gl_PointCoord" | "gl_FragCoord" | "gl_SamplePosition" if !matches!(before, "invariant" | "vec4") => {
            Some(format!("lgv_high({})", token.text))
        }
        _ => None,
    });
    editor.finish()
}

/// `outputs` has a statement for each output that sets it, given the text of a float. `unit` numbers the text.
pub fn probe(shader: &Shader, unit: usize, text: &str, outputs: &dyn Fn(&str) -> String, reach: Reach) -> String {
    let mut editor = Editor::new(text);
    let declared = Declarations::of(&editor);
    let high = if shader.header.version.is_es() { "highp " } else { "" };
    let mut lines = format!(
        "uniform {high}float {UNSET}; uniform {high}int {LIMIT}; {high}int lgv_trips = 0; bool lgv_strayed = false;\n\
         {high}int lgv_index{unit}({high}int i, {high}int n) {{\n\
         if (i >= 0 && i < n) return i;\n lgv_strayed = true; return {UNSET} > 0.0 ? 0 : n - 1; }}\n"
    );
    // Not 0, which an output that is written often holds.
    let unwritten = outputs(&format!("max({UNSET}, 1.6875)"));
    let mut start = unwritten.clone();
    if reach >= Reach::Variables {
        start += &poison_variables(&mut editor, &declared);
    }
    if reach >= Reach::Loops {
        for test in open_loop_tests(&editor, &declared) {
            let last = if test.is_empty() { "true)" } else { ")" };
            editor.insert(editor.code[test.start - 1].end(), format!("++lgv_trips < {LIMIT} && ("));
            editor.insert(editor.code[test.end].start, last);
        }
        // The mark would go with the fragment.
        let kept = format!("if (lgv_trips >= {LIMIT}) {{}} else discard");
        editor.respell(|_, token| (token.text == "discard").then(|| kept.clone()));
    }
    if reach >= Reach::Indices {
        check_indices(&mut editor, &declared, &format!("lgv_index{unit}"));
        let has_doubles = !shader.header.version.is_es() && shader.header.version.number >= 400;
        for ty in ["float", "vec2", "vec3", "vec4", "double", "dvec2", "dvec3", "dvec4"]
            .iter()
            .take(4 << u8::from(has_doubles))
        {
            lines +=
                &format!("{high}{ty} lgv_domain{unit}({high}{ty} x) {{ return x - min(x, 0.0) * (1.0 + {UNSET}); }}\n");
        }
        // A driver may or may not make a product of `pow(x, 2.0)`, so even a result that hardly moves may be NaN.
        lines.extend(["float", "vec2", "vec3", "vec4"].map(|ty| {
            format!(
                "{high}{ty} lgv_pow{unit}({high}{ty} x, {high}{ty} y) {{\n\
                 return {UNSET} > 0.0 ? pow(abs(x), y) + sqrt(min(x, 0.0)) : pow(max(x, 0.0), y); }}\n"
            )
        }));
        vary_negative_operands(&mut editor, &declared, unit);
    }
    if reach >= Reach::Approximations {
        let is_watched =
            |name: &str| APPROXIMATIONS.contains(&name) || (reach >= Reach::Clamps && CLAMPS.contains(&name));
        lines += &watch_for_nan(shader, &mut editor, &declared, is_watched, &format!("lgv_watch{unit}"));
    }
    let (strayed, mut runaway) = (outputs(&format!("{UNSET} + 1000.0")), outputs(&format!("{RUNAWAY:?}")));
    // A compute shader has no output to hold the mark.
    if shader.stage() == Stage::Compute && reach >= Reach::Loops {
        let taken = |binding: &i64| {
            let mut buffers = shader.declared().filter(|v| v.storage == Storage::Buffer);
            buffers.any(|v| v.qualifiers.number(LayoutName::Binding).map_or(0, i64::from) == *binding)
        };
        let binding = (0..).find(|binding| !taken(binding)).unwrap_or(0);
        lines += &format!("layout(std430, binding = {binding}) buffer lgv_Mark {{ {high}float lgv_mark; }};\n");
        runaway += &format!("lgv_mark = {RUNAWAY:?};");
    }
    let end = format!("if (lgv_strayed) {{ {strayed} }}\nif (lgv_trips >= {LIMIT}) {{ {runaway} }}");
    // A geometry shader's outputs are unset again after each vertex.
    if editor.wrap_main("lgv_probed", &start, &end) && shader.mentions("EmitVertex") {
        lines += "void lgv_emit();";
        editor.respell(|_, token| (token.text == "EmitVertex").then(|| "lgv_emit".to_owned()));
        editor.append(&format!("void lgv_emit() {{ {end} EmitVertex(); {unwritten} }}"));
    }
    // They come last, so that the functions above get the real built-ins.
    if reach >= Reach::Variables {
        lines.push('\n');
        let is_taken = |name: &str| {
            declared.functions.contains(&name) || editor.directives.iter().any(|directive| directive.word(1) == name)
        };
        lines.extend(
            DOMAINS.iter().filter(|row| !is_taken(row.0)).map(|(name, rest)| format!("#define {name}{rest}\n")),
        );
    }
    editor.prepend(&lines);
    editor.finish()
}

/// With its inexact literals a few units in the last place higher.
pub fn with_nudged_literals(text: &str) -> String {
    let mut editor = Editor::new(text);
    editor.respell(|_, token| token.is_number().then(|| nudged(token.text)).flatten());
    editor.finish()
}

/// Whether it has a loop that random inputs may keep from ending.
pub fn may_run_away(text: &str) -> bool {
    let editor = Editor::new(text);
    !open_loop_tests(&editor, &Declarations::of(&editor)).is_empty()
}

/// The tokens of each loop's test, but for those whose counter has a constant start, bound and step.
fn open_loop_tests(editor: &Editor<'_>, declared: &Declarations<'_>) -> Vec<std::ops::Range<usize>> {
    let test = |index: usize| {
        let opening = Some(index + 1).filter(|&next| editor.at(next) == "(")?;
        match editor.at(index) {
            "while" => Some(opening + 1..editor.closing(opening)),
            "for" => {
                let first = next_of(editor, opening + 1, &[";", ")"]) + 1;
                let end = next_of(editor, first, &[";", ")"]);
                let (counter, closing) = (editor.at(first), editor.closing(opening));
                let is_fixed =
                    |index: usize| editor.at(index) == counter || !varies(editor, declared, index..index + 1);
                let has_ends = first > opening + 2 && closing > end + 1;
                let counts = has_ends && matches!(editor.at(first + 1), "<" | ">") && (opening..closing).all(is_fixed);
                (!counts && editor.at(first - 1) == ";").then_some(first..end)
            }
            _ => None,
        }
    };
    let is_plain = |test: &std::ops::Range<usize>| {
        test.end < editor.code.len() && (editor.at(test.start) != "bool" || editor.at(test.start + 1) == "(")
    };
    (0..editor.code.len()).filter_map(test).filter(is_plain).collect()
}

fn varies(editor: &Editor<'_>, declared: &Declarations<'_>, mut tokens: std::ops::Range<usize>) -> bool {
    let names_variable = |word: &str| {
        let is_it = |variable: &Declaration<'_>| variable.name == word && variable.storage != "const";
        (word.starts_with("gl_") && !word.starts_with("gl_Max")) || word == "." || declared.variables.iter().any(is_it)
    };
    tokens.any(|index| {
        let word = editor.at(index);
        let mut macros = editor.directives.iter().filter(|line| line.word(0) == "define" && line.word(1) == word);
        names_variable(word) || macros.any(|line| line.tokens[2..].iter().any(|t| names_variable(t.text)))
    })
}

/// Gives the statements with which `main` does so for the globals.
fn poison_variables(editor: &mut Editor<'_>, declared: &Declarations<'_>) -> String {
    let mut calls = String::new();
    for (number, variable) in declared.variables.iter().enumerate().filter(|(_, variable)| !variable.is_set) {
        let statements = fill(declared, variable.name, variable, UNSET, 0);
        let text = match (variable.scope, variable.storage, editor.at(variable.end)) {
            (Scope::Local, "", ";") | (Scope::Parameter, "out", "{") => statements,
            // It may be under an `#if`, so `main` must ask whether it is there.
            (Scope::Global, "", ";") => {
                let name = format!("lgv_poison{number}");
                calls += &format!("\n#ifdef has_{name}\n{name}();\n#endif\n");
                format!("\n#define has_{name}\nvoid {name}() {{ {statements} }}\n")
            }
            _ => continue,
        };
        editor.insert(editor.code[variable.end].end(), text);
    }
    calls
}

/// Statements that give every scalar of `place` the float `value`.
fn fill(declared: &Declarations<'_>, place: &str, variable: &Declaration<'_>, value: &str, depth: usize) -> String {
    if depth > 16 || variable.lengths.iter().any(String::is_empty) {
        return String::new();
    }
    let (mut place, mut loops) = (place.to_owned(), String::new());
    for (axis, length) in variable.lengths.iter().enumerate() {
        let i = format!("lgv_i{depth}_{axis}");
        loops += &format!("for (int {i} = 0; {i} < int({length}); {i}++) ");
        place += &format!("[{i}]");
    }
    let body = match numeric(variable.ty) {
        Some(ty) => format!("{place} = {};", declare::filled(&ty, value)),
        None => {
            let members = declared.structs.get(variable.ty).into_iter().flatten();
            members
                .map(|member| fill(declared, &format!("{place}.{}", member.name), member, value, depth + 1))
                .collect()
        }
    };
    format!(" {loops}{{ {body} }}")
}

/// For each array, vector or matrix whose name has one length wherever it is declared.
fn check_indices(editor: &mut Editor<'_>, declared: &Declarations<'_>, function: &str) {
    let length = |variable: &Declaration<'_>| match variable.lengths.first() {
        // ES indexes its outputs only by constants, and a stage decides how many vertices there are.
        _ if matches!(variable.storage, "in" | "out") && variable.scope == Scope::Global => String::new(),
        Some(length) => length.clone(),
        None => numeric(variable.ty).as_ref().map(Type::part_count).map(|count| count.to_string()).unwrap_or_default(),
    };
    for index in 1..editor.code.len() {
        if editor.at(index + 1) != "[" || editor.at(index - 1) == "." {
            continue;
        }
        let (name, closing) = (editor.at(index), editor.closing(index + 1));
        let mut lengths = declared.variables.iter().filter(|variable| variable.name == name).map(length);
        let Some(first) = lengths.next().filter(|first| !first.is_empty()) else { continue };
        let is_declared_here = editor.code[index - 1].is_word() && !matches!(editor.at(index - 1), "return" | "else");
        if lengths.all(|other| other == first) && !is_declared_here && varies(editor, declared, index + 2..closing) {
            editor.insert(editor.code[index + 1].end(), format!("{function}(int("));
            editor.insert(editor.code[closing].start, format!("), int({first}))"));
        }
    }
}

/// Where the macros of [`DOMAINS`] give one answer, the runs then give two. A constant expression cannot have it.
fn vary_negative_operands(editor: &mut Editor<'_>, declared: &Declarations<'_>, unit: usize) {
    for index in 0..editor.code.len() {
        let name = editor.at(index);
        if matches!(name, "pow" | "sqrt" | "inversesqrt" | "log" | "log2") && editor.at(index + 1) == "(" {
            let end = next_of(editor, index + 2, &[",", ")"]);
            if end < editor.code.len()
                && !declared.functions.contains(&name)
                && varies(editor, declared, index + 2..end)
            {
                if name == "pow" {
                    editor.replace(editor.code[index].start..editor.code[index].end(), format!("lgv_pow{unit}"));
                } else {
                    editor.insert(editor.code[index + 1].end(), format!("lgv_domain{unit}("));
                    editor.insert(editor.code[end].start, ")");
                }
            }
        }
    }
}

/// Passes the operands of some built-ins through `function`, and gives its definitions.
fn watch_for_nan(
    shader: &Shader,
    editor: &mut Editor<'_>,
    declared: &Declarations<'_>,
    is_watched: impl Fn(&str) -> bool,
    function: &str,
) -> String {
    for index in 0..editor.code.len() {
        if !is_watched(editor.at(index)) || editor.at(index + 1) != "(" {
            continue;
        }
        let (mut before, closing) = (index + 1, editor.closing(index + 1));
        while before < closing && !declared.functions.contains(&editor.at(index)) {
            let after = next_of(editor, before + 1, &[",", ")"]).min(closing);
            if varies(editor, declared, before + 1..after) {
                editor.insert(editor.code[before].end(), format!("{function}("));
                editor.insert(editor.code[after].start, ")");
            }
            before = after;
        }
    }
    let version = shader.header.version;
    let high = if version.is_es() { "highp " } else { "" };
    // With no outputs to spoil, the whole trial goes.
    let spoil =
        if shader.stage() == Stage::Compute { format!("lgv_trips = {LIMIT}") } else { "lgv_strayed = true".into() };
    let count = 2 + usize::from(version.number >= 130) + usize::from(!version.is_es() && version.number >= 400);
    let scalars = [("float", "vec"), ("int", "ivec"), ("uint", "uvec"), ("double", "dvec")].into_iter().take(count);
    let types =
        scalars.flat_map(|(one, many)| [one.into(), format!("{many}2"), format!("{many}3"), format!("{many}4")]);
    types.map(|ty| format!("{high}{ty} {function}({high}{ty} x) {{ if (x != x) {spoil}; return x; }}\n")).collect()
}

/// `None` for an integer, or for a float that has few bits.
fn nudged(literal: &str) -> Option<String> {
    let digits = literal.strip_suffix(['f', 'F']).unwrap_or(literal);
    let value: f64 = digits.parse().ok().filter(|_| digits.contains(['.', 'e', 'E']))?;
    (value < 1e30 && (value * 1024.0).fract() != 0.0).then(|| format!("{:.9e}", value * (1.0 + 0.5_f64.powi(21))))
}
