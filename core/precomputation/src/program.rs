//! The list of steps, and how it is written.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Operation, ScalarKind, Uniform};

/// The place of a step in the list, which stands for its result.
pub type Node = usize;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Input {
        input: usize,
        scalar: usize,
    },
    Constant(u32),
    /// Its operands come before it.
    Apply(Operation, Vec<Node>),
}

/// What the application must compute for one stage: some new uniforms, from some of its own.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Precomputation {
    inputs: Vec<Uniform>,
    outputs: Vec<Uniform>,
    steps: Vec<(ScalarKind, Step)>,
    results: Vec<Vec<Node>>,
}

impl Precomputation {
    /// The uniforms that it reads, by their names in the source.
    pub fn inputs(&self) -> &[Uniform] {
        &self.inputs
    }

    /// The new uniforms. None is an array.
    pub fn outputs(&self) -> &[Uniform] {
        &self.outputs
    }

    /// Each with the kind of its result, which is never `Uint`.
    #[doc(hidden)]
    pub fn steps(&self) -> &[(ScalarKind, Step)] {
        &self.steps
    }

    /// The scalars of each output.
    #[doc(hidden)]
    pub fn results(&self) -> &[Vec<Node>] {
        &self.results
    }

    /// The inputs that one output depends on.
    #[doc(hidden)]
    pub fn inputs_of(&self, output: usize) -> impl Iterator<Item = &Uniform> {
        let input = |node: Node| if let Step::Input { input, .. } = self.steps[node].1 { Some(input) } else { None };
        let inputs: BTreeSet<usize> =
            self.needed_by(self.results[output].clone()).into_iter().filter_map(input).collect();
        inputs.into_iter().map(|input| &self.inputs[input])
    }

    fn needed_by(&self, mut pending: Vec<Node>) -> FxHashSet<Node> {
        let mut needed = FxHashSet::default();
        while let Some(node) = pending.pop() {
            if let (true, Step::Apply(_, operands)) = (needed.insert(node), &self.steps[node].1) {
                pending.extend(operands);
            }
        }
        needed
    }
}

/// Adds to a precomputation. Equal steps are one, and those on constants are folded.
#[derive(Default)]
pub struct Writer {
    written: Precomputation,
    nodes: FxHashMap<(ScalarKind, Step), Node>,
    inputs: FxHashMap<String, usize>,
}

impl Writer {
    pub fn new(written: Precomputation) -> Self {
        let inputs = written.inputs.iter().map(|input| input.name.clone()).zip(0..).collect();
        Self { nodes: written.steps.iter().cloned().zip(0..).collect(), inputs, written }
    }

    pub fn written(&self) -> &Precomputation {
        &self.written
    }

    fn add(&mut self, kind: ScalarKind, step: Step) -> Node {
        let kind = if kind == ScalarKind::Uint { ScalarKind::Int } else { kind };
        *self.nodes.entry((kind, step)).or_insert_with_key(|step| {
            self.written.steps.push(step.clone());
            self.written.steps.len() - 1
        })
    }

    /// `None` if an input of its name has another type.
    pub fn input(&mut self, uniform: &Uniform, scalar: usize) -> Option<Node> {
        let input = *self.inputs.entry(uniform.name.clone()).or_insert_with(|| {
            self.written.inputs.push(uniform.clone());
            self.written.inputs.len() - 1
        });
        assert!(scalar < uniform.count());
        (self.written.inputs[input] == *uniform).then(|| self.add(uniform.kind, Step::Input { input, scalar }))
    }

    pub fn constant(&mut self, kind: ScalarKind, bits: u32) -> Node {
        self.add(kind, Step::Constant(bits))
    }

    /// The bits of a constant.
    pub fn known(&self, node: Node) -> Option<u32> {
        if let Step::Constant(bits) = self.written.steps[node].1 { Some(bits) } else { None }
    }

    pub fn apply(&mut self, operation: Operation, operands: &[Node]) -> Node {
        let kind = operation.result().unwrap_or_else(|| self.written.steps[operands[1]].0);
        if matches!(operation, Operation::IntDivide | Operation::UintDivide) {
            assert!(self.known(operands[1]).is_some_and(|divisor| divisor as i32 > 0));
        }
        match operands.iter().map(|&operand| self.known(operand)).collect::<Option<Vec<_>>>() {
            Some(bits) => self.constant(kind, operation.apply(bits)),
            None if operation == Operation::Select && operands[1] == operands[2] => operands[1],
            None => self.add(kind, Step::Apply(operation, operands.to_vec())),
        }
    }

    pub fn add_output(&mut self, uniform: Uniform, scalars: Vec<Node>) {
        assert_eq!(uniform.count(), scalars.len());
        self.written.outputs.push(uniform);
        self.written.results.push(scalars);
    }

    /// With only the steps and the inputs that the outputs need.
    pub fn finish(self) -> Precomputation {
        let (all, mut kept) = (self.written, Self::default());
        let (needed, mut moved) = (all.needed_by(all.results.concat()), vec![0; all.steps.len()]);
        for (node, (kind, step)) in all.steps.iter().enumerate().filter(|(node, _)| needed.contains(node)) {
            moved[node] = match step {
                &Step::Input { input, scalar } => kept.input(&all.inputs[input], scalar).expect("names are unique"),
                &Step::Constant(bits) => kept.constant(*kind, bits),
                Step::Apply(operation, x) => kept.apply(*operation, &Vec::from_iter(x.iter().map(|&x| moved[x]))),
            };
        }
        for (uniform, scalars) in all.outputs.into_iter().zip(all.results) {
            kept.add_output(uniform, scalars.into_iter().map(|node| moved[node]).collect());
        }
        kept.written
    }
}
