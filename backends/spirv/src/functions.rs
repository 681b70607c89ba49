//! Functions, their variables, and calls.

use lunargoo_lang::intrinsics::Intrinsic;
use lunargoo_lang::{Direction, Keyword, Type, Usage};
use lunargoo_tree::{Expr, Function, Kind, Local, Tree};
use rspirv::dr::{self, Instruction, Operand};
use rspirv::spirv::{Decoration, FunctionControl, Op, StorageClass, Word};
use rustc_hash::FxHashMap;

use crate::Writer;
use crate::control::Construct;
use crate::globals::class_of_handle;
use crate::instructions::{Value, is_relaxed};
use crate::module::{Key, Subject, ids, statement};
use crate::places::{Home, Place};
use crate::types::Stored;

/// An image's format is part of its type, so a function is written once for each set of formats that it is given.
#[derive(Clone)]
pub struct Instance {
    id: Word,
    function: usize,
    /// For each parameter: how it is stored, and whether it is a non-uniform handle.
    handles: Vec<(Stored, bool)>,
}

#[derive(Default)]
pub struct Body<'p> {
    pub function: Option<&'p Function>,
    pub blocks: Vec<dr::Block>,
    /// Whether the last block has not ended yet.
    pub is_open: bool,
    /// For each local.
    pub homes: Vec<Home>,
    variables: Vec<Instruction>,
    /// The instructions that have run on every way here, each with whether it is relaxed.
    pub available: FxHashMap<(Key, bool), Word>,
    pub became_available: Vec<(Key, bool)>,
    /// The loops and switches around this point, the innermost last.
    pub constructs: Vec<Construct>,
}

impl<'p> Body<'p> {
    pub fn locals(&self) -> &'p [Local] {
        self.function.map_or(&[], |function| &function.locals)
    }

    pub fn push(&mut self, instruction: Instruction) {
        self.blocks.last_mut().expect("code is in a block").instructions.push(instruction);
    }
}

/// For each local, whether it must be in memory.
fn addressed_locals(tree: &Tree, function: &Function) -> Vec<bool> {
    let is_large =
        |local: &Local| (local.is_memory && local.ty.contains_array()) || local.ty.contains_specialised_array();
    let mut is_addressed: Vec<bool> = function.locals.iter().map(is_large).collect();
    let mut note = |place: &Expr| {
        if let Kind::Local(local) = place.root().kind {
            is_addressed[local] = true;
        }
    };
    for statement in &function.body {
        statement.walk_expressions(&mut |expr| match expr.kind {
            Kind::Index if expr.known_index().is_none() && !matches!(expr.operands[0].ty, Type::Vector(..)) => {
                note(expr)
            }
            Kind::Op(_, ref name) => {
                let pointer = tree.header.intrinsics.function(name).and_then(Intrinsic::pointer);
                pointer.into_iter().for_each(|at| note(&expr.operands[at]));
            }
            Kind::Call(callee) => {
                let arguments = tree.functions[callee].signature.parameters.iter().zip(&expr.operands);
                arguments.filter(|pair| pair.0.direction != Direction::In).for_each(|pair| note(pair.1));
            }
            _ => {}
        });
    }
    is_addressed
}

