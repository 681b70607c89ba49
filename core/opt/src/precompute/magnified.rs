//! The values whose last bits can show.
//!
//! The host's `sin` or quotient is not the GPU's, and the host fuses no product with a sum. That is harmless unless a
//! step follows: `fract(sin(t) * 43758.5)` would be another number, and `1.0 / u > 0.5` might go the other way for the
//! whole draw. What leads to such a step may move only if it has just one possible result.

use lunargoo_gla::{AccessKind, Cfg, Opcode, Shader, Value, reachable};
use lunargoo_lang::{Effects, Keyword, Op, Stage, Storage, Variable};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::ranges::Ranges;

pub(crate) struct Magnified<'s> {
    shader: &'s Shader,
    steps: FxHashSet<Value<'s>>,
    by_any: FxHashSet<Value<'s>>,
    /// By steps that are exact themselves, and so are in every shader that has the same position.
    by_exact: FxHashSet<Value<'s>>,
    /// By a comparison that each pixel makes for itself.
    compared: FxHashSet<Value<'s>>,
    /// What may reach a position with the bits that it has.
    passed_on: FxHashSet<Value<'s>>,
    is_all: bool,
}

impl<'s> Magnified<'s> {
    /// `outputs` are magnified later. With `is_all`, so is every value.
    pub fn find(shader: &'s Shader, outputs: &[Value<'s>], is_all: bool) -> Self {
        let (mut steps, mut comparisons, mut owners) = (FxHashSet::default(), Vec::new(), FxHashMap::default());
        let varying = varying(shader);
        for function in shader.functions() {
            owners.extend((0..).zip(function.arguments()).map(|(index, argument)| (argument, (function, index))));
            let cfg = Cfg::new(function);
            let ranges = Ranges::new(shader, &cfg);
            for i in cfg.instructions() {
                let is_shared = !varying.contains(&i);
                if rounds(shader, i) || (is_shared && (compares(shader, i) || has_edge(shader, &ranges, i))) {
                    steps.insert(i);
                }
                comparisons.extend(compares(shader, i).then_some(i));
            }
        }
        let before = |values: Vec<Value<'s>>| reachable(values, |x, next| sources(shader, &owners, x, next));
        let operands = |step: &Value<'s>| step.operands();
        let outputs = outputs_that(shader, |output| is_relied_on(shader, output)).chain(outputs.iter().copied());
        let by_any = before(steps.iter().flat_map(operands).chain(outputs).collect());
        let by_exact = before(steps.iter().filter(|&&step| shader.is_exact(step)).flat_map(operands).collect());
        let decides = comparisons.iter().copied().filter(|comparison| !steps.contains(comparison));
        let readers = shader.instructions().filter(|&i| shader.is_exact(i)).chain(decides);
        let ends = readers.flat_map(Value::operands).chain(outputs_that(shader, |output| must_agree(shader, output)));
        let passed_on = reachable(ends.collect(), |value, next| {
            if !value.is_instruction() || only_moves(shader, value) || shader.access(value).is_some() {
                sources(shader, &owners, value, next);
            }
        });
        Self {
            shader,
            passed_on,
            compared: before(comparisons.iter().flat_map(operands).collect()),
            steps,
            by_any,
            by_exact,
            is_all,
        }
    }

    /// For an instruction or a variable.
    pub fn has(&self, value: Value) -> bool {
        self.is_all || if self.shader.is_exact(value) { &self.by_exact } else { &self.by_any }.contains(&value)
    }

    pub(super) fn is_compared(&self, value: Value) -> bool {
        self.compared.contains(&value)
    }

    /// Whether `user` must go on reading the GPU's own `operand`, where a position is to have the host's. It is then no
    /// part of that position, all of whose arithmetic is exact, or else it is a step, which each shader treats alike.
    pub(super) fn needs_own(&self, user: Value, operand: Value) -> bool {
        let shader = self.shader;
        let leads_aside = |holder: Value| self.by_any.contains(&holder) && !self.passed_on.contains(&holder);
        if self.steps.contains(&user) {
            true
        } else if !only_moves(shader, user) {
            !shader.is_exact(user) && self.has(user)
        } else if let Some(function) = shader.called_function(user) {
            let given = function.arguments().into_iter().zip(user.operands()).filter(|pair| pair.1 == operand);
            let holders = Vec::from_iter(given.map(|pair| pair.0));
            holders.iter().any(|&it| leads_aside(it)) && !holders.iter().any(|it| self.passed_on.contains(it))
        } else if user.is(Opcode::Return) {
            leads_aside(user.block().function())
        } else {
            leads_aside(shader.access(user).map_or(user, |access| access.root))
        }
    }
}

fn outputs_that(shader: &Shader, holds: impl Fn(&Variable) -> bool) -> impl Iterator<Item = Value<'_>> {
    shader.globals_of(Storage::Out).filter(move |(_, variable)| holds(variable)).map(|(root, _)| root)
}

/// Whether it or a member has `keyword`.
fn has_keyword(variable: &Variable, keyword: Keyword) -> bool {
    let mut members = variable.block().into_iter().flat_map(|block| &block.members);
    variable.qualifiers.has(keyword) || members.any(|member| member.qualifiers.has(keyword))
}

