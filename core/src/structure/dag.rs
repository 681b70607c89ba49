//! A function's values in the shapes that a back end prints: constructors and swizzles for runs of
//! inserts and shuffles, conversions where signedness changes, and places for variables and paths.

use rustc_hash::FxHashMap;

use super::{Kind, Local, Symbols, signs};
use crate::analysis::precision::sources;
use crate::analysis::{Cfg, trips};
use crate::constant::{Constant, Literal};
use crate::interface::{Direction, Keyword, Signature, Storage};
use crate::ir::{self, Access, AccessKind, Behaviour, Callee, Memory, Native, Passing, Shader};
use crate::llvm::{Opcode, Value};
use crate::ops::Op;
use crate::target::{Target, feature};
use crate::types::{Precision, Type};

pub(super) type Id = usize;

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
    /// A variable that a call writes. It starts as its operand, if it has one.
    Output,
}

/// Memory that one write can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Region {
    Variable(Value),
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
    /// The index of a counted loop.
    pub is_counter: bool,
}

pub(super) enum End {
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

pub(super) struct Block {
    /// Each after its operands.
    pub nodes: Vec<Id>,
    pub end: End,
    /// For each edge out: the successor, a phi there, and its value.
    pub copies: Vec<(usize, Id, Id)>,
    /// The header of the loop after which invocations meet here.
    pub merges: Option<usize>,
    pub is_counted_loop: bool,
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
    pub target: &'a Target,
    symbols: &'a mut Symbols,
    pub dag: Dag,
    signs: FxHashMap<Value, bool>,
    ids: FxHashMap<Value, Id>,
    tuples: FxHashMap<Value, Vec<Id>>,
    memory: FxHashMap<Value, usize>,
    block: usize,
}

pub(super) fn build(shader: &Shader, target: &Target, function: Value, cfg: &Cfg, symbols: &mut Symbols) -> Dag {
    let signature = Signature::clone(&shader.signature(function).expect("a function has a signature"));
    let local = |p: &crate::interface::Parameter| {
        Local::new(Some(p.name.clone()).filter(|n| !n.is_empty()), p.ty.clone(), p.qualifiers.precision)
    };
    let block =
        |_| Block { nodes: Vec::new(), end: End::Jump, copies: Vec::new(), merges: None, is_counted_loop: false };
    let locals = signature.parameters.iter().map(local).collect();
    let dag = Dag { signature, nodes: Vec::new(), blocks: cfg.nodes().map(block).collect(), locals };
    let signs = signs::choose(shader, function, &cfg.instructions());
    let (ids, tuples, memory) = Default::default();
    let mut b = DagBuilder { shader, target, symbols, dag, signs, ids, tuples, memory, block: 0 };

    let inputs = b
        .dag
        .signature
        .parameters
        .iter()
        .enumerate()
        .filter(|(_, p)| p.direction != Direction::Out)
        .map(|(index, _)| index);
    for (argument, index) in function.arguments().into_iter().zip(inputs.collect::<Vec<_>>()) {
        let Local { ty, precision, .. } = b.dag.locals[index].clone();
        let id = b.add(Form::Expr(Kind::Local(index)), ty, precision, Vec::new());
        b.ids.insert(argument, id);
    }
    for node in cfg.nodes() {
        b.block = node;
        cfg.blocks[node].instructions().for_each(|instruction| b.instruction(instruction, cfg));
    }
    for to in cfg.nodes() {
        let mut predecessors = cfg.predecessors[to].clone();
        predecessors.dedup();
        for (phi, &from) in
            cfg.blocks[to].phis().into_iter().flat_map(|phi| predecessors.iter().map(move |from| (phi, from)))
        {
            b.block = from;
            let id = b.ids[&phi];
            let value = b
                .get(phi.incoming_from(cfg.blocks[from]).expect("a phi covers its edges"), &b.dag.nodes[id].ty.clone());
            // Made before a switch rather than on its edge, a copy does not keep a case from being fallen into.
            let Node { ty, precision, .. } = b.dag.nodes[id].clone();
            let is_case = matches!(b.dag.blocks[from].end, End::Switch(..)) && to > from && !ty.is_aggregate();
            let value = if is_case { b.add(Form::Copy, ty, precision, vec![value]) } else { value };
            b.dag.blocks[from].copies.push((to, id, value));
        }
    }
    for (of, counter) in cfg.loops.iter().filter_map(|of| Some((of, trips::counter(shader, cfg, of)?))) {
        b.dag.nodes[b.ids[&counter.phi]].is_counter = true;
        b.dag.blocks[of.header].is_counted_loop = true;
    }
    b.dag
}

impl DagBuilder<'_> {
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
            is_counter: false,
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
        match self.shader.constant(value, ty) {
            Some(constant) => self.constant(constant),
            None => self.convert(self.ids[&value], ty),
        }
    }

    pub fn convert(&mut self, id: Id, to: &Type) -> Id {
        let Node { ty, precision, .. } = self.dag.nodes[id].clone();
        if ty == *to {
            return id;
        }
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
        let Node { ty, precision, form, .. } = self.dag.nodes[whole].clone();
        let (kind, operands) = match ty {
            Type::Struct(_) => (Kind::Member(index), vec![whole]),
            Type::Vector(..) => (Kind::Swizzle(vec![index]), vec![whole]),
            // A compiler holds a constant index to the default length, whatever the application makes that.
            Type::SpecialisedArray(_, ref length) if index >= self.symbols.default_length(length) => {
                let index = self.constant(Constant::splat(Type::INT, Literal::Int(index.into())));
                let variable = self.add(Form::Copy, Type::INT, self.shader.header.ceiling, vec![index]);
                (Kind::Index, vec![whole, variable])
            }
            _ => (Kind::Index, vec![whole, self.constant(Constant::splat(Type::INT, Literal::Int(index.into())))]),
        };
        let form = if matches!(form, Form::Place(_)) { Form::Place(kind) } else { Form::Expr(kind) };
        self.add(form, ty.part(index), ty.part_precision(index, precision), operands)
    }

    /// A part of `whole`, which may be a tuple or a run of inserts, as a `ty`.
    pub fn get_part(&mut self, mut whole: Value, index: u32, ty: Option<&Type>) -> Id {
        while whole.is(Opcode::LLVMInsertValue) && whole.indices()[0] != index {
            whole = whole.operand(0);
        }
        let inserted = whole.is(Opcode::LLVMInsertValue).then(|| whole.operand(1));
        if let Some(part) = inserted.or(whole.element(index)) {
            return self.get(part, &ty.cloned().unwrap_or_else(|| self.type_of(part)));
        }
        let part = match self.tuples.get(&whole) {
            Some(parts) => parts[index as usize],
            None => self.part(self.ids[&whole], index),
        };
        ty.map_or(part, |ty| self.convert(part, ty))
    }

    fn instruction(&mut self, instruction: Value, cfg: &Cfg) {
        let shader = self.shader;
        let first_new = self.dag.nodes.len();
        let id = match instruction.opcode().expect("it is an instruction") {
            Opcode::LLVMAlloca => return,
            Opcode::LLVMBr | Opcode::LLVMSwitch | Opcode::LLVMRet | Opcode::LLVMUnreachable => {
                return self.dag.blocks[self.block].end = self.end(instruction);
            }
            Opcode::LLVMCall if shader.is_marker(instruction) => {
                let header = shader
                    .is_call_of(instruction, Op::Merge)
                    .then(|| instruction.operand(0))
                    .filter(|header| header.is_instruction());
                let merges = &mut self.dag.blocks[self.block].merges;
                // Where several loops end together, the outermost counts.
                return *merges = header.and_then(|header| cfg.node(header.block())).or(*merges);
            }
            Opcode::LLVMCall => self.call(instruction),
            Opcode::LLVMPHI => {
                self.add(Form::Phi, self.type_of(instruction), shader.precision(instruction), Vec::new())
            }
            Opcode::LLVMShuffleVector | Opcode::LLVMInsertElement | Opcode::LLVMExtractElement => {
                self.lanes(instruction, &(0..instruction.ty().lanes()).collect::<Vec<_>>(), &self.type_of(instruction))
            }
            Opcode::LLVMExtractValue => {
                let path = instruction.indices();
                let first = self.get_part(instruction.operand(0), path[0], None);
                path[1..].iter().fold(first, |whole, &index| self.part(whole, index))
            }
            Opcode::LLVMInsertValue => match self.aggregate(instruction) {
                Some(id) => id,
                None => return,
            },
            _ => self.native(instruction),
        };
        if id >= first_new && self.dag.nodes[id].name.is_none() {
            self.dag.nodes[id].name = ir::source_name(shader.without_precision(instruction));
        }
        self.ids.insert(instruction, id);
    }

    fn end(&mut self, terminator: Value) -> End {
        match (terminator.opcode(), terminator.operands().next()) {
            (Some(Opcode::LLVMBr), Some(condition)) => End::Branch(self.get(condition, &Type::BOOL)),
            (Some(Opcode::LLVMBr), None) => End::Jump,
            (Some(Opcode::LLVMSwitch), Some(selector)) => {
                let ty = self.type_of(selector);
                let values =
                    terminator.cases().into_iter().filter_map(|(value, _)| self.shader.constant(value, &ty)).collect();
                End::Switch(self.get(selector, &ty), values)
            }
            (Some(Opcode::LLVMRet), None) => End::Return(None, Vec::new()),
            (Some(Opcode::LLVMRet), Some(value)) => {
                let signature = self.dag.signature.clone();
                let Type::Tuple(types) = signature.returned_type() else {
                    return End::Return(Some(self.get(value, &signature.result)), Vec::new());
                };
                let mut parts = (0..)
                    .zip(types.iter())
                    .map(|(index, ty)| self.get_part(value, index, Some(ty)))
                    .collect::<Vec<_>>()
                    .into_iter();
                let result = if signature.result == Type::Void { None } else { parts.next() };
                let outputs = signature.parameters.iter().enumerate().filter(|(_, p)| p.direction != Direction::In);
                End::Return(result, outputs.map(|(index, _)| index).zip(parts).collect())
            }
            _ => End::Unreachable,
        }
    }

    fn native(&mut self, instruction: Value) -> Id {
        let Native { mut op, mut operands, signed } = Native::of(instruction).expect("the verifier checked");
        let result = self.type_of(instruction);
        let known = operands.iter().find(|operand| !operand.is_constant()).unwrap_or(&operands[0]);
        let ty = if result.is_bool() && op != Op::Select { self.type_of(*known) } else { result.clone() };
        let ty = signed.map_or(ty.clone(), |signed| ty.with_sign(signed));
        let precision = self.shader.precision(instruction);
        if op == Op::Select {
            return self.select(&operands, result, precision);
        }
        if matches!(op, Op::Add | Op::Multiply) && operands[0].is_constant() {
            operands.swap(0, 1);
        }
        let mut ids = self.operands_of_operator(op, &operands, &ty);
        if let (Op::Add, Form::Expr(Kind::Constant(addend))) = (op, &mut self.dag.nodes[ids[ids.len() - 1]].form) {
            // LLVM writes `x - 1` as `x + -1`.
            let signed = Constant::new(addend.ty.with_sign(true), addend.scalars.iter().copied());
            let negated = Op::Negate.info().fold.and_then(|fold| fold.apply(&addend.ty, std::slice::from_ref(&signed)));
            if let Some(negated) = negated.filter(|_| signed.floats().iter().all(|&lane| lane < 0.0)) {
                (op, *addend) = (Op::Subtract, negated);
            }
        }
        if matches!(op, Op::ShiftLeft | Op::ShiftRight) && operands[1].is_constant() {
            ids[1] = self.operands_of_operator(op, &operands, &ty.with_sign(true))[1];
        }
        let count = sources(self.shader, instruction).len();
        self.compute(Kind::op(op), if result.is_bool() { result } else { ty }, precision, ids, count)
    }

    fn select(&mut self, operands: &[Value], ty: Type, precision: Option<Precision>) -> Id {
        let condition = self.get(operands[0], &self.type_of(operands[0]));
        let [if_true, if_false] = [operands[1], operands[2]].map(|value| self.get(value, &ty));
        if operands[0].ty().is_vector() {
            return self.compute(Kind::op(Op::Mix), ty, precision, vec![if_false, if_true, condition], 2);
        }
        let (op, is_negated, other) =
            match [operands[1], operands[2]].map(|value| value.as_int().filter(|_| ty == Type::BOOL)) {
                [_, Some(0)] => (Op::And, false, if_true),
                [Some(1), _] => (Op::Or, false, if_false),
                [Some(0), _] => (Op::And, true, if_false),
                [_, Some(1)] => (Op::Or, true, if_true),
                _ => return self.compute(Kind::op(Op::Select), ty, precision, vec![condition, if_true, if_false], 3),
            };
        let condition =
            if is_negated { self.compute(Kind::op(Op::Not), Type::BOOL, None, vec![condition], 0) } else { condition };
        self.compute(Kind::op(op), ty, None, vec![condition, other], 0)
    }

    fn call(&mut self, call: Value) -> Id {
        let (shader, first_new) = (self.shader, self.dag.nodes.len());
        let id = match (shader.callee(call), shader.called_function(call)) {
            (Some(callee), _) => self.operation(call, &callee),
            (_, Some(function)) => {
                let signature = shader.signature(function).expect("a function has a signature");
                let parameters = signature
                    .parameters
                    .iter()
                    .map(|p| (p.direction, p.ty.clone(), p.qualifiers.precision, Some(p.name.clone())));
                let operands = self.arguments(call.operands(), parameters.collect());
                let kind = Kind::Call(self.symbols.functions[&function]);
                self.compute(kind, signature.result.clone(), signature.precision, operands, 0)
            }
            _ => unreachable!("the verifier checked"),
        };
        let node = &self.dag.nodes[id];
        let is_new_output = |&operand: &Id| operand >= first_new && self.dag.nodes[operand].form == Form::Output;
        let outputs: Vec<Id> = node.operands.iter().copied().filter(is_new_output).collect();
        let result = (node.ty != Type::Void).then_some(id);
        let node = &mut self.dag.nodes[id];
        node.behaviour = shader.behaviour(call);
        node.region = shader.access(call).map_or(Region::Everything, |access| region_of(&access));
        if !outputs.is_empty() {
            node.behaviour.writes = true;
            self.tuples.insert(call, result.into_iter().chain(outputs).collect());
        }
        id
    }

    /// The operands of a call, with a new variable for each that comes out.
    fn arguments(
        &mut self,
        mut values: impl Iterator<Item = Value>,
        parameters: Vec<(Direction, Type, Option<Precision>, Option<String>)>,
    ) -> Vec<Id> {
        let argument = |(direction, ty, precision, name): (Direction, Type, Option<Precision>, Option<String>)| {
            let given =
                (direction != Direction::Out).then(|| values.next()).flatten().map(|value| self.get(value, &ty));
            match given {
                Some(id) if direction == Direction::In => id,
                _ => {
                    let id = self.add(Form::Output, ty, precision, given.into_iter().collect());
                    self.dag.nodes[id].name = name.filter(|name| !name.is_empty());
                    id
                }
            }
        };
        parameters.into_iter().map(argument).collect()
    }

    fn operation(&mut self, call: Value, callee: &Callee) -> Id {
        let (ty, precision) = (callee.result.clone(), self.shader.precision(call));
        let access = self.shader.access(call);
        let place = access.as_ref().map(|access| self.place(access));
        match (callee.op, access.as_ref().map(|access| access.kind), place) {
            (_, Some(AccessKind::Load), Some(place)) => self.add(Form::Load, ty, precision, vec![place]),
            (_, Some(AccessKind::Store { value, mask }), Some(place)) => self.store(place, value, mask),
            (Op::At | Op::Precise, ..) => {
                let ty = if callee.op == Op::At { ty } else { self.type_of(call.operand(0)) };
                let operand = self.get(call.operand(0), &ty);
                self.add(if callee.op == Op::At { Form::Hold } else { Form::Precise }, ty, precision, vec![operand])
            }
            (Op::Index, ..) => {
                let whole = match self.shader.constant(call.operand(0), &callee.parameters[0].1) {
                    Some(table) if table.ty.is_aggregate() && self.target.has(feature::ARRAY_VALUES) => {
                        let (ty, precision) = (table.ty.clone(), precision.filter(|_| table.ty.takes_precision()));
                        let global = self.symbols.table(table, precision);
                        self.add(Form::Expr(Kind::Global(global)), ty, precision, Vec::new())
                    }
                    Some(constant) => self.constant(constant),
                    None => self.ids[&call.operand(0)],
                };
                let index = self.index(call.operand(1));
                self.compute(Kind::Index, self.dag.nodes[whole].ty.part(0), precision, vec![whole, index], 1)
            }
            _ => {
                let skipped = usize::from(place.is_some());
                let direction = |passing: Passing| if passing == Passing::Out { Direction::Out } else { Direction::In };
                let parameters = callee.parameters[skipped..]
                    .iter()
                    .map(|(passing, ty)| (direction(*passing), ty.clone(), precision, None));
                let values: Vec<Value> = call.operands().collect();
                let operands = match callee.op {
                    Op::Add | Op::Subtract | Op::Multiply | Op::Divide if callee.inputs().all(|input| *input == ty) => {
                        self.operands_of_operator(callee.op, &values, &ty)
                    }
                    _ => place
                        .into_iter()
                        .chain(self.arguments(values.into_iter().skip(skipped), parameters.collect()))
                        .collect(),
                };
                let kind = if matches!(callee.op, Op::Convert | Op::Cast) {
                    Kind::Construct
                } else {
                    Kind::Op(callee.op, callee.name.clone())
                };
                let count = if place.is_some() { 0 } else { sources(self.shader, call).len() };
                self.compute(kind, ty, precision, operands, count)
            }
        }
    }

    fn index(&mut self, value: Value) -> Id {
        self.get(value, &self.type_of(value))
    }

    fn invocation_id(&mut self) -> Id {
        let global = self.symbols.globals.iter().position(|global| global.variable.name == "gl_InvocationID");
        let precision = self.shader.header.ceiling;
        self.add(
            Form::Place(Kind::Global(global.expect("the source indexed with it"))),
            Type::INT,
            precision,
            Vec::new(),
        )
    }

    fn place(&mut self, access: &Access) -> Id {
        let variable = &access.variable;
        let kind = match self.symbols.roots.get(&access.root) {
            Some(&global) => Kind::Global(global),
            None => Kind::Local(*self.memory.entry(access.root).or_insert_with(|| {
                let name = Some(variable.name.clone()).filter(|name| !name.is_empty());
                let local = Local::new(name, variable.ty.clone(), variable.qualifiers.precision);
                self.dag.locals.push(Local {
                    is_memory: true,
                    is_precise: variable.qualifiers.has(Keyword::Precise),
                    ..local
                });
                self.dag.locals.len() - 1
            })),
        };
        let mut root = self.add(Form::Place(kind), variable.ty.clone(), variable.qualifiers.precision, Vec::new());
        let mut path = &access.path[..];
        // An invocation writes only its own vertex, and must say so, even where LLVM knows its number.
        if self.shader.behaviour(access.call).writes
            && variable.is_per_vertex(self.shader.header.stage)
            && !path.is_empty()
        {
            let index = self.invocation_id();
            root = self.add(
                Form::Place(Kind::Index),
                variable.ty.part(0),
                variable.qualifiers.precision,
                vec![root, index],
            );
            path = &path[1..];
        }
        path.iter().fold(root, |whole, &index| match index.as_int() {
            Some(index) => self.part(whole, index as u32),
            None => {
                let (Node { ty, precision, .. }, index) = (self.dag.nodes[whole].clone(), self.index(index));
                self.add(Form::Place(Kind::Index), ty.part(0), precision, vec![whole, index])
            }
        })
    }

    fn store(&mut self, mut place: Id, value: Value, mask: u32) -> Id {
        let Node { ty, precision, .. } = self.dag.nodes[place].clone();
        let value = if mask == 0 {
            self.get(value, &ty)
        } else {
            let lanes: Vec<u32> = (0..ty.lanes()).filter(|lane| mask >> lane & 1 == 1).collect();
            let ty = ty.with_lanes(lanes.len() as u32);
            place = self.add(Form::Place(Kind::Swizzle(lanes.clone())), ty.clone(), precision, vec![place]);
            self.lanes(value, &lanes, &ty)
        };
        self.add(Form::Store, Type::Void, None, vec![place, value])
    }
}

fn region_of(access: &Access) -> Region {
    match access.variable.storage {
        _ if access.memory == Memory::Volatile || access.kind == AccessKind::Other => Region::Everything,
        Storage::Buffer => Region::Buffers,
        _ => Region::Variable(access.root),
    }
}
