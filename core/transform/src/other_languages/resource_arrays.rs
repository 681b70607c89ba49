//! An array of textures, samplers, images or blocks becomes a variable for each element: `maps[1]` is `maps_1`. What is
//! done through an index that is not constant moves into a function, with a `switch` over the elements.
//!
//! OpenGL has a binding for each element already. In Vulkan the first keeps the array's, and the rest get new ones.
//!
//! Needs: no handle as a parameter, and no array of arrays.

use std::collections::BTreeMap;
use std::rc::Rc;

use lunargoo_lang::{
    Constant, Direction, Effects, LayoutName, Literal, Op, Parameter, Qualifiers, Remap, Resource, Result, Signature,
    Site, Slot, Stage, Struct, Type, Variable,
};
use lunargoo_tree::{Case, Expr, Function, Kind, Local, Stmt, Tree};
use rustc_hash::FxHashMap;

use crate::edit::retire;
use crate::origin::slot_of;
use crate::ranges::Ranges;
use crate::{Lowering, Transform, lone_stage, names};

/// Metal has room for no more textures.
const MAX_ELEMENTS: u32 = 128;
/// Where the new bindings of a shader for Vulkan start. A stage that is compiled alone cannot know the other's.
const FIRST_NEW_BINDING: u32 = 128;
const FIRST_NEW_BINDING_OF_LONE_FRAGMENTS: u32 = 256;

pub const SPLIT_RESOURCE_ARRAYS: Transform = Transform::of_program("split-resource-arrays", super::applies, |stages| {
    let mut bindings = NewBindings::beside(stages);
    stages.iter_mut().for_each(|stage| stage.error = split(stage, &mut bindings).err());
});

struct NewBindings {
    first: u32,
    taken: BTreeMap<Option<u32>, Ranges>,
    /// By the array and the element.
    given: BTreeMap<(Slot, u32), u32>,
}

impl NewBindings {
    fn beside(stages: &[Lowering<'_>]) -> Self {
        let mut taken: BTreeMap<_, Ranges> = BTreeMap::new();
        let resources =
            stages.iter().flat_map(|stage| stage.tree.variables()).filter(|own| Resource::of(own).is_some());
        resources.map(slot_of).for_each(|slot| taken.entry(slot.set).or_default().reserve(slot.binding, 1));
        let is_lone_fragment = lone_stage(stages) == Some(Stage::Fragment);
        let first = if is_lone_fragment { FIRST_NEW_BINDING_OF_LONE_FRAGMENTS } else { FIRST_NEW_BINDING };
        Self { first, taken, given: BTreeMap::new() }
    }

    fn of(&mut self, array: Slot, element: u32) -> u32 {
        *self
            .given
            .entry((array, element))
            .or_insert_with(|| self.taken.entry(array.set).or_default().take(self.first, 1))
    }
}

fn split(Lowering { tree, needs, .. }: &mut Lowering<'_>, bindings: &mut NewBindings) -> Result<()> {
    let mut arrays: FxHashMap<usize, Vec<Expr>> = FxHashMap::default();
    for (index, is_used) in tree.used_globals().into_iter().enumerate() {
        let whole = tree.globals[index].variable.clone();
        let Some(element) = whole.ty.element().filter(|_| Resource::of(&whole).is_some()) else { continue };
        let (name, length) = (whole.visible_name(), whole.ty.part_count());
        if !(1..=MAX_ELEMENTS).contains(&length) || element.element().is_some() {
            let language = needs.target.language.title();
            let message = format!(
                "each element of `{name}` needs a binding of its own in {language}, so it must have one length, of at \
                 most {MAX_ELEMENTS}"
            );
            if is_used {
                return Err(Site::Declaration(needs.source_name(name)).error(message));
            }
            continue;
        }
        for place in 0..length {
            let own_name = names::unused(tree, &names::joined(name, &place.to_string()), needs);
            let mut own = element_of(tree, &whole, element, &own_name, place);
            if needs.target.is_from_vulkan() && place > 0 {
                let (from, binding) = (slot_of(&whole), bindings.of(slot_of(&whole), place));
                own.qualifiers.set(LayoutName::Binding, binding);
                let to = Slot { binding, ..from };
                needs.remaps.push(Remap::Binding { name: own_name.clone(), from: Some(from), to });
            } else if let Some(first) = whole.qualifiers.number(LayoutName::Binding) {
                own.qualifiers.set(LayoutName::Binding, first.saturating_add(place));
            }
            needs.remaps.push(Remap::ExtractedHandle { name: own_name, from: format!("{name}[{place}]") });
            arrays.entry(index).or_default().push(tree.add_global(own));
        }
    }
    if !arrays.is_empty() {
        Choices { arrays: &arrays, first: tree.functions.len(), functions: Vec::new() }.rewrite(tree);
        arrays.keys().for_each(|&index| retire(tree, index));
    }
    Ok(())
}

/// A block goes by the name of its type, so each element has a type of its own.
fn element_of(tree: &mut Tree, whole: &Variable, ty: &Type, name: &str, place: u32) -> Variable {
    let Some(block) = whole.block() else { return Variable { name: name.into(), ty: ty.clone(), ..whole.clone() } };
    let key = format!("${name}${}", tree.structs.len());
    let own = Rc::new(Struct { key, is_block: true, members: block.members.clone() });
    tree.structs.push(Rc::clone(&own));
    let instance = names::unused_instance(tree, &names::joined(&whole.name, &place.to_string()));
    Variable { name: instance, ty: Type::Struct(own), ..whole.clone() }
}

struct Choices<'a> {
    arrays: &'a FxHashMap<usize, Vec<Expr>>,
    /// The index that calls give the first of `functions`, until those have their place.
    first: usize,
    functions: Vec<Function>,
}

