//! Makes `if`s of each `switch` that comes out in a form which the target avoids. Only nesting shows which those are,
//! so it is tried again without them.

use lunargoo_lang::{Capabilities, Constant, Form, Op, Storage};
use lunargoo_tree::{Expr, Global, Kind, Local, Stmt};

use super::blocks::{Block, Choice};
use super::control;

pub(super) fn nest(
    mut blocks: Vec<Block>,
    target: &Capabilities,
    globals: &[Global],
    locals: &mut Vec<Local>,
) -> Vec<Stmt> {
    loop {
        let count = blocks.iter().filter(|block| matches!(block.choice, Choice::Switch(..))).count();
        if !(count > 0 && target.avoids(Form::FallThrough) || count > 1 && target.avoids(Form::NestedSwitch)) {
            return control::nest(blocks, target, locals).0;
        }
        let before_flags = locals.len();
        let (body, misfits) = control::nest(blocks.clone(), target, locals);
        if misfits.is_empty() {
            return body;
        }
        locals.truncate(before_flags);
        misfits.into_iter().for_each(|index| make_branches(&mut blocks, index, globals, locals));
    }
}

fn make_branches(blocks: &mut Vec<Block>, mut index: usize, globals: &[Global], locals: &mut Vec<Local>) {
    let block = &mut blocks[index];
    let Choice::Switch(mut selector, values) = std::mem::take(&mut block.choice) else {
        unreachable!("it was nested as one")
    };
    if !is_steady(&selector, globals) {
        let saved = Local::new(None, selector.ty.clone(), selector.precision).add_to(locals);
        block.statements.push(Stmt::Assign(saved.clone(), std::mem::replace(&mut selector, saved)));
    }
    let is_case = |value: Constant| Expr {
        precision: selector.precision,
        ..Expr::logical(Op::Equal, vec![selector.clone(), Expr::constant(value)])
    };
    let (successors, branch_hint) = (std::mem::take(&mut block.successors), block.branch_hint);
    let mut cases = successors.iter().zip(values).skip(1).peekable();
    while let Some((&to, values)) = cases.next() {
        let test = values.into_iter().map(is_case).reduce(|either, or| Expr::chain(Op::Or, either, or));
        let otherwise = if cases.peek().is_some() { blocks.len() } else { successors[0] };
        blocks.extend(cases.peek().map(|_| Block { branch_hint, ..Block::default() }));
        blocks[index].choice = Choice::Branch(test.expect("a value leads to each case"));
        blocks[index].successors = vec![to, otherwise];
        index = otherwise;
    }
}

/// Whether reading it again is free, and gives the same.
fn is_steady(value: &Expr, globals: &[Global]) -> bool {
    match value.kind {
        Kind::Constant(_) | Kind::Local(_) => true,
        Kind::Global(global) => matches!(globals[global].variable.storage, Storage::In | Storage::Uniform),
        Kind::Member(_) | Kind::Swizzle(_) => is_steady(&value.operands[0], globals),
        _ => false,
    }
}
