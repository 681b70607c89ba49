//! Checks that a driver would run the printed text at Bottom IR's precisions.
//!
//! The text is parsed again, and each function is compared twice. Its operations and assignments
//! must match the compiler's tree one for one, in order. And since that tree only claims to carry
//! Bottom IR's precisions, the operations of each shape must also add up to those in Bottom IR.

use std::collections::{BTreeMap, BTreeSet};

use lunargoo_frontend_glslang::ast::Node;
use lunargoo_lang::Precision;
use lunargoo_tree::{Kind, Tree as Program};

use crate::operations::{self, Operation, Shape};
use crate::rules::Rules;
use crate::{Compiled, Report, Tree};

/// Compares operations and assignments. `output` is the parsed text of `compiled`.
pub fn check(compiled: &Compiled, output: &Tree) -> Report {
    let (rules, in_ir) = (Rules::apply(output), compiled.shader.functions_in_call_order());
    let called = called_functions(&compiled.program);
    let mut report = Report::default();
    if called.len() != output.functions().count() {
        report.faults.push("the text has other functions than the tree".into());
        return report;
    }
    for (index, (node, function)) in called.into_iter().zip(output.functions()) {
        let mut printed = Vec::new();
        operations::in_tree(output, &rules, node, &mut printed);
        let mut faults = in_order(&printed, &operations::in_structure(&compiled.program.functions[index]));
        faults.extend(by_count(&printed, &operations::in_bottom_ir(&compiled.shader, in_ir[index])));
        report.compared += printed.len();
        report.faults.extend(faults.into_iter().map(|fault| format!("in {}): {fault}", function.name)));
    }
    report
}

/// glslang drops the others.
fn called_functions(program: &Program) -> BTreeSet<usize> {
    let mut called = BTreeSet::from([program.functions.len() - 1]);
    for (index, function) in program.functions.iter().enumerate().rev() {
        let is_called = called.contains(&index);
        for statement in function.body.iter().filter(|_| is_called) {
            statement.walk_expressions(&mut |expr| {
                if let Kind::Call(callee) = expr.kind {
                    called.insert(callee);
                }
            });
        }
    }
    called
}

fn name(precision: Option<Precision>) -> &'static str {
    precision.map_or("no precision", Into::into)
}

fn in_order(printed: &[(Operation, &Node)], wanted: &[Operation]) -> Vec<String> {
    let mut faults = Vec::new();
    for ((found, node), wanted) in printed.iter().zip(wanted) {
        let (line, shape) = (node.span.line, found.shape);
        if shape != wanted.shape {
            faults.push(format!("line {line} has {shape} in place of {}", wanted.shape));
            return faults;
        }
        if found.precision != wanted.precision {
            faults.push(format!(
                "line {line} runs {shape} at {}, not {}",
                name(found.precision),
                name(wanted.precision)
            ));
        }
    }
    if printed.len() != wanted.len() {
        faults.push(format!("{} operations are printed, of {}", printed.len(), wanted.len()));
    }
    faults
}

/// An unused value is not printed, and an index or a small block may be printed twice. So either
/// side may have more of a shape, but not each at another precision.
fn by_count(printed: &[(Operation, &Node)], in_ir: &[Operation]) -> Vec<String> {
    let mut counts: BTreeMap<Shape, BTreeMap<&str, [u32; 2]>> = BTreeMap::new();
    let printed = printed.iter().map(|found| (0, &found.0)).filter(|found| !found.1.is_store());
    for (side, operation) in printed.chain(in_ir.iter().map(|operation| (1, operation))) {
        counts.entry(operation.shape).or_default().entry(name(operation.precision)).or_default()[side] += 1;
    }
    counts.retain(|_, counts| {
        let lacks_some = counts.values().any(|[printed, in_ir]| printed < in_ir);
        counts.values().any(|&[printed, in_ir]| printed > in_ir && (lacks_some || in_ir == 0))
    });
    counts.iter().map(|(shape, counts)| format!("{shape}, as [printed, in Bottom IR]: {counts:?}")).collect()
}
