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
        Self::new(format!("{name}({})", arguments.join(", ")), Binding::Postfix)
    }

    fn at_least(self, binding: Binding) -> String {
        if self.binding >= binding { self.text } else { format!("({})", self.text) }
    }

    fn tighter_than(self, binding: Binding) -> String {
        if self.binding > binding { self.text } else { format!("({})", self.text) }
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
        self.expression(expr).text
    }

    fn expression(&self, expr: &Expr) -> Printed {
        let whole = || self.expression(&expr.operands[0]).at_least(Binding::Postfix);
        let arguments = || expr.operands.iter().map(|operand| self.text_of(operand)).collect::<Vec<_>>();
        let name = |name: &Option<String>| name.clone().expect("what is used has a name");
        let text = match &expr.kind {
            Kind::Constant(constant) => return self.constant(constant),
            Kind::Global(global) => name(&self.names.globals[*global]),
            Kind::Local(local) => name(&self.names.locals[self.function][*local]),
            Kind::Member(index) => {
                let Type::Struct(fields) = &expr.operands[0].ty else { unreachable!("only structs have members") };
                let (whole, member) = (whole(), self.names.of_member(fields, *index as usize));
                if whole.is_empty() { member.to_owned() } else { format!("{whole}.{member}") }
            }
            Kind::Index if matches!(expr.operands[1].ty, Type::Reference(_)) => {
                return self.expression(&expr.operands[1]);
            }
            Kind::Index => format!("{}[{}]", whole(), self.text_of(&expr.operands[1])),
            Kind::Swizzle(lanes) => format!(
                "{}.{}",
                whole(),
                lanes.iter().map(|&lane| ['x', 'y', 'z', 'w'][lane as usize]).collect::<String>()
            ),
            Kind::Construct if expr.ty.is_matrix() && expr.operands.iter().all(is_list_of_lanes) => {
                let entries = expr.operands.iter().flat_map(|column| &column.operands).map(|entry| self.text_of(entry));
                return Printed::call(&self.constructor(&expr.ty), &entries.collect::<Vec<_>>());
            }
            Kind::Construct | Kind::Op(Op::Combine, _) => {
                return Printed::call(&self.constructor(&expr.ty), &arguments());
            }
            Kind::Call(function) if self.is_subroutine_type(*function) => {
                let mut arguments = arguments();
                return Printed::call(&arguments.pop().expect("the uniform comes last"), &arguments);
            }
            Kind::Call(function) => return Printed::call(&self.names.functions[*function], &arguments()),
            Kind::Op(Op::CooperativeLoad | Op::CooperativeStore, name) => {
                let mut arguments = arguments();
                let layout = expr.operands[4].as_index().and_then(|number| MATRIX_LAYOUTS.get(number as usize));
                layout.inspect(|&&layout| arguments[4] = layout.into());
                return Printed::call(name, &arguments);
            }
            Kind::Op(op, name) => {
                return self.operation(*op, &expr.operands).unwrap_or_else(|| Printed::call(name, &arguments()));
            }
        };
        Printed::new(text, Binding::Postfix)
    }

    pub(crate) fn constructor(&self, ty: &Type) -> String {
        self.names.of_type(ty) + &self.dimensions(ty)
    }

    /// `None` for a function call.
    fn operation(&self, op: Op, operands: &[Expr]) -> Option<Printed> {
        let operand = |index: usize| self.expression(&operands[index]);
        let (text, binding) = match op.info().glsl {
            Glsl::Call => return None,
            Glsl::Relation(_) if !operands[0].ty.is_scalar() => return None,
            // `- -x` would read as a decrement.
            Glsl::Prefix(symbol) | Glsl::Relation(symbol) if operands.len() == 1 => {
                (format!("{symbol}{}", operand(0).tighter_than(Binding::Prefix)), Binding::Prefix)
            }
            Glsl::Prefix(symbol) | Glsl::Infix(symbol) | Glsl::Relation(symbol) => {
                let binding = Binding::of(symbol).expect("the table has only these operators");
                (format!("{} {symbol} {}", operand(0).at_least(binding), operand(1).tighter_than(binding)), binding)
            }
            Glsl::Special => match op {
                Op::Select => {
                    let [condition, if_true] = [0, 1].map(|index| operand(index).tighter_than(Binding::Choice));
                    (format!("{condition} ? {if_true} : {}", operand(2).text), Binding::Choice)
                }
                Op::BFloatDot => {
                    (format!("{}({}, {})", Op::Dot.info().name, operand(0).text, operand(1).text), Binding::Postfix)
                }
                Op::ArrayLength | Op::CooperativeLength => (format!("{}.length()", operand(0).text), Binding::Postfix),
                Op::Discard | Op::Demote | Op::Terminate | Op::IgnoreIntersection | Op::TerminateRay => {
                    (op.info().name.to_owned(), Binding::Postfix)
                }
                _ => unreachable!("`{}` is not in the tree", op.info().name),
            },
        };
        Some(Printed::new(text, binding))
    }
}
