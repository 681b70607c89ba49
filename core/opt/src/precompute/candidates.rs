//! The values that could become uniforms, and what each would save.

use lunargoo_gla::{Cfg, Value};
use lunargoo_lang::{Op, Precision, Type};
use lunargoo_precomputation::{Node, Step};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Magnified;
use super::hosted::Hosted;
use super::magnified::only_moves;
use crate::analysis::cost::{self, Gpu};
use crate::analysis::lanes;
use crate::analysis::precision::Precisions;
use crate::passes::Settings;

/// What a loop is taken to run, up to this depth.
const TRIPS: f32 = 8.0;
const MAX_DEPTH: u32 = 3;
/// A driver's preamble runs once a draw. This is what that counts for beside one invocation's work.
const PREAMBLE_SHARE: f32 = 1.0 / 64.0;
/// Setting one lane of a uniform, beside one instruction of a preamble.
const UPLOAD: f32 = 2.0;

/// A value that the host could compute, and that something reads which it could not.
pub struct Candidate<'s> {
    pub value: Value<'s>,
    pub ty: Type,
    pub precision: Option<Precision>,
    pub lanes: Vec<Lane>,
    /// Each user, and which of its operands.
    pub uses: Vec<(Value<'s>, u32)>,
    /// It is, or is made of, arithmetic that a position, `precise` or `invariant` reaches. So it moves whatever it saves.
    pub is_exact: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Lane {
    Stored(Node),
    /// The shader can write it out.
    Constant(Node),
    Unread,
}

impl Candidate<'_> {
    /// Each once.
    pub fn stored(&self) -> Vec<Node> {
        let stored =
            self.lanes.iter().filter_map(|lane| if let &Lane::Stored(node) = lane { Some(node) } else { None });
        let mut seen = FxHashSet::default();
        stored.filter(|&node| seen.insert(node)).collect()
    }
}

/// A value's share of all the work that leads to it.
#[derive(Clone, Default)]
struct Worth {
    /// For each GPU.
    prices: Vec<f32>,
    is_exact: bool,
}

/// Those that save most for their size come first.
pub fn find<'s>(hosted: &Hosted<'_, 's>, magnified: &Magnified, settings: &Settings) -> Vec<Candidate<'s>> {
    let (shader, gpus) = (hosted.steps.b.shader, Vec::from_iter(settings.gpus()));
    let (demanded, steps) = (lanes::demanded_in(shader), hosted.steps.writer.written().steps());
    let mut found = Vec::new();
    for function in shader.functions() {
        let (cfg, precisions) = (Cfg::new(function), Precisions::infer(shader, function));
        let mut shares: FxHashMap<Value, Worth> = FxHashMap::default();
        for value in cfg.instructions() {
            let (Some(nodes), Some(ty)) = (hosted.get(value), shader.glsl_type(value.ty())) else { continue };
            let trips = TRIPS.powi(cfg.node_of(value).map_or(0, |node| cfg.depth(node)).min(MAX_DEPTH) as i32);
            // At the highest precision, so that settings which differ only in that choose alike.
            let price = |&gpu: &Gpu| match shader.op(value) {
                Some(Op::Load) => gpu.model().uniform * nodes.len() as f32,
                _ if value.is_phi() => nodes.len() as f32 * trips,
                _ => cost::price(shader, gpu, value, None) * trips,
            };
            let mut worth = Worth { prices: gpus.iter().map(price).collect(), is_exact: shader.is_exact(value) };
            for share in value.operands().filter_map(|operand| shares.get(&operand)) {
                worth.prices.iter_mut().zip(&share.prices).for_each(|(sum, price)| *sum += price);
                worth.is_exact |= share.is_exact && only_moves(shader, value);
            }
            let users = value.users().count().max(1) as f32;
            shares.insert(value, Worth { prices: worth.prices.iter().map(|price| price / users).collect(), ..worth });

            let mut uses = value.uses();
            uses.retain(|&(user, _)| hosted.get(user).is_none() && hosted.may_read(magnified, user, value));
            let lane = |(index, &node): (usize, &Node)| match (&steps[node].1, demanded.get(&value)) {
                (_, Some(mask)) if mask >> index & 1 == 0 => Lane::Unread,
                (&Step::Constant(bits), _) if !ty.is_float() || f32::from_bits(bits).is_finite() => {
                    Lane::Constant(node)
                }
                _ => Lane::Stored(node),
            };
            let lanes = nodes.iter().enumerate().map(lane).collect();
            let precision = precisions.of(value).or(shader.header.ceiling).filter(|_| ty.takes_precision());
            let candidate = Candidate { value, ty, precision, lanes, uses, is_exact: worth.is_exact };
            let stored = candidate.stored();
            if candidate.uses.is_empty() || !stored.iter().any(|&node| computes(hosted, node)) {
                continue;
            }
            // A bool must still be tested.
            let (size, test) = (stored.len() as f32, f32::from(u8::from(candidate.ty.is_bool())));
            let gain = |(gpu, price): (&Gpu, &f32)| match gpu.model() {
                model if model.has_preamble => (price - size * UPLOAD).max(0.0) * PREAMBLE_SHARE,
                model => price - size * (model.uniform + test),
            };
            let gains: Vec<f32> = gpus.iter().zip(&worth.prices).map(gain).collect();
            let total: f32 = gains.iter().sum();
            if candidate.is_exact || (total > 0.0 && gains.iter().all(|&gain| gain >= 0.0)) {
                found.push((if candidate.is_exact { 0.0 } else { total / size }, candidate));
            }
        }
    }
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    found.into_iter().map(|(_, candidate)| candidate).collect()
}

/// Whether it is more than an input, or one with a sign that any instruction gives it for free.
fn computes(hosted: &Hosted, node: Node) -> bool {
    use lunargoo_precomputation::Operation::{Abs, Negate};
    let steps = hosted.steps.writer.written().steps();
    match &steps[node].1 {
        Step::Apply(Abs | Negate, operands) => matches!(steps[operands[0]].1, Step::Apply(..)),
        step => matches!(step, Step::Apply(..)),
    }
}
