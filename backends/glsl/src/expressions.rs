//! Expressions, with only the parentheses that they need.

use lunargoo_lang::{Glsl, Op, Type};
use lunargoo_tree::{Expr, Kind};

use crate::Printer;

const MATRIX_LAYOUTS: [&str; 2] = ["gl_CooperativeMatrixLayoutRowMajor", "gl_CooperativeMatrixLayoutColumnMajor"];

/// From the loosest to the tightest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Binding {
    Choice,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Order,
    Shift,
    Additive,
    Multiplicative,
    Prefix,
    Postfix,
}

impl Binding {
    /// Of an operator that stands between its operands.
    pub fn of(operator: &str) -> Option<Self> {
        Some(match operator {
            "?" | ":" => Self::Choice,
            "||" => Self::Or,
            "&&" => Self::And,
            "|" => Self::BitOr,
            "^" => Self::BitXor,
            "&" => Self::BitAnd,
            "==" | "!=" => Self::Equality,
            "<" | "<=" | ">" | ">=" => Self::Order,
            "<<" | ">>" => Self::Shift,
            "+" | "-" => Self::Additive,
            "*" | "/" | "%" => Self::Multiplicative,
            _ => return None,
        })
    }
}

pub struct Printed {
    pub text: String,
    binding: Binding,
}

impl Printed {
    pub fn new(text: String, binding: Binding) -> Self {
        Self { text, binding }
    }

    pub fn call(name: &str, arguments: &[String]) -> Self {
        Self::new([name, "(", &arguments.join(", "), ")"].concat(), Binding::Postfix)
    }
}

/// A mix of vectors and scalars would hide where each column starts, so only these lose their own constructor.
fn is_list_of_lanes(column: &Expr) -> bool {
    let is_lane = |lane: &Expr| lane.ty == column.ty.with_lanes(1);
    column.kind == Kind::Construct
        && matches!(column.ty, Type::Vector(..))
        && column.operands.len() > 1
        && column.operands.iter().all(is_lane)
}

impl Printer<'_> {
    pub(crate) fn text_of(&self, expr: &Expr) -> String {
        let mut text = String::new();
        self.write(expr, &mut text);
        text
    }

    /// Appends it to `text`.
    pub(crate) fn write(&self, expr: &Expr, text: &mut String) -> Binding {
        const NAMED: &str = "what is used has a name";
        let operands = &expr.operands[..];
        match &expr.kind {
            Kind::Constant(constant) => {
                let printed = self.constant(constant);
                text.push_str(&printed.text);
                return printed.binding;
            }
            Kind::Global(global) => text.push_str(self.names.globals[*global].as_ref().expect(NAMED)),
            Kind::Local(local) => text.push_str(self.names.locals[self.function][*local].as_ref().expect(NAMED)),
            Kind::Member(index) => {
                let Type::Struct(fields) = &operands[0].ty else { unreachable!("only structs have members") };
                let start = text.len();
                self.at_least(Binding::Postfix, &operands[0], text);
                text.extend((text.len() > start).then_some('.'));
                text.push_str(self.names.of_member(fields, *index as usize));
            }
            Kind::Index if matches!(operands[1].ty, Type::Reference(_)) => return self.write(&operands[1], text),
            Kind::Index => {
                self.at_least(Binding::Postfix, &operands[0], text);
                text.push('[');
                self.write(&operands[1], text);
                text.push(']');
            }
            Kind::Swizzle(lanes) => {
                self.at_least(Binding::Postfix, &operands[0], text);
                text.push('.');
                text.extend(lanes.iter().map(|&lane| ['x', 'y', 'z', 'w'][lane as usize]));
            }
            Kind::Construct if expr.ty.is_matrix() && operands.iter().all(is_list_of_lanes) => {
                self.call(&self.constructor(&expr.ty), operands.iter().flat_map(|column| &column.operands), text)
            }
            Kind::Construct | Kind::Op(Op::Combine, _) => self.call(&self.constructor(&expr.ty), operands, text),
            Kind::Call(function) if self.is_subroutine_type(*function) => {
                let (uniform, arguments) = operands.split_last().expect("the uniform comes last");
                self.call(&self.text_of(uniform), arguments, text)
            }
            Kind::Call(function) => self.call(&self.names.functions[*function], operands, text),
            Kind::Op(Op::CooperativeLoad | Op::CooperativeStore, name) => {
                let mut arguments: Vec<String> = operands.iter().map(|operand| self.text_of(operand)).collect();
                let layout = operands[4].as_index().and_then(|number| MATRIX_LAYOUTS.get(number as usize));
                layout.inspect(|&&layout| arguments[4] = layout.into());
                text.push_str(&Printed::call(name, &arguments).text);
            }
            Kind::Op(op, name) => return self.operation(*op, name, operands, text),
        }
        Binding::Postfix
    }

    fn at_least(&self, binding: Binding, expr: &Expr, text: &mut String) {
        self.bracketed_unless(|own| own >= binding, expr, text);
    }

    fn tighter_than(&self, binding: Binding, expr: &Expr, text: &mut String) {
        self.bracketed_unless(|own| own > binding, expr, text);
    }

    fn bracketed_unless(&self, holds: impl FnOnce(Binding) -> bool, expr: &Expr, text: &mut String) {
        let start = text.len();
        if !holds(self.write(expr, text)) {
            text.insert(start, '(');
            text.push(')');
        }
    }

    fn call<'e>(&self, name: &str, arguments: impl IntoIterator<Item = &'e Expr>, text: &mut String) {
        text.extend([name, "("]);
        for (index, argument) in arguments.into_iter().enumerate() {
            text.extend((index > 0).then_some(", "));
            self.write(argument, text);
        }
        text.push(')');
    }

    pub(crate) fn constructor(&self, ty: &Type) -> String {
        self.names.of_type(ty) + &self.dimensions(ty)
    }

    fn operation(&self, op: Op, name: &str, operands: &[Expr], text: &mut String) -> Binding {
        match op.info().glsl {
            Glsl::Call => self.call(name, operands, text),
            Glsl::Relation(_) if !operands[0].ty.is_scalar() => self.call(name, operands, text),
            // `- -x` would read as a decrement.
            Glsl::Prefix(symbol) | Glsl::Relation(symbol) if operands.len() == 1 => {
                text.push_str(symbol);
                self.tighter_than(Binding::Prefix, &operands[0], text);
                return Binding::Prefix;
            }
            Glsl::Prefix(symbol) | Glsl::Infix(symbol) | Glsl::Relation(symbol) => {
                let binding = Binding::of(symbol).expect("the table has only these operators");
                self.at_least(binding, &operands[0], text);
                text.extend([" ", symbol, " "]);
                self.tighter_than(binding, &operands[1], text);
                return binding;
            }
            Glsl::Special => match op {
                Op::Select => {
                    for (operand, symbol) in operands.iter().zip([" ? ", " : "]) {
                        self.tighter_than(Binding::Choice, operand, text);
                        text.push_str(symbol);
                    }
                    self.write(&operands[2], text);
                    return Binding::Choice;
                }
                Op::BFloatDot => self.call(Op::Dot.info().name, operands, text),
                Op::ArrayLength | Op::CooperativeLength => {
                    self.write(&operands[0], text);
                    text.push_str(".length()");
                }
                Op::Discard | Op::Demote | Op::Terminate | Op::IgnoreIntersection | Op::TerminateRay => {
                    text.push_str(op.info().name)
                }
                _ => unreachable!("`{}` is not in the tree", op.info().name),
            },
        }
        Binding::Postfix
    }
}
