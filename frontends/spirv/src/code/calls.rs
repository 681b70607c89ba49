//! Functions, and their calls.
//!
//! SPIR-V passes pointers, where Top IR copies values in and out. The two agree if the function has no other way to the
//! same variable. Where it may have, or GLSL has no such parameter, the function is lowered in the place of the call.

use lunargoo_gla::{Block, Builder, Value};
use lunargoo_lang::{Direction, Parameter, Qualifiers, Signature, Stage, Storage, Type, Usage};
use rspirv::spirv::{Op as S, StorageClass};
use rustc_hash::FxHashMap;

use super::places::{Base, Place};
use super::{Frame, Item, Lowering, Operand};
use crate::binary::{Id, Instruction};
use crate::declare::{Unit, cached};
use crate::flow::Flow;
use crate::problem::{Result, ensure};

pub fn define_main<'c>(unit: &'c Unit<'c>) -> Result<()> {
    let flow = &unit.uses.flows[&unit.entry.function];
    flow.function.start.blame(|| {
        let is_plain = flow.function.parameters.is_empty() && unit.ty(flow.function.start.ty)? == Type::Void;
        ensure!(is_plain, "an entry point has parameters or a result");
        Ok(())
    })?;
    let mut f = Lowering::start(unit, flow, unit.shader.main(), "stage-epilogue")?;
    f.initialise_globals()?;
    f.body()?;
    let exit = f.new_block("stage-exit");
    f.b.jump(exit);
    f.enter(exit);
    f.b.ret(None);
    Ok(())
}

/// For a pointer to a variable, the type that it points to.
fn pointee(unit: &Unit, parameter: &Instruction) -> Option<Id> {
    unit.pointer_type(parameter.ty).ok().filter(|ty| ty.0 != StorageClass::PhysicalStorageBuffer).map(|ty| ty.1)
}

fn parameter(unit: &Unit, declared: &Instruction) -> Result<Parameter> {
    let (used, pointee) = (unit.uses.of(declared.id), pointee(unit, declared));
    let ty = unit.type_as_used(pointee.unwrap_or(declared.ty), used)?;
    let direction = match pointee.is_some() && used.is_written && used.is_seen_by_caller {
        false => Direction::In,
        true if used.is_set_first => Direction::Out,
        true => Direction::InOut,
    };
    let qualifiers = Qualifiers::of_precision(unit.precision_for(declared.id, &ty));
    Ok(Parameter { name: unit.name(declared.id).unwrap_or_default(), ty, direction, qualifiers })
}

fn define<'a>(unit: &'a Unit<'a>, flow: &'a Flow<'a>) -> Result<(Value<'a>, Signature)> {
    let (start, declared) = (&flow.function.start, &flow.function.parameters);
    let result = unit.ty(start.ty)?;
    let signature = Signature {
        name: unit.spelling.function(unit.module.name(start.id)),
        precision: unit.precision_for(start.id, &result),
        result,
        parameters: declared.iter().map(|declared| parameter(unit, declared)).collect::<Result<_>>()?,
    };
    let function = unit.shader.add_function(&signature);
    let mut f = Lowering::start(unit, flow, function, "epilogue")?;
    let (mut arguments, mut outputs) = (function.arguments().into_iter(), Vec::from_iter(f.frame.result.clone()));
    for (declared, Parameter { name, ty, direction, qualifiers }) in declared.iter().zip(&signature.parameters) {
        let (used, precision) = (unit.uses.of(declared.id), qualifiers.precision);
        let given = (*direction != Direction::Out).then(|| arguments.next()).flatten();
        let given = given.map(|value| Operand { value, ty: ty.clone(), precision });
        let item = match (pointee(unit, declared), given) {
            (None, given) => Item::Value(given.expect("a value goes in")),
            (Some(pointee), Some(given)) if !used.is_written && !ty.contains_specialised_array() => {
                Item::Pointer(Place::whole(Base::Value(given.value), given.ty, pointee, precision))
            }
            (Some(pointee), given) => {
                let place = f.new_variable(name, pointee, precision, used.is_indexed)?;
                given.map(|given| f.write(&place, given)).transpose()?;
                outputs.extend((*direction != Direction::In).then(|| place.clone()));
                Item::Pointer(place)
            }
        };
        f.frame.items.insert(declared.id, (item, 0));
    }
    f.body()?;
    let values = outputs.iter().map(|place| Ok(f.read(place)?.value)).collect::<Result<Vec<_>>>()?;
    f.b.return_all(&signature.returned_type(), values);
    Ok((function, signature))
}

impl<'a> Lowering<'a> {
    fn start(unit: &'a Unit<'a>, flow: &'a Flow<'a>, function: Value<'a>, epilogue: &str) -> Result<Self> {
        let (b, entry) = (Builder::new(unit.shader), Block::append_to(function, "entry"));
        b.move_to_end(entry);
        // For what comes before the first line.
        let first = flow.instructions().map(|found| found.span).find(|span| span.line > 0).unwrap_or_default();
        b.set_span(first);
        let epilogue = Block::append_to(function, epilogue);
        let frame = Frame { flow, items: FxHashMap::default(), node: 0, result: None, epilogue };
        let mut lowering = Self { unit, b, function, frame, is_exact: false, whole_lookups: FxHashMap::default() };
        lowering.frame.result = lowering.result_variable(flow)?;
        Ok(lowering)
    }

