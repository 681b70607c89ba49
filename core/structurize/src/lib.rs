//! The structurizer: Bottom IR to a typed tree, so that back ends never see a basic block.
//!
//! Each function goes through these steps in order:
//!
//! | Step | Decides |
//! | --- | --- |
//! | `signs`, `dag` | the shape and type of every expression |
//! | `rematerialise`, `forwarding` | which values are written in place, and which get a variable |
//! | `precision` | which more need one, for a driver to compute at the right precision |
//! | `lives`, `coalesce` | which values share a variable |
//! | `blocks` | the statements of each block, and the copies on each edge |
//! | `short_circuit` | which branches are one `&&` or its dual |
//! | `regions`, `control` | the nesting of `if`, loops and `switch`, for any reducible graph |
//! | `switches` | `if`s for each `switch` that came out in a form to avoid |
//! | `large_arrays`, `idioms`, `arrays` | `for` loops and other idioms; arrays element by element, where a target needs that |
//! | `storage_types` | wider variables for types that a target has only in blocks |
//! | `scopes`, `initialise` | where each variable is declared, and which need a first value there |
//!
//! This crate is internal to lunargoo, and has no stable API.

mod arrays;
mod blocks;
mod coalesce;
mod control;
mod dag;
mod forwarding;
mod hashes;
mod idioms;
mod initialise;
mod large_arrays;
mod lives;
mod loop_exits;
mod precision;
mod regions;
mod rematerialise;
mod scopes;
mod short_circuit;
mod signs;
mod specialised;
mod storage_types;
mod switches;
mod symbols;

use lunargoo_gla::{Cfg, Shader, Value};
use lunargoo_lang::{Capabilities, Op};
use lunargoo_tree::{Function, Tree};
use symbols::Symbols;

pub fn structurize(shader: &Shader, target: &Capabilities) -> Tree {
    let order = shader.functions_in_call_order();
    let mut symbols = Symbols::new(shader, &order);
    let functions =
        order.into_iter().map(|function| structure_function(shader, target, function, &mut symbols)).collect();
    let mut tree =
        Tree { structs: shader.structs(), globals: symbols.globals, functions, ..Tree::new(shader.header.clone()) };
    specialised::resolve_fixed(&mut tree, &symbols.named_constants);
    tree.drop_unused_constants(|global| global.variable.formula.is_some());
    tree
}

fn structure_function(shader: &Shader, target: &Capabilities, function: Value, symbols: &mut Symbols) -> Function {
    let cfg = Cfg::new(function);
    let dag = dag::build(shader, target, function, &cfg, symbols);
    let mut places = forwarding::decide(&dag, &cfg, target);
    precision::settle(&dag, &mut places);
    let mut locals = dag.locals.clone();
    let homes = coalesce::assign(&dag, &cfg, &places, &mut locals);
    let mut blocks = blocks::write(&dag, &cfg, &places, &homes, &mut locals);
    short_circuit::join(&mut blocks);
    let mut body = switches::nest(blocks, target, &symbols.globals, &mut locals);
    let mut arrays = arrays::Arrays { target, locals: &mut locals, has_precision: shader.header.ceiling.is_some() };
    arrays.loop_over_large(&mut body);
    idioms::polish(&mut body, &dag.signature, target);
    if !target.array_constructors || target.knows(Op::CooperativeLoad) {
        arrays.split(&mut body);
    }
    if shader.header.is_vulkan {
        let precision = shader.header.ceiling;
        arrays::copy_in_loops(&mut body, &mut locals, &|name| symbols.length(name), precision);
    }
    storage_types::widen_variables(&mut body, &mut locals, target);
    scopes::declare(&mut body, &locals, dag.signature.parameters.len());
    initialise::start_at_zero(&mut body, &locals);
    Function { signature: dag.signature, locals, body }
}
