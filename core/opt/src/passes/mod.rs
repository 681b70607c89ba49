//! The middle end: one list of passes from Top IR to Bottom IR.
//!
//! LLVM's passes are chosen one by one. Those left out on purpose would make code that a GPU runs
//! worse or that GLSL cannot say: jump threading, unswitching, rotation, hoisting and sinking of
//! common code, partial redundancy elimination, switch tables, loop idioms, closed forms of loops,
//! and the vectorisers.

mod algebra;
mod constant_fold;
mod cse_calls;
mod cse_convergent;
mod demanded_bits;
mod fast_math;
#[cfg(test)]
mod file_tests;
mod hoist_common;
mod if_conversion;
mod infer_precision;
mod inline;
mod insert_chains;
mod late_algebra;
mod legalise;
mod licm;
mod loop_markers;
mod lower;
mod mem2reg;
mod opaque_integers;
mod outputs_to_temporaries;
mod oversized;
mod peel;
mod precision_casts;
mod propagate_precise;
mod reassociate;
mod rewriter;
mod settings;
mod shrink_vectors;
mod simplify_cfg;
mod sink;
mod sink_common;
mod sink_work;
mod specialise_handles;
mod sroa;
mod store_forwarding;
pub mod tolerance;
mod uniformity;
mod unroll;
mod vectorise;

use lunargoo_gla::{Builder, Pass, Shader, Value, verify};
use lunargoo_lang::{Capabilities, Diagnostic, Form, Result, Target};
pub use settings::{FloatMode, Level, Optimisation, Settings};

use crate::analysis::cost::Model;
use crate::analysis::fragile::{Needs, OutputNeeds};

/// Each level of a loop nest takes a round to unroll. Stopping early only leaves work undone.
const MAX_ROUNDS: usize = 20;

/// What every pass is given.
struct Session<'s> {
    shader: &'s Shader,
    b: Builder<'s>,
    target: Capabilities,
    settings: &'s Settings,
    needs: fast_math::SharedNeeds,
}

/// Returns whether it changed the function.
type FunctionPass = for<'c> fn(&'c Session<'c>, Value<'c>) -> bool;

/// The passes for one stage, in three steps, so that linking can come between them.
pub(crate) struct Pipeline<'s>(Session<'s>);

impl<'s> Pipeline<'s> {
    pub fn new(shader: &'s Shader, target: Capabilities, settings: &'s Settings) -> Self {
        Self(Session { shader, b: Builder::new(shader), target, settings, needs: Default::default() })
    }

    /// What this stage needs of its values, its inputs among them.
    pub fn needs(&self) -> Needs {
        self.0.needs.find(self.0.shader)
    }

    /// Without this, any output may be fragile.
    pub fn set_output_needs(&self, outputs: OutputNeeds) {
        self.0.needs.set_outputs(outputs);
    }

    pub fn prepare(&self) -> Result<()> {
        let s = &self.0;
        s.check("the front end")?;
        s.each("unreachable", |_, function| function.remove_unreachable_blocks())?;
        s.each("mem2reg", mem2reg::run)?;
        // Nothing may rewrite arithmetic before `propagate_precise` and `opaque_integers` have hidden theirs.
        cse_calls::share(s)?;
        // A local is unset again at each call, which an inlined body no longer shows.
        s.each("sroa::run_on_locals", sroa::run_on_locals)?;
        inline::run(s)?;
        s.each("unreachable", |_, function| function.remove_unreachable_blocks())?;
        s.each("sroa", sroa::run)?;
        s.each("insert_chains::cut", insert_chains::cut)?;
        propagate_precise::run(s);
        s.check("propagate_precise")?;
        s.each("legalise::lower_missing_switches", legalise::lower_missing_switches)?;
        s.each("opaque_integers::hide", opaque_integers::hide)?;
        s.each("loop_markers::tidy", loop_markers::tidy)?;
        s.each("if_conversion::join_indices", if_conversion::join_indices).map(drop)
    }

    /// It may run again after a change.
    pub fn simplify(&self) -> Result<()> {
        if self.0.settings.level == Level::None { Ok(()) } else { simplify(&self.0) }
    }

    /// `target` is the one that the capabilities came from. Only `retarget` is given it.
    pub fn finish(&self, target: &Target) -> Result<()> {
        let s = &self.0;
        if s.target.avoids(Form::OneTripLoops) && s.each("unroll::choose_single_trips", unroll::choose_single_trips)? {
            s.llvm(&[Pass::Unroll]);
            s.each("unroll::tidy", unroll::tidy)?;
            // The second trip is still there, behind a test that fails.
            simplify_cfg::run_guarded(s, &[Pass::SimplifyCfg]);
            self.simplify()?;
        }
        if s.settings.level != Level::None {
            polish(s)?;
        }
        if target.is_named() {
            s.llvm(&[Pass::Adce]);
            crate::retarget::rewrite(&s.b, target)?;
            s.check("retarget")?;
        }
        lower::grant(s)?;
        s.each("legalise", legalise::run)?;
        legalise::check_names(s)?;
        legalise::check_constructors(s)?;
        s.each("infer_precision", infer_precision::run)?;
        tolerance::run(s);
        remove_unused_declarations(s.shader);
        verify::top(s.shader)?;
        verify::bottom(s.shader, &s.target)
    }
}

