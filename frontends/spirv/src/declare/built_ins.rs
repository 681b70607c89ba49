//! Built-in variables. Their names and types are GLSL's, whatever the module calls them.

use std::rc::Rc;

use lunargoo_gla::Value;
use lunargoo_lang::decorations::BUILT_IN_MODES;
use lunargoo_lang::{
    BuiltIn as Known, Keyword, Layout, LayoutName, Member, Precision, Qualifiers, Since, Stage, Storage, Struct, Type,
    Variable,
};
use rspirv::spirv::{BuiltIn, Capability, Decoration, ExecutionMode, Op};

use super::{Root, Unit, cached};
use crate::binary::{Id, Instruction};
use crate::module::Subject;
use crate::problem::{Result, ensure, refuse};

/// The members of `gl_PerVertex`, in its order.
const PER_VERTEX: [BuiltIn; 4] = [BuiltIn::Position, BuiltIn::PointSize, BuiltIn::ClipDistance, BuiltIn::CullDistance];

/// Those of `gl_MeshPerPrimitiveEXT`.
const PER_PRIMITIVE: [BuiltIn; 5] = [
    BuiltIn::PrimitiveId,
    BuiltIn::Layer,
    BuiltIn::ViewportIndex,
    BuiltIn::CullPrimitiveEXT,
    BuiltIn::PrimitiveShadingRateKHR,
];

fn initial(stage: Stage) -> char {
    match stage {
        Stage::Vertex => 'v',
        Stage::TessellationControl => 'c',
        Stage::TessellationEvaluation => 'e',
        Stage::Geometry => 'g',
        Stage::Fragment => 'f',
        Stage::Compute => 'k',
        Stage::Task => 't',
        Stage::Mesh => 'm',
        Stage::RayGeneration => 'R',
        Stage::Intersection => 'I',
        Stage::AnyHit => 'A',
        Stage::ClosestHit => 'H',
        Stage::Miss => 'M',
        Stage::Callable => 'C',
    }
}

/// The stages that may read it and those that may write it, each by its [`initial`], and its type, in which
/// the module gives any length that is left out.
fn describe(built_in: BuiltIn) -> Option<(&'static str, &'static str, &'static str)> {
    use BuiltIn::*;
    const ALL: &str = "vcegtmfkRIAHMC";
    Some(match built_in {
        Position => ("ceg", "vcegm", "vec4"),
        PointSize => ("ceg", "vcegm", "float"),
        ClipDistance | CullDistance => ("cegf", "vcegm", "float[]"),
        VertexId | VertexIndex | InstanceIndex | BaseVertex | BaseInstance => ("v", "", "int"),
        InstanceId => ("vIAH", "", "int"),
        DrawIndex => ("vtm", "", "int"),
        PrimitiveId => ("cegfIAH", "gm", "int"),
        InvocationId => ("cg", "", "int"),
        Layer | ViewportIndex => ("f", "vegm", "int"),
        TessLevelOuter => ("e", "c", "float[4]"),
        TessLevelInner => ("e", "c", "float[2]"),
        TessCoord => ("e", "", "vec3"),
        PatchVertices => ("ce", "", "int"),
        FragCoord => ("f", "", "vec4"),
        PointCoord | SamplePosition => ("f", "", "vec2"),
        FrontFacing | HelperInvocation | FullyCoveredEXT => ("f", "", "bool"),
        SampleId | ShadingRateKHR | FragInvocationCountEXT => ("f", "", "int"),
        SampleMask => ("f", "f", "int[]"),
        FragDepth => ("", "f", "float"),
        FragStencilRefEXT => ("", "f", "int"),
        FragSizeEXT => ("f", "", "ivec2"),
        BaryCoordKHR | BaryCoordNoPerspKHR => ("f", "", "vec3"),
        PrimitiveShadingRateKHR => ("", "vgm", "int"),
        NumWorkgroups | WorkgroupId | LocalInvocationId | GlobalInvocationId => ("ktm", "", "uvec3"),
        LocalInvocationIndex | NumSubgroups | SubgroupId => ("ktm", "", "uint"),
        SubgroupSize | SubgroupLocalInvocationId => (ALL, "", "uint"),
        SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask => (ALL, "", "uvec4"),
        DeviceIndex | ViewIndex => (ALL, "", "int"),
        PrimitivePointIndicesEXT => ("", "m", "uint[]"),
        PrimitiveLineIndicesEXT => ("", "m", "uvec2[]"),
        PrimitiveTriangleIndicesEXT => ("", "m", "uvec3[]"),
        CullPrimitiveEXT => ("", "m", "bool"),
        LaunchIdKHR | LaunchSizeKHR => ("RIAHMC", "", "uvec3"),
        WorldRayOriginKHR | WorldRayDirectionKHR => ("IAHM", "", "vec3"),
        RayTminKHR | RayTmaxKHR => ("IAHM", "", "float"),
        IncomingRayFlagsKHR | CullMaskKHR => ("IAHM", "", "uint"),
        InstanceCustomIndexKHR | RayGeometryIndexKHR => ("IAH", "", "int"),
        ObjectRayOriginKHR | ObjectRayDirectionKHR => ("IAH", "", "vec3"),
        ObjectToWorldKHR | WorldToObjectKHR => ("IAH", "", "mat4x3"),
        HitKindKHR => ("AH", "", "uint"),
        _ => return None,
    })
}

