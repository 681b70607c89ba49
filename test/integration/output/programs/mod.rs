//! Generated programs still link after translation, and each value still arrives.

mod generate;

use std::collections::BTreeMap;

use generate::{DIALECTS, OPENGL_VALUE, Program};
use lunargoo::{Compiler, Emit, ErrorKind, Options, Source, Stage};
use lunargoo_gl::{Api, Attribute, Device, Driver, Gl, Numeric, Primitive, Scalar, Vertices};
use rayon::prelude::*;
use serde_json::Value;

const TARGETS: [&str; 5] = ["100", "300es", "310es-aep", "330", "vulkan"];
const VEC4: Numeric = Numeric::vector(Scalar::Float, 4);

#[derive(PartialEq)]
struct Translated {
    stage: Stage,
    text: String,
    report: Value,
}

enum Miss {
    /// For a reason that the documents give.
    Excused,
    Fault(String),
}

fn translate(
    stages: &[(Stage, String)],
    target: &str,
    is_vulkan: bool,
    is_apart: bool,
) -> Result<Vec<Translated>, Miss> {
    let mut options = Options::default();
    (options.target, options.vulkan) = (Some(target.parse().unwrap()), is_vulkan);
    options.emit = vec![Emit::Glsl, Emit::Reflect];
    let (compiler, mut all) = (Compiler::new(options), Vec::new());
    for call in stages.chunks(if is_apart { 1 } else { stages.len() }) {
        let sources: Vec<_> =
            call.iter().map(|(stage, text)| Source::new("generated", *stage, text.as_str())).collect();
        let translation = compiler.compile(&sources).map_err(|error| {
            let text = error.to_string();
            let is_stated = text.contains("needs the target") || (is_apart && text.contains("in one call"));
            if error.kind() == ErrorKind::Translation && is_stated { Miss::Excused } else { Miss::Fault(text) }
        })?;
        if translation.warnings.iter().any(|warning| warning.message().contains("only if they are compiled together")) {
            return Err(Miss::Excused);
        }
        for &(stage, _) in call {
            let output = translation.stage(stage).unwrap();
            let report = serde_json::from_str(output.text(Emit::Reflect).unwrap()).unwrap();
            all.push(Translated { stage, text: output.glsl().unwrap().into(), report });
        }
    }
    Ok(all)
}

fn items<'a>(report: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> {
    report[key].as_array().into_iter().flatten()
}

/// What an application that knows only the source and the report puts in the uniform or block `name`.
fn value_in(report: &Value, values: &BTreeMap<String, f32>, name: &str) -> Option<f32> {
    ["uniforms", "uniform_blocks"].iter().flat_map(|key| items(report, key)).find(|item| item["name"] == name)?;
    let mut name = name;
    for remap in Vec::from_iter(items(report, "remaps")).into_iter().rev() {
        name = remap["from"].as_str().filter(|_| remap["name"] == name).unwrap_or(name);
    }
    let renamed = report["renames"].as_object().into_iter().flatten().find(|(_, new)| *new == name);
    values.get(renamed.map_or(name, |(old, _)| old)).copied()
}

/// Gives the colour of the one pixel.
fn draw(gl: &Gl, stages: &[Translated], value: impl Fn(&str) -> f32) -> Result<[f32; 4], lunargoo_gl::Error> {
    let kind = |stage| match stage {
        Stage::Vertex => lunargoo_gl::Stage::Vertex,
        Stage::Geometry => lunargoo_gl::Stage::Geometry,
        _ => lunargoo_gl::Stage::Fragment,
    };
    let shaders: Vec<_> = stages.iter().map(|own| gl.compile(kind(own.stage), &own.text)).collect::<Result<_, _>>()?;
    let program = gl.link(&shaders, &[])?;
    gl.use_program(program);
    for uniform in
        gl.uniforms(program)?.iter().filter(|uniform| matches!(uniform.ty, lunargoo_gl::DataType::Numeric(_)))
    {
        gl.set_uniform(uniform.location, VEC4, &[value(&uniform.name).to_bits(); 4])?;
    }
    for block in gl.blocks(program)? {
        gl.bind_buffer(block.binding, gl.buffer(&vec![value(&block.name).to_bits(); block.bytes / 4])?);
    }
    let targets = gl.targets(1, 0, &[(0, Scalar::Float)])?;
    gl.clear(&targets, |_| [0; 4]);
    let words = lunargoo_gl::Draw::covering(1).positions.concat().into_iter().map(f32::to_bits).collect();
    let attributes = vec![Attribute { location: gl.attribute_location(program, "position").unwrap(), ty: VEC4, words }];
    gl.draw(&targets, &Vertices { primitive: Primitive::Triangles, count: 3, instances: 1, attributes })?;
    let colours = gl.read_targets(&targets)?.0;
    Ok(std::array::from_fn(|lane| f32::from_bits(colours[0][lane])))
}

