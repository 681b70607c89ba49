//! Computes the chosen results at the end of the vertex shader, and passes them in new varyings.

use lunargoo_gla::{Builder, Opcode, Typed, Value, reachable};
use lunargoo_lang::{LayoutName, Op, Precision, Qualifiers, Storage, Type, Variable};
use rustc_hash::FxHashMap;

use super::Pair;
use super::movable::Movable;
use crate::analysis::{Term, precision};

/// A new varying.
struct Packet<'s> {
    /// Of the output and of the input.
    qualifiers: [Qualifiers; 2],
    /// Each is a lane of a result.
    lanes: Vec<(Value<'s>, u32)>,
}

/// `places` has at least one for each result, with its location if it needs one.
pub fn run<'s>(pair: &Pair<'s>, movable: &Movable<'s>, results: &[(Value<'s>, Vec<u32>)], places: &[Option<u32>]) {
    let packets = pack(pair, movable, results);
    let varyings = Vec::from_iter(packets.iter().zip(places).map(|(packet, &place)| declare(pair, packet, place)));
    let needed = reachable(results.iter().map(|result| result.0).collect(), |value: Value<'s>, next| {
        next.extend(value.operands().filter(|operand| operand.is_instruction()));
    });

    let (b, roots) = (Builder::new(pair.vertex), movable.roots.clone());
    let mut copier = Copier { pair, movable, b, roots, copies: FxHashMap::default() };
    for end in Vec::from_iter(pair.vertex.main().returns()) {
        copier.b.move_before(end);
        for &value in movable.values.iter().filter(|value| needed.contains(value)) {
            let copy = copier.copy(value);
            copier.copies.insert(value, copy);
        }
        for (packet, [output, _]) in packets.iter().zip(&varyings) {
            let (b, ty) = (&copier.b, packet.ty());
            let whole = packet.results().fold(pair.vertex.llvm_type(&ty).poison(), |whole, (value, own, places)| {
                with_lanes(b, whole, &places, b.swizzle(copier.copies[&value], &own))
            });
            b.store(*output, &[], &Typed::new(whole, ty), 0);
        }
    }
    let b = Builder::new(pair.fragment);
    for (packet, [_, input]) in packets.iter().zip(&varyings) {
        for (value, own, places) in packet.results() {
            b.move_before(value);
            let loaded = b.at(b.load(*input, &[], &packet.ty()), &packet.ty(), movable.precisions.of(value));
            value.replace_uses_with(with_lanes(&b, value.ty().poison(), &own, b.swizzle(loaded, &places)));
        }
    }
}

fn with_lanes<'s>(b: &Builder<'s>, whole: Value<'s>, lanes: &[u32], part: Value<'s>) -> Value<'s> {
    if lanes.len() as u32 == whole.ty().lanes() { part } else { b.write_lanes(whole, lanes, part) }
}

impl<'s> Packet<'s> {
    fn ty(&self) -> Type {
        Type::FLOAT.with_lanes(self.lanes.len() as u32)
    }

    /// Each with its own lanes, and their places here.
    fn results(&self) -> impl Iterator<Item = (Value<'s>, Vec<u32>, Vec<u32>)> {
        let mut places = 0..;
        self.lanes.chunk_by(|a, b| a.0 == b.0).map(move |lanes| {
            (lanes[0].0, lanes.iter().map(|lane| lane.1).collect(), places.by_ref().take(lanes.len()).collect())
        })
    }
}

/// A `lowp` value may be within its range at each pixel, and not at the vertices.
fn widened(precision: Option<Precision>) -> Option<Precision> {
    precision.map(|own| own.max(Precision::Medium))
}

/// Each result goes in the first varying that is like it and has room.
fn pack<'s>(pair: &Pair<'s>, movable: &Movable<'s>, results: &[(Value<'s>, Vec<u32>)]) -> Vec<Packet<'s>> {
    let (mut packets, ceiling) = (Vec::<Packet>::new(), pair.fragment.header.ceiling);
    for (value, lanes) in results {
        let carried = movable.carried(*value).expect("only those are chosen");
        let precision = widened(carried.precision).or(ceiling).min(ceiling);
        let qualifiers =
            carried.keywords.clone().map(|keywords| Qualifiers { keywords, precision, layout: Vec::new() });
        let lanes = lanes.iter().map(|&lane| (*value, lane));
        match packets.iter_mut().find(|own| own.qualifiers == qualifiers && own.lanes.len() + lanes.len() <= 4) {
            Some(packet) => packet.lanes.extend(lanes),
            None => packets.push(Packet { qualifiers, lanes: lanes.collect() }),
        }
    }
    packets
}

