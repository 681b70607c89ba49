//! Drops the varyings and the lanes that the later stage does not read.

use std::rc::Rc;

use lunargoo_gla::{Access, AccessKind, Builder, Typed};
use lunargoo_lang::{Qualifiers, Storage, Type, Variable};

use super::forward::may_meet;
use super::interfaces::{Boundary, End, Varying};
use crate::analysis::lanes::{self, Demanded};

pub fn run(boundary: &Boundary) -> bool {
    boundary.stray_inputs.iter().for_each(|input| input.shader.delete(input.root));
    let reader = boundary.varyings.iter().find_map(|varying| varying.input.as_ref());
    let demanded = reader.map(|input| lanes::demanded_in(input.shader)).unwrap_or_default();
    // All are measured first, since a change to one outdates what is known of the loads of others.
    let reads: Vec<Vec<(Access, u32)>> = boundary.varyings.iter().map(|varying| reads_of(varying, &demanded)).collect();
    boundary.varyings.iter().zip(reads).fold(false, |changed, (varying, reads)| trim(varying, &reads) | changed)
}

fn reads_of<'c>(varying: &Varying<'c>, demanded: &Demanded) -> Vec<(Access<'c>, u32)> {
    let loads = varying.input.iter().flat_map(End::accesses);
    loads.map(|load| (lanes::read_by(&load, demanded), load)).map(|(lanes, load)| (load, lanes)).collect()
}

fn trim(Varying { output, input }: &Varying, reads: &[(Access, u32)]) -> bool {
    let (loads, stores): (Vec<_>, Vec<_>) = output.accesses().into_iter().partition(|access| access.is_load());
    let is_built_in = output.variable.is_built_in();
    if reads.is_empty() && !is_built_in && (loads.is_empty() || !output.shader.header.stage.shares_outputs()) {
        match loads.is_empty() {
            true => stores.iter().for_each(|store| store.call.erase()),
            false => output.root.replace_uses_with(output.shader.add_global(&private(output), None)),
        }
        [output].into_iter().chain(input).for_each(|end| end.shader.delete(end.root));
        return true;
    }
    if !loads.is_empty() {
        return false;
    }
    let (b, mut changed) = (Builder::new(output.shader), false);
    for store in stores {
        let meeting =
            reads.iter().filter(|(load, _)| input.as_ref().is_some_and(|input| may_meet(output, &store, input, load)));
        let is_same_vector = |load: &Access| load.ty() == store.ty() && matches!(load.ty(), Type::Vector(..));
        let read = meeting.fold(0, |read, (load, lanes)| read | if is_same_vector(load) { *lanes } else { u32::MAX });
        let (written, needed) = (store.written_lanes(), store.written_lanes() & read);
        if needed == 0 {
            store.call.erase();
        } else if needed != written {
            store.call.set_operand(2, b.index(needed));
        }
        changed |= needed != written;
    }
    input.as_ref().is_some_and(|input| !is_built_in && shorten(output, input, reads)) | changed
}

/// For a stage that reads back what nobody else does.
fn private(output: &End) -> Variable {
    let name = if output.variable.name.is_empty() { "outputs" } else { &output.variable.name };
    let qualifiers = Qualifiers::of_precision(output.variable.qualifiers.precision);
    Variable::new(name, output.variable.ty.clone(), Storage::Private, qualifiers)
}

/// Declares a vector again, in both stages, with only the lanes that are read.
fn shorten(output: &End, input: &End, reads: &[(Access, u32)]) -> bool {
    let ty = output.ty();
    let read = reads.iter().fold(0, |read, (_, lanes)| read | lanes);
    let kept: Vec<u32> = lanes::lanes_in(read, ty.lanes()).collect();
    let is_plain =
        |end: &End| end.accesses().iter().all(|access| access.kind != AccessKind::Other && *access.ty() == ty);
    let is_shorter = matches!(ty, Type::Vector(..)) && (1..ty.lanes()).contains(&(kept.len() as u32));
    if !is_shorter || !is_plain(output) || !is_plain(input) {
        return false;
    }
    let short = ty.with_lanes(kept.len() as u32);
    for end in [output, input] {
        let (b, accesses) = (Builder::new(end.shader), end.accesses());
        let whole = match end.variable.ty {
            Type::Array(_, length) => Type::Array(Rc::new(short.clone()), length),
            _ => short.clone(),
        };
        end.root.set_name("");
        let root = end.shader.add_global(&Variable { ty: whole, ..Variable::clone(&end.variable) }, None);
        // Each is read afresh, since one load may be an index of another.
        for access in accesses.iter().filter_map(|access| end.shader.access(access.call)) {
            b.move_before(access.call);
            if let AccessKind::Store { value, .. } = access.kind {
                let mask = (0..).zip(&kept).map(|(place, lane)| (access.written_lanes() >> lane & 1) << place).sum();
                b.store(root, &access.path, &Typed::new(b.swizzle(value, &kept), short.clone()), mask);
                access.call.erase();
            } else {
                let loaded = b.load(root, &access.path, &short);
                access.call.replace_with(b.write_lanes(access.call.ty().poison(), &kept, loaded));
            }
        }
        end.shader.delete(end.root);
    }
    true
}
