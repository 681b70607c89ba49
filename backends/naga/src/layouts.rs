//! Types that hold a block in the very bytes that the source gave it.
//!
//! WGSL derives each offset and stride from the types, and naga prints no attributes that would move them. So gaps
//! become members, and what has no type of the right size is kept in another shape, which `places` reads and writes.
//!
//! ```text
//! float weights[4]    in std140    array<Padded_float, 4>, each with `value` and 12 bytes more
//! mat2 turn           in std140    array<Padded_vec2, 2>
//! bool is_lit                      u32
//! ```

use std::num::NonZeroU32;
use std::rc::Rc;

use lunargoo_lang::{Result, Rules, Scalar, Struct, Type};
use naga::{ArraySize, Handle, StructMember, TypeInner};

use crate::Writer;
use crate::types::vector_size;

/// naga takes no larger type.
const MAX_BYTES: u64 = 1 << 30;

/// How a value of some type lies in memory.
#[derive(Debug, PartialEq)]
pub enum Shape {
    /// As that type.
    Plain,
    /// A `uint` for each lane.
    Bool,
    Atomic,
    /// An array of its elements, columns or lanes.
    Parts(Rc<Shape>),
    /// A matrix, as an array of its rows.
    Rows(Rc<Shape>),
    /// The first member of a struct that fills a stride.
    Padded(Rc<Shape>),
    /// For each member, its place among those of the stored struct.
    Members(Vec<(u32, Rc<Shape>)>),
}

#[derive(Clone)]
pub struct Stored {
    pub ty: Handle<naga::Type>,
    pub shape: Rc<Shape>,
    size: u32,
    alignment: u32,
}

/// What a value's place asks of its type.
#[derive(Clone)]
pub struct Room<'a> {
    /// `None` outside blocks.
    rules: Option<Rules>,
    is_uniform: bool,
    /// Whether a matrix must be an array of its columns.
    splits_matrix: bool,
    /// The most that its address is sure to be aligned to.
    alignment: u32,
    /// The members that lead from here to each number that an atomic operation is given.
    atomics: Vec<&'a [u32]>,
}

impl<'a> Room<'a> {
    pub fn new(rules: Option<Rules>, is_uniform: bool, atomics: &'a [Vec<u32>]) -> Self {
        Self {
            rules,
            is_uniform,
            splits_matrix: false,
            alignment: 16,
            atomics: atomics.iter().map(Vec::as_slice).collect(),
        }
    }

    fn at_multiples_of(&self, bytes: u32) -> Self {
        Self { alignment: 1 << (bytes | self.alignment).trailing_zeros(), ..self.clone() }
    }

    fn is_free(&self) -> bool {
        self.rules.is_none() && self.atomics.is_empty()
    }
}

/// The members of a struct so far.
#[derive(Default)]
struct Members {
    list: Vec<StructMember>,
    end: u32,
    alignment: u32,
}

impl Members {
    fn next_offset(&self, stored: &Stored) -> u32 {
        self.end.next_multiple_of(stored.alignment)
    }

    fn push(&mut self, name: Option<String>, stored: &Stored) {
        let offset = self.next_offset(stored);
        self.list.push(StructMember { name, ty: stored.ty, binding: None, offset });
        (self.end, self.alignment) = (offset + stored.size, self.alignment.max(stored.alignment));
    }

    fn size(&self) -> u32 {
        self.end.next_multiple_of(self.alignment)
    }
}

