//! Expressions on specialisation constants, for the places where GLSL needs a constant. Anywhere else they are code.

use std::rc::Rc;

use lunargoo_gla::Value;
use lunargoo_lang::ops::spirv::Instruction as Code;
use lunargoo_lang::{Constant, Formula, Literal, Op, Qualifiers, Scalar, Storage, Type, Variable};
use rspirv::spirv::Op as S;

use super::Unit;
use crate::binary::{Id, Instruction};
use crate::problem::{Result, ensure, refuse};

type Term = (Formula, Type);

fn converted((formula, from): Term, to: Scalar) -> Term {
    let ty = from.with_scalar(to);
    (if ty == from { formula } else { Formula::Op(Op::Convert, ty.clone(), vec![formula]) }, ty)
}

fn with_sign(term: Term, signed: bool) -> Term {
    let to = term.1.scalar().expect("a term is a vector").with_sign(signed);
    converted(term, to)
}

fn lane((formula, ty): &Term, index: u32) -> Result<Formula> {
    ensure!(index < ty.part_count(), "a `{ty}` has no lane {index}");
    let place = Formula::Literal(Constant::new(Type::INT, [Literal::Int(index.into())]));
    Ok(match formula {
        Formula::Construct(_, lanes) => lanes[index as usize].clone(),
        _ => Formula::Op(Op::Index, ty.part(0), vec![formula.clone(), place]),
    })
}