/// Vulkan's rules, which the way back to OpenGL would forgive: no two kinds of resource share a binding.
fn check_descriptors(stages: &[Translated]) -> Result<(), String> {
    let mut kinds = BTreeMap::new();
    for (kind, Translated { report, .. }) in
        ["samplers", "uniform_blocks"].iter().flat_map(|k| stages.iter().map(move |s| (k, s)))
    {
        for item in items(report, kind) {
            let slot =
                (item["set"].as_u64().unwrap_or(0), item["binding"].as_u64().ok_or("a resource has no binding")?);
            if kinds.insert(slot, kind).is_some_and(|other| other != kind) {
                return Err(format!("two kinds of resource are at {slot:?}"));
            }
        }
    }
    Ok(())
}

fn check(device: &Device, program: &Program, stages: &[Translated], api: Api) -> Result<(), String> {
    let value = |name: &str| match program.dialect.is_vulkan {
        true => {
            let mut known = stages.iter().zip(&program.values);
            known.find_map(|(own, values)| value_in(&own.report, values, name)).unwrap_or(-1.0)
        }
        false => OPENGL_VALUE,
    };
    let drawn = device.context(api).and_then(|mut context| context.run(|gl| draw(gl, stages, value))?);
    match drawn.map_err(|error| error.to_string())? {
        [errors, 1.0, ..] if errors < 0.1 => Ok(()),
        colour => Err(format!("it draws {colour:?}")),
    }
}

fn listing<'a>(texts: impl Iterator<Item = &'a String>) -> String {
    texts.map(|text| format!("--------\n{text}")).collect()
}

/// Mesa's OpenGL cannot take Vulkan's GLSL, so that is drawn as 4.50, where the locations stay.
fn check_output(device: &Device, program: &Program, stages: &[Translated], target: &str) -> Result<(), String> {
    if target != "vulkan" {
        return check(device, program, stages, if target == "330" { Api::Desktop } else { Api::Es });
    }
    check_descriptors(stages)?;
    let texts: Vec<_> = stages.iter().map(|own| (own.stage, own.text.clone())).collect();
    match translate(&texts, "450", true, false) {
        Ok(again) => check(device, program, &again, Api::Desktop),
        Err(Miss::Fault(text)) => Err(text),
        Err(Miss::Excused) => Err("4.50 lacks something in it".into()),
    }
}

/// The number of translations that drew, and the faults of the others.
fn try_seed(device: &Device, seed: u64) -> (usize, Vec<String>) {
    let program = generate::program(seed);
    let (dialect, sources) = (program.dialect, listing(program.stages.iter().map(|own| &own.1)));
    if !dialect.is_vulkan {
        let as_written =
            |(stage, text): &(Stage, String)| Translated { stage: *stage, text: text.clone(), report: Value::Null };
        let stages: Vec<_> = program.stages.iter().map(as_written).collect();
        if let Err(fault) = check(device, &program, &stages, if dialect.is_es { Api::Es } else { Api::Desktop }) {
            return (0, vec![format!("seed {seed}, as generated: {fault}\n{sources}")]);
        }
    }
    // Without the option a stage that is valid for both APIs is read as OpenGL's, which keeps its precisions.
    let says_vulkan = dialect.is_vulkan && (program.needs_one_call || dialect.is_es);
    let (mut drawn, mut faults) = (0, Vec::new());
    for target in TARGETS {
        let mut checked = Vec::new();
        for is_apart in [false, true].into_iter().filter(|&is_apart| !(is_apart && program.needs_one_call)) {
            let fault = match translate(&program.stages, target, says_vulkan, is_apart) {
                Err(Miss::Excused) => continue,
                Err(Miss::Fault(text)) => Some((text, String::new())),
                Ok(stages) if stages == checked => None,
                Ok(stages) => {
                    checked = stages;
                    let fault = check_output(device, &program, &checked, target).err();
                    fault.map(|text| (text, listing(checked.iter().map(|own| &own.text))))
                }
            };
            drawn += usize::from(fault.is_none());
            let calls = if is_apart { "apart" } else { "in one call" };
            faults.extend(
                fault.map(|(text, output)| format!("seed {seed}, {target}, {calls}: {text}\n{sources}{output}")),
            );
        }
    }
    (drawn, faults)
}

