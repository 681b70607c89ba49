//! A function's values in the shapes that a back end prints: constructors and swizzles for runs of
//! inserts and shuffles, conversions where signedness changes, and places for variables and paths.

mod common_values;
mod instructions;
mod lanes;
mod large_values;
mod places;
mod row_major;
mod varyings;

use lunargoo_gla::{Behaviour, Cfg, Opcode, Shader, Value, ValueId};
use lunargoo_lang::{Capabilities, Constant, Direction, Literal, LoopHint, Op, Precision, Signature, Type};
use lunargoo_opt::analysis::trips;
use lunargoo_tree::{Kind, Local, Position};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::signs;
use super::symbols::Symbols;

pub(super) type Id = usize;

/// In most shaders. Nodes are large, so their list is dear to move.
const NODES_PER_INSTRUCTION: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Form {
    Expr(Kind),
    /// A variable or a part of one. It is never copied.
    Place(Kind),
    /// Reads its operand, a place.
    Load,
    /// Writes its second operand to its first, a place.
    Store,
    /// Its operand, at this node's precision.
    Hold,
    /// Its operand, in a `precise` variable.
    Precise,
    Phi,
    /// Its operand, in a variable that it may share with a phi.
    Copy,
    /// A variable that a call or later stores write. It starts as its operand, if it has one.
    Output,
}

/// Memory that one write can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Region {
    Variable(ValueId),
    Buffers,
    Everything,
}

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub form: Form,
    pub ty: Type,
    pub precision: Option<Precision>,
    pub operands: Vec<Id>,
    /// How many leading operands it takes its precision from.
    pub precision_sources: usize,
    pub behaviour: Behaviour,
    pub region: Region,
    pub name: Option<String>,
    pub position: Position,
    /// The index of a counted loop.
    pub is_counter: bool,
    /// It is never written in place.
    pub needs_variable: bool,
}

#[derive(Default)]
pub(super) enum End {
    #[default]
    Jump,
    Branch(Id),
    /// The value for each successor but the first, which is the default.
    Switch(Id, Vec<Constant>),
    /// The result, and the value of each parameter that comes out.
    Return(Option<Id>, Vec<(usize, Id)>),
    Unreachable,
}

impl End {
    pub fn operands(&self) -> Vec<Id> {
        match self {
            Self::Branch(value) | Self::Switch(value, _) => vec![*value],
            Self::Return(result, outputs) => {
                result.iter().copied().chain(outputs.iter().map(|output| output.1)).collect()
            }
            Self::Jump | Self::Unreachable => Vec::new(),
        }
    }
}

#[derive(Default)]
pub(super) struct Block {
    /// Each after its operands.
    pub nodes: Vec<Id>,
    pub end: End,
    /// For each edge out, in the order of the successors' numbers: the successor, a phi there, and its value.
    pub copies: Vec<(usize, Id, Id)>,
    /// The header of the loop after which invocations meet here.
    pub merges: Option<usize>,
    pub is_counted_loop: bool,
    pub hint: Option<LoopHint>,
    /// Of its first instruction that has one.
    pub position: Position,
}

pub(super) struct Dag {
    pub signature: Signature,
    pub nodes: Vec<Node>,
    pub blocks: Vec<Block>,
    /// The parameters, and the variables that stay in memory.
    pub locals: Vec<Local>,
}

pub(super) struct DagBuilder<'a> {
    pub shader: &'a Shader,
    pub target: &'a Capabilities,
    symbols: &'a mut Symbols,
    pub dag: Dag,
    signs: FxHashMap<Value<'a>, bool>,
    ids: FxHashMap<Value<'a>, Id>,
    tuples: FxHashMap<Value<'a>, Vec<Id>>,
    memory: FxHashMap<Value<'a>, usize>,
    block: usize,
    /// Of the instruction that is being read.
    position: Position,
}

