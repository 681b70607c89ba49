//! What moving each candidate would save.

use lunargoo_gla::{Cfg, Value};
use lunargoo_lang::Op;
use rustc_hash::FxHashMap;

use super::candidates::Candidate;
use super::hosted::Hosted;
use crate::analysis::cost::{self, Gpu};
use crate::passes::Settings;

/// What a loop is taken to run, up to this depth.
const TRIPS: f32 = 8.0;
const MAX_DEPTH: u32 = 3;
/// A driver's preamble runs once a draw. This is what that counts for beside one invocation's work.
const PREAMBLE_SHARE: f32 = 1.0 / 64.0;
/// Setting one lane of a uniform, beside one instruction of a preamble.
const UPLOAD: f32 = 2.0;

/// Those that gain on some GPU and lose on none, from the one that gains most for its size.
pub fn rank<'s>(hosted: &Hosted<'_, 's>, settings: &Settings, candidates: Vec<Candidate<'s>>) -> Vec<Candidate<'s>> {
    let prices: Vec<_> = settings.gpus().map(|gpu| (gpu.model(), prices(hosted, gpu))).collect();
    let mut ranked = Vec::new();
    for candidate in candidates {
        // A bool must still be tested.
        let (size, test) = (candidate.stored().len() as f32, f32::from(u8::from(candidate.ty.is_bool())));
        let gains = prices.iter().map(|(model, prices)| match prices[&candidate.value] {
            price if model.has_preamble => (price - size * UPLOAD).max(0.0) * PREAMBLE_SHARE,
            price => price - size * (model.uniform + test),
        });
        let total: f32 = gains.clone().sum();
        if total > 0.0 && gains.clone().all(|gain| gain >= 0.0) {
            ranked.push((total / size, candidate));
        }
    }
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked.into_iter().map(|(_, candidate)| candidate).collect()
}

/// Of each value, with its share of all the work that leads to it. Precision is left out, so that settings which differ
/// only in that choose alike.
fn prices<'s>(hosted: &Hosted<'_, 's>, gpu: Gpu) -> FxHashMap<Value<'s>, f32> {
    let (shader, mut prices, mut shares) = (hosted.steps.b.shader, FxHashMap::default(), FxHashMap::default());
    let is_product_that_stays = |x| shader.op(x) == Some(Op::Multiply) && hosted.get(x).is_none();
    // One product is fused with it for free.
    let is_sum_that_stays = |user| {
        matches!(shader.op(user), Some(Op::Add | Op::Subtract))
            && hosted.get(user).is_none()
            && !user.operands().any(is_product_that_stays)
    };
    for cfg in shader.functions().into_iter().map(Cfg::new) {
        for value in cfg.instructions() {
            let Some(lanes) = hosted.get(value).map(|nodes| nodes.len() as f32) else { continue };
            let trips = TRIPS.powi(cfg.node_of(value).map_or(0, |node| cfg.depth(node)).min(MAX_DEPTH) as i32);
            let own = match shader.op(value) {
                Some(Op::Load) => gpu.model().uniform * lanes,
                Some(Op::Multiply) if value.ty().is_float() && value.users().all(is_sum_that_stays) => 0.0,
                _ if value.is_phi() => lanes * trips,
                _ => cost::price(shader, gpu, value, None) * trips,
            };
            let price = own + value.operands().filter_map(|operand| shares.get(&operand)).sum::<f32>();
            prices.insert(value, price);
            shares.insert(value, price / value.users().count().max(1) as f32);
        }
    }
    prices
}
