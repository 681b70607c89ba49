//! Makes the chosen instructions mediump in Bottom IR.
//!
//! The structurizer would give each highp operand a mediump temporary at each use. A `gla.at` beside the operand's
//! definition makes that one temporary, which often is the definition's own variable.

use lunargoo_gla::{Builder, Cfg, Opcode, Value};
use lunargoo_lang::{Op, Precision};
use rustc_hash::FxHashMap;

pub fn run<'c>(b: &Builder<'c>, chosen: &[Value<'c>]) {
    chosen.iter().for_each(|&instruction| b.shader.set_precision(instruction, Precision::Medium));
    let tests = b.shader.functions().into_iter().map(Cfg::new);
    let headers = tests.flat_map(|cfg| Vec::from_iter(cfg.loops.iter().map(|of| cfg.blocks[of.header]))).collect();
    let mut casts = Casts { b, headers, made: FxHashMap::default(), bypassed: Vec::new() };
    for &instruction in chosen.iter().filter(|instruction| !instruction.is_phi()) {
        for (index, operand) in (0..).zip(instruction.operands()) {
            instruction.set_operand(index, casts.medium(operand));
        }
    }
    casts.bypassed.into_iter().rev().filter(|value| !value.is_used()).for_each(Value::erase);
}

struct Casts<'a, 'c> {
    b: &'a Builder<'c>,
    /// A statement there would spoil the form of its loop.
    headers: Vec<lunargoo_gla::Block<'c>>,
    made: FxHashMap<Value<'c>, Value<'c>>,
    /// Moves that have a mediump twin. Each comes after its operands.
    bypassed: Vec<Value<'c>>,
}

impl<'c> Casts<'_, 'c> {
    fn medium(&mut self, value: Value<'c>) -> Value<'c> {
        let (b, shader) = (self.b, self.b.shader);
        let Some(ty) = shader.glsl_type(value.ty()).filter(|ty| ty.is_float() && value.is_instruction()) else {
            return value;
        };
        if shader.precision(value) != Some(Precision::High) || self.headers.contains(&value.block()) {
            return value;
        }
        if let Some(&made) = self.made.get(&value) {
            return made;
        }
        use Opcode::{ExtractElement, FNeg, InsertElement, ShuffleVector};
        let made = if shader.is_call_of(value, Op::At) {
            let inner = self.medium(value.operand(0));
            self.bypassed.push(value);
            inner
        } else if matches!(value.opcode(), Some(ShuffleVector | InsertElement | ExtractElement | FNeg)) {
            let operands: Vec<Value> = value.operands().map(|operand| self.medium(operand)).collect();
            self.bypassed.push(value);
            b.move_before(value);
            let twin = b.copy_with(value, operands);
            b.name_after(twin, value);
            shader.set_precision(twin, Precision::Medium);
            twin
        } else {
            b.move_before(if value.is_phi() { value.block().start() } else { value.next().expect("it ends no block") });
            let cast = b.at(value, &ty, Some(Precision::Medium));
            shader.set_precision(cast, Precision::Medium);
            cast
        };
        self.made.insert(value, made);
        made
    }
}
