//! Where the members of a block lie in memory, by section 7.6.2.2 of the OpenGL 4.6 specification and
//! `GL_EXT_scalar_block_layout`, and how many locations a variable takes.

use std::rc::Rc;

use crate::{LayoutName, Member, Qualifiers, Scalar, Storage, Struct, Type, Variable};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Packing {
    Std140,
    Std430,
    Scalar,
}

impl Packing {
    pub fn name(self) -> LayoutName {
        match self {
            Self::Std140 => LayoutName::Std140,
            Self::Std430 => LayoutName::Std430,
            Self::Scalar => LayoutName::Scalar,
        }
    }
}

/// The rules in force at some depth of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rules {
    pub packing: Packing,
    pub is_row_major: bool,
    /// The `align` on the block, which its own members inherit. Otherwise 1.
    pub least_alignment: u32,
}

/// A member of a block or of a struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placed {
    /// In bytes, from the start of what holds it.
    pub offset: u32,
    /// For what is in it.
    pub rules: Rules,
}

/// A bool takes four bytes.
fn bytes(scalar: Scalar) -> u32 {
    if scalar == Scalar::Bool { 4 } else { scalar.bits() / 8 }
}

fn round_up(size: u32, alignment: u32) -> u32 {
    size.checked_next_multiple_of(alignment).unwrap_or(u32::MAX)
}

impl Rules {
    pub fn new(packing: Packing) -> Self {
        Self { packing, is_row_major: false, least_alignment: 1 }
    }

    /// `shared` and `packed` leave the layout to the driver. They get Vulkan's defaults: std140 for a uniform block,
    /// and std430 for a buffer or push constants.
    pub fn of_block(block: &Variable) -> Self {
        Self::of_qualifiers(&block.qualifiers, block.storage)
    }

    pub fn of_qualifiers(qualifiers: &Qualifiers, storage: Storage) -> Self {
        let has = |name: LayoutName| qualifiers.states(name);
        let packing = match storage {
            _ if has(LayoutName::Scalar) => Packing::Scalar,
            _ if has(LayoutName::Std140) => Packing::Std140,
            Storage::Uniform if !has(LayoutName::Std430) && !has(LayoutName::PushConstant) => Packing::Std140,
            _ => Packing::Std430,
        };
        Self {
            packing,
            is_row_major: has(LayoutName::RowMajor),
            least_alignment: qualifiers.number(LayoutName::Align).unwrap_or(1),
        }
    }

    /// Each member, with its `offset`, `align`, `row_major` and `column_major` obeyed.
    pub fn members(self, fields: &Struct) -> Vec<Placed> {
        self.measure_members(fields).0
    }

    /// The members, the end of the one that ends last, and the largest alignment.
    fn measure_members(self, fields: &Struct) -> (Vec<Placed>, u32, u32) {
        let (mut placed, mut next, mut end, mut largest) = (Vec::new(), 0, 0, 1);
        for member in &fields.members {
            let has = |name: LayoutName| member.qualifiers.states(name);
            let is_row_major = has(LayoutName::RowMajor) || (self.is_row_major && !has(LayoutName::ColumnMajor));
            let rules = Self { is_row_major, ..Self::new(self.packing) };
            let (size, alignment) = rules.measure(&member.ty);
            let asked = member.qualifiers.number(LayoutName::Align).unwrap_or(self.least_alignment).max(1);
            let start = member.qualifiers.number(LayoutName::Offset).unwrap_or_else(|| round_up(next, alignment));
            let offset = round_up(start, asked);
            next = offset.saturating_add(size);
            (end, largest) = (end.max(next), largest.max(alignment));
            placed.push(Placed { offset, rules });
        }
        (placed, end, largest)
    }

    /// In bytes. An array of unknown length counts as empty.
    pub fn size(self, ty: &Type) -> u32 {
        self.measure(ty).0
    }

    pub fn alignment(self, ty: &Type) -> u32 {
        self.measure(ty).1
    }

    /// From one element of an array of `element` to the next.
    pub fn array_stride(self, element: &Type) -> u32 {
        let (size, alignment) = self.measure(element);
        round_up(size, self.of_aggregate(alignment))
    }

    /// From one column to the next, or one row. `None` unless `ty` is a matrix or an array of them.
    pub fn matrix_stride(self, ty: &Type) -> Option<u32> {
        let &Type::Matrix { scalar, columns, rows } = ty.innermost() else { return None };
        Some(self.array_stride(&Type::Vector(scalar, if self.is_row_major { columns } else { rows })))
    }

    fn of_aggregate(self, alignment: u32) -> u32 {
        if self.packing == Packing::Std140 { alignment.max(16) } else { alignment }
    }

