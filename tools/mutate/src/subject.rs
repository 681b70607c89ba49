//! A shader that is being mutated, and the questions that steps ask of it.

use std::cell::RefCell;
use std::rc::Rc;

use lunargoo_gla::{Block, Opcode, Shader, Value};
use lunargoo_lang::{Op, Since, Stage};
use lunargoo_opt::analysis::precision::Precisions;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::names::{Names, Point};
use crate::probe::Inputs;
use crate::slots;
use crate::survey::Survey;

pub struct Subject<'s> {
    pub shader: &'s Shader,
    pub names: Names<'s>,
    pub inputs: Inputs<'s>,
    /// The operations that the source has.
    ops: FxHashSet<Op>,
    surveys: RefCell<FxHashMap<Value<'s>, Rc<Survey<'s>>>>,
}

impl<'s> Subject<'s> {
    pub fn new(shader: &'s Shader) -> Self {
        shader.functions().into_iter().for_each(|function| _ = function.remove_unreachable_blocks());
        for function in shader.functions() {
            slots::remove_phis(shader, &Precisions::infer(shader, function), function);
            slots::isolate_entry(function);
        }
        let code: Vec<Value> = shader.functions_in_call_order().into_iter().flat_map(Value::instructions).collect();
        Self {
            shader,
            names: Names::of_source(shader),
            inputs: Inputs::read_by(shader, &code),
            ops: code.iter().filter_map(|&instruction| shader.op(instruction)).collect(),
            surveys: RefCell::default(),
        }
    }

    /// Of the function that holds `instruction`, as it was when first asked about since [`Self::forget_surveys`].
    pub fn survey(&self, instruction: Value<'s>) -> Rc<Survey<'s>> {
        let function = instruction.block().function();
        let mut surveys = self.surveys.borrow_mut();
        Rc::clone(surveys.entry(function).or_insert_with(|| Rc::new(Survey::new(self.shader, function))))
    }

    pub fn forget_surveys(&mut self) {
        self.surveys.get_mut().clear();
    }

    pub fn has(&self, since: Since) -> bool {
        self.shader.header.version.has(since)
    }

    pub fn source_has(&self, is_wanted: impl Fn(Op) -> bool) -> bool {
        self.ops.iter().any(|&op| is_wanted(op))
    }

    /// The instruction that follows `point`, if control flow may be added there.
    pub fn cut(&self, point: &Point) -> Option<Value<'s>> {
        let named = self.names.instruction(point.name())?;
        let leads_up = |earlier: &Value| self.names.of(*earlier).is_none() && !self.shader.is_marker(*earlier);
        let found = match point {
            Point::Before(_) => std::iter::successors(Some(named), |i| i.previous().filter(leads_up)).last()?,
            Point::After(_) => {
                named.next().or_else(|| Some(self.start_of(self.survey(named).rejoin(named.block())?)))?
            }
        };
        self.survey(found).can_cut_before(found).then_some(found)
    }

    /// The first instruction after the markers of a loop.
    pub fn start_of(&self, block: Block<'s>) -> Value<'s> {
        block.instructions().find(|&i| !self.shader.is_marker(i)).expect("a block ends in a terminator")
    }

    pub fn is_assignment(&self, instruction: Value) -> bool {
        instruction.is(Opcode::Store) || self.shader.is_call_of(instruction, Op::Store)
    }

    /// Whether it may stand only in `main`, in no control flow and after no `return`.
    pub fn must_stay_at_top_level(&self, op: Op) -> bool {
        matches!(op, Op::BeginInvocationInterlock | Op::EndInvocationInterlock)
            || (op == Op::Barrier && self.shader.header.stage == Stage::TessellationControl)
    }

    /// Whether it matters which invocations run `code` together.
    pub fn is_convergent(&self, code: &[Value<'s>]) -> bool {
        self.with_callees(code)
            .into_iter()
            .any(|i| self.shader.callee(i).is_some() && self.shader.behaviour(i).is_convergent)
    }

    /// `code`, and that of all functions which it may call.
    pub fn with_callees(&self, code: &[Value<'s>]) -> Vec<Value<'s>> {
        let (mut found, mut seen, mut next) = (code.to_vec(), FxHashSet::default(), 0);
        while let Some(&instruction) = found.get(next) {
            let function = self.shader.called_function(instruction).filter(|&function| seen.insert(function));
            found.extend(function.into_iter().flat_map(Value::instructions));
            next += 1;
        }
        found
    }
}
