//! Runs each file of `test/transforms` through the transforms that it names. CONTRIBUTING.md has the format.

mod parse;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use lunargoo_backend_glsl::{Glsl, Style};
use lunargoo_backend_interface::BackEnd;
use lunargoo_backend_naga::Naga;
use lunargoo_backend_spirv::Spirv;
use lunargoo_lang::{ClipDepth, Language, NamedTarget, Target, UniformForm};
use lunargoo_transform::{Lowering, Transform, lower};
use strum::IntoEnumIterator;

fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(name).join("transforms")
}

fn names_in(folder: &Path) -> BTreeSet<String> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

fn all_transforms() -> Vec<Transform> {
    let glsl = [false, true].map(|is_obfuscated| Glsl(Style { is_obfuscated, is_compact: true }).lowering());
    let others =
        [Spirv { keeps_names: true }.lowering(), Naga { language: Language::Wgsl, keeps_names: true }.lowering()];
    glsl.into_iter().chain(others).flatten().flatten().collect()
}

fn setting<'t>(text: &'t str, name: &str) -> Option<&'t str> {
    text.lines().find_map(|line| line.strip_prefix("; ")?.strip_prefix(name)?.strip_prefix(": "))
}

fn transforms_of(text: &str) -> impl Iterator<Item = &str> {
    setting(text, "transform").expect("a test names its transform").split(", ")
}

fn choose(option: &str, target: &mut Target) {
    match option {
        "flip-y" => target.flips_y = true,
        "zero-to-one" => target.clip_depth = Some(ClipDepth::ZeroToOne),
        "minus-one-to-one" => target.clip_depth = Some(ClipDepth::MinusOneToOne),
        "block" => target.uniforms = Some(UniformForm::Block),
        "vec4-array" => target.uniforms = Some(UniformForm::Vec4Array),
        _ => panic!("there is no option `{option}`"),
    }
}

fn result_of(text: &str) -> String {
    let mut trees = parse::trees(text);
    let language = Language::iter().find(|language| setting(text, "target") == Some(language.word()));
    // For another language, as for Vulkan, a shader that was written for Vulkan keeps its own terms.
    let named = setting(text, "target").filter(|_| language.is_none() || !trees[0].header.is_vulkan);
    let named = named.map(|name| match name {
        _ if language.is_some() => NamedTarget::VULKAN,
        "spirv" => NamedTarget::OPENGL_SPIRV,
        _ => NamedTarget::parse(name).expect("a target"),
    });
    let target = |header| named.map_or_else(|| Target::new(header, Vec::new()), |named| Target::named(header, named));
    let mut targets: Vec<Target> = trees.iter().map(|tree| target(&tree.header)).collect();
    for target in &mut targets {
        target.language = language.unwrap_or(Language::Glsl);
        target.lacks_highp = setting(text, "undefined") == Some("GL_FRAGMENT_PRECISION_HIGH");
        setting(text, "options")
            .into_iter()
            .flat_map(|list| list.split(", "))
            .for_each(|option| choose(option, target));
    }
    let before: Vec<String> = trees.iter().map(ToString::to_string).collect();
    let mut stages: Vec<_> = trees.iter_mut().zip(&targets).map(|(tree, target)| Lowering::new(tree, target)).collect();
    let find = |name| all_transforms().into_iter().find(|known| known.name == name).expect("a back end has it");
    lower(&mut stages, &transforms_of(text).map(find).collect::<Vec<_>>());

    let mut result = String::new();
    for Lowering { tree, needs, error, .. } in &stages {
        needs.warnings.iter().for_each(|warning| _ = writeln!(result, "; warning: {warning}"));
        needs.remaps.iter().for_each(|remap| _ = writeln!(result, "; {remap:?}"));
        if let Some(error) = error {
            assert_eq!(error.severity, lunargoo_lang::Severity::Error, "{error}");
            _ = writeln!(result, "; error: {error}");
            continue;
        }
        let printed = tree.to_string();
        assert_eq!(parse::trees(&printed)[0].validate(), Ok(()), "{printed}");
        result += &(printed + "\n");
    }
    assert_ne!(result, before.join("\n") + "\n", "the test shows nothing");
    result.trim_end().to_owned() + "\n"
}

#[test]
fn every_file_gives_its_expected_result() {
    let mut diffs = String::new();
    for name in names_in(&folder("test")) {
        // Shown if it panics.
        println!("{name}");
        let result = result_of(&fs::read_to_string(folder("test").join(&name)).unwrap());
        let golden = folder("baseResults").join(format!("{name}.out"));
        if std::env::var_os("LUNARGOO_BLESS").is_some() {
            fs::write(&golden, &result).unwrap();
        }
        let expected = fs::read_to_string(golden).unwrap_or_default();
        _ = write!(diffs, "{}", similar::TextDiff::from_lines(&expected, &result).unified_diff().header(&name, "now"));
    }
    assert!(diffs.is_empty(), "{diffs}LUNARGOO_BLESS=1 accepts these");
}

#[test]
fn every_transform_has_a_file_and_every_result_a_test() {
    let tests = names_in(&folder("test"));
    let texts: Vec<String> = tests.iter().map(|name| fs::read_to_string(folder("test").join(name)).unwrap()).collect();
    for Transform { name, .. } in all_transforms() {
        assert!(texts.iter().any(|text| transforms_of(text).last() == Some(name)), "{name} has no test");
    }
    let orphans =
        names_in(&folder("baseResults")).into_iter().filter(|name| !tests.contains(name.trim_end_matches(".out")));
    assert_eq!(orphans.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_validator_finds_each_broken_rule() {
    let validated = |body: &str| {
        let globals = "uniform @u: float\nout @o: float\nbuffer @n: int\nfunction f(out %x: float): void {\n}";
        parse::trees(&format!("stage frag 450\n{globals}\nfunction main(): void {{\n{body}\n}}"))[0].validate()
    };
    let add = "atomicAdd<int>(@n, int{1})";
    assert_eq!(validated(&format!("@o = sin<float>(@u)\ncall f<void>(@o)\n@n = add<int>({add}, int{{1}})")), Ok(()));
    for (body, rule) in [
        ("@u = @o", "can change"),
        ("@o = @n", "the type of its variable"),
        ("let %x: int = @u", "the type of its variable"),
        ("@o = sin<float>(@u, @u)", "the types that its kind takes"),
        ("@o = @u.y", "the types that its kind takes"),
        ("@o = @u[@n]", "the types that its kind takes"),
        ("call f<void>(@u)", "the types that its kind takes"),
        ("call main<void>()", "comes after those that it calls"),
        (&format!("@n = add<int>({add}, @n)"), "beside an effect"),
        ("if @u", "a condition is a `bool`"),
        ("switch @u", "one integer"),
        ("break", "`break` stands in"),
        ("switch @n\ncase 1 {\ncontinue\n}", "`continue` stands in"),
        ("loop\nbody {\nlet %x: float\n}\n@o = %x", "where it is declared"),
        ("return @u", "its own type"),
    ] {
        assert!(validated(body).is_err_and(|found| found.contains(rule)), "{body}: {:?}", validated(body));
    }
}
