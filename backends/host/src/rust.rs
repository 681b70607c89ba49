//! A module of Rust. It has no inner attribute, so that `include!` takes it too.

use std::fmt::Write;

use lunargoo_lang::Scalar;
use lunargoo_precomputation::{Precomputation, ScalarKind, Step};

use crate::records::{Base, Field, Parameters, Record, Records};
use crate::{Block, Language, names, operations};

const ALLOW: &str = "#[allow(dead_code, nonstandard_style, clippy::all, clippy::pedantic)]";

pub fn write(blocks: &[Block], work: Option<&Precomputation>) -> String {
    let own = ["Inputs", "Outputs"];
    let mut records = Records::new(names::is_reserved_in_rust, "", &own.map(str::to_owned), blocks);
    let parameters = work.map(|work| records.add_parameters(work, own));
    let mut text = "// Written by lunargoo.\n".to_owned();
    records.all.iter().for_each(|record| declare(&mut text, record));
    if let (Some(work), Some(parameters)) = (work, parameters) {
        define(&mut text, work, &records, &parameters);
    }
    text
}

/// With its zero.
fn base_type(base: &Base) -> (String, String) {
    match *base {
        Base::Record(ref name) => (name.clone(), format!("{name}::ZERO")),
        Base::Scalar(scalar @ (Scalar::Float | Scalar::Double)) => (format!("f{}", scalar.bits()), "0.0".into()),
        Base::Scalar(Scalar::Bool) => ("u32".into(), "0".into()),
        Base::Scalar(scalar) => {
            (format!("{}{}", if scalar.is_signed() { "i" } else { "u" }, scalar.bits()), "0".into())
        }
    }
}

fn in_arrays(field: &Field, element: String) -> String {
    field.lengths.iter().rev().fold(element, |element, length| format!("[{element}; {length}]"))
}

fn declare(text: &mut String, Record { name, fields, size, constants, .. }: &Record) {
    _ = writeln!(text, "\n{ALLOW}\n#[derive(Clone, Copy, Debug, PartialEq)]\n#[repr(C)]\npub struct {name} {{");
    for field in fields {
        _ = writeln!(text, "    pub {}: {},", field.name, in_arrays(field, base_type(&field.base).0));
    }
    _ = writeln!(text, "}}\n\n{ALLOW}\nimpl {name} {{\n    pub const ZERO: Self = Self {{");
    for field in fields {
        _ = writeln!(text, "        {}: {},", field.name, in_arrays(field, base_type(&field.base).1));
    }
    text.push_str("    };\n");
    let mut names = names::Scope::new(names::is_reserved_in_rust);
    for (constant, value) in constants {
        _ = writeln!(text, "    pub const {}: u32 = {value};", names.take(&constant.to_uppercase()));
    }
    text.push_str("}\n");
    if let Some(size) = size {
        _ = writeln!(text, "\nconst _: () = {{\n    assert!(::core::mem::size_of::<{name}>() == {size});");
        for (field, offset) in fields.iter().filter_map(|field| Some((&field.name, field.offset?))) {
            _ = writeln!(text, "    assert!(::core::mem::offset_of!({name}, {field}) == {offset});");
        }
        text.push_str("};\n");
    }
}

fn define(text: &mut String, work: &Precomputation, records: &Records, parameters: &Parameters) {
    for (name, record) in [("Inputs", parameters.inputs), ("Outputs", parameters.outputs)] {
        match record.map(|record| &records.all[record].name) {
            Some(other) if other == name => {}
            Some(block) => _ = writeln!(text, "\n{ALLOW}\npub type {name} = {block};"),
            None => declare(text, &Record::empty(name)),
        }
    }
    _ = writeln!(text, "\n/// Call it whenever an input has changed.\n{ALLOW}");
    let (Some(inputs), Some(outputs)) = (parameters.inputs, parameters.outputs) else {
        return text.push_str("pub fn precompute(_: &Inputs, _: &mut Outputs) {}\n");
    };
    text.push_str("pub fn precompute(inputs: &Inputs, outputs: &mut Outputs) {\n");
    for (node, (kind, step)) in work.steps().iter().enumerate() {
        let value = match (step, kind) {
            (&Step::Input { input, scalar }, _) => {
                let path = records.all[inputs].fields[input].path(&work.inputs()[input], scalar);
                match work.inputs()[input].kind {
                    ScalarKind::Int => format!("inputs.{path} as u32"),
                    ScalarKind::Bool => format!("inputs.{path} != 0"),
                    _ => format!("inputs.{path}"),
                }
            }
            (&Step::Constant(bits), ScalarKind::Float) => {
                operations::float(bits, "_f32", ["f32::INFINITY", "f32::NAN"])
            }
            (&Step::Constant(bits), ScalarKind::Bool) => (bits != 0).to_string(),
            (Step::Constant(bits), _) => format!("{bits}_u32"),
            (Step::Apply(operation, operands), _) => operations::spell(Language::Rust, *operation, operands),
        };
        _ = writeln!(text, "    let v{node} = {value};");
    }
    for (output, nodes) in work.outputs().iter().zip(work.results()) {
        let field = records.field(outputs, output).expect("the record holds each output");
        let cast = match (output.kind, &field.base) {
            (ScalarKind::Float, _) => String::new(),
            (_, Base::Scalar(Scalar::Float)) => " as i32 as f32".into(),
            (_, base) => format!(" as {}", base_type(base).0),
        };
        for (scalar, node) in nodes.iter().enumerate() {
            _ = writeln!(text, "    outputs.{} = v{node}{cast};", field.path(output, scalar));
        }
    }
    text.push_str("}\n");
}
