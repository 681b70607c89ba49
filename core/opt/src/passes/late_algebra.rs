//! Says the same in fewer words, or in those that drivers know best. It undoes forms that LLVM or our
//! own passes prefer, so it runs last.
//!
//! ```text
//! mix(a, b, vec3(t))                     mix(a, b, t)
//! mat3(m[0].xyz, m[1].xyz, m[2].xyz)     mat3(m)
//! data[i * 4u | 1u]                      data[i * 4u + 1u]       the offset joins the address
//! ```

use lunargoo_gla::{Memory, Opcode, Typed, Value, trace_lane};
use lunargoo_lang::{Op, Type};

use super::Session;
use super::rewriter::Rewriter;
use crate::analysis::Term;
use crate::analysis::lanes::built_column;

pub(super) fn run(s: &Session, function: Value) -> bool {
    let r = Rewriter::new(s, function);
    let rules = [with_scalars, as_sum, as_difference, product_after_phi];
    r.rewrite_terms(|term| rules.iter().find_map(|rule| rule(&r, term)));
    for &insert in r.instructions.iter().filter(|i| i.is(Opcode::InsertValue) && i.is_used()) {
        r.visit(insert);
        if let Some(new) = from_whole_matrix(&r, insert) {
            r.replace(insert, new);
        }
    }
    r.finish()
}

/// The operands of which a function has a form that takes them all as scalars.
fn scalar_places(op: Op) -> Option<std::ops::Range<usize>> {
    Some(match op {
        Op::Min | Op::Max | Op::Mod => 1..2,
        Op::Clamp => 1..3,
        Op::Mix => 2..3,
        Op::Step => 0..1,
        Op::SmoothStep => 0..2,
        _ => return None,
    })
}

fn with_scalars<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let places = scalar_places(term.op).filter(|_| term.ty.is_float() && term.ty.lanes() > 1)?;
    let is_repeated = |operand: &Typed<'c>| operand.ty == term.ty && r.repeated_lane(operand).is_some();
    term.operands[places.clone()].iter().all(is_repeated).then(|| {
        let mut operands = term.operands.clone();
        operands[places].iter_mut().for_each(|operand| *operand = r.scalar(operand).expect("it is repeated"));
        r.b.op(term.op, &term.ty, &operands)
    })
}

fn as_sum<'c>(r: &Rewriter<'c>, term: &Term) -> Option<Value<'c>> {
    let is_offset = term.value.is(Opcode::Or) && term.value.is_disjoint() && term.operands[1].value.is_constant();
    (is_offset && term.ty.is_integer()).then(|| r.b.binary(Opcode::Add, term.operands[0].value, term.operands[1].value))
}

/// `x * -1.0`, `x + -y` and `x - -y` are left where lanes were narrowed.
fn as_difference<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    match term.op {
        _ if !matches!(term.ty, Type::Vector(..)) || !term.ty.is_float() => None,
        Op::Multiply => (r.number(&term.operands[1])? == -1.0).then(|| r.apply(Op::Negate, &[&term.operands[0]]).value),
        Op::Subtract => {
            Some(r.apply(Op::Add, &[&term.operands[0], &r.as_op(Op::Negate, &term.operands[1])?.operands[0]]).value)
        }
        Op::Add => term
            .both_orders()
            .into_iter()
            .find_map(|(x, y)| Some(r.apply(Op::Subtract, &[x, &r.as_op(Op::Negate, y)?.operands[0]]).value)),
        _ => None,
    }
}

/// instcombine moves `phi(0, x) * c` into the branch, away from the addition that would have done it for free.
fn product_after_phi<'c>(r: &Rewriter<'c>, term: &Term<'c>) -> Option<Value<'c>> {
    let as_phi = |x: &Typed<'c>| {
        let phi = r.unspread(x);
        // The phi is changed in place, so this sum must be all that it reaches.
        let next = |value: &Value<'c>| value.users().next().filter(|_| value.has_one_use());
        let is_own = || std::iter::successors(Some(phi.value), next).take(4).any(|user| user == term.value);
        (phi.value.is_phi() && phi.value.operand_count() == 2 && is_own()).then_some(phi)
    };
    let is_sum = term.op == Op::Add && term.ty.is_float();
    let (phi, other) =
        is_sum.then(|| term.both_orders().into_iter().find_map(|(x, other)| Some((as_phi(x)?, other))))??;
    let zero = (0..2).find(|&edge| r.number(&phi.with(phi.value.operand(edge))) == Some(0.0))?;
    let product = r.only(Op::Multiply, &phi.with(phi.value.operand(1 - zero)))?;
    let factor = Some(&product.operands[1])
        .filter(|factor| r.constant(factor).is_some_and(|lanes| lanes.floats().iter().all(|lane| lane.is_finite())))?;
    if r.term(other.value).is_some_and(|other| other.op == Op::Multiply)
        || !r.is_in_same_loop(phi.value, term.value)
        || !r.fast_math.may_round(term.value)
    {
        return None;
    }
    r.replace(product.value, product.operands[0].value);
    Some(r.apply(Op::Add, &[other, &r.times(&phi, factor)]).value)
}

/// Columns that are loaded one by one are taken from one load again, which the structurizer can see is a corner.
fn from_whole_matrix<'c>(r: &Rewriter<'c>, built: Value) -> Option<Value<'c>> {
    let shader = r.s.shader;
    let ty = shader.glsl_type(built.ty()).filter(|ty| ty.is_matrix() && r.s.target.matrix_from_matrix)?;
    let rows: Vec<u32> = (0..ty.part(0).lanes()).collect();
    let load = |index: u32| {
        let column = built_column(built, index)?;
        let (source, _) = trace_lane(column, 0)?;
        let access = shader.access(source).filter(|a| a.is_load() && a.memory == Memory::Constant)?;
        let is_in_order = rows.iter().all(|&row| trace_lane(column, row) == Some((source, row)));
        (is_in_order && access.path.last()?.as_int()? == u64::from(index)).then_some(access)
    };
    let loads: Vec<_> = (0..ty.part_count()).map(load).collect::<Option<_>>()?;
    let (root, path) = (loads[0].root, &loads[0].path[..loads[0].path.len() - 1]);
    let whole_type = loads[0].indexed_types().pop().filter(|whole| whole.is_matrix())?;
    loads.iter().all(|load| load.root == root && load.path.starts_with(path)).then(|| {
        let whole = r.b.load(root, path, &whole_type);
        let columns: Vec<Value> =
            (0..ty.part_count()).map(|index| r.b.swizzle(r.b.extract(whole, index), &rows)).collect();
        r.b.assemble(&ty, columns)
    })
}
