//! Merely naming some built-in variables makes a fragment shader run once for each sample, so one mention must stay.

use lunargoo_lang::BuiltIn;
use lunargoo_tree::{Stmt, Tree};

use crate::Transform;

pub const KEEP_SAMPLE_SHADING: Transform =
    Transform::of_stage("keep-sample-shading", |_| true, |stage| keep_sample_shading(stage.tree));

fn keep_sample_shading(tree: &mut Tree) {
    let is_cause = |index: &usize| {
        matches!(tree.globals[*index].variable.built_in(), Some(BuiltIn::SampleId | BuiltIn::SamplePosition))
    };
    let causes: Vec<usize> = (0..tree.globals.len()).filter(is_cause).collect();
    let mention = causes
        .first()
        .filter(|_| causes.iter().all(|&cause| !tree.used_globals()[cause]))
        .map(|&cause| tree.global(cause));
    if let (Some(mention), Some(main)) = (mention, tree.functions.last_mut()) {
        main.body.insert(0, Stmt::Evaluate(mention));
    }
}
