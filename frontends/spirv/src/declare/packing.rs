//! Finds the GLSL that puts every member of a block at the module's own offset.
//!
//! GLSL has three sets of rules, and `offset` for a block's own members. If that is not enough, as for HLSL's packing,
//! a member is split into its parts, structs get members for padding, and elements are wrapped in such a struct:
//!
//! ```text
//! vec3 eye, at offset 4                      float eye_x; float eye_y; float eye_z;
//! float weights[4], with a stride of 16      struct Padded { float value; float padding[3]; } weights[4];
//! ```

use std::rc::Rc;

use lunargoo_lang::{Layout, LayoutName, Member, Packing, Qualifiers, Rules, Storage, Struct, Type, layout};
use rspirv::spirv::{Decoration, Op};

use super::Unit;
use crate::binary::{Id, Instruction};
use crate::module::Subject;
use crate::names::Scope;
use crate::problem::{Result, ensure, refuse};

/// std140 pads with single floats, since its arrays have a stride of 16.
const MAX_SINGLE_FLOATS: u32 = 16;
const MAX_SPLIT_ELEMENTS: u32 = 64;

/// One attempt at a block.
struct Attempt<'u, 'c> {
    unit: &'u Unit<'c>,
    packing: Packing,
    /// Whether members may be added and split.
    may_pad: bool,
}

impl<'c> Unit<'c> {
    /// The rules for a block, and its members in the order of their offsets, each with its index in the module.
    /// `first` is the packing that such a block has by default.
    pub(super) fn pack(&self, block: &Instruction, first: Packing) -> Result<(Layout, Vec<(u32, Member)>)> {
        self.first_that_fits(first, |attempt| attempt.block(block)).map(|(packing, members)| {
            (packing, members.into_iter().map(|(index, m)| (index, Member { ty: self.register(&m.ty), ..m })).collect())
        })
    }

    /// The name of the member that stands for one part of a member that is split.
    pub fn part_name(&self, of: &Instruction, member: u32, part: u32) -> Result<String> {
        let names = self.member_names(of)?;
        self.spend(names.len() / 16)?;
        let mut stem = names[member as usize].trim_end_matches('_').to_owned();
        let starts_another = |stem: &str| {
            let others = (0..).zip(names.iter()).filter(|(other, _)| *other != member);
            others.filter_map(|(_, name)| name.strip_prefix(stem)).any(|rest| rest.is_empty() || rest.starts_with('_'))
        };
        while starts_another(&stem) {
            stem = format!("{stem}p{member}");
        }
        Ok(match self.module.declaration(of.word(member as usize)?)?.op {
            Op::TypeVector => format!("{stem}_{}", ["x", "y", "z", "w"][part as usize]),
            _ => format!("{stem}_{part}"),
        })
    }

    /// For a pointer to what is no struct.
    pub(super) fn pack_value(&self, ty: Id) -> Result<(Layout, Type)> {
        let (packing, ty) =
            self.first_that_fits(Packing::Scalar, |attempt| attempt.part(ty, Subject(0, None), false))?;
        Ok((packing, self.register(&ty)))
    }

    fn first_that_fits<T>(
        &self,
        first: Packing,
        try_it: impl Fn(&Attempt<'_, 'c>) -> Result<T>,
    ) -> Result<(Layout, T)> {
        let order = match first {
            Packing::Std140 => [Packing::Std140, Packing::Std430, Packing::Scalar],
            Packing::Std430 => [Packing::Std430, Packing::Std140, Packing::Scalar],
            Packing::Scalar => [Packing::Scalar, Packing::Std430, Packing::Std140],
        };
        let needs_extension =
            |packing| packing == Packing::Scalar || (packing, first) == (Packing::Std430, Packing::Std140);
        let mut attempts = [false, true].map(|may_pad| order.map(|packing| (may_pad, packing))).concat();
        attempts.sort_by_key(|&(_, packing)| needs_extension(packing) && !self.output_is_vulkan);
        let mut reason = None;
        for (may_pad, packing) in attempts {
            match try_it(&Attempt { unit: self, packing, may_pad }) {
                Ok(found) => {
                    if needs_extension(packing) {
                        self.need(&["GL_EXT_scalar_block_layout"]);
                    }
                    return Ok((Layout::word(packing.name()), found));
                }
                Err(problem) if may_pad && packing == first => reason = Some(problem),
                Err(_) => {}
            }
        }
        Err(reason.expect("every packing was tried"))
    }

    /// Adds the structs of an attempt, whose keys are the names that they would like, to the shader.
    fn register(&self, ty: &Type) -> Type {
        match ty {
            Type::Array(element, length) => Type::Array(Rc::new(self.register(element)), *length),
            Type::SpecialisedArray(element, name) => {
                Type::SpecialisedArray(Rc::new(self.register(element)), name.clone())
            }
            Type::Struct(draft) => {
                let members = draft.members.iter().map(|m| Member { ty: self.register(&m.ty), ..m.clone() }).collect();
                Type::Struct(self.add_struct(draft.key.clone(), members))
            }
            _ => ty.clone(),
        }
    }
}