pub(super) fn build(shader: &Shader, target: &Capabilities, function: Value, cfg: &Cfg, symbols: &mut Symbols) -> Dag {
    let signature = Signature::clone(&shader.signature_of(function));
    let local = |p: &lunargoo_lang::Parameter| {
        Local::new(Some(p.name.clone()).filter(|n| !n.is_empty()), p.ty.clone(), p.qualifiers.precision)
    };
    let locals = signature.parameters.iter().map(local).collect();
    let instructions = cfg.instructions();
    let nodes = Vec::with_capacity(NODES_PER_INSTRUCTION * instructions.len());
    let dag = Dag { signature, nodes, blocks: cfg.nodes().map(|_| Block::default()).collect(), locals };
    let signs = signs::choose(shader, function, &instructions);
    let ids = FxHashMap::with_capacity_and_hasher(instructions.len(), FxBuildHasher);
    let (tuples, memory, position) = Default::default();
    let mut b = DagBuilder { shader, target, symbols, dag, signs, ids, tuples, memory, block: 0, position };

    let parameters = &b.dag.signature.parameters;
    let inputs = (0..parameters.len()).filter(|&index| parameters[index].direction != Direction::Out);
    for (argument, index) in function.arguments().into_iter().zip(inputs.collect::<Vec<_>>()) {
        let Local { ty, precision, .. } = b.dag.locals[index].clone();
        let id = b.add(Form::Expr(Kind::Local(index)), ty, precision, Vec::new());
        b.ids.insert(argument, id);
    }
    for node in cfg.nodes() {
        b.block = node;
        for instruction in cfg.blocks[node].instructions() {
            b.position = Position(instruction.span());
            if b.dag.blocks[node].position.0.line == 0 {
                b.dag.blocks[node].position = b.position;
            }
            b.instruction(instruction, cfg);
            if shader
                .access(instruction)
                .is_some_and(|load| load.is_load() && varyings::is_read_again(shader, cfg, &load))
            {
                b.dag.nodes[b.ids[&instruction]].needs_variable = true;
            }
        }
    }
    b.position = Position::default();
    for to in cfg.nodes() {
        cfg.blocks[to].phis().into_iter().for_each(|phi| b.add_copies(cfg, phi, to));
    }
    b.name_row_major_columns();
    for (of, counter) in cfg.loops.iter().filter_map(|of| Some((of, trips::counter(shader, cfg, of)?))) {
        b.dag.nodes[b.ids[&counter.phi]].is_counter = true;
        // Where the source's test went on after the counter's, it may be one condition again.
        let mut inside = cfg.successors[of.header].iter().filter(|&&to| of.contains(to));
        let has_more_tests = inside.any(|&to| {
            cfg.successors[to].iter().any(|&next| of.contains(next) && starts_body(shader, cfg.blocks[next]))
        });
        b.dag.blocks[of.header].is_counted_loop = !(has_more_tests && target.general_loops);
    }
    for of in &cfg.loops {
        b.dag.blocks[of.header].hint = shader.loop_hint(cfg.blocks[of.header]);
    }
    b.dag
}

fn starts_body(shader: &Shader, block: lunargoo_gla::Block) -> bool {
    block.instructions().any(|i| shader.is_call_of(i, Op::Body))
}

