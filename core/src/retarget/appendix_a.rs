//! Finds what WebGL 1 will refuse: loops and indices outside Appendix A of the ES 1.00 specification.

use crate::analysis::{Cfg, Loop, trips};
use crate::diagnostic::Diagnostic;
use crate::interface::{Stage, Storage};
use crate::ir::Shader;
use crate::llvm::Value;
use crate::ops::{Effects, Op};

pub(super) fn check(shader: &Shader) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for function in shader.functions_in_call_order() {
        let cfg = Cfg::new(function);
        let mut counters = Vec::new();
        for of in cfg.loops.iter().rev() {
            let counter = constant_counter(shader, &cfg, of);
            let span =
                cfg.blocks[of.header].instructions().map(Value::span).find(|span| span.line > 0).unwrap_or_default();
            let message =
                "WebGL 1 will refuse this loop, which is not a `for` loop with a constant start, bound and step";
            warnings.extend(counter.is_none().then(|| Diagnostic::warning(span, message)));
            counters.extend(counter);
        }
        for instruction in cfg.instructions() {
            let (name, indices) = match shader.access(instruction) {
                Some(access)
                    if access.variable.storage == Storage::Uniform
                        && shader.header.stage == Stage::Vertex
                        && !access.ty().contains_opaque() =>
                {
                    continue;
                }
                Some(access) => (format!(" into `{}`", access.variable.name), access.path),
                None if shader.is_call_of(instruction, Op::Index) => (String::new(), vec![instruction.operand(1)]),
                None => continue,
            };
            if !indices.iter().all(|&index| is_made_of(shader, index, &counters, 0)) {
                let message =
                    format!("WebGL 1 will refuse this index{name}, which is not made of constants and loop indices");
                warnings.push(Diagnostic::warning(instruction.span(), message));
            }
        }
    }
    warnings.dedup_by(|a, b| a.span.line == b.span.line && a.message == b.message);
    warnings
}

fn constant_counter(shader: &Shader, cfg: &Cfg, of: &Loop) -> Option<Value> {
    let counter = trips::counter(shader, cfg, of)?;
    let with_constant = |value: Value| value.operands().any(Value::is_constant);
    let starts = counter.phi.incoming_from(cfg.entry_of(of)?)?.is_constant();
    (starts && with_constant(counter.step) && with_constant(counter.test)).then_some(counter.phi)
}

fn is_made_of(shader: &Shader, value: Value, counters: &[Value], depth: u32) -> bool {
    const MAX_DEPTH: u32 = 8;
    let computes = || shader.op(value).is_some_and(|op| op.info().effects == Effects::Pure) && depth < MAX_DEPTH;
    value.is_constant()
        || counters.contains(&value)
        || (computes() && value.operands().all(|operand| is_made_of(shader, operand, counters, depth + 1)))
}
