//! A module of Top or Bottom IR, read and written in GLSL's terms.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use lunargoo_lang::ops::spirv::{Form, Level, Lookup};
use lunargoo_lang::{
    Constant, Effects, Header, LoopHint, Op, Precision, Qualifiers, Signature, Stage, Storage, Struct, Target, Type,
    Variable,
};
use rustc_hash::FxHashSet;

use super::{Callee, Memory, Native, metadata};
use crate::cache::{Cache, cached};
use crate::llvm::{Attribute, Block, Module, Node, Opcode, Ty, Value, ValueId};

const MAIN: &str = "main";

pub struct Shader {
    pub(super) module: Module,
    pub header: Header,
    pub(super) cache: Caches,
}

/// What has been read from the module. It can all be read again.
///
/// Its handles are unbound, so a method that gives one out must tie it to `&self`.
#[derive(Default)]
pub(super) struct Caches {
    structs: RefCell<Vec<Rc<Struct>>>,
    pub named_types: Cache<Type, Ty<'static>>,
    variables: Cache<ValueId, Rc<Variable>>,
    /// LLVM's passes leave globals and declarations alone, so only [`Shader::delete`] outdates these.
    globals: Cache<ValueId, Rc<Variable>>,
    callees: Cache<Value<'static>, Rc<Callee>>,
    declarations: Cache<Callee, Value<'static>>,
    signatures: Cache<ValueId, Rc<Signature>>,
    precisions: Cache<ValueId, Precision>,
    precision_nodes: [OnceCell<Node<'static>>; Precision::ALL.len()],
}

/// What an instruction does besides giving a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Behaviour {
    /// Its result depends on memory that can change.
    pub reads: bool,
    /// It must run even if its result is not used.
    pub writes: bool,
    /// It matters which invocations run it together.
    pub is_convergent: bool,
}

impl Shader {
    /// A shader whose `main` has no body yet.
    pub fn new(header: Header) -> Self {
        let shader = Self { module: Module::empty(), header, cache: Caches::default() };
        let main = shader.module.add_function(MAIN, shader.module.void().function(&[], false));
        metadata::write_header(&shader.module, &shader.header, main);
        let signature = Signature { name: MAIN.into(), result: Type::Void, precision: None, parameters: Vec::new() };
        shader.describe_function(main, &signature);
        shader
    }

    /// Reads what [`Module::print`] wrote.
    pub fn parse(text: &str) -> Result<Self, String> {
        let module = Module::parse(text)?;
        let header = metadata::read_header(&module).ok_or("the module has no gla header")?;
        module.function(MAIN).ok_or("the module has no `main`")?;
        let shader = Self { module, header, cache: Caches::default() };
        for node in shader.module.named_metadata(metadata::TYPES) {
            let fields =
                metadata::read_struct(&node.items(), &|key| shader.find_struct(key)).ok_or("a gla type is damaged")?;
            shader.cache.structs.borrow_mut().push(Rc::new(fields));
        }
        for function in shader.module.functions().into_iter().filter(|function| function.entry().is_none()) {
            let callee = Callee::from_mangled_name(&function.name(), &|key| shader.find_struct(key));
            shader.cache.callees.borrow_mut().extend(callee.map(|callee| (function.unbound(), Rc::new(callee))));
        }
        Ok(shader)
    }

    pub fn module(&self) -> &Module {
        &self.module
    }