fn draft(name: String, members: Vec<Member>) -> Type {
    Type::Struct(Rc::new(Struct { key: name, is_block: false, members }))
}

impl Attempt<'_, '_> {
    fn rules(&self, is_row_major: bool) -> Rules {
        Rules { is_row_major, ..Rules::new(self.packing) }
    }

    /// Offsets are those of the default lengths.
    fn sized(&self, ty: &Type) -> Type {
        layout::with_default_lengths(ty, &|name| {
            let known = self.unit.specialised.borrow().clone();
            let is_it = |root| {
                self.unit.shader.variable(root).is_some_and(|v| v.storage == Storage::Specialised && v.name == name)
            };
            let id = known.into_iter().filter(|&(_, root)| is_it(root)).map(|(id, _)| id).min();
            id.and_then(|id| self.unit.default_integer(id).ok()).unwrap_or(1) as u32
        })
    }

    fn block(&self, block: &Instruction) -> Result<Vec<(u32, Member)>> {
        let majors = (0..block.operands.len() as u32).map(|index| self.is_row_major(block, index));
        let majors = majors.collect::<Result<Vec<bool>>>()?;
        let (mut placed, mut end) = (Vec::new(), 0_u32);
        for (offset, index, mut member) in self.members(block, &|index| majors[index as usize])? {
            let rules = self.rules(majors[index as usize]);
            let natural = self.check_place(&member, offset, end, rules)?;
            let layout = &mut member.qualifiers.layout;
            let is_row_major = rules.is_row_major && member.ty.contains(&Type::is_matrix);
            layout.extend(is_row_major.then(|| Layout::word(LayoutName::RowMajor)));
            layout.extend((offset != natural).then(|| Layout::number(LayoutName::Offset, offset)));
            end = offset.saturating_add(rules.size(&self.sized(&member.ty)));
            placed.push((index, member));
        }

        for (place, (_, Member { name, ty, .. })) in placed.iter().enumerate() {
            let inside = if ty.is_runtime_array() && place + 1 == placed.len() { &ty.part(0) } else { ty };
            let is_sized = !inside.contains(&Type::is_runtime_array);
            ensure!(is_sized, "`{name}` has an array of no length that is not the block's last member");
        }
        Ok(placed)
    }

    /// Whether the first matrix in a member is. GLSL says it once for all of them.
    fn is_row_major(&self, of: &Instruction, index: u32) -> Result<bool> {
        self.unit.spend(1)?;
        let inner = self.unit.innermost(of.word(index as usize)?)?;
        if inner.op != Op::TypeStruct {
            let is_marked = self.unit.module.has(Subject(of.id, Some(index)), Decoration::RowMajor);
            return Ok(is_marked && inner.op == Op::TypeMatrix);
        }
        (0..inner.operands.len() as u32).try_fold(false, |found, index| Ok(found || self.is_row_major(&inner, index)?))
    }

    /// Each with its offset and its index, in the order of their offsets.
    fn members(&self, of: &Instruction, is_row_major: &dyn Fn(u32) -> bool) -> Result<Vec<(u32, u32, Member)>> {
        let subject = |index: u32| Subject(of.id, Some(index));
        let types = (0..).zip(of.operands).map(|(index, &ty)| self.part(ty, subject(index), is_row_major(index)));
        let mut members = Vec::new();
        for (index, member) in (0..).zip(self.unit.members_of_types(of, types.collect::<Result<_>>()?)?) {
            let Some(offset) = self.unit.module.decoration(subject(index), Decoration::Offset) else {
                refuse!("the member `{}` of a block has no offset", member.name)
            };
            members.push((offset, index, member));
        }
        members.sort_by_key(|member| member.0);
        let mut placed = Vec::new();
        for (place, (offset, index, member)) in members.iter().cloned().enumerate() {
            let room = members.get(place + 1).map_or(u32::MAX, |next| next.0 - offset);
            let Some((ty, count, stride)) = self.split(&member.ty, offset, room, self.rules(is_row_major(index)))
            else {
                placed.push((offset, index, member));
                continue;
            };
            for part in 0..count {
                let part_member =
                    Member { name: self.unit.part_name(of, index, part)?, ty: ty.clone(), ..member.clone() };
                placed.push((offset.saturating_add(part.saturating_mul(stride)), index, part_member));
            }
        }
        Ok(placed)
    }

    /// The type, number and stride of the parts of a member that cannot stay whole: a vector that is not aligned, or a
    /// matrix or an array that has the next member in the padding at its end.
    fn split(&self, ty: &Type, offset: u32, room: u32, rules: Rules) -> Option<(Type, u32, u32)> {
        let (part, count) = match *ty {
            _ if !self.may_pad => return None,
            Type::Vector(_, lanes @ 2..) if !offset.is_multiple_of(rules.alignment(ty)) => {
                return Some((ty.part(0), lanes, rules.size(&ty.part(0))));
            }
            Type::Matrix { scalar, columns, rows } if rules.is_row_major => (Type::Vector(scalar, columns), rows),
            Type::Matrix { .. } | Type::Array(_, 1..=MAX_SPLIT_ELEMENTS) => (ty.part(0), ty.part_count()),
            _ => return None,
        };
        let stride = rules.array_stride(&part);
        (matches!(part, Type::Vector(..)) && rules.size(ty) > room).then_some((part, count, stride))
    }

