//! Specialisation constants, and those derived from them.

use std::rc::Rc;

use lunargoo_gla::{Cache, Value, cached};
use lunargoo_lang::{
    Constant, Diagnostic, Formula, Layout, LayoutName, Literal, Op, Precision, Qualifiers, Result, Span, Storage, Type,
    Variable, WORK_GROUP_SIZE,
};
use rustc_hash::FxHashSet;

use super::function::Lowering;
use super::places::{Base, Place};
use super::types::Types;
use crate::ast::{Kind, Node, Symbol};

const WORK_GROUP: &str = "gl_WorkGroupSize";

#[derive(Default)]
pub struct Specialised<'c> {
    /// What stands for each symbol in a formula. `None` for an aggregate, which has no constant of its own.
    symbols: Cache<usize, Option<Formula>>,
    roots: Cache<Rc<str>, Value<'c>>,
    /// The derived constants that have no name in the source, by their formulas as text.
    nameless: Cache<String, Rc<str>>,
    /// How many declarations of the source have each name.
    names: Cache<String, usize>,
}

pub fn is_specialised(symbol: &Symbol) -> bool {
    symbol.qualifiers.storage == "specialised"
}

fn lane(whole: Formula, ty: &Type, index: u32) -> Formula {
    if let Formula::Construct(_, parts) = &whole
        && parts.len() == ty.lanes() as usize
    {
        return parts[index as usize].clone();
    }
    let index = Formula::Literal(Constant::splat(Type::INT, Literal::Int(index.into())));
    if ty.is_scalar() { whole } else { Formula::Op(Op::Index, ty.with_lanes(1), vec![whole, index]) }
}

impl<'c> Types<'c> {
    /// Declares those that have an id, in the order of the source. Derived ones wait for their first use.
    pub fn declare_specialised(&self) -> Result<()> {
        let program = self.program;
        if !program.is_vulkan && !program.symbols.iter().any(is_specialised) {
            return Ok(());
        }
        let members = program.structs.iter().flat_map(|fields| fields.members.iter().map(|member| &member.name));
        let structs = program.structs.iter().map(|fields| &fields.name);
        for name in program.symbols.iter().map(|symbol| &symbol.name).chain(members).chain(structs) {
            *self.specialised.names.borrow_mut().entry(name.clone()).or_default() += 1;
        }
        let mut declared = FxHashSet::default();
        for symbol in program.symbols.iter().filter(|symbol| is_specialised(symbol) && symbol.formula.is_none()) {
            if symbol.name == WORK_GROUP || !declared.insert(&symbol.name) {
                continue;
            }
            // In OpenGL these are the limits that stay names.
            if symbol.name.starts_with("gl_") && program.is_vulkan {
                let message = format!("`{}`: a `constant_id` on a built-in constant is not supported", symbol.name);
                return Err(Diagnostic::error(symbol.span, message).at_token(&symbol.name));
            }
            let default = crate::ast::constant(self.get(symbol.ty, symbol.span)?, &symbol.value);
            self.add_specialised(&symbol.name, &default, symbol.qualifiers.layout.clone(), self.precision(symbol.ty));
        }
        for (name, size, id) in WORK_GROUP_SIZE {
            if let Some(id) = self.stage_layout(id) {
                let layout = vec![Layout::number(LayoutName::ConstantId, id)];
                let precision = self.shader.header.ceiling.and(Some(Precision::High));
                self.add_specialised(name, &self.work_group_default(size), layout, precision);
            }
        }
        Ok(())
    }

    fn stage_layout(&self, name: LayoutName) -> Option<i64> {
        self.program.layouts.iter().flat_map(|declared| &declared.layout).find(|entry| entry.name == name)?.value
    }

    fn work_group_default(&self, entry: LayoutName) -> Constant {
        Constant::splat(Type::UINT, Literal::Int(self.stage_layout(entry).unwrap_or(1).into()))
    }

