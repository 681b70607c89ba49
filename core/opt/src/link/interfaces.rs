//! Matches the outputs of one stage with the inputs of the next, as a driver's linker does.

use std::rc::Rc;

use lunargoo_gla::{Access, AccessKind, Shader, Value};
use lunargoo_lang::{BuiltIn, Diagnostic, Keyword, LayoutName, Result, Span, Stage, Storage, Type, Variable, built_in};

/// The built-in outputs that only a fragment shader reads, with the inputs that it reads them as.
const LEGACY_VARYINGS: [(BuiltIn, BuiltIn); 6] = [
    (BuiltIn::TexCoord, BuiltIn::TexCoord),
    (BuiltIn::FogFragCoord, BuiltIn::FogFragCoord),
    (BuiltIn::FrontColor, BuiltIn::Color),
    (BuiltIn::BackColor, BuiltIn::Color),
    (BuiltIn::FrontSecondaryColor, BuiltIn::SecondaryColor),
    (BuiltIn::BackSecondaryColor, BuiltIn::SecondaryColor),
];

/// An input or an output.
#[derive(Clone)]
pub struct End<'s> {
    pub shader: &'s Shader,
    pub root: Value<'s>,
    pub variable: Rc<Variable>,
}

impl<'c> End<'c> {
    /// How many indices of a path only choose a vertex.
    pub fn vertex_indices(&self) -> usize {
        usize::from(self.variable.is_per_vertex(self.shader.header.stage))
    }

    /// For one vertex.
    pub fn ty(&self) -> Type {
        if self.vertex_indices() == 1 { self.variable.ty.part(0) } else { self.variable.ty.clone() }
    }

    pub fn accesses(&self) -> Vec<Access<'c>> {
        self.shader.accesses(self.root)
    }

    fn name(&self) -> &str {
        self.variable.visible_name()
    }

    fn layout(&self, name: LayoutName) -> Option<i64> {
        self.variable.qualifiers.layout(name)?.value
    }

    fn anywhere(&self, has: impl Fn(&lunargoo_lang::Qualifiers) -> bool) -> bool {
        has(&self.variable.qualifiers)
            || self.variable.block().is_some_and(|block| block.members.iter().any(|member| has(&member.qualifiers)))
    }

    fn has_location(&self) -> bool {
        self.anywhere(|qualifiers| qualifiers.states(LayoutName::Location))
    }

    /// The bare `location = 3` of a scalar or a vector says which numbers it takes. Other forms do not.
    fn may_straddle(&self) -> bool {
        self.has_location()
            && (self.layout(LayoutName::Component).is_some()
                || !matches!(self.ty(), Type::Vector(scalar, _) if scalar.bits() <= 32))
    }
}

pub struct Varying<'s> {
    pub output: End<'s>,
    pub input: Option<End<'s>>,
}

/// What may be changed between two stages.
pub struct Boundary<'s> {
    pub varyings: Vec<Varying<'s>>,
    /// Declared by the later stage, which never reads them, and by no other.
    pub stray_inputs: Vec<End<'s>>,
}

fn ends(shader: &Shader, storage: Storage) -> Vec<End<'_>> {
    shader.globals_of(storage).map(|(root, variable)| End { shader, root, variable }).collect()
}

fn stage_name(shader: &Shader) -> &'static str {
    match shader.header.stage {
        Stage::Vertex => "vertex",
        Stage::TessellationControl => "control",
        Stage::TessellationEvaluation => "evaluation",
        Stage::Geometry => "geometry",
        Stage::Fragment => "fragment",
        Stage::Compute => "compute",
        other => other.into(),
    }
}

fn error(name: &str, message: String) -> Diagnostic {
    Diagnostic::error(Span::default(), message).at_token(name)
}

fn mismatch(name: &str, here: &Type, there: &Type, other: &Shader) -> Diagnostic {
    let spell = |ty: &Type| match ty.innermost() {
        Type::Struct(fields) => format!("{}{}", fields.name(), ty.dimensions()),
        inner => format!("{inner}{}", ty.dimensions()),
    };
    let (here, there, stage) = (spell(here), spell(there), stage_name(other));
    let message = match here == there {
        true => format!("the members of `{name}` are not those that it has in the {stage} shader"),
        false => format!("`{name}` is a {here} here, but a {there} in the {stage} shader"),
    };
    error(name, message)
}

