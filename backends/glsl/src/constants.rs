//! Literals, and constructors of them.

use lunargoo_lang::{Constant, Literal, Op, Scalar, Target, Type};
use lunargoo_tree::Tree;

use crate::expressions::{Binding, Printed};
use crate::{Printer, Style};

/// As the code of `tree` would spell it.
pub fn print_constant(tree: &Tree, target: &Target, constant: &Constant) -> String {
    Printer::new(tree, target, Style::default()).constant(constant).text
}

impl Printer<'_> {
    pub(crate) fn constant(&self, constant: &Constant) -> Printed {
        let Constant { ty, scalars } = constant;
        let literals =
            |scalar: Scalar, values: &[Literal]| values.iter().map(|&value| self.literal(value, scalar).text).collect();
        let arguments: Vec<String> = match *ty {
            Type::Vector(scalar, 1) => return self.literal(scalars[0], scalar),
            Type::Vector(scalar, _) if constant.uniform_value().is_some() => literals(scalar, &scalars[..1]),
            Type::Matrix { scalar, rows, .. } if is_diagonal(scalars, rows as usize) => literals(scalar, &scalars[..1]),
            Type::Vector(scalar, _) | Type::Matrix { scalar, .. } => literals(scalar, scalars),
            Type::Cooperative(ref matrix) => literals(matrix.scalar, scalars),
            Type::Opaque(_) | Type::Reference(_) => match ty.as_string() {
                Some(text) => return Printed::new(quoted(text), Binding::Postfix),
                None => vec!["uvec2(0u)".into()],
            },
            _ => (0..ty.part_count()).map(|index| self.constant(&constant.part(index)).text).collect(),
        };
        Printed::call(&self.constructor(ty), &arguments)
    }

    fn literal(&self, value: Literal, scalar: Scalar) -> Printed {
        let text = match (value, scalar) {
            (Literal::Bool(value), _) => value.to_string(),
            // Suffixes for these come only with arithmetic on them, and storage does not bring that.
            (_, Scalar::Int8 | Scalar::Int16) => return self.converted(value, Scalar::Int, scalar),
            (_, Scalar::Uint8 | Scalar::Uint16) => return self.converted(value, Scalar::Uint, scalar),
            (_, Scalar::Half | Scalar::BFloat) => return self.converted(value, Scalar::Float, scalar),
            (Literal::Float(value), Scalar::Double) if !value.is_finite() => {
                return self.converted(Literal::Float(value), Scalar::Float, scalar);
            }
            (Literal::Float(value), _) if !value.is_finite() => return self.not_finite(value),
            // Rust prints the fewest digits that read back to the same bits.
            (Literal::Float(value), Scalar::Double) => format!("{value:?}lf"),
            (Literal::Float(value), _) => format!("{:?}", value as f32),
            (Literal::Int(value), _) => {
                let suffix = [(!scalar.is_signed(), "u"), (scalar.bits() == 64, "l")]
                    .map(|(has, letter)| if has { letter } else { "" })
                    .concat();
                match value {
                    // Its magnitude is no literal of the type.
                    _ if value == -(1 << (scalar.bits() - 1)) => {
                        return Printed::new(format!("{}{suffix} - 1{suffix}", value + 1), Binding::Additive);
                    }
                    0x10000.. if !scalar.is_signed() => format!("0x{value:X}{suffix}"),
                    _ => format!("{value}{suffix}"),
                }
            }
        };
        let binding = if text.starts_with('-') { Binding::Prefix } else { Binding::Postfix };
        Printed::new(text, binding)
    }

    fn converted(&self, value: Literal, from: Scalar, to: Scalar) -> Printed {
        Printed::call(to.into(), &[self.literal(value, from).text])
    }

    fn not_finite(&self, value: f64) -> Printed {
        let (bits, dividend) = match value {
            f64::INFINITY => ("0x7F800000u", "1.0"),
            f64::NEG_INFINITY => ("0xFF800000u", "-1.0"),
            _ => ("0x7FC00000u", "0.0"),
        };
        let cast = Op::UintBitsToFloat.info();
        match self.target.version.has(cast.since) && self.target.has_op(Op::UintBitsToFloat) {
            true => Printed::call(cast.name, &[bits.into()]),
            false => Printed::new(format!("{dividend} / 0.0"), Binding::Multiplicative),
        }
    }
}

fn is_diagonal(entries: &[Literal], rows: usize) -> bool {
    entries
        .iter()
        .enumerate()
        .all(|(index, &entry)| entry == if index / rows == index % rows { entries[0] } else { Literal::Float(0.0) })
}

pub fn quoted(text: &str) -> String {
    let escaped = |c: char| match c {
        '"' | '\\' | '\n' | '\r' | '\t' => c.escape_default().to_string(),
        _ if c.is_ascii_control() => format!("\\{:03o}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}
