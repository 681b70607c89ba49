//! The values in which one last bit can change the picture.
//!
//! `floor(i / n)` is meant to be exact for whole numbers, `x / 41.0 >= 1.0` to hold at 41, and a position to be the
//! same in two passes. So each value gets the [`Need`] of the most demanding use that it can reach, in one backward
//! walk through calls and memory. A use that is not listed here as harmless makes its operands fragile.

use lunargoo_gla::{AccessKind, Cfg, Opcode, Shader, Value, ValueId};
use lunargoo_lang::{BuiltIn, Op, Stage, Storage, Variable};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::ranges::{Range, Ranges};

/// The most by which one step may enlarge an error, and still count as harmless.
const MAX_GAIN: f64 = 4.0;
/// The last place of a term up to this size does not show in a colour, even if the rest of the term cancels.
const MAX_TERM: f64 = 256.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    /// It reaches only colours, and smoothly.
    Tolerant,
    /// Its error must stay small beside the value itself, as under a root.
    Magnified,
    /// It reaches only colours, but its last place may be enlarged: terms cancel, or a loop feeds it back.
    Sensitive,
    /// Every bit counts, and the sign of zero.
    Fragile,
    /// Plain arithmetic leads from it straight to a step such as `floor`. Even `--float fast` leaves it alone.
    Stepped,
}

/// What a later stage needs of the outputs that only it reads, by their visible names.
pub type OutputNeeds = FxHashMap<String, Need>;

/// It knows values by their handles, so it is outdated once one is erased.
pub struct Needs(FxHashMap<ValueId, Need>);

impl Needs {
    pub fn find(shader: &Shader, outputs: &OutputNeeds) -> Self {
        let (needs, owners, functions, pending) = Default::default();
        let mut walk = Walk { shader, needs, owners, functions, pending };
        for function in shader.functions() {
            walk.owners.extend((0..).zip(function.arguments()).map(|(index, argument)| (argument, (function, index))));
            // The last is taken first, so most values are settled by the time that they are visited.
            walk.pending.extend(function.instructions());
        }
        walk.needs.reserve(walk.pending.len());
        for (root, variable) in shader.globals() {
            walk.raise(root, need_outside(shader.header.stage, &variable, outputs));
        }
        while let Some(value) = walk.pending.pop() {
            walk.visit(value);
        }
        Self(walk.needs)
    }

    /// For an instruction or a variable.
    pub fn of(&self, value: Value) -> Need {
        self.0.get(&value.id()).copied().unwrap_or(Need::Tolerant)
    }
}

/// What others may do with a variable once the shader has written it.
fn need_outside(stage: Stage, variable: &Variable, outputs: &OutputNeeds) -> Need {
    match variable.storage {
        Storage::Out | Storage::InOut
            if stage == Stage::Fragment && !variable.built_in().is_some_and(BuiltIn::is_position) =>
        {
            Need::Tolerant
        }
        Storage::Out | Storage::InOut => outputs.get(variable.visible_name()).copied().unwrap_or(Need::Fragile),
        Storage::Buffer | Storage::Shared => Need::Fragile,
        storage if storage.is_payload() => Need::Fragile,
        _ => Need::Tolerant,
    }
}

struct Walk<'s> {
    shader: &'s Shader,
    /// A function stands for what it returns, and a variable for all that is stored in it.
    needs: FxHashMap<ValueId, Need>,
    /// The function of each argument, and its place there.
    owners: FxHashMap<Value<'s>, (Value<'s>, u32)>,
    functions: FxHashMap<Value<'s>, (Cfg<'s>, Ranges<'s>)>,
    pending: Vec<Value<'s>>,
}

impl<'s> Walk<'s> {
    fn need(&self, value: Value) -> Need {
        self.needs.get(&value.id()).copied().unwrap_or(Need::Tolerant)
    }

    fn raise(&mut self, value: Value<'s>, need: Need) {
        // An integer or a bool can only come from a float by a step, which has its own need.
        if need > Need::Tolerant && need > self.need(value) && !value.is_constant() && value.ty().int_bits().is_none() {
            self.needs.insert(value.id(), need);
            self.pending.push(value);
        }
    }

    fn visit(&mut self, value: Value<'s>) {
        let (shader, need) = (self.shader, self.need(value));
        if value.is_function() {
            value.returns().flat_map(Value::operands).for_each(|result| self.raise(result, need));
        } else if value.is_global() || value.is(Opcode::Alloca) {
            for access in shader.accesses(value) {
                if let AccessKind::Store { value, .. } = access.kind {
                    self.raise(value, need);
                }
            }
        } else if let Some(&(function, index)) = self.owners.get(&value) {
            function.users().for_each(|call| self.raise(call.operand(index), need));
        } else if let Some(function) = shader.called_function(value) {
            self.raise(function, need);
        } else {
            match shader.op(value) {
                Some(Op::Store) => {}
                Some(Op::Load) => self.raise(value.operand(0), need),
                Some(op) => self.visit_operation(value, op, need),
                None => {
                    let passed = match only_moves(value) {
                        true if need < Need::Sensitive && self.feeds_back(value) => Need::Sensitive,
                        true => need,
                        false => Need::Fragile,
                    };
                    value.operands().for_each(|operand| self.raise(operand, passed));
                }
            }
        }
    }

