//! Runs a small function of IR in 32-bit floats, with each built-in as GLSL defines it and NaN as GPUs treat it.

use lunargoo_gla::{AccessKind, Opcode, Shader, Value};
use lunargoo_lang::{Constant, Literal, Op};
use rustc_hash::FxHashMap;

use crate::analysis::Term;

/// The uniforms, by name.
pub type Inputs = FxHashMap<&'static str, Vec<Literal>>;

/// All that `main` stores, in order.
pub fn run(shader: &Shader, inputs: &Inputs) -> Vec<Literal> {
    let mut machine = Machine { shader, values: FxHashMap::default() };
    let (mut block, mut from, mut stored) = (shader.main().entry().unwrap(), None, Vec::new());
    loop {
        for instruction in block.instructions().filter(|&i| i != block.terminator()) {
            let result = match shader.access(instruction).map(|access| (access.kind, access.variable)) {
                Some((AccessKind::Store { value, .. }, _)) => {
                    stored.extend(machine.get(value));
                    continue;
                }
                Some((_, variable)) => inputs[variable.name.as_str()].clone(),
                None if instruction.is_phi() => machine.get(instruction.incoming_from(from.unwrap()).unwrap()),
                None => machine.compute(instruction),
            };
            machine.values.insert(instruction, result);
        }
        from = Some(block);
        block = match block.successors()[..] {
            [] => return stored,
            [only] => only,
            [first, _] if machine.get(block.terminator().operand(0))[0].is_true() => first,
            [_, second] => second,
            _ => panic!("no example has a switch"),
        };
    }
}

struct Machine<'s> {
    shader: &'s Shader,
    values: FxHashMap<Value<'s>, Vec<Literal>>,
}

impl<'c> Machine<'c> {
    fn get(&self, value: Value<'c>) -> Vec<Literal> {
        let constant = || self.shader.constant(value, &self.shader.glsl_type(value.ty()).unwrap()).unwrap().scalars;
        self.values.get(&value).cloned().unwrap_or_else(constant)
    }

    fn compute(&self, i: Value<'c>) -> Vec<Literal> {
        if let Some(term) = Term::of(self.shader, i) {
            let operands = term.operands.iter().map(|x| Constant::new(x.ty.clone(), self.get(x.value)));
            return operate(&term, &operands.collect::<Vec<_>>());
        }
        let mut first = self.get(i.operand(0));
        let place = |index: u64, size: usize| index as usize * size..(index as usize + 1) * size;
        match i.opcode().unwrap() {
            Opcode::ExtractElement => vec![first[i.operand(1).as_int().unwrap() as usize]],
            Opcode::ExtractValue => first[place(i.indices()[0].into(), i.ty().lanes() as usize)].to_vec(),
            Opcode::InsertElement | Opcode::InsertValue => {
                let index = if i.operand_count() == 3 { i.operand(2).as_int().unwrap() } else { i.indices()[0].into() };
                let part = self.get(i.operand(1));
                first[place(index, part.len())].copy_from_slice(&part);
                first
            }
            Opcode::ShuffleVector => {
                first.extend(self.get(i.operand(1)));
                i.shuffle_mask().into_iter().map(|lane| first[lane.unwrap_or(0) as usize]).collect()
            }
            other => panic!("no example needs {other:?}"),
        }
    }
}

fn operate(term: &Term<'_>, operands: &[Constant]) -> Vec<Literal> {
    let size = term.ty.size() as usize;
    if term.op == Op::At {
        return operands[0].scalars.clone();
    }
    let floats: Vec<Vec<f32>> = operands.iter().map(|x| x.floats().into_iter().map(|x| x as f32).collect()).collect();
    let is_float = operands.last().unwrap().ty.is_float();
    if let Some(lanes) = is_float.then(|| by_definition(term.op, &floats, size)).flatten() {
        return Constant::new(term.ty.clone(), lanes.into_iter().map(|lane| Literal::Float(lane.into()))).scalars;
    }
    let folded = term.op.info().fold.unwrap().apply(&term.ty, operands);
    folded.map_or(vec![Literal::Float(f64::NAN); size], |constant| constant.scalars)
}

/// GPUs flush a subnormal sum, so the length of a tiny vector is 0, not a number with few digits.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let sum = a.iter().zip(b).map(|(a, b)| a * b).reduce(|sum, product| sum + product).unwrap();
    if sum.is_subnormal() { 0.0 } else { sum }
}

/// The folder rounds only once, and declines what is undefined. These are the operations in which that matters.
fn by_definition(op: Op, x: &[Vec<f32>], size: usize) -> Option<Vec<f32>> {
    let each = |lane: &dyn Fn(&[f32]) -> f32| {
        (0..size).map(|at| lane(&x.iter().map(|x| x[at.min(x.len() - 1)]).collect::<Vec<_>>())).collect()
    };
    let test = |holds: fn(&f32, &f32) -> bool| each(&|x| f32::from(holds(&x[0], &x[1])));
    Some(match op {
        Op::Add => each(&|x| x[0] + x[1]),
        Op::Subtract => each(&|x| x[0] - x[1]),
        Op::Multiply => each(&|x| x[0] * x[1]),
        Op::Divide => each(&|x| x[0] / x[1]),
        Op::Min => each(&|x| x[0].min(x[1])),
        Op::Max => each(&|x| x[0].max(x[1])),
        Op::Clamp => each(&|x| x[0].max(x[1]).min(x[2])),
        Op::Mix => each(&|x| x[0] * (1.0 - x[2]) + x[1] * x[2]),
        Op::Select => each(&|x| if x[0] == 0.0 { x[2] } else { x[1] }),
        Op::Step => test(f32::le),
        Op::Less => test(f32::lt),
        Op::LessEqual => test(f32::le),
        Op::Greater => test(f32::gt),
        Op::GreaterEqual => test(f32::ge),
        Op::Equal => test(f32::eq),
        Op::NotEqual => test(f32::ne),
        Op::Dot => vec![dot(&x[0], &x[1])],
        Op::Length => vec![dot(&x[0], &x[0]).sqrt()],
        Op::Distance => by_definition(Op::Length, &[by_definition(Op::Subtract, x, x[0].len())?], 1)?,
        Op::Normalize => each(&|lanes| lanes[0] / dot(&x[0], &x[0]).sqrt()),
        Op::Reflect => each(&|lanes| lanes[0] - 2.0 * dot(&x[1], &x[0]) * lanes[1]),
        // A cube map that shows the direction in which it is read.
        Op::TextureLod => [by_definition(Op::Normalize, &x[1..2], 3)?, x[2].clone()].concat(),
        _ => return None,
    })
}
