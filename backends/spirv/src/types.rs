//! Types and constants.

use std::rc::Rc;

use lunargoo_lang::{Constant, Handle, Image, Literal, Member, Rules, Scalar, Struct, Type, Usage, layout};
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Capability, Decoration, Dim, FPEncoding, ImageFormat, Op, StorageClass, Word};
use rustc_hash::FxHashMap;

use crate::Writer;
use crate::instructions::is_relaxed;
use crate::module::{Subject, ids, literals, statement};

/// What a SPIR-V type says, and the GLSL type leaves to the variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stored {
    Plain,
    /// With offsets and strides, and with bools as `uint`.
    LaidOut(Rules),
    Image(ImageFormat),
}

#[derive(Default)]
pub struct Types {
    known: FxHashMap<(Type, Stored), Word>,
    /// By element, length and stride.
    arrays: FxHashMap<(Word, Option<Word>, Option<u32>), Word>,
    placed: FxHashMap<(Type, Rules), Vec<layout::Placed>>,
    /// The pointer and the block, by the block's key.
    references: FxHashMap<Rc<str>, (Word, Option<Word>)>,
}

impl Writer<'_> {
    pub fn plain(&mut self, ty: &Type) -> Word {
        self.type_id(ty, Stored::Plain)
    }

    pub fn type_id(&mut self, ty: &Type, stored: Stored) -> Word {
        let key = (ty.clone(), stored);
        if let Some(&known) = self.types.known.get(&key) {
            return known;
        }
        let id = match ty {
            Type::Void => self.module.share(Op::TypeVoid, None, Vec::new()),
            Type::Vector(Scalar::Bool, _) if stored != Stored::Plain => self.plain(&ty.with_scalar(Scalar::Uint)),
            Type::Vector(Scalar::Bool, 1) => self.module.share(Op::TypeBool, None, Vec::new()),
            Type::Vector(Scalar::BFloat, 1) => {
                let operands = vec![Operand::LiteralBit32(16), Operand::FPEncoding(FPEncoding::BFloat16KHR)];
                self.module.share(Op::TypeFloat, None, operands)
            }
            Type::Vector(scalar, 1) if scalar.is_float() => {
                self.module.share(Op::TypeFloat, None, literals([scalar.bits()]))
            }
            Type::Vector(scalar, 1) => {
                self.module.share(Op::TypeInt, None, literals([scalar.bits(), scalar.is_signed().into()]))
            }
            Type::Vector(..) | Type::Matrix { .. } => {
                let operands = vec![Operand::IdRef(self.plain(&ty.part(0))), Operand::LiteralBit32(ty.part_count())];
                self.module.share(if ty.is_matrix() { Op::TypeMatrix } else { Op::TypeVector }, None, operands)
            }
            Type::Array(element, _) | Type::SpecialisedArray(element, _) => {
                let (stride, can_be_open) = match stored {
                    Stored::LaidOut(rules) => {
                        (Some(rules.array_stride(&self.tree.with_default_lengths(element))), true)
                    }
                    _ => (None, element.contains_opaque()),
                };
                let element = self.type_id(element, stored);
                self.array_of(element, ty, stride, can_be_open)
            }
            Type::Struct(fields) => self.struct_type(fields, stored),
            Type::Tuple(parts) => {
                let parts: Vec<Word> = parts.iter().map(|part| self.plain(part)).collect();
                self.module.share(Op::TypeStruct, None, ids(parts))
            }
            Type::Opaque(name) => self.opaque_type(name, stored),
            Type::Cooperative(matrix) => self.cooperative_type(matrix),
            Type::Reference(key) => self.reference_type(key).0,
        };
        // A reference may have led back to this type.
        *self.types.known.entry(key).or_insert(id)
    }

    /// With the length of `shape`. An array of no length that cannot be open was never indexed, and gets one element.
    pub fn array_of(&mut self, element: Word, shape: &Type, stride: Option<u32>, can_be_open: bool) -> Word {
        let length = match shape {
            Type::SpecialisedArray(_, name) => Some(self.expression(&self.tree.global(self.tree.specialised(name))).id),
            Type::Array(_, 0) if can_be_open => None,
            _ => Some(self.index(shape.part_count().max(1))),
        };
        if length.is_none() && stride.is_none() {
            self.module.require(Capability::RuntimeDescriptorArray);
        }
        *self.types.arrays.entry((element, length, stride)).or_insert_with(|| {
            let op = if length.is_some() { Op::TypeArray } else { Op::TypeRuntimeArray };
            let id = self.module.define(op, None, ids([element].into_iter().chain(length)));
            stride.inspect(|&stride| self.module.number(Subject::Whole(id), Decoration::ArrayStride, stride));
            id
        })
    }

    pub fn placed_member(&mut self, whole: &Type, rules: Rules, index: u32) -> layout::Placed {
        let members = self.types.placed.entry((whole.clone(), rules));
        members.or_insert_with(|| self.tree.placed_members(whole, rules))[index as usize]
    }

    /// A new one each time, so that a block can take its variable's decorations.
    pub fn struct_type(&mut self, fields: &Rc<Struct>, stored: Stored) -> Word {
        let placed = if let Stored::LaidOut(rules) = stored {
            self.tree.placed_members(&Type::Struct(Rc::clone(fields)), rules)
        } else {
            Vec::new()
        };
        let member_type = |(index, member): (usize, &Member)| {
            self.type_id(&member.ty, placed.get(index).map_or(Stored::Plain, |placed| Stored::LaidOut(placed.rules)))
        };
        let members: Vec<Word> = fields.members.iter().enumerate().map(member_type).collect();
        let id = self.module.define(Op::TypeStruct, None, ids(members));
        self.module.name(Subject::Whole(id), fields.name());
        for (index, member) in (0..).zip(&fields.members) {
            let subject = Subject::Member(id, index);
            self.module.name(subject, &member.name);
            if is_relaxed(&member.ty, member.qualifiers.precision) {
                self.module.decorate(subject, Decoration::RelaxedPrecision, None);
            }
            let Some(&layout::Placed { offset, rules }) = placed.get(index as usize) else { continue };
            self.module.number(subject, Decoration::Offset, offset);
            if let Some(stride) = rules.matrix_stride(&member.ty) {
                let order = if rules.is_row_major { Decoration::RowMajor } else { Decoration::ColMajor };
                self.module.decorate(subject, order, None);
                self.module.number(subject, Decoration::MatrixStride, stride);
            }
        }
        id
    }

    /// The pointer, and the block unless it is still being defined.
    pub fn reference_type(&mut self, key: &Rc<str>) -> (Word, Option<Word>) {
        if let Some(&known) = self.types.references.get(key) {
            return known;
        }
        let (pointer, class) = (self.module.id(), Operand::StorageClass(StorageClass::PhysicalStorageBuffer));
        self.types.references.insert(Rc::clone(key), (pointer, None));
        let forward = statement(Op::TypeForwardPointer, vec![Operand::IdRef(pointer), class.clone()]);
        self.module.sections.types_global_values.push(forward);
        let mut referenced = self.variables().filter(|v| v.is_referenced());
        let variable = referenced.find(|variable| variable.block().is_some_and(|block| block.key == **key));
        let block = self.block_type(variable.expect("each type of reference has a global"));
        let definition = Instruction::new(Op::TypePointer, None, Some(pointer), vec![class, Operand::IdRef(block)]);
        self.module.sections.types_global_values.push(definition);
        self.types.references.insert(Rc::clone(key), (pointer, Some(block)));
        (pointer, Some(block))
    }

    /// A buffer is never sampled, and from SPIR-V 1.6 on it cannot be joined with a sampler.
    pub fn holds_sampler(&self, image: Image) -> bool {
        image.usage == Usage::Combined && (image.dim != Dim::DimBuffer || self.minor_version < 6)
    }

    fn opaque_type(&mut self, handle: &Handle, stored: Stored) -> Word {
        match *handle {
            Handle::Image(image) if self.holds_sampler(image) => {
                let image = self.image_type(image, stored);
                self.module.share(Op::TypeSampledImage, None, ids([image]))
            }
            Handle::Image(image) if !image.is_external() => self.image_type(image, stored),
            Handle::Sampler { .. } => self.module.share(Op::TypeSampler, None, Vec::new()),
            Handle::Counter => self.plain(&Type::UINT),
            Handle::AccelerationStructure => {
                if !self.tree.header.stage.is_ray_tracing() {
                    self.module.require(Capability::RayQueryKHR);
                }
                self.module.share(Op::TypeAccelerationStructureKHR, None, Vec::new())
            }
            Handle::RayQuery => self.module.share(Op::TypeRayQueryKHR, None, Vec::new()),
            _ => {
                self.refuse_word(&handle.to_string());
                self.plain(&Type::UINT)
            }
        }
    }

    pub fn image_type(&mut self, image: Image, stored: Stored) -> Word {
        let is_storage = image.usage == Usage::Storage;
        let needs = [
            (is_storage && image.dim == Dim::Dim1D, Capability::Image1D),
            (is_storage && image.dim == Dim::DimRect, Capability::ImageRect),
            (is_storage && image.dim == Dim::DimBuffer, Capability::ImageBuffer),
            (is_storage && image.dim == Dim::DimCube && image.is_arrayed, Capability::ImageCubeArray),
            (image.dim == Dim::DimCube && image.is_arrayed, Capability::SampledCubeArray),
            (is_storage && image.is_multisampled, Capability::StorageImageMultisample),
            (is_storage && image.is_multisampled && image.is_arrayed, Capability::ImageMSArray),
            (image.scalar.bits() == 64, Capability::Int64ImageEXT),
            (image.scalar == Scalar::Half, Capability::Float16ImageAMD),
        ];
        needs.into_iter().filter(|need| need.0).for_each(|need| self.module.require(need.1));
        let mut operands = vec![Operand::IdRef(self.plain(&Type::Vector(image.scalar, 1))), Operand::Dim(image.dim)];
        operands.extend(literals([image.is_shadow, image.is_arrayed, image.is_multisampled].map(u32::from)));
        let is_sampled = matches!(image.usage, Usage::Combined | Usage::Texture);
        let format = if let Stored::Image(format) = stored { format } else { ImageFormat::Unknown };
        operands.extend([Operand::LiteralBit32(if is_sampled { 1 } else { 2 }), Operand::ImageFormat(format)]);
        self.module.share(Op::TypeImage, None, operands)
    }

    pub fn pointer_to(&mut self, pointee: Word, class: StorageClass) -> Word {
        self.module.share(Op::TypePointer, None, vec![Operand::StorageClass(class), Operand::IdRef(pointee)])
    }

    pub fn index(&mut self, number: u32) -> Word {
        self.splat_constant(&Type::INT, number.into())
    }

    pub fn splat_constant(&mut self, ty: &Type, number: i128) -> Word {
        self.constant(&Constant::splat(ty.clone(), Literal::Int(number)))
    }

    pub fn constant(&mut self, constant: &Constant) -> Word {
        let ty = self.plain(&constant.ty);
        let is_zero = |scalar: &Literal| scalar.float().to_bits() == 0;
        let id = match &constant.ty {
            &Type::Vector(scalar, 1) => {
                let (op, operands) = scalar_constant(scalar, constant.scalars[0]);
                self.module.share(op, Some(ty), operands)
            }
            // There is no constant pointer to a buffer.
            Type::Reference(_) => {
                let address = self.splat_constant(&Type::Vector(Scalar::Uint, 2), 0);
                return self.compute(Op::Bitcast, &constant.ty, false, ids([address])).id;
            }
            Type::Opaque(_) => return self.undefined(&constant.ty).id,
            Type::Cooperative(_) => {
                let element = self.constant(&constant.part(0));
                self.module.share(Op::ConstantComposite, Some(ty), ids([element]))
            }
            whole if whole.is_aggregate() && constant.scalars.iter().all(is_zero) && !holds_reference(whole) => {
                self.module.share(Op::ConstantNull, Some(ty), Vec::new())
            }
            whole => {
                let parts = (0..whole.part_count()).map(|index| self.constant(&constant.part(index))).collect();
                return self.composite(whole, false, parts).id;
            }
        };
        self.module.constants.insert(id, false);
        id
    }
}

pub fn holds_reference(ty: &Type) -> bool {
    ty.contains(&|part| matches!(part, Type::Reference(_)))
}

pub fn scalar_constant(scalar: Scalar, value: Literal) -> (Op, Vec<Operand>) {
    let operand = match scalar {
        Scalar::Bool => return (if value.is_true() { Op::ConstantTrue } else { Op::ConstantFalse }, Vec::new()),
        Scalar::Half => Operand::LiteralBit32(half::f16::from_f64_const(value.float()).to_bits().into()),
        Scalar::Float => Operand::LiteralBit32((value.float() as f32).to_bits()),
        Scalar::BFloat => Operand::LiteralBit32((value.float() as f32).to_bits() >> 16),
        Scalar::Double => Operand::LiteralBit64(value.float().to_bits()),
        Scalar::Int64 | Scalar::Uint64 => Operand::LiteralBit64(value.int() as u64),
        _ => Operand::LiteralBit32(value.int() as u32),
    };
    (Op::Constant, vec![operand])
}
