//! Chooses the results to send, so that each GPU gains.
//!
//! An old varying goes only once all its uses have, so the uses that share varyings are weighed together. The search
//! starts with all of them moved as far as they can, and takes back what does not pay.

use lunargoo_gla::{Cfg, Opcode, Value, reachable, trace_lane};
use lunargoo_lang::Op;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Pair;
use super::movable::{Movable, only_moves_lanes};
use crate::analysis::cost::{self, Gpu};
use crate::analysis::lanes;

/// What a vertex counts for, beside a pixel. Most meshes have far more pixels to a vertex than this.
const VERTEX_SHARE: f32 = 0.25;
/// What work counts for if only some pixels reach it.
const BRANCH_SHARE: f32 = 0.5;
/// A smaller gain is within the model's error.
const LEAST_GAIN: f32 = 0.25;
/// No target has room for this many, and the search takes time in their square.
const MAX_RESULTS: usize = 48;

/// A matrix has one, which stands for all of it.
type Lane<'s> = (Value<'s>, u32);

/// At most `room` results, each with the lanes of it that are needed.
pub fn results<'s>(pair: &Pair<'s>, movable: &Movable<'s>, mut room: usize) -> Vec<(Value<'s>, Vec<u32>)> {
    let (weigher, mut all) = (Weigher::new(pair, movable), Vec::new());
    for uses in weigher.groups() {
        let chosen = weigher.search(&uses, room);
        let live = weigher.live(&uses, &chosen);
        room -= chosen.len();
        all.extend(chosen.into_iter().map(|value| (value, (0..4).filter(|&at| live.contains(&(value, at))).collect())));
    }
    all
}

struct Weigher<'a, 's> {
    pair: &'a Pair<'s>,
    movable: &'a Movable<'s>,
    gpus: Vec<Gpu>,
    /// What each GPU pays for a value at each pixel and at each vertex.
    prices: FxHashMap<Value<'s>, Vec<[f32; 2]>>,
}