/// No interpolation blurs the last bits of a `flat` output, so the next stage can rely on them, as on the seed of a hash.
/// A stage in the middle may only hand a value on, from one that cannot see what becomes of it.
fn is_relied_on(shader: &Shader, output: &Variable) -> bool {
    match shader.header.stage {
        Stage::Vertex => has_keyword(output, Keyword::Flat),
        Stage::Fragment => false,
        _ => !output.visible_name().starts_with("gl_"),
    }
}

fn must_agree(shader: &Shader, output: &Variable) -> bool {
    let is_stated = has_keyword(output, Keyword::Invariant) || has_keyword(output, Keyword::Precise);
    is_stated || shader.header.invariant_all || output.visible_name().starts_with("gl_")
}

/// Whether its operands come out of it, or go into memory or a call, with the bits that they had.
pub fn only_moves(shader: &Shader, instruction: Value) -> bool {
    matches!(shader.op(instruction), None | Some(Op::Select | Op::At | Op::Precise | Op::Index | Op::Store))
}

/// What certainly differs between invocations. Unlike a rate, it leaves out a loop's counter, whose test all pixels
/// share.
fn varying(shader: &Shader) -> FxHashSet<Value<'_>> {
    let is_given =
        |storage: Storage| storage.is_interface() && !matches!(storage, Storage::Uniform | Storage::Specialised);
    let given = shader.globals().into_iter().filter(|(_, variable)| is_given(variable.storage)).map(|(root, _)| root);
    let fetches =
        |&i: &Value| shader.op(i).is_some_and(|op| matches!(op.info().effects, Effects::Fetch | Effects::Derivative));
    reachable(given.chain(shader.instructions().filter(fetches)).collect(), |value, next| {
        for user in value.users() {
            match shader.called_function(user).filter(|&function| function != value) {
                Some(function) => next.extend(
                    function.arguments().into_iter().zip(user.operands()).filter(|x| x.1 == value).map(|x| x.0),
                ),
                None if user.is(Opcode::Return) => next.push(user.block().function()),
                None if shader.is_call_of(user, Op::Store) => next.push(user.operand(0)),
                None => next.push(user),
            }
        }
    })
}

/// The floats that `value` is made from, through calls and memory. A function stands for what it returns, and a
/// variable for all that is stored in it.
fn sources<'s>(
    shader: &'s Shader,
    owners: &FxHashMap<Value<'s>, (Value<'s>, u32)>,
    value: Value<'s>,
    next: &mut Vec<Value<'s>>,
) {
    if value.is_function() {
        next.extend(value.returns().flat_map(Value::operands));
    } else if value.is_global() || value.is(Opcode::Alloca) {
        let stored = |kind| if let AccessKind::Store { value, .. } = kind { Some(value) } else { None };
        next.extend(shader.accesses(value).into_iter().filter_map(|access| stored(access.kind)));
    } else if let Some(&(function, index)) = owners.get(&value) {
        next.extend(function.users().map(|call| call.operand(index)));
    } else if let Some(function) = shader.called_function(value) {
        next.push(function);
    } else if let Some(access) = shader.access(value) {
        next.push(access.root);
    } else if !shader.callee(value).is_some_and(|callee| callee.inputs().any(|ty| ty.contains_opaque())) {
        // An integer or a bool comes from a float only by a step, which answers for its own operands.
        next.extend(value.operands().filter(|operand| operand.ty().int_bits().is_none()));
    }
}

/// Whether it has a step at each whole number, or at each last bit. Shaders rely on landing on those exactly.
fn rounds(shader: &Shader, instruction: Value) -> bool {
    use Op::*;
    let takes_floats = || instruction.operands().any(|operand| operand.ty().int_bits().is_none());
    match shader.op(instruction) {
        Some(Floor | Ceil | Trunc | Round | RoundEven | Fract | Mod | Modf | Frexp) => true,
        Some(FloatBitsToInt | FloatBitsToUint) => true,
        Some(Convert) => !instruction.ty().is_float() && takes_floats(),
        Some(Equal | NotEqual | Same | Different) => {
            takes_floats() && instruction.operands().all(|operand| operand != operand.ty().zero())
        }
        _ => false,
    }
}

fn compares(shader: &Shader, instruction: Value) -> bool {
    use Op::*;
    let is_call = shader.callee(instruction).is_some_and(|callee| {
        callee.inputs().any(|ty| ty.is_float())
            && (callee.op.mirrored().is_some() || matches!(callee.op, Same | Different | Step | Sign | FaceForward))
    });
    is_call || instruction.is(Opcode::FCmp)
}

/// Whether a last bit may decide between a number and NaN, as in `sqrt(1.0 - c * c)`.
fn has_edge<'s>(shader: &Shader, ranges: &Ranges<'s>, instruction: Value<'s>) -> bool {
    use Op::*;
    match shader.op(instruction) {
        Some(Sqrt | InverseSqrt | Log | Log2 | Pow) => ranges.of(instruction.operand(0)).low < 0.0,
        Some(Asin | Acos) => ranges.of(instruction.operand(0)).magnitude() > 1.0,
        _ => false,
    }
}
