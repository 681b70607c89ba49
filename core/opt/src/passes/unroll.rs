//! Chooses the loops to unroll in full, and marks them for LLVM.
//!
//! LLVM cannot count trips through `gla.*` calls, so a chosen loop gets a plain counter of its own.

use lunargoo_gla::{Block, Cfg, IntPredicate, Loop, Opcode, Shader, Value};
use lunargoo_lang::{Effects, LoopHint, Op, Storage};
use rustc_hash::FxHashSet;

use super::fast_math::FastMath;
use super::{Level, Session, licm, loop_markers, mem2reg, peel};
use crate::analysis::cost::{self, Prices};
use crate::analysis::fragile::Need;
use crate::analysis::rate::{Rate, Rates};
use crate::analysis::trips::{self, Bound};

const MAX_TRIPS: u32 = 64;
/// How large the copies of a body may be in all. It is worth this much to turn an array into plain values, which drivers
/// keep in registers.
const MAX_SIZE: u32 = 160;
/// How much text it is worth to save one instruction in each trip.
const SIZE_PER_INSTRUCTION: f32 = 6.0;
/// The same two, where the copies let work on uniforms move to the host. No driver can do that for itself.
const MAX_PRECOMPUTED_SIZE: u32 = 1000;
const SIZE_PER_PRECOMPUTED: f32 = 24.0;
/// For a loop that asks to be unrolled. A larger one hands the hint on to the driver.
const MAX_HINTED_SIZE: u32 = 1000;
/// See [`peel`].
const MAX_LOOPS_FOR_LLVM: usize = 32;

pub(super) fn choose(s: &Session, function: Value) -> bool {
    let cfg = Cfg::new(function);
    let fast_math = FastMath::new(s, function);
    let bound_of = |(index, of): (usize, &Loop)| {
        let is_innermost = of.nodes.iter().all(|&node| cfg.loop_of[node] == Some(index));
        let bound = is_innermost.then(|| trips::bound(s.shader, &cfg, of, MAX_TRIPS)).flatten();
        bound
            .filter(|bound| pays(s, &cfg, of, bound))
            .filter(|bound| bound.trips <= 1 || !would_change_bits(s.shader, &cfg, of, &fast_math))
    };
    mark(s, &cfg, cfg.loops.iter().enumerate().map(bound_of).collect())
}

/// Whatever their size. Nothing is copied that will run, so they may hold other loops.
pub(super) fn choose_single_trips(s: &Session, function: Value) -> bool {
    let cfg = Cfg::new(function);
    let bound_of = |of: &Loop| trips::bound(s.shader, &cfg, of, 1).filter(|bound| runs_once(&cfg, of, bound));
    mark(s, &cfg, cfg.loops.iter().map(bound_of).collect())
}

/// LLVM makes a flag of a counter that only goes from 0 to 1. A driver would then not see the bound, and llvmpipe runs
/// such a loop wrongly.
pub(super) fn restore_counters(s: &Session, function: Value) -> bool {
    let cfg = Cfg::new(function);
    let flagged = |of: &Loop| {
        let header = cfg.blocks[of.header];
        let is_flag =
            |value: Value| value.is_phi() && value.block() == header && value.operands().all(Value::is_constant);
        let is_test = |test: Value| is_flag(test) || test.operands().any(is_flag);
        let bound = header.phis().into_iter().any(is_flag).then(|| trips::bound(s.shader, &cfg, of, 1))??;
        is_test(bound.branch.operand(0)).then_some(bound)
    };
    let bounds: Vec<_> = cfg.loops.iter().filter_map(|of| Some((of, flagged(of)?))).collect();
    bounds.iter().for_each(|(of, bound)| count_plainly(s, &cfg, of, bound));
    !bounds.is_empty()
}

/// LLVM leaves a phi for each value that outlives a loop, markers among them. At `-O0` nothing else would drop those.
pub(super) fn tidy(_: &Session, function: Value) -> bool {
    function.remove_unreachable_blocks();
    mem2reg::drop_needless(function.blocks().flat_map(Block::phis).collect());
    true
}

