//! Makes an output and the input that reads it alike in what the source let differ, and the target does not.
//!
//! | Differs | Becomes |
//! | --- | --- |
//! | interpolation | that of the fragment shader, which alone has an effect |
//! | `invariant` | that of the output |
//! | the lanes of a vector, from Vulkan | those of the output |

use lunargoo_lang::{Api, Keyword, LayoutName, Op, Qualifiers, Site, Stage, Storage, Target, Type, Variable, feature};
use lunargoo_tree::{Expr, Kind, Tree};

use crate::edit::{edit_members, in_arrays_of};
use crate::{Lowering, Transform};

pub const AGREE_VARYINGS: Transform = Transform::of_program(
    "agree-varyings",
    |target| (target.is_named() && target.api != Api::Vulkan) || !target.is_glsl(),
    agree,
);

fn agree(stages: &mut [Lowering<'_>]) {
    let graphics = stages.partition_point(|stage| stage.tree.header.stage != Stage::Compute);
    let stages = &mut stages[..graphics];
    for index in 1..stages.len() {
        let ([.., producer], [consumer, ..]) = stages.split_at_mut(index) else { continue };
        for input in varyings(consumer.tree, Storage::In) {
            let read = &consumer.tree.globals[input].variable;
            let feeds = |&output: &usize| is_match(&producer.tree.globals[output].variable, read);
            if let Some(output) = varyings(producer.tree, Storage::Out).into_iter().find(feeds) {
                agree_on_qualifiers(producer, output, consumer, input);
                agree_on_lanes(
                    producer.tree.globals[output].variable.of_one_vertex(producer.tree.header.stage),
                    consumer,
                    input,
                );
            }
        }
    }
    stages.first_mut().into_iter().for_each(doubt_interpolation);
    stages.last_mut().into_iter().for_each(refuse_lone_invariance);
}

fn varyings(tree: &Tree, storage: Storage) -> Vec<usize> {
    let is_wanted = |variable: &Variable| variable.storage == storage && variable.is_varying(tree.header.stage);
    (0..tree.globals.len()).filter(|&index| is_wanted(&tree.globals[index].variable)).collect()
}

fn is_match(output: &Variable, input: &Variable) -> bool {
    let place = |own: &Variable| {
        Some((own.qualifiers.number(LayoutName::Location)?, own.qualifiers.number(LayoutName::Component).unwrap_or(0)))
    };
    place(output).zip(place(input)).map_or(output.visible_name() == input.visible_name(), |(there, here)| there == here)
}

fn interpolates(keyword: Keyword) -> bool {
    matches!(keyword, Keyword::Smooth | Keyword::Flat | Keyword::NoPerspective | Keyword::Centroid | Keyword::Sample)
}

/// Gives the variable `global`, and each member of a block, the keywords of `model` that `is_copied` picks.
fn copy_keywords(model: &Variable, tree: &mut Tree, global: usize, is_copied: fn(Keyword) -> bool) {
    let copy = |from: &Qualifiers, to: &mut Qualifiers| {
        to.keywords.retain(|&keyword| !is_copied(keyword));
        from.keywords.iter().filter(|&&keyword| is_copied(keyword)).for_each(|&keyword| to.add(keyword));
    };
    copy(&model.qualifiers, &mut tree.globals[global].variable.qualifiers);
    if let Some((from, key)) = model.block().zip(tree.globals[global].variable.block().map(|own| own.key.clone())) {
        edit_members(tree, &key, |member| {
            let namesake = from.members.iter().find(|other| other.name == member.name);
            namesake.inspect(|other| copy(&other.qualifiers, &mut member.qualifiers));
        });
    }
}

fn agree_on_qualifiers(producer: &mut Lowering<'_>, output: usize, consumer: &mut Lowering<'_>, input: usize) {
    let (written, target) = (producer.tree.globals[output].variable.clone(), consumer.needs.target);
    if consumer.tree.header.stage == Stage::Fragment {
        copy_keywords(&consumer.tree.globals[input].variable, producer.tree, output, interpolates);
    } else if !target.has(feature::INTERPOLATION_ON_ONE_SIDE) {
        copy_keywords(&written, consumer.tree, input, interpolates);
    }
    if !target.has(feature::INVARIANT_ON_ONE_SIDE) && lets_invariance_differ(producer.tree, target) {
        copy_keywords(&written, consumer.tree, input, |keyword| keyword == Keyword::Invariant);
        if producer.tree.header.invariant_all {
            producer.tree.globals[output].variable.qualifiers.add(Keyword::Invariant);
            consumer.tree.globals[input].variable.qualifiers.add(Keyword::Invariant);
        }
    }
}

fn lets_invariance_differ(tree: &Tree, target: &Target) -> bool {
    target.leaves_vulkan() || tree.header.version.has(feature::INVARIANT_ON_ONE_SIDE)
}

fn agree_on_lanes(written: Type, Lowering { tree, needs, error, .. }: &mut Lowering<'_>, input: usize) {
    let variable = &mut tree.globals[input].variable;
    let read = variable.of_one_vertex(tree.header.stage);
    // Stages that are each valid for OpenGL too have been read as that.
    let may_be_vulkans = needs.target.leaves_vulkan() || variable.qualifiers.states(LayoutName::Location);
    if !may_be_vulkans || written == read || variable.block().is_some() {
        return;
    }
    if read != written.with_lanes(read.lanes()) || read.lanes() > written.lanes() {
        let message = format!("`{}` is a `{read}`, but the stage before writes a `{written}` there", variable.name);
        if needs.target.leaves_vulkan() {
            error.get_or_insert(Site::Declaration(needs.source_name(&variable.name)).error(message));
        }
        return;
    }
    variable.ty = in_arrays_of(&variable.ty, &written);
    let whole = tree.global(input);
    tree.rewrite_expressions(&mut |expr| {
        let wide = match &expr.operands[..] {
            [narrow, ..] if is_interpolation(expr) && narrow.root().kind == whole.kind => return swizzle_last(expr),
            [] if expr.kind == whole.kind => whole.clone(),
            [array, index] if expr.kind == Kind::Index && array.kind == whole.kind => whole.element(index.clone()),
            _ => return,
        };
        let lanes = Kind::Swizzle((0..read.lanes()).collect());
        *expr = if wide.ty == written { Expr::new(lanes, read.clone(), wide.precision, vec![wide]) } else { wide };
    });
}

fn is_interpolation(expr: &Expr) -> bool {
    matches!(expr.op(), Some(Op::InterpolateAtCentroid | Op::InterpolateAtSample | Op::InterpolateAtOffset))
}

/// `interpolateAtCentroid(v.xy)` becomes `interpolateAtCentroid(v).xy`, since ES takes only a whole input there.
fn swizzle_last(call: &mut Expr) {
    if matches!(call.operands[0].kind, Kind::Swizzle(_)) {
        let (mut swizzle, mut inner) = (call.operands[0].clone(), call.clone());
        inner.operands[0] = swizzle.operands.remove(0);
        inner.ty = inner.operands[0].ty.clone();
        swizzle_last(&mut inner);
        *call = Expr { operands: vec![inner], ..swizzle };
    }
}

/// A driver refuses the pair if the other side differs, and most sources say the same on both, so it is only a warning.
fn doubt_interpolation(Lowering { tree, needs, .. }: &mut Lowering<'_>) {
    let (target, header) = (needs.target, &tree.header);
    let could_differ = target.leaves_vulkan() || header.version.has(feature::INTERPOLATION_ON_ONE_SIDE);
    let is_known = target.neighbours_declare_alike || target.has(feature::INTERPOLATION_ON_ONE_SIDE);
    for input in varyings(tree, Storage::In).into_iter().filter(|_| could_differ && !is_known) {
        let Variable { name, ty, qualifiers, .. } = &tree.globals[input].variable;
        let stated = [Keyword::Flat, Keyword::NoPerspective].into_iter().find(|&keyword| qualifiers.has(keyword));
        if let Some(word) = stated.filter(|_| ty.is_float()).map(<&str>::from) {
            needs.warn(name, format!("the target links `{name}` only if the stage before says `{word}` too; given in one call, both would"));
        }
    }
}

/// The next stage cannot know of it, since the source need not say it there.
fn refuse_lone_invariance(Lowering { tree, needs, error, .. }: &mut Lowering<'_>) {
    let target = needs.target;
    let is_vouched_for = target.neighbours_declare_alike && !tree.header.version.is_es();
    let must_match = !target.has(feature::INVARIANT_ON_ONE_SIDE) && target.has(feature::INVARIANT);
    let mut outputs = varyings(tree, Storage::Out).into_iter().map(|output| &tree.globals[output].variable);
    let invariant = outputs.find(|output| output.qualifiers.has(Keyword::Invariant));
    if let Some(output) = invariant.filter(|_| must_match && !is_vouched_for && lets_invariance_differ(tree, target)) {
        let name = needs.source_name(&output.name);
        let message = format!(
            "the target {target} needs `{name}` to be `invariant` in the next stage too, so give both stages in one call"
        );
        error.get_or_insert(Site::Declaration(name).error(message));
    }
}