impl<'c> Unit<'c> {
    pub(super) fn built_in_of(&self, subject: Subject) -> Result<Option<BuiltIn>> {
        let Some(number) = self.module.decoration(subject, Decoration::BuiltIn) else { return Ok(None) };
        let Some(built_in) = BuiltIn::from_u32(number) else { refuse!("there is no built-in {number}") };
        Ok(Some(built_in))
    }

    /// `ty` is the module's type for it.
    fn built_in_member(&self, subject: Subject, ty: Id, storage: Storage) -> Result<Member> {
        let stage = self.entry.stage;
        let Some(built_in) = self.built_in_of(subject)? else { refuse!("a block mixes built-ins and other members") };
        let Some(((readers, writers, spelled), known)) =
            describe(built_in).zip(Known::from_spirv(built_in, stage, storage))
        else {
            refuse!("the built-in {built_in:?} is not supported")
        };
        let name = known.name();
        let stages = if storage == Storage::In { readers } else { writers };
        let exists = matches!(storage, Storage::In | Storage::Out) && stages.contains(initial(stage));
        ensure!(exists, "a `{}` shader has no `{}` variable {name}", <&str>::from(stage), <&str>::from(storage));
        let ty = match (Type::parse(spelled, &|_| None).expect("it is a type"), self.ty(ty)?) {
            (Type::Array(element, 0), Type::Array(_, length @ 1..)) => Type::Array(element, length),
            (Type::Array(_, 0), other) => refuse!("{name} is declared as a `{other}`"),
            (own, _) => own,
        };
        let mut qualifiers =
            Qualifiers::of_precision(self.precision_of_built_in(known).filter(|_| ty.takes_precision()));
        if storage == Storage::Out && self.is_decorated(subject, storage, Decoration::Invariant) {
            qualifiers.add(Keyword::Invariant);
        }
        if (stage, storage) == (Stage::Fragment, Storage::In) {
            self.keep_interpolation(built_in, subject)?;
        }
        if known.is_ballot_mask() {
            self.need(&["GL_KHR_shader_subgroup_ballot"]);
        }
        Ok(Member { name: name.into(), ty, qualifiers })
    }

    /// A member also has the decorations of the variable that holds it.
    fn is_decorated(&self, subject: Subject, storage: Storage, decoration: Decoration) -> bool {
        let holds_it = |id: Id| -> Result<bool> {
            let (class, pointee) = self.pointer_type(self.module.type_id(id)?)?;
            Ok(super::variables::storage_of(class, false)? == storage && self.innermost(pointee)?.id == subject.0)
        };
        let mut decorated = self.entry.interface.iter().filter(|&&id| self.module.has(id, decoration));
        self.module.has(subject, decoration) || decorated.any(|&id| holds_it(id).unwrap_or(false))
    }

    /// GLSL cannot qualify a fragment shader's built-in inputs.
    fn keep_interpolation(&self, built_in: BuiltIn, subject: Subject) -> Result<()> {
        use Decoration::{Centroid, Flat, NoPerspective, Sample};
        let is_decorated = |decoration: Decoration| self.is_decorated(subject, Storage::In, decoration);
        let changes_value: &[Decoration] = match built_in {
            BuiltIn::BaryCoordKHR | BuiltIn::BaryCoordNoPerspKHR => &[Centroid, Sample],
            BuiltIn::ClipDistance | BuiltIn::CullDistance => &[Centroid, Sample, Flat, NoPerspective],
            _ => &[],
        };
        if let Some(decoration) = changes_value.iter().find(|&&decoration| is_decorated(decoration)) {
            refuse!("GLSL cannot say {decoration:?} of the built-in {built_in:?}");
        }
        // To name `gl_SampleID` makes the shader run for each sample, and `gl_FragCoord` is then at that sample.
        if is_decorated(Sample) && built_in != BuiltIn::SampleId {
            let (name, precision) = (Known::SampleId.name(), self.precision_of_built_in(Known::SampleId));
            let variable = Variable::new(name, Type::INT, Storage::In, Qualifiers::of_precision(precision));
            cached(&self.named, (name.into(), Storage::In), || Result::Ok(self.shader.add_global(&variable, None)))?;
        }
        Ok(())
    }