    fn add_specialised(&self, name: &str, default: &Constant, layout: Vec<Layout>, precision: Option<Precision>) {
        let qualifiers = Qualifiers { layout, ..Qualifiers::of_precision(precision) };
        let variable = Variable::new(name, default.ty.clone(), Storage::Specialised, qualifiers);
        self.specialised.roots.borrow_mut().insert(name.into(), self.shader.add_global(&variable, Some(default)));
    }

    /// It will be a global, so it keeps the name `wanted` only if nothing else has that. It `owns` one declaration.
    fn add_derived(&self, wanted: &str, owns: usize, ty: usize, span: Span, formula: Formula) -> Result<Rc<str>> {
        let (precision, ty) = (self.precision(ty), self.get(ty, span)?);
        let mut names = self.specialised.names.borrow_mut();
        let mut name = wanted.to_owned();
        if names.get(wanted).is_some_and(|&count| count > owns) || Op::named(wanted) != Op::Unknown {
            let stem = wanted.trim_end_matches('_');
            let mut numbered = (self.specialised.roots.borrow().len()..).map(|number| format!("{stem}_{number}"));
            name = numbered.find(|name| !names.contains_key(name)).expect("numbers do not run out");
        }
        *names.entry(name.clone()).or_default() += 1;
        let precision = precision.or(self.shader.header.ceiling.filter(|_| ty.takes_precision()));
        let variable = Variable::new(&name, ty, Storage::Specialised, Qualifiers::of_precision(precision));
        let root = self.shader.add_global(&Variable { formula: Some(Rc::new(formula)), ..variable }, None);
        let name: Rc<str> = name.into();
        self.specialised.roots.borrow_mut().insert(Rc::clone(&name), root);
        Ok(name)
    }

    /// The constant that has the value of `formula`, which is that of `node`.
    fn named(&self, formula: Formula, node: &Node, wanted: &str) -> Result<Rc<str>> {
        // A type's name has no room for a dot.
        if let Formula::Named(name) = &formula
            && !name.contains('.')
        {
            return Ok(Rc::clone(name));
        }
        let key = format!("{formula:?}");
        cached(&self.specialised.nameless, key, || self.add_derived(wanted, 0, node.ty, node.span, formula))
    }

    /// The constant that is the length of an array.
    pub fn length(&self, node: &Node) -> Result<Rc<str>> {
        let message =
            "an array length that is read from an array, struct or matrix by a specialisation is not supported";
        let formula = self.formula(node)?.ok_or_else(|| Diagnostic::error(node.span, message))?;
        self.named(formula, node, "LENGTH")
    }