/// What a new function is given.
#[derive(Default)]
struct Arguments {
    parameters: Vec<Local>,
    values: Vec<Expr>,
}

impl Arguments {
    /// Constants stay, since some operands must be.
    fn take(&mut self, value: &mut Expr, name: &str) {
        if !matches!(value.kind, Kind::Constant(_)) {
            let parameter =
                Local::new(Some(name.into()), value.ty.clone(), value.precision).add_to(&mut self.parameters);
            self.values.push(std::mem::replace(value, parameter));
        }
    }

    fn take_indices(&mut self, place: &mut Expr) {
        match &mut place.operands[..] {
            [whole, index] if place.kind == Kind::Index => {
                self.take_indices(whole);
                self.take(index, "index");
            }
            parts => parts.iter_mut().for_each(|part| self.take_indices(part)),
        }
    }
}

impl Choices<'_> {
    fn rewrite(mut self, tree: &mut Tree) {
        tree.rewrite_expressions(&mut |expr| {
            if let Some((elements, place)) = self.elements(expr).zip(expr.known_index()) {
                *expr = elements[(place as usize).min(elements.len() - 1)].clone();
            }
        });
        tree.functions.iter_mut().for_each(|function| self.list(&mut function.body));
        let (first, count) = (self.first, self.functions.len());
        tree.rewrite_expressions(&mut |expr| {
            if let Kind::Call(callee) = &mut expr.kind {
                *callee = if *callee < first { *callee + count } else { *callee - first };
            }
        });
        tree.functions.splice(..0, self.functions);
    }

    /// If `expr` is an index into one of the arrays.
    fn elements(&self, expr: &Expr) -> Option<&Vec<Expr>> {
        let Kind::Global(array) = expr.operands.first().filter(|_| expr.kind == Kind::Index)?.kind else { return None };
        self.arrays.get(&array)
    }

    /// Whether it is a handle, or a part of a block, that is chosen at run time.
    fn is_chosen(&self, expr: &Expr) -> bool {
        match expr.root().kind {
            Kind::Global(global) => self.arrays.contains_key(&global),
            _ => expr.ty.contains_opaque() && expr.operands.iter().any(|half| self.is_chosen(half)),
        }
    }

    fn list(&mut self, list: &mut [Stmt]) {
        for statement in list {
            if let Stmt::Assign(target, value) = statement
                && self.is_chosen(target)
            {
                let mut arguments = Arguments::default();
                arguments.take_indices(target);
                arguments.take(value, "value");
                *statement = Stmt::Evaluate(self.call(statement.clone(), Type::Void, arguments));
                continue;
            }
            statement.expressions_mut().for_each(|root| self.expr(root));
            statement.lists_mut().into_iter().for_each(|inner| self.list(inner));
        }
    }

    fn expr(&mut self, expr: &mut Expr) {
        let takes_place = |op: Op, first: &Expr| {
            first.ty.contains_opaque() || op == Op::ArrayLength || op.info().effects == Effects::Write
        };
        let (mut arguments, is_chosen) = (Arguments::default(), self.is_chosen(expr));
        match (expr.op(), &mut expr.operands[..]) {
            (Some(op), [first, rest @ ..]) if takes_place(op, first) && self.is_chosen(first) => {
                arguments.take_indices(first);
                rest.iter_mut().for_each(|operand| arguments.take(operand, "operand"));
            }
            _ if is_chosen => arguments.take_indices(expr),
            _ => return expr.operands.iter_mut().for_each(|operand| self.expr(operand)),
        }
        let work = if expr.ty == Type::Void { Stmt::Evaluate(expr.clone()) } else { Stmt::Return(Some(expr.clone())) };
        *expr =
            Expr { precision: expr.precision, position: expr.position, ..self.call(work, expr.ty.clone(), arguments) };
    }

    fn call(&mut self, work: Stmt, result: Type, Arguments { parameters, mut values }: Arguments) -> Expr {
        values.iter_mut().for_each(|value| self.expr(value));
        let declare = |local: &Local| Parameter {
            name: local.name.clone().unwrap_or_default(),
            ty: local.ty.clone(),
            direction: Direction::In,
            qualifiers: Qualifiers::of_precision(local.precision),
        };
        let (name, declared) = (format!("inElement{}", self.functions.len()), parameters.iter().map(declare).collect());
        let signature = Signature { name, result: result.clone(), precision: None, parameters: declared };
        self.functions.push(Function { signature, locals: parameters, body: vec![self.for_each_element(work)] });
        Expr::new(Kind::Call(self.first + self.functions.len() - 1), result, None, values)
    }

    /// An index that is out of range takes the last.
    fn for_each_element(&self, work: Stmt) -> Stmt {
        fn replace(expr: &mut Expr, old: &Expr, new: &Expr) {
            if expr == old {
                expr.clone_from(new);
            }
            expr.operands.iter_mut().for_each(|operand| replace(operand, old, new));
        }
        let mut found = None;
        work.walk_expressions(&mut |expr| found = found.or(self.elements(expr).map(|elements| (expr, elements))));
        let Some((choice, elements)) = found else { return work };
        let index = &choice.operands[1];
        let case = |(place, element): (usize, &Expr)| {
            let mut own = work.clone();
            own.rewrite_roots(&mut |root| replace(root, choice, element));
            let own = self.for_each_element(own);
            let body = if matches!(own, Stmt::Return(_)) { vec![own] } else { vec![own, Stmt::Break] };
            let is_default = place + 1 == elements.len();
            let label = Constant::splat(index.ty.clone(), Literal::Int(place as i128));
            Case { values: Vec::from_iter((!is_default).then_some(label)), is_default, body }
        };
        Stmt::Switch(index.clone(), elements.iter().enumerate().map(case).collect(), None)
    }
}