    pub fn main(&self) -> Value<'_> {
        self.module.function(MAIN).expect("a shader has an entry point")
    }

    pub fn target(&self) -> Target {
        let (mut names, mut structs) = (Vec::new(), FxHashSet::default());
        for (_, variable) in self.globals().into_iter().filter(|(_, variable)| variable.storage.is_interface()) {
            variable.ty.note_structs(&mut structs);
            names.push(variable.name.clone());
            let nameless_block = variable.block().filter(|_| variable.name.is_empty());
            names.extend(nameless_block.iter().flat_map(|block| &block.members).map(|member| member.name.clone()));
        }
        names.extend(
            self.structs().iter().filter(|fields| structs.contains(&fields.key)).map(|fields| fields.name().to_owned()),
        );
        Target::new(&self.header, names)
    }

    /// Its members' structs must have been added before it.
    pub fn add_struct(&self, fields: Struct) -> Rc<Struct> {
        self.module.add_named_metadata(metadata::TYPES, metadata::write_struct(&fields));
        let fields = Rc::new(fields);
        self.cache.structs.borrow_mut().push(Rc::clone(&fields));
        fields
    }

    /// Each comes after those that it contains.
    pub fn structs(&self) -> Vec<Rc<Struct>> {
        self.cache.structs.borrow().clone()
    }

    pub(super) fn find_struct(&self, key: &str) -> Option<Rc<Struct>> {
        self.cache.structs.borrow().iter().find(|fields| fields.key == key).cloned()
    }

    pub fn add_global<'c>(&'c self, variable: &Variable, initializer: Option<&Constant>) -> Value<'c> {
        let name =
            variable.block().filter(|_| variable.name.is_empty()).map_or(variable.name.as_str(), |block| &block.key);
        let initializer = initializer.map(|constant| self.llvm_constant(constant));
        let global = self.module.add_global(name, self.llvm_type(&variable.ty), initializer);
        let node = self.module.node(metadata::write_variable(variable));
        global.attach(metadata::VARIABLE, node);
        self.cache.globals.borrow_mut().insert(global.id(), Rc::new(variable.clone()));
        metadata::list_of(variable.storage).inspect(|list| self.module.add_named_node(list, node));
        global
    }

    pub fn describe_variable(&self, root: Value, variable: &Variable) {
        self.cache.globals.borrow_mut().remove(&root.id());
        root.set_metadata(metadata::VARIABLE, metadata::write_variable(variable));
    }

    /// Whether the specialisation constant `name` is the length of any array, or sizes a cooperative matrix.
    pub fn is_length(&self, name: &str) -> bool {
        let types = self.cache.named_types.borrow();
        types.keys().flat_map(Type::sizing_constants).any(|constant| **constant == *name)
    }

    /// Lists the interface variables that no code names. A front end calls it last.
    pub fn record_static_use(&self) {
        for (global, _) in
            self.globals().iter().filter(|(global, variable)| variable.storage.is_interface() && !global.is_used())
        {
            let node = global.metadata(metadata::VARIABLE).expect("it is a variable");
            self.module.add_named_node(metadata::NO_STATIC_USE, node);
        }
    }

    /// In the order of their declarations.
    pub fn globals(&self) -> Vec<(Value<'_>, Rc<Variable>)> {
        self.module.globals().into_iter().filter_map(|global| Some((global, self.variable(global)?))).collect()
    }

    /// What a global or an `alloca` is. Plain slots are no variables.
    pub fn variable(&self, root: Value) -> Option<Rc<Variable>> {
        if let Some(known) = self.cache.globals.borrow().get(&root.id()) {
            return Some(Rc::clone(known));
        }
        if !root.is_global() && !root.is(Opcode::Alloca) {
            return None;
        }
        let node = root.metadata(metadata::VARIABLE)?;
        let read = || metadata::read_variable(&node.items(), &|key| self.find_struct(key)).map(Rc::new).ok_or(());
        let variable = cached(&self.cache.variables, node.id(), read).ok()?;
        if root.is_global() {
            self.cache.globals.borrow_mut().insert(root.id(), Rc::clone(&variable));
        }
        Some(variable)
    }

    pub fn add_function<'c>(&'c self, signature: &Signature) -> Value<'c> {
        let inputs: Vec<Ty> = signature.inputs().map(|parameter| self.llvm_type(&parameter.ty)).collect();
        let function = self
            .module
            .add_function(&signature.name, self.llvm_type(&signature.returned_type()).function(&inputs, false));
        function.make_internal();
        for (argument, parameter) in function.arguments().into_iter().zip(signature.inputs()) {
            argument.set_name(&parameter.name);
        }
        self.describe_function(function, signature);
        function
    }

    fn describe_function(&self, function: Value, signature: &Signature) {
        function.set_metadata(metadata::FUNCTION, metadata::write_signature(signature));
        // `mustprogress` lets LLVM delete a loop that does nothing, once its markers are gone.
        // `nobuiltin` stops it from taking the shader's own `cos` or `ffs` for the C library's.
        function.add_attributes(["nounwind", "convergent", "mustprogress", "nobuiltin"].map(Attribute::Named));
    }

    /// The shader's own functions, `main` among them.
    pub fn functions(&self) -> Vec<Value<'_>> {
        self.module.definitions()
    }

    /// Those of all its functions.
    pub fn instructions(&self) -> impl Iterator<Item = Value<'_>> {
        self.functions().into_iter().flat_map(Value::instructions)
    }

    pub fn globals_of(&self, storage: Storage) -> impl Iterator<Item = (Value<'_>, Rc<Variable>)> {
        self.globals().into_iter().filter(move |(_, variable)| variable.storage == storage)
    }

    /// The global of that name, which is declared if it is new.
    pub fn built_in(&self, name: &str, ty: &Type, storage: Storage, precision: Option<Precision>) -> Value<'_> {
        let known = self.globals().into_iter().find(|(_, variable)| variable.name == name);
        let new =
            || self.add_global(&Variable::new(name, ty.clone(), storage, Qualifiers::of_precision(precision)), None);
        known.map_or_else(new, |(root, _)| root)
    }

    /// The functions that `main` reaches, each after those that it calls. GLSL has no recursion.
    pub fn functions_in_call_order(&self) -> Vec<Value<'_>> {
        fn visit<'c>(
            shader: &Shader,
            function: Value<'c>,
            seen: &mut FxHashSet<Value<'c>>,
            order: &mut Vec<Value<'c>>,
        ) {
            if seen.insert(function) {
                for callee in function.instructions().into_iter().filter_map(|call| shader.called_function(call)) {
                    visit(shader, callee, seen, order);
                }
                order.push(function);
            }
        }
        let mut order = Vec::new();
        visit(self, self.main(), &mut FxHashSet::default(), &mut order);
        order
    }

    pub fn signature(&self, function: Value) -> Option<Rc<Signature>> {
        let node = function.metadata(metadata::FUNCTION)?;
        let read = || metadata::read_signature(&node.items(), &|key| self.find_struct(key)).map(Rc::new).ok_or(());
        cached(&self.cache.signatures, node.id(), read).ok()
    }

    /// For a function of the shader's own.
    pub fn signature_of(&self, function: Value) -> Rc<Signature> {
        self.signature(function).expect("a function has a signature")
    }

    /// The function of the shader's own that an instruction calls.
    pub fn called_function<'c>(&self, call: Value<'c>) -> Option<Value<'c>> {
        call.called().filter(|function| function.entry().is_some())
    }

    /// Removes an unused global or function.
    pub fn delete(&self, value: Value) {
        self.cache.globals.borrow_mut().remove(&value.id());
        if let Some(callee) = self.cache.callees.borrow_mut().remove(&value.unbound()) {
            self.cache.declarations.borrow_mut().remove(&callee);
        }
        value.delete();
    }

    /// Replaces each call of these functions by a copy of the body, and deletes them. They are in call order.
    pub fn inline(&self, functions: &[Value]) {
        // With callers first, a body is copied to where it stays, rather than once for each level of calls on the way.
        for &function in functions.iter().rev() {
            function.users().collect::<Vec<_>>().into_iter().rev().for_each(Value::inline);
            self.delete(function);
        }
    }

    /// The operation of a `gla.*` call.
    #[inline]
    pub fn callee(&self, call: Value) -> Option<Rc<Callee>> {
        let function = call.called()?.unbound();
        self.cache.callees.borrow().get(&function).cloned()
    }

    /// Whether any function calls an operation of some kind. It looks at the declarations alone.
    pub fn calls_any(&self, is_wanted: impl Fn(&Callee) -> bool) -> bool {
        self.cache.callees.borrow().iter().any(|(function, callee)| is_wanted(callee) && function.is_used())
    }

    /// The calls of some kind, in order. A shader that has none is not searched.
    pub fn calls_in<'c>(&self, function: Value<'c>, is_wanted: impl Fn(&Callee) -> bool) -> Vec<Value<'c>> {
        let mut calls = if self.calls_any(&is_wanted) { function.instructions() } else { Vec::new() };
        calls.retain(|&i| self.callee(i).is_some_and(|callee| is_wanted(&callee)));
        calls
    }

    /// The operation of a `gla.*` call or of one of LLVM's own instructions.
    pub fn op(&self, instruction: Value) -> Option<Op> {
        self.callee(instruction).map(|callee| callee.op).or_else(|| Native::op_of(instruction))
    }

    /// Whether it is arithmetic that a position, `precise` or `invariant` reaches.
    pub fn is_exact(&self, instruction: Value) -> bool {
        self.callee(instruction).is_some_and(|callee| callee.is_exact)
    }

    /// Whether it is arithmetic to which the shader's float controls give rules of their own.
    pub fn is_controlled(&self, callee: &Callee) -> bool {
        let intrinsics = &self.header.intrinsics;
        let has_own_rules = |ty: &Type| ty.scalar().is_some_and(|scalar| intrinsics.has_own_rules_for(scalar));
        intrinsics.controls_floats()
            && callee.op.info().effects == Effects::Pure
            && !matches!(callee.op, Op::At | Op::Precise | Op::Index | Op::NonUniform)
            && callee.inputs().chain([&callee.result]).any(has_own_rules)
    }

    pub fn is_call_of(&self, instruction: Value, op: Op) -> bool {
        self.callee(instruction).is_some_and(|callee| callee.op == op)
    }

    /// `value` with any `gla.at` taken off.
    pub fn without_precision<'c>(&self, mut value: Value<'c>) -> Value<'c> {
        while self.is_call_of(value, Op::At) {
            value = value.operand(0);
        }
        value
    }

    pub(super) fn declare<'c>(&'c self, callee: &Callee) -> Value<'c> {
        if let Some(&known) = self.cache.declarations.borrow().get(callee) {
            return known;
        }
        let name = callee.mangled_name();
        let function = self.module.function(&name).unwrap_or_else(|| {
            let mut inputs: Vec<Ty> = callee.inputs().map(|ty| self.llvm_type(ty)).collect();
            if callee.takes_place() {
                inputs[0] = self.module.pointer();
            }
            let ty = self.llvm_type(&callee.returned_type()).function(&inputs, callee.takes_place());
            let function = self.module.add_function(&name, ty);
            function.add_attributes(attributes(self.effects(callee)));
            function
        });
        self.cache.declarations.borrow_mut().insert(callee.clone(), function.unbound());
        self.cache.callees.borrow_mut().insert(function.unbound(), Rc::new(callee.clone()));
        function
    }

    pub fn effects(&self, callee: &Callee) -> Effects {
        match callee.op.info().effects {
            // Other stages have no neighbours, and read level 0.
            Effects::Derivative if !self.header.stage.may_have_derivatives() => Effects::Fetch,
            Effects::Fetch if self.may_gather_with_bias(callee.op) => Effects::Derivative,
            effects => effects,
        }
    }

    fn may_gather_with_bias(&self, op: Op) -> bool {
        matches!(op.info().spirv.form, Form::Lookup(Lookup { level: Level::Gather, .. }))
            && self.header.stage == Stage::Fragment
            && self.header.extensions.iter().any(|extension| extension.name == "GL_AMD_texture_gather_bias_lod")
    }

    pub fn behaviour(&self, instruction: Value) -> Behaviour {
        if let Some(function) = self.called_function(instruction) {
            let is_impure = !function.has_attribute(Attribute::NO_MEMORY);
            return Behaviour {
                reads: is_impure,
                writes: is_impure,
                is_convergent: function.has_attribute(Attribute::Named("convergent"))
                    || self.needs_uniform_index(instruction),
            };
        }
        let Some(callee) = self.callee(instruction) else {
            let (reads, writes) = (instruction.is(Opcode::Load), instruction.is(Opcode::Store));
            return Behaviour { reads, writes, is_convergent: false };
        };
        let effects = self.effects(&callee);
        let (reads, writes) = match effects {
            Effects::Pure | Effects::Fetch | Effects::Derivative | Effects::Marker => (false, false),
            Effects::Collective | Effects::Observe => (true, false),
            Effects::Write | Effects::Barrier | Effects::Kill | Effects::Finish | Effects::Anything => (true, true),
            Effects::Access => match self.access(instruction) {
                Some(access) if access.is_load() => (access.memory != Memory::Constant, false),
                _ => (false, true),
            },
        };
        Behaviour { reads, writes, is_convergent: effects.is_convergent() || self.needs_uniform_index(instruction) }
    }

    pub fn is_marker(&self, instruction: Value) -> bool {
        self.callee(instruction).is_some_and(|callee| callee.op.info().effects == Effects::Marker)
    }

    /// What the source asks for the loop that starts at `header`.
    pub fn loop_hint(&self, header: Block) -> Option<LoopHint> {
        let marker = header.instructions().find(|&i| self.is_call_of(i, Op::Loop))?;
        LoopHint::ALL.get(marker.operands().next()?.as_int()? as usize).copied()
    }

    /// What inference gave an instruction of Bottom IR. For a comparison, the precision that it runs at.
    pub fn precision(&self, instruction: Value) -> Option<Precision> {
        self.header.ceiling?;
        let node = instruction.metadata(metadata::PRECISION)?;
        let read = || node.items().first().and_then(metadata::parsed).ok_or(());
        cached(&self.cache.precisions, node.id(), read).ok()
    }

    pub fn set_precision(&self, instruction: Value, precision: Precision) {
        let make = || self.module.node(vec![metadata::word(precision)]).unbound();
        instruction.attach(metadata::PRECISION, *self.cache.precision_nodes[precision as usize].get_or_init(make));
    }
}

/// What LLVM is told. Nothing is `speculatable`, since our own cost model flattens branches.
fn attributes(effects: Effects) -> impl Iterator<Item = Attribute> {
    let memory = match effects {
        Effects::Pure | Effects::Fetch | Effects::Derivative | Effects::Marker => Some(Attribute::NO_MEMORY),
        Effects::Collective => Some(Attribute::READS_HIDDEN),
        // Claiming that `Observe` writes keeps LLVM from merging two of them.
        Effects::Observe | Effects::Write | Effects::Barrier | Effects::Kill | Effects::Finish => {
            Some(Attribute::WRITES_HIDDEN)
        }
        // Each load and store says for itself.
        Effects::Access | Effects::Anything => None,
    };
    let named = [
        ("nounwind", true),
        ("convergent", effects.is_convergent() || effects == Effects::Marker),
        // Without it a call has an effect, even if it touches no memory.
        ("willreturn", !matches!(effects, Effects::Marker | Effects::Kill | Effects::Finish | Effects::Anything)),
        ("noreturn", effects.ends_invocation()),
    ];
    named.into_iter().filter(|(_, holds)| *holds).map(|(name, _)| Attribute::Named(name)).chain(memory)
}
