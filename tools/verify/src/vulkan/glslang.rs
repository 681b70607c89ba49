//! glslang's own SPIR-V, through its public interface, with none of the front end's mending.

use glslang::{CompilerOptions, ShaderInput, ShaderSource, ShaderStage, SpirvVersion, Target, VulkanVersion};
use lunargoo_lang::Stage;

use super::Trouble;

/// The second is for what the first is too old for.
const VERSIONS: [(VulkanVersion, SpirvVersion); 2] =
    [(VulkanVersion::Vulkan1_2, SpirvVersion::SPIRV1_5), (VulkanVersion::Vulkan1_3, SpirvVersion::SPIRV1_6)];

/// `units` are the compilation units of one shader.
pub fn compile(stage: Stage, units: &[&str]) -> Result<Vec<u32>, Trouble> {
    let [first, second] = VERSIONS.map(|(version, spirv_version)| Target::Vulkan { version, spirv_version });
    compile_for(first, stage, units).or_else(|_| compile_for(second, stage, units)).map_err(|error| {
        let log = error.to_string();
        let line = log.lines().find_map(|line| line.split_once("ERROR: ")).map_or(log.trim(), |parts| parts.1.trim());
        Trouble::Refused(format!("glslang says {line}"))
    })
}

fn compile_for(target: Target, stage: Stage, units: &[&str]) -> Result<Vec<u32>, glslang::error::GlslangError> {
    let stage = match stage {
        Stage::Vertex => ShaderStage::Vertex,
        Stage::TessellationControl => ShaderStage::TesselationControl,
        Stage::TessellationEvaluation => ShaderStage::TesselationEvaluation,
        Stage::Geometry => ShaderStage::Geometry,
        Stage::Task => ShaderStage::Task,
        Stage::Mesh => ShaderStage::Mesh,
        Stage::Fragment => ShaderStage::Fragment,
        Stage::Compute => ShaderStage::Compute,
        Stage::RayGeneration => ShaderStage::RayGeneration,
        Stage::Intersection => ShaderStage::Intersect,
        Stage::AnyHit => ShaderStage::AnyHit,
        Stage::ClosestHit => ShaderStage::ClosestHit,
        Stage::Miss => ShaderStage::Miss,
        Stage::Callable => ShaderStage::Callable,
    };
    let compiler = glslang::Compiler::acquire().expect("glslang starts");
    let options = CompilerOptions { target, ..CompilerOptions::default() };
    let sources = Vec::from_iter(units.iter().map(|text| ShaderSource::from(text.replace('\0', " "))));
    let parse = |source| {
        compiler.create_shader(ShaderInput::new(source, stage, &options, None::<&[(&str, Option<&str>)]>, None)?)
    };
    let shaders: Vec<_> = sources.iter().map(parse).collect::<Result<_, _>>()?;
    let mut program = compiler.create_program();
    shaders.iter().for_each(|shader| program.add_shader(shader));
    program.compile(stage)
}
