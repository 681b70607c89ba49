//! glslang takes a length that is computed from specialisation constants for 1, so the members of a block after such
//! an array would lie inside it. They move to where the array's default length puts them.

use std::rc::Rc;

use lunargoo_gla::specialised_blocks::with_known_lengths;
use lunargoo_lang::{Layout, LayoutName, Member, Qualifiers, Rules, Storage, Struct, Type};

use super::types::Types;
use crate::ast::Base;

fn block_of(members: &[Member]) -> Struct {
    Struct { key: String::new(), is_block: true, members: members.to_vec() }
}

impl Types<'_> {
    /// `members` are those of the block with this index.
    pub fn move_past_specialised_arrays(&self, block: usize, declared: &Qualifiers, members: &mut [Member]) {
        let Some(first) = members.iter().position(|member| member.ty.contains_specialised_array()) else { return };
        let rules = Rules::of_qualifiers(declared, Storage::Uniform);
        let parsed = self.members_as_parsed(block, members);
        let placed = rules.members(&block_of(&parsed));
        // An offset that glslang would not have chosen was written in the source, and stays.
        let is_chosen = |&index: &usize| {
            let mut pair = [parsed[index - 1].clone(), parsed[index].clone()];
            set_offset(&mut pair[0], Some(placed[index - 1].offset));
            set_offset(&mut pair[1], None);
            members[index].qualifiers.number(LayoutName::Offset) == Some(rules.members(&block_of(&pair))[1].offset)
        };
        let chosen: Vec<usize> = (first + 1..members.len()).filter(is_chosen).collect();
        chosen.iter().for_each(|&index| set_offset(&mut members[index], None));
        let Type::Struct(sized) = with_known_lengths(self.shader, &Type::Struct(Rc::new(block_of(members)))) else {
            unreachable!("only lengths change")
        };
        let placed = rules.members(&sized);
        chosen.iter().for_each(|&index| set_offset(&mut members[index], Some(placed[index].offset)));
    }

    fn members_as_parsed(&self, fields: usize, members: &[Member]) -> Vec<Member> {
        let members = members.iter().zip(&self.program.structs[fields].members);
        members.map(|(member, parsed)| Member { ty: self.as_parsed(parsed.ty, &member.ty), ..member.clone() }).collect()
    }

    /// `ty`, which has this index, with the lengths that glslang takes it to have.
    fn as_parsed(&self, index: usize, ty: &Type) -> Type {
        let parsed = &self.program.types[index];
        let element = match (&parsed.base, ty.innermost()) {
            (&Base::Struct(index), inner @ Type::Struct(fields)) if inner.contains_specialised_array() => {
                let members = self.members_as_parsed(index, &fields.members);
                Type::Struct(Rc::new(Struct { key: fields.key.clone(), is_block: false, members }))
            }
            (_, inner) => inner.clone(),
        };
        parsed.dimensions.iter().rev().fold(element, |inner, &length| Type::Array(Rc::new(inner), length))
    }
}

fn set_offset(member: &mut Member, offset: Option<u32>) {
    let layout = &mut member.qualifiers.layout;
    layout.retain(|entry| entry.name != LayoutName::Offset);
    layout.extend(offset.map(|offset| Layout::number(LayoutName::Offset, offset)));
}
