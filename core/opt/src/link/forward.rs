//! Gives a stage the constants that the one before it writes, and one copy of what that writes twice.

use lunargoo_gla::{Access, Block, Builder, Cfg, Value, trace_lane};
use lunargoo_lang::{Constant, Stage, Type};

use super::interfaces::{Boundary, End};
use crate::analysis::lanes;

pub fn run(boundary: &Boundary) -> bool {
    // The rasteriser may clamp or replace what a built-in carries.
    let own = boundary.varyings.iter().filter(|varying| !varying.output.variable.is_built_in());
    let pairs: Vec<(&End<'_>, &End<'_>)> =
        own.filter_map(|varying| Some((&varying.output, varying.input.as_ref()?))).collect();
    let changed = pairs.iter().fold(false, |changed, (output, input)| send_constants(output, input) | changed);
    merge_duplicates(&pairs) | changed
}

fn vector_loads<'c>(input: &End<'c>) -> Vec<Access<'c>> {
    let is_whole_vector = |access: &Access| {
        matches!(access.ty(), Type::Vector(..)) && !matches!(access.indexed_types().last(), Some(Type::Vector(..)))
    };
    input.accesses().into_iter().filter(|access| access.is_load() && is_whole_vector(access)).collect()
}

/// Whether two paths, each in its own stage, may lead to the same place.
pub fn may_meet(output: &End, store: &Access, input: &End, load: &Access) -> bool {
    let (written, read) =
        (store.path.iter().skip(output.vertex_indices()), load.path.iter().skip(input.vertex_indices()));
    written.zip(read).all(|(a, b)| a.as_int().zip(b.as_int()).is_none_or(|(a, b)| a == b))
}

/// Gives `load` another value in some lanes.
fn replace_lanes<'c>(b: &Builder, load: &Access, mut lane_value: impl FnMut(u32) -> Option<Value<'c>>) -> bool {
    b.move_before(load.call);
    let new: Vec<(u32, Value)> = (0..load.ty().lanes()).filter_map(|lane| Some((lane, lane_value(lane)?))).collect();
    if !new.is_empty() {
        let whole = new.iter().fold(b.copy(load.call), |whole, &(lane, value)| b.insert(whole, lane, value));
        load.call.replace_with(b.at(whole, load.ty(), load.precision()));
    }
    !new.is_empty()
}

/// Whether `store` runs in every invocation, and writes the place that `load` reads.
fn always_writes(output: &End, store: &Access, load: &Access) -> bool {
    let cfg = Cfg::new(output.shader.main());
    let mut ends = cfg.nodes().filter(|&node| cfg.successors[node].is_empty());
    let is_same_place = |(written, read): (Vec<u32>, Vec<u32>)| read.ends_with(&written);
    store.constant_path().zip(load.constant_path()).is_some_and(is_same_place)
        && cfg.node_of(store.call).is_some_and(|node| ends.all(|end| cfg.dominates(node, end)))
}

/// What a vertex shader leaves unwritten is zero in WebGL. In later stages it may be anything.
fn send_constants(output: &End, input: &End) -> bool {
    let (b, accesses) = (Builder::new(input.shader), output.accesses());
    let mut changed = false;
    for load in vector_loads(input).iter().filter_map(|load| input.shader.access(load.call)) {
        let stores = Vec::from_iter(accesses.iter().filter(|it| !it.is_load() && may_meet(output, it, input, &load)));
        if stores.iter().any(|store| store.ty() != load.ty()) {
            continue;
        }
        changed |= replace_lanes(&b, &load, |lane| {
            let constant = |store: &&Access| {
                let (source, _) = trace_lane(output.shader.without_precision(store.call.operand(1)), lane)?;
                output.shader.constant(source, &load.ty().with_lanes(1))
            };
            let written = stores.iter().filter(|store| store.written_lanes() >> lane & 1 == 1);
            let is_set = output.shader.header.stage != Stage::Vertex
                || written.clone().any(|store| always_writes(output, store, &load));
            let written: Vec<Constant> = written.map(constant).collect::<Option<_>>()?;
            let first = written
                .first()
                .filter(|first| first.floats()[0].is_finite() && (is_set || first.floats()[0] == 0.0))?;
            written.iter().all(|other| other == first).then(|| input.shader.llvm_constant(first))
        });
    }
    changed
}

/// A lane that is written once, and read.
struct Carried<'e> {
    source: (Value<'e>, u32),
    block: Block<'e>,
    output: &'e End<'e>,
    input: &'e End<'e>,
    lane: u32,
}

impl Carried<'_> {
    fn is_same_as(&self, other: &Self) -> bool {
        let is_alike = |a: &End, b: &End| {
            let (x, y) = (&a.variable.qualifiers, &b.variable.qualifiers);
            (x.precision, &x.keywords, a.ty().scalar()) == (y.precision, &y.keywords, b.ty().scalar())
        };
        (self.source, self.block) == (other.source, other.block)
            && is_alike(self.output, other.output)
            && is_alike(self.input, other.input)
    }
}

fn merge_duplicates<'e>(pairs: &[(&'e End, &'e End)]) -> bool {
    // The other stages write several vertices, which may differ.
    let has_one_vertex = |end: &End| matches!(end.shader.header.stage, Stage::Vertex | Stage::TessellationEvaluation);
    let Some((_, first)) = pairs.first().filter(|pair| has_one_vertex(pair.0)) else { return false };
    let (b, demanded) = (Builder::new(first.shader), lanes::demanded_in(first.shader));
    let mut carried: Vec<Carried<'e>> = Vec::new();
    for &(output, input) in pairs.iter().filter(|(output, _)| matches!(output.ty(), Type::Vector(..))) {
        let [store] = &output.accesses()[..] else { continue };
        let read = input.accesses().iter().fold(0, |read, load| read | lanes::read_by(load, &demanded));
        for lane in lanes::lanes_in(read & store.written_lanes(), output.ty().lanes()).filter(|_| store.path.is_empty())
        {
            let source = trace_lane(store.call.operand(1), lane);
            carried.extend(source.map(|source| Carried { source, block: store.call.block(), output, input, lane }));
        }
    }
    let mut changed = false;
    for (_, input) in pairs {
        for load in vector_loads(input).iter().filter_map(|load| input.shader.access(load.call)) {
            changed |= replace_lanes(&b, &load, |lane| {
                let own = carried.iter().position(|own| own.input.root == input.root && own.lane == lane)?;
                let earlier = carried[..own].iter().find(|earlier| earlier.is_same_as(&carried[own]))?;
                Some(b.extract(b.load(earlier.input.root, &load.path, &earlier.input.ty()), earlier.lane))
            });
        }
    }
    changed
}