/// `LUNARGOO_SEEDS` says how many, or gives a range such as `100..200`.
#[test]
fn generated_programs_link_and_their_values_arrive() {
    let text = std::env::var("LUNARGOO_SEEDS").unwrap_or((2 * DIALECTS.len()).to_string());
    let seeds: [u64; 2] = <[_; 2]>::from(text.split_once("..").unwrap_or(("0", &text))).map(|end| end.parse().unwrap());
    let device = Device::open(Driver::Software).unwrap();
    let (drawn, faults): (Vec<_>, Vec<_>) =
        (seeds[0]..seeds[1]).into_par_iter().map(|seed| try_seed(&device, seed)).unzip();
    assert!(faults.iter().all(Vec::is_empty), "\n{}", faults.concat().join("\n"));
    // Refusing everything must not pass.
    assert!(drawn.iter().sum::<usize>() >= 4 * drawn.len(), "few were translated: {drawn:?}");
}

#[test]
fn lone_stages_link_only_if_a_name_means_one_descriptor() {
    let device = Device::open(Driver::Software).unwrap();
    let resources = [("sampler2D map;", "texture(map, vec2(0.5))"), ("Scene { vec4 tint; } scene;", "scene.tint")];
    // With no `set`, a stage is valid for both APIs.
    for ((declaration, value), set) in
        resources.into_iter().flat_map(|resource| [(resource, "set = 0, "), (resource, "")])
    {
        let stage = |stage: Stage, set: &str, binding: u32, start: &str| {
            (
                stage,
                format!("#version 450\nlayout({set}binding = {binding}) uniform {declaration}\n{start} = {value}; }}"),
            )
        };
        for (target, binding) in ["100", "300es", "330"].into_iter().flat_map(|target| [(target, 1), (target, 2)]) {
            let stages = [
                stage(Stage::Vertex, "set = 0, ", 1, "void main() { gl_Position"),
                stage(Stage::Fragment, set, binding, "layout(location = 0) out vec4 c;\nvoid main() { c"),
            ];
            let Ok(stages) = translate(&stages, target, false, true) else { panic!("it is refused for {target}") };
            let link = |gl: &Gl| {
                let kinds = [lunargoo_gl::Stage::Vertex, lunargoo_gl::Stage::Fragment].into_iter().zip(&stages);
                gl.link(&Vec::from_iter(kinds.map(|(kind, own)| gl.compile(kind, &own.text).unwrap())), &[]).is_ok()
            };
            let links =
                device.context(if target == "330" { Api::Desktop } else { Api::Es }).unwrap().run(link).unwrap();
            assert_eq!(links, binding == 1, "{}", listing(stages.iter().map(|own| &own.text)));
            assert!(!stages[1].report.to_string().contains("gla_slot"));
        }
    }
}

#[test]
fn lone_stages_link_if_their_descriptors_only_have_like_names() {
    let device = Device::open(Driver::Software).unwrap();
    let fragment = "#version 450\nlayout(set = 0, binding = 2) uniform sampler2D map;
        layout(location = 0) out vec4 c;\nvoid main() { c = texture(map, vec2(0.5)); }";
    for (declaration, value) in [("sampler2D _map;", "texture(_map, vec2(0.5))"), ("map { vec4 tint; };", "tint")] {
        let start = "#version 450\nlayout(set = 0, binding = 1) uniform";
        let vertex = format!("{start} {declaration}\nvoid main() {{ gl_Position = {value}; }}");
        let stages = [(Stage::Vertex, vertex), (Stage::Fragment, fragment.to_owned())];
        let Ok(stages) = translate(&stages, "330", false, true) else { panic!("it is refused") };
        assert!(stages.iter().all(|own| own.text.contains("gla_slot")));
        let link = |gl: &Gl| {
            let kinds = [lunargoo_gl::Stage::Vertex, lunargoo_gl::Stage::Fragment].into_iter().zip(&stages);
            gl.link(&Vec::from_iter(kinds.map(|(kind, own)| gl.compile(kind, &own.text).unwrap())), &[]).is_ok()
        };
        let links = device.context(Api::Desktop).unwrap().run(link).unwrap();
        assert!(links, "{}", listing(stages.iter().map(|own| &own.text)));
    }
}
