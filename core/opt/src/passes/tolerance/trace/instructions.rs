//! The nodes for each kind of instruction.

use lunargoo_gla::{Opcode, Value};
use lunargoo_lang::{Constant, Effects, Literal, Op, Type};

use super::{Lanes, Tracer, is_plain_float};
use crate::analysis::Term;
use crate::passes::tolerance::formulas::{self, ABOUT_ONE, Formulas};
use crate::passes::tolerance::graph::Id;
use crate::passes::tolerance::interval::Interval;
use crate::passes::tolerance::step::Step;
use crate::passes::tolerance::verdict::Outcome;

impl<'c> Tracer<'c> {
    /// `None` if the shader is too large.
    pub(super) fn instruction(&mut self, instruction: Value<'c>) -> Option<Lanes> {
        let shader = self.shader;
        let x: Vec<Lanes> = instruction.operands().map(|operand| self.lanes(operand)).collect();
        if let Some(function) = shader.called_function(instruction) {
            return self.call(function, x);
        }
        let is_followed = self.type_of(instruction).is_some() && x.iter().all(|lanes| !lanes.is_empty());
        let followed = match (shader.access(instruction), Term::of(shader, instruction)) {
            (Some(access), _) => self.access(&access),
            (_, Some(term)) if is_followed => self.operation(&term).inspect(|result| {
                if term.is_exact || term.op == Op::Precise {
                    self.graph.pin(result, self.fixed_site(instruction), Outcome::Precise);
                }
            }),
            _ if is_followed => {
                self.moved(instruction, &x).map(|lanes| self.convert(&lanes, self.fixed_site(instruction)))
            }
            _ => None,
        };
        Some(followed.unwrap_or_else(|| {
            let (operands, is_smooth) = (x.concat(), shader.op(instruction).is_none_or(is_smooth));
            let reason = if is_smooth { Outcome::NotFollowed } else { Outcome::Fragile };
            self.graph.pin(&operands, self.fixed_site(instruction), reason);
            self.folded(instruction).unwrap_or_else(|| self.unknown(instruction, &operands))
        }))
    }

    fn moved(&self, instruction: Value, x: &[Lanes]) -> Option<Lanes> {
        let lane = |operand: u32| instruction.operand(operand).as_int().map(|lane| vec![lane as u32]);
        let path = match instruction.opcode()? {
            Opcode::ShuffleVector => {
                let both = x.concat();
                // An undefined lane may be any.
                return Some(instruction.shuffle_mask().iter().map(|from| both[from.unwrap_or(0) as usize]).collect());
            }
            Opcode::ExtractElement => lane(1)?,
            Opcode::InsertElement => lane(2)?,
            Opcode::ExtractValue | Opcode::InsertValue => instruction.indices(),
            _ => return None,
        };
        let (mut start, mut ty) = (0, self.type_of(instruction.operand(0))?);
        for index in path {
            start += (0..index).map(|before| ty.part(before).size() as usize).sum::<usize>();
            ty = ty.part(index);
        }
        let (mut whole, part) = (x[0].clone(), start..start + ty.size() as usize);
        if matches!(instruction.opcode()?, Opcode::ExtractElement | Opcode::ExtractValue) {
            return whole.get(part).map(<[Id]>::to_vec);
        }
        whole.get_mut(part)?.copy_from_slice(&x[1]);
        Some(whole)
    }

    fn operation(&mut self, term: &Term<'c>) -> Option<Lanes> {
        let x: Vec<Lanes> = term.operands.iter().map(|operand| self.lanes(operand.value)).collect();
        let fixed = self.fixed_site(term.value);
        Some(match term.op {
            Op::At | Op::Precise | Op::Combine | Op::NonUniform => self.convert(&x[0], fixed),
            Op::Select => {
                let site = self.site(term.value);
                let [yes, no] = [&x[1], &x[2]].map(|side| self.convert(side, site));
                let pick = |lane: usize| {
                    let id = self.graph.add(Step::Choose, &[no[lane], yes[lane], x[0][lane % x[0].len()]], site);
                    self.graph.nodes[id].work = 1;
                    id
                };
                let picked = (0..yes.len()).map(pick).collect();
                if x[0].len() == 1 { self.keep_shortness(&x[1..], picked) } else { picked }
            }
            Op::Index => {
                let parts: Vec<Lanes> = x[0].chunks(term.ty.size().max(1) as usize).map(<[Id]>::to_vec).collect();
                let known = self.known(x[1][0]).and_then(|index| parts.get(index as usize..=index as usize));
                let parts = known.unwrap_or(&parts);
                let selectors = self.selectors(parts.len());
                self.choose(parts, &selectors, fixed)
            }
            _ if term.operands.first()?.ty.image().is_some() => self.look_up(term, &x)?,
            _ if !term.operands.iter().all(|operand| is_plain_float(&operand.ty)) => return None,
            Op::Negate => {
                let lanes = self.convert(&x[0], fixed);
                let negated = lanes.into_iter().map(|id| self.graph.pass_on(Step::Negate, id)).collect();
                self.keep_shortness(&x, negated)
            }
            op if formulas::exists(op) => {
                let site = if formulas::may_be_lowered(op) { self.site(term.value) } else { fixed };
                let mut converted: Vec<Lanes> = x.iter().map(|lanes| self.convert(lanes, site)).collect();
                // One value is rounded once, and its square has no sign.
                if x.len() > 1 && x[0] == x[1] {
                    converted[1] = converted[0].clone();
                }
                let result = Formulas { graph: &mut self.graph, site }.apply(op, &term.operands[0].ty, &converted);
                self.note_length(op, &x, result)
            }
            _ => return None,
        })
    }

