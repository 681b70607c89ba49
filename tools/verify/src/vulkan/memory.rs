//! Where the numbers of a block lie, how they are filled, and how they are read back.

use std::collections::HashMap;

use half::f16;
use lunargoo_gl::Numeric;
use lunargoo_lang::Scalar;
use lunargoo_vulkan::Memory;
use spirv::{Decoration, Op, StorageClass, Word};

use super::hints::Draw;
use super::module::{Module, Target, Type};
use super::{Trouble, unfit};
use crate::bounds::Bounds;
use crate::run::{Channel, Item, UNSIZED, set_numbers};
use crate::{Settings, interface, trial};

/// The most scalars, vectors and matrices in one block.
const MAX_LEAVES: usize = 1 << 18;
const MAX_BYTES: usize = 1 << 26;
/// The most buffers, with those that addresses lead to.
const MAX_BUFFERS: usize = 256;

#[derive(Default)]
pub struct Block {
    pub fields: Vec<Field>,
    pub bytes: usize,
    pub is_writable: bool,
    addresses: Vec<(usize, usize)>,
}

/// One member, in all the elements of the arrays around it.
pub struct Field {
    pub path: String,
    pub ty: Numeric,
    /// Of each element, in bytes.
    starts: Vec<usize>,
    /// Of each component within an element.
    components: Vec<usize>,
    /// It is a matrix of four by four, or the columns of one, which is how Slang stores it.
    pub is_transform: bool,
    /// What `--set` gives to some elements.
    set: HashMap<usize, Vec<f64>>,
}

struct Leaf {
    /// What comes after the name of the block, such as `.lights[1]`.
    suffix: String,
    start: usize,
    ty: Numeric,
    components: Vec<usize>,
    is_transform: bool,
}

/// Lays out blocks, and the buffers that the addresses in them lead to.
pub struct Planner<'p> {
    pub settings: &'p Settings,
    pub bounds: &'p mut Bounds,
    pub buffers: Vec<Block>,
    /// The type and the number of the buffer that an address leads to, by the path of the address.
    targets: Vec<(Word, usize, String)>,
}

/// One block on its way to being laid out.
struct Walk<'w> {
    module: &'w Module,
    /// What an integer of 64 bits is made the address of, if any is.
    converted: Option<Word>,
    leaves: Vec<Leaf>,
    /// Each with its suffix, its offset and the type that it points to.
    pointers: Vec<(String, usize, Word)>,
}

impl Walk<'_> {
    /// `member` is the nearest that holds it, which says how a matrix lies.
    fn add(&mut self, ty: Word, suffix: String, start: usize, member: Target) -> Result<(), Trouble> {
        let module = self.module;
        let number = |target, decoration| module.decoration(target, decoration).map(|number| number as usize);
        if self.leaves.len() + self.pointers.len() > MAX_LEAVES || start > MAX_BYTES {
            return unfit("a block is too large to fill");
        }
        match (module.ty(ty), self.converted) {
            (Type::Numeric(Numeric { scalar: Scalar::Uint64, rows: 1, .. }), Some(target)) => {
                self.pointers.push((suffix, start, target));
            }
            (Type::Pointer(_, target), _) => self.pointers.push((suffix, start, target)),
            (Type::Numeric(ty), _) if ty.scalar != Scalar::Bool => {
                let (size, stride) = (size_of(ty.scalar), number(member, Decoration::MatrixStride).unwrap_or(0));
                let is_by_row = ty.columns > 1 && number(member, Decoration::RowMajor).is_some();
                let (column, row) = if is_by_row { (size, stride) } else { (stride, size) };
                let components = (0..ty.components()).map(|at| at / ty.rows * column + at % ty.rows * row).collect();
                let is_wrapped = matches!(module.ty(member.0), Type::Struct(all)
                    if all.len() == 1 && matches!(module.ty(all[0]), Type::Array(_, Some(4))));
                let is_transform = ty.scalar == Scalar::Float && ty.rows == 4 && (ty.columns == 4 || is_wrapped);
                self.leaves.push(Leaf { suffix, start, ty, components, is_transform });
            }
            (Type::Array(element, Some(length)), _) => {
                let stride = number((ty, None), Decoration::ArrayStride).unwrap_or(0);
                for index in 0..if length == 0 { UNSIZED } else { length } {
                    self.add(element, format!("{suffix}[{index}]"), start + index * stride, member)?;
                }
            }
            (Type::Struct(members), _) => {
                for (index, own) in (0..).zip(members) {
                    let offset = number((ty, Some(index)), Decoration::Offset).unwrap_or(0);
                    self.add(
                        own,
                        format!("{suffix}.{}", module.member_name(ty, index)),
                        start + offset,
                        (ty, Some(index)),
                    )?;
                }
            }
            _ => return unfit(format!("`{}` has a type that cannot be given a value", suffix.trim_start_matches('.'))),
        }
        Ok(())
    }
}

