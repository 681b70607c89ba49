//! How the library's choices are spelled on the command line and in manifests.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use lunargoo_driver::{ClipDepth, Emit, FloatMode, Gpu, Level, UniformForm};

pub const STAGES: &str = "vert, tesc, tese, geom, task, mesh, frag, comp, rgen, rint, rahit, rchit, rmiss and rcall";
pub const FORMS: &[(&str, Emit)] = &[
    ("glsl", Emit::Glsl),
    ("spirv", Emit::Spirv),
    ("reflect", Emit::Reflect),
    ("stats", Emit::Stats),
    ("host-c", Emit::HostC),
    ("host-rust", Emit::HostRust),
    ("host-js", Emit::HostJs),
    ("top", Emit::Top),
    ("bottom", Emit::Bottom),
    ("tree", Emit::Tree),
    ("ast", Emit::Ast),
    ("preprocessed", Emit::Preprocessed),
];
pub const LEVELS: &[(&str, Level)] =
    &[("0", Level::None), ("1", Level::Basic), ("2", Level::Speed), ("s", Level::Size)];
pub const FLOAT_MODES: &[(&str, FloatMode)] =
    &[("strict", FloatMode::Strict), ("relaxed", FloatMode::Relaxed), ("fast", FloatMode::Fast)];
pub const GPUS: &[(&str, Gpu)] =
    &[("adreno", Gpu::Adreno), ("mali", Gpu::Mali), ("apple", Gpu::Apple), ("amd", Gpu::Amd)];
pub const CLIP_DEPTHS: &[(&str, ClipDepth)] =
    &[("zero-to-one", ClipDepth::ZeroToOne), ("minus-one-to-one", ClipDepth::MinusOneToOne)];
pub const UNIFORM_FORMS: &[(&str, UniformForm)] =
    &[("loose", UniformForm::Loose), ("block", UniformForm::Block), ("vec4-array", UniformForm::Vec4Array)];

pub fn one_of<T: Copy + Send + Sync>(choices: &'static [(&str, T)]) -> impl TypedValueParser<Value = T> {
    let chosen = |name: String| choices.iter().find(|choice| choice.0 == name).expect("clap has checked it").1;
    PossibleValuesParser::new(choices.iter().map(|choice| choice.0)).map(chosen)
}

pub fn name_of(form: Emit) -> &'static str {
    FORMS.iter().find(|choice| choice.1 == form).expect("the command asks for no others").0
}