    /// Without this a highlight, a high power of the cosine between two directions, would seem to overflow.
    fn note_length(&mut self, op: Op, x: &[Lanes], result: Lanes) -> Lanes {
        match op {
            Op::Normalize => self.keep_shortness(&x[..0], result),
            Op::Reflect => self.keep_shortness(x, result),
            Op::Dot if x.iter().all(|lanes| self.is_short(lanes)) => {
                vec![self.graph.pass_on(Step::Within(Interval::around_zero(ABOUT_ONE)), result[0])]
            }
            _ => result,
        }
    }

    /// As the counter of an unrolled loop is.
    fn folded(&mut self, instruction: Value<'c>) -> Option<Lanes> {
        let term = Term::of(self.shader, instruction).filter(|term| term.ty.is_number() && term.op.info().is_exact)?;
        let mut operands = Vec::new();
        for operand in term.operands {
            let literal = |x: f64| if operand.ty.is_float() { Literal::Float(x) } else { Literal::Int(x as i128) };
            let lanes = self.lanes(operand.value).into_iter().map(|id| self.known(id).map(literal));
            let scalars: Vec<Literal> = lanes.collect::<Option<_>>()?;
            operands.push(is_held_by_doubles(&operand.ty).then(|| Constant::new(operand.ty.clone(), scalars))?);
        }
        let result = term.op.info().fold.filter(|_| is_held_by_doubles(&term.ty))?.apply(&term.ty, &operands)?;
        Some(result.scalars.iter().map(|scalar| self.graph.constant(scalar.float())).collect())
    }

    /// New inputs for a value that is not followed.
    pub(super) fn unknown(&mut self, value: Value<'c>, operands: &[Id]) -> Lanes {
        let Some(ty) = self.type_of(value) else { return Vec::new() };
        let (op, ranges) = (self.shader.op(value), self.ranges_in(value.block().function()));
        let sources: Vec<_> = operands.iter().map(|&id| self.graph.nodes[id]).collect();
        let all = sources.iter().map(|node| node.range).reduce(Interval::or).unwrap_or(Interval::ANY);
        let is_uniform =
            op.is_some_and(|op| op.info().effects == Effects::Pure) && sources.iter().all(|x| x.is_uniform);
        let (site, wants) = (self.fixed_site(value), sources.iter().fold(0, |wants, node| wants | node.wants));
        let range = |lane: u64| match op {
            _ if ty.is_bool() => Interval::UNIT,
            Some(Op::Floor | Op::Ceil | Op::Trunc | Op::Round | Op::RoundEven) => {
                Interval::new(all.low.floor(), all.high.ceil())
            }
            _ if matches!(ty, Type::Vector(..)) && ty.is_float() => {
                let range = ranges.of_lane(value, lane as u32);
                Interval::new(range.low, range.high)
            }
            _ => Interval::ANY,
        };
        (0..ty.size()).map(|lane| self.graph.input(range(lane), site, is_uniform, wants)).collect()
    }
}

fn is_held_by_doubles(ty: &Type) -> bool {
    ty.is_number() && ty.scalar().is_some_and(|scalar| scalar.bits() <= 32)
}

/// Of an operation that is not followed: whether that is for want of a formula, not because it has steps.
fn is_smooth(op: Op) -> bool {
    use Op::*;
    matches!(op, Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh | Min3 | Max3 | Mid3 | Index)
        || matches!(op, MatrixCompMult | OuterProduct | Transpose | Determinant | Inverse)
}
