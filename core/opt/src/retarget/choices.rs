//! An index that the target refuses, into something small, becomes a choice between all its parts.

use lunargoo_gla::{Access, AccessKind, Builder, Cfg, Typed, Value};
use lunargoo_lang::{Op, Stage, Storage, Target, Type, feature};

use super::appendix_a::Indices;

/// A choice between more parts than this costs more than a driver that needs none should pay.
const MAX_CHOICES: u32 = 16;

pub(super) fn replace_indices(b: &Builder, target: &Target, function: Value) {
    if !target.version.is_es() {
        return;
    }
    let (shader, cfg) = (b.shader, Cfg::new(function));
    let indices = (!target.has(feature::GENERAL_LOOPS)).then(|| Indices::new(shader, &cfg));
    let refused_in = |access: &Access| match &indices {
        Some(indices) => indices.refused_in(access),
        // ES indexes an array of colour outputs only by constants, and WebGL 2 the lanes of one too.
        None if shader.header.stage == Stage::Fragment
            && access.variable.storage == Storage::Out
            && !access.variable.is_built_in() =>
        {
            (0..access.path.len()).filter(|&place| !access.path[place].is_constant()).collect()
        }
        None => Vec::new(),
    };
    for instruction in cfg.instructions() {
        b.move_before(instruction);
        if let Some(access) = shader.access(instruction) {
            let (refused, types) = (refused_in(&access), access.indexed_types());
            let places: Vec<(usize, u32)> = refused.iter().map(|&place| (place, types[place].part_count())).collect();
            let choices = places.iter().fold(1, |product: u32, place| product.saturating_mul(place.1));
            if places.is_empty() || !is_worth_choosing(choices, access.ty()) {
                continue;
            }
            match access.kind {
                AccessKind::Load => instruction.replace_with(load_any(b, &access, access.path.clone(), &places)),
                AccessKind::Store { value, mask } if !access.variable.is_built_in() => {
                    store_any(b, &access, &places, value, mask);
                    instruction.erase();
                }
                _ => {}
            }
        } else if indices.as_ref().is_some_and(|indices| indices.is_refused_index_of_value(instruction))
            && let Some(whole) = shader.callee(instruction).and_then(|callee| callee.inputs().next().cloned())
            && is_worth_choosing(whole.part_count(), &whole.part(0))
        {
            let part = |index: u32| b.extract(instruction.operand(0), index);
            instruction.replace_with(choose(b, instruction.operand(1), whole.part_count(), part));
        }
    }
}

fn is_worth_choosing(choices: u32, part: &Type) -> bool {
    (1..=MAX_CHOICES).contains(&choices) && !part.contains_opaque() && !part.contains_array()
}

/// Member by member, since WebGL has no `?:` of structs.
fn select<'c>(b: &Builder<'c>, test: Value, if_true: Value, if_false: Value) -> Value<'c> {
    let Some(ty) = b.shader.glsl_type(if_true.ty()).filter(Type::is_aggregate) else {
        return b.select(test, if_true, if_false);
    };
    let member = |index: u32| select(b, test, b.extract(if_true, index), b.extract(if_false, index));
    b.assemble(&ty, (0..ty.part_count()).map(member))
}

fn is_index<'c>(b: &Builder<'c>, index: Value<'c>, part: u32) -> Value<'c> {
    let index = Typed::new(index, Type::INT);
    b.compare(Op::Equal, &index, &index.with(b.index(part)))
}

/// The one of `count` parts that `index` names.
pub(super) fn choose<'c>(b: &Builder<'c>, index: Value<'c>, count: u32, part: impl Fn(u32) -> Value<'c>) -> Value<'c> {
    (1..count).fold(part(0), |earlier, next| select(b, is_index(b, index, next), part(next), earlier))
}

/// `places` has each place in the path to try all indices at, and how many there are.
fn load_any<'c>(b: &Builder<'c>, access: &Access, path: Vec<Value<'c>>, places: &[(usize, u32)]) -> Value<'c> {
    let Some((&(place, count), rest)) = places.split_first() else { return b.load(access.root, &path, access.ty()) };
    choose(b, path[place], count, |part| {
        let mut path = path.clone();
        path[place] = b.index(part);
        load_any(b, access, path, rest)
    })
}

fn store_any(b: &Builder, access: &Access, places: &[(usize, u32)], value: Value, mask: u32) {
    for mut choice in 0..places.iter().map(|place| place.1).product() {
        let (mut path, mut stored) = (access.path.clone(), value);
        let mut tests = Vec::new();
        for &(place, count) in places {
            tests.push(is_index(b, path[place], choice % count));
            path[place] = b.index(choice % count);
            choice /= count;
        }
        let old = b.load(access.root, &path, access.ty());
        tests.into_iter().for_each(|test| stored = select(b, test, stored, old));
        b.store(access.root, &path, &Typed::new(stored, access.ty().clone()), mask);
    }
}
