//! What one invocation of a whole shader costs.

use lunargoo_gla::{AccessKind, Cfg, Opcode, Shader, Value, reachable};
use lunargoo_lang::{BuiltIn, Op, Stage};
use rustc_hash::{FxHashMap, FxHashSet};

use super::gpus::{Gpu, Model};
use super::prices::{Prices, is_half};
use super::units::{Unit, Units, scalars};
use crate::analysis::{lanes, trips};

/// What a loop is taken to run, if nothing tells.
const UNKNOWN_TRIPS: u32 = 8;
/// Drivers unroll up to this many trips, so that the counter is a constant in each.
const MAX_UNROLLED_TRIPS: u32 = 32;
const MAX_COUNTED_TRIPS: u32 = 4096;

/// `shader` is Bottom IR.
pub fn estimate(shader: &Shader, gpu: Gpu) -> f32 {
    gpu.model().price(count(shader, gpu.model(), &|is_uniform| gpu.model().skips(is_uniform)))
}

/// `skips` says how much of a side of a branch is left out, given whether the branch is on uniforms.
pub fn count(shader: &Shader, model: &Model, skips: &dyn Fn(bool) -> f32) -> Units {
    let (demanded, mut functions) = (lanes::demanded_in(shader), FxHashMap::default());
    let has_second_pass = model.repeats_position && shader.header.stage == Stage::Vertex;
    let repeated = if has_second_pass { position_work(shader) } else { FxHashSet::default() };
    for function in shader.functions_in_call_order() {
        let cfg = Cfg::new(function);
        let (prices, runs) = runs(shader, &cfg, skips);
        let own = |i: Value| {
            let called = shader.called_function(i).and_then(|function| functions.get(&function).copied());
            let units = called.unwrap_or_else(|| prices.units(model, i, shader.precision(i)));
            let is_split = i.ty().is_vector() && matches!(shader.op(i), Some(Op::Load | Op::MatrixProduct));
            let needed = demanded.get(&i).filter(|_| is_split).map_or(i.ty().lanes(), |mask| mask.count_ones());
            let conversions = if prices.is_given(model, i) { 0.0 } else { conversions(shader, i) };
            (units + Unit::Conversion * conversions) * (needed as f32 / i.ty().lanes() as f32)
        };
        let mut total = Units::default();
        for node in cfg.nodes() {
            for i in cfg.blocks[node].instructions() {
                total = total + own(i) * (runs[node] * if repeated.contains(&i) { 2.0 } else { 1.0 });
            }
        }
        functions.insert(function, Units(total.0.map(|count| count.min(MAX_COUNT))));
    }
    functions[&shader.main()] + Unit::Start * 1.0
}

/// Keeps deep nests of loops and calls finite.
const MAX_COUNT: f32 = 1e15;

/// How often each block runs, and prices that know the counters of short loops for constants.
fn runs<'c>(shader: &'c Shader, cfg: &Cfg<'c>, skips: &dyn Fn(bool) -> f32) -> (Prices<'c>, Vec<f32>) {
    let (mut trips, mut counters) = (vec![1; cfg.blocks.len()], Vec::new());
    for of in &cfg.loops {
        let known = trips::bound(shader, cfg, of, MAX_COUNTED_TRIPS).map(|bound| bound.trips);
        trips[of.header] = known.unwrap_or(UNKNOWN_TRIPS).max(1);
        let is_unrolled = known.is_some_and(|trips| trips <= MAX_UNROLLED_TRIPS);
        counters.extend(trips::counter(shader, cfg, of).filter(|_| is_unrolled).map(|counter| counter.phi));
    }
    let prices = Prices::within(shader, &cfg.instructions(), &counters);
    let mut runs = vec![1.0_f32; cfg.blocks.len()];
    for node in cfg.nodes().skip(1) {
        let mut above = cfg.dominator[node];
        while let Some(left) = cfg.loop_of[above].filter(|&index| !cfg.loops[index].contains(node)) {
            above = cfg.dominator[cfg.loops[left].header];
        }
        let is_side = cfg.predecessors[node] == [above] && cfg.successors[above].len() > 1 && !cfg.is_header(above);
        let share = if is_side { 1.0 - skips(prices.is_uniform(cfg.blocks[above].terminator())) } else { 1.0 };
        runs[node] = (runs[above] * share * trips[node] as f32).min(MAX_COUNT);
    }
    (prices, runs)
}

/// The lanes of a value that are needed at both widths. Where all uses agree, it is made at theirs.
fn conversions(shader: &Shader, value: Value) -> f32 {
    let widths = || value.users().filter_map(|user| shader.precision(user)).map(|precision| is_half(Some(precision)));
    let is_mixed = value.ty().is_float() && widths().any(|is_half| is_half) && widths().any(|is_half| !is_half);
    if is_mixed { scalars(shader, value) } else { 0.0 }
}

fn position_work(shader: &Shader) -> FxHashSet<Value<'_>> {
    let positions = shader.instructions().filter_map(|i| shader.access(i)).filter_map(|access| {
        let member = access
            .variable
            .block()
            .zip(access.path.first())
            .and_then(|(block, index)| BuiltIn::named(&block.members.get(index.as_int()? as usize)?.name));
        let is_position = member.or(access.variable.built_in()).is_some_and(BuiltIn::is_position);
        (is_position && matches!(access.kind, AccessKind::Store { .. })).then_some(access.call)
    });
    reachable(positions.collect(), |value, next| {
        next.extend(value.operands().filter(|x| x.is_instruction() && !x.is(Opcode::Alloca)));
    })
}