fn joined(root: &str, suffix: &str) -> String {
    format!("{root}{suffix}").trim_start_matches('.').to_owned()
}

impl<'p> Planner<'p> {
    pub fn new(settings: &'p Settings, bounds: &'p mut Bounds) -> Self {
        Self { settings, bounds, buffers: Vec::new(), targets: Vec::new() }
    }

    /// `roots` are what a user may call it. The first is for reports.
    pub fn block(&mut self, module: &Module, ty: Word, roots: &[String], is_writable: bool) -> Result<Block, Trouble> {
        let conversion = module.instructions().find(|it| it.class.opcode == Op::ConvertUToPtr);
        let converted = conversion.and_then(|it| match module.ty(it.result_type?) {
            Type::Pointer(StorageClass::PhysicalStorageBuffer, target) => Some(target),
            _ => None,
        });
        let mut walk = Walk { module, converted, leaves: Vec::new(), pointers: Vec::new() };
        walk.add(ty, String::new(), 0, (0, None))?;
        let names = |leaf: &Leaf| Vec::from_iter(roots.iter().map(|root| joined(root, &leaf.suffix)));
        let mut given = self.set_values(walk.leaves.iter().map(|leaf| (names(leaf), leaf.ty)), is_writable)?;
        let (mut block, mut places) = (Block { is_writable, ..Block::default() }, HashMap::new());
        for (index, leaf) in walk.leaves.iter().enumerate() {
            let path = joined(&roots[0], &interface::split(&leaf.suffix).0);
            let place = *places.entry(path.clone()).or_insert_with(|| {
                let (ty, components, is_transform) = (leaf.ty, leaf.components.clone(), leaf.is_transform);
                block.fields.push(Field {
                    path,
                    ty,
                    starts: Vec::new(),
                    components,
                    is_transform,
                    set: HashMap::new(),
                });
                block.fields.len() - 1
            });
            let field = &mut block.fields[place];
            field.set.extend(given.remove(&index).map(|numbers| (field.starts.len(), numbers)));
            if self.bounds.add(&self.settings.ranges, &names(leaf), &field.path, Some(field.starts.len())) {
                field.is_transform = false;
            }
            field.starts.push(leaf.start);
            block.bytes = block.bytes.max(leaf.start + leaf.components.last().unwrap_or(&0) + size_of(leaf.ty.scalar));
        }
        for (suffix, start, target) in walk.pointers {
            let path = joined(&roots[0], &interface::split(&suffix).0);
            block.addresses.push((start, self.target(module, target, path)?));
            block.bytes = block.bytes.max(start + 8);
        }
        Ok(block)
    }

    /// The number of the buffer that the address at `path` leads to. A list leads back to itself.
    fn target(&mut self, module: &Module, ty: Word, path: String) -> Result<usize, Trouble> {
        let is_above =
            |known: &str| path.strip_prefix(known).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
        if let Some(known) = self.targets.iter().find(|known| known.0 == ty && is_above(&known.2)) {
            return Ok(known.1);
        }
        let index = self.buffers.len();
        if index >= MAX_BUFFERS {
            return unfit("its addresses lead to too many buffers");
        }
        self.buffers.push(Block::default());
        self.targets.push((ty, index, path.clone()));
        let mut block = self.block(module, ty, &[path], true)?;
        // An address may be taken for the first of many, and nothing checks what is read through it.
        block.bytes = block.bytes.max((block.bytes * UNSIZED).min(1 << 16));
        self.buffers[index] = block;
        Ok(index)
    }

    /// What `--set` gives to each of `leaves`, by its number.
    fn set_values(
        &self,
        leaves: impl Iterator<Item = (Vec<String>, Numeric)> + Clone,
        is_writable: bool,
    ) -> Result<HashMap<usize, Vec<f64>>, Trouble> {
        let mut values = HashMap::new();
        for (name, text) in self.settings.fixed.iter().filter(|_| !is_writable) {
            let is_named = |own: &String| {
                own.strip_prefix(name.as_str()).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
            };
            let named = leaves.clone().enumerate().filter(|(_, (names, _))| names.iter().any(is_named));
            let named = Vec::from_iter(named.map(|(index, (_, ty))| (index, ty.components())));
            let mut numbers = set_numbers(name, text, named.iter().map(|leaf| leaf.1).sum()).map_err(Trouble::Unfit)?;
            values.extend(named.into_iter().map(|(index, count)| (index, numbers.by_ref().take(count).collect())));
        }
        Ok(values)
    }
}

