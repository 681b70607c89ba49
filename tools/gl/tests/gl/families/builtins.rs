//! Every operator and built-in function on plain values, in each version of ES that has it.

use lunargoo_lang::{Effects, Op, Overload, Scalar, Type};

use super::columns::{Column, Columns, SIZE, as_colour};
use crate::harness::check_all;
use crate::signatures::{signatures, spell, types};

/// The table dates each row, but not each of its overloads.
fn has(version: u16, op: Op, overload: &Overload) -> bool {
    let is_old = |ty: &Type| match *ty {
        Type::Matrix { columns, rows, .. } => columns == rows,
        _ => ty.scalar() != Some(Scalar::Uint),
    };
    let since = match op {
        Op::Select if !overload.result.is_scalar() => {
            if overload.result.is_float() {
                300
            } else {
                310
            }
        }
        Op::Abs | Op::Sign | Op::Min | Op::Max | Op::Clamp if overload.result.is_integer() => 300,
        _ if !types(overload).all(is_old) => 300,
        _ => 100,
    };
    version >= since && types(overload).all(|ty| ty.scalar().is_none_or(|scalar| matches!(scalar.bits(), 1 | 32)))
}

/// Four lanes for which the operation is defined, made from `$`, an operand whose lanes are from 0 to 1.
fn lanes(op: Op, index: usize, scalar: Scalar, version: u16) -> String {
    use Op::*;
    let form = match (op, index) {
        _ if scalar == Scalar::Bool => "step(0.4, $)",
        (Same | Different | Equal | NotEqual, _) => "step(0.2, $)",
        (ShiftLeft | ShiftRight, 1) => "$ * 31.0",
        (BitfieldExtract, 1..) | (BitfieldInsert, 2..) | (Ldexp, 1) => "$ * 16.0",
        (Divide | Remainder | Mod, 1) | (Acosh, _) => "$ * 9.0 + 1.0",
        (Clamp, 1) | (SmoothStep, 0) | (Refract, 2) => "$ * 2.0",
        (Clamp, 2) if scalar.is_integer() => "$ * 1e9 + 2.0",
        (Clamp, 2) | (SmoothStep, 1) => "$ + 2.0",
        (IntBitsToFloat | UintBitsToFloat, _) => "$ * 1e8 + 1e9",
        (UnpackHalf2x16, _) => "uvec4($ * 4e9) & 0xBFFFBFFFu",
        (Remainder, _) => "$ * 2e9",
        _ if scalar == Scalar::Uint => "$ * 4e9",
        _ if scalar == Scalar::Int && version == 100 => "$ * 200.0 - 100.0",
        _ if scalar == Scalar::Int => "$ * 4e9 - 2e9",
        (IsNan | IsInf, _) => "uintBitsToFloat(0x7F400000u + (uvec4($ * 3.0) << 22))",
        (Asin | Acos | Atanh | Refract, _) => "$ * 1.8 - 0.9",
        (Log | Log2 | Sqrt | InverseSqrt | Convert, _) | (Pow, 0) => "$ * 9.0 + 0.1",
        _ => "$ * 6.0 - 3.0",
    };
    let form = if op == Convert && scalar != Scalar::Bool { "floor($ * 3.0) * 20.5" } else { form };
    form.replace('$', &format!("p{index}"))
}

fn column(op: Op, overload: &Overload, version: u16) -> Column {
    let operand = |(index, ty): (usize, &Type)| {
        let lanes = lanes(op, index, ty.scalar().expect("operands are plain values"), version);
        let Type::Matrix { columns, rows, .. } = *ty else { return format!("{ty}({lanes})") };
        let turns = ["xyzw", "wzyx", "yxwz", "zxxy"].map(|turn| format!("({lanes}).{}", &turn[..rows as usize]));
        let matrix = format!("{ty}({})", turns[..columns as usize].join(", "));
        // A heavy diagonal keeps it far from singular, where any other rounding would show.
        if op == Op::Inverse { format!("({matrix} * 0.0625 + {ty}(1.0))") } else { matrix }
    };
    let mut arguments: Vec<String> = overload.inputs.iter().enumerate().map(operand).collect();
    let (mut statements, mut colours) = (String::new(), Vec::new());
    for (index, ty) in overload.outputs.iter().enumerate() {
        statements += &format!("{ty} out{index}; ");
        arguments.push(format!("out{index}"));
        colours.push(format!("{} / {}.0", as_colour(&format!("out{index}"), ty, version), index + 2));
    }
    if overload.result != Type::Void {
        statements += &format!("{} value = ", overload.result);
        colours.push(as_colour("value", &overload.result, version));
    }
    format!("{statements}{}; colour = {};", spell(op, overload, &arguments), colours.join(" + "))
}

fn check(version: u16) {
    let mut columns = Vec::new();
    for (row, &op) in (0..).zip(Op::ALL) {
        let info = op.info();
        let is_derivative = info.effects == Effects::Derivative && info.per_lane;
        let since = if is_derivative { info.since.es.map(|_| 100) } else { info.since.es };
        if !(info.fold.is_some() || is_derivative) || since.is_none_or(|since| since > version) {
            continue;
        }
        let mut overloads = signatures(op);
        overloads.retain(|overload| has(version, op, overload));
        assert!(!overloads.is_empty(), "{op:?} has no call in ES {version}");
        // Where there is a choice, the versions share out the numbers of lanes.
        let turn = [100, 300, 310, 320].iter().position(|&own| own == version).expect("a version of ES") as u32;
        let is_chosen = |overload: &Overload| types(overload).map(Type::lanes).max() == Some(1 + (row + turn) % 4);
        if overloads.len() >= 4 && info.since.es < Some(310) && overloads.iter().any(is_chosen) {
            overloads.retain(is_chosen);
        }
        columns.extend(overloads.iter().map(|overload| column(op, overload, version)));
    }
    let extension = if version == 100 { "#extension GL_OES_standard_derivatives : require" } else { "" };
    let shader = |(index, columns)| Columns::new(format!("builtins {version} {index}"), version, extension, columns);
    check_all(&columns.chunks(SIZE).enumerate().map(shader).collect::<Vec<_>>(), Columns::check);
}

#[test]
fn es_100() {
    check(100);
}

#[test]
fn es_300() {
    check(300);
}

#[test]
fn es_310() {
    check(310);
}

#[test]
fn es_320() {
    check(320);
}
