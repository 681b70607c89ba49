//! A header for C99 and C++.

use std::fmt::Write;

use lunargoo_lang::Scalar;
use lunargoo_precomputation::{Operation, Precomputation, ScalarKind, Step};

use crate::records::{Base, Parameters, Record, Records};
use crate::{Block, Language, names, operations};

pub fn write(name: &str, blocks: &[Block], work: Option<&Precomputation>) -> String {
    let prefix = format!("{}_", names::identifier(name.trim_start_matches(['_', '.', '<']).trim_end_matches('>')));
    let own = ["Inputs", "Outputs", "precompute"].map(|word| format!("{prefix}{word}"));
    let mut records = Records::new(names::is_reserved_in_c, &prefix, &own, blocks);
    let parameters = work.map(|work| records.add_parameters(work, [&own[0], &own[1]]));
    let mut text = String::new();
    for record in &records.all {
        declare(&mut text, record, &mut records.names);
    }
    if let (Some(work), Some(parameters)) = (work, parameters) {
        define(&mut text, &own, work, &records, &parameters);
    }
    // By its contents too, so that two headers of one name clash aloud, rather than one hiding the other.
    let guard = format!("GLA_{prefix}{:08X}", fingerprint(&text));
    let includes = "#include <math.h>\n#include <stddef.h>\n#include <stdint.h>";
    format!("/* Written by lunargoo. */\n#ifndef {guard}\n#define {guard}\n\n{includes}\n{text}\n#endif\n")
}

/// FNV-1a, which is the same on every machine.
fn fingerprint(text: &str) -> u32 {
    text.bytes().fold(0x811C_9DC5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

fn type_name(base: &Base) -> String {
    match *base {
        Base::Record(ref name) => format!("struct {name}"),
        Base::Scalar(Scalar::Float) => "float".into(),
        Base::Scalar(Scalar::Double) => "double".into(),
        Base::Scalar(Scalar::Bool) => "uint32_t".into(),
        Base::Scalar(scalar) => format!("{}int{}_t", if scalar.is_signed() { "" } else { "u" }, scalar.bits()),
    }
}

fn declare(text: &mut String, Record { name, fields, size, constants, .. }: &Record, names: &mut names::Scope) {
    text.push('\n');
    if !fields.is_empty() {
        _ = writeln!(text, "typedef struct {name} {{");
        for field in fields {
            let lengths: String = field.lengths.iter().map(|length| format!("[{length}]")).collect();
            _ = writeln!(text, "    {} {}{lengths};", type_name(&field.base), field.name);
        }
        _ = writeln!(text, "}} {name};");
    }
    if let Some(size) = size.filter(|_| !fields.is_empty()) {
        // C99 has no static assertion, but no array has a negative length.
        _ = write!(text, "typedef char {}[sizeof({name}) == {size}", names.take(&format!("{name}_is_laid_out")));
        for (field, offset) in fields.iter().filter_map(|field| Some((&field.name, field.offset?))) {
            _ = write!(text, "\n    && offsetof({name}, {field}) == {offset}");
        }
        text.push_str(" ? 1 : -1];\n");
    }
    for (constant, value) in constants {
        _ = writeln!(text, "enum {{ {} = {value} }};", names.take(&format!("{name}_{constant}")));
    }
}

fn define(text: &mut String, own: &[String; 3], work: &Precomputation, records: &Records, parameters: &Parameters) {
    let [inputs_name, outputs_name, function] = own;
    for (name, record) in [(inputs_name, parameters.inputs), (outputs_name, parameters.outputs)] {
        match record.map(|record| &records.all[record].name) {
            Some(other) if other == name => {}
            Some(block) => _ = writeln!(text, "\ntypedef {block} {name};"),
            None => _ = writeln!(text, "\ntypedef struct {name} {{ char gla_nothing; }} {name};"),
        }
    }
    text.push_str(
        "\n/* Call it whenever an input has changed. Each step must be rounded, so do not use -ffast-math. */\n",
    );
    _ = writeln!(text, "static inline void {function}(const {inputs_name} *in, {outputs_name} *out) {{");
    let (Some(inputs), Some(outputs)) = (parameters.inputs, parameters.outputs) else {
        return text.push_str("    (void)in;\n    (void)out;\n}\n");
    };
    for (node, (kind, step)) in work.steps().iter().enumerate() {
        let ty = match (kind, step) {
            // Else a compiler may fuse it with a sum, whatever a pragma says.
            (_, Step::Apply(Operation::Multiply, _)) => "volatile float",
            (ScalarKind::Float, _) => "float",
            (ScalarKind::Bool, _) => "int",
            _ => "uint32_t",
        };
        let value = match (step, kind) {
            (&Step::Input { input, scalar }, _) => {
                let path = records.all[inputs].fields[input].path(&work.inputs()[input], scalar);
                match work.inputs()[input].kind {
                    ScalarKind::Int => format!("(uint32_t)in->{path}"),
                    ScalarKind::Bool => format!("in->{path} != 0"),
                    _ => format!("in->{path}"),
                }
            }
            (&Step::Constant(bits), ScalarKind::Float) => operations::float(bits, "f", ["INFINITY", "NAN"]),
            (Step::Constant(bits), ScalarKind::Bool) => bits.to_string(),
            (Step::Constant(bits), _) => format!("{bits}u"),
            (Step::Apply(operation, operands), _) => operations::spell(Language::C, *operation, operands),
        };
        _ = writeln!(text, "    const {ty} v{node} = {value};");
    }
    for (output, nodes) in work.outputs().iter().zip(work.results()) {
        let field = records.field(outputs, output).expect("the record holds each output");
        for (scalar, node) in nodes.iter().enumerate() {
            let cast =
                if output.kind == ScalarKind::Float { String::new() } else { format!("({})", type_name(&field.base)) };
            _ = writeln!(text, "    out->{} = {cast}v{node};", field.path(output, scalar));
        }
    }
    text.push_str("}\n");
}