/// Structs are the same if their members are. Lengths that a stage leaves open match any.
fn is_same_type(a: &Type, b: &Type, by_name: bool) -> bool {
    match (a, b, a.element().zip(b.element())) {
        (.., Some((x, y))) => {
            (a.part_count() == b.part_count() || a.part_count() * b.part_count() == 0) && is_same_type(x, y, by_name)
        }
        (Type::Struct(a), Type::Struct(b), _) => {
            a.members.len() == b.members.len()
                && a.members
                    .iter()
                    .zip(&b.members)
                    .all(|(x, y)| (x.name == y.name || !by_name) && is_same_type(&x.ty, &y.ty, by_name))
        }
        (Type::Reference(_), Type::Reference(_), _) => true,
        _ => a == b,
    }
}

impl<'s> Boundary<'s> {
    pub fn new(earlier: &'s Shader, later: &'s Shader, kept: &[String]) -> Result<Self> {
        if let Some(apart) = [earlier, later].into_iter().find(|shader| shader.header.stage.is_only_in_vulkan()) {
            let message =
                format!("a `{}` shader cannot be linked with other stages; leave out --link", stage_name(apart));
            return Err(error("main", message));
        }
        if later.header.stage == Stage::Compute {
            return Err(error("main", "a compute shader cannot be linked with other stages".into()));
        }
        if earlier.header.version.is_es() != later.header.version.is_es() && !later.header.is_vulkan {
            let (here, there) = (later.header.version, earlier.header.version);
            let message = format!("GLSL {here} cannot be linked with the {} shader's {there}", stage_name(earlier));
            return Err(error("main", message));
        }
        let (built_in_outputs, outputs): (Vec<_>, Vec<_>) =
            ends(earlier, Storage::Out).into_iter().partition(|end| end.variable.is_built_in());
        let (built_in_inputs, inputs): (Vec<_>, Vec<_>) =
            ends(later, Storage::In).into_iter().partition(|end| end.variable.is_built_in());
        let mut varyings: Vec<Varying<'s>> =
            outputs.into_iter().map(|output| Varying { output, input: None }).collect();
        let (mut stray_inputs, mut is_tangled) = (Vec::new(), false);
        for input in inputs {
            let is_source =
                |output: &End| match output.layout(LayoutName::Location).zip(input.layout(LayoutName::Location)) {
                    Some((there, here)) => {
                        there == here
                            && output.layout(LayoutName::Component).unwrap_or(0)
                                == input.layout(LayoutName::Component).unwrap_or(0)
                    }
                    None => output.name() == input.name(),
                };
            let is_patch = |end: &End| end.variable.qualifiers.has(Keyword::Patch);
            let overlaps = |output: &End| output.may_straddle() || (output.has_location() && input.may_straddle());
            let may_overlap = input.has_location() && varyings.iter().any(|varying| overlaps(&varying.output));
            match varyings
                .iter_mut()
                .find(|varying| is_source(&varying.output) && is_patch(&varying.output) == is_patch(&input))
            {
                Some(varying) => match check(&varying.output, &input) {
                    Ok(()) => varying.input = Some(input),
                    Err(_) if is_part_of(&input, &varying.output) => is_tangled = true,
                    Err(error) => return Err(error),
                },
                None if may_overlap => is_tangled = true,
                None if input.root.is_used() => {
                    let (name, stage) = (input.name(), stage_name(earlier));
                    return Err(error(name, format!("`{name}` is read here, but is no output of the {stage} shader")));
                }
                None => stray_inputs.push(input),
            }
        }
        for output in built_in_outputs.into_iter().filter(|_| later.header.stage == Stage::Fragment) {
            if let Some((_, read_as)) = LEGACY_VARYINGS.iter().find(|names| names.0.name() == output.name()) {
                let is_in_block = built_in_inputs.iter().any(|input| input.variable.block().is_some());
                let input = built_in_inputs.iter().find(|input| input.name() == read_as.name()).cloned();
                varyings.extend((!is_in_block).then_some(Varying { output, input }));
            }
        }
        varyings.retain(|varying| !(must_stay(varying, kept) || (is_tangled && varying.output.has_location())));
        if may_serve_only_feedback(earlier, later) {
            varyings.clear();
        }
        Ok(Self { varyings, stray_inputs })
    }
}

/// Vulkan lets a vector feed a shorter one.
fn is_part_of(input: &End, output: &End) -> bool {
    let (short, long) = (input.ty(), output.ty());
    input.shader.header.is_vulkan
        && matches!(long, Type::Vector(..))
        && short.lanes() < long.lanes()
        && short == long.with_lanes(short.lanes())
}