    /// The size and the alignment.
    fn measure(self, ty: &Type) -> (u32, u32) {
        let repeated = |element: &Type, count: u32| {
            let (size, alignment) = self.measure(element);
            let alignment = self.of_aggregate(alignment);
            let stride = round_up(size, alignment);
            // Scalar layout does not pad the last element.
            let spare = if self.packing == Packing::Scalar { stride - size } else { 0 };
            (stride.saturating_mul(count).saturating_sub(spare), alignment)
        };
        match ty {
            &Type::Vector(scalar, lanes) => {
                let aligned_lanes = if self.packing == Packing::Scalar { 1 } else { lanes.next_power_of_two() };
                (bytes(scalar) * lanes, bytes(scalar) * aligned_lanes)
            }
            &Type::Matrix { scalar, columns, rows } => {
                let (count, lanes) = if self.is_row_major { (rows, columns) } else { (columns, rows) };
                repeated(&Type::Vector(scalar, lanes), count)
            }
            Type::Array(element, length) => repeated(element, *length),
            // Only `with_default_lengths` knows better.
            Type::SpecialisedArray(element, _) => repeated(element, 1),
            Type::Struct(fields) => {
                let (_, end, largest) = self.measure_members(fields);
                let alignment = self.of_aggregate(largest);
                (if self.packing == Packing::Scalar { end } else { round_up(end, alignment) }, alignment)
            }
            // A buffer reference, or a bindless handle.
            _ => (8, 8),
        }
    }
}

/// `ty` with each specialised length at its default, which `length` gives by the constant's name. Offsets are those of
/// this type, whatever the application later specialises.
pub fn with_default_lengths(ty: &Type, length: &dyn Fn(&str) -> u32) -> Type {
    let inner = |element: &Type| Rc::new(with_default_lengths(element, length));
    match ty {
        _ if !ty.contains_specialised_array() => ty.clone(),
        Type::SpecialisedArray(element, name) => Type::Array(inner(element), length(name)),
        Type::Array(element, count) => Type::Array(inner(element), *count),
        Type::Struct(fields) => {
            let member = |member: &Member| Member { ty: with_default_lengths(&member.ty, length), ..member.clone() };
            let members = fields.members.iter().map(member).collect();
            Type::Struct(Rc::new(Struct { key: fields.key.clone(), is_block: fields.is_block, members }))
        }
        _ => ty.clone(),
    }
}

/// The locations that an input or output takes. Take off the dimension of a per-vertex array first.
pub fn locations(ty: &Type) -> u32 {
    match ty {
        &Type::Vector(scalar, lanes) => 1 + u32::from(scalar.bits() == 64 && lanes > 2),
        Type::Matrix { .. } | Type::Array(..) | Type::SpecialisedArray(..) => {
            locations(&ty.part(0)).saturating_mul(ty.part_count().max(1))
        }
        Type::Struct(fields) => fields.members.iter().fold(0, |sum, member| sum.saturating_add(locations(&member.ty))),
        _ => 1,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Layout;

    fn fields(types: &[&str], inner: Option<&Rc<Struct>>) -> Struct {
        let member = |name: &&str| Member {
            name: String::new(),
            ty: Type::parse(name, &|_| inner.cloned()).unwrap(),
            qualifiers: Qualifiers::default(),
        };
        Struct { key: "$S".into(), is_block: false, members: types.iter().map(member).collect() }
    }

    fn offsets(rules: Rules, fields: &Struct) -> Vec<u32> {
        rules.members(fields).iter().map(|member| member.offset).collect()
    }

    #[test]
    fn the_three_packings_differ() {
        let inner = Rc::new(fields(&["vec2", "bool"], None));
        let block = fields(&["float", "vec3", "float[2]", "mat2x3", "$S[2]", "int"], Some(&inner));
        assert_eq!(offsets(Rules::new(Packing::Std140), &block), [0, 16, 32, 64, 96, 128]);
        assert_eq!(offsets(Rules::new(Packing::Std430), &block), [0, 16, 28, 48, 80, 112]);
        assert_eq!(offsets(Rules::new(Packing::Scalar), &block), [0, 4, 16, 24, 48, 72]);
    }

    #[test]
    fn qualifiers_move_members() {
        let mut block = fields(&["mat2x3", "float", "float", "float"], None);
        for (index, name, value) in [(0, "row_major", None), (2, "offset", Some(40)), (3, "align", Some(64))] {
            block.members[index].qualifiers.layout.push(Layout { name: LayoutName::named(name).unwrap(), value });
        }
        assert_eq!(offsets(Rules::new(Packing::Std430), &block), [0, 24, 40, 64]);
    }
}
