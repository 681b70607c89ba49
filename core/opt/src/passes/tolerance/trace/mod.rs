//! Follows a shader from `main`, and writes its arithmetic as a [`Graph`].
//!
//! The graph can do all that the shader can, and more. A condition that is not constant goes either way, whatever the
//! values that it tests, so no search can miss a rare branch. What is not followed gives a new input, and pins its
//! operands at their precision. So no lowered value ever decides a path.

mod flow;
mod instructions;
mod memory;

use std::rc::Rc;

use lunargoo_gla::{Cfg, Shader, Value};
use lunargoo_lang::{InputRange, Precision, Scalar, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{FIRST_SITE, Graph, HIGH, Id, LOW, Site};
use crate::analysis::ranges::Ranges;

/// A larger array or struct is not followed.
const MAX_LANES: u64 = 256;

/// A node for each scalar or sampler in a value. It is empty if there are too many.
type Lanes = Vec<Id>;

pub struct Traced<'c> {
    pub graph: Graph,
    /// The instruction of each site, from [`FIRST_SITE`] on.
    pub instructions: Vec<Value<'c>>,
    /// The input of each bit of [`super::graph::Node::wants`].
    pub wanted: Vec<String>,
}

/// `None` if the shader is too large.
pub fn run<'c>(shader: &'c Shader, ranges: &'c [InputRange]) -> Option<Traced<'c>> {
    let (graph, instructions, wanted, values, sites, inputs, short_vectors, functions) = Default::default();
    let mut t = Tracer {
        shader,
        ranges,
        graph,
        instructions,
        wanted,
        values,
        sites,
        inputs,
        short_vectors,
        functions,
        visits: 0,
    };
    t.call(shader.main(), Vec::new())?;
    Some(Traced { graph: t.graph, instructions: t.instructions, wanted: t.wanted })
}

struct Tracer<'c> {
    shader: &'c Shader,
    ranges: &'c [InputRange],
    graph: Graph,
    instructions: Vec<Value<'c>>,
    wanted: Vec<String>,
    /// Each as of the latest time that it ran.
    values: FxHashMap<Value<'c>, Lanes>,
    sites: FxHashMap<Value<'c>, Site>,
    /// By variable and path.
    inputs: FxHashMap<(Value<'c>, Vec<u32>), Id>,
    /// Those known to be no longer than 1, which the intervals of their lanes do not show.
    short_vectors: FxHashSet<Lanes>,
    functions: FxHashMap<Value<'c>, Rc<Ranges<'c>>>,
    /// How many instructions have run.
    visits: usize,
}

impl<'c> Tracer<'c> {
    /// `None` for a type that is not followed.
    fn type_of(&self, value: Value) -> Option<Type> {
        self.shader.glsl_type(value.ty()).filter(|ty| ty.size() <= MAX_LANES)
    }

    fn lanes(&mut self, value: Value<'c>) -> Lanes {
        if let Some(lanes) = self.values.get(&value) {
            return lanes.clone();
        }
        let constant = self.type_of(value).and_then(|ty| self.shader.constant(value, &ty));
        let lanes: Lanes = constant.iter().flat_map(|x| &x.scalars).map(|x| self.graph.constant(x.float())).collect();
        self.values.insert(value, lanes.clone());
        lanes
    }

    fn known(&self, id: Id) -> Option<f64> {
        self.graph.nodes[id].range.only_value()
    }

    /// The precision that an instruction has in the source.
    fn fixed_site(&self, instruction: Value) -> Site {
        let is_low = self.shader.precision(instruction).is_some_and(|precision| precision < Precision::High);
        if is_low && self.type_of(instruction).is_some_and(|ty| is_plain_float(&ty)) { LOW } else { HIGH }
    }

    /// For an instruction that may be lowered if it gives highp floats.
    fn site(&mut self, instruction: Value<'c>) -> Site {
        let fixed = self.fixed_site(instruction);
        if fixed == LOW || !self.type_of(instruction).is_some_and(|ty| is_plain_float(&ty)) {
            return fixed;
        }
        *self.sites.entry(instruction).or_insert_with(|| {
            self.instructions.push(instruction);
            FIRST_SITE + self.instructions.len() - 1
        })
    }

    fn convert(&mut self, lanes: &[Id], site: Site) -> Lanes {
        let converted: Lanes = lanes.iter().map(|&id| self.graph.convert(id, site)).collect();
        self.keep_shortness(&[lanes], converted)
    }

    fn is_short(&self, lanes: &[Id]) -> bool {
        let squares = lanes.iter().map(|&id| self.graph.nodes[id].range.squared().high);
        self.short_vectors.contains(lanes) || squares.sum::<f64>() <= 1.0
    }

    /// For a result that is no longer than the longest of `sources`.
    fn keep_shortness(&mut self, sources: &[impl AsRef<[Id]>], result: Lanes) -> Lanes {
        if result.len() > 1 && sources.iter().all(|source| self.is_short(source.as_ref())) {
            self.short_vectors.insert(result.clone());
        }
        result
    }

    /// What is known of a function's values for any inputs.
    fn ranges_in(&mut self, function: Value<'c>) -> Rc<Ranges<'c>> {
        let find = || Rc::new(Ranges::new(self.shader, &Cfg::new(function)));
        Rc::clone(self.functions.entry(function).or_insert_with(find))
    }
}

/// A scalar, vector or matrix of floats that take a precision.
fn is_plain_float(ty: &Type) -> bool {
    ty.is_number() && ty.scalar() == Some(Scalar::Float)
}