impl Writer<'_> {
    /// Writes `main`, whose id it gives, and all that it calls.
    pub fn write_functions(&mut self) -> Word {
        let main = self.instance(self.tree.functions.len() - 1, Vec::new());
        while let Some(next) = self.instances.get(self.module.sections.functions.len()).cloned() {
            let function = self.function(&next);
            self.module.sections.functions.push(function);
        }
        self.body = Body { function: self.tree.functions.last(), ..Body::default() };
        self.write_relayouts();
        self.body = Body::default();
        main
    }

    fn instance(&mut self, function: usize, handles: Vec<(Stored, bool)>) -> Word {
        let known = self.instances.iter().find(|known| known.function == function && known.handles == handles);
        known.map(|known| known.id).unwrap_or_else(|| {
            let id = self.module.id();
            self.instances.push(Instance { id, function, handles });
            id
        })
    }

    fn function(&mut self, instance: &Instance) -> dr::Function {
        let function = &self.tree.functions[instance.function];
        let signature = &function.signature;
        self.body = Body { function: Some(function), ..Body::default() };
        self.module.name(Subject::Whole(instance.id), &signature.name);
        if is_relaxed(&signature.result, signature.precision) {
            self.module.mark(instance.id, Decoration::RelaxedPrecision);
        }
        let entry = self.module.id();
        self.start_block(entry);

        let parameters: Vec<Instruction> =
            instance.handles.iter().enumerate().map(|(local, &handle)| self.parameter(local, handle)).collect();
        self.body.homes.resize(function.locals.len(), Home::Value(None));
        for (index, is_addressed) in addressed_locals(self.tree, function).into_iter().enumerate() {
            let local = &function.locals[index];
            if let (true, &Home::Value(given)) = (is_addressed, &self.body.homes[index]) {
                let place = self.local_variable(&local.ty, is_relaxed(&local.ty, local.precision));
                local.name.iter().for_each(|name| self.module.name(Subject::Whole(place.base), name));
                given.inspect(|&value| self.push(Op::Store, ids([place.base, value])));
                self.body.homes[index] = Home::Memory(place);
            }
        }
        self.statements(&function.body);
        if self.body.is_open {
            self.end_block(if signature.result == Type::Void { Op::Return } else { Op::Unreachable }, Vec::new());
        }

        let result = self.plain(&signature.result);
        let types = [result].into_iter().chain(parameters.iter().flat_map(|parameter| parameter.result_type));
        let ty = self.module.share(Op::TypeFunction, None, ids(types));
        let operands = vec![Operand::FunctionControl(FunctionControl::NONE), Operand::IdRef(ty)];
        let Body { mut blocks, variables, .. } = std::mem::take(&mut self.body);
        blocks[0].instructions.splice(..0, variables);
        let def = Some(Instruction::new(Op::Function, Some(result), Some(instance.id), operands));
        dr::Function { def, end: Some(statement(Op::FunctionEnd, Vec::new())), parameters, blocks }
    }

    /// Handles, and what comes out, are passed by pointer.
    fn parameter(&mut self, index: usize, (stored, is_non_uniform): (Stored, bool)) -> Instruction {
        let parameter = &self.body.function.expect("it is being written").signature.parameters[index];
        let (id, is_relaxed) = (self.module.id(), is_relaxed(&parameter.ty, parameter.qualifiers.precision));
        let (mut ty, is_handle) = (self.type_id(&parameter.ty, stored), parameter.ty.contains_opaque());
        let is_pointer = is_handle || parameter.direction != Direction::In;
        let home = if is_pointer {
            let class = if is_handle { class_of_handle(&parameter.ty) } else { StorageClass::Function };
            ty = self.pointer_to(ty, class);
            let mut place = Place { stored, is_fixed: is_handle, ..Place::new(id, &parameter.ty, class, is_relaxed) };
            if parameter.ty.has_usage(Usage::Storage) {
                place.coherence = self.coherence(place.coherence, &parameter.qualifiers);
            }
            Home::Memory(place)
        } else {
            Home::Value(Some(id))
        };
        self.body.homes.push(home);
        self.module.name(Subject::Whole(id), &parameter.name);
        if is_relaxed {
            self.module.mark(id, Decoration::RelaxedPrecision);
        }
        // The parameter is all that the function's own accesses can see of the image.
        if parameter.ty.has_usage(Usage::Storage)
            && parameter.qualifiers.is_volatile()
            && !self.has_vulkan_memory_model()
        {
            self.module.mark(id, Decoration::Coherent);
            if parameter.qualifiers.has(Keyword::Volatile) {
                self.module.mark(id, Decoration::Volatile);
            }
        }
        if is_non_uniform {
            self.module.mark_non_uniform(id);
        }
        if let Type::Reference(_) = parameter.ty.innermost() {
            self.module.mark(id, if is_pointer { Decoration::AliasedPointer } else { Decoration::Aliased });
        }
        Instruction::new(Op::FunctionParameter, Some(ty), Some(id), Vec::new())
    }

    pub fn local_variable(&mut self, ty: &Type, is_relaxed: bool) -> Place {
        let (id, pointee) = (self.module.id(), self.plain(ty));
        let pointer = self.pointer_to(pointee, StorageClass::Function);
        let operands = vec![Operand::StorageClass(StorageClass::Function)];
        self.body.variables.push(Instruction::new(Op::Variable, Some(pointer), Some(id), operands));
        let place = Place::new(id, ty, StorageClass::Function, is_relaxed);
        self.describe_memory(&place);
        place
    }

    pub fn set_local(&mut self, index: usize, id: Word) {
        self.body.homes[index] = Home::Value(Some(id));
        if let Some(name) = self.body.locals()[index].name.as_ref().filter(|_| !self.module.constants.contains_key(&id))
        {
            self.module.name(Subject::Whole(id), name);
        }
    }

    /// The place of a sampler, an image or a counter.
    pub fn handle(&mut self, expr: &Expr) -> Place {
        if !self.is_in_memory(expr) {
            self.refuse_handle(&expr.ty);
            return self.local_variable(&expr.ty, false);
        }
        self.place(expr)
    }

    pub fn refuse_handle(&mut self, ty: &Type) {
        let name = ty.innermost().to_string();
        let name = name.trim_start_matches('$');
        self.refuse(name, format!("in SPIR-V a `{name}` can only be a uniform outside blocks, or an `in` parameter"));
    }

    pub fn call(&mut self, function: usize, expr: &Expr) -> Value {
        let signature = &self.tree.functions[function].signature;
        let (mut arguments, mut handles) = (Vec::new(), Vec::new());
        for (parameter, argument) in signature.parameters.iter().zip(&expr.operands) {
            let (id, stored) = if parameter.ty.contains_opaque() || parameter.direction != Direction::In {
                let place = self.handle(argument);
                if place.class == StorageClass::AtomicCounter && !place.path.is_empty() {
                    let message = "SPIR-V cannot pass one of an array of atomic counters; let the function be inlined";
                    self.refuse(&signature.name, message.into());
                }
                (self.pointer(&place), place.stored)
            } else {
                (self.expression(argument).id, Stored::Plain)
            };
            arguments.push(id);
            handles.push((stored, parameter.ty.contains_opaque() && self.module.non_uniform.contains(&id)));
        }
        arguments.insert(0, self.instance(function, handles));
        self.perform(Op::FunctionCall, &expr.ty, is_relaxed(&expr.ty, expr.precision), ids(arguments))
    }
}
