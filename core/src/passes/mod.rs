//! The middle end: one list of passes from Top IR to Bottom IR.
//!
//! LLVM's passes are chosen one by one. Those left out on purpose would make code that a GPU runs
//! worse or that GLSL cannot say: jump threading, unswitching, rotation, hoisting and sinking of
//! common code, partial redundancy elimination, switch tables, loop idioms, closed forms of loops,
//! and the vectorisers.

mod algebra;
mod annotate;
mod bits;
mod calls;
mod exact;
mod flatten;
mod fold;
mod forward;
mod hoist;
mod inline;
mod integers;
mod joins;
mod lane_chains;
mod leeway;
mod legalise;
mod markers;
mod merge;
mod narrow;
mod outputs;
mod pins;
mod promote;
mod regroup;
mod reuse;
mod rewriter;
mod settings;
mod sink;
mod slots;
mod spelling;
mod tails;
mod uniformity;
mod unroll;
mod vectors;
mod wishes;

pub use settings::{FloatMode, Level, Optimisation, Settings};

use crate::analysis::fragile::{Needs, OutputNeeds};
use crate::diagnostic::{Diagnostic, Result};
use crate::forms::Form;
use crate::ir::{Builder, Shader, verify};
use crate::llvm::{Pass, Value};
use crate::target::Target;

/// Each level of a loop nest takes a round to unroll. Stopping early only leaves work undone.
const MAX_ROUNDS: usize = 20;

/// What every pass is given.
struct Session<'s> {
    shader: &'s Shader,
    b: Builder<'s>,
    target: &'s Target,
    settings: &'s Settings,
    needs: leeway::SharedNeeds,
}

/// Returns whether it changed the function.
type FunctionPass = fn(&Session<'_>, Value) -> bool;

/// Turns Top IR into verified Bottom IR, in place.
pub fn run(shader: &Shader, target: &Target, settings: &Settings) -> Result<()> {
    let pipeline = Pipeline::new(shader, target, settings);
    pipeline.prepare()?;
    pipeline.simplify()?;
    pipeline.finish()
}

/// [`run`] in its three steps, so that linking can come between them.
pub(crate) struct Pipeline<'s>(Session<'s>);

impl<'s> Pipeline<'s> {
    pub fn new(shader: &'s Shader, target: &'s Target, settings: &'s Settings) -> Self {
        Self(Session { shader, b: Builder::new(shader), target, settings, needs: Default::default() })
    }

    /// What this stage needs of its values, its inputs among them.
    pub fn needs(&self) -> Needs {
        Needs::find(self.0.shader, &self.0.needs.outputs.borrow())
    }

    /// Without this, any output may be fragile.
    pub fn set_output_needs(&self, outputs: OutputNeeds) {
        self.0.needs.outputs.replace(outputs);
    }

    pub fn prepare(&self) -> Result<()> {
        let s = &self.0;
        s.check("the front end")?;
        s.each("unreachable", |_, function| function.remove_unreachable_blocks())?;
        s.each("slots", slots::run)?;
        // Nothing may rewrite arithmetic before `exact` and `integers` have hidden theirs.
        calls::share(s)?;
        // A local is unset again at each call, which an inlined body no longer shows.
        s.each("promote", promote::run_on_locals)?;
        inline::run(s)?;
        s.each("unreachable", |_, function| function.remove_unreachable_blocks())?;
        s.each("promote", promote::run)?;
        s.each("lane chains", lane_chains::cut)?;
        exact::run(s);
        s.check("exact")?;
        s.each("switches", legalise::lower_missing_switches)?;
        s.each("integers", integers::hide)?;
        s.each("markers", markers::tidy)?;
        s.each("indices", flatten::join_indices).map(drop)
    }

    /// It may run again after a change.
    pub fn simplify(&self) -> Result<()> {
        if self.0.settings.level == Level::None { Ok(()) } else { simplify(&self.0) }
    }

    pub fn finish(&self) -> Result<()> {
        let s = &self.0;
        if s.target.avoids(Form::OneTripLoops) && s.each("one-trip loops", unroll::choose_single_trips)? {
            s.llvm(&[Pass::Unroll]);
            s.each("one-trip loops", unroll::tidy)?;
            // The second trip is still there, behind a test that fails.
            joins::run_guarded(s, &[Pass::SimplifyCfg]);
            self.simplify()?;
        }
        if s.settings.level != Level::None {
            polish(s)?;
        }
        if s.target.is_named() {
            s.llvm(&[Pass::Adce]);
            crate::retarget::rewrite_code(&s.b, s.target)?;
            s.check("retarget")?;
        }
        wishes::grant(s)?;
        s.each("legalise", legalise::run)?;
        legalise::check_names(s)?;
        legalise::check_constructors(s)?;
        s.each("annotate", annotate::run)?;
        remove_unused_declarations(s.shader);
        verify::top(s.shader)?;
        verify::bottom(s.shader, s.target)
    }
}

