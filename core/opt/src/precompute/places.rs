//! Packs the chosen values into uniforms, declares those, and reads the values back.

use lunargoo_gla::{Builder, Value};
use lunargoo_lang::{Literal, Member, Precision, Qualifiers, Scalar, Storage, Struct, Type, Variable};
use lunargoo_precomputation::{Node, ScalarKind, Uniform, Writer};
use rustc_hash::FxHashMap;

use super::Request;
use super::candidates::{Candidate, Lane};
use super::inputs::{kind_of, shape_of};

const LANES: usize = 4;

/// One new uniform. It has one precision, so that no use changes its own.
struct Slot {
    ty: Type,
    precision: Option<Precision>,
    nodes: Vec<Node>,
}

pub struct Places {
    /// What is left, in vectors.
    pub room: u32,
    slots: Vec<Slot>,
    /// A slot, and a scalar of it.
    homes: FxHashMap<(Node, Option<Precision>), (usize, u32)>,
}

impl Places {
    pub fn new(room: u32) -> Self {
        Self { room, slots: Vec::new(), homes: FxHashMap::default() }
    }

    /// `None` if there is no room for all.
    pub fn of(room: u32, candidates: &[Candidate]) -> Option<Self> {
        let (mut places, mut candidates) = (Self::new(room), Vec::from_iter(candidates));
        candidates.sort_by_cached_key(|candidate| std::cmp::Reverse(candidate.stored().len()));
        candidates.into_iter().all(|candidate| places.add(candidate)).then_some(places)
    }

    /// False if there is no room for it. A matrix that repeats lanes or has constants, as a rotation does, is kept as
    /// the scalars that it is made of.
    pub fn add(&mut self, candidate: &Candidate) -> bool {
        let (ty, precision, mut nodes) = (&candidate.ty, candidate.precision, candidate.stored());
        nodes.retain(|&node| !self.homes.contains_key(&(node, precision)));
        let is_whole_matrix = ty.is_matrix() && nodes.len() as u64 == ty.size();
        let scalar = Type::Vector(ty.scalar().expect("it is a number"), 1);
        let parts = nodes.chunks(if is_whole_matrix { nodes.len() } else { LANES });
        // Only the last part can be short, and fit beside others.
        let holder = |slots: &[Slot], part: &[Node]| {
            let fits = |slot: &Slot| {
                slot.ty == scalar && slot.precision == precision && slot.nodes.len() + part.len() <= LANES
            };
            slots.iter().position(fits).filter(|_| !is_whole_matrix)
        };
        let new = parts.clone().filter(|part| holder(&self.slots, part).is_none()).count() as u32;
        let Some(left) = self.room.checked_sub(if is_whole_matrix { ty.part_count() } else { new }) else {
            return false;
        };
        self.room = left;
        for part in parts {
            let index = holder(&self.slots, part).unwrap_or_else(|| {
                self.slots.push(Slot {
                    ty: if is_whole_matrix { ty } else { &scalar }.clone(),
                    precision,
                    nodes: Vec::new(),
                });
                self.slots.len() - 1
            });
            for &node in part {
                self.homes.insert((node, precision), (index, self.slots[index].nodes.len() as u32));
                self.slots[index].nodes.push(node);
            }
        }
        true
    }

