//! Undoes instcombine's habit of turning a choice between parts into a choice between wholes.
//! Tuples and handles cannot be held in variables, and arrays are dear to copy.

use lunargoo_gla::{Opcode, Value};
use lunargoo_lang::Type;

use super::Session;

pub(super) fn split_choices(s: &Session, function: Value) {
    let mut pending = function.instructions();
    pending.retain(|i| i.is_phi() && i.ty().is_struct_or_array());
    while let Some(phi) = pending.pop() {
        let Some(ty) = s.shader.glsl_type(phi.ty()).filter(Type::is_aggregate) else { continue };
        let only_parts_are_used = phi.users().all(|user| user.is(Opcode::ExtractValue));
        if !matches!(ty, Type::Tuple(_)) && !only_parts_are_used {
            continue;
        }
        let mut wanted: Vec<u32> = match only_parts_are_used {
            true => phi.users().map(|extract| extract.indices()[0]).collect(),
            false => (0..ty.part_count()).collect(),
        };
        wanted.sort_unstable();
        wanted.dedup();
        let parts: Vec<(u32, Value)> = wanted.into_iter().map(|index| (index, part_of(s, phi, &ty, index))).collect();
        s.b.move_before(phi.block().start());
        let whole = parts.iter().fold(phi.ty().poison(), |whole, &(index, part)| s.b.insert(whole, index, part));
        let extracts: Vec<Value> = phi.users().filter(|user| user.is(Opcode::ExtractValue)).collect();
        s.rewrite(extracts, |extract| {
            let path = extract.indices();
            Some(s.b.extract_path(parts.iter().find(|part| part.0 == path[0])?.1, &path[1..]))
        });
        phi.replace_with(whole);
        if only_parts_are_used {
            erase_inserts(whole);
        }
        pending.extend(parts.into_iter().map(|part| part.1).filter(|part| part.ty().is_struct_or_array()));
    }
}

fn part_of<'c>(s: &Session<'c>, phi: Value, ty: &Type, index: u32) -> Value<'c> {
    s.b.move_before(phi);
    let part = s.b.phi(s.shader.llvm_type(&ty.part(index)));
    s.b.fill_phi(part, phi, |value| s.b.extract(value, index));
    part
}

fn erase_inserts(mut last: Value) {
    while last.is(Opcode::InsertValue) && !last.is_used() {
        let before = last.operand(0);
        last.erase();
        last = before;
    }
}
