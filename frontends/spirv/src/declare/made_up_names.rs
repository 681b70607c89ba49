//! Names for what a module leaves nameless.
//!
//! Vulkan matches stages by numbers. OpenGL matches them by names, and wants namesakes declared alike. So a made-up name
//! holds the numbers, and whatever else two stages could differ in. It never depends on ids, or on the order of
//! declarations, since stages may be translated apart.

use lunargoo_lang::{LayoutName, Member, Qualifiers, Stage, Storage, Type};
use rspirv::spirv::{Decoration, Op, StorageClass};

use super::Unit;
use crate::binary::{Id, Instruction};
use crate::module::Subject;

/// FNV-1a. Applications see these names, so it must be the same on every machine and in every release.
fn hash(bytes: impl IntoIterator<Item = u8>) -> u32 {
    bytes.into_iter().fold(0x811C_9DC5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

fn hash_words(words: &[u32]) -> u32 {
    hash(words.iter().flat_map(|word| word.to_le_bytes()))
}

/// Less the precision, on which stages are made to agree later.
fn spelled(qualifiers: &Qualifiers, ty: &Type) -> String {
    let keywords = qualifiers.keywords.iter().map(|&keyword| <&str>::from(keyword).to_owned());
    let layout = qualifiers.layout.iter().filter(|entry| entry.name != LayoutName::Set).map(ToString::to_string);
    keywords.chain(layout).chain([ty.to_string()]).collect::<Vec<_>>().join(" ")
}

impl Unit<'_> {
    /// For a variable. `ty` is void for a block, whose instance name is the stage's own affair.
    pub(super) fn made_up_name(&self, id: Id, storage: Storage, ty: &Type) -> String {
        let stem = match (storage, self.entry.stage) {
            (Storage::In, Stage::Vertex) => "attribute",
            (Storage::Out, Stage::Fragment) => "target",
            (Storage::Out, Stage::Vertex | Stage::Mesh) | (Storage::In, Stage::Fragment) => "varying",
            (Storage::Uniform, _) if *ty != Type::Void && ty.handle().is_none() => "uniform",
            (Storage::Uniform | Storage::Buffer, _) => "resource",
            (Storage::In, _) => "input",
            (Storage::Out, _) => "output",
            _ if storage.is_payload() => "payload",
            _ => return "global".into(),
        };
        let number = |decoration| self.module.decoration(id, decoration);
        let numbers = [
            number(Decoration::DescriptorSet),
            number(Decoration::Binding),
            number(Decoration::Location).or_else(|| self.location_of_first_member(id)),
            number(Decoration::Component).filter(|&component| component > 0),
            number(Decoration::Offset).filter(|_| ty.is_counter()),
        ];
        let mut words: Vec<String> = numbers.into_iter().flatten().map(|number| number.to_string()).collect();
        // One descriptor may be a shadow sampler in one stage only, or a longer array.
        if ty.handle().is_some() && !matches!(ty.to_string().as_str(), "sampler2D" | "texture2D" | "sampler") {
            let spelled = ty.to_string();
            words.extend(spelled.split(|c: char| !c.is_ascii_alphanumeric()).filter(|w| !w.is_empty()).map(Into::into));
        }
        // A stem by itself may be a reserved word.
        format!("{stem}_{}", words.join("_"))
    }

    fn location_of_first_member(&self, variable: Id) -> Option<u32> {
        let (_, pointee) = self.pointer_type(self.module.type_id(variable).ok()?).ok()?;
        self.module.decoration(Subject(self.innermost(pointee).ok()?.id, Some(0)), Decoration::Location)
    }

    /// Stages that declare different parts of one buffer get different blocks, which share the binding.
    /// `shape` has the dimensions of the variable.
    pub(super) fn made_up_block_name(
        &self,
        variable: Id,
        storage: Storage,
        shape: &Type,
        qualifiers: &Qualifiers,
        members: &[Member],
    ) -> String {
        if qualifiers.states(LayoutName::PushConstant) {
            return "Push".into();
        }
        let name = format!("Block_{}", self.made_up_name(variable, storage, &Type::Void));
        if matches!(storage, Storage::In | Storage::Out) {
            return name;
        }
        let members =
            members.iter().map(|member| format!(";{} {}", spelled(&member.qualifiers, &member.ty), member.name));
        let text = format!("{} {}{}", <&str>::from(storage), spelled(qualifiers, shape), members.collect::<String>());
        format!("{name}_{:08x}", hash(text.bytes()))
    }

    pub(super) fn made_up_struct_name(&self, id: Id) -> String {
        format!("Struct_{:08x}", self.fingerprint(id))
    }

    /// Each push constant may become a uniform of its own, so its name says which bytes it is, and how they are read.
    pub(super) fn made_up_member_name(&self, of: &Instruction, index: u32) -> String {
        let (subject, ty) = (Subject(of.id, Some(index)), of.operands[index as usize]);
        let is_pushed = |_: &u32| {
            let pointer = [StorageClass::PushConstant as u32, of.id];
            self.module.has(of.id, Decoration::Block) && self.module.all(Op::TypePointer).any(|p| p.operands == pointer)
        };
        match (self.module.decoration(subject, Decoration::Offset).filter(is_pushed), self.ty(ty)) {
            (None, _) => format!("member{index}"),
            (Some(offset), Ok(ty @ Type::Vector(..))) => format!("{ty}_at{offset}"),
            (Some(offset), _) => format!("data_at{offset}_{:08x}", self.fingerprint_of_member(subject, ty)),
        }
    }

    /// Of the structure and the layout of a type.
    fn fingerprint(&self, id: Id) -> u32 {
        if let Some(&known) = self.fingerprints.borrow().get(&id) {
            return known;
        }
        // A damaged type is refused where it is converted.
        let Ok(found) = self.module.declaration(id) else { return 0 };
        let mut words = vec![found.op as u32];
        for (index, &operand) in (0..).zip(found.operands) {
            words.push(match (found.op, index) {
                (Op::TypeStruct, _) => self.fingerprint_of_member(Subject(id, Some(index)), operand),
                (Op::TypeArray | Op::TypeRuntimeArray, _) => self.fingerprint(operand),
                (Op::TypeVector | Op::TypeMatrix | Op::TypeImage | Op::TypeSampledImage, 0) => {
                    self.fingerprint(operand)
                }
                (Op::TypeInt | Op::TypeFloat | Op::TypeVector | Op::TypeMatrix | Op::TypeImage, _) => operand,
                (Op::Constant | Op::SpecConstant, _) => operand,
                // A pointer may lead back to this type.
                _ => 0,
            });
        }
        words.extend([Decoration::ArrayStride, Decoration::SpecId].map(|which| self.number_or_none(id.into(), which)));
        *self.fingerprints.borrow_mut().entry(id).or_insert(hash_words(&words))
    }

    fn fingerprint_of_member(&self, member: Subject, ty: Id) -> u32 {
        let [offset, stride, order] = [Decoration::Offset, Decoration::MatrixStride, Decoration::RowMajor]
            .map(|which| self.number_or_none(member, which));
        hash_words(&[self.fingerprint(ty), offset, stride, order])
    }

    fn number_or_none(&self, subject: Subject, decoration: Decoration) -> u32 {
        self.module.decoration(subject, decoration).unwrap_or(u32::MAX)
    }
}