/// LLVM's passes and ours take turns until nothing changes.
fn simplify(s: &Session<'_>) -> Result<()> {
    use Optimisation as O;
    use Pass::{Adce, DeleteLoops, EarlyCse, Gvn, InstCombine, Sccp, SimplifyCfg};
    let mut llvm = vec![Sccp, SimplifyCfg, DeleteLoops, EarlyCse, InstCombine, Gvn, Adce, SimplifyCfg];
    llvm.retain(|&pass| (pass != Gvn || s.settings.wants(O::Gvn)) && (pass != Adce || s.settings.wants(O::Adce)));
    inline::describe_effects(s);
    s.each_if(O::Coalesce, "outputs", outputs::run)?;
    s.each("fold", fold::run)?;
    s.each("pins", pins::run)?;
    for _ in 0..MAX_ROUNDS {
        llvm.retain(|&pass| pass != InstCombine || !has_crowded_join(s.shader));
        if uniformity::may_matter(s.shader) {
            s.each("uniformity", uniformity::mark)?;
        }
        let numbers_values = !uniformity::matters(s);
        joins::run_guarded(s, &Vec::from_iter(llvm.iter().copied().filter(|&pass| pass != Gvn || numbers_values)));
        let mut changed = s.each("fold", fold::run)?;
        changed |= s.each("pins", pins::run)?;
        changed |= s.each("integers", integers::reveal)?;
        changed |= s.each("algebra", algebra::run)?;
        changed |= s.each_if(O::Bits, "bits", bits::run)?;
        changed |= s.each("promote", promote::run)?;
        changed |= s.each_if(O::Coalesce, "outputs", outputs::run)?;
        changed |= s.each("forward", forward::run)?;
        changed |= s.each("markers", markers::tidy)?;
        changed |= s.each_if(O::Gvn, "reuse", reuse::run)?;
        changed |= s.each_if(O::Merge, "merge", merge::run)?;
        changed |= s.each_if(O::Merge, "tails", tails::run)?;
        changed |= s.each_if(O::Flatten, "flatten", flatten::run)?;
        // Products and loops are measured once they have stopped shrinking.
        if !changed && s.settings.wants(O::Reassociate) {
            changed |= s.each_if(O::LoopSums, "loop sums", regroup::run_on_loops)?;
            changed |= s.each("regroup", regroup::run)?;
        }
        if !changed && s.each_if(O::Unroll, "unroll", unroll::choose)? {
            s.llvm(&[Pass::Unroll]);
            s.each("fold", fold::run)?;
            s.each("promote", promote::run)?;
        } else if !changed {
            return Ok(());
        }
    }
    Ok(())
}

/// instcombine compares each phi with every other of its block. No GPU has registers for this many.
fn has_crowded_join(shader: &Shader) -> bool {
    const MAX_PHIS: usize = 1024;
    shader.functions().into_iter().flat_map(Value::blocks).any(|block| block.phis().len() > MAX_PHIS)
}

/// What instcombine would undo.
fn polish(s: &Session<'_>) -> Result<()> {
    use Optimisation as O;
    let share = |changed: bool| {
        if changed {
            s.llvm(&[Pass::EarlyCse, Pass::Adce]);
        }
        changed
    };
    if share(s.each("algebra", algebra::run_last)?) | share(s.each_if(O::Narrow, "narrow", narrow::run)?) {
        share(s.each_if(O::Reassociate, "regroup", regroup::run)?);
        // A loop may have served only lanes that are gone.
        if s.each("markers", markers::tidy)? {
            joins::run_guarded(s, &[Pass::DeleteLoops, Pass::SimplifyCfg]);
        }
    }
    share(
        s.each_if(O::Hoist, "hoist", hoist::run)?
            | s.each_if(O::Coalesce, "vectors", vectors::run)?
            | s.each("spelling", spelling::run)?,
    );
    s.each_if(O::Sink, "sink", sink::run).map(drop)
}

impl Session<'_> {
    fn llvm(&self, passes: &[Pass]) {
        Pass::run_all(passes, &self.shader.functions());
    }

    fn each(&self, name: &str, pass: FunctionPass) -> Result<bool> {
        self.needs.forget();
        let changed =
            self.shader.functions().into_iter().fold(false, |changed, function| pass(self, function) | changed);
        if changed {
            self.check(name)?;
        }
        Ok(changed)
    }

    fn each_if(&self, optimisation: Optimisation, name: &str, pass: FunctionPass) -> Result<bool> {
        if self.settings.wants(optimisation) { self.each(name, pass) } else { Ok(false) }
    }

    /// Debug builds verify between passes, and name the one at fault.
    fn check(&self, pass: &str) -> Result<()> {
        if !cfg!(debug_assertions) {
            return Ok(());
        }
        verify::top(self.shader).map_err(|fault| Diagnostic { message: format!("after {pass}: {fault}"), ..fault })
    }

    /// Offers each instruction in turn to `rewrite`, with the builder just before it. An
    /// instruction for which it returns a value is replaced by that.
    fn rewrite(
        &self,
        instructions: impl IntoIterator<Item = Value>,
        mut rewrite: impl FnMut(Value) -> Option<Value>,
    ) -> bool {
        let mut changed = false;
        for instruction in instructions {
            self.b.move_before(instruction);
            if let Some(new) = rewrite(instruction).filter(|&new| new != instruction) {
                instruction.replace_with(new);
                changed = true;
            }
        }
        changed
    }
}

fn remove_unused_declarations(shader: &Shader) {
    let functions = shader.module.functions().into_iter().filter(|&function| function != shader.main);
    let private =
        shader.globals().into_iter().filter(|(_, variable)| variable.storage == crate::interface::Storage::Private);
    for value in functions.rev().chain(private.map(|(global, _)| global)) {
        if !value.is_used() {
            shader.delete(value);
        }
    }
}