/// A test that fails on the second trip must come before the body, or that runs twice.
fn runs_once(cfg: &Cfg, of: &Loop, bound: &Bound) -> bool {
    let only_tests =
        |node: usize| cfg.successors[node].iter().any(|&to| !of.contains(to)) && !of.latches.contains(&node);
    let last = cfg.node_of(bound.branch).expect("it is in the loop");
    bound.trips == 0 || of.nodes.iter().take_while(|&&node| node <= last).all(|&node| only_tests(node))
}

/// All are chosen before any is changed, since a change frees instructions that the analyses know.
fn mark(s: &Session, cfg: &Cfg, bounds: Vec<Option<Bound>>) -> bool {
    let (chosen, mut has_peeled) = (bounds.iter().flatten().count(), false);
    for (index, (of, bound)) in cfg.loops.iter().zip(bounds).enumerate() {
        if let Some(bound) = &bound {
            loop_markers::remove(s.shader, cfg, of);
            let is_innermost = of.nodes.iter().all(|&node| cfg.loop_of[node] == Some(index));
            if cfg.loops.len() > MAX_LOOPS_FOR_LLVM && is_innermost && cfg.exits(of).len() == 1 {
                peel::every_trip(s, cfg, of, bound);
                has_peeled = true;
                continue;
            }
            count_plainly(s, cfg, of, bound);
        }
        let property = match bound {
            None => "llvm.loop.unroll.disable",
            // LLVM may first join a `break` to the loop's test. It then has only a bound, which `full` does not take.
            Some(_) if cfg.exits(of).len() > 1 => "llvm.loop.unroll.enable",
            Some(_) => "llvm.loop.unroll.full",
        };
        of.latches.iter().for_each(|&latch| cfg.blocks[latch].terminator().set_loop_property(property));
    }
    if has_peeled {
        cfg.blocks[0].function().remove_unreachable_blocks();
    }
    chosen > 0
}

fn pays<'c>(s: &Session<'c>, cfg: &Cfg<'c>, of: &Loop, bound: &Bound) -> bool {
    let (shader, body) = (s.shader, cfg.instructions_in(of));
    // The copies would share what follows an exit, and their invocations would meet there too soon.
    let has_merge = body.iter().any(|&i| shader.is_call_of(i, Op::Loop) && i.is_used());
    if cfg.exits(of).len() > 1 && (has_merge || bound.trips > 2) {
        return false;
    }
    let indexes_private_array = |&i: &Value| {
        let access =
            shader.access(i).filter(|access| matches!(access.variable.storage, Storage::Local | Storage::Private));
        access.is_some_and(|access| access.constant_path().is_none()) || shader.is_call_of(i, Op::Index)
    };
    // The marker, the test, its branch and the step all go.
    const OVERHEAD: u32 = 5;
    // The copies share what every trip computes alike, and it would have been hoisted otherwise.
    let is_on_every_trip = |&i: &Value| cfg.node_of(i).is_some_and(|node| cfg.dominates(node, of.latches[0]));
    let invariants: FxHashSet<Value> = licm::invariants(shader, cfg, of).into_iter().filter(is_on_every_trip).collect();
    let copied = body.iter().filter(|i| !invariants.contains(i));
    let size = copied.map(|&i| cost::size(shader, i)).sum::<u32>().saturating_sub(OVERHEAD).max(1);
    let size = size * bound.trips;
    match shader.loop_hint(cfg.blocks[of.header]) {
        Some(LoopHint::DontUnroll) => return bound.trips <= 1,
        Some(LoopHint::Unroll) if size <= MAX_HINTED_SIZE && s.settings.level != Level::Size => return true,
        _ => {}
    }
    bound.trips <= 1
        || (size <= MAX_SIZE && (body.iter().any(indexes_private_array) || is_worth_its_text(s, cfg, of, size)))
        || (s.settings.precomputes
            && size <= MAX_PRECOMPUTED_SIZE
            && frees_uniform_work(s, cfg, of, size / bound.trips))
}

