//! What a shader declares: its stage and dialect, its variables and its functions.

use std::rc::Rc;

use strum::{EnumString, IntoStaticStr};

use crate::intrinsics::Intrinsics;
use crate::{
    BuiltIn, Formula, Keyword, Layout, LayoutName, Op, Precision, Qualifiers, Stage, Storage, Struct, Type, Version,
    built_in,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// Empty for a block with no instance name.
    pub name: String,
    pub ty: Type,
    pub storage: Storage,
    pub qualifiers: Qualifiers,
    /// For a built-in: whether the shader declared it again.
    pub is_redeclared: bool,
    /// For a specialisation constant that is derived from others.
    pub formula: Option<Rc<Formula>>,
}

impl Variable {
    pub fn new(name: &str, ty: Type, storage: Storage, qualifiers: Qualifiers) -> Self {
        Self { name: name.to_owned(), ty, storage, qualifiers, is_redeclared: false, formula: None }
    }

    /// Whether it stands for all the blocks that references of one type lead to. It is then an array of no
    /// length whose index is a [`Type::Reference`], and the application binds nothing to it.
    pub fn is_referenced(&self) -> bool {
        self.qualifiers.states(LayoutName::BufferReference)
    }

    /// Whether it is the block that lies in the shader binding table, and so has no binding.
    pub fn is_shader_record(&self) -> bool {
        self.qualifiers.states(LayoutName::ShaderRecord)
    }

    /// Whether it is an input whose value can change while the shader runs.
    pub fn is_changing_input(&self, stage: Stage) -> bool {
        self.storage == Storage::In
            && (self.is_numbered_built_in() || self.built_in().is_some_and(|own| own.can_change(stage)))
    }

    /// Whether `spirv_decorate` makes a built-in of it, of which nothing more is known.
    pub fn is_numbered_built_in(&self) -> bool {
        self.qualifiers.states(LayoutName::Decoration(spirv::Decoration::BuiltIn as u32))
    }

    /// Whether it or a member has `spirv_decorate`.
    pub fn is_decorated(&self) -> bool {
        let members = self.block().into_iter().flat_map(|block| &block.members).map(|member| &member.qualifiers);
        members.chain([&self.qualifiers]).flat_map(|own| &own.layout).any(|entry| entry.name.decoration().is_some())
    }

    /// The name that the application knows it by: for a block, the block's own.
    pub fn visible_name(&self) -> &str {
        self.block().map_or(&self.name, |block| block.name())
    }

    /// Among the variables of its storage. Only a block can lack a name of its own.
    pub fn unique_name(&self) -> &str {
        if self.name.is_empty() { self.visible_name() } else { &self.name }
    }

    pub fn is_built_in(&self) -> bool {
        built_in::is_reserved(&self.name) || self.block().is_some_and(Struct::is_built_in)
    }

    /// `None` also for a built-in that has no row, since nothing treats it specially.
    pub fn built_in(&self) -> Option<BuiltIn> {
        BuiltIn::named(&self.name)
    }

    pub fn is(&self, built_in: BuiltIn) -> bool {
        self.name == built_in.name()
    }

    /// Whether it is a `gl_Max*` constant that stays a name.
    pub fn is_limit(&self) -> bool {
        self.storage == Storage::Specialised && self.name.starts_with("gl_M")
    }

    pub fn block(&self) -> Option<&Struct> {
        match self.ty.innermost() {
            Type::Struct(fields) if fields.is_block => Some(fields),
            _ => None,
        }
    }

    /// Whether it is the shader's own, and passes from one stage to another.
    pub fn is_varying(&self, stage: Stage) -> bool {
        let is_between = match self.storage {
            Storage::In => stage != Stage::Vertex,
            Storage::Out => stage != Stage::Fragment,
            _ => false,
        };
        is_between && !self.is_built_in()
    }

    /// Its type, less the dimension of [`Self::is_per_vertex`].
    pub fn of_one_vertex(&self, stage: Stage) -> Type {
        if self.is_per_vertex(stage) { self.ty.part(0) } else { self.ty.clone() }
    }

    /// Whether it is an array with one element for each vertex, or each primitive of a mesh. The stage sets its length.
    pub fn is_per_vertex(&self, stage: Stage) -> bool {
        let arrayed = stage.is_arrayed(self.storage);
        let is_other_built_in = self.is_built_in() && self.block().is_none();
        arrayed && self.ty.element().is_some() && !self.qualifiers.has(Keyword::Patch) && !is_other_built_in
    }
}

impl Storage {
    /// Whether it is memory that one shader hands to another, which may change it.
    pub fn is_payload(self) -> bool {
        matches!(self, Self::TaskPayload | Self::HitAttribute) || self.passed_by().is_some()
    }