impl<'c> Unit<'c> {
    /// Declares a constant that is computed from others.
    pub(super) fn derive(&self, id: Id) -> Result<Value<'c>> {
        let (formula, ty) = self.term(id, &|id| Ok(Formula::Named(self.specialised_name(id)?.into())))?;
        let formula = Some(Rc::new(formula));
        if let Some((known, _)) = self.shader.globals().into_iter().find(|(_, known)| known.formula == formula) {
            return Ok(known);
        }
        let qualifiers = Qualifiers::of_precision(self.precision_for(id, &ty));
        let variable = Variable::new(&self.global_name(id, || "derived".into()), ty, Storage::Specialised, qualifiers);
        Ok(self.shader.add_global(&Variable { formula, ..variable }, None))
    }

    /// The value of a constant when nothing is specialised.
    pub(super) fn default_value(&self, id: Id) -> Result<Constant> {
        if !self.is_specialised(id) {
            return self.literal(id);
        }
        let (formula, _) = self.term(id, &|id| Ok(Formula::Literal(self.literal(id)?)))?;
        let Formula::Literal(value) = formula.given(&|_| None) else {
            refuse!("the value of %{id} cannot be computed")
        };
        Ok(value)
    }

    /// `leaf` gives what stands for a constant that the application can set.
    fn term(&self, id: Id, leaf: &dyn Fn(Id) -> Result<Formula>) -> Result<Term> {
        self.spend(1)?;
        let declaration = self.module.declaration(id)?;
        declaration.blame(|| {
            let ty = self.ty(declaration.ty)?;
            ensure!(matches!(ty, Type::Vector(..)), "a `{ty}` cannot be specialised where GLSL needs a constant");
            let term = match declaration.op {
                _ if !self.is_specialised(id) => (Formula::Literal(self.literal(id)?), ty.clone()),
                _ if self.is_settable(id) => (leaf(id)?, ty.clone()),
                S::SpecConstantOp => self.operation(&declaration, &ty, leaf)?,
                _ => {
                    let lanes =
                        declaration.operands.iter().map(|&part| self.term(part, leaf)).collect::<Result<Vec<_>>>()?;
                    let fits = lanes.len() == ty.part_count() as usize && lanes.iter().all(|lane| lane.1 == ty.part(0));
                    ensure!(fits, "the parts of a constant do not make a `{ty}`");
                    (Formula::Construct(ty.clone(), lanes.into_iter().map(|lane| lane.0).collect()), ty.clone())
                }
            };
            let term = with_sign(term, ty.is_signed());
            ensure!(term.1 == ty, "the result is a `{}`, and is declared as a `{ty}`", term.1);
            Ok(term)
        })
    }

    fn operation(&self, declaration: &Instruction, ty: &Type, leaf: &dyn Fn(Id) -> Result<Formula>) -> Result<Term> {
        let (opcode, operands) = (declaration.choice(0, S::from_u32)?, declaration.from(1)?);
        let term = |id: Id| self.term(id, leaf);
        match (opcode, operands) {
            (S::CompositeExtract, &[whole, index]) => {
                let whole = term(whole)?;
                Ok((lane(&whole, index)?, whole.1.part(0)))
            }
            (S::SConvert | S::UConvert, &[from]) if ty.is_integer() => {
                Ok(converted(with_sign(term(from)?, opcode == S::SConvert), ty.scalar().expect("it is an integer")))
            }
            (S::Select, &[condition, if_true, if_false]) => {
                let [condition, if_true, if_false] = [term(condition)?, term(if_true)?, term(if_false)?];
                ensure!(condition.1 == Type::BOOL && if_true.1 == if_false.1, "the operands do not fit a choice");
                Ok((Formula::Op(Op::Select, if_true.1.clone(), vec![condition.0, if_true.0, if_false.0]), if_true.1))
            }
            // `%` would become `OpSMod`, which differs for negative numbers.
            (S::SRem, &[left, right]) if ty.is_integer() => {
                let ty = ty.with_sign(true);
                let side = |id: Id| {
                    let (formula, own) = with_sign(term(id)?, true);
                    ensure!(own == ty, "%{id} is a `{own}`, where a `{ty}` is needed");
                    Ok(formula)
                };
                let apply = |op: Op, a: Formula, b: Formula| Formula::Op(op, ty.clone(), vec![a, b]);
                let whole = apply(Op::Multiply, side(right)?, apply(Op::Divide, side(left)?, side(right)?));
                Ok((apply(Op::Subtract, side(left)?, whole), ty.clone()))
            }
            _ => {
                let code = Code::Core(opcode);
                let is_operator =
                    |op: &&Op| op.info().fold.is_some() && !matches!(op.info().glsl, lunargoo_lang::Glsl::Call);
                let Some(&op) = Op::from_spirv(code).iter().find(is_operator) else {
                    refuse!("Op{opcode:?} is not supported where GLSL needs a constant")
                };
                let terms = operands.iter().map(|&id| term(id)).collect::<Result<Vec<_>>>()?;
                let types: Vec<Type> = terms.iter().map(|term| term.1.clone()).collect();
                let overload = self.overload(op, code, &types, ty)?;
                let operands =
                    terms.into_iter().zip(&overload.inputs).map(|(term, to)| with_sign(term, to.is_signed()).0);
                Ok((Formula::Op(op, overload.result.clone(), operands.collect()), overload.result))
            }
        }
    }

    /// The form of `op` that takes these operands and gives this result, with the signs that `code` reads them with.
    pub fn overload(&self, op: Op, code: Code, inputs: &[Type], result: &Type) -> Result<lunargoo_lang::Overload> {
        let row = op.info().spirv;
        let by_types =
            if result.is_integer() { result.is_signed() } else { inputs.first().is_none_or(Type::is_signed) };
        let signed = row.signedness(code).unwrap_or(by_types);
        let is_alike = |a: &Type, b: &Type| a.with_sign(true) == b.with_sign(true);
        let overloads = self.overloads_for(op, inputs.iter().chain([result]));
        let fitting = overloads.iter().filter(|found| {
            let scalar = found.inputs.first().and_then(Type::scalar);
            is_alike(&found.result, result)
                && found.inputs.len() == inputs.len()
                && found.inputs.iter().zip(inputs).all(|(own, given)| is_alike(own, given))
                && scalar.is_none_or(|scalar| row.instruction(scalar) == Some(code))
        });
        let Some(found) = fitting.max_by_key(|found| found.inputs.first().is_some_and(Type::is_signed) == signed)
        else {
            let inputs: Vec<String> = inputs.iter().map(Type::to_string).collect();
            refuse!("`{}` cannot take ({}) and give `{result}`", op.info().name, inputs.join(", "))
        };
        Ok(found.clone())
    }
}