/// The output and the input.
fn declare<'s>(pair: &Pair<'s>, packet: &Packet, place: Option<u32>) -> [Value<'s>; 2] {
    let variables = [pair.vertex.globals(), pair.fragment.globals()].concat();
    let is_free = |name: &String| variables.iter().all(|(_, variable)| variable.name != *name);
    let name = (0..).map(|number| format!("gla_Moved{number}")).find(is_free).expect("some number is free");
    [(pair.vertex, Storage::Out, 0), (pair.fragment, Storage::In, 1)].map(|(shader, storage, end)| {
        let mut qualifiers = packet.qualifiers[end].clone();
        place.inspect(|&location| qualifiers.set(LayoutName::Location, location));
        shader.add_global(&Variable::new(&name, packet.ty(), storage, qualifiers), None)
    })
}

/// From the fragment shader's module to the vertex shader's.
struct Copier<'a, 's> {
    pair: &'a Pair<'s>,
    movable: &'a Movable<'s>,
    b: Builder<'s>,
    roots: FxHashMap<Value<'s>, Option<Value<'s>>>,
    copies: FxHashMap<Value<'s>, Value<'s>>,
}

impl<'s> Copier<'_, 's> {
    fn operand(&self, value: Value<'s>) -> Value<'s> {
        let Pair { vertex, fragment, .. } = self.pair;
        self.copies.get(&value).copied().unwrap_or_else(|| {
            let constant = fragment.glsl_type(value.ty()).and_then(|ty| fragment.constant(value, &ty));
            let constant = constant.expect("all else has been copied");
            if value.is_undefined() { vertex.llvm_type(&constant.ty).poison() } else { vertex.llvm_constant(&constant) }
        })
    }

    fn copy(&mut self, value: Value<'s>) -> Value<'s> {
        let (Pair { vertex, fragment, .. }, b) = (self.pair, &self.b);
        let is_interpolated = self.movable.carried(value).is_some_and(|carried| !carried.is_flat());
        let cast = |precision| if is_interpolated { widened(precision) } else { precision };
        if let Some(access) = fragment.access(value) {
            let declare = || vertex.add_global(&access.variable, None);
            let root = *self.roots.entry(access.root).or_default().get_or_insert_with(declare);
            let path = Vec::from_iter(access.constant_path().into_iter().flatten().map(|index| b.index(index)));
            return b.at(b.load(root, &path, access.ty()), access.ty(), cast(access.precision()));
        }
        let operand = |index: u32| self.operand(value.operand(index));
        let lane = |index: u32| value.operand(index).as_int().unwrap_or(0) as u32;
        match value.opcode() {
            Some(Opcode::ShuffleVector) => return b.shuffle(operand(0), operand(1), &value.shuffle_mask()),
            Some(Opcode::ExtractElement) => return b.extract(operand(0), lane(1)),
            Some(Opcode::InsertElement) => return b.insert(operand(0), lane(2), operand(1)),
            Some(Opcode::ExtractValue) => return b.extract(operand(0), value.indices()[0]),
            Some(Opcode::InsertValue) => return b.insert(operand(0), value.indices()[0], operand(1)),
            _ => {}
        }
        let term = Term::of(fragment, value).expect("it was found movable");
        let operands = Vec::from_iter(term.operands.iter().map(|x| x.with(self.operand(x.value))));
        match fragment.callee(value) {
            _ if term.op == Op::At => b.at(operands[0].value, &term.ty, cast(precision::asked_by(value))),
            Some(callee) => b.call_op(&callee, &Vec::from_iter(operands.iter().map(|x| x.value))),
            None => b.op(term.op, &term.ty, &operands),
        }
    }
}
