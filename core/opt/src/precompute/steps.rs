//! Writes the host's steps for each lane of an instruction.

use lunargoo_gla::{Builder, FloatPredicate, Opcode, Value};
use lunargoo_lang::{Literal, Op};
use lunargoo_precomputation::{Node, Operation, ScalarKind, Writer};
use rustc_hash::FxHashMap;

use super::inputs::{Inputs, kind_of, shape_of};
use super::scalars;
use crate::analysis::Term;
use crate::expand::Request;

/// Uniforms that hold the places of values which have moved already, with the lanes of those.
pub type StandIns<'s> = FxHashMap<Value<'s>, Vec<Node>>;

pub struct Steps<'b, 's> {
    pub b: &'b Builder<'s>,
    pub writer: Writer,
    /// The instructions that the host has, each column by column.
    pub nodes: FxHashMap<Value<'s>, Vec<Node>>,
    pub stand_ins: StandIns<'s>,
    inputs: Inputs<'s>,
}

impl<'b, 's> Steps<'b, 's> {
    pub fn new(b: &'b Builder<'s>, writer: Writer, stand_ins: StandIns<'s>) -> Self {
        Self { b, writer, nodes: FxHashMap::default(), stand_ins, inputs: Inputs::new(b.shader) }
    }

    /// Whether it is a load of one.
    pub fn is_stand_in(&self, value: Value) -> bool {
        self.b.shader.is_call_of(value, Op::Load) && self.stand_ins.contains_key(&value.operand(0))
    }

    pub fn knows(&self, value: Value) -> bool {
        value.is_constant() || self.nodes.contains_key(&value)
    }