/// The host has no index, so what a trip computes from `lights[i]` alone can move only once `i` is a constant.
fn frees_uniform_work<'c>(s: &Session<'c>, cfg: &Cfg<'c>, of: &Loop, size_of_trip: u32) -> bool {
    let (shader, all) = (s.shader, cfg.instructions());
    let counter = Vec::from_iter(trips::counter(shader, cfg, of).map(|counter| counter.phi));
    let [rolled, unrolled] = [&[][..], &counter].map(|constants| Rates::within(shader, &all, constants));
    let is_freed = |&i: &Value| {
        i.ty().is_float() && shader.access(i).is_none() && unrolled.of(i) == Rate::Draw && rolled.of(i) > Rate::Draw
    };
    let (freed, prices) =
        (Vec::from_iter(cfg.instructions_in(of).into_iter().filter(is_freed)), Prices::within(shader, &[], &[]));
    s.settings.level != Level::Size
        && s.wins(|model| {
            let earned = prices.of(model, freed.iter().copied()) / model.plain * SIZE_PER_PRECOMPUTED;
            if model.has_preamble { 0.0 } else { earned - size_of_trip as f32 }
        })
}

/// Each trip saves its branch, and all that is computed from the counter alone.
fn is_worth_its_text<'c>(s: &Session<'c>, cfg: &Cfg<'c>, of: &Loop, size: u32) -> bool {
    let counter = Vec::from_iter(trips::counter(s.shader, cfg, of).map(|counter| counter.phi));
    let body = cfg.instructions_in(of);
    let [rolled, unrolled] = [&[][..], &counter].map(|constants| Prices::within(s.shader, &body, constants));
    s.wins(|model| {
        let saved = model.branch + rolled.of(model, body.iter().copied()) - unrolled.of(model, body.iter().copied());
        saved / model.plain * SIZE_PER_INSTRUCTION - size as f32
    })
}

/// `fract(sin(float(i)) * 43758.5)` shows every bit of the device's own sine. Once the counter is a constant, a
/// compiler folds such a function in another way. And whether exact arithmetic is unrolled must not depend on what
/// else the loop does, since that differs between two shaders that are to agree.
fn would_change_bits(shader: &Shader, cfg: &Cfg, of: &Loop, fast_math: &FastMath) -> bool {
    let (mut known, entry) = (FxHashSet::default(), cfg.entry_of(of));
    let least = if fast_math.is_fast() { Need::Stepped } else { Need::Fragile };
    let is_approximate = |op: Op| op.info().effects == Effects::Pure && op.info().fold.is_some() && !op.info().is_exact;
    cfg.instructions_in(of).into_iter().any(|i| {
        let folds = match i.is_phi() && i.block() == cfg.blocks[of.header] {
            true => entry.and_then(|entry| i.incoming_from(entry)).is_some_and(Value::is_constant),
            false => shader.access(i).is_none() && i.operands().all(|x| x.is_constant() || known.contains(&x)),
        };
        let is_refolded = folds && known.insert(i) && i.ty().is_float() && shader.op(i).is_some_and(is_approximate);
        (is_refolded && fast_math.need(i) >= least) || shader.is_exact(i)
    })
}

fn count_plainly(s: &Session, cfg: &Cfg, of: &Loop, bound: &Bound) {
    let (b, header, latch) = (&s.b, cfg.blocks[of.header], cfg.blocks[of.latches[0]]);
    b.move_before(header.start());
    let counter = b.phi(b.index(0).ty());
    b.move_before(latch.terminator());
    let next = b.binary(Opcode::Add, counter, b.index(1));
    for &from in &cfg.predecessors[of.header] {
        counter.add_incoming(if of.contains(from) { next } else { b.index(0) }, cfg.blocks[from]);
    }
    b.move_before(bound.branch);
    let predicate = if bound.leaves_on { IntPredicate::EQ } else { IntPredicate::NE };
    bound.branch.set_operand(0, b.int_compare(predicate, counter, b.index(bound.trips)));
}