    fn visit_operation(&mut self, operation: Value<'s>, op: Op, need: Need) {
        let is_stepped = has_steps(operation, op) || (need == Need::Stepped && is_plain(op));
        if is_stepped || need >= Need::Fragile {
            let passed = if is_stepped { Need::Stepped } else { Need::Fragile };
            return operation.operands().for_each(|operand| self.raise(operand, passed));
        }
        let mut x = SmallVec::<[Range; 4]>::from_elem(Range::ANY, operation.operand_count() as usize);
        // Ranges are dear. Only for a step do they decide between needs that are greater than this.
        if need < Need::Sensitive || op == Op::SmoothStep {
            let ranges = &self.facts(operation).1;
            x.iter_mut().zip(operation.operands()).for_each(|(range, operand)| *range = ranges.of(operand));
        }
        let passed = if need == Need::Magnified && can_cancel(operation, op, &x) { Need::Sensitive } else { need };
        for (index, operand) in operation.operands().enumerate() {
            self.raise(operand, passed.max(least_need(operation, op, &x, index)));
        }
    }

    fn facts(&mut self, instruction: Value<'s>) -> &(Cfg<'s>, Ranges<'s>) {
        let (shader, function) = (self.shader, instruction.block().function());
        self.functions.entry(function).or_insert_with(|| {
            let cfg = Cfg::new(function);
            let ranges = Ranges::for_bounds(shader, &cfg);
            (cfg, ranges)
        })
    }

    /// Whether it is a loop's variable that does more than gather a sum, so that each trip may enlarge an error.
    fn feeds_back(&mut self, value: Value<'s>) -> bool {
        if !value.is_phi() {
            return false;
        }
        let (shader, cfg) = (self.shader, &self.facts(value).0);
        let Some(of) = cfg.node_of(value).and_then(|node| cfg.loop_headed_by(node)) else { return false };
        let mut last = value;
        loop {
            let mut users = last.users().filter(|&user| cfg.is_defined_in(user, of) && !user.is_phi());
            match (users.next(), users.next()) {
                (None, _) => return false,
                (Some(user), None) if matches!(shader.op(user), Some(Op::Add | Op::At)) => last = user,
                _ => return true,
            }
        }
    }
}

fn only_moves(instruction: Value) -> bool {
    use Opcode::*;
    matches!(
        instruction.opcode(),
        Some(ExtractElement | InsertElement | ShuffleVector | ExtractValue | InsertValue | Phi | Freeze | Return)
    )
}

/// What an operation needs of the operand at `index`, however tolerant its own uses are. `x` has all their ranges.
fn least_need(operation: Value, op: Op, x: &[Range], index: usize) -> Need {
    use Op::*;
    let scaled_by = |gain: f64| if gain <= MAX_GAIN { Need::Tolerant } else { Need::Magnified };
    let is_large = |at: usize| x[at].magnitude() > MAX_TERM;
    match op {
        Negate | Abs | Min | Max | Clamp | Min3 | Max3 | Mid3 | Select | At | Index | Precise | Radians | Tanh
        | Transpose | Length => Need::Tolerant,
        Convert if operation.ty().is_float() => Need::Tolerant,
        Add | Subtract | Distance if is_large(0) && is_large(1) && can_cancel(operation, op, x) => Need::Sensitive,
        Add | Subtract | Distance => Need::Tolerant,
        Multiply => scaled_by(x[1 - index].magnitude()),
        Dot | Cross | MatrixProduct | Fma | Reflect if (0..x.len()).any(is_large) && can_cancel(operation, op, x) => {
            Need::Sensitive
        }
        Dot | Cross | MatrixProduct | Fma | Reflect => scaled_by(x.iter().map(|x| x.magnitude()).fold(0.0, f64::max)),
        // Drivers compute `a + (b - a) * t`.
        Mix if is_large(0) || is_large(1) || x[2].magnitude() > MAX_GAIN => Need::Sensitive,
        Mix if index == 2 => scaled_by(x[0].magnitude() + x[1].magnitude()),
        Mix => Need::Tolerant,
        Divide if index == 0 => scaled_by(1.0 / x[1].low.max(-x[1].high).max(0.0)),
        Pow if index == 0 && x[1].magnitude() <= MAX_GAIN => Need::Magnified,
        Degrees | Sqrt | Normalize => Need::Magnified,
        Exp | Exp2 if x[0].high <= 1.0 => Need::Tolerant,
        Exp | Exp2 | Pow => Need::Sensitive,
        // Edges that are close together make a step.
        SmoothStep if (x[1].low - x[0].high) * MAX_GAIN >= x[0].or(x[1]).magnitude().max(1.0) => Need::Tolerant,
        _ => Need::Fragile,
    }
}

/// Whether the result can be far smaller than the terms that it is made of, and than their errors.
fn can_cancel(operation: Value, op: Op, x: &[Range]) -> bool {
    use Op::*;
    let is_natural = |at: usize| x[at].low >= 0.0;
    match op {
        Dot if operation.operand(0) == operation.operand(1) => false,
        Add | Dot | Fma => !(0..x.len()).all(is_natural),
        Subtract | Distance | Mix | Cross | MatrixProduct | Reflect | SmoothStep | Exp | Exp2 => true,
        _ => false,
    }
}

fn has_steps(operation: Value, op: Op) -> bool {
    use Op::*;
    match op {
        Floor | Ceil | Trunc | Round | RoundEven | Fract | Mod | Modf | FloatBitsToInt | FloatBitsToUint => true,
        Convert => !operation.ty().is_float(),
        // A product is zero in any order.
        Equal | NotEqual | Same | Different => operation.operands().all(|x| x != x.ty().zero()),
        _ => false,
    }
}

/// What passes through anything else differs between drivers already.
fn is_plain(op: Op) -> bool {
    use Op::*;
    matches!(op, Add | Subtract | Multiply | Divide | Negate | Dot | Sin | Cos | Abs | Min | Max | Clamp | Select | At)
}
