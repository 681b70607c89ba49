//! What a transform is, and how a list of them runs on a program.

use lunargoo_lang::{Diagnostic, Needs, Result, Span, Stage, Target};
use lunargoo_tree::Tree;

use crate::origin::Origins;

/// One stage, while it is being lowered.
pub struct Lowering<'a> {
    pub tree: &'a mut Tree,
    pub needs: Needs<'a>,
    /// No transform sees a stage that has one.
    pub error: Option<Diagnostic>,
    pub(crate) origins: Origins,
}

impl<'a> Lowering<'a> {
    pub fn new(tree: &'a mut Tree, target: &'a Target) -> Self {
        Self { tree, needs: Needs::new(target), error: None, origins: Origins::default() }
    }

    /// Debug builds validate between transforms, and name the one at fault.
    fn validate(&mut self, after: &str) {
        if cfg!(debug_assertions) && self.error.is_none() {
            let fault = |rule: String| Diagnostic::fault(Span::default(), format!("after {after}: {rule}"));
            self.error = self.tree.validate().err().map(fault);
        }
    }
}

#[derive(Clone, Copy)]
pub struct Transform {
    pub name: &'static str,
    applies: Applies,
    action: Action,
}

type Applies = fn(&Target) -> bool;

#[derive(Clone, Copy)]
enum Action {
    Stage(fn(&mut Lowering<'_>)),
    Checked(fn(&mut Lowering<'_>) -> Result<()>),
    Pipeline(fn(&mut [Lowering<'_>])),
}

impl Transform {
    pub const fn of_stage(name: &'static str, applies: Applies, run: fn(&mut Lowering<'_>)) -> Self {
        Self { name, applies, action: Action::Stage(run) }
    }

    /// One that may refuse its stage.
    pub const fn checked(name: &'static str, applies: Applies, run: fn(&mut Lowering<'_>) -> Result<()>) -> Self {
        Self { name, applies, action: Action::Checked(run) }
    }

    /// One that settles what stages must agree on. It is given them in pipeline order.
    pub const fn of_program(name: &'static str, applies: Applies, run: fn(&mut [Lowering<'_>])) -> Self {
        Self { name, applies, action: Action::Pipeline(run) }
    }
}

/// Runs `transforms` in order, and leaves the warnings and the error of each stage in it.
pub fn lower(stages: &mut [Lowering<'_>], transforms: &[Transform]) {
    stages.iter_mut().for_each(|stage| stage.validate("the structurizer"));
    // A stage that stays in its own language has no part in what the others agree on.
    stages.sort_by_key(|stage| !stage.needs.target.is_named());
    let named = stages.partition_point(|stage| stage.needs.target.is_named());
    for transform in transforms {
        let applies = |stage: &Lowering<'_>| stage.error.is_none() && (transform.applies)(stage.needs.target);
        let has_failed = stages.iter().any(|stage| stage.error.is_some());
        match transform.action {
            Action::Pipeline(_) if has_failed && stages.iter().any(applies) => break,
            Action::Pipeline(run) if stages.iter().all(applies) => run(stages),
            Action::Pipeline(run) if named > 0 && stages[..named].iter().all(applies) => run(&mut stages[..named]),
            Action::Pipeline(run) => stages.chunks_mut(1).filter(|one| applies(&one[0])).for_each(run),
            Action::Stage(run) => stages.iter_mut().filter(|stage| applies(stage)).for_each(run),
            Action::Checked(run) => stages.iter_mut().filter(|s| applies(s)).for_each(|s| s.error = run(s).err()),
        }
        stages.iter_mut().filter(|stage| applies(stage)).for_each(|stage| stage.validate(transform.name));
    }
    stages.sort_by_key(|stage| stage.tree.header.stage);
}

/// The stage, if it is one of a pipeline whose others are compiled apart.
pub(crate) fn lone_stage(stages: &[Lowering<'_>]) -> Option<Stage> {
    if let [only] = stages { Some(only.tree.header.stage).filter(|&stage| stage != Stage::Compute) } else { None }
}

/// The first stage, if others must be compiled apart from these: it is alone, or no vertex shader comes before it.
pub(crate) fn partial_call(stages: &[Lowering<'_>]) -> Option<Stage> {
    let first = stages.first()?.tree.header.stage;
    lone_stage(stages).or(Some(first).filter(|first| !matches!(first, Stage::Vertex | Stage::Compute)))
}
