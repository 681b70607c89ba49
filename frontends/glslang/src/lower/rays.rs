//! Ray queries, and the built-in variables of ray tracing that are others in another form.

use lunargoo_gla::{Callee, Operand, cached};
use lunargoo_lang::{BuiltIn, Diagnostic, Handle, Op, Qualifiers, Result, Scalar, Span, Storage, Type, Variable};
use rustc_hash::{FxHashMap, FxHashSet};

use super::function::Lowering;
use super::places::{Base, Place};
use crate::ast::{self, Kind, Node, Program};

/// A specialisation constant would do for glslang, but leaves open which payload or intersection is meant.
pub fn check_last_is_constant(node: &Node, name: &str, operands: &[Operand]) -> Result<()> {
    if operands.last().is_some_and(|last| last.value.is_constant()) {
        return Ok(());
    }
    Err(Diagnostic::error(node.span, format!("the last argument of `{name}` must be a plain constant")).at_token(name))
}

/// `ty` is an index into the program's types.
pub fn is_ray_query(program: &Program, ty: usize) -> bool {
    matches!(&program.types[ty].base, ast::Base::Opaque(name) if Handle::parse(name) == Some(Handle::RayQuery))
}

/// A ray query cannot be copied, so a parameter is another name for the variable that every call gives it.
/// Gives that variable's symbol for each parameter's.
pub fn bind_parameters(program: &Program) -> Result<FxHashMap<usize, usize>> {
    let (mut bound, mut passed) = (FxHashMap::default(), Vec::new());
    if !(0..program.types.len()).any(|ty| is_ray_query(program, ty)) {
        return Ok(bound);
    }
    let functions: FxHashMap<&str, &[usize]> = program
        .root
        .iter()
        .filter_map(|node| match &node.kind {
            Kind::Function(function) => Some((function.name.as_str(), &function.parameters[..])),
            _ => None,
        })
        .collect();
    for root in &program.root {
        root.walk(&mut |node| {
            if let Kind::Call(name, arguments) = &node.kind {
                let pairs =
                    functions[name.as_str()].iter().zip(arguments).filter(|pair| is_ray_query(program, pair.1.ty));
                let symbol =
                    |argument: &Node| if let Kind::Symbol(symbol) = argument.kind { Some(symbol) } else { None };
                passed.extend(pairs.map(|(&parameter, argument)| (parameter, symbol(argument), node.span)));
            }
        });
    }
    let parameters: FxHashSet<usize> = passed.iter().map(|pair| pair.0).collect();
    // There is no recursion, so each round settles some.
    while !passed.is_empty() {
        for (parameter, argument, span) in std::mem::take(&mut passed) {
            if argument.is_some_and(|symbol| parameters.contains(&symbol) && !bound.contains_key(&symbol)) {
                passed.push((parameter, argument, span));
                continue;
            }
            let variable = argument.map(|symbol| bound.get(&symbol).copied().unwrap_or(symbol));
            if variable.is_none_or(|variable| *bound.entry(parameter).or_insert(variable) != variable) {
                let message =
                    "a ray query as a parameter is supported only if every call passes the same whole variable";
                return Err(Diagnostic::error(span, message));
            }
        }
    }
    Ok(bound)
}

impl<'c> Lowering<'c> {
    /// A function's own. GLSL has no recursion, so one global serves every call.
    pub fn ray_query(&self, index: usize, span: Span) -> Result<Place<'c>> {
        let (unit, symbol) = (self.unit, &self.unit.program.symbols[index]);
        let declare = || {
            let variable =
                Variable::new(&symbol.name, unit.types.get(symbol.ty, span)?, Storage::Private, Qualifiers::default());
            Ok(unit.shader.add_global(&variable, None))
        };
        cached(&unit.ray_queries, index, declare).map(|root| self.global(root))
    }

    pub fn on_ray_query(&mut self, node: &Node, name: &str, arguments: &[Node]) -> Result<Operand<'c>> {
        let (op, query, result) = (Op::named(name), self.place(&arguments[0])?, self.type_of(node)?);
        let (Base::Memory(root), false) = (query.base, op == Op::Unknown) else {
            return Err(Diagnostic::error(node.span, format!("`{name}` is not supported here")).at_token(name));
        };
        let rest = arguments[1..].iter().map(|argument| self.expression(argument)).collect::<Result<Vec<_>>>()?;
        if rest.last().is_some_and(|committed| committed.ty.is_bool()) {
            check_last_is_constant(node, name, &rest)?;
        }
        self.locate(node.span);
        let value = self.b.call_on_place(Callee::new(op, result.clone(), []), root, &query.path, &query.ty, &rest);
        Ok(Operand::new(value, result, self.level(op, &mut [], None)))
    }

    /// SPIR-V has one built-in for each of these pairs, and a module may declare it only once.
    pub fn other_form_of_built_in(&self, name: &str) -> Option<Place<'c>> {
        let (transform, precision) =
            (|columns, rows| Type::Matrix { scalar: Scalar::Float, columns, rows }, self.unit.shader.header.ceiling);
        let matrix = match name {
            "gl_HitTEXT" => return Some(self.global(self.unit.globals.input(BuiltIn::RayTmax, Type::FLOAT))),
            "gl_ObjectToWorld3x4EXT" => BuiltIn::ObjectToWorld,
            "gl_WorldToObject3x4EXT" => BuiltIn::WorldToObject,
            _ => return None,
        };
        let matrix = self.read(&self.global(self.unit.globals.input(matrix, transform(4, 3))));
        let transposed = self.b.compute(Op::Transpose, None, &[matrix], transform(3, 4), precision);
        Some(Place::whole(Base::Value(transposed.value), transposed.ty, precision))
    }
}
