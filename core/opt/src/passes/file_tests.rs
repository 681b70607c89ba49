//! Tests for one pass. Each file of `test/passes` names a pass and holds a little IR. What the pass makes of it is
//! compared with its file in `baseResults/passes`, which `LUNARGOO_BLESS=1` writes.
//!
//! ```text
//! ; pass: store_forwarding
//! ; A load takes the value that was just stored.
//! ; stage: comp
//!
//! @total = shared float
//!
//! define float @f(float %x) {
//!   call void @gla.store.float(ptr @total, float %x, i32 0)
//!   %y = call float @gla.load.float(ptr @total)
//!   ret float %y
//! }
//! ```
//!
//! | Setting | Example | Default |
//! | --- | --- | --- |
//! | `pass` | a name in [`PASSES`] | |
//! | `stage` | `vert`; a second such line starts the next stage | `frag` |
//! | `version` | `300 es`, `450 vulkan`; only ES has precisions | `450` |
//! | `target` | `100` | the shader's own language |
//! | `level` | `none`, `basic`, `size` | `speed` |
//! | `float` | `strict`, `fast` | `relaxed` |
//! | `gpu` | `adreno` | all |
//! | `tolerance` | `0.004` | |
//! | `range` | `0..1`, for every input | |
//! | `avoid` | `switch` | |
//! | `decompose` | `mix` | |
//!
//! The rest is LLVM's text, less what can be worked out: the header, an empty `main`, the signatures of functions,
//! and the declarations, types and attributes of `gla.*` calls. Variables and structs take one line each:
//!
//! ```text
//! %$Light = struct colour vec3, range float       or `block`
//! @uv = in vec2 mediump                           storage, type, qualifiers
//!   %table = local float[4]                       in a function
//! ```

use std::collections::BTreeSet;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::{fs, thread};

use lunargoo_gla::{AccessKind, Opcode, Typed};
use lunargoo_lang::{Direction, InputRange, NamedTarget, Op, Parameter, Qualifiers, Signature, Type, Version};
use regex_lite::{Captures, Regex};
use similar::TextDiff;
use walkdir::WalkDir;

use super::*;
use crate::analysis::cost::Gpu;
use crate::link::interfaces::Boundary;
use crate::link::{backward, forward};

