//! Functions to Top IR. This file has what the others share: what an id stands for, and the choice by opcode.

mod arithmetic;
mod atomics;
mod barriers;
mod calls;
mod composites;
mod control;
mod conversions;
mod cooperative;
mod extended;
mod images;
mod integer_dots;
mod lookups;
mod memory;
mod places;
mod precision;
mod rays;
mod remainders;
mod subgroups;

use lunargoo_gla::{Block, Builder, Operand, Value};
use lunargoo_lang::Type;
use lunargoo_lang::ops::spirv::{INTEGER_DOTS, Instruction as Code};
use places::Place;
use rspirv::spirv::{Decoration, Op as S};
use rustc_hash::FxHashMap;

use crate::binary::{Id, Instruction};
use crate::declare::Unit;
use crate::flow::Flow;
use crate::problem::{HANDLE_IN_VARIABLE, Result, ensure, refuse};

pub fn lower<'c>(unit: &'c Unit<'c>) -> Result<()> {
    unit.declare_interface()?;
    calls::define_main(unit)?;
    unit.finish_references()
}

/// What an id stands for.
#[derive(Clone, Debug)]
enum Item<'c> {
    Value(Operand<'c>),
    /// The result of a `NoContraction` operation. It is marked where it leaves such operations.
    Exact(Operand<'c>),
    Pointer(Place<'c>),
    /// A texture and a sampler. They are combined at each use, which decides whether the result compares.
    Separate(Operand<'c>, Operand<'c>),
    /// An image and the coordinates of a texel in it, and whether `imageLoad` stands in for an atomic load.
    Texel {
        operands: Vec<Operand<'c>>,
        loads_plainly: bool,
    },
}

/// One function of the module, as it is being lowered. It may be inlined in another.
struct Frame<'a> {
    flow: &'a Flow<'a>,
    /// Each with the node of the block that defines it.
    items: FxHashMap<Id, (Item<'a>, usize)>,
    node: usize,
    result: Option<Place<'a>>,
    epilogue: Block<'a>,
}

/// The lowering of one function of Top IR.
struct Lowering<'a> {
    unit: &'a Unit<'a>,
    b: Builder<'a>,
    function: Value<'a>,
    frame: Frame<'a>,
    /// Whether the instruction at hand is `NoContraction`.
    is_exact: bool,
    /// The old shadow look-ups give a vector, which SPIR-V makes of its first lane.
    whole_lookups: FxHashMap<Value<'a>, Operand<'a>>,
}

impl<'c> Lowering<'c> {
    fn item(&mut self, id: Id) -> Result<Item<'c>> {
        if let Some((item, node)) = self.frame.items.get(&id) {
            ensure!(self.frame.flow.graph.dominates(*node, self.frame.node), "%{id} is not defined on every way here");
            return Ok(item.clone());
        }
        let (unit, definition) = (self.unit, self.unit.module.definition(id)?);
        if definition.op == S::Variable && definition.word(0)? != rspirv::spirv::StorageClass::Function as u32 {
            return self.global(&definition).map(Item::Pointer);
        }
        ensure!(unit.module.is_declaration(id), "%{id} is no value here, or is used before it is defined");
        if !unit.is_specialised(id) {
            return Ok(Item::Value(Operand::from(unit.constant(id)?)));
        }
        if unit.is_settable(id) {
            return self.specialised(id).map(Item::Value);
        }
        // An expression on specialisation constants is computed where it is used.
        let (op, operands) = match definition.op {
            S::SpecConstantOp => (definition.choice(0, S::from_u32)?, definition.from(1)?),
            _ => (S::CompositeConstruct, definition.operands),
        };
        let instruction = Instruction { op, operands, ..definition };
        definition.blame(|| {
            let is_declared = |&id: &Id| unit.module.is_declaration(id);
            ensure!(operands.first().is_some_and(is_declared), "this cannot compute a constant");
            unit.spend(1)?;
            match self.operation(&instruction)? {
                Some(result) => self.checked(&instruction, Item::Value(result)),
                None => refuse!("this cannot compute a constant"),
            }
        })
    }

    fn specialised(&self, id: Id) -> Result<Operand<'c>> {
        self.read(&self.whole_variable(self.unit.specialised(id)?, self.unit.module.type_id(id)?))
    }

    fn value(&mut self, id: Id) -> Result<Operand<'c>> {
        match self.item(id)? {
            Item::Exact(operand) if !self.is_exact => {
                Ok(Operand { value: self.b.precise(operand.value, &operand.ty), ..operand })
            }
            Item::Value(operand) | Item::Exact(operand) => Ok(operand),
            Item::Pointer(_) | Item::Texel { .. } => {
                refuse!("the pointer %{id} is used as a value, which GLSL cannot say")
            }
            Item::Separate(..) => refuse!("{HANDLE_IN_VARIABLE}"),
        }
    }

    fn values(&mut self, ids: &[Id]) -> Result<Vec<Operand<'c>>> {
        ids.iter().map(|&id| self.value(id)).collect()
    }

    /// A value of the type that `test` asks for, which `kind` names.
    fn value_that(&mut self, id: Id, kind: &str, test: impl FnOnce(&Type) -> bool) -> Result<Operand<'c>> {
        let operand = self.value(id)?;
        ensure!(test(&operand.ty), "%{id} is a `{}`, where {kind} is needed", operand.ty);
        Ok(operand)
    }

    fn integer(&mut self, id: Id) -> Result<Operand<'c>> {
        self.value_that(id, "an integer", |ty| ty.is_scalar() && ty.is_integer())
    }

    fn value_of(&mut self, id: Id, ty: &Type) -> Result<Operand<'c>> {
        let operand = self.value(id)?;
        ensure!(operand.ty == *ty, "%{id} is a `{}`, where a `{ty}` is needed", operand.ty);
        Ok(operand)
    }

    /// For where GLSL needs a constant expression.
    fn constant(&mut self, id: Id) -> Result<Operand<'c>> {
        let operand = if self.unit.is_specialised(id) { self.specialised(id)? } else { self.value(id)? };
        let is_constant = operand.value.is_constant() || self.unit.is_specialised(id);
        ensure!(is_constant, "%{id} is computed at run time, where GLSL needs a constant");
        Ok(operand)
    }

    fn locate(&mut self, instruction: &Instruction) {
        if instruction.span.line > 0 {
            self.b.set_span(instruction.span);
        }
    }

    fn instruction(&mut self, instruction: &Instruction) -> Result<()> {
        self.unit.spend(1)?;
        self.locate(instruction);
        self.is_exact = self.unit.module.has(instruction.id, Decoration::NoContraction)
            && self.unit.ty(instruction.ty).is_ok_and(|ty| ty.is_float() || ty.cooperative().is_some());
        let item = self.item_of(instruction)?;
        let item = match (item, std::mem::take(&mut self.is_exact)) {
            (Some(Item::Value(operand)), true) if !operand.value.is_constant() => Item::Exact(operand),
            (Some(item), _) => item,
            (None, _) => return Ok(()),
        };
        self.define(instruction, item)
    }

    fn define(&mut self, instruction: &Instruction, item: Item<'c>) -> Result<()> {
        let item = self.checked(instruction, item)?;
        if let (Item::Value(operand) | Item::Exact(operand), Some(name)) = (&item, self.unit.name(instruction.id)) {
            self.b.name(operand.value, &name);
        }
        self.frame.items.insert(instruction.id, (item, self.frame.node));
        Ok(())
    }

    /// Later instructions rely on each id having the type that it is declared with.
    fn checked(&self, instruction: &Instruction, item: Item<'c>) -> Result<Item<'c>> {
        match &item {
            // Where a handle is made, its type is checked by id.
            Item::Value(operand) if operand.ty.handle().is_some() => {}
            Item::Value(Operand { ty, .. }) | Item::Exact(Operand { ty, .. }) => {
                let declared = self.unit.ty(instruction.ty)?;
                ensure!(*ty == declared, "the result is a `{ty}`, and is declared as a `{declared}`");
            }
            Item::Pointer(place) => {
                let pointee = self.unit.pointer_type(instruction.ty)?.1;
                ensure!(pointee == place.pointee, "the result points to %{}, and not to %{pointee}", place.pointee);
            }
            Item::Separate(..) | Item::Texel { .. } => {}
        }
        Ok(item)
    }

    fn item_of(&mut self, i: &Instruction) -> Result<Option<Item<'c>>> {
        let result = match i.op {
            S::Variable => return self.local(i).map(|place| Some(Item::Pointer(place))),
            S::AccessChain | S::InBoundsAccessChain | S::PtrAccessChain => return self.access_chain(i).map(Some),
            S::CopyObject | S::ExpectKHR => {
                ensure!(self.unit.module.type_id(i.word(0)?)? == i.ty, "a copy has another type");
                return self.item(i.word(0)?).map(Some);
            }
            S::SampledImage => return self.sampled_image(i).map(Some),
            S::ImageTexelPointer => return self.texel_pointer(i).map(Some),
            S::SelectionMerge | S::LoopMerge | S::AssumeTrueKHR => None,
            S::Undef => Some(Operand::from(self.unit.zero(i.ty)?)),
            S::Load => Some(self.load(i)?),
            S::Store | S::CopyMemory => self.store(i).map(|()| None)?,
            S::ArrayLength => Some(self.array_length(i)?),
            S::CooperativeMatrixLoadKHR => Some(self.load_cooperative(i)?),
            S::CooperativeMatrixStoreKHR => self.store_cooperative(i).map(|()| None)?,
            S::FunctionCall => self.call(i)?,
            S::ExtInst => self.extended(i)?,
            S::ControlBarrier | S::MemoryBarrier => self.barrier(i).map(|()| None)?,
            S::TraceRayKHR | S::TraceNV | S::ExecuteCallableKHR | S::ExecuteCallableNV => {
                self.call_shaders(i).map(|()| None)?
            }
            S::Image | S::ImageRead | S::ImageSparseRead | S::ImageWrite => self.image_access(i)?,
            S::ImageQuerySize
            | S::ImageQuerySizeLod
            | S::ImageQueryLod
            | S::ImageQueryLevels
            | S::ImageQuerySamples => Some(self.image_query(i)?),
            op if matches!(op, S::ImageFetch | S::ImageSparseFetch) || crate::uses::compares(op).is_some() => {
                Some(self.lookup(i)?)
            }
            op if rays::ray_query_row(op).is_some() => self.on_ray_query(i)?,
            op if INTEGER_DOTS.iter().any(|row| row.0 == op) => Some(self.integer_dot(i)?),
            op if atomics::is_atomic(op) => self.atomic(i)?,
            op if subgroups::is_collective(op) => Some(self.collective(i)?),
            _ => self.operation(i)?,
        };
        Ok(result.map(Item::Value))
    }

    /// One that takes only values.
    fn operation(&mut self, i: &Instruction) -> Result<Option<Operand<'c>>> {
        if let Some(result) = self.cooperative(i)? {
            return Ok(Some(result));
        }
        if let Some(result) = self.composite(i)? {
            return Ok(Some(result));
        }
        if let Some(result) = self.conversion(i)? {
            return Ok(Some(result));
        }
        if let Some(result) = self.irregular(i)? {
            return Ok(Some(result));
        }
        self.row(i, Code::Core(i.op), i.operands)
    }
}
