//! Interface blocks, and the blocks that buffer references lead to.

use std::rc::Rc;

use lunargoo_gla::Value;
use lunargoo_lang::{Keyword, Layout, LayoutName, Member, Packing, Qualifiers, Storage, Struct, Type, Variable};
use rspirv::spirv::{Decoration, Op};

use super::Unit;
use crate::binary::{Id, Instruction};
use crate::module::Subject;
use crate::problem::Result;

/// What is said on a block goes for all its members, and SPIR-V repeats it on each.
fn hoist(members: &mut [Member], block: &mut Qualifiers) {
    let mut common = members[0].qualifiers.keywords.clone();
    common.retain(|&keyword| keyword >= Keyword::Patch && members.iter().all(|m| m.qualifiers.has(keyword)));
    common.into_iter().for_each(|keyword| block.add(keyword));
    for Qualifiers { keywords, layout, .. } in members.iter_mut().map(|member| &mut member.qualifiers) {
        keywords.retain(|&keyword| !block.has(keyword));
        for entry in layout.extract_if(.., |entry| {
            matches!(entry.name, LayoutName::Stream | LayoutName::XfbBuffer | LayoutName::XfbStride)
        }) {
            block.layout.extend(block.layout(entry.name).is_none().then_some(entry));
        }
    }
}

impl<'c> Unit<'c> {
    /// The members of a block, whose own qualifiers are added to.
    pub(super) fn block_members(
        &self,
        block: &Instruction,
        storage: Storage,
        qualifiers: &mut Qualifiers,
    ) -> Result<Vec<Member>> {
        let members = if matches!(storage, Storage::In | Storage::Out) {
            (0..).zip(self.members(block)?).collect()
        } else {
            let is_uniform = storage == Storage::Uniform && !qualifiers.states(LayoutName::PushConstant);
            let (packing, members) = self.pack(block, if is_uniform { Packing::Std140 } else { Packing::Std430 })?;
            qualifiers.layout.insert(0, packing);
            members
        };
        // GLSL allows these only on members.
        let is_for_members = |keyword: &mut Keyword| *keyword < Keyword::Patch;
        let inherited: Vec<Keyword> = qualifiers.keywords.extract_if(.., is_for_members).collect();
        let qualify = |(index, mut member): (u32, Member)| {
            let mut own = self.qualifiers(Subject(block.id, Some(index)), storage, &member.ty);
            if matches!(storage, Storage::In | Storage::Out) {
                let stated = [&inherited[..], &own.keywords].concat();
                own.keywords = self.interpolation(block.word(index as usize)?, storage, &stated)?;
            }
            if storage == Storage::Buffer {
                self.add_nested_coherence(block.word(index as usize)?, &mut own)?;
            }
            member.qualifiers.keywords = own.keywords;
            member.qualifiers.layout.extend(own.layout);
            Ok(member)
        };
        let mut members = members.into_iter().map(qualify).collect::<Result<Vec<_>>>()?;
        hoist(&mut members, qualifiers);
        Ok(members)
    }

    /// GLSL has no qualifiers in a struct, so the member of the block that holds the type `ty` takes them.
    fn add_nested_coherence(&self, ty: Id, qualifiers: &mut Qualifiers) -> Result<()> {
        self.spend(1)?;
        let inner = self.innermost(ty)?;
        for (index, &member) in (0..).zip(inner.operands).filter(|_| inner.op == Op::TypeStruct) {
            let words = [(Decoration::Coherent, Keyword::Coherent), (Decoration::Volatile, Keyword::Volatile)];
            let stated = words.into_iter().filter(|row| self.module.has(Subject(inner.id, Some(index)), row.0));
            stated.for_each(|row| qualifiers.add(row.1));
            self.add_nested_coherence(member, qualifiers)?;
        }
        Ok(())
    }

    /// Each variable has a block of its own. Only an input and an output may share the name.
    pub(super) fn add_block(&self, wanted: String, storage: Storage, members: Vec<Member>) -> Type {
        let mut names = self.block_names.borrow_mut();
        let namesakes: Vec<Storage> = names.iter().filter(|known| known.0 == wanted).map(|known| known.1).collect();
        let key = match (&namesakes[..], storage) {
            ([Storage::In], Storage::Out) | ([Storage::Out], Storage::In) => format!("${wanted}$1"),
            _ => format!("${}", self.scope.borrow_mut().fresh(&wanted)),
        };
        let fields = self.shader.add_struct(Struct { key, is_block: true, members });
        names.push((fields.name().to_owned(), storage));
        Type::Struct(fields)
    }

    /// The block is declared later, since it may hold references of this very type.
    pub(super) fn reference_to(&self, pointee: Id) -> Type {
        let known = self.referenced.borrow().iter().find(|known| known.0 == pointee).map(|known| known.1.clone());
        Type::Reference(known.unwrap_or_else(|| {
            let in_source = self.name(pointee).and_then(|name| self.source_variable(&name, Storage::Buffer));
            let in_source =
                in_source.and_then(|root| Some((self.shader.variable(root)?.block()?.key.clone(), Some(root))));
            let (key, root) =
                in_source.unwrap_or_else(|| (format!("${}", self.global_name(pointee, || "Pointer".into())), None));
            self.referenced.borrow_mut().push((pointee, key.as_str().into(), root));
            key.into()
        }))
    }

    /// The variable that stands for all that pointers to `pointee` lead to.
    pub fn referenced(&self, pointee: Id) -> Result<Value<'c>> {
        self.reference_to(pointee);
        let place = self.referenced.borrow().iter().position(|known| known.0 == pointee).expect("it was just added");
        let (_, key, known) = self.referenced.borrow()[place].clone();
        if let Some(root) = known {
            return Ok(root);
        }
        let (declaration, mut qualifiers) = (self.module.declaration(pointee)?, Qualifiers::default());
        let members = declaration.blame(|| {
            if declaration.op == Op::TypeStruct {
                return self.block_members(&declaration, Storage::Buffer, &mut qualifiers);
            }
            let (packing, ty) = self.pack_value(pointee)?;
            qualifiers.layout.push(packing);
            self.qualify_by_access(pointee, &mut qualifiers);
            self.add_nested_coherence(pointee, &mut qualifiers)?;
            Ok(vec![self.member("value", 0, ty)])
        })?;
        // GLSL would otherwise promise 16.
        let alignment = self.uses.alignment.filter(|bytes| bytes.is_power_of_two());
        qualifiers.layout.insert(0, Layout::word(LayoutName::BufferReference));
        qualifiers.layout.push(Layout::number(LayoutName::BufferReferenceAlign, alignment.unwrap_or(4)));
        let block = self.shader.add_struct(Struct { key: key.to_string(), is_block: true, members });
        let ty = Type::Array(Rc::new(Type::Struct(block)), 0);
        let root = self.shader.add_global(&Variable::new("", ty, Storage::Buffer, qualifiers), None);
        self.referenced.borrow_mut()[place].2 = Some(root);
        Ok(root)
    }

    /// Declares the blocks of the references that are never followed.
    pub fn finish_references(&self) -> Result<()> {
        for place in 0.. {
            let Some(pointee) = self.referenced.borrow().get(place).map(|known| known.0) else { break };
            self.referenced(pointee)?;
        }
        Ok(())
    }
}
