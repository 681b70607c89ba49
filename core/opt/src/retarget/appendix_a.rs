//! WebGL 1 takes only the loops and indices of Appendix A of the ES 1.00 specification. This finds
//! the other indices, and `choices` makes them fit where that is cheap.

use lunargoo_gla::{Access, Cfg, Loop, Opcode, Shader, Value};
use lunargoo_lang::{Diagnostic, Effects, Op, Stage, Storage};

/// What an index may be made of, in one function.
pub(super) struct Indices<'s> {
    shader: &'s Shader,
    counters: Vec<Value<'s>>,
}

impl<'s> Indices<'s> {
    pub fn new(shader: &'s Shader, cfg: &Cfg<'s>) -> Self {
        Self { shader, counters: cfg.loops.iter().filter_map(|of| constant_counter(shader, cfg, of)).collect() }
    }

    pub fn allows(&self, index: Value) -> bool {
        /// Fewer operators and operands than the structurizer will leave in the brackets.
        const MAX_SIZE: usize = 150;
        let mut pending = vec![index];
        for _ in 0..MAX_SIZE {
            match pending.pop() {
                None => return true,
                Some(value) if value.is_constant() || self.counters.contains(&value) => {}
                Some(value) if self.shader.op(value).is_some_and(|op| op.info().effects == Effects::Pure) => {
                    pending.extend(value.operands());
                }
                Some(_) => return false,
            }
        }
        false
    }

    /// The places in the path whose indices WebGL 1 refuses.
    pub fn refused_in(&self, access: &Access) -> Vec<usize> {
        let is_free = access.variable.storage == Storage::Uniform
            && self.shader.header.stage == Stage::Vertex
            && !access.ty().contains_opaque();
        (0..access.path.len()).filter(|&place| !is_free && !self.allows(access.path[place])).collect()
    }

    pub fn is_refused_index_of_value(&self, instruction: Value) -> bool {
        self.shader.is_call_of(instruction, Op::Index) && !self.allows(instruction.operand(1))
    }
}

pub(super) fn warn_of_indices(shader: &Shader, function: Value, warnings: &mut Vec<Diagnostic>) {
    let cfg = Cfg::new(function);
    let indices = Indices::new(shader, &cfg);
    for instruction in cfg.instructions() {
        let name = match shader.access(instruction) {
            Some(access) if !indices.refused_in(&access).is_empty() => format!(" into `{}`", access.variable.name),
            None if indices.is_refused_index_of_value(instruction) => String::new(),
            _ => continue,
        };
        let message = format!("WebGL 1 will refuse this index{name}, which is not made of constants and loop indices");
        warnings.push(Diagnostic::warning(instruction.span(), message));
    }
}

/// The loop's index, if the printed loop will have the form of Appendix A.
fn constant_counter<'c>(shader: &Shader, cfg: &Cfg<'c>, of: &Loop) -> Option<Value<'c>> {
    let (header, &[latch]) = (cfg.blocks[of.header], &of.latches[..]) else { return None };
    let (branch, successors) = (header.terminator(), &cfg.successors[of.header]);
    if !branch.is(Opcode::Br) || successors.iter().all(|&to| of.contains(to)) {
        return None;
    }
    let plain = |value: Value<'c>| shader.without_precision(value);
    let counts = |&phi: &Value<'c>| {
        let Some(step) = phi.incoming_from(cfg.blocks[latch]).map(plain) else { return false };
        let adds = |side: u32| plain(step.operand(side)) == phi && step.operand(1 - side).is_constant();
        cfg.entry_of(of).and_then(|entry| phi.incoming_from(entry)).is_some_and(Value::is_constant)
            && match shader.op(step) {
                Some(Op::Add) => adds(0) || adds(1),
                Some(Op::Subtract) => adds(0),
                _ => false,
            }
    };
    let mut tests = vec![branch.operand(0)];
    while let Some(test) = tests.pop() {
        let is_and =
            shader.op(test) == Some(Op::And) || (test.is(Opcode::Select) && test.operand(2).as_int() == Some(0));
        if is_and && of.contains(successors[0]) {
            tests.extend([test.operand(1), test.operand(0)]);
            continue;
        }
        let test = if shader.op(test) == Some(Op::Not) { test.operand(0) } else { test };
        if shader.op(test).and_then(Op::mirrored).is_some() && test.operands().any(Value::is_constant) {
            let counter =
                test.operands().map(plain).filter(|value| value.is_phi() && value.block() == header).find(counts);
            if counter.is_some() {
                return counter;
            }
        }
    }
    None
}
