//! The calls that GLSL can write for a row of the operation table.

use lunargoo_lang::{Glsl, Op, Overload, Scalar, Type};

/// Every scalar type of GLSL's core, and the 64-bit integers.
pub const NATIVE: [Scalar; 7] =
    [Scalar::Bool, Scalar::Int, Scalar::Uint, Scalar::Float, Scalar::Double, Scalar::Int64, Scalar::Uint64];

pub fn types(overload: &Overload) -> impl Iterator<Item = &Type> {
    [&overload.result].into_iter().chain(&overload.inputs).chain(&overload.outputs)
}

/// A prototype is looser than GLSL in some ways, and says nothing of mixed shapes.
pub fn signatures(op: Op) -> Vec<Overload> {
    let mut all = op.info().prototype.overloads();
    all.retain(|overload| is_glsl(op, &overload.inputs[0]));
    if matches!(op, Op::BitCount | Op::FindLSB | Op::FindMSB) {
        all.iter_mut().for_each(|overload| overload.result = overload.result.with_sign(true));
    }
    if matches!(op, Op::ShiftLeft | Op::ShiftRight) {
        // Mesa takes no count of 64 bits.
        all.iter_mut().for_each(|overload| overload.inputs[1] = overload.inputs[1].with_scalar(Scalar::Int));
    }
    let variants: Vec<Overload> = all.iter().filter_map(|overload| variant(op, overload)).collect();
    [all, variants, untabled(op)].concat()
}

fn is_glsl(op: Op, first: &Type) -> bool {
    use Op::*;
    let bits = first.scalar().map_or(0, Scalar::bits);
    match op {
        Radians | Degrees | Sin | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh | Pow
        | Exp | Log | Exp2 | Log2 | Min3 | Max3 | Mid3 => bits <= 32,
        BitfieldExtract | BitfieldInsert | BitfieldReverse | BitCount | FindLSB | FindMSB => bits == 32,
        Cross => first.lanes() == 3,
        Any | All => first.lanes() > 1,
        _ => true,
    }
}

/// The form in which scalars serve every lane, or with one more operand.
fn variant(op: Op, overload: &Overload) -> Option<Overload> {
    use Op::*;
    let mut variant = overload.clone();
    let scalars = match op {
        Subtract | Step => 0..1,
        Add | Multiply | Divide | Remainder | ShiftLeft | ShiftRight | BitAnd | BitOr | BitXor | Mod | Min | Max => {
            1..2
        }
        Clamp => 1..3,
        Mix => 2..3,
        SmoothStep => 0..2,
        Atan => {
            variant.inputs.push(overload.result.clone());
            0..0
        }
        _ => return None,
    };
    variant.inputs[scalars].iter_mut().for_each(|ty| *ty = ty.with_lanes(1));
    (variant != *overload).then_some(variant)
}

fn untabled(op: Op) -> Vec<Overload> {
    let call = |result: &Type, inputs: &[&Type]| Overload {
        result: result.clone(),
        inputs: inputs.iter().copied().cloned().collect(),
        outputs: Vec::new(),
    };
    let vectors = NATIVE.into_iter().flat_map(|scalar| (1..=4).map(move |lanes| Type::Vector(scalar, lanes)));
    let shapes = [(2, 2), (3, 3), (4, 4), (2, 3), (3, 4), (4, 2)];
    let matrices = [Scalar::Float, Scalar::Double].into_iter().flat_map(|scalar| {
        shapes.map(|(columns, rows)| {
            let matrix = |columns, rows| Type::Matrix { scalar, columns, rows };
            let (row, column) = (Type::Vector(scalar, columns), Type::Vector(scalar, rows));
            let (whole, turned) = (matrix(columns, rows), matrix(rows, columns));
            match op {
                Op::MatrixProduct => vec![
                    call(&column, &[&whole, &row]),
                    call(&row, &[&column, &whole]),
                    call(&matrix(rows, rows), &[&whole, &turned]),
                ],
                Op::Transpose if columns != rows => vec![call(&turned, &[&whole])],
                Op::OuterProduct if columns != rows => vec![call(&whole, &[&column, &row])],
                Op::Add if columns == 2 => vec![call(&whole, &[&whole, &whole])],
                Op::Multiply if columns == 2 => vec![call(&whole, &[&whole, &row.with_lanes(1)])],
                Op::Same | Op::Different if rows == 2 => vec![call(&Type::BOOL, &[&whole, &whole])],
                _ => Vec::new(),
            }
        })
    });
    let of_vectors = vectors.flat_map(|ty| match op {
        Op::Same | Op::Different => vec![call(&Type::BOOL, &[&ty, &ty])],
        Op::Select => vec![call(&ty, &[&ty.with_scalar(Scalar::Bool), &ty, &ty])],
        Op::Convert if ty.lanes() % 2 == 1 => {
            let targets = NATIVE.into_iter().chain([Scalar::Int16, Scalar::Uint16]).map(|to| ty.with_scalar(to));
            targets.filter(|to| *to != ty).map(|to| call(&to, &[&ty])).collect()
        }
        _ => Vec::new(),
    });
    of_vectors.chain(matrices.flatten()).collect()
}

/// `x` has the inputs, and then the variables for the outputs.
pub fn spell(op: Op, overload: &Overload, x: &[String]) -> String {
    match (op.info().glsl, x) {
        (Glsl::Prefix(symbol), [a]) => format!("({symbol}{a})"),
        (Glsl::Infix(symbol), [a, b]) => format!("({a} {symbol} {b})"),
        (Glsl::Relation(symbol), [a]) if overload.result.is_scalar() => format!("({symbol}{a})"),
        (Glsl::Relation(symbol), [a, b]) if overload.result.is_scalar() => format!("({a} {symbol} {b})"),
        (Glsl::Special, [a]) => format!("{}({a})", overload.result),
        (Glsl::Special, [choice, a, b]) if overload.result.is_scalar() => format!("({choice} ? {a} : {b})"),
        (Glsl::Special, [choice, a, b]) => format!("mix({b}, {a}, {choice})"),
        _ => format!("{}({})", op.info().name, x.join(", ")),
    }
}
