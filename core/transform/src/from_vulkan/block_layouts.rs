//! Each member of a block stays at its offset, under a layout that OpenGL has for the block.
//!
//! Vulkan also has `scalar`, has `std430` for uniforms, and takes offsets in any order. Where the target has no
//! `offset`, members of our own fill the gaps.

use std::rc::Rc;

use lunargoo_lang::{
    LayoutName, Member, Needs, Packing, Placed, Precision, Qualifiers, Result, Rules, Scalar, Site, Storage, Struct,
    Target, Type, Variable, language,
};
use lunargoo_tree::{Expr, Global, Kind, Tree};

use crate::Transform;
use crate::edit::{highp, in_arrays_of, with_layout};

pub const RESTATE_BLOCK_LAYOUTS: Transform =
    Transform::checked("restate-block-layouts", Target::leaves_vulkan, |stage| restate(stage.tree, &mut stage.needs));

fn restate(tree: &mut Tree, needs: &mut Needs<'_>) -> Result<()> {
    for (index, is_used) in tree.used_globals().into_iter().enumerate() {
        let variable = tree.globals[index].variable.clone();
        let is_bound = matches!(variable.storage, Storage::Uniform | Storage::Buffer) && !variable.is_referenced();
        let Some(block) = variable.block().filter(|_| is_bound) else { continue };
        let packing = match (variable.storage, Rules::of_block(&variable).packing) {
            (Storage::Uniform, _) | (_, Packing::Std140) => Packing::Std140,
            _ => Packing::Std430,
        };
        let name = packing.name();
        let has_offsets =
            needs.target.has(language::layout(LayoutName::Offset, variable.storage, &Type::Void, tree.header.stage));
        let mut placer =
            Placer { block: block.name(), has_offsets, precision: highp(tree), members: Vec::new(), end: 0 };
        let places = match placer.place_all(&variable, block, packing) {
            Ok(places) => places,
            // Its declaration then goes the way of all that the target cannot say.
            Err(_) if !is_used => continue,
            Err(member) => {
                let message = format!(
                    "`{member}` lies in `{}` in a way that `{name}` cannot say, and the target {} has no other layout for it",
                    block.name(),
                    needs.target
                );
                return Err(Site::Declaration(member).error(message));
            }
        };
        let qualifiers = &mut tree.globals[index].variable.qualifiers;
        qualifiers.layout.retain(|entry| {
            !matches!(entry.name, LayoutName::Std140 | LayoutName::Std430 | LayoutName::Scalar | LayoutName::Align)
        });
        qualifiers.layout.splice(0..0, with_layout(name).layout);
        replace_members(
            tree,
            index,
            Struct { key: block.key.clone(), is_block: true, members: placer.members },
            &places,
        );
    }
    Ok(())
}

struct Placer<'a> {
    block: &'a str,
    has_offsets: bool,
    precision: Option<Precision>,
    members: Vec<Member>,
    /// Of the last member, in bytes.
    end: u32,
}

impl Placer<'_> {
    /// Returns the new place of each member, or the name of one that does not fit.
    fn place_all<'b>(
        &mut self,
        variable: &Variable,
        block: &'b Struct,
        packing: Packing,
    ) -> std::result::Result<Vec<u32>, &'b str> {
        let mut in_order: Vec<(usize, Placed)> =
            Rules::of_block(variable).members(block).into_iter().enumerate().collect();
        in_order.sort_by_key(|(_, placed)| placed.offset);
        let mut places = vec![0; in_order.len()];
        for (index, Placed { offset, rules: own }) in in_order {
            let (mut member, rules) = (block.members[index].clone(), Rules { packing, ..own });
            let alignment = rules.alignment(&member.ty);
            if offset < self.end || !offset.is_multiple_of(alignment) || !lies_alike(&member.ty, own, rules) {
                return Err(&block.members[index].name);
            }
            member.qualifiers.remove(LayoutName::Align);
            let was_stated = member.qualifiers.remove(LayoutName::Offset);
            let leaves_gap = offset - self.end >= alignment;
            if self.has_offsets && (leaves_gap || was_stated) {
                member.qualifiers.set(LayoutName::Offset, offset);
            } else if leaves_gap && !self.pad_to(offset) {
                return Err(&block.members[index].name);
            }
            self.end = offset.saturating_add(rules.size(&member.ty));
            places[index] = self.members.len() as u32;
            self.members.push(member);
        }
        Ok(places)
    }

    /// False if the gap is no whole number of words.
    fn pad_to(&mut self, offset: u32) -> bool {
        while self.end.saturating_add(4) <= offset && self.end.is_multiple_of(4) {
            let (ty, size) = match (offset - self.end) / 16 {
                rows @ 1.. if self.end.is_multiple_of(16) => {
                    (Type::Array(Rc::new(Type::Vector(Scalar::Float, 4)), rows), rows * 16)
                }
                _ => (Type::FLOAT, 4),
            };
            // The members of a block with no instance name are global names.
            let name = format!("gla_{}_gap{}", self.block.trim_matches('_'), self.end);
            self.members.push(Member { name, ty, qualifiers: Qualifiers::of_precision(self.precision) });
            self.end += size;
        }
        self.end == offset
    }
}

/// Whether every scalar in it is as far from its start under both rules.
fn lies_alike(ty: &Type, a: Rules, b: Rules) -> bool {
    match ty {
        Type::Array(element, length) => {
            (*length == 1 || a.array_stride(element) == b.array_stride(element)) && lies_alike(element, a, b)
        }
        Type::Struct(fields) => {
            let mut members = fields.members.iter().zip(a.members(fields).into_iter().zip(b.members(fields)));
            members.all(|(member, (a, b))| a.offset == b.offset && lies_alike(&member.ty, a.rules, b.rules))
        }
        _ => a.matrix_stride(ty) == b.matrix_stride(ty),
    }
}

/// `places` has the new place of each old member.
fn replace_members(tree: &mut Tree, global: usize, block: Struct, places: &[u32]) {
    let is_shared = |(index, other): (usize, &Global)| {
        index != global && other.variable.block().is_some_and(|other| other.key == block.key)
    };
    let is_shared = tree.globals.iter().enumerate().any(is_shared);
    let key = if is_shared { format!("${}${}", block.name(), tree.structs.len()) } else { block.key };
    let block = Rc::new(Struct { key, ..block });
    tree.structs.retain(|known| **known != *block);
    tree.structs.push(Rc::clone(&block));
    let (ty, block) = (&mut tree.globals[global].variable.ty, Type::Struct(block));
    *ty = in_arrays_of(ty, &block);
    let is_block = |expr: &Expr| {
        expr.root().kind == Kind::Global(global) && matches!(expr.ty.innermost(), Type::Struct(own) if own.is_block)
    };
    tree.rewrite_expressions(&mut |expr| match expr.kind {
        Kind::Member(index) if is_block(&expr.operands[0]) => expr.kind = Kind::Member(places[index as usize]),
        _ if is_block(expr) => expr.ty = in_arrays_of(&expr.ty, &block),
        _ => {}
    });
}