    /// The operation that names such a variable by its location.
    pub fn passed_by(self) -> Option<Op> {
        match self {
            Self::RayPayload | Self::IncomingRayPayload => Some(Op::TraceRay),
            Self::CallableData | Self::IncomingCallableData => Some(Op::ExecuteCallable),
            _ => None,
        }
    }
}

impl Stage {
    /// Whether such variables have an element for each vertex, other than those of a whole patch or primitive.
    pub fn is_arrayed(self, storage: Storage) -> bool {
        match self {
            Self::TessellationControl => matches!(storage, Storage::In | Storage::Out),
            Self::TessellationEvaluation | Self::Geometry => storage == Storage::In,
            Self::Mesh => storage == Storage::Out,
            _ => false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Direction {
    In,
    Out,
    InOut,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: String,
    pub ty: Type,
    pub direction: Direction,
    pub qualifiers: Qualifiers,
}

/// A function of the shader's own. In IR it takes the values that go in and returns those that come out.
#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    pub name: String,
    pub result: Type,
    pub precision: Option<Precision>,
    pub parameters: Vec<Parameter>,
}

impl Signature {
    pub fn inputs(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().filter(|parameter| parameter.direction != Direction::Out)
    }

    /// The result, unless it is void, and then the parameters that are copied out.
    pub fn outputs(&self) -> Vec<(Type, Option<Precision>)> {
        let result = (self.result != Type::Void).then(|| (self.result.clone(), self.precision));
        let copied = self.parameters.iter().filter(|parameter| parameter.direction != Direction::In);
        result.into_iter().chain(copied.map(|p| (p.ty.clone(), p.qualifiers.precision))).collect()
    }

    pub fn returned_type(&self) -> Type {
        if self.parameters.iter().all(|parameter| parameter.direction == Direction::In) {
            return self.result.clone();
        }
        Type::Tuple(self.outputs().into_iter().map(|(ty, _)| ty).collect())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
pub struct Extension {
    pub name: String,
    /// `enable`, `require` or `warn`.
    pub behaviour: String,
}

/// A declaration such as `layout(triangles) in;`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StageLayout {
    pub storage: Storage,
    pub layout: Vec<Layout>,
}

/// A rule that a Vulkan shader asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
pub enum Mode {
    #[strum(serialize = "use_vulkan_memory_model")]
    VulkanMemoryModel,
    #[strum(serialize = "subgroup_uniform_control_flow")]
    SubgroupUniformControlFlow,
    #[strum(serialize = "maximally_reconverges")]
    MaximalReconvergence,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum SubroutineRole {
    /// In IR it is a function. Its last parameter is an `int` that numbers the function to call.
    Type,
    Function,
    /// In IR it is a uniform of `int`s.
    Uniform,
}

/// A declaration that has the qualifier `subroutine`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Subroutine {
    pub role: SubroutineRole,
    pub name: String,
    pub types: Vec<String>,
    /// A function's `index`, or a uniform's `location`.
    pub number: Option<i64>,
}

pub const OPTIMIZE_OFF: &str = "optimize(off)";

/// What holds for the whole shader.
#[derive(Clone, Debug, PartialEq)]
pub struct Header {
    pub stage: Stage,
    pub version: Version,
    /// Whether it is Vulkan GLSL, not OpenGL's.
    pub is_vulkan: bool,
    /// False if the source had no `#version` line.
    pub states_version: bool,
    pub extensions: Vec<Extension>,
    pub layouts: Vec<StageLayout>,
    /// `#pragma STDGL invariant(all)`.
    pub invariant_all: bool,
    /// The other pragmas that GLSL output repeats, such as [`OPTIMIZE_OFF`].
    pub pragmas: Vec<String>,
    pub modes: Vec<Mode>,
    pub intrinsics: Intrinsics,
    pub subroutines: Vec<Subroutine>,
    /// The guarded forms that the source has.
    pub forms: crate::forms::Forms,
    /// The highest precision in the shader, or `None` where precision means nothing.
    pub ceiling: Option<Precision>,
}

impl Header {
    /// Whether every function and call must stay. The application chooses among subroutines by name.
    pub fn keeps_its_functions(&self) -> bool {
        self.forbids_optimisation() || !self.subroutines.is_empty()
    }

    pub fn forbids_optimisation(&self) -> bool {
        self.pragmas.iter().any(|pragma| pragma == OPTIMIZE_OFF)
    }

    /// Whether precision qualifiers mean anything in its language.
    pub fn has_precision(&self) -> bool {
        self.version.is_es() || self.is_vulkan
    }
}