    fn result_variable(&self, flow: &Flow) -> Result<Option<Place<'a>>> {
        let start = &flow.function.start;
        start.blame(|| {
            let is_void = self.unit.ty(start.ty)? == Type::Void;
            (!is_void).then(|| self.new_variable("result", start.ty, self.stated(start), false)).transpose()
        })
    }

    pub fn call(&mut self, call: &Instruction) -> Result<Option<Operand<'a>>> {
        let (unit, id, ids) = (self.unit, call.word(0)?, call.from(1)?);
        let flow = &unit.uses.flows[&id];
        let declared = &flow.function.parameters;
        let has_type = |(&id, declared): (&Id, &Instruction)| unit.module.type_id(id).is_ok_and(|ty| ty == declared.ty);
        let fits =
            call.ty == flow.function.start.ty && ids.len() == declared.len() && ids.iter().zip(declared).all(has_type);
        ensure!(fits, "a call does not fit the function %{id}");
        let argument = |&id: &Id| match self.item(id)? {
            Item::Exact(_) => self.value(id).map(Item::Value),
            item => Ok(item),
        };
        let arguments = ids.iter().map(argument).collect::<Result<Vec<_>>>()?;
        if !self.can_copy(flow, ids, &arguments) {
            return self.inline(flow, arguments);
        }
        let (function, signature) = cached(&unit.functions, id, || define(unit, flow))?;
        let (mut inputs, mut targets) = (Vec::new(), Vec::new());
        for (argument, parameter) in arguments.into_iter().zip(&signature.parameters) {
            let given = match argument {
                Item::Pointer(place) => {
                    let given = (parameter.direction != Direction::Out).then(|| self.read(&place)).transpose()?;
                    targets.extend((parameter.direction != Direction::In).then_some(place));
                    given
                }
                Item::Value(operand) => Some(operand),
                _ => unreachable!("such a call is inlined"),
            };
            // Once inlined, the argument is all that says what precision the parameter had.
            inputs.extend(given.map(|given| self.b.hold(given, parameter.qualifiers.precision).value));
        }
        let returned = self.b.call(function, &inputs);
        let mut parts = self.b.results(returned, signature.outputs(), !targets.is_empty());
        let result = if signature.result == Type::Void { None } else { parts.next() };
        targets.iter().zip(parts).try_for_each(|(target, part)| self.write(target, part))?;
        Ok(result)
    }

    fn can_copy(&self, flow: &Flow, ids: &[Id], arguments: &[Item<'a>]) -> bool {
        let (unit, declared) = (self.unit, &flow.function.parameters);
        // GLSL allows such a barrier only in `main`.
        if unit.entry.stage == Stage::TessellationControl && unit.uses.with_barrier.contains(&flow.function.start.id) {
            return false;
        }
        let shares_variable = |place: &Place| {
            let same = arguments
                .iter()
                .zip(declared)
                .filter(|(other, _)| matches!(other, Item::Pointer(other) if other.base == place.base));
            same.clone().count() > 1 && same.into_iter().any(|(_, declared)| unit.uses.of(declared.id).is_written)
        };
        let fits = |(argument, declared): (&Item<'a>, &Instruction)| {
            let ty = match argument {
                Item::Value(operand) if pointee(unit, declared).is_none() => &operand.ty,
                Item::Pointer(place) if pointee(unit, declared).is_some() && !shares_variable(place) => {
                    let is_local = matches!(place.base, Base::Slot(_) | Base::Value(_))
                        || self.variable_of(place).is_some_and(|variable| variable.storage == Storage::Local);
                    if !is_local && !place.ty.contains_opaque() {
                        return false;
                    }
                    &place.ty
                }
                _ => return false,
            };
            // An image would need the qualifiers of its variable.
            let is_unfit = |part: &Type| match part {
                ty @ Type::Opaque(_) => ty.is_counter() || ty.is_ray_query() || ty.has_usage(Usage::Storage),
                _ => part.is_runtime_array(),
            };
            !ty.contains(&is_unfit) && parameter(unit, declared).is_ok_and(|parameter| parameter.ty == *ty)
        };
        arguments.iter().zip(declared).all(fits)
            && !ids.iter().any(|id| unit.uses.non_uniform.contains(id) && self.is_handle(*id))
    }

    fn is_handle(&self, id: Id) -> bool {
        let unit = self.unit;
        let ty = unit.module.type_id(id).and_then(|ty| match unit.module.declaration(ty)? {
            pointer if pointer.op == S::TypePointer => pointer.word(1),
            _ => Ok(ty),
        });
        ty.and_then(|ty| unit.ty(ty)).is_ok_and(|ty| ty.contains_opaque())
    }

    fn inline(&mut self, flow: &'a Flow<'a>, arguments: Vec<Item<'a>>) -> Result<Option<Operand<'a>>> {
        let ids = flow.function.parameters.iter().map(|parameter| parameter.id);
        let items = ids.zip(arguments.into_iter().map(|item| (item, 0))).collect();
        let inner =
            Frame { flow, items, node: 0, result: self.result_variable(flow)?, epilogue: self.new_block("returned") };
        let outer = std::mem::replace(&mut self.frame, inner);
        self.body()?;
        let inner = std::mem::replace(&mut self.frame, outer);
        inner.result.map(|result| self.read(&result)).transpose()
    }
}