    /// The constant for an integer expression on specialisation constants, for where only a constant will do.
    pub fn derived_integer(&self, node: &Node) -> Result<Option<Value<'c>>> {
        if self.specialised.roots.borrow().is_empty() || !self.get(node.ty, node.span)?.is_integer() {
            return Ok(None);
        }
        let Some(formula) = self.formula(node)?.filter(|formula| formula.literal().is_none()) else { return Ok(None) };
        self.named(formula, node, "DERIVED").map(|name| Some(self.specialised.roots.borrow()[&name]))
    }

    fn of_symbol(&self, index: usize) -> Result<Option<Formula>> {
        cached(&self.specialised.symbols, index, || self.convert_symbol(&self.program.symbols[index]))
    }

    fn convert_symbol(&self, symbol: &Symbol) -> Result<Option<Formula>> {
        Ok(match symbol.formula.map(|formula| self.formula(&self.program.formulas[formula])).transpose()? {
            Some(Some(formula)) => {
                Some(Formula::Named(self.add_derived(&symbol.name, 1, symbol.ty, symbol.span, formula)?))
            }
            Some(None) => None,
            None if symbol.name == WORK_GROUP => {
                let part = |(name, size, id): (&str, LayoutName, LayoutName)| match self.stage_layout(id) {
                    Some(_) => Formula::Named(name.into()),
                    None => Formula::Literal(self.work_group_default(size)),
                };
                Some(Formula::Construct(Type::UINT.with_lanes(3), WORK_GROUP_SIZE.map(part).into()))
            }
            None => Some(Formula::Named(symbol.name.as_str().into())),
        })
    }

    /// `None` unless it is made of scalars and vectors that are all constants, by what specialisation can compute.
    fn formula(&self, node: &Node) -> Result<Option<Formula>> {
        let ty @ Type::Vector(..) = self.get(node.ty, node.span)? else { return Ok(None) };
        match &node.kind {
            Kind::Constant(values) => return Ok(Some(Formula::Literal(crate::ast::constant(ty, values)))),
            Kind::Table(table) => {
                return Ok(Some(Formula::Literal(crate::ast::constant(ty, &self.program.tables[*table]))));
            }
            Kind::Symbol(index) if is_specialised(&self.program.symbols[*index]) => return self.of_symbol(*index),
            Kind::Operator(..) | Kind::Construct(_) | Kind::Selection { .. } | Kind::Index(..) | Kind::Swizzle(..) => {}
            _ => return Ok(None),
        }
        let (mut operands, mut types) = (Vec::new(), Vec::new());
        for child in node.children() {
            let Some(operand) = self.formula(child)? else { return Ok(None) };
            operands.push(operand);
            types.push(self.get(child.ty, child.span)?);
        }
        let first = &types[0];
        Ok(match &node.kind {
            Kind::Swizzle(_, lanes) => {
                let mut parts: Vec<Formula> = lanes.iter().map(|&at| lane(operands[0].clone(), first, at)).collect();
                if parts.len() == 1 { parts.pop() } else { Some(Formula::Construct(ty, parts)) }
            }
            Kind::Index(..) => {
                let index = operands[1].literal().map(|index| index.scalars[0].int() as u32);
                index.map(|index| lane(operands.remove(0), first, index))
            }
            Kind::Construct(_) if types.iter().all(|part| part.scalar() == ty.scalar()) => {
                let count: u32 = types.iter().map(Type::lanes).sum();
                let parts = operands.iter().zip(&types);
                let lanes = parts.flat_map(|(whole, ty)| (0..ty.lanes()).map(|at| lane(whole.clone(), ty, at)));
                let mut lanes: Vec<Formula> = lanes.take(ty.lanes() as usize).collect();
                match ty.lanes() {
                    1 => lanes.pop(),
                    wanted => Some(Formula::Construct(ty, if count == wanted { operands } else { lanes })),
                }
            }
            Kind::Construct(_) => {
                let converts = types.len() == 1 && first.lanes() == ty.lanes() && first.is_float() == ty.is_float();
                converts.then_some(Formula::Op(Op::Convert, ty, operands))
            }
            Kind::Operator(symbol, _) if !first.is_float() && (first.is_scalar() || !ty.is_bool()) => {
                let op = match symbol.as_str() {
                    "-" if operands.len() == 1 => Some(Op::Negate),
                    "^^" => Some(Op::NotEqual),
                    _ => Op::spelled(symbol),
                };
                op.map(|op| Formula::Op(op, ty, operands))
            }
            Kind::Selection { .. } => Some(Formula::Op(Op::Select, ty, operands)),
            _ => None,
        })
    }
}

impl<'c> Lowering<'c> {
    /// The place to read a specialisation constant from.
    pub fn specialised(&mut self, index: usize, span: Span) -> Result<Place<'c>> {
        let (types, symbol) = (self.unit.types, &self.unit.program.symbols[index]);
        let global = |name: &Rc<str>| self.global(types.specialised.roots.borrow()[name]);
        let value = match (types.of_symbol(index)?, symbol.formula) {
            (Some(Formula::Named(name)), _) => return Ok(global(&name)),
            (Some(Formula::Construct(ty, sizes)), _) => {
                let size = |size: &Formula| match size {
                    Formula::Named(name) => self.read(&global(name)).value,
                    _ => types.shader.llvm_constant(size.literal().expect("a size is a constant or a literal")),
                };
                self.b.assemble(&ty, sizes.iter().map(size))
            }
            (_, formula) => {
                let value = self.expression(&self.unit.program.formulas[formula.expect("the others have an id")])?;
                self.b.hold(value, types.precision(symbol.ty)).value
            }
        };
        Ok(Place::whole(Base::Value(value), types.get(symbol.ty, span)?, types.declared_precision(symbol.ty)))
    }
}
