//! The printed text has Bottom IR's precisions. `accuracy.rs` checks that on generated shaders too.

use lunargoo_driver::{FloatMode, Level};
use lunargoo_lang::{Op, Precision};
use lunargoo_precision::{Compiled, printed};
use lunargoo_tree::{Expr, Kind, Stmt};

use crate::support::{compile, for_each_shader_file, vertex};

fn faults(compiled: &Compiled) -> Vec<String> {
    printed::check(compiled, &compiled.reparsed().unwrap()).faults
}

fn check_files(level: Level) {
    let mut found = Vec::new();
    for_each_shader_file(level, |path, _, compiled| {
        found.extend(faults(compiled).into_iter().map(|fault| format!("{}: {fault}", path.display())));
    });
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn every_es_shader_is_printed_right_unoptimised() {
    check_files(Level::None);
}

#[test]
fn every_es_shader_is_printed_right_optimised() {
    check_files(Level::Speed);
}

fn compiled(body: &str) -> Compiled {
    let source = vertex(&format!("out float o; void main() {{ {body} }}"));
    let compiled = compile(&source, Level::Speed, FloatMode::Strict);
    assert_eq!(faults(&compiled), [""; 0], "{body}");
    compiled
}

/// Writes the first variable of `main` in place of its uses.
fn drop_temporary(compiled: &mut Compiled) {
    fn substitute(expr: &mut Expr, local: usize, value: &Expr) {
        if expr.kind == Kind::Local(local) {
            *expr = value.clone();
        } else {
            expr.operands.iter_mut().for_each(|operand| substitute(operand, local, value));
        }
    }
    let body = &mut compiled.program.functions.last_mut().unwrap().body;
    let Stmt::Declare(local, Some(value)) = body.remove(0) else { panic!("there is no temporary") };
    for statement in body {
        if let Stmt::Assign(_, expr) | Stmt::Declare(_, Some(expr)) = statement {
            substitute(expr, local, &value);
        }
    }
}

#[test]
fn a_dropped_temporary_is_found() {
    for (body, complaint) in [
        ("highp float t = m; o = t * 3.0;", "`product` of 1 float at mediump, not highp"),
        ("mediump float t = h; o = m * t;", "`product` of 1 float at highp, not mediump"),
        ("highp float t = l; o = float(t < 0.3);", "`order` of 1 float at lowp, not highp"),
        ("highp int t = mi; o = float(t * 300 + hi);", "`product` of 1 int at mediump, not highp"),
        ("highp int t = mi; o = float(t) + h;", "`convert` of 1 float at mediump, not highp"),
    ] {
        let mut compiled = compiled(body);
        drop_temporary(&mut compiled);
        let found = faults(&compiled);
        assert!(found.iter().any(|fault| fault.contains(complaint)), "{body}: {found:?}");
    }
}

#[test]
fn two_faults_do_not_cancel() {
    let mut compiled = compiled("highp float up = m; mediump float down = h; o = sin(up) + sin(down);");
    drop_temporary(&mut compiled);
    drop_temporary(&mut compiled);
    assert_eq!(faults(&compiled).len(), 2, "{}", compiled.text());
}

#[test]
fn a_structured_form_that_strays_from_bottom_ir_is_found() {
    let compiled = compiled("o = sin(h);");
    let shader = &compiled.shader;
    let sine = shader.main().instructions().into_iter().find(|&i| shader.op(i) == Some(Op::Sin)).unwrap();
    shader.set_precision(sine, Precision::Medium);
    assert_eq!(faults(&compiled).len(), 1);
}