    /// Returns where the member would lie if nothing were said.
    fn check_place(&self, member: &Member, offset: u32, end: u32, rules: Rules) -> Result<u32> {
        let (name, alignment) = (&member.name, rules.alignment(&member.ty));
        ensure!(offset >= end, "no layout of GLSL has `{name}` at offset {offset}, inside the member before it");
        ensure!(offset.is_multiple_of(alignment), "no layout of GLSL has `{name}` at offset {offset}");
        Ok(end.checked_next_multiple_of(alignment).unwrap_or(offset))
    }

    /// The type `id` as it lies in `member`.
    fn part(&self, id: Id, member: Subject, is_row_major: bool) -> Result<Type> {
        let (module, rules) = (self.unit.module, self.rules(is_row_major));
        self.unit.spend(1)?;
        let declaration = module.declaration(id)?;
        let name = || self.unit.name(member).map_or_else(|| "a member".to_owned(), |name| format!("`{name}`"));
        match declaration.op {
            Op::TypeStruct => {
                let (mut members, mut end) = (Vec::new(), 0_u32);
                let names = self.unit.member_names(&declaration)?;
                for (offset, _, member) in self.members(&declaration, &|_| is_row_major)? {
                    if self.check_place(&member, offset, end, rules)? != offset {
                        self.pad(&mut members, &names, end, offset)?;
                    }
                    end = offset.saturating_add(rules.size(&self.sized(&member.ty)));
                    members.push(member);
                }
                Ok(draft(self.unit.struct_name(id), members))
            }
            Op::TypeArray | Op::TypeRuntimeArray => {
                self.unit.ty(id)?;
                let mut element = self.part(declaration.word(0)?, member, is_row_major)?;
                let Some(stride) = module.decoration(id, Decoration::ArrayStride) else {
                    refuse!("an array in {} has no stride", name())
                };
                if self.may_pad && rules.array_stride(&self.sized(&element)) < stride {
                    element = self.stretch(element, member, stride, rules)?;
                }
                let fits = rules.array_stride(&self.sized(&element)) == stride;
                ensure!(fits, "no layout of GLSL gives {} a stride of {stride} beside the other members", name());
                self.unit.array_of(element, &declaration)
            }
            _ => {
                let ty = self.unit.data_type(id)?;
                ensure!(
                    !ty.is_bool() && !ty.contains_opaque() && !ty.contains_cooperative(),
                    "a block cannot hold a `{ty}`"
                );
                if ty.is_matrix() && member.1.is_some() {
                    let stride = module.decoration(member, Decoration::MatrixStride);
                    let is_same_way = module.has(member, Decoration::RowMajor) == is_row_major;
                    ensure!(is_same_way, "{} is in a struct with both row-major and column-major matrices", name());
                    ensure!(
                        stride == rules.matrix_stride(&ty),
                        "no layout of GLSL gives {} a matrix stride of {} beside the other members",
                        name(),
                        stride.unwrap_or(0)
                    );
                }
                Ok(ty)
            }
        }
    }

    /// A struct of `size` bytes that starts with `element`.
    fn stretch(&self, element: Type, member: Subject, size: u32, rules: Rules) -> Result<Type> {
        let (name, mut members) = match element {
            Type::Struct(fields) => (fields.key.clone(), fields.members.clone()),
            ty => ("Padded".to_owned(), vec![self.unit.member("value", member, ty)]),
        };
        let Type::Struct(sized) = self.sized(&draft(String::new(), members.clone())) else {
            unreachable!("it was one")
        };
        let ends = rules.members(&sized).into_iter().zip(&sized.members);
        let end = ends.map(|(placed, member)| placed.offset.saturating_add(rules.size(&member.ty))).max().unwrap_or(0);
        self.pad(&mut members, &[], end, size)?;
        Ok(draft(name, members))
    }

    /// Adds members that fill the bytes from `start` to `end`, and have none of these names.
    fn pad(&self, members: &mut Vec<Member>, names: &[String], start: u32, end: u32) -> Result<()> {
        let floats = end.saturating_sub(start) / 4;
        let is_single = self.packing == Packing::Std140 || floats == 1;
        let can_pad =
            self.may_pad && end.is_multiple_of(4) && floats > 0 && (!is_single || floats <= MAX_SINGLE_FLOATS);
        ensure!(can_pad, "no layout of GLSL leaves the bytes from {start} to {end} of a struct empty");
        let mut scope = Scope::default();
        names.iter().chain(members.iter().map(|member| &member.name)).for_each(|name| scope.reserve(name));
        let (ty, count) =
            if is_single { (Type::FLOAT, floats) } else { (Type::Array(Rc::new(Type::FLOAT), floats), 1) };
        let qualifiers = Qualifiers::of_precision(self.unit.shader.header.ceiling);
        let padding = |_| Member { name: scope.fresh("padding"), ty: ty.clone(), qualifiers: qualifiers.clone() };
        members.extend((0..count).map(padding));
        Ok(())
    }
}