    fn precision_of_built_in(&self, known: Known) -> Option<Precision> {
        let header = &self.shader.header;
        header.ceiling.min(Some(if header.version.is_es() { known.precision(header.version) } else { Precision::High }))
    }

    /// A variable of its own, or a member of a block with no instance name.
    pub fn built_in(&self, subject: Subject, ty: Id, storage: Storage) -> Result<Value<'c>> {
        if let Some(root) = self.name(subject).and_then(|name| self.source_variable(&name, storage)) {
            return Ok(root);
        }
        let member = self.built_in_member(subject, ty, storage)?;
        let (known, Member { name, ty, mut qualifiers }) = (member.built_in(), member);
        cached(&self.named, (name.clone(), storage), || {
            // Vulkan has no other origin.
            let is_implied = |mode| mode == ExecutionMode::OriginUpperLeft && self.shader.header.is_vulkan;
            let modes =
                BUILT_IN_MODES.iter().filter(|row| Some(row.1) == known && self.entry.has(row.2) && !is_implied(row.2));
            qualifiers.layout.extend(modes.map(|row| Layout::word(row.0)));
            let is_redeclared = !qualifiers.layout.is_empty()
                || (matches!(known, Some(Known::ClipDistance | Known::CullDistance)) && !self.captures_built_ins());
            let variable = Variable::new(&name, ty, storage, qualifiers);
            Ok(self.shader.add_global(&Variable { is_redeclared, ..variable }, None))
        })
    }

    /// The members of a block of `all` that the entry point has, whether in a block or each by itself.
    fn block_parts(&self, all: &[BuiltIn], storage: Storage, is_arrayed: bool) -> Result<Vec<(BuiltIn, Subject, Id)>> {
        let mut parts = Vec::new();
        for &id in self.entry.interface {
            let (class, mut ty) = self.pointer_type(self.module.type_id(id)?)?;
            let declaration = self.module.declaration(ty)?;
            if is_arrayed && declaration.op == Op::TypeArray {
                ty = declaration.word(0)?;
            }
            let declaration = self.module.declaration(ty)?;
            let members = (0..).zip(declaration.operands).filter(|_| declaration.op == Op::TypeStruct);
            let subjects = members.map(|(index, &member)| (Subject(ty, Some(index)), member)).chain([(id.into(), ty)]);
            for (subject, ty) in subjects.filter(|_| super::variables::storage_of(class, false).ok() == Some(storage)) {
                parts.extend(self.built_in_of(subject)?.map(|built_in| (built_in, subject, ty)));
            }
        }
        // glslang declares them all, and asks for a capability only if one is used.
        let has = |wanted: Capability| self.module.all(Op::Capability).any(|found| found.operands == [wanted as u32]);
        let is_block_member = |subject: Subject| subject.1.is_some();
        parts.retain(|&(built_in, subject, _)| match built_in {
            _ if !all.contains(&built_in) => false,
            BuiltIn::ClipDistance => !is_block_member(subject) || has(Capability::ClipDistance),
            BuiltIn::CullDistance => !is_block_member(subject) || has(Capability::CullDistance),
            _ => true,
        });
        parts.sort_by_key(|part| part.0 as u32);
        parts.dedup_by_key(|part| part.0);
        Ok(parts)
    }

    fn captures_built_ins(&self) -> bool {
        let parts = || self.block_parts(&PER_VERTEX, Storage::Out, false).unwrap_or_default();
        self.entry.has(ExecutionMode::Xfb) && parts().iter().any(|part| self.module.has(part.1, Decoration::Offset))
    }

    fn per_vertex_block(&self, storage: Storage, members: Vec<Member>) -> Type {
        let key = match (storage, self.entry.stage) {
            (Storage::In, _) => "$gl_PerVertex",
            (_, Stage::Mesh) => "$gl_MeshPerVertexEXT",
            _ => "$gl_PerVertex$1",
        };
        Type::Struct(self.shader.add_struct(Struct { key: key.into(), is_block: true, members }))
    }

    /// Transform feedback of a built-in can be said only on the block.
    pub(super) fn declare_captured_built_ins(&self) -> Result<()> {
        if !self.captures_built_ins() || self.entry.stage == Stage::TessellationControl {
            return Ok(());
        }
        let (mut members, mut qualifiers) = (Vec::new(), Qualifiers::default());
        for (_, subject, ty) in self.block_parts(&PER_VERTEX, Storage::Out, false)? {
            let mut member = self.built_in_member(subject, ty, Storage::Out)?;
            member.qualifiers.keywords.clear();
            let is_holder = |&id: &Id| {
                self.module.type_id(id).and_then(|ty| self.pointer_type(ty)).is_ok_and(|ty| ty.1 == subject.0)
            };
            let holder = self.entry.interface.iter().copied().find(is_holder).map(Subject::from);
            for entry in
                [subject].into_iter().chain(holder).flat_map(|of| self.qualifiers(of, Storage::Out, &member.ty).layout)
            {
                let owner = if entry.name == LayoutName::XfbOffset { &mut member.qualifiers } else { &mut qualifiers };
                owner.layout.extend(owner.layout(entry.name).is_none().then_some(entry));
            }
            members.push(member);
        }
        let block = Variable::new("", self.per_vertex_block(Storage::Out, members), Storage::Out, qualifiers);
        self.shader.add_global(&Variable { is_redeclared: true, ..block }, None);
        Ok(())
    }

    /// `gl_in`, `gl_out` or `gl_MeshVerticesEXT`.
    fn per_vertex_array(&self, storage: Storage, length: u32) -> Result<Value<'c>> {
        let output = if self.entry.stage == Stage::Mesh { Known::MeshVertices } else { Known::Out };
        let name = if storage == Storage::In { Known::In } else { output }.name();
        cached(&self.named, (name.into(), storage), || {
            let members = self.arrayed_members(&PER_VERTEX, storage, name)?;
            let is_redeclared = members.iter().any(|m| m.ty.is_aggregate() || m.qualifiers.has(Keyword::Invariant));
            if is_redeclared {
                self.needs.borrow_mut().push(Since::desktop(410));
            }
            let ty = Type::Array(Rc::new(self.per_vertex_block(storage, members)), length);
            let variable = Variable::new(name, ty, storage, Qualifiers::default());
            Ok(self.shader.add_global(&Variable { is_redeclared, ..variable }, None))
        })
    }

    fn per_primitive_array(&self, length: u32) -> Result<Value<'c>> {
        let name = Known::MeshPrimitives.name();
        cached(&self.named, (name.into(), Storage::Out), || {
            let members = self.arrayed_members(&PER_PRIMITIVE, Storage::Out, name)?;
            let block =
                self.shader.add_struct(Struct { key: "$gl_MeshPerPrimitiveEXT".into(), is_block: true, members });
            let qualifiers = Qualifiers { keywords: vec![Keyword::PerPrimitive], ..Qualifiers::default() };
            let ty = Type::Array(Rc::new(Type::Struct(block)), length);
            Ok(self.shader.add_global(&Variable::new(name, ty, Storage::Out, qualifiers), None))
        })
    }

    fn arrayed_members(&self, all: &[BuiltIn], storage: Storage, name: &str) -> Result<Vec<Member>> {
        let parts = self.block_parts(all, storage, true)?;
        ensure!(!parts.is_empty(), "{name} is not in the interface of the entry point");
        parts.into_iter().map(|(_, subject, ty)| self.built_in_member(subject, ty, storage)).collect()
    }

    /// `None` unless the variable is a built-in, or a block of them.
    pub(super) fn built_in_root(
        &self,
        variable: &Instruction,
        pointee: Id,
        storage: Storage,
    ) -> Result<Option<Root<'c>>> {
        let (own, inner) = (self.built_in_of(variable.id.into())?, self.innermost(pointee)?);
        let is_in_source = self.source.is_some() && self.name(inner.id).is_some_and(|name| name.starts_with("gl_"));
        let is_block = inner.op == Op::TypeStruct
            && (is_in_source || self.module.has(Subject(inner.id, Some(0)), Decoration::BuiltIn));
        let stage = self.entry.stage;
        let is_arrayed = stage.is_arrayed(storage);
        let first = own.or(self.built_in_of(Subject(inner.id, Some(0)))?);
        let is_per_primitive =
            is_arrayed && stage == Stage::Mesh && first.is_some_and(|first| PER_PRIMITIVE.contains(&first));
        let array = || {
            let length = self.integer(self.module.expect(pointee, Op::TypeArray)?.word(1)?)?;
            if is_per_primitive { self.per_primitive_array(length) } else { self.per_vertex_array(storage, length) }
        };
        Ok(Some(match own {
            Some(own) if is_per_primitive || (is_arrayed && PER_VERTEX.contains(&own)) => {
                Root::PerVertex(array()?, Known::from_spirv(own, stage, storage).expect("it has a row").name())
            }
            Some(_) => Root::Variable(self.built_in(variable.id.into(), pointee, storage)?),
            None if is_block && is_arrayed => Root::Variable(array()?),
            None if is_block && inner.id == pointee => Root::BuiltIns(storage),
            None => return Ok(None),
        }))
    }
}
