//! The structurizer: Bottom IR to a typed tree, so that back ends never see a basic block.
//!
//! Each function goes through these steps in order:
//!
//! | Step | Decides |
//! | --- | --- |
//! | `signs`, `dag` | the shape and type of every expression |
//! | `rematerialise`, `forwarding` | which values are written in place, and which get a variable |
//! | `precision` | which more need one, for a driver to compute at the right precision |
//! | `coalesce` | which values share a variable |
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
mod idioms;
mod initialise;
mod large_arrays;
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

use lunargoo_gla::{Cfg, Shader, Value, ValueId};
use lunargoo_lang::{Capabilities, Constant, Op, Precision, Qualifiers, Storage, Variable};
use lunargoo_tree::{Expr, Function, Global, Tree};
use rustc_hash::FxHashMap;

pub fn structurize(shader: &Shader, target: &Capabilities) -> Tree {
    let order = shader.functions_in_call_order();
    let mut symbols =
        Symbols { functions: order.iter().map(|function| function.id()).zip(0..).collect(), ..Symbols::default() };
    for (root, variable) in shader.globals() {
        let initializer = shader.initializer(root, &variable.ty);
        let global = Global { variable: Variable::clone(&variable), initializer };
        if variable.storage == Storage::Const {
            symbols.named_constants.push(global);
        } else {
            symbols.roots.insert(root.id(), symbols.globals.len());
            symbols.globals.push(global);
        }
    }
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

/// What all functions refer to.
#[derive(Default)]
struct Symbols {
    globals: Vec<Global>,
    roots: FxHashMap<ValueId, usize>,
    functions: FxHashMap<ValueId, usize>,
    /// The source's constants, which lend their names to equal tables.
    named_constants: Vec<Global>,
}

impl Symbols {
    /// The specialisation constant `name`, or the value that it was fixed to.
    fn length(&self, name: &str) -> Expr {
        let is_it = |global: &Global| global.variable.name == name && global.variable.storage == Storage::Specialised;
        match self.globals.iter().position(is_it) {
            Some(index) => Expr::global(index, &self.globals[index].variable),
            None => Expr::index(self.default_length(name)),
        }
    }

    /// A derived constant has no default, and glslang takes it for 1.
    fn default_length(&self, name: &str) -> u32 {
        let specialised = self.globals.iter().filter(|global| global.variable.storage == Storage::Specialised);
        let mut all = specialised.chain(&self.named_constants);
        let found = all.find(|global| global.variable.name == name && global.variable.ty.is_scalar());
        found.and_then(|global| global.initializer.as_ref()).map_or(1, |default| default.scalars[0].int() as u32)
    }
    /// The global that holds a constant which is indexed at run time.
    fn table(&mut self, constant: Constant, precision: Option<Precision>) -> usize {
        let holds_it = |global: &Global| {
            global.variable.storage == Storage::Const && global.initializer.as_ref() == Some(&constant)
        };
        let is_it = |global: &Global| holds_it(global) && global.variable.qualifiers.precision == precision;
        let known = self.globals.iter().position(is_it);
        let name =
            self.named_constants.iter().find(|global| holds_it(global)).map_or("table", |global| &global.variable.name);
        let variable = Variable::new(name, constant.ty.clone(), Storage::Const, Qualifiers::of_precision(precision));
        known.unwrap_or_else(|| {
            self.globals.push(Global { variable, initializer: Some(constant) });
            self.globals.len() - 1
        })
    }
}
