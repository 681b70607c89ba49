//! The text of a tree, for `--emit tree` and for tests. `docs/internals/tree.md` explains it.

use std::fmt::{self, Display, Formatter};

use lunargoo_lang::{Constant, Literal, Precision, Qualifiers, Rules, Scalar, Storage, Struct, Type, Variable};

use crate::expr::{Expr, Kind};
use crate::stmt::{Case, Stmt};
use crate::tree::{Function, Tree};

fn word(value: impl Into<&'static str>) -> &'static str {
    value.into()
}

fn joined(parts: impl IntoIterator<Item = impl Display>) -> String {
    parts.into_iter().map(|part| part.to_string()).collect::<Vec<_>>().join(", ")
}

fn qualified(ty: impl Display, qualifiers: &Qualifiers) -> String {
    let words = qualifiers.precision.map(word).into_iter().chain(qualifiers.keywords.iter().copied().map(word));
    let layout = qualifiers.layout.iter().map(|entry| format!(" {}", entry.to_string().replace(' ', "")));
    ty.to_string() + &words.map(|word| format!(" {word}")).chain(layout).collect::<String>()
}

fn held(ty: impl Display, precision: Option<Precision>) -> String {
    qualified(ty, &Qualifiers::of_precision(precision))
}

/// Each name, with its index where that alone tells it from the others.
fn distinct<'n>(sigil: &str, names: impl Iterator<Item = &'n str>) -> Vec<String> {
    let mut seen = rustc_hash::FxHashSet::from_iter([""]);
    let name =
        |(index, name)| format!("{sigil}{name}{}", if seen.insert(name) { String::new() } else { format!("#{index}") });
    names.enumerate().map(name).collect()
}

impl Display for Tree {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let header = &self.header;
        writeln!(
            f,
            "stage {} {}{}",
            word(header.stage),
            header.version,
            if header.is_vulkan { " vulkan" } else { "" }
        )?;
        header.extensions.iter().try_for_each(|found| writeln!(f, "extension {} {}", found.name, found.behaviour))?;
        for declared in &header.layouts {
            let entries = Qualifiers { layout: declared.layout.clone(), ..Qualifiers::default() };
            writeln!(f, "layout {}", qualified(word(declared.storage), &entries))?;
        }
        self.structs.iter().filter(|fields| !fields.is_block).try_for_each(|fields| members(f, self, fields, None))?;
        let globals = distinct("@", self.globals.iter().map(|global| global.variable.name.as_str()));
        let functions = distinct("", self.functions.iter().map(|function| function.signature.name.as_str()));
        let mut printer = Printer { globals, functions, locals: Vec::new(), text: String::new() };
        for ((global, name), is_used) in self.globals.iter().zip(&printer.globals).zip(self.used_globals()) {
            let variable = &global.variable;
            if is_used || variable.storage.is_interface() {
                variable.block().iter().try_for_each(|block| members(f, self, block, Some(variable)))?;
                let formula = variable.formula.as_ref().map(|formula| self.formula(formula));
                let value = formula.or(global.initializer.clone().map(Expr::constant));
                let value = value.map_or(String::new(), |value| format!(" = {}", printer.expr(&value)));
                writeln!(
                    f,
                    "{} {name}: {}{value}",
                    word(variable.storage),
                    qualified(&variable.ty, &variable.qualifiers)
                )?;
            }
        }
        self.link_checks.iter().try_for_each(|check| writeln!(f, "link_check {}: {}", check.name, check.ty))?;
        self.renames.iter().try_for_each(|(from, to)| writeln!(f, "rename {from} {to}"))?;
        self.functions.iter().enumerate().for_each(|(index, function)| printer.function(index, function));
        f.write_str(&printer.text)
    }
}

/// A block has its own copy of its members, and in memory they have offsets.
fn members(f: &mut Formatter<'_>, tree: &Tree, fields: &Struct, block: Option<&Variable>) -> fmt::Result {
    let in_memory = block.filter(|block| matches!(block.storage, Storage::Uniform | Storage::Buffer));
    let mut places = in_memory.into_iter().flat_map(|block| tree.placed_members(&block.ty, Rules::of_block(block)));
    writeln!(f, "{} {} {{", if fields.is_block { "block" } else { "struct" }, fields.key)?;
    for member in &fields.members {
        let offset = places.next().map_or(String::new(), |placed| format!("  ; byte {}", placed.offset));
        writeln!(f, "    {}: {}{offset}", member.name, qualified(&member.ty, &member.qualifiers))?;
    }
    writeln!(f, "}}")
}

struct Printer {
    globals: Vec<String>,
    functions: Vec<String>,
    /// Of the function that is being printed, each with its type.
    locals: Vec<(String, String)>,
    text: String,
}

