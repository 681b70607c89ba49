//! An ES module. The shader's names are only ever strings in it, so none can clash.

use std::fmt::Write;

use lunargoo_lang::Scalar;
use lunargoo_precomputation::{Precomputation, ScalarKind, Step};

use crate::layout::{Block, Element, Member, bytes};
use crate::{Language, operations};

pub fn write(blocks: &[Block], work: Option<&Precomputation>) -> String {
    let mut text =
        "// Written by lunargoo.\n\n/** Offsets, sizes and strides are in bytes. */\nexport const blocks = {\n"
            .to_owned();
    for Block { name, numbers, size, members } in blocks {
        let numbers: String = numbers.iter().map(|(name, value)| format!(" {name}: {value},")).collect();
        _ = writeln!(text, "  {}: {{{numbers} size: {size}, members: [", key(name));
        members.iter().for_each(|member| describe(&mut text, member, 4));
        text.push_str("  ] },\n");
    }
    text += "};\n\n";
    text += include_str!("write.js");
    work.inspect(|work| define(&mut text, work));
    text
}

/// Rust and JavaScript escape alike.
fn key(name: &str) -> String {
    // As a plain key it would set the object's prototype.
    if name == "__proto__" { format!("[{name:?}]") } else { format!("{name:?}") }
}

/// As `DataView` names it. A 16-bit float is given as its bits.
fn type_name(scalar: Scalar) -> String {
    let family = match scalar {
        Scalar::Float | Scalar::Double => "Float",
        Scalar::Int64 => "BigInt",
        Scalar::Uint64 => "BigUint",
        _ if scalar.is_signed() => "Int",
        _ => "Uint",
    };
    format!("{family}{}", bytes(scalar) * 8)
}

fn describe(text: &mut String, Member { name, offset, array, element }: &Member, indent: usize) {
    _ = write!(text, "{:indent$}{{ name: {name:?}, offset: {offset}", "");
    if !array.is_empty() {
        let dimension = |(length, stride): &(Option<u32>, u32)| {
            format!("{{ length: {}, stride: {stride} }}", length.map_or("null".into(), |length| length.to_string()))
        };
        _ = write!(text, ", array: [{}]", array.iter().map(dimension).collect::<Vec<_>>().join(", "));
    }
    match *element {
        Element::Vector(scalar, 1) => _ = write!(text, ", type: {:?}", type_name(scalar)),
        Element::Vector(scalar, rows) => {
            _ = write!(text, ", type: {:?}, rows: {rows}, rowStride: {}", type_name(scalar), bytes(scalar));
        }
        Element::Matrix { scalar, columns, rows, stride, is_row_major } => {
            let (across, down) = if is_row_major { (bytes(scalar), stride) } else { (stride, bytes(scalar)) };
            _ = write!(text, ", type: {:?}, rows: {rows}, rowStride: {down}", type_name(scalar));
            _ = write!(text, ", columns: {columns}, columnStride: {across}");
        }
        Element::Struct(ref members) => {
            text.push_str(", members: [\n");
            members.iter().for_each(|member| describe(text, member, indent + 2));
            _ = write!(text, "{:indent$}]", "");
        }
    }
    text.push_str(" },\n");
}

fn define(text: &mut String, work: &Precomputation) {
    text.push_str("\n/** What `precompute` fills. */\nexport function createOutputs() {\n  return {\n");
    for output in work.outputs() {
        let array = if output.kind == ScalarKind::Float { "Float32Array" } else { "Int32Array" };
        _ = writeln!(text, "    {}: new {array}({}), // {}", key(&output.name), output.count(), output.type_name());
    }
    text.push_str(
        "  };\n}\n\n/** Call it whenever an input has changed. Each is a number or a flat list, as for `write`. */\n",
    );
    text.push_str("export function precompute(inputs, outputs = createOutputs()) {\n");
    if !work.inputs().is_empty() {
        text.push_str(READ);
    }
    for (index, input) in work.inputs().iter().enumerate() {
        _ = writeln!(text, "  const u{index} = read({:?}, {}); // {}", input.name, input.count(), input.type_name());
    }
    for (node, (kind, step)) in work.steps().iter().enumerate() {
        let value = match (step, kind) {
            (Step::Input { input, scalar }, ScalarKind::Float) => format!("Math.fround(u{input}[{scalar}])"),
            (Step::Input { input, scalar }, ScalarKind::Bool) => format!("!!u{input}[{scalar}]"),
            (Step::Input { input, scalar }, _) => format!("u{input}[{scalar}] | 0"),
            (&Step::Constant(bits), ScalarKind::Float) if f32::from_bits(bits).is_finite() => {
                format!("{:?}", f64::from(f32::from_bits(bits)))
            }
            (&Step::Constant(bits), ScalarKind::Float) => operations::float(bits, "", ["Infinity", "NaN"]),
            (&Step::Constant(bits), ScalarKind::Bool) => (bits != 0).to_string(),
            (Step::Constant(bits), _) => bits.cast_signed().to_string(),
            (Step::Apply(operation, operands), _) => operations::spell(Language::JavaScript, *operation, operands),
        };
        _ = writeln!(text, "  const v{node} = {value};");
    }
    for (output, nodes) in work.outputs().iter().zip(work.results()) {
        for (scalar, node) in nodes.iter().enumerate() {
            _ = writeln!(text, "  outputs[{:?}][{scalar}] = v{node};", output.name);
        }
    }
    text.push_str("  return outputs;\n}\n");
}

/// A missing input would else give NaN, and a black picture with no word of why.
const READ: &str = r#"  const read = (name, count) => {
    const list = ["number", "boolean"].includes(typeof inputs[name]) ? [inputs[name]] : inputs[name];
    if (typeof list !== "object" || list?.length !== count) throw new TypeError(`${name} needs ${count} value(s)`);
    return list;
  };
"#;