impl DagBuilder<'_> {
    fn add_copies(&mut self, cfg: &Cfg, phi: Value, to: usize) {
        let id = self.ids[&phi];
        let Node { ty, precision, .. } = self.dag.nodes[id].clone();
        let mut edges = Vec::from_iter(phi.incoming().filter_map(|(value, from)| Some((cfg.node(from)?, value))));
        edges.sort_unstable_by_key(|edge| edge.0);
        edges.dedup();
        let common = common_values::find(cfg, &edges, to).filter(|_| !ty.is_aggregate()).map(|(block, value)| {
            self.block = block;
            let operand = self.get(value, &ty);
            (value, self.add(Form::Copy, ty.clone(), precision, vec![operand]))
        });
        for (from, value) in edges {
            self.block = from;
            // Made before a switch rather than on its edge, a copy does not keep a case from being fallen into.
            let is_case = matches!(self.dag.blocks[from].end, End::Switch(..)) && to > from && !ty.is_aggregate();
            let value = common.filter(|common| common.0 == value).map(|common| common.1).unwrap_or_else(|| {
                let value = self.get_at(value, &ty, precision);
                if is_case { self.add(Form::Copy, ty.clone(), precision, vec![value]) } else { value }
            });
            self.dag.blocks[from].copies.push((to, id, value));
        }
    }

    pub fn add(&mut self, form: Form, ty: Type, precision: Option<Precision>, operands: Vec<Id>) -> Id {
        let (block, behaviour, region) = (self.block, Behaviour::default(), Region::Everything);
        let node = Node {
            form,
            ty,
            precision,
            operands,
            precision_sources: 0,
            behaviour,
            region,
            name: None,
            position: self.position,
            is_counter: false,
            needs_variable: false,
        };
        self.dag.blocks[block].nodes.push(self.dag.nodes.len());
        self.dag.nodes.push(node);
        self.dag.nodes.len() - 1
    }

    /// An expression whose first `sources` operands give it its precision, and are brought to it.
    pub fn compute(
        &mut self,
        kind: Kind,
        ty: Type,
        precision: Option<Precision>,
        mut operands: Vec<Id>,
        sources: usize,
    ) -> Id {
        for operand in operands.iter_mut().take(sources).filter(|_| precision.is_some()) {
            let node = &mut self.dag.nodes[*operand];
            if matches!(node.form, Form::Expr(Kind::Constant(_))) {
                node.precision = precision;
            } else if node.precision != precision && node.ty.scalar().is_some() && node.ty.takes_precision() {
                *operand = self.add(Form::Hold, self.dag.nodes[*operand].ty.clone(), precision, vec![*operand]);
            }
        }
        let id = self.add(Form::Expr(kind), ty, precision, operands);
        self.dag.nodes[id].precision_sources = sources;
        id
    }

    pub fn constant(&mut self, constant: Constant) -> Id {
        let (ty, ceiling) = (constant.ty.clone(), self.shader.header.ceiling);
        self.add(Form::Expr(Kind::Constant(constant)), ty, ceiling, Vec::new())
    }

    /// The type that suits `value` best.
    pub fn type_of(&self, value: Value) -> Type {
        match self.ids.get(&value) {
            Some(&id) => self.dag.nodes[id].ty.clone(),
            None => self
                .shader
                .glsl_type(value.ty())
                .expect("the verifier checked")
                .with_sign(self.signs.get(&value) != Some(&false)),
        }
    }

    /// The node for `value`, as a `ty`.
    pub fn get(&mut self, value: Value, ty: &Type) -> Id {
        if let Some(&id) = self.ids.get(&value) {
            return self.convert(id, ty);
        }
        self.large_constant(value, ty, self.shader.header.ceiling)
            .unwrap_or_else(|| self.constant(self.shader.constant(value, ty).expect("all else has a node by now")))
    }

    pub fn convert(&mut self, id: Id, to: &Type) -> Id {
        if self.dag.nodes[id].ty == *to {
            return id;
        }
        let precision = self.dag.nodes[id].precision;
        let operands = match to {
            Type::Array(..) => (0..to.part_count()).map(|index| self.converted_part(id, index, to)).collect(),
            _ => vec![id],
        };
        self.compute(Kind::Construct, to.clone(), precision, operands, usize::MAX)
    }

    fn converted_part(&mut self, whole: Id, index: u32, of: &Type) -> Id {
        let part = self.part(whole, index);
        self.convert(part, &of.part(index))
    }

    /// A part of a value, or of a place.
    pub fn part(&mut self, whole: Id, index: u32) -> Id {
        let Node { ref ty, precision, ref form, .. } = self.dag.nodes[whole];
        let (ty, is_place) = (ty.clone(), matches!(form, Form::Place(_)));
        let (kind, operands) = match ty {
            Type::Struct(_) => (Kind::Member(index), vec![whole]),
            Type::Vector(..) if !(is_place && self.must_not_swizzle(whole)) => {
                (Kind::Swizzle(vec![index]), vec![whole])
            }
            // A compiler holds a constant index to the default length, whatever the application makes that.
            Type::SpecialisedArray(_, ref length) if index >= self.symbols.default_length(length) => {
                let index = self.constant(Constant::splat(Type::INT, Literal::Int(index.into())));
                let variable = self.add(Form::Copy, Type::INT, self.shader.header.ceiling, vec![index]);
                (Kind::Index, vec![whole, variable])
            }
            _ => (Kind::Index, vec![whole, self.constant(Constant::splat(Type::INT, Literal::Int(index.into())))]),
        };
        let form = if is_place { Form::Place(kind) } else { Form::Expr(kind) };
        self.add(form, ty.part(index), ty.part_precision(index, precision), operands)
    }

    /// A part of `whole`, which may be a tuple or a run of inserts, as a `ty`.
    pub fn get_part(&mut self, mut whole: Value, index: u32, ty: Option<&Type>) -> Id {
        while whole.is(Opcode::InsertValue) && whole.indices()[0] != index {
            whole = whole.operand(0);
        }
        let inserted = whole.is(Opcode::InsertValue).then(|| whole.operand(1));
        if let Some(part) = inserted.or(whole.element(index)) {
            return self.get(part, &ty.cloned().unwrap_or_else(|| self.type_of(part)));
        }
        let part = match self.tuples.get(&whole) {
            Some(parts) => parts[index as usize],
            None => self.part(self.ids[&whole], index),
        };
        ty.map_or(part, |ty| self.convert(part, ty))
    }
}