/// Its error is a fault in the test or in the compiler. A pass that refuses a shader has a result like any other.
type Checked<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// How a pass is called.
enum Run {
    Each(FunctionPass),
    /// It does not say whether it changed anything.
    Whole(fn(&Session<'_>) -> Result<()>),
    Infallible(fn(&Session<'_>)),
    Retarget,
    Link(fn(&Boundary<'_>) -> bool),
    Structurize,
}

/// `module` stands for `module::run`.
const PASSES: &[(&str, Run)] = {
    use Run::*;
    &[
        ("algebra", Each(algebra::run)),
        ("algebra::run_last", Each(algebra::run_last)),
        ("constant_fold", Each(constant_fold::run)),
        ("cse_calls::share", Whole(cse_calls::share)),
        ("cse_convergent", Each(cse_convergent::run)),
        ("demanded_bits", Each(demanded_bits::run)),
        ("hoist_common", Each(hoist_common::run)),
        ("if_conversion", Each(if_conversion::run)),
        ("if_conversion::join_indices", Each(if_conversion::join_indices)),
        ("infer_precision", Each(infer_precision::run)),
        ("inline", Whole(inline::run)),
        ("inline::describe_effects", Infallible(inline::describe_effects)),
        ("insert_chains::cut", Each(insert_chains::cut)),
        ("late_algebra", Each(late_algebra::run)),
        ("legalise", Each(legalise::run)),
        ("legalise::check_constructors", Whole(legalise::check_constructors)),
        ("legalise::check_names", Whole(legalise::check_names)),
        ("legalise::lower_missing_switches", Each(legalise::lower_missing_switches)),
        ("licm", Each(licm::run)),
        ("link::backward", Link(backward::run)),
        ("link::forward", Link(forward::run)),
        ("loop_markers::tidy", Each(loop_markers::tidy)),
        ("lower::grant", Whole(lower::grant)),
        // These two names also turn on the setting that asks for the step.
        ("lower::hoist_discards", Whole(lower::grant)),
        ("lower::scalarise", Whole(lower::grant)),
        ("mem2reg", Each(mem2reg::run)),
        ("opaque_integers::hide", Each(opaque_integers::hide)),
        ("opaque_integers::reveal", Each(opaque_integers::reveal)),
        ("outputs_to_temporaries", Each(outputs_to_temporaries::run)),
        ("precision_casts", Each(precision_casts::run)),
        ("propagate_precise", Infallible(propagate_precise::run)),
        ("reassociate", Each(reassociate::run)),
        ("reassociate::run_on_loops", Each(reassociate::run_on_loops)),
        ("remove_unreachable_blocks", Each(|_, function| function.remove_unreachable_blocks())),
        ("remove_unused_declarations", Infallible(|s| remove_unused_declarations(s.shader))),
        ("retarget", Retarget),
        ("shrink_vectors", Each(shrink_vectors::run)),
        ("simplify_cfg::run_guarded", Infallible(|s| simplify_cfg::run_guarded(s, &[Pass::SimplifyCfg]))),
        ("sink", Each(sink::run)),
        ("sink_work", Each(sink_work::run)),
        ("sink_common", Each(sink_common::run)),
        ("specialise_handles", Whole(|s| specialise_handles::specialise(&s.b, &s.target))),
        ("sroa", Each(sroa::run)),
        ("sroa::run_on_locals", Each(sroa::run_on_locals)),
        ("store_forwarding", Each(store_forwarding::run)),
        ("structurize", Structurize),
        ("tolerance", Whole(|s| s.each("infer_precision", infer_precision::run).map(|_| tolerance::run(s)))),
        ("uniformity::mark", Each(uniformity::mark)),
        ("unroll::choose", Each(unroll::choose)),
        ("unroll::choose_single_trips", Each(unroll::choose_single_trips)),
        ("unroll::restore_counters", Each(unroll::restore_counters)),
        ("unroll::tidy", Each(unroll::tidy)),
        ("vectorise", Each(vectorise::run)),
    ]
};

/// The modules beside the passes, and the functions that the pipeline only asks.
const NOT_PASSES: &[&str] = &[
    "oversized",
    "oversized::run_llvm",
    "peel",
    "fast_math",
    "file_tests",
    "rewriter",
    "settings",
    "uniformity::matters",
    "uniformity::may_matter",
];

#[test]
fn every_pass_is_in_the_table() {
    let pipeline = include_str!("mod.rs");
    let found = |pattern: &str| -> Vec<String> {
        regex(pattern).captures_iter(pipeline).map(|found| found[1].trim_end_matches("::run").to_owned()).collect()
    };
    let known = || PASSES.iter().map(|row| row.0).chain(NOT_PASSES.iter().copied());
    for module in found(r"mod (\w+);") {
        assert!(known().any(|name| name.split("::").next() == Some(&module)), "`{module}` has no row in `PASSES`");
        for called in found(&format!(r"\b({module}::[a-z]\w*)")) {
            assert!(known().any(|name| name == called), "`{called}` has no row in `PASSES`");
        }
    }
}

#[test]
fn each_file_gives_its_expected_result() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let (tests, results) = (root.join("test/passes"), root.join("baseResults/passes"));
    let blesses = std::env::var_os("LUNARGOO_BLESS").is_some();
    let mut untested: BTreeSet<&str> = PASSES.iter().map(|row| row.0).collect();
    let (mut orphans, mut failures) = (files_in(&results), Vec::new());
    for file in files_in(&tests) {
        let name = file.strip_prefix(&tests).unwrap().display().to_string();
        let path = results.join(format!("{name}.out"));
        orphans.remove(&path);
        // A panic names its thread.
        let thread = thread::Builder::new().name(name.clone());
        let running = thread.spawn(move || Test::read(&fs::read_to_string(file)?)?.run()).unwrap();
        match running.join().unwrap_or_else(|_| Err("it panicked".into())) {
            Err(fault) => failures.push(format!("{name}: {fault}")),
            Ok(Outcome { pass, has_acted, text }) => {
                untested.retain(|&other| other != pass || !has_acted);
                let expected = fs::read_to_string(&path).unwrap_or_default();
                if text != expected && blesses {
                    fs::create_dir_all(path.parent().unwrap()).unwrap();
                    fs::write(path, text).unwrap();
                } else if text != expected {
                    let diff = TextDiff::from_lines(&expected, &text);
                    failures.push(diff.unified_diff().header(&format!("{name}.out"), "now").to_string());
                }
            }
        }
    }
    for orphan in orphans {
        match blesses {
            true => fs::remove_file(orphan).unwrap(),
            false => failures.push(format!("{} has no test", orphan.strip_prefix(&root).unwrap().display())),
        }
    }
    failures.extend(untested.iter().map(|pass| format!("no test shows `{pass}` changing or refusing anything")));
    assert!(failures.is_empty(), "\n{}\n\nLUNARGOO_BLESS=1 writes baseResults/passes again", failures.join("\n"));
}

fn files_in(folder: &Path) -> BTreeSet<PathBuf> {
    WalkDir::new(folder).into_iter().flatten().map(|entry| entry.into_path()).filter(|path| path.is_file()).collect()
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).unwrap()
}

#[derive(Default)]
struct Test {
    pass: String,
    version: String,
    target: Option<NamedTarget>,
    avoided: Vec<Form>,
    settings: Settings,
    /// The name and the text of each. Lines have the numbers that they have in the file.
    stages: Vec<(String, String)>,
}

struct Outcome {
    pass: &'static str,
    /// Whether the pass changed the shader or refused it.
    has_acted: bool,
    text: String,
}

impl Test {
    fn read(file: &str) -> Checked<Self> {
        let mut test = Self { version: "450".into(), ..Self::default() };
        let setting = regex(r"^; ([a-z]+): (.*)");
        for (number, line) in file.lines().enumerate() {
            if let Some(found) = setting.captures(line) {
                test.set(&found[1], &found[2]).ok_or_else(|| format!("`{line}` is no setting"))?;
            } else if !line.is_empty() && !line.starts_with(';') {
                if test.stages.is_empty() {
                    test.set("stage", "frag");
                }
                let text = &mut test.stages.last_mut().unwrap().1;
                *text += &format!("{}{line}\n", "\n".repeat(number - text.lines().count()));
            }
        }
        test.settings.hoists_discards = test.pass == "lower::hoist_discards";
        test.settings.scalarize = test.pass == "lower::scalarise";
        Ok(test)
    }

    fn set(&mut self, key: &str, value: &str) -> Option<()> {
        let is_named = |choice: &dyn std::fmt::Debug| format!("{choice:?}").to_lowercase() == value;
        let levels = [Level::None, Level::Basic, Level::Speed, Level::Size];
        let modes = [FloatMode::Strict, FloatMode::Relaxed, FloatMode::Fast];
        match key {
            "pass" => self.pass = value.into(),
            "stage" => self.stages.push((value.into(), String::new())),
            "version" => self.version = value.into(),
            "target" => self.target = Some(NamedTarget::parse(value)?),
            "level" => self.settings.level = levels.into_iter().find(|level| is_named(level))?,
            "float" => self.settings.float = modes.into_iter().find(|mode| is_named(mode))?,
            "gpu" => self.settings.gpus.push(Gpu::all().find(|gpu| is_named(gpu))?),
            "tolerance" => self.settings.tolerance = Some(value.parse().ok()?),
            "range" => {
                let (low, high) = value.split_once("..")?;
                self.settings.ranges.push(InputRange {
                    pattern: "*".into(),
                    low: low.parse().ok()?,
                    high: high.parse().ok()?,
                });
            }
            "avoid" => self.avoided.push(value.parse().ok()?),
            "decompose" => self.settings.decomposed.push(Some(Op::named(value)).filter(|&op| op != Op::Unknown)?),
            _ => return None,
        }
        Some(())
    }

    fn run(&self) -> Checked<Outcome> {
        let row = PASSES.iter().find(|row| row.0 == self.pass);
        let (pass, run) = row.ok_or_else(|| format!("`; pass: {}` names no row of `PASSES`", self.pass))?;
        let stage_count = if matches!(run, Run::Link(_)) { 2 } else { 1 };
        if self.stages.len() != stage_count {
            return Err(format!("`{pass}` takes {stage_count} stage(s)").into());
        }
        let shaders = self.stages.iter().map(|(stage, text)| read_shader(stage, &self.version, text));
        let shaders: Vec<Shader> = shaders.collect::<Checked<_>>()?;
        let verify = |when: &str| shaders.iter().try_for_each(verify::top).map_err(|fault| format!("{when}: {fault}"));
        verify("before the pass")?;
        let before: Vec<Listing> = shaders.iter().map(Listing::of).collect();

        let shader = &shaders[0];
        let mut target = self.target.map_or_else(|| shader.target(), |named| Target::named(&shader.header, named));
        target.avoided = self.avoided.iter().copied().collect();
        let s = &Pipeline::new(shader, target.capabilities(), &self.settings).0;
        let report = match run {
            Run::Each(run) => s.each(pass, *run).map(Some),
            Run::Whole(run) => run(s).map(|()| None),
            Run::Infallible(run) => {
                run(s);
                Ok(None)
            }
            Run::Retarget => crate::retarget::rewrite(&s.b, &target).map(|()| None),
            Run::Link(run) => Boundary::new(shader, &shaders[1], &[]).map(|boundary| Some(run(&boundary))),
            Run::Structurize => {
                verify::bottom(shader, &s.target)?;
                let tree = lunargoo_structurize::structurize(shader, &s.target);
                tree.validate().map_err(|fault| format!("after the pass: {fault}"))?;
                return Ok(Outcome { pass, has_acted: true, text: tree.to_string() });
            }
        };
        let mut text = match report {
            Ok(Some(true)) => format!("; {pass} reports a change\n"),
            Ok(Some(false)) => format!("; {pass} reports no change\n"),
            Ok(None) => format!("; {pass}\n"),
            Err(fault) if fault.severity == lunargoo_lang::Severity::Fault => return Err(fault.into()),
            Err(error) => return Ok(Outcome { pass, has_acted: true, text: format!("; {pass} refuses: {error}\n") }),
        };
        verify("after the pass")?;
        if *pass == "legalise" {
            verify::bottom(shader, &s.target)?;
        }
        let after: Vec<Listing> = shaders.iter().map(Listing::of).collect();
        for ((stage, _), (before, after)) in self.stages.iter().zip(before.iter().zip(&after)) {
            if stage_count > 1 {
                text += &format!("\n; stage: {stage}\n");
            }
            text += &after.changes_from(before);
        }
        Ok(Outcome { pass, has_acted: before != after, text })
    }
}

/// Fills in what a test leaves out, as a front end would have written it.
fn read_shader(stage: &str, version: &str, text: &str) -> Checked<Shader> {
    let (header, text) = take_header(stage, version, text)?;
    let scratch = declare_calls(&header, &text)?;
    let text = expand_variables(&scratch, &text)?;
    let printed = scratch.module().print();
    let is_declaration = regex(r#"^(target|%|attributes|declare .*@"?gla\.)"#);
    let declarations: Vec<&str> = printed.lines().filter(|line| is_declaration.is_match(line)).collect();

    // A call that takes a path must spell out its type.
    let text = regex(r#"@"?(gla\.[^("]+)"?\(ptr"#).replace_all(&text, |call: &Captures<'_>| {
        let declared = scratch.module().function(&call[1]).map(|function| format!("{function:?}")).unwrap_or_default();
        format!("({}) {}", declared.split(['(', ')']).find(|part| part.ends_with("...")).unwrap_or_default(), &call[0])
    });
    let main = if text.contains("@main(") { "" } else { "define void @main() { ret void }" };
    // All on the first line, so that LLVM's errors have the test's own line numbers.
    let shader = Shader::parse(&format!("{} {text}{main}\n{header}", declarations.join(" ")))?;
    add_attributes_to_accesses(&shader);
    shader.functions().into_iter().try_for_each(|function| give_signature(&shader, function))?;
    // `main` is a new function too.
    Ok(Shader::parse(&shader.module().print())?)
}

fn strings<'w>(words: impl IntoIterator<Item = &'w str>) -> String {
    Vec::from_iter(words.into_iter().map(|word| format!("!\"{word}\""))).join(", ")
}

/// The metadata of the whole module, and the text without the structs that went into it.
fn take_header(stage: &str, version: &str, text: &str) -> Checked<(String, String)> {
    let (version, api) = version.strip_suffix(" vulkan").map_or((version, None), |rest| (rest, Some("vulkan")));
    let ceiling = version.parse::<Version>()?.is_es().then_some("highp");
    let language = strings([version].into_iter().chain(api).chain(ceiling));
    let mut nodes = vec![("entrypoint", format!("ptr @main, !\"{stage}\"")), ("language", language)];
    let text = regex(r"(?m)^%(\$\w+) = (struct|block) (.*)").replace_all(text, |found: &Captures<'_>| {
        let members = found[3].split(", ").map(|member| format!(", !{{{}}}", strings(member.split(' '))));
        nodes.push(("types", strings([&found[2], &found[1]]) + &members.collect::<String>()));
        ""
    });
    let node = |(id, (list, items))| format!("!gla.{list} = !{{!{id}}}\n!{id} = !{{{items}}}\n");
    Ok((nodes.into_iter().enumerate().map(node).collect(), text.into_owned()))
}

/// A module with the true declaration of each `gla.*` function that `text` calls.
fn declare_calls(header: &str, text: &str) -> Checked<Shader> {
    let names: BTreeSet<&str> = regex(r#"@"?gla\.[^(]+"#).find_iter(text).map(|name| name.as_str()).collect();
    // A name says all, so each is first read from a declaration that says nothing else.
    let stubs: String = names.iter().map(|name| format!("declare void {name}()\n")).collect();
    let calls: String = names.iter().map(|name| format!("call void {name}()\n")).collect();
    let scratch = Shader::parse(&format!(
        "target datalayout = \"e-n32\"\n{stubs}define void @main() {{\n{calls}ret void\n}}\n{header}"
    ))?;
    for (stub, name) in scratch.main().instructions().into_iter().zip(names) {
        let callee = scratch.callee(stub).filter(|callee| callee.op != Op::Unknown);
        let callee = callee.ok_or_else(|| format!("`{name}` names no operation"))?;
        stub.called().unwrap().set_name("");
        let mut operands: Vec<_> = callee.inputs().map(|ty| scratch.llvm_type(ty).poison()).collect();
        if callee.takes_place() {
            operands[0] = scratch.module().pointer().poison();
        }
        let b = Builder::new(&scratch);
        b.move_before(stub);
        b.call_op(&callee, &operands);
    }
    Ok(scratch)
}

/// `scratch` is given a global of each type, so that it prints the definitions of those that have names.
fn expand_variables(scratch: &Shader, text: &str) -> Checked<String> {
    let (variable, structs) = (regex(r"^(?:@(\w+) = (\w+)| +%(\w+) = (local)) ([^;]+)"), scratch.structs());
    let expand = |line: &str| -> Checked<String> {
        let Some(found) = variable.captures(line) else { return Ok(format!("{line}\n")) };
        let words: Vec<&str> =
            found.iter().skip(1).flatten().flat_map(|part| part.as_str().split_whitespace()).collect();
        let [name, storage, ty, qualifiers @ ..] = &words[..] else {
            return Err(format!("`{line}` has no type").into());
        };
        let parsed = Type::parse(ty, &|key| structs.iter().find(|fields| fields.key == key).cloned());
        let held = scratch.llvm_type(&parsed.ok_or_else(|| format!("`{ty}` is no type"))?);
        scratch.module().add_global("", held, None);
        let held = format!("{:?}", held.poison()).replace(" poison", "");
        let start =
            if *storage == "local" { format!("%{name} = alloca") } else { format!("@{name} = external global") };
        let description = strings([storage, name, ty].into_iter().chain(qualifiers).copied());
        Ok(format!("{start} {held}, !gla.variable !{{{description}}}\n"))
    };
    text.lines().map(expand).collect()
}

/// The builder knows what memory each load and store touches, so it makes them again.
fn add_attributes_to_accesses(shader: &Shader) {
    let b = Builder::new(shader);
    let instructions = shader.instructions();
    for access in instructions.filter_map(|call| shader.access(call)) {
        b.move_before(access.call);
        match access.kind {
            AccessKind::Load => access.call.replace_with(b.load(access.root, &access.path, access.ty())),
            AccessKind::Store { value, mask } => {
                b.store(access.root, &access.path, &Typed::new(value, access.ty().clone()), mask);
                access.call.erase();
            }
            AccessKind::Other => {}
        }
    }
}

/// Replaces `old` by a function with a signature, in which all integers are signed and nothing has a precision.
fn give_signature(shader: &Shader, old: Value) -> Checked<()> {
    let name = old.name();
    let type_of = |value: Value| shader.glsl_type(value.ty()).ok_or(format!("`{name}` has a type that GLSL lacks"));
    let parameter = |argument: Value| -> Checked<Parameter> {
        let qualifiers = Qualifiers::default();
        Ok(Parameter { name: argument.name(), ty: type_of(argument)?, direction: Direction::In, qualifiers })
    };
    let parameters = old.arguments().into_iter().map(parameter).collect::<Checked<_>>()?;
    let returned = old.instructions().into_iter().filter(|i| i.is(Opcode::Return)).flat_map(Value::operands).next();
    let result = returned.map_or(Ok(Type::Void), type_of)?;
    old.set_name("");
    let new = shader.add_function(&Signature { name, result, precision: None, parameters });
    new.take_body_of(old);
    old.arguments().into_iter().zip(new.arguments()).for_each(|(old, new)| old.replace_uses_with(new));
    old.replace_uses_with(new);
    shader.delete(old);
    Ok(())
}

/// The name and the text of each variable and function, as short as a test would write it.
#[derive(PartialEq)]
struct Listing(Vec<(String, String)>);

impl Listing {
    fn of(shader: &Shader) -> Self {
        let module = shader.module().print();
        let mut text = module.clone();
        let mut rewrite = |pattern: &str, new: &dyn Fn(&Captures<'_>) -> String| {
            text = regex(pattern).replace_all(&text, new).into_owned();
        };
        rewrite(r" +; preds = .*|, align \d+| !gla.function !\d+|\binternal |\(ptr[^()]*\.\.\.\) ", &|_| String::new());
        rewrite(r"= (?:external global|alloca) .*, !gla.variable (!\d+)", &|found| {
            let mut words = words_in(&module, &found[1]);
            // The name is on the left already.
            words.remove(1);
            format!("= {}", words.join(" "))
        });
        rewrite(r"(![a-z.]+) (!\d+)", &|found| format!("{} {}", &found[1], words_in(&module, &found[2]).join(" ")));
        rewrite(r"(?m)\) (#\d+)( \{)?", &|found| {
            let attributes = line_after(&module, &format!("attributes {} = {{", &found[1])).trim_end_matches(" }");
            match found.get(2) {
                Some(_) if attributes == " convergent mustprogress nobuiltin nounwind" => ") {".into(),
                Some(_) => format!("){attributes} {{"),
                None => format!("){}", attributes.split(" memory(").next().unwrap_or_default()),
            }
        });
        rewrite(r"\d\.\d+e[+-]\d+", &|found| format!("{:?}", found[0].parse::<f64>().unwrap()));
        rewrite(r#""([\w$.]+)"|\n\n(\S+:)"#, &|found| match found.get(1) {
            Some(name) => name.as_str().into(),
            None => format!("\n{}", &found[2]),
        });
        let item = regex(r"(?m)^(@\S+) = .*\n|^define [^@]*(@[^(]+)(?s:.*?)\n\}\n");
        let named = |found: Captures<'_>| (found.get(1).or(found.get(2)).unwrap().as_str().into(), found[0].into());
        Self(item.captures_iter(&text).map(named).collect())
    }

    fn changes_from(&self, before: &Self) -> String {
        let is_gone = |name: &String| self.0.iter().all(|item| item.0 != *name);
        let gone = before.0.iter().filter(|item| is_gone(&item.0)).map(|(name, _)| format!("\n; {name} is gone\n"));
        let describe = |item @ (name, text): &(String, String)| match before.0.contains(item) {
            false => Some(format!("\n{text}")),
            true if text.starts_with('@') || text == "define void @main() {\n  ret void\n}\n" => None,
            true => Some(format!("\n; {name} is unchanged\n")),
        };
        gone.chain(self.0.iter().filter_map(describe)).collect()
    }
}

fn line_after<'m>(module: &'m str, start: &str) -> &'m str {
    module.lines().find_map(|line| line.strip_prefix(start)).expect("the module defines what it uses")
}

/// The strings in a node of metadata, and in those that it holds.
fn words_in(module: &str, node: &str) -> Vec<String> {
    let words = |found: Captures<'_>| match found.get(1) {
        Some(word) => vec![word.as_str().to_owned()],
        None if found[0] == *node => Vec::new(),
        None => words_in(module, &found[0]),
    };
    regex(r#"!"([^"]*)"|!\d+"#).captures_iter(line_after(module, &format!("{node} = "))).flat_map(words).collect()
}
