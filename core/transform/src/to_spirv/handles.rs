//! A Vulkan descriptor is a variable of its own, with at most one dimension.
//!
//! `lights[i].shadows[j]` becomes `lights_shadows[i * n + j]`, and the struct keeps its other members. OpenGL needs the
//! same where those are to move into a block or an array.
//!
//! Needs: no parameter that is an aggregate with handles in it.

use std::rc::Rc;

use lunargoo_lang::{LayoutName, Member, Needs, Precision, Qualifiers, Remap, Storage, Struct, Target, Type, Variable};
use lunargoo_tree::{Expr, Kind, Tree};
use rustc_hash::FxHashMap;

use crate::edit::{Path, element_count, in_arrays_of, retire};
use crate::{Transform, names};

/// The handles that one path of members leads to.
#[derive(Clone)]
struct Leaf {
    members: Vec<u32>,
    name: String,
    label: String,
    ty: Type,
    precision: Option<Precision>,
    /// `None` if no array is on the way.
    count: Option<u32>,
}

impl Leaf {
    fn collect(mut self, into: &mut Vec<Self>) {
        if let Type::Array(..) = self.ty {
            self.count = Some(self.count.unwrap_or(1).saturating_mul(element_count(&self.ty)));
            self.label += &self.ty.dimensions();
            self.ty = self.ty.innermost().clone();
        }
        let fields = match &self.ty {
            Type::Struct(fields) if !fields.is_block => fields,
            _ => return into.push(self),
        };
        for (index, member) in (0..).zip(&fields.members).filter(|(_, member)| member.ty.contains_opaque()) {
            let inner = Self {
                members: [&self.members[..], &[index]].concat(),
                name: names::joined(&self.name, &member.name),
                label: format!("{}.{}", self.label, member.name),
                ty: member.ty.clone(),
                precision: member.qualifiers.precision,
                count: self.count,
            };
            inner.collect(into);
        }
    }
}

pub const EXTRACT_HANDLES: Transform =
    Transform::of_stage("extract-handles", Target::extracts_handles, |stage| extract(stage.tree, &mut stage.needs));

fn extract(tree: &mut Tree, needs: &mut Needs<'_>) {
    let mut extracted: FxHashMap<(usize, Vec<u32>), Expr> = FxHashMap::default();
    let mut emptied = Vec::new();
    for index in 0..tree.globals.len() {
        let variable = tree.globals[index].variable.clone();
        let is_resource = matches!(variable.storage, Storage::Uniform | Storage::Buffer)
            && (variable.ty.contains_opaque() || variable.block().is_some());
        let is_in_struct = variable.block().is_none() && matches!(variable.ty.innermost(), Type::Struct(_));
        let is_nested = matches!(&variable.ty, Type::Array(row, _) if matches!(**row, Type::Array(..)));
        if !is_resource || !(is_in_struct || (is_nested && needs.target.is_vulkan())) {
            continue;
        }
        let mut leaves = Vec::new();
        let (name, ty, precision) = (variable.name.clone(), variable.ty.clone(), variable.qualifiers.precision);
        Leaf { members: Vec::new(), label: variable.visible_name().into(), name, ty, precision, count: None }
            .collect(&mut leaves);
        let mut binding = variable.qualifiers.number(LayoutName::Binding);
        for leaf in leaves {
            let ty = leaf.count.map_or(leaf.ty.clone(), |count| Type::Array(Rc::new(leaf.ty), count));
            let mut new = Variable { ty, ..variable.clone() };
            if is_in_struct {
                new.name = names::unused(tree, &leaf.name, needs);
                new.qualifiers = Qualifiers::of_precision(leaf.precision);
                binding.inspect(|&binding| new.qualifiers.set(LayoutName::Binding, binding));
                binding = binding.map(|binding| binding + element_count(&new.ty));
            }
            needs.remaps.push(Remap::ExtractedHandle { name: new.visible_name().into(), from: leaf.label });
            extracted.insert((index, leaf.members), tree.add_global(new));
        }
        emptied.extend((!is_in_struct || without_handles(&variable.ty).is_none()).then_some(index));
    }
    if extracted.is_empty() {
        return;
    }
    tree.rewrite_expressions(&mut |expr| {
        if !matches!(expr.ty, Type::Array(..))
            && let Some(path) = Path::of(expr)
            && let Some(new) = extracted.get(&(path.global, path.members.clone()))
        {
            *expr = path.flat_index().map_or_else(|| new.clone(), |index| new.element(index));
        }
    });
    emptied.into_iter().for_each(|index| retire(tree, index));
    remove_from_structs(tree);
}

/// `None` if nothing else is in it.
fn without_handles(ty: &Type) -> Option<Type> {
    match ty.innermost() {
        Type::Opaque(_) => None,
        Type::Struct(fields) if ty.contains_opaque() => {
            Some(in_arrays_of(ty, &Type::Struct(struct_without_handles(fields)?)))
        }
        _ => Some(ty.clone()),
    }
}

fn struct_without_handles(fields: &Struct) -> Option<Rc<Struct>> {
    let kept = |member: &Member| Some(Member { ty: without_handles(&member.ty)?, ..member.clone() });
    let members: Vec<Member> = fields.members.iter().filter_map(kept).collect();
    (!members.is_empty()).then(|| Rc::new(Struct { key: fields.key.clone(), is_block: fields.is_block, members }))
}

fn remove_from_structs(tree: &mut Tree) {
    // Members are numbered anew while their structs still have the old ones.
    tree.rewrite_expressions(&mut |expr| {
        if let (Kind::Member(index), Some(Type::Struct(fields))) =
            (&mut expr.kind, expr.operands.first().map(|e| &e.ty))
        {
            let earlier = &fields.members[..*index as usize];
            *index = earlier.iter().filter(|member| without_handles(&member.ty).is_some()).count() as u32;
        }
    });
    let strip = |ty: &mut Type| *ty = without_handles(ty).unwrap_or_else(|| ty.clone());
    tree.rewrite_expressions(&mut |expr| strip(&mut expr.ty));
    tree.globals.iter_mut().for_each(|global| strip(&mut global.variable.ty));
    tree.structs = tree.structs.iter().filter_map(|fields| struct_without_handles(fields)).collect();
}