    pub fn declare<'b, 's>(self, b: &'b Builder<'s>, writer: &mut Writer, request: &Request) -> Declared<'b, 's> {
        let (shader, mut outputs) = (b.shader, Vec::new());
        // The precision of each output that this setting reads.
        let mut own: FxHashMap<usize, Option<Precision>> = FxHashMap::default();
        for Slot { ty, precision, nodes } in self.slots {
            let (columns, rows) = shape_of(&ty.with_lanes(nodes.len() as u32));
            let (known, results) = (writer.written().outputs(), writer.written().results());
            let is_it = |&at: &usize| results[at] == nodes && known[at].columns == columns && !own.contains_key(&at);
            let (found, next) = ((0..known.len()).find(is_it), known.len());
            if found.is_none() {
                let (name, kind) = (format!("{}{next}", request.stem), kind_of(&ty).expect("the host has it"));
                writer.add_output(Uniform::new(name, kind, columns, rows, None), nodes);
            }
            own.insert(found.unwrap_or(next), precision);
            outputs.push(found.unwrap_or(next));
        }
        let member = |(index, output): (usize, &Uniform)| {
            let ty = type_of(output);
            let precision = own.get(&index).copied().unwrap_or(shader.header.ceiling.filter(|_| ty.takes_precision()));
            Member { name: output.name.clone(), ty, qualifiers: Qualifiers::of_precision(precision) }
        };
        let members: Vec<Member> = writer.written().outputs().iter().enumerate().map(member).collect();
        let global = |name: &str, ty: &Type, qualifiers: &Qualifiers| {
            shader.add_global(&Variable::new(name, ty.clone(), Storage::Uniform, qualifiers.clone()), None)
        };
        let roots: Vec<Option<Value>> = match &request.block {
            Some((name, qualifiers)) if !outputs.is_empty() => {
                let block =
                    shader.add_struct(Struct { key: format!("${name}"), is_block: true, members: members.clone() });
                vec![Some(global("", &Type::Struct(block), qualifiers)); members.len()]
            }
            _ => {
                let is_wanted = |index: usize| own.contains_key(&index) || (request.declares_all && !own.is_empty());
                let declare =
                    |(index, m): (usize, &Member)| is_wanted(index).then(|| global(&m.name, &m.ty, &m.qualifiers));
                members.iter().enumerate().map(declare).collect()
            }
        };
        let place = |index: usize| {
            let path = request.block.iter().map(|_| b.index(index as u32)).collect();
            (roots[index].expect("it was declared"), path, members[index].ty.clone())
        };
        Declared { b, slots: outputs.into_iter().map(place).collect(), homes: self.homes }
    }
}

fn type_of(output: &Uniform) -> Type {
    match (output.kind, output.columns, output.rows) {
        (ScalarKind::Float, 1, lanes) => Type::Vector(Scalar::Float, lanes),
        (ScalarKind::Float, columns, rows) => Type::Matrix { scalar: Scalar::Float, columns, rows },
        (ScalarKind::Bool, _, lanes) => Type::Vector(Scalar::Bool, lanes),
        (_, _, lanes) => Type::Vector(Scalar::Int, lanes),
    }
}

pub struct Declared<'b, 's> {
    b: &'b Builder<'s>,
    /// The variable, the path into it, and the type there.
    slots: Vec<(Value<'s>, Vec<Value<'s>>, Type)>,
    homes: FxHashMap<(Node, Option<Precision>), (usize, u32)>,
}

impl<'s> Declared<'_, 's> {
    /// Builds the candidate from its uniforms.
    pub fn read(&self, candidate: &Candidate<'s>, writer: &Writer) -> Value<'s> {
        let (b, Candidate { ty, precision, lanes, .. }) = (self.b, candidate);
        let home =
            |lane: &Lane| if let Lane::Stored(node) = lane { Some(self.homes[&(*node, *precision)]) } else { None };
        let load = |slot: usize| b.load(self.slots[slot].0, &self.slots[slot].1, &self.slots[slot].2);
        if let Some((slot, _)) = home(&lanes[0])
            && self.slots[slot].2 == *ty
            && (0..).zip(lanes).all(|(index, lane)| home(lane) == Some((slot, index)))
        {
            return load(slot);
        }
        let scalar_type = Type::Vector(ty.scalar().expect("it is a number"), 1);
        let scalar = |lane: &Lane| match (home(lane), lane) {
            (Some((slot, index)), _) => match shape_of(&self.slots[slot].2) {
                (1, 1) => load(slot),
                (1, _) => b.extract(load(slot), index),
                (_, rows) => b.extract_path(load(slot), &[index / rows, index % rows]),
            },
            (_, &Lane::Constant(node)) => {
                let bits = writer.known(node).expect("it is a constant");
                let literal =
                    if ty.is_float() { Literal::Float(f32::from_bits(bits).into()) } else { Literal::Int(bits.into()) };
                b.number(&scalar_type, literal).value
            }
            _ => b.shader.llvm_type(&scalar_type).poison(),
        };
        let vector = |lanes: &[Lane]| match lanes {
            [only] => scalar(only),
            _ => b.assemble(&scalar_type.with_lanes(lanes.len() as u32), lanes.iter().map(scalar)),
        };
        match shape_of(ty) {
            (1, _) => vector(lanes),
            (_, rows) => b.assemble(ty, lanes.chunks(rows as usize).map(vector)),
        }
    }
}
