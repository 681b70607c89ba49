//! Specialisation constants that were fixed give way to their values, in types and in the header.

use std::rc::Rc;

use lunargoo_lang::{CooperativeMatrix, Extent, Member, Struct, Type, WORK_GROUP_SIZE};
use lunargoo_tree::{Global, Kind, Tree};
use rustc_hash::FxHashMap;

/// `constants` are the shader's globals of `Storage::Const`, of which the fixed ones are the scalars.
pub(super) fn resolve_fixed(tree: &mut Tree, constants: &[Global]) {
    let scalars = constants.iter().filter(|global| global.variable.ty.is_scalar());
    let values = scalars.filter_map(|global| Some((&*global.variable.name, global.initializer.as_ref()?.scalars[0])));
    let mut fixed = Fixed { values: values.map(|(name, v)| (name, v.int() as u32)).collect(), ..Fixed::default() };
    if fixed.values.is_empty() {
        return;
    }
    for (name, size, id) in WORK_GROUP_SIZE {
        let Some(&value) = fixed.values.get(name) else { continue };
        for layout in tree.header.layouts.iter_mut().map(|declared| &mut declared.layout) {
            layout.retain(|entry| entry.name != id);
            layout.iter_mut().filter(|entry| entry.name == size).for_each(|entry| entry.value = Some(value.into()));
        }
    }
    for fields in &mut tree.structs {
        let members = fields.members.iter().map(|m| Member { ty: fixed.resolved(&m.ty), ..m.clone() }).collect();
        *fields = Rc::new(Struct { key: fields.key.clone(), is_block: fields.is_block, members });
        fixed.structs.insert(fields.key.clone(), Rc::clone(fields));
    }
    let resolve = |ty: &mut Type| *ty = fixed.resolved(ty);
    tree.globals.iter_mut().for_each(|global| resolve(&mut global.variable.ty));
    for function in &mut tree.functions {
        resolve(&mut function.signature.result);
        function.signature.parameters.iter_mut().for_each(|parameter| resolve(&mut parameter.ty));
        function.locals.iter_mut().for_each(|local| resolve(&mut local.ty));
    }
    tree.rewrite_expressions(&mut |expr| {
        resolve(&mut expr.ty);
        if let Kind::Constant(constant) = &mut expr.kind {
            resolve(&mut constant.ty);
        }
    });
}

#[derive(Default)]
struct Fixed<'a> {
    values: FxHashMap<&'a str, u32>,
    structs: FxHashMap<String, Rc<Struct>>,
}

impl Fixed<'_> {
    fn resolved(&self, ty: &Type) -> Type {
        match ty {
            Type::Array(element, length) => Type::Array(Rc::new(self.resolved(element)), *length),
            Type::SpecialisedArray(element, name) => match self.values.get(&**name) {
                Some(&length) => Type::Array(Rc::new(self.resolved(element)), length),
                None => Type::SpecialisedArray(Rc::new(self.resolved(element)), Rc::clone(name)),
            },
            Type::Struct(fields) => Type::Struct(Rc::clone(&self.structs[&fields.key])),
            Type::Cooperative(matrix) => {
                let extents = matrix.extents.clone().map(|extent| match &extent {
                    Extent::Specialised(name) => self.values.get(&**name).copied().map_or(extent, Extent::Fixed),
                    Extent::Fixed(_) => extent,
                });
                Type::Cooperative(Rc::new(CooperativeMatrix { extents, ..**matrix }))
            }
            other => other.clone(),
        }
    }
}
