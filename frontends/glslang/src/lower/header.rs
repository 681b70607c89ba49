//! What holds for the whole shader.

use lunargoo_lang::{
    Api, Diagnostic, Extension, Header, Layout, LayoutName, Mode, NamedTarget, Precision, Profile, Result, Span, Stage,
    StageLayout, Storage, Subroutine, SubroutineRole, Version, feature,
};

use crate::ast::{Base, Kind, Literal, Program};
use crate::mend::VIEW_COUNT;

pub fn header(program: &Program, stage: Stage, target: Option<NamedTarget>, may_lower_precision: bool) -> Header {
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
    let keeps_precision =
        target.map_or(has_precision, |target| target.keeps_precision(has_precision || may_lower_precision));
    Header {
        stage,
        version: Version { number: program.version, profile },
        is_vulkan: program.is_vulkan,
        states_version: program.states_version,
        extensions: extensions(program),
        layouts: layouts(program),
        invariant_all: program.invariant_all,
        pragmas: program.written.pragmas.clone(),
        subroutines: program.written.subroutines.clone(),
        modes: modes(program),
        intrinsics: super::intrinsics::declare(program),
        forms: super::forms::find(program),
        ceiling: keeps_precision.then(|| highest.unwrap_or(Precision::Medium)),
    }
}

fn modes(program: &Program) -> Vec<Mode> {
    let mut modes: Vec<Mode> = program.modes.iter().map(|mode| mode.parse().expect("the bridge names them")).collect();
    // SPIR-V has cooperative matrices only in this model. glslang chooses it only where it sees a variable of one.
    let has_matrices = program.types.iter().any(|ty| matches!(ty.base, Base::Cooperative(_)));
    modes.extend(Some(Mode::VulkanMemoryModel).filter(|mode| has_matrices && !modes.contains(mode)));
    modes
}

pub fn check_subroutines(program: &Program, target: Option<NamedTarget>) -> Result<()> {
    let refuse = |name: &str, why: &str| {
        Err(Diagnostic::error(program.written.subroutine_span, format!("the subroutine `{name}` {why}"))
            .at_token("subroutine"))
    };
    let lacks_them = |target: NamedTarget| target.api != Api::OpenGl || !target.version.has(feature::SUBROUTINES);
    let is_reached = |name: &str| {
        let is_it = |mangled: &str| mangled.split('(').next() == Some(name);
        program.root.iter().any(|node| matches!(&node.kind, Kind::Function(function) if is_it(&function.name)))
    };
    for Subroutine { role, name, .. } in &program.written.subroutines {
        if program.is_vulkan || target.is_some_and(lacks_them) {
            return refuse(name, "needs OpenGL's GLSL, and the target 400 or later");
        }
        if *role == SubroutineRole::Type && !is_reached(name) {
            return refuse(name, "is a type that nothing calls, which is not supported");
        }
    }
    Ok(())
}

/// glslang's tree does not tell what these bring from what is supported.
pub fn check_extensions(header: &Header) -> Result<()> {
    const REFUSED: [&str; 4] =
        ["GL_EXT_opacity_micromap", "GL_EXT_ray_flags_primitive_culling", "GL_NV_mesh_shader", "GL_NV_ray_tracing"];
    header.extensions.iter().find(|extension| REFUSED.contains(&extension.name.as_str())).map_or(Ok(()), |found| {
        Err(Diagnostic::error(Span::default(), format!("the extension {} is not supported", found.name))
            .at_token(&found.name))
    })
}

/// In OpenGL's GLSL another unit may have them.
pub fn check_stage_layouts(header: &Header) -> Result<()> {
    use LayoutName::*;
    const INPUTS: &[LayoutName] = &[Points, Lines, LinesAdjacency, Triangles, TrianglesAdjacency, Quads, Isolines];
    let needed: &[(Storage, &[LayoutName], &str)] = match header.stage {
        Stage::TessellationControl => &[(Storage::Out, &[Vertices], "`layout(vertices = N) out`")],
        Stage::TessellationEvaluation => &[(Storage::In, INPUTS, "input primitive")],
        Stage::Geometry => &[
            (Storage::In, INPUTS, "input primitive"),
            (Storage::Out, &[Points, LineStrip, TriangleStrip], "output primitive"),
            (Storage::Out, &[MaxVertices], "`layout(max_vertices = N) out`"),
        ],
        _ => &[],
    };
    let is_missing = |(storage, names, _): &&(Storage, &[LayoutName], &str)| {
        let mut stated = header.layouts.iter().filter(|on| on.storage == *storage).flat_map(|on| &on.layout);
        !stated.any(|layout| names.contains(&layout.name))
    };
    needed.iter().find(is_missing).map_or(Ok(()), |(.., what)| {
        let message = format!("the shader states no {what}, and cannot be linked without one");
        Err(Diagnostic::error(Span { line: 1, ..Span::default() }, message))
    })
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
        .filter_map(|it| Some(StageLayout { storage: it.on.parse().ok()?, layout: it.layout.clone() }));
    let views = program.symbols.iter().find(|symbol| symbol.name.starts_with(VIEW_COUNT)).and_then(|symbol| {
        let [Literal::Integer(count)] = symbol.value[..] else { return None };
        Some(StageLayout { storage: Storage::In, layout: vec![Layout::number(LayoutName::NumViews, count)] })
    });
    declared.chain(views).collect()
}
