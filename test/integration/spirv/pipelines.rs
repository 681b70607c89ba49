//! Builds a graphics pipeline on lavapipe, with the layout that the modules' reflection asks for.

use std::collections::BTreeMap;

use lunargoo::{Compiler, Emit, Options, Source};
use lunargoo_vulkan::{DescriptorType, Design, Drawing, Format, Pipeline, PrimitiveTopology, Shader, Slot, Work};
use serde_json::Value;
use spirv::ExecutionModel;

use super::lavapipe::device;

/// Of the viewport, in pixels.
pub const SIZE: u16 = 32;

/// One stage for Vulkan.
pub struct Module {
    pub words: Vec<u32>,
    pub reflection: Value,
}

impl Module {
    /// The stages of one call. `options` gives the target.
    pub fn compile(mut options: Options, sources: &[Source]) -> Result<Vec<Self>, lunargoo::Error> {
        options.emit = vec![Emit::Spirv, Emit::Reflect];
        let translation = Compiler::new(options).compile(sources)?;
        let modules = translation.stages.iter().map(|output| Self {
            words: output.spirv().unwrap().to_vec(),
            reflection: serde_json::from_str(output.text(Emit::Reflect).unwrap()).unwrap(),
        });
        Ok(modules.collect())
    }

    fn stage(&self) -> ExecutionModel {
        match self.reflection["stage"].as_str().unwrap() {
            "vert" => ExecutionModel::Vertex,
            "tesc" => ExecutionModel::TessellationControl,
            "tese" => ExecutionModel::TessellationEvaluation,
            "geom" => ExecutionModel::Geometry,
            _ => ExecutionModel::Fragment,
        }
    }

    fn items(&self, list: &str) -> &[Value] {
        self.reflection[list].as_array().unwrap()
    }
}

/// It tests depth with `LESS`, and takes counter-clockwise for the front. Patches have three vertices.
///
/// The error says that two stages disagree on a descriptor, or that lavapipe refused. It does not compare one stage's
/// outputs with the next one's inputs.
pub fn build(modules: &[Module], topology: PrimitiveTopology, culls: bool) -> Result<Pipeline<'static>, String> {
    let colours = formats(modules, ExecutionModel::Fragment, "outputs");
    let how = Drawing {
        topology,
        patch_vertices: 3,
        attributes: formats(modules, ExecutionModel::Vertex, "inputs"),
        colours: colours.into_iter().map(|(location, format)| (location, (format, [0; 4]))).collect(),
        side: SIZE.into(),
        hides_surfaces: true,
        culls,
        ..Drawing::default()
    };
    let shader = |module: &Module| Shader { model: module.stage(), words: module.words.clone(), entry: "main".into() };
    let (shaders, descriptors) = (modules.iter().map(shader).collect(), descriptors(modules)?);
    let design =
        Design { shaders, descriptors, pushed_bytes: 128, constants: BTreeMap::new(), work: Work::Drawing(how) };
    device().build(design).map_err(|error| error.to_string())
}

fn number(value: &Value) -> Option<u32> {
    value.as_u64().map(|number| number as u32)
}

fn descriptors(modules: &[Module]) -> Result<BTreeMap<Slot, (DescriptorType, u32)>, String> {
    let mut all = BTreeMap::new();
    for list in ["uniform_blocks", "storage_blocks", "samplers", "textures", "images", "subpass_inputs"] {
        for item in modules.iter().flat_map(|module| module.items(list)) {
            let ty = item["type"].as_str().unwrap();
            let kind = match list {
                "uniform_blocks" => DescriptorType::UNIFORM_BUFFER,
                "storage_blocks" => DescriptorType::STORAGE_BUFFER,
                "subpass_inputs" => DescriptorType::INPUT_ATTACHMENT,
                "images" if ty.ends_with("Buffer") => DescriptorType::STORAGE_TEXEL_BUFFER,
                "images" => DescriptorType::STORAGE_IMAGE,
                _ if ty.ends_with("Buffer") => DescriptorType::UNIFORM_TEXEL_BUFFER,
                "textures" => DescriptorType::SAMPLED_IMAGE,
                _ if matches!(ty, "sampler" | "samplerShadow") => DescriptorType::SAMPLER,
                _ => DescriptorType::COMBINED_IMAGE_SAMPLER,
            };
            let slot =
                number(&item["set"]).zip(number(&item["binding"])).ok_or(format!("{} has no binding", item["name"]))?;
            let known = all.entry(slot).or_insert((kind, 1));
            if known.0 != kind {
                return Err(format!("{slot:?} is both {:?} and {kind:?}", known.0));
            }
            known.1 = known.1.max(number(&item["array"][0]["length"]).unwrap_or(1));
        }
    }
    Ok(all)
}

/// For each location that the `list` of one stage takes, four lanes of its kind of number.
fn formats(modules: &[Module], stage: ExecutionModel, list: &str) -> BTreeMap<u32, Format> {
    let mut all = BTreeMap::new();
    for item in modules.iter().filter(|module| module.stage() == stage).flat_map(|module| module.items(list)) {
        let Some((first, count)) = number(&item["location"]).zip(number(&item["locations"])) else { continue };
        let format = match item["type"].as_str().unwrap().as_bytes()[0] {
            b'i' => Format::INTS,
            b'u' => Format::UINTS,
            _ => Format::FLOATS,
        };
        all.extend((first..first + count).map(|location| (location, format)));
    }
    all
}

#[test]
fn a_program_for_opengl_becomes_a_pipeline() {
    use lunargoo::Stage::{Fragment, Vertex};

    use crate::support::{FRAGMENT, VERTEX};
    let mut options = Options::default();
    options.target = "vulkan".parse().ok();
    let sources = [Source::new("a.vert", Vertex, VERTEX), Source::new("a.frag", Fragment, FRAGMENT)];
    build(&Module::compile(options, &sources).unwrap(), PrimitiveTopology::TRIANGLE_LIST, false).unwrap();
}