impl Writer<'_> {
    pub fn natural(&mut self, ty: &Type) -> Result<Stored> {
        self.stored(ty, &Room::new(None, false, &[]))
    }

    pub fn stored(&mut self, ty: &Type, room: &Room<'_>) -> Result<Stored> {
        match ty {
            &Type::Vector(scalar, lanes) => self.stored_vector(scalar, lanes, room),
            &Type::Matrix { scalar, columns, rows } => {
                let width = u32::from(self.scalar(scalar)?.width);
                let (stride, is_row_major) =
                    (rows.next_power_of_two() * width, room.rules.is_some_and(|it| it.is_row_major));
                let stated = room.rules.and_then(|rules| rules.matrix_stride(ty)).unwrap_or(stride);
                // A constant buffer of HLSL starts each column at 16 bytes.
                if !room.splits_matrix
                    && stated == stride
                    && !is_row_major
                    && stride <= room.alignment
                    && (stride == 16 || !room.is_uniform)
                {
                    let (size, scalar) = (columns * stride, self.scalar(scalar)?);
                    let inner = TypeInner::Matrix { columns: vector_size(columns), rows: vector_size(rows), scalar };
                    return Ok(Stored {
                        ty: self.add_type(None, inner),
                        shape: Shape::Plain.into(),
                        size,
                        alignment: stride,
                    });
                }
                let (count, lanes) = if is_row_major { (rows, columns) } else { (columns, rows) };
                let array = self.stored_array(&Type::Vector(scalar, lanes), count, Some(stated), room)?;
                let shape = if is_row_major { Shape::Rows(array.shape) } else { Shape::Parts(array.shape) };
                Ok(Stored { shape: shape.into(), ..array })
            }
            Type::Array(_, 0) if room.rules.is_none() || room.is_uniform => self.cannot_write("an array of no length"),
            Type::Array(element, length) => {
                let array = self.stored_array(element, *length, room.rules.map(|it| it.array_stride(element)), room)?;
                let shape = if *array.shape == Shape::Plain { array.shape } else { Shape::Parts(array.shape).into() };
                Ok(Stored { shape, ..array })
            }
            Type::Struct(fields) if !room.is_free() => self.stored_struct(ty, fields, room),
            Type::Struct(fields) => {
                if !self.structs.contains_key(&fields.key) {
                    let stored = self.stored_struct(ty, fields, room)?;
                    self.structs.insert(fields.key.clone(), stored);
                }
                Ok(self.structs[&fields.key].clone())
            }
            Type::Reference(_) => self.lacks("buffer references"),
            Type::Opaque(_) => self.cannot_write(&format!("a `{ty}` that is no uniform of its own")),
            _ => self.cannot_write(&format!("the type `{ty}`")),
        }
    }

    fn stored_vector(&mut self, scalar: Scalar, lanes: u32, room: &Room<'_>) -> Result<Stored> {
        let (is_bool, is_atomic) = (scalar == Scalar::Bool && room.rules.is_some(), !room.atomics.is_empty());
        let lane = self.scalar(if is_bool { Scalar::Uint } else { scalar })?;
        let width = u32::from(lane.width);
        let alignment = lanes.next_power_of_two() * width;
        if lanes > 1 && (is_atomic || alignment > room.alignment) {
            let array = self.stored_array(&Type::Vector(scalar, 1), lanes, Some(width), room)?;
            return Ok(Stored { shape: Shape::Parts(array.shape).into(), ..array });
        }
        let (inner, shape) = match lanes {
            _ if is_atomic && scalar.is_float() => return self.cannot_write("an atomic operation on floats"),
            _ if is_atomic => (TypeInner::Atomic(lane), Shape::Atomic),
            1 => (TypeInner::Scalar(lane), Shape::Plain),
            _ => (TypeInner::Vector { size: vector_size(lanes), scalar: lane }, Shape::Plain),
        };
        let shape = if is_bool { Shape::Bool } else { shape }.into();
        Ok(Stored { ty: self.add_type(None, inner), shape, size: lanes * width, alignment })
    }

    /// It has the shape of an element. A length of 0 is left open.
    fn stored_array(&mut self, element: &Type, length: u32, stated: Option<u32>, room: &Room<'_>) -> Result<Stored> {
        if room.is_uniform && stated.is_some_and(|stride| !stride.is_multiple_of(16)) {
            return self.cannot_write("a uniform block that is packed tighter than `std140`");
        }
        let room = room.at_multiples_of(stated.unwrap_or(0));
        let mut stored = self.stored(element, &room)?;
        let stride = stated.unwrap_or(stored.size.next_multiple_of(stored.alignment));
        if stride > stored.size.next_multiple_of(stored.alignment) {
            let mut members = Members::default();
            members.push(Some("value".into()), &stored);
            self.pad(&mut members, stride, &room)?;
            let name = format!("Padded_{}", element.innermost().to_string().replace('$', ""));
            stored = self.finish_struct(Some(name), members, Shape::Padded(stored.shape));
        }
        if u64::from(stride) * u64::from(length) > MAX_BYTES {
            return self.cannot_write("an array of more than 1 GiB");
        }
        let size = NonZeroU32::new(length).map_or(ArraySize::Dynamic, ArraySize::Constant);
        let ty = self.add_type(None, TypeInner::Array { base: stored.ty, size, stride });
        Ok(Stored { ty, size: stride * length.max(1), ..stored })
    }

    fn stored_struct(&mut self, ty: &Type, fields: &Struct, room: &Room<'_>) -> Result<Stored> {
        let placed = room.rules.map(|rules| rules.members(fields));
        let place_of = |index: usize| placed.as_ref().map(|all| all[index]);
        let mut order: Vec<usize> = (0..fields.members.len()).collect();
        order.sort_by_key(|&index| place_of(index).map(|place| place.offset));
        let (mut members, mut shapes) = (Members::default(), vec![(0, Rc::new(Shape::Plain)); order.len()]);
        for index in order {
            let (member, place) = (&fields.members[index], place_of(index));
            let atomics = room.atomics.iter().filter_map(|path| path.strip_prefix(&[index as u32])).collect();
            let splits_matrix = self.held_as(ty, index as u32).is_some();
            let own = Room { splits_matrix, ..room.at_multiples_of(place.map_or(0, |place| place.offset)) };
            let stored = self.stored(&member.ty, &Room { rules: place.map(|place| place.rules), atomics, ..own })?;
            if u64::from(members.end.max(place.map_or(0, |place| place.offset))) + u64::from(stored.size) > MAX_BYTES {
                return self.cannot_write("a struct of more than 1 GiB");
            }
            match place.map(|place| place.offset) {
                Some(offset) if offset > members.next_offset(&stored) => self.pad(&mut members, offset, room)?,
                Some(offset) if offset < members.next_offset(&stored) => {
                    return self.cannot_write(&format!("`{}`, which lies within the member before it,", member.name));
                }
                _ => {}
            }
            shapes[index] = (members.list.len() as u32, Rc::clone(&stored.shape));
            let is_seen = room.rules.is_some();
            members.push(if is_seen { Some(member.name.clone()) } else { self.own_name(&member.name) }, &stored);
        }
        if let Some(size) =
            room.rules.map(|rules| rules.size(ty)).filter(|&size| !fields.is_block && size > members.size())
        {
            self.pad(&mut members, size, room)?;
        }
        let is_plain = members.list.len() == shapes.len()
            && (0..).zip(&shapes).all(|(index, (place, shape))| index == *place && **shape == Shape::Plain)
            && (self.keeps_names || room.rules.is_none());
        let name = if room.rules.is_some() { Some(fields.name().to_owned()) } else { self.own_name(fields.name()) };
        // Two structs with the same members and no names would be one type, which does no harm.
        Ok(self.finish_struct(
            name,
            members,
            if is_plain || room.is_free() { Shape::Plain } else { Shape::Members(shapes) },
        ))
    }

    fn finish_struct(&mut self, name: Option<String>, members: Members, shape: Shape) -> Stored {
        let (size, alignment) = (members.size(), members.alignment);
        let ty = self.add_type(name, TypeInner::Struct { members: members.list, span: size });
        Stored { ty, shape: shape.into(), size, alignment }
    }

    /// Fills the struct up to `offset`, with nothing that is aligned more strictly than the struct can be.
    fn pad(&mut self, members: &mut Members, offset: u32, room: &Room<'_>) -> Result<()> {
        while members.end < offset {
            let gap = offset - members.end;
            let fits = |&bytes: &u32| bytes <= gap && bytes <= room.alignment && members.end.is_multiple_of(bytes);
            let bytes = [16, 8, 4].into_iter().find(fits).unwrap_or(2);
            let unit = if bytes == 2 { Type::Vector(Scalar::Half, 1) } else { Type::Vector(Scalar::Uint, bytes / 4) };
            let count = if bytes == room.alignment { gap / bytes } else { 1 };
            let stored = self.natural(&if count > 1 { Type::Array(unit.into(), count) } else { unit })?;
            members.push(Some("padding".into()), &stored);
        }
        Ok(())
    }
}