fn check(output: &End, input: &End) -> Result<()> {
    let header = &input.shader.header;
    if !is_same_type(&output.ty(), &input.ty(), !header.is_vulkan) {
        return Err(mismatch(input.name(), &input.ty(), &output.ty(), output.shader));
    }
    let is_flat = |end: &End| end.variable.qualifiers.has(Keyword::Flat);
    let must_agree = !header.is_vulkan && header.version.number < if header.version.is_es() { 310 } else { 430 };
    if must_agree && header.stage == Stage::Fragment && is_flat(output) != is_flat(input) {
        let message =
            format!("`{}` is `flat` in only one of this and the {} shader", input.name(), stage_name(output.shader));
        return Err(error(input.name(), message));
    }
    Ok(())
}

/// Whether `--keep` with this name means the output, or a part of it.
fn is_named(output: &End, name: &str) -> bool {
    let first = name.split(['.', '[']).next().unwrap_or_default();
    let is_member =
        || output.variable.block().is_some_and(|block| block.members.iter().any(|member| member.name == first));
    first == output.name() || first == output.variable.name || (output.variable.name.is_empty() && is_member())
}

/// Transform feedback captures it, or merely reading it makes a fragment shader run for each sample.
fn must_stay(Varying { output, input }: &Varying, kept: &[String]) -> bool {
    kept.iter().any(|name| is_named(output, name))
        || output.anywhere(|qualifiers| qualifiers.states(LayoutName::XfbOffset))
        || output
            .anywhere(|qualifiers| qualifiers.layout(LayoutName::Stream).is_some_and(|stream| stream.value != Some(0)))
        || input.as_ref().is_some_and(|input| input.anywhere(|qualifiers| qualifiers.has(Keyword::Sample)))
}

/// With no colour, or no position but a constant, the outputs of the last stage before the rasteriser may be all that a program is for.
fn may_serve_only_feedback(earlier: &Shader, later: &Shader) -> bool {
    let is_written = |output: &End| output.root.is_used();
    let varies = |access: &Access| match access.kind {
        AccessKind::Store { value, .. } => !earlier.without_precision(value).is_constant(),
        _ => false,
    };
    let is_position = |output: &End| is_named(output, BuiltIn::Position.name()) && output.accesses().iter().any(varies);
    let has_position = ends(earlier, Storage::Out).iter().any(is_position);
    let has_colour = [Storage::Out, Storage::InOut].iter().any(|&storage| ends(later, storage).iter().any(is_written));
    later.header.stage == Stage::Fragment && !(has_position && has_colour)
}

/// A misspelt name would lose the output that it was to keep.
pub fn check_kept(shaders: &[&Shader], kept: &[String]) -> super::Result<()> {
    let outputs: Vec<End<'_>> = shaders.iter().flat_map(|shader| ends(shader, Storage::Out)).collect();
    // A built-in is declared only where it is used, and then stays anyway.
    let is_unknown =
        |name: &&String| !built_in::is_reserved(name) && !outputs.iter().any(|output| is_named(output, name));
    match kept.iter().find(is_unknown) {
        Some(name) => Err((0, error("main", format!("`--keep` names `{name}`, which is no output of this program")))),
        None => Ok(()),
    }
}

/// Nothing is known of what such a decoration does to a value on its way between the stages.
pub fn check_decorations(shaders: &[&Shader]) -> super::Result<()> {
    for (index, shader) in shaders.iter().enumerate().filter(|_| shaders.len() > 1) {
        let mut passed = shader.globals_of(Storage::In).chain(shader.globals_of(Storage::Out));
        if let Some((_, variable)) = passed.find(|(_, variable)| variable.is_decorated()) {
            let name = variable.visible_name();
            return Err((index, error(name, format!("`{name}` has `spirv_decorate`, so its stage cannot be linked"))));
        }
    }
    Ok(())
}

/// In OpenGL, uniforms of one name are one uniform.
pub fn check_uniforms(shaders: &[&Shader]) -> super::Result<()> {
    let mut earlier: rustc_hash::FxHashMap<String, End<'_>> = Default::default();
    for (index, shader) in shaders.iter().enumerate().filter(|(_, shader)| !shader.header.is_vulkan) {
        for uniform in ends(shader, Storage::Uniform).into_iter().filter(|end| !end.variable.is_built_in()) {
            // An array that has no length in the source has the least that its own stage needs.
            let element = |end: &End| end.variable.ty.element().unwrap_or(&end.variable.ty).clone();
            let first = earlier.entry(uniform.name().to_owned()).or_insert(uniform.clone());
            if !is_same_type(&element(first), &element(&uniform), true) {
                return Err((index, mismatch(uniform.name(), &uniform.variable.ty, &first.variable.ty, first.shader)));
            }
        }
    }
    Ok(())
}
