//! Large arrays and structs on their way into or out of a block.
//!
//! A type with offsets is another type than the same without them, so such a value is rebuilt part by part. For a large
//! one that is done once, in a function, and not at each copy.

use lunargoo_lang::{Scalar, Type};
use rspirv::dr::{self, Instruction, Operand};
use rspirv::spirv::{FunctionControl, Op, Word};

use crate::Writer;
use crate::instructions::Value;
use crate::module::{Subject, ids, literals, statement};
use crate::places::Place;
use crate::types::Stored;

/// In scalars.
const MAX_COPIED_BY_PART: u64 = 256;

/// A function that gives its argument another layout.
#[derive(Clone)]
pub struct Relayout {
    id: Word,
    ty: Type,
    /// Of the argument and of the result.
    layouts: [Stored; 2],
}

impl Writer<'_> {
    /// Whether the aggregate at `place`, which is laid out, is loaded and stored whole.
    pub fn is_copied_whole(&self, place: &Place) -> bool {
        // A device may have narrow numbers only one by one in memory.
        let needs_own_access = |part: &Type| match *part {
            Type::Vector(scalar, _) | Type::Matrix { scalar, .. } => matches!(scalar.bits(), 8 | 16),
            Type::Array(_, length) => length == 0,
            Type::Struct(ref fields) => fields.is_block,
            _ => true,
        };
        // In Vulkan's memory model, each access says how coherent its member is.
        place.ty.size() > MAX_COPIED_BY_PART && !place.ty.contains(&needs_own_access) && !self.has_vulkan_memory_model()
    }

    pub fn relayout(&mut self, value: Word, ty: &Type, layouts: [Stored; 2]) -> Word {
        let known = self.relayouts.iter().find(|known| known.ty == *ty && known.layouts == layouts);
        let function = known.map(|known| known.id).unwrap_or_else(|| {
            let id = self.module.id();
            self.relayouts.push(Relayout { id, ty: ty.clone(), layouts });
            id
        });
        let result = self.type_id(ty, layouts[1]);
        self.emit(Op::FunctionCall, result, false, ids([function, value]))
    }

    /// After all other functions.
    pub fn write_relayouts(&mut self) {
        for Relayout { id, ty, layouts } in std::mem::take(&mut self.relayouts) {
            let [given, result] = layouts.map(|layout| self.type_id(&ty, layout));
            let (argument, entry) = (self.module.id(), self.module.id());
            self.module.name(Subject::Whole(id), if layouts[0] == Stored::Plain { "layOut" } else { "takeOut" });
            self.body.available.clear();
            self.start_block(entry);
            let value = self.rebuilt(argument, &ty, layouts);
            self.end_block(Op::ReturnValue, ids([value]));
            let signature = self.module.share(Op::TypeFunction, None, ids([result, given]));
            let operands = vec![Operand::FunctionControl(FunctionControl::NONE), Operand::IdRef(signature)];
            self.module.sections.functions.push(dr::Function {
                def: Some(Instruction::new(Op::Function, Some(result), Some(id), operands)),
                end: Some(statement(Op::FunctionEnd, Vec::new())),
                parameters: vec![Instruction::new(Op::FunctionParameter, Some(given), Some(argument), Vec::new())],
                blocks: std::mem::take(&mut self.body.blocks),
            });
        }
    }

    fn rebuilt(&mut self, value: Word, ty: &Type, layouts: [Stored; 2]) -> Word {
        if !ty.is_aggregate() {
            let stored = |layout: Stored| {
                if layout != Stored::Plain && ty.is_bool() { ty.with_scalar(Scalar::Uint) } else { ty.clone() }
            };
            let (value, to) = (Value { id: value, ty: stored(layouts[0]), is_relaxed: false }, stored(layouts[1]));
            return to.scalar().filter(|_| ty.is_bool()).map_or(value.id, |to| self.convert(&value, to, false).id);
        }
        let rebuild_part = |index: u32| {
            let (part, layouts) = (ty.part(index), layouts.map(|layout| self.layout_of_part(ty, layout, index)));
            let given = self.type_id(&part, layouts[0]);
            let given = self.emit(Op::CompositeExtract, given, false, [ids([value]), literals([index])].concat());
            self.rebuilt(given, &part, layouts)
        };
        let parts: Vec<Word> = (0..ty.part_count()).map(rebuild_part).collect();
        let result = self.type_id(ty, layouts[1]);
        self.emit(Op::CompositeConstruct, result, false, ids(parts))
    }

    fn layout_of_part(&mut self, whole: &Type, layout: Stored, index: u32) -> Stored {
        match (whole, layout) {
            (Type::Struct(_), Stored::LaidOut(rules)) => Stored::LaidOut(self.placed_member(whole, rules, index).rules),
            _ => layout,
        }
    }
}