impl Printer {
    fn function(&mut self, index: usize, Function { signature, locals, body }: &Function) {
        let names = distinct("%", locals.iter().map(|local| local.name.as_deref().unwrap_or_default()));
        let types =
            locals.iter().map(|own| held(&own.ty, own.precision) + if own.is_precise { " precise" } else { "" });
        self.locals = names.into_iter().zip(types).collect();
        let parameters = signature.parameters.iter().zip(&self.locals);
        let parameters = joined(parameters.map(|(own, (name, ty))| format!("{} {name}: {ty}", word(own.direction))));
        let result = held(&signature.result, signature.precision);
        self.text += &format!("\nfunction {}({parameters}): {result} {{\n", self.functions[index]);
        self.list(body, 1);
        self.text += "}\n";
    }

    fn list(&mut self, list: &[Stmt], depth: usize) {
        list.iter().for_each(|statement| self.statement(statement, depth));
    }

    fn statement(&mut self, statement: &Stmt, depth: usize) {
        let optional = |before: &str, value: &Option<Expr>| {
            value.as_ref().map_or(String::new(), |value| format!("{before}{}", self.expr(value)))
        };
        let hint = statement.hint().map(|hint| format!(" {hint}")).unwrap_or_default();
        let (line, parts) = match statement {
            Stmt::Declare(local, value) => {
                let (name, ty) = &self.locals[*local];
                (format!("let {name}: {ty}{}", optional(" = ", value)), Vec::new())
            }
            Stmt::Assign(target, value) => (format!("{} = {}", self.expr(target), self.expr(value)), Vec::new()),
            Stmt::Evaluate(value) => (self.expr(value), Vec::new()),
            Stmt::If(test, then, otherwise, _) => {
                (format!("if{hint} {}", self.expr(test)), vec![("then".to_owned(), then), ("else".into(), otherwise)])
            }
            Stmt::Loop(of) => {
                let parts = [("start", &of.start), ("body", &of.body), ("step", &of.step)];
                let test = optional(if of.tests_last { " again " } else { " while " }, &of.test);
                (format!("loop{hint}{test}"), parts.map(|(label, list)| (label.into(), list)).into())
            }
            Stmt::Switch(selector, cases, _) => {
                let label = |case: &Case| {
                    let values = case.values.iter().map(ToString::to_string);
                    format!("case {}", joined(values.chain(case.is_default.then(|| "default".into()))))
                };
                (
                    format!("switch{hint} {}", self.expr(selector)),
                    cases.iter().map(|case| (label(case), &case.body)).collect(),
                )
            }
            Stmt::Break => ("break".into(), Vec::new()),
            Stmt::Continue => ("continue".into(), Vec::new()),
            Stmt::Return(value) => (format!("return{}", optional(" ", value)), Vec::new()),
        };
        let (indent, mut last) = ("    ".repeat(depth), 0);
        statement.expressions().for_each(|root| root.walk(&mut |own| last = own.position.0.line.max(last)));
        let place = if last > 0 { format!("  ; line {last}") } else { String::new() };
        self.text += &format!("{indent}{line}{place}\n");
        for (label, list) in parts.into_iter().filter(|(label, list)| !list.is_empty() || label.starts_with("case")) {
            self.text += &format!("{indent}{label} {{\n");
            self.list(list, depth + 1);
            self.text += &format!("{indent}}}\n");
        }
    }

    fn expr(&self, expr: &Expr) -> String {
        let operand = |index: usize| self.expr(&expr.operands[index]);
        let applied = |name: &str| {
            format!("{name}<{}>({})", held(&expr.ty, expr.precision), joined((0..expr.operands.len()).map(operand)))
        };
        match &expr.kind {
            Kind::Constant(Constant { ty, scalars }) => {
                let scalar = |literal: &Literal| match literal {
                    Literal::Float(value)
                        if f64::from(*value as f32) == *value && ty.scalar() != Some(Scalar::Double) =>
                    {
                        format!("{:?}", *value as f32)
                    }
                    Literal::Float(value) => format!("{value:?}"),
                    Literal::Int(value) => value.to_string(),
                    Literal::Bool(value) => value.to_string(),
                };
                format!("{ty}{{{}}}", joined(scalars.iter().map(scalar)))
            }
            Kind::Global(index) => self.globals[*index].clone(),
            Kind::Local(index) => self.locals[*index].0.clone(),
            Kind::Member(index) => match &expr.operands[0].ty {
                Type::Struct(fields) => format!("{}.{}", operand(0), fields.members[*index as usize].name),
                other => unreachable!("{other} has no members"),
            },
            Kind::Index => format!("{}[{}]", operand(0), operand(1)),
            Kind::Swizzle(lanes) => {
                format!("{}.{}", operand(0), String::from_iter(lanes.iter().map(|&lane| &"xyzw"[lane as usize..][..1])))
            }
            Kind::Construct => applied("construct"),
            Kind::Op(_, spelling) => applied(spelling),
            Kind::Call(index) => applied(&format!("call {}", self.functions[*index])),
        }
    }
}
