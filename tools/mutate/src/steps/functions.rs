//! Steps that add and change functions.

use lunargoo_gla::{Block, Builder, Opcode, Shader, Typed, Value, source_name};
use lunargoo_lang::{Direction, Parameter, Signature, Type, Variable};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::Transformation;
use crate::dice::Dice;
use crate::edit::{Edit, parameter};
use crate::names::Name;
use crate::probe::Probe;
use crate::region::{Extent, Region};
use crate::slots::Form;
use crate::subject::Subject;

/// A larger variable is not worth copying in and out.
const MAX_PASSED_SCALARS: u64 = 128;

/// Moves a region into a function. Values go in as parameters, and variables that it writes as `inout` ones.
///
/// Makes `call` and `end`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct OutlineFunction {
    pub region: Region,
}

/// A slot or a local variable that a region uses.
struct Local<'c> {
    root: Value<'c>,
    name: String,
    form: Form,
    variable: Option<Variable>,
    /// `None` if nothing else uses it, so that it moves with the region.
    direction: Option<Direction>,
}

impl<'c> Local<'c> {
    fn new(subject: &Subject, root: Value<'c>, inside: &FxHashSet<Value>, is_repeated: bool) -> Self {
        let shader = subject.shader;
        let variable = shader.variable(root).map(|variable| Variable::clone(&variable));
        let form = match &variable {
            Some(variable) => Form { ty: variable.ty.clone(), precision: variable.qualifiers.precision },
            None => Form::of_slot(shader, root),
        };
        let is_shared = is_repeated || root.users().any(|user| !inside.contains(&user) && user.block() != root.block());
        let is_written = root.users().any(|user| inside.contains(&user) && subject.is_assignment(user));
        let direction = is_shared.then_some(if is_written { Direction::InOut } else { Direction::In });
        Self { root, name: source_name(root).unwrap_or_else(|| "held".into()), form, variable, direction }
    }