impl<'a, 's> Weigher<'a, 's> {
    fn new(pair: &'a Pair<'s>, movable: &'a Movable<'s>) -> Self {
        let (shader, gpus) = (pair.fragment, pair.settings.gpus.clone());
        let cfg = Cfg::new(shader.main());
        let ends = Vec::from_iter(cfg.nodes().filter(|&node| cfg.blocks[node].terminator().is(Opcode::Return)));
        // An input stays whatever moves, if another function reads it, or an interpolation, or a run-time index.
        let stays = |root: Value<'s>| root.users().any(|user| movable.carried(user).is_none());
        let prices = |value: Value<'s>| {
            let always_runs = cfg.node_of(value).is_some_and(|node| ends.iter().all(|&end| cfg.dominates(node, end)));
            let price = |gpu: Gpu| match (shader.access(value), movable.carried(value)) {
                (Some(access), Some(_)) if !stays(access.root) => {
                    let all = gpu.model().varying * access.ty().size() as f32;
                    [all, all]
                }
                (None, _) => {
                    let precision = movable.precisions.of(value).or(shader.header.ceiling);
                    [cost::price(shader, gpu, value, precision); 2]
                }
                _ => [0.0; 2],
            };
            let share = if always_runs { 1.0 } else { BRANCH_SHARE };
            (value, gpus.iter().map(|&gpu| price(gpu)).map(|[pixel, vertex]| [pixel * share, vertex]).collect())
        };
        let prices = movable.values.iter().copied().map(prices).collect();
        Self { pair, movable, gpus, prices }
    }

    /// Past swizzles and casts of precision, if it is made from varyings.
    fn origin(&self, value: Value<'s>, lane: u32) -> Option<Lane<'s>> {
        let (source, lane) = trace_lane(value, lane)?;
        match self.pair.fragment.is_call_of(source, Op::At) {
            true => self.origin(source.operand(0), lane),
            false => self.movable.carried(source).map(|_| (source, lane)),
        }
    }

    /// What one lane of an instruction is made from.
    fn operands(&self, (value, lane): Lane<'s>) -> impl Iterator<Item = Lane<'s>> {
        let is_per_lane = lanes::is_per_lane(self.pair.fragment, value);
        value.operands().flat_map(move |operand| {
            let lanes = if is_per_lane && operand.ty().is_vector() { lane..lane + 1 } else { 0..operand.ty().lanes() };
            lanes.filter_map(move |lane| self.origin(operand, lane))
        })
    }

    /// The lanes that the rest of the shader takes, in groups that share no varying.
    fn groups(&self) -> Vec<Vec<Lane<'s>>> {
        let shader = self.pair.fragment;
        let instructions = shader.main().instructions();
        let (demanded, mut groups) = (lanes::demanded(shader, &instructions), Vec::<(u64, Vec<Lane>)>::new());
        let is_outside = |&user: &Value<'s>| {
            self.movable.carried(user).is_none() && !only_moves_lanes(user) && !shader.is_call_of(user, Op::At)
        };
        for user in instructions.into_iter().filter(is_outside) {
            let mask = if lanes::is_per_lane(shader, user) { demanded.get(&user).copied().unwrap_or(0) } else { 1 };
            for used in lanes::lanes_in(mask, 4).flat_map(|lane| self.operands((user, lane))) {
                let own = self.movable.carried(used.0).map_or(0, |carried| carried.varyings);
                let met: Vec<_> = groups.extract_if(.., |group| group.0 & own != 0).collect();
                let mut joined = met.into_iter().fold((own, Vec::new()), |mut all, (varyings, uses)| {
                    all.1.extend(uses);
                    (all.0 | varyings, all.1)
                });
                joined.1.push(used);
                groups.push(joined);
            }
        }
        groups.into_iter().map(|group| group.1).collect()
    }

    /// What the fragment shader still needs once `sent` are varyings.
    fn live(&self, uses: &[Lane<'s>], sent: &[Value<'s>]) -> FxHashSet<Lane<'s>> {
        reachable(uses.to_vec(), |lane, next| {
            if !sent.contains(&lane.0) {
                next.extend(self.operands(lane));
            }
        })
    }

    /// For each GPU, in instructions to a pixel.
    fn costs(&self, uses: &[Lane<'s>], sent: &[Value<'s>]) -> Vec<f32> {
        let (shader, live) = (self.pair.fragment, self.live(uses, sent));
        let moved =
            reachable(sent.to_vec(), |value, next| next.extend(value.operands().filter(|x| x.is_instruction())));
        let mut costs = vec![0.0; self.gpus.len()];
        // In the order of the code, so that the sums round alike on every run.
        for &value in &self.movable.values {
            let (width, is_load) = (value.ty().lanes(), shader.is_call_of(value, Op::Load));
            let count = (0..width).filter(|&lane| live.contains(&(value, lane))).count() as f32;
            let is_split = is_load || lanes::is_per_lane(shader, value);
            let kept = if is_split { count / width as f32 } else { count.min(1.0) };
            for ((cost, gpu), [pixel, vertex]) in costs.iter_mut().zip(&self.gpus).zip(&self.prices[&value]) {
                // The vertex shader pays for a varying too, by writing it.
                *cost += match () {
                    () if sent.contains(&value) => count * gpu.model().varying * (1.0 + VERTEX_SHARE),
                    () if is_load => kept * (pixel + vertex * VERTEX_SHARE),
                    () => kept * pixel,
                };
                *cost += if moved.contains(&value) && !is_load { vertex * VERTEX_SHARE } else { 0.0 };
            }
        }
        costs
    }

    /// About how many varyings the fragment shader still reads.
    fn vectors(&self, uses: &[Lane<'s>], sent: &[Value<'s>]) -> usize {
        let (new, old): (Vec<_>, Vec<_>) = self.live(uses, sent).into_iter().partition(|lane| sent.contains(&lane.0));
        let loads = old.into_iter().map(|lane| lane.0).filter(|&value| self.pair.fragment.is_call_of(value, Op::Load));
        FxHashSet::from_iter(loads).len() + new.len().div_ceil(4)
    }

    /// Those of `values` that may be sent, and that are needed if all of them are.
    fn tidied(&self, uses: &[Lane<'s>], values: impl Iterator<Item = Value<'s>>) -> Vec<Value<'s>> {
        let mut seen = FxHashSet::default();
        let mut sent = Vec::from_iter(values.filter(|&value| self.movable.may_send(value) && seen.insert(value)));
        let live = self.live(uses, &sent);
        sent.retain(|&value| (0..4).any(|lane| live.contains(&(value, lane))));
        sent
    }

    fn search(&self, uses: &[Lane<'s>], room: usize) -> Vec<Value<'s>> {
        let mut sent = self.tidied(uses, uses.iter().map(|lane| lane.0));
        if sent.is_empty() || sent.len() > MAX_RESULTS {
            return Vec::new();
        }
        let (before, vectors) = (self.costs(uses, &[]), self.vectors(uses, &[]));
        let gain = |sent: &[Value<'s>]| {
            let further = self.vectors(uses, sent).saturating_sub(vectors) as f32;
            let gains = before.iter().zip(self.costs(uses, sent)).zip(&self.gpus);
            let gains = gains.map(|((old, new), &gpu)| old - new - further * gpu.model().further_varying);
            gains.fold(f32::INFINITY, f32::min)
        };
        // A step that loses may lead to one that gains, so each is taken, and the best on the way is kept.
        let mut best = (LEAST_GAIN, Vec::new());
        for _ in 0..2 * MAX_RESULTS {
            let own = gain(&sent);
            if own > best.0 && sent.len() <= room {
                best = (own, sent.clone());
            }
            let steps = sent.iter().flat_map(|&value| {
                let others = sent.iter().copied().filter(move |&other| other != value);
                let operands = (0..value.ty().lanes()).flat_map(|lane| self.operands((value, lane))).map(|lane| lane.0);
                [self.tidied(uses, others.clone().chain(operands)), self.tidied(uses, others)]
            });
            let rated = steps.filter(|step| !step.is_empty()).map(|step| (gain(&step), step));
            let Some((_, next)) = rated.reduce(|a, b| if b.0 > a.0 { b } else { a }) else { break };
            sent = next;
        }
        best.1
    }
}
