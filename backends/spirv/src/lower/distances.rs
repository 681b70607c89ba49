//! GLSL sizes the arrays of clip and cull distances by how they are indexed. A module must state their lengths.

use std::collections::BTreeMap;
use std::rc::Rc;

use lunargoo_lang::{BuiltIn, Member, Struct, Type};
use lunargoo_transform::Transform;
use lunargoo_transform::edit::{edit_members, in_arrays_of, retype};
use lunargoo_tree::{Expr, Kind, Tree};

/// Every driver with clip distances has this many, which an index that is chosen at run time may reach.
const PROMISED: u32 = 8;

pub const MEASURE_DISTANCES: Transform =
    Transform::of_stage("measure-distances", |_| true, |stage| measure(stage.tree));

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Holder {
    Global(usize),
    /// The key of a block, and the name of its member.
    Member(String, String),
}

/// `None` unless `array` is one of distances that has no length.
fn holder(array: &Expr, names: &[String]) -> Option<Holder> {
    let (name, holder) = match (&array.ty, &array.kind, array.operands.first().map(|whole| &whole.ty)) {
        (Type::Array(_, 0), &Kind::Global(global), _) => (&names[global], Holder::Global(global)),
        (Type::Array(_, 0), &Kind::Member(member), Some(Type::Struct(block))) => {
            let name = &block.members[member as usize].name;
            (name, Holder::Member(block.key.clone(), name.clone()))
        }
        _ => return None,
    };
    matches!(BuiltIn::named(name), Some(BuiltIn::ClipDistance | BuiltIn::CullDistance)).then_some(holder)
}

fn measure(tree: &mut Tree) {
    let names = Vec::from_iter(tree.variables().map(|variable| variable.name.clone()));
    let mut lengths = BTreeMap::<Holder, u32>::new();
    tree.walk_expressions(&mut |expr| {
        if let Some(holder) = (expr.kind == Kind::Index).then(|| holder(&expr.operands[0], &names)).flatten() {
            let length = lengths.entry(holder).or_default();
            *length = expr.operands[1].as_index().map_or(PROMISED, |index| index + 1).max(*length);
        }
    });
    let size_member = |key: &str, member: &mut Member| {
        let length = lengths.get(&Holder::Member(key.to_owned(), member.name.clone()));
        if let (Some(&length), Type::Array(_, 0)) = (length, &member.ty) {
            member.ty = sized(length);
        }
    };
    tree.rewrite_expressions(&mut |expr| {
        if let Some(&length) = holder(expr, &names).and_then(|holder| lengths.get(&holder)) {
            expr.ty = sized(length);
        }
        // An expression's type has its own copy of the members.
        if let Type::Struct(block) = expr.ty.innermost()
            && lengths.keys().any(|holder| matches!(holder, Holder::Member(key, _) if *key == block.key))
        {
            let (key, mut members) = (block.key.clone(), block.members.clone());
            members.iter_mut().for_each(|member| size_member(&key, member));
            let block = Type::Struct(Rc::new(Struct { key, is_block: block.is_block, members }));
            expr.ty = in_arrays_of(&expr.ty, &block);
        }
    });
    for (holder, &length) in &lengths {
        match holder {
            Holder::Global(global) => retype(tree, *global, sized(length)),
            Holder::Member(key, _) => edit_members(tree, key, |member| size_member(key, member)),
        }
    }
}

fn sized(length: u32) -> Type {
    Type::Array(Rc::new(Type::FLOAT), length)
}