    fn declare_in(&self, b: &Builder<'c>, function: Value) -> Value<'c> {
        match &self.variable {
            Some(variable) => b.add_local(function, variable),
            None => b.add_slot(function, &self.name, &self.form.ty),
        }
    }

    fn read(&self, b: &Builder<'c>, root: Value) -> Value<'c> {
        if self.variable.is_some() { b.load(root, &[], &self.form.ty) } else { self.form.read(b, root) }
    }

    fn write(&self, b: &Builder, root: Value, value: Value) {
        match self.variable {
            Some(_) => b.store(root, &[], &Typed::new(value, self.form.ty.clone()), 0),
            None => b.store_slot(root, value),
        }
    }
}

/// The locals that `code` uses, and the other values that it takes from before it.
fn needs<'c>(subject: &Subject<'c>, code: &[Value<'c>], is_repeated: bool) -> (Vec<Local<'c>>, Vec<Value<'c>>) {
    let (inside, mut seen): (FxHashSet<Value>, _) = (code.iter().copied().collect(), FxHashSet::default());
    let operands = code.iter().flat_map(|instruction| instruction.operands());
    let outer = operands.filter(|v| !v.is_constant() && !v.is_global() && !inside.contains(v) && seen.insert(*v));
    let (roots, values): (Vec<Value>, _) = outer.partition(|value| value.is(Opcode::Alloca));
    (roots.into_iter().map(|root| Local::new(subject, root, &inside, is_repeated)).collect(), values)
}

/// Whether the region is in a loop, and so may leave values for its own next run.
fn is_repeated(extent: &Extent) -> bool {
    extent.survey.cfg.loop_of[extent.survey.node(extent.first)].is_some()
}

/// An argument of `function` keeps its declaration, which an image needs.
fn parameter_for(shader: &Shader, extent: &Extent, function: Value, value: Value) -> Parameter {
    let signature = shader.signature_of(function);
    match function.arguments().into_iter().zip(signature.inputs()).find(|(argument, _)| *argument == value) {
        Some((_, declared)) => Parameter { direction: Direction::In, ..declared.clone() },
        None => {
            let name = source_name(value).unwrap_or_else(|| "given".into());
            parameter(&name, &Form::of(shader, &extent.survey.precisions, value), Direction::In)
        }
    }
}

impl<'c> Transformation<'c> for OutlineFunction {
    type Site = Extent<'c>;

    fn propose(subject: &Subject, dice: &mut Dice) -> Option<Self> {
        dice.region(subject).map(|(region, _)| Self { region })
    }

    fn applies(&self, subject: &Subject<'c>) -> Option<Extent<'c>> {
        let extent = self.region.find(subject)?;
        let (locals, _) = needs(subject, &extent.code, is_repeated(&extent));
        // A parameter is no loop index, and a handle cannot be handed back.
        let can_be_passed = |local: &Local| {
            !extent.survey.is_fixed(local.root)
                && local.form.ty.size() <= MAX_PASSED_SCALARS
                && !local.form.ty.contains_opaque()
        };
        locals.iter().filter(|local| local.direction.is_some()).all(can_be_passed).then_some(extent)
    }

    fn apply(&self, extent: Extent<'c>, edit: &mut Edit<'_, 'c>) {
        let (shader, is_repeated) = (edit.shader, is_repeated(&extent));
        let body = extent.isolate(edit);
        let (caller, code) = (body.before.function(), body.instructions());
        let (locals, values) = needs(edit, &code, is_repeated);
        let passed = || locals.iter().filter(|local| local.direction.is_some());
        let is_handed_back = |local: &Local| local.direction == Some(Direction::InOut);

        let mut parameters: Vec<Parameter> =
            values.iter().map(|&v| parameter_for(shader, &extent, caller, v)).collect();
        parameters
            .extend(locals.iter().filter_map(|local| Some(parameter(&local.name, &local.form, local.direction?))));
        let (function, b) = edit.add_function("outlined", &Form { ty: Type::Void, precision: None }, parameters);
        let mut arguments = function.arguments().into_iter();
        let mut replacements: Vec<(Value, Value)> = values.iter().copied().zip(arguments.by_ref()).collect();
        let own: Vec<Value> = locals.iter().map(|local| local.declare_in(&b, function)).collect();
        for (local, &root) in locals.iter().zip(&own) {
            if local.direction.is_some() {
                local.write(&b, root, arguments.next().expect("it has a parameter"));
            }
            replacements.push((local.root, root));
        }
        b.jump(body.entry());
        body.blocks.iter().for_each(|block| block.move_to(function));
        for (old, new) in replacements {
            let moved = old.uses().into_iter().filter(|(user, _)| user.block().function() == function);
            moved.for_each(|(user, index)| user.set_operand(index, new));
        }

        let epilogue = Block::append_to(function, "epilogue");
        body.last.set_successor(0, epilogue);
        b.move_to_end(epilogue);
        let results = locals.iter().zip(own).filter(|(local, _)| is_handed_back(local));
        let results: Vec<Value> = results.map(|(local, root)| local.read(&b, root)).collect();
        let returned = shader.signature_of(function).returned_type();
        b.ret((!results.is_empty()).then(|| b.assemble(&returned, results)));
        edit.name("end", epilogue.terminator());

        let b = edit.before(body.before.terminator());
        let given: Vec<Value> = values.into_iter().chain(passed().map(|local| local.read(&b, local.root))).collect();
        let call = edit.name("call", b.call(function, &given));
        for (index, local) in (0..).zip(passed().filter(|local| is_handed_back(local))) {
            local.write(&b, local.root, b.extract(call, index));
        }
        body.before.set_successor(0, body.after);
    }
}

/// Gives the function that `call` calls one more parameter, for which every call passes a false condition.
///
/// Makes `parameter`, which later steps may use as their probe.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct AddParameter {
    pub call: Name,
    probe: Probe,
}

impl<'c> Transformation<'c> for AddParameter {
    type Site = Value<'c>;

    fn propose(subject: &Subject, dice: &mut Dice) -> Option<Self> {
        dice.probed(subject, |i| subject.shader.called_function(i).is_some()).map(|(call, probe)| Self { call, probe })
    }

    fn applies(&self, subject: &Subject<'c>) -> Option<Value<'c>> {
        let function = subject.shader.called_function(subject.names.instruction(&self.call)?)?;
        function.users().all(|call| self.probe.reaches(subject, call).is_some()).then_some(function)
    }

    fn apply(&self, old: Value<'c>, edit: &mut Edit<'_, 'c>) {
        let shader = edit.shader;
        let mut signature = Signature::clone(&shader.signature_of(old));
        let form = Form { ty: Type::BOOL, precision: None };
        signature.parameters.push(parameter(&edit.identifier("false"), &form, Direction::In));
        let new = shader.add_function(&signature);
        new.take_body_of(old);
        let mut arguments = new.arguments();
        edit.name("parameter", arguments.pop().expect("one was added"));
        for (old, new) in old.arguments().into_iter().zip(arguments) {
            edit.subject.names.pass_on(old, Some(new));
            old.replace_uses_with(new);
        }
        for call in old.users().collect::<Vec<_>>() {
            let b = edit.before(call);
            let given: Vec<Value> = call.operands().chain([self.probe.never(edit, &b)]).collect();
            edit.replace(call, b.call(new, &given));
        }
        shader.delete(old);
    }
}