impl Block {
    /// One memory, which each of `blocks` fills in turn.
    pub fn overlaid(blocks: &[Self], draw: Draw<'_>) -> Memory {
        let size = blocks.iter().map(|block| block.bytes.next_multiple_of(16)).max().unwrap_or(0);
        let mut bytes = vec![0; size];
        blocks.iter().for_each(|block| block.fill(&mut bytes, draw));
        Memory { bytes, addresses: blocks.iter().flat_map(|block| block.addresses.clone()).collect() }
    }

    pub fn filled(&self, draw: Draw<'_>) -> Memory {
        Self::overlaid(std::slice::from_ref(self), draw)
    }

    fn fill(&self, bytes: &mut [u8], draw: Draw<'_>) {
        for field in &self.fields {
            let (is_mild, size) = (field.is_transform && draw.has_mild_transforms(), size_of(field.ty.scalar));
            let stream = if is_mild { draw.ordinary() } else { draw }.stream(&field.path, field.ty);
            for (element, start) in field.starts.iter().enumerate() {
                let set = field.set.get(&element);
                for (component, within) in field.components.iter().enumerate() {
                    let drawn = || match stream.number(element, component) {
                        number if is_mild => {
                            let is_diagonal = (element * field.ty.components() + component) % 16 % 5 == 0;
                            f64::from(is_diagonal) + 0.25 * number / (1.0 + number.abs())
                        }
                        number => number,
                    };
                    let number = set.map_or_else(drawn, |numbers| numbers[component]);
                    bytes[start + within..][..size].copy_from_slice(&encode(field.ty.scalar, number)[..size]);
                }
            }
        }
    }

    pub fn channels(&self, before: &[u8], after: &[u8]) -> impl Iterator<Item = (String, Channel)> {
        self.fields.iter().map(move |field| {
            let (own, scalar) = (field.ty.scalar, widened(field.ty.scalar));
            let is_split = own.is_integer() && own.bits() == 64;
            let read = |bytes: &[u8]| {
                let mut words = Vec::new();
                for at in
                    field.starts.iter().flat_map(|start| field.components.iter().map(move |within| start + within))
                {
                    match own.bits() {
                        ..32 => trial::encode(scalar, decode(own, &bytes[at..]), &mut words),
                        _ => words
                            .extend(bytes[at..][..size_of(own)].as_chunks().0.iter().map(|&it| u32::from_le_bytes(it))),
                    }
                }
                words
            };
            let width = field.ty.components() << u32::from(is_split);
            let channel =
                Channel { scalar, width, item: Item::Element, words: read(after), before: Some(read(before)) };
            (field.path.clone(), channel)
        })
    }
}

impl Field {
    /// Whether it is one value, which the trials choose.
    pub fn is_plain(&self) -> bool {
        self.starts.len() == 1 && self.set.is_empty()
    }

    pub fn is_set(&self) -> bool {
        self.set.len() == self.starts.len()
    }
}

pub fn size_of(scalar: Scalar) -> usize {
    if scalar == Scalar::Bool { 4 } else { scalar.bits() as usize / 8 }
}

/// The type that its values are drawn and compared in.
pub fn widened(scalar: Scalar) -> Scalar {
    match scalar {
        Scalar::Half => Scalar::Float,
        _ => Scalar::integer(32, scalar.is_signed()).filter(|_| scalar.is_integer()).unwrap_or(scalar),
    }
}

/// Only the first [`size_of`] bytes count.
pub fn encode(scalar: Scalar, number: f64) -> [u8; 8] {
    let bits = match scalar {
        Scalar::Half => f16::from_f64(number).to_bits().into(),
        Scalar::Float => (number as f32).to_bits().into(),
        Scalar::Double => number.to_bits(),
        _ => number as i64 as u64,
    };
    bits.to_le_bytes()
}

pub fn decode(scalar: Scalar, bytes: &[u8]) -> f64 {
    let bits = bytes[..size_of(scalar)].iter().rfold(0, |all, &byte| all << 8 | u64::from(byte));
    let spare = 64 - 8 * size_of(scalar);
    match scalar {
        Scalar::Half => f16::from_bits(bits as u16).to_f64(),
        Scalar::Float => f32::from_bits(bits as u32).into(),
        Scalar::Double => f64::from_bits(bits),
        _ if scalar.is_signed() => ((bits << spare) as i64 >> spare) as f64,
        _ => bits as f64,
    }
}
