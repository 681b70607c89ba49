//! The types of values. A variable may hold the same data as another type: a block, a struct with padding, or a
//! built-in with another sign.

use std::rc::Rc;

use lunargoo_lang::{
    BuiltIn as Known, CooperativeMatrix, CooperativeMatrixUse, Extent, Handle, Image, Member, Qualifiers, Scalar,
    Storage, Struct, Type, Usage,
};
use rspirv::spirv::{BuiltIn, Decoration, Dim, FPEncoding, Op, StorageClass};

use super::{Unit, cached};
use crate::binary::{Id, Instruction};
use crate::module::Subject;
use crate::names::Scope;
use crate::problem::{Result, ensure, refuse};
use crate::uses::Use;

/// A variable of more scalars than this would exhaust any GPU.
const MAX_SCALARS: u64 = 1 << 24;

pub fn can_compare(image: Image) -> bool {
    image.scalar == Scalar::Float && !image.is_multisampled && !matches!(image.dim, Dim::Dim3D | Dim::DimBuffer)
}

impl Unit<'_> {
    pub fn ty(&self, id: Id) -> Result<Type> {
        cached(&self.types, id, || {
            let declaration = self.module.declaration(id)?;
            declaration.blame(|| {
                let ty = self.convert(&declaration)?;
                let size = ty.size();
                let is_small = size <= MAX_SCALARS || ty.contains_specialised_array();
                ensure!(is_small, "a type of {size} scalars is past the limit of {MAX_SCALARS}");
                Ok(ty)
            })
        })
    }

    /// The type of something that holds data.
    pub fn data_type(&self, id: Id) -> Result<Type> {
        let ty = self.ty(id)?;
        ensure!(ty != Type::Void, "%{id} is void, where data is needed");
        Ok(ty)
    }

    fn convert(&self, declaration: &Instruction) -> Result<Type> {
        let scalar = |scalar: Scalar| Type::Vector(scalar, 1);
        Ok(match (declaration.op, declaration.operands) {
            (Op::TypeVoid, _) => Type::Void,
            (Op::TypeBool, _) => Type::BOOL,
            (Op::TypeInt, &[bits, signed]) => match Scalar::integer(bits, signed != 0) {
                Some(integer) => scalar(integer),
                None => refuse!("there are no integers of {bits} bits"),
            },
            (Op::TypeFloat, [16]) => scalar(Scalar::Half),
            (Op::TypeFloat, &[16, encoding]) if encoding == FPEncoding::BFloat16KHR as u32 => scalar(Scalar::BFloat),
            (Op::TypeFloat, [32]) => Type::FLOAT,
            (Op::TypeFloat, [64]) => scalar(Scalar::Double),
            (Op::TypeVector, &[lane, lanes @ 2..=4]) if self.ty(lane)?.is_scalar() => self.ty(lane)?.with_lanes(lanes),
            (Op::TypeMatrix, &[column, columns @ 2..=4]) => match self.ty(column)? {
                Type::Vector(scalar @ (Scalar::Half | Scalar::Float | Scalar::Double), rows @ 2..) => {
                    Type::Matrix { scalar, columns, rows }
                }
                other => refuse!("`{other}` cannot be the column of a matrix"),
            },
            (Op::TypeArray, &[element, _]) | (Op::TypeRuntimeArray, &[element]) => {
                self.array_of(self.data_type(element)?, declaration)?
            }
            (Op::TypeStruct, _) => {
                Type::Struct(self.add_struct(self.struct_name(declaration.id), self.members(declaration)?))
            }
            (Op::TypeCooperativeMatrixKHR, &[element, scope, rows, columns, usage]) => {
                let (element, usage) = (self.ty(element)?, CooperativeMatrixUse::from_u32(self.integer(usage)?));
                let (Type::Vector(scalar, 1), Some(usage), false) = (&element, usage, element.is_bool()) else {
                    refuse!("there is no such cooperative matrix of `{element}`")
                };
                let extents = [self.extent(scope)?, self.extent(rows)?, self.extent(columns)?];
                Type::Cooperative(Rc::new(CooperativeMatrix { scalar: *scalar, extents, usage }))
            }
            (Op::TypeSampler, _) => Type::Opaque(Handle::Sampler { is_shadow: false }),
            (Op::TypeAccelerationStructureKHR, _) => Type::Opaque(Handle::AccelerationStructure),
            (Op::TypeRayQueryKHR, _) => Type::Opaque(Handle::RayQuery),
            (Op::TypeImage | Op::TypeSampledImage, _) => Type::Opaque(Handle::Image(self.image(declaration.id)?)),
            (Op::TypePointer, &[class, pointee]) if class == StorageClass::PhysicalStorageBuffer as u32 => {
                self.reference_to(pointee)
            }
            (Op::TypePointer, _) => refuse!("a pointer is used as a value, which GLSL cannot say"),
            _ => refuse!("this type is not supported"),
        })
    }

    /// A size that is computed from specialisation constants may be 0 until the application sets them.
    fn can_be_size(&self, id: Id, default: i128) -> bool {
        let least = i128::from(self.module.expect(id, Op::SpecConstantOp).is_err());
        (least..=MAX_SCALARS.into()).contains(&default)
    }

    /// The scope, the rows or the columns of a cooperative matrix.
    fn extent(&self, id: Id) -> Result<Extent> {
        let default = self.default_integer(id)?;
        ensure!(self.can_be_size(id, default), "a cooperative matrix has a size or a scope of {default}");
        if !self.is_specialised(id) {
            return Ok(Extent::Fixed(default as u32));
        }
        let variable = |root| self.shader.variable(root).expect("a global is a variable");
        let own = variable(self.specialised(id)?);
        // To glslang, each `gl_WorkGroupSize.x` makes another type, so it gets a name.
        let named = if own.is_built_in() { variable(self.derive(id)?) } else { own };
        Ok(Extent::Specialised(named.name.as_str().into()))
    }

    /// The array that `declaration` is, with another type of element.
    pub(super) fn array_of(&self, element: Type, declaration: &Instruction) -> Result<Type> {
        if declaration.op == Op::TypeRuntimeArray {
            return Ok(Type::Array(Rc::new(element), 0));
        }
        let length = declaration.word(1)?;
        let default = self.default_integer(length)?;
        ensure!(self.can_be_size(length, default), "an array has {default} elements");
        Ok(match self.is_specialised(length) {
            true => Type::SpecialisedArray(Rc::new(element), self.specialised_name(length)?.into()),
            false => Type::Array(Rc::new(element), default as u32),
        })
    }

    /// The class of a pointer type, and the type that it points to.
    pub fn pointer_type(&self, id: Id) -> Result<(StorageClass, Id)> {
        let pointer = self.module.expect(id, Op::TypePointer)?;
        Ok((pointer.choice(0, StorageClass::from_u32)?, pointer.word(1)?))
    }

    /// The declaration of a type with its array dimensions taken off.
    pub(super) fn innermost(&self, id: Id) -> Result<Instruction<'_>> {
        let declaration = self.module.declaration(id)?;
        match declaration.op {
            Op::TypeArray | Op::TypeRuntimeArray => self.innermost(declaration.word(0)?),
            _ => Ok(declaration),
        }
    }

    /// The type `id` with `inner` for what is inside all its array dimensions.
    pub(super) fn with_innermost(&self, id: Id, inner: Type) -> Result<Type> {
        let declaration = self.module.declaration(id)?;
        match declaration.op {
            Op::TypeArray | Op::TypeRuntimeArray => {
                self.array_of(self.with_innermost(declaration.word(0)?, inner)?, &declaration)
            }
            _ => Ok(inner),
        }
    }

    pub fn image(&self, id: Id) -> Result<Image> {
        let declaration = self.module.declaration(id)?;
        let is_combined = declaration.op == Op::TypeSampledImage;
        let declaration = self.module.expect(if is_combined { declaration.word(0)? } else { id }, Op::TypeImage)?;
        let [texel, _, depth, arrayed, multisampled, sampled, _] = declaration.words()?;
        let dim = declaration.choice(1, Dim::from_u32)?;
        let usage = match (dim, sampled) {
            _ if is_combined => Usage::Combined,
            (Dim::DimSubpassData, _) => Usage::Subpass,
            (_, 2) => Usage::Storage,
            _ => Usage::Texture,
        };
        let texel = self.ty(texel)?;
        let Type::Vector(scalar, 1) = texel else { refuse!("an image cannot hold `{texel}`") };
        let (is_arrayed, is_multisampled) = (arrayed != 0, multisampled != 0);
        let mut image = Image { usage, scalar, dim, is_multisampled, is_arrayed, is_shadow: false };
        image.is_shadow = is_combined && depth == 1 && can_compare(image);
        let exists = matches!(scalar, Scalar::Float | Scalar::Int | Scalar::Uint | Scalar::Int64 | Scalar::Uint64)
            && (dim == Dim::DimSubpassData) == (usage == Usage::Subpass)
            && dim != Dim::DimTileImageDataEXT
            && (!is_arrayed || matches!(dim, Dim::Dim1D | Dim::Dim2D | Dim::DimCube))
            && (!is_multisampled || matches!(dim, Dim::Dim2D | Dim::DimSubpassData));
        ensure!(exists, "GLSL has no image of `{texel}` with this shape ({dim:?})");
        Ok(image)
    }

    /// The type of a variable or parameter. Whether a sampler compares is in its type in GLSL, while in SPIR-V the
    /// type is a hint that most producers leave open.
    pub fn type_as_used(&self, id: Id, used: &Use) -> Result<Type> {
        let inner = self.innermost(id)?;
        let handle = match inner.op {
            Op::TypeSampler if used.is_compared && !used.is_sampled => Handle::Sampler { is_shadow: true },
            Op::TypeSampledImage => {
                let image = self.image(inner.id)?;
                Handle::Image(Image { is_shadow: used.is_compared || (image.is_shadow && !used.is_sampled), ..image })
            }
            _ => return self.data_type(id),
        };
        self.with_innermost(id, Type::Opaque(handle))
    }

    /// A place finds a member by its name, so these differ from each other.
    pub fn member_names(&self, declaration: &Instruction) -> Result<Rc<[String]>> {
        cached(&self.member_names, declaration.id, || {
            let mut scope = Scope::default();
            let name = |index: u32| {
                let subject = Subject(declaration.id, Some(index));
                let built_in = self.module.decoration(subject, Decoration::BuiltIn).and_then(BuiltIn::from_u32);
                let built_in =
                    built_in.and_then(|found| Some(Known::from_spirv(found, self.entry.stage, Storage::Out)?.name()));
                let name = built_in.filter(|_| self.source.is_none()).map(String::from).or_else(|| self.name(subject));
                scope.fresh(&name.unwrap_or_else(|| self.made_up_member_name(declaration, index)))
            };
            Ok((0..declaration.operands.len() as u32).map(name).collect())
        })
    }

    /// With no qualifier but their precision.
    pub(super) fn members(&self, declaration: &Instruction) -> Result<Vec<Member>> {
        let types = declaration.operands.iter().map(|&ty| self.data_type(ty)).collect::<Result<_>>()?;
        self.members_of_types(declaration, types)
    }

    pub(super) fn members_of_types(&self, declaration: &Instruction, types: Vec<Type>) -> Result<Vec<Member>> {
        ensure!(!types.is_empty(), "a struct has no members, which GLSL cannot say");
        let names = self.member_names(declaration)?;
        let member = |(index, ty)| self.member(&names[index as usize], Subject(declaration.id, Some(index)), ty);
        Ok((0..).zip(types).map(member).collect())
    }

    pub(super) fn member(&self, name: &str, subject: impl Into<Subject>, ty: Type) -> Member {
        Member { name: name.into(), qualifiers: Qualifiers::of_precision(self.precision_for(subject, &ty)), ty }
    }

    pub(super) fn struct_name(&self, id: Id) -> String {
        // `gl_PerVertex` as a value is a struct of the shader's own.
        self.name(id).filter(|name| !name.starts_with("gl_")).unwrap_or_else(|| self.made_up_struct_name(id))
    }

    /// A module declares one struct several times, once for each layout. GLSL declares it once.
    pub(super) fn add_struct(&self, name: String, members: Vec<Member>) -> Rc<Struct> {
        let is_namesake = |known: &Struct| {
            let suffix = known.name().strip_prefix(name.trim_end_matches('_')).and_then(|rest| rest.strip_prefix('_'));
            known.name() == name || suffix.is_some_and(|number| number.parse::<u32>().is_ok())
        };
        // The source's own has `lowp` and `precise` still.
        let is_alike = |known: &Member, new: &Member| match self.source {
            Some(_) => (&known.name, &known.ty) == (&new.name, &new.ty),
            None => known == new,
        };
        let known = self.shader.structs().into_iter().find(|known| {
            let has_same_members = known.members.len() == members.len()
                && known.members.iter().zip(&members).all(|(known, new)| is_alike(known, new));
            !known.is_block && has_same_members && is_namesake(known)
        });
        known.unwrap_or_else(|| {
            let key = format!("${}", self.scope.borrow_mut().fresh(&name));
            self.shader.add_struct(Struct { key, is_block: false, members })
        })
    }
}