    /// Also returns the new instructions.
    pub fn build_before<T>(&self, place: Value<'s>, build: impl FnOnce(&Builder<'s>) -> T) -> (T, Vec<Value<'s>>) {
        let last_old = place.previous();
        self.b.move_before(place);
        let result = build(self.b);
        let earlier = std::iter::successors(place.previous(), |i| i.previous());
        let mut built: Vec<Value> = earlier.take_while(|&i| Some(i) != last_old).collect();
        built.reverse();
        (result, built)
    }

    /// Also for a constant.
    pub fn lanes(&mut self, value: Value<'s>) -> Option<Vec<Node>> {
        if !value.is_constant() {
            return self.nodes.get(&value).cloned();
        }
        let ty = self.b.shader.glsl_type(value.ty())?;
        let kind = kind_of(&ty)?;
        let bits = |x: Literal| if kind == ScalarKind::Float { (x.float() as f32).to_bits() } else { x.int() as u32 };
        let scalars = self.b.shader.constant(value, &ty)?.scalars;
        Some(scalars.into_iter().map(|scalar| self.writer.constant(kind, bits(scalar))).collect())
    }

    /// `None` if the host lacks the operation, or one of the operands.
    pub fn compute(&mut self, value: Value<'s>) -> Option<Vec<Node>> {
        let shader = self.b.shader;
        let ty = shader.glsl_type(value.ty())?;
        let kind = kind_of(&ty)?;
        if let Some((root, uniform, scalars)) = self.inputs.read_by(shader, value) {
            if let Some(nodes) = self.stand_ins.get(&root) {
                return Some(nodes[scalars].to_vec());
            }
            return scalars.map(|scalar| self.writer.input(&uniform, scalar)).collect();
        }
        if let Some(term) = Term::of(shader, value) {
            return self.compute_term(&term);
        }
        let opcode = value.opcode()?;
        let has_index = matches!(opcode, Opcode::ExtractElement | Opcode::InsertElement);
        let operands = value.operands().take(value.operands().len() - usize::from(has_index));
        let x: Vec<Vec<Node>> = operands.map(|operand| self.lanes(operand)).collect::<Option<_>>()?;
        // Where the part starts that is taken or replaced.
        let start = |whole: usize| match opcode {
            Opcode::ExtractValue => Some(value.indices()[0] as usize * ty.lanes() as usize),
            Opcode::InsertValue => Some((value.indices()[0] * shape_of(&ty).1) as usize),
            _ => usize::try_from(value.operands().next_back()?.as_int()?).ok().filter(|&lane| lane < whole),
        };
        match opcode {
            Opcode::Freeze => Some(x[0].clone()),
            Opcode::ExtractElement | Opcode::ExtractValue => {
                Some(x[0][start(x[0].len())?..][..ty.lanes() as usize].to_vec())
            }
            Opcode::InsertElement | Opcode::InsertValue => {
                let mut whole = x[0].clone();
                whole[start(x[0].len())?..][..x[1].len()].copy_from_slice(&x[1]);
                Some(whole)
            }
            Opcode::ShuffleVector => {
                let (both, zero) = (x.concat(), self.writer.constant(kind, 0));
                Some(
                    value
                        .shuffle_mask()
                        .into_iter()
                        .map(|from| from.map_or(zero, |from| both[from as usize]))
                        .collect(),
                )
            }
            Opcode::ZExt if value.operand(0).ty().is_bool() => {
                self.each_lane(Op::Convert, (ScalarKind::Bool, kind), &x)
            }
            Opcode::FCmp => {
                let opposite = match value.float_predicate() {
                    FloatPredicate::ULT => Op::GreaterEqual,
                    FloatPredicate::ULE => Op::Greater,
                    FloatPredicate::UGT => Op::LessEqual,
                    FloatPredicate::UGE => Op::Less,
                    _ => return None,
                };
                let holds = self.each_lane(opposite, (ScalarKind::Float, kind), &x)?;
                self.each_lane(Op::Not, (kind, kind), &[holds])
            }
            _ => None,
        }
    }

    fn compute_term(&mut self, term: &Term<'s>) -> Option<Vec<Node>> {
        let x: Vec<Vec<Node>> = term.operands.iter().map(|x| self.lanes(x.value)).collect::<Option<_>>()?;
        let kinds = (kind_of(&term.operands.first()?.ty)?, kind_of(&term.ty)?);
        match term.op {
            Op::At | Op::Precise => Some(x[0].clone()),
            Op::Same | Op::Different => {
                let (equal, w) = (self.each_lane(Op::Equal, kinds, &x)?, &mut self.writer);
                let all = equal.into_iter().reduce(|all, next| w.apply(Operation::Select, &[all, next, all]))?;
                Some(vec![if term.op == Op::Same { all } else { scalars::not(w, all) }])
            }
            // Drivers differ on the sign of a remainder.
            Op::Remainder if kinds.0 == ScalarKind::Int => None,
            op => self.each_lane(op, kinds, &x).or_else(|| self.by_formula(term)),
        }
    }

    /// A scalar serves every lane.
    fn each_lane(&mut self, op: Op, kinds: (ScalarKind, ScalarKind), x: &[Vec<Node>]) -> Option<Vec<Node>> {
        let operands = |lane: usize| Vec::from_iter(x.iter().map(|x| x[lane.min(x.len() - 1)]));
        (0..x.iter().map(Vec::len).max()?)
            .map(|lane| scalars::lane(&mut self.writer, op, kinds, &operands(lane)))
            .collect()
    }

    /// The formula is built, read, and erased again.
    fn by_formula(&mut self, term: &Term<'s>) -> Option<Vec<Node>> {
        let expand = |b: &Builder<'s>| Request { b, result: &term.ty, operands: &term.operands }.expand(term.op);
        let (result, built) = scalars::has_formula(term.op).then(|| self.build_before(term.value, expand))?;
        for &part in &built {
            let lanes = self.compute(part);
            self.nodes.extend(lanes.map(|lanes| (part, lanes)));
        }
        let lanes = result.and_then(|result| self.lanes(result));
        for part in built.into_iter().rev() {
            self.nodes.remove(&part);
            part.erase();
        }
        lanes
    }
}
