//! Functions and their statements.

use lunargoo_lang::{Direction, Glsl, Keyword, Mode, Op, Qualifiers};
use lunargoo_tree::{Case, Expr, Kind, Loop, Stmt};

use crate::{Printer, wrap};

impl Printer<'_> {
    /// With the first `count` of its parameters.
    pub(crate) fn function_head(&self, count: usize) -> String {
        let signature = &self.tree.functions[self.function].signature;
        let parameters = signature.parameters[..count].iter().zip(self.names.locals[self.function].iter().flatten());
        let parameters = parameters.map(|(parameter, name)| {
            let direction = if parameter.direction == Direction::In { "" } else { parameter.direction.into() };
            self.declaration(&parameter.qualifiers, direction, &parameter.ty, name)
        });
        let parameters = parameters.collect::<Vec<_>>().join(", ");
        let precision = self.qualifiers(&Qualifiers::of_precision(signature.precision), "", &signature.result);
        format!(
            "{precision}{} {}({parameters})",
            self.constructor(&signature.result),
            self.names.functions[self.function]
        )
    }

    pub(crate) fn function(&mut self) {
        let function = &self.tree.functions[self.function];
        let is_main = self.function + 1 == self.tree.functions.len();
        let modes = self.tree.header.modes.iter().filter(|&&mode| is_main && mode != Mode::VulkanMemoryModel);
        let modes: Vec<&str> = modes.map(|&mode| mode.into()).collect();
        let attributes = if modes.is_empty() { String::new() } else { format!(" [[{}]]", modes.join(", ")) };
        self.gap();
        let head = self.function_head(function.signature.parameters.len());
        self.line(&format!("{}{head}{attributes} {{", self.subroutine_qualifiers()));
        self.indented(&function.body);
        self.line("}");
    }

    fn indented(&mut self, list: &[Stmt]) {
        self.depth += 1;
        list.iter().for_each(|statement| self.statement(statement));
        self.depth -= 1;
    }

    fn statement(&mut self, statement: &Stmt) {
        self.locate(statement);
        match statement {
            Stmt::If(..) => self.conditional(statement),
            Stmt::Loop(found) => self.repeat(found, &self.attribute(statement)),
            Stmt::Switch(selector, cases, _) => self.switch(selector, cases, &self.attribute(statement)),
            _ => self.line(&(self.simple(statement) + ";")),
        }
    }

    /// What stands before a statement that has a hint.
    fn attribute(&self, statement: &Stmt) -> String {
        statement.hint().filter(|_| self.tree.header.is_vulkan).map(|hint| format!("[[{hint}]] ")).unwrap_or_default()
    }

    /// A statement that holds no others, without its semicolon.
    fn simple(&self, statement: &Stmt) -> String {
        match statement {
            Stmt::Declare(index, value) => {
                let local = &self.tree.functions[self.function].locals[*index];
                let qualifiers = Qualifiers {
                    keywords: local.is_precise.then_some(Keyword::Precise).into_iter().collect(),
                    ..Qualifiers::of_precision(local.precision)
                };
                let declaration =
                    self.declaration(&qualifiers, "", &local.ty, &self.text_of(&Expr::local(*index, local)));
                match value {
                    Some(value) => self.given(declaration, value),
                    None => declaration,
                }
            }
            Stmt::Assign(target, value) => self.assignment(target, value),
            Stmt::Evaluate(value) => self.text_of(value),
            Stmt::Break => "break".into(),
            Stmt::Continue => "continue".into(),
            Stmt::Return(None) => "return".into(),
            Stmt::Return(Some(value)) => format!("return {}", self.text_of(value)),
            Stmt::If(..) | Stmt::Loop(_) | Stmt::Switch(..) => unreachable!("it holds other statements"),
        }
    }

    /// `text = value`.
    fn given(&self, mut text: String, value: &Expr) -> String {
        text.reserve(wrap::COLUMNS);
        text.push_str(" = ");
        self.write(value, &mut text);
        text
    }

    fn assignment(&self, target: &Expr, value: &Expr) -> String {
        let name = self.text_of(target);
        let Some((op, Glsl::Infix(symbol))) = value.op().map(|op| (op, op.info().glsl)).filter(|_| !value.ty.is_bool())
        else {
            return self.given(name, value);
        };
        let is_target = |side: usize| {
            value.operands[side].ty == target.ty
                && value.operands[side].root().kind == target.root().kind
                && self.text_of(&value.operands[side]) == name
        };
        let other = match op {
            _ if is_target(0) => &value.operands[1],
            Op::Add | Op::Multiply if is_target(1) => &value.operands[0],
            _ => return self.given(name, value),
        };
        match &other.kind {
            Kind::Constant(step)
                if matches!(op, Op::Add | Op::Subtract) && target.ty.is_integer() && step.floats() == [1.0] =>
            {
                format!("{name}{symbol}{symbol}")
            }
            _ => format!("{name} {symbol}= {}", self.text_of(other)),
        }
    }

    fn conditional(&mut self, mut statement: &Stmt) {
        let mut opening = "";
        while let Stmt::If(condition, then, otherwise, _) = statement {
            self.line(&format!("{opening}{}if ({}) {{", self.attribute(statement), self.text_of(condition)));
            self.indented(then);
            match &otherwise[..] {
                [] => break,
                [next @ Stmt::If(..)] if !self.states_lines() => (statement, opening) = (next, "} else "),
                _ => {
                    self.line("} else {");
                    self.indented(otherwise);
                    break;
                }
            }
        }
        self.line("}");
    }

    fn repeat(&mut self, Loop { start, test, step, body, tests_last, .. }: &Loop, attribute: &str) {
        let list = |statements: &[Stmt]| {
            statements.iter().map(|statement| self.simple(statement)).collect::<Vec<_>>().join(", ")
        };
        let test = test.as_ref().map_or("true".into(), |test| self.text_of(test));
        let (opening, closing) = match tests_last {
            true => ("do {".into(), format!("}} while ({test});")),
            false if start.is_empty() && step.is_empty() => (format!("while ({test}) {{"), "}".into()),
            false => (format!("for ({}; {test}; {}) {{", list(start), list(step)), "}".into()),
        };
        self.line(&format!("{attribute}{opening}"));
        self.indented(body);
        self.line(&closing);
    }

    fn switch(&mut self, selector: &Expr, cases: &[Case], attribute: &str) {
        self.line(&format!("{attribute}switch ({}) {{", self.text_of(selector)));
        for Case { values, is_default, body } in cases {
            let mut labels: Vec<String> =
                values.iter().map(|value| format!("case {}:", self.constant(value).text)).collect();
            labels.extend(is_default.then(|| "default:".into()));
            let needs_scope = body.iter().any(|statement| matches!(statement, Stmt::Declare(..)));
            if let Some(last) = labels.last_mut().filter(|_| needs_scope) {
                last.push_str(" {");
            }
            labels.iter().for_each(|label| self.line(label));
            self.indented(body);
            if needs_scope {
                self.line("}");
            }
        }
        self.line("}");
    }
}
