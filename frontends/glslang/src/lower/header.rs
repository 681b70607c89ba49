//! What holds for the whole shader.

use lunargoo_core::interface::{Extension, Header, Layout, Stage, StageLayout, Storage};
use lunargoo_core::target::{NamedTarget, Profile, Version, feature};
use lunargoo_core::types::Precision;

use crate::ast::{Literal, Program};
use crate::mend::VIEW_COUNT;

pub fn header(program: &Program, stage: Stage, target: Option<NamedTarget>) -> Header {
    let profile = match program.profile.as_str() {
        "es" => Profile::Es,
        "compatibility" => Profile::Compatibility,
        _ => Profile::Core,
    };
    let highest = if profile == Profile::Es {
        program.types.iter().filter_map(|ty| ty.precision()).max()
    } else {
        Some(Precision::High)
    };
    let has_precision = profile == Profile::Es || program.is_vulkan;
    let keeps_precision = target.map_or(has_precision, |target| target.keeps_precision(has_precision));
    Header {
        stage,
        version: Version { number: program.version, profile },
        is_vulkan: program.is_vulkan,
        states_version: program.states_version,
        extensions: extensions(program),
        layouts: layouts(program),
        invariant_all: program.invariant_all,
        pragmas: program.written.pragmas.clone(),
        modes: program.modes.iter().map(|mode| mode.parse().expect("the bridge names them")).collect(),
        forms: super::forms::find(program),
        ceiling: keeps_precision.then(|| highest.unwrap_or(Precision::Medium)),
    }
}

/// All lines stand at the top of the output, so an extension that was ever on stays on.
fn extensions(program: &Program) -> Vec<Extension> {
    let mut kept: Vec<Extension> = Vec::new();
    for extension in program.extensions.iter().filter(|extension| extension.behaviour != "disable") {
        match kept.iter_mut().find(|known| known.name == extension.name) {
            Some(known) if known.behaviour != "require" => known.clone_from(extension),
            Some(_) => {}
            None => kept.push(extension.clone()),
        }
    }
    // glslang turns arithmetic on references into arithmetic on their addresses.
    let has = |name: &str| kept.iter().any(|extension| extension.name == name);
    if has("GL_EXT_buffer_reference2") && !feature::INT64_ARITHMETIC.extensions.iter().any(|name| has(name)) {
        kept.push(Extension {
            name: "GL_EXT_shader_explicit_arithmetic_types_int64".into(),
            behaviour: "require".into(),
        });
    }
    kept
}

fn layouts(program: &Program) -> Vec<StageLayout> {
    let declared = program
        .layouts
        .iter()
        .filter_map(|found| Some(StageLayout { storage: found.on.parse().ok()?, layout: found.layout.clone() }));
    let views =
        program.symbols.iter().find(|symbol| symbol.name.starts_with(VIEW_COUNT)).and_then(|symbol| {
            match symbol.value[..] {
                [Literal::Integer(count)] => Some(StageLayout {
                    storage: Storage::In,
                    layout: vec![Layout { name: "num_views".into(), value: Some(count) }],
                }),
                _ => None,
            }
        });
    declared.chain(views).collect()
}
