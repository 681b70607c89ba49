//! The values that are better written out again than kept in a variable, such as a uniform or a swizzle.

use lunargoo_gla::Cfg;
use lunargoo_lang::{Capabilities, Op};
use lunargoo_tree::Kind;

use super::dag::{Dag, End, Form, Id, Node};

/// For an index that ES 1.00 wants as one expression. What it uses twice is written twice, so this bounds the text.
const MAX_INDEX_SIZE: u32 = 200;
/// How often one cheap operation may be written out in place of a variable.
pub const MAX_REPEATS: u32 = 3;

/// The nodes that may be repeated, in any block. `users` starts with the uses by the ends of blocks.
pub fn free_nodes(dag: &Dag, mut users: Vec<u32>, target: &Capabilities) -> Vec<bool> {
    let order: Vec<Id> = dag.blocks.iter().flat_map(|block| block.nodes.iter().copied()).collect();
    for &id in order.iter().rev().filter(|&&id| dag.nodes[id].form != Form::Phi) {
        if users[id] > 0 || dag.nodes[id].behaviour.writes {
            dag.nodes[id].operands.iter().for_each(|&operand| users[operand] += 1);
        }
    }
    let fusing_users = fusing_users(dag, &order, &users);
    let mut is_free = vec![false; dag.nodes.len()];
    let is_marked = |id: Id| matches!(dag.nodes[id].form, Form::Expr(Kind::Op(Op::NonUniform, _)));
    let mut has_constant_path = vec![false; dag.nodes.len()];
    for id in order {
        let node = &dag.nodes[id];
        let is_constant = |&operand: &Id| matches!(dag.nodes[operand].form, Form::Expr(Kind::Constant(_)));
        let indices_are_constant = node.operands.iter().skip(1).all(is_constant);
        has_constant_path[id] =
            indices_are_constant && node.operands.first().is_none_or(|&whole| has_constant_path[whole]);
        // If nothing else uses the operand, one variable for the result is better than one for it.
        let is_variable = |whole: Id| {
            is_free[whole]
                || users[whole] > 1
                || matches!(dag.nodes[whole].form, Form::Phi | Form::Output | Form::Precise)
                || dag.nodes[whole].behaviour.writes
        };
        let wraps_variable = || is_variable(node.operands[0]);
        is_free[id] = match &node.form {
            Form::Place(_) | Form::Expr(Kind::Constant(_) | Kind::Local(_) | Kind::Global(_)) => true,
            // A variable would not keep the mark.
            Form::Expr(Kind::Op(Op::NonUniform, _)) => true,
            Form::Expr(Kind::Construct) if node.ty.is_integer() && node.operands.iter().all(|&id| is_marked(id)) => {
                true
            }
            _ if node.ty.contains_opaque()
                && !(target.bindless_handles && (node.behaviour.reads || node.behaviour.writes)) =>
            {
                node.form != Form::Phi
            }
            Form::Load => !node.behaviour.reads && (has_constant_path[node.operands[0]] || node.ty.is_aggregate()),
            // A sign costs a GPU nothing.
            Form::Expr(Kind::Op(Op::Negate, _)) => node.ty.is_float() && !node.ty.is_matrix() && wraps_variable(),
            // Nor does a product that each of its users takes into a multiply-add.
            Form::Expr(Kind::Op(Op::Multiply, _)) => {
                (2..=MAX_REPEATS).contains(&users[id])
                    && fusing_users[id] == users[id]
                    && node.operands.iter().all(|&operand| is_variable(operand))
            }
            Form::Hold | Form::Expr(Kind::Swizzle(_) | Kind::Member(_) | Kind::Index) => {
                indices_are_constant && wraps_variable()
            }
            _ => false,
        };
    }
    is_free
}

/// For each product of floats, how many additions have no other product to take over. Those in a side of `?:` do
/// not count, since a longer side may keep a driver from flattening it.
fn fusing_users(dag: &Dag, order: &[Id], users: &[u32]) -> Vec<u32> {
    let is_product = |id: &Id| matches!(dag.nodes[*id].form, Form::Expr(Kind::Op(Op::Multiply, _)));
    let (mut counts, mut is_in_side) = (vec![0; dag.nodes.len()], vec![false; dag.nodes.len()]);
    for &id in order.iter().rev().filter(|&&id| users[id] > 0) {
        let node = &dag.nodes[id];
        let op = if let Form::Expr(Kind::Op(op, _)) = node.form { Some(op) } else { None };
        for (place, &operand) in node.operands.iter().enumerate().filter(|(_, operand)| users[**operand] == 1) {
            is_in_side[operand] = is_in_side[id] || (op == Some(Op::Select) && place > 0);
        }
        let is_sum = matches!(op, Some(Op::Add | Op::Subtract)) && node.ty.is_float() && !node.ty.is_matrix();
        let mut products = node.operands.iter().copied().filter(|id| is_sum && is_product(id));
        if let (Some(product), None) = (products.next(), products.next()) {
            counts[product] += u32::from(dag.nodes[product].ty == node.ty && !is_in_side[id]);
        }
    }
    counts
}

/// The nodes that are computed from loop counters and constants alone.
pub fn counter_expressions(dag: &Dag) -> Vec<bool> {
    let mut sizes: Vec<Option<u32>> = vec![None; dag.nodes.len()];
    for &id in dag.blocks.iter().flat_map(|block| &block.nodes) {
        let node = &dag.nodes[id];
        let computes = matches!(node.form, Form::Hold | Form::Expr(Kind::Constant(_) | Kind::Construct | Kind::Op(..)));
        let size = node.operands.iter().try_fold(1, |size, &operand| Some(size + sizes[operand]?));
        sizes[id] = size.filter(|&size| {
            size <= MAX_INDEX_SIZE && (node.is_counter || (computes && node.behaviour == Default::default()))
        });
    }
    sizes.iter().map(Option::is_some).collect()
}

/// Whether a block could be the second half of an `&&` or an `||`, if it needs no statement.
pub fn continues_test(dag: &Dag, cfg: &Cfg, block: usize) -> bool {
    let &[first] = &cfg.predecessors[block][..] else { return false };
    [first, block].iter().all(|&test| matches!(dag.blocks[test].end, End::Branch(_)))
        && cfg.successors[block].iter().any(|to| cfg.successors[first].contains(to))
}

/// As in `while (j > 0 && a[j - 1] > x) a[j] = a[j - 1];`, where a variable for `j - 1` would cost a second branch.
pub fn is_offset(dag: &Dag, node: &Node) -> bool {
    let is_sum = matches!(node.form, Form::Expr(Kind::Op(Op::Add | Op::Subtract, _))) && node.ty.is_integer();
    let form = |place: usize| &dag.nodes[node.operands[place]].form;
    is_sum && node.ty.is_scalar() && *form(0) == Form::Phi && matches!(form(1), Form::Expr(Kind::Constant(_)))
}