/// LLVM's passes and ours take turns until nothing changes.
fn simplify(s: &Session) -> Result<()> {
    use Optimisation as O;
    use Pass::{Adce, DeleteLoops, EarlyCse, Gvn, InstCombine, Sccp, SimplifyCfg};
    let mut llvm = vec![Sccp, SimplifyCfg, DeleteLoops, EarlyCse, InstCombine, Gvn, Adce, SimplifyCfg];
    llvm.retain(|&pass| (pass != Gvn || s.settings.wants(O::Gvn)) && (pass != Adce || s.settings.wants(O::Adce)));
    inline::describe_effects(s);
    s.each_if(O::Coalesce, "outputs_to_temporaries", outputs_to_temporaries::run)?;
    s.each("constant_fold", constant_fold::run)?;
    s.each("precision_casts", precision_casts::run)?;
    for _ in 0..MAX_ROUNDS {
        if uniformity::may_matter(s.shader) {
            s.each("uniformity::mark", uniformity::mark)?;
        }
        let numbers_values = !uniformity::matters(s);
        let passes = Vec::from_iter(llvm.iter().copied().filter(|&pass| pass != Gvn || numbers_values));
        simplify_cfg::run_guarded(s, &passes);
        let mut changed = s.each("constant_fold", constant_fold::run)?;
        changed |= s.each("precision_casts", precision_casts::run)?;
        changed |= s.each("opaque_integers::reveal", opaque_integers::reveal)?;
        changed |= s.each("algebra", algebra::run)?;
        changed |= s.each_if(O::Bits, "demanded_bits", demanded_bits::run)?;
        changed |= s.each("sroa", sroa::run)?;
        changed |= s.each_if(O::Coalesce, "outputs_to_temporaries", outputs_to_temporaries::run)?;
        changed |= s.each("store_forwarding", store_forwarding::run)?;
        changed |= s.each("loop_markers::tidy", loop_markers::tidy)?;
        changed |= s.each_if(O::Gvn, "cse_convergent", cse_convergent::run)?;
        changed |= s.each_if(O::Merge, "hoist_common", hoist_common::run)?;
        changed |= s.each_if(O::Merge, "sink_common", sink_common::run)?;
        changed |= s.each_if(O::Flatten, "if_conversion", if_conversion::run)?;
        // Products and loops are measured once they have stopped shrinking.
        if !changed && s.settings.wants(O::Reassociate) {
            changed |= s.each_if(O::LoopSums, "reassociate::run_on_loops", reassociate::run_on_loops)?;
            changed |= s.each("reassociate", reassociate::run)?;
        }
        if !changed && s.each_if(O::Unroll, "unroll::choose", unroll::choose)? {
            s.llvm(&[Pass::Unroll]);
            s.each("constant_fold", constant_fold::run)?;
            s.each("sroa", sroa::run)?;
        } else if !changed {
            return Ok(());
        }
    }
    Ok(())
}

/// What instcombine would undo.
fn polish(s: &Session) -> Result<()> {
    use Optimisation as O;
    let share = |changed: bool| {
        if changed {
            s.llvm(&[Pass::EarlyCse, Pass::Adce]);
        }
        changed
    };
    if share(s.each("algebra::run_last", algebra::run_last)?)
        | share(s.each_if(O::Narrow, "shrink_vectors", shrink_vectors::run)?)
    {
        share(s.each_if(O::Reassociate, "reassociate", reassociate::run)?);
        // A loop may have served only lanes that are gone.
        if s.each("loop_markers::tidy", loop_markers::tidy)? {
            simplify_cfg::run_guarded(s, &[Pass::DeleteLoops, Pass::SimplifyCfg]);
        }
    }
    share(
        s.each_if(O::Hoist, "licm", licm::run)?
            | s.each_if(O::Coalesce, "vectorise", vectorise::run)?
            | s.each("late_algebra", late_algebra::run)?,
    );
    s.each("unroll::restore_counters", unroll::restore_counters)?;
    s.each_if(O::Sink, "sink", sink::run)?;
    s.each("sink_work", sink_work::run).map(drop)
}

impl<'c> Session<'c> {
    /// Whether a change that `saves` this much on a GPU gains on one of those that count, and loses on none.
    fn wins(&self, saves: impl Fn(&Model) -> f32) -> bool {
        let mut savings = self.settings.gpus().map(|gpu| saves(gpu.model()));
        savings.try_fold(false, |gains, saving| (saving >= 0.0).then_some(gains || saving > 0.0)) == Some(true)
    }

    /// Whether work on uniforms alone costs the shader nothing. The application may stand in for the driver.
    fn has_preamble(&self, model: &Model) -> bool {
        model.has_preamble || self.settings.precomputes
    }

    fn llvm(&self, passes: &[Pass]) {
        oversized::run_llvm(self, passes);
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
        instructions: impl IntoIterator<Item = Value<'c>>,
        mut rewrite: impl FnMut(Value<'c>) -> Option<Value<'c>>,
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
    let functions = shader.module().functions().into_iter().filter(|&function| function != shader.main());
    let private = shader.globals_of(lunargoo_lang::Storage::Private);
    for value in functions.rev().chain(private.map(|(global, _)| global)) {
        if !value.is_used() {
            shader.delete(value);
        }
    }
}
