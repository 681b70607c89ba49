//! Code that random steps leave alone. Steps may change it, for the language leaves its results open; but drivers
//! would then compute something else, and the mutant would raise a false alarm.

use lunargoo_gla::{Block, Opcode, Shader, Value, reachable};
use lunargoo_lang::{Effects, Stage, Storage};
use rustc_hash::FxHashSet;

use crate::subject::Subject;

/// Whether `code` writes a colour of ES 1.00, which is mediump in every shader. Mesa rounds it to 16 bits only where
/// such writes meet after a branch.
pub fn writes_rounded_colour<'c>(subject: &Subject<'c>, code: &[Value<'c>]) -> bool {
    let is_colour = |name: &str| matches!(name, "gl_FragColor" | "gl_FragData");
    let writes = |i: Value<'c>| {
        subject.is_assignment(i) && subject.shader.access(i).is_some_and(|a| is_colour(&a.variable.name))
    };
    subject.shader.header.version.is_es() && subject.with_callees(code).into_iter().any(writes)
}

/// The sides of branches that only some fragments take, if they hold a derivative. Many real shaders have these, and
/// work because idle fragments compute along. They stop doing so once a coordinate goes through a variable.
pub fn divergent_derivatives<'c>(subject: &Subject<'c>) -> Vec<Value<'c>> {
    let shader = subject.shader;
    if shader.header.stage != Stage::Fragment {
        return Vec::new();
    }
    let is_derivative =
        |&i: &Value| shader.callee(i).is_some_and(|callee| shader.effects(&callee) == Effects::Derivative);
    let is_branch = |i: &Value| i.is(Opcode::Br) || i.is(Opcode::Switch);
    let sides = varying(shader)
        .into_iter()
        .filter(is_branch)
        .map(|branch| subject.with_callees(&passed_over(branch, subject.survey(branch).rejoin(branch.block()))[1..]));
    sides.filter(|code| code.iter().any(is_derivative)).flatten().collect()
}

/// What may run from `from` on, until `to` is reached.
pub fn passed_over<'c>(from: Value<'c>, to: Option<Block>) -> Vec<Value<'c>> {
    let mut code: Vec<Value> = std::iter::successors(Some(from), |i| i.next()).collect();
    let (mut pending, mut seen) = (from.block().successors(), FxHashSet::from_iter(to));
    while let Some(block) = pending.pop() {
        if seen.insert(block) {
            code.extend(block.instructions());
            pending.extend(block.successors());
        }
    }
    code
}

/// All that is computed from the inputs, whatever the order of reads and writes. Control dependence is not followed.
fn varying(shader: &Shader) -> FxHashSet<Value<'_>> {
    reachable(shader.globals_of(Storage::In).map(|(root, _)| root).collect(), |value, pending| {
        pending.extend(value.users());
        if let Some(function) = shader.called_function(value) {
            pending.extend(function.arguments());
        } else if value.is(Opcode::Return) {
            pending.extend(value.block().function().users());
        } else if value.is_instruction() && value.ty().is_void() {
            pending.extend(value.operands().filter(|operand| operand.ty().is_pointer()));
        }
    })
}
