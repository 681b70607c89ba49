//! Gathers the loose uniforms of all stages in one block, which each stage declares alike. Vulkan has no other form.

use std::rc::Rc;

use lunargoo_lang::{
    LayoutName, Member, Qualifiers, Remap, Resource, Result, Site, Slot, Stage, Storage, Struct, Target, Type,
    UniformForm, Variable, feature,
};
use lunargoo_tree::Tree;

use crate::edit::{in_arrays_of, replace_global, retire, with_layout};
use crate::loose_uniforms::{self, is_alike};
use crate::origin::slot_of;
use crate::ranges::Ranges;
use crate::{Lowering, Transform, lone_stage, names};

/// Where the block of a lone stage goes in a shader that was written for Vulkan. The other stages' bindings are unknown,
/// and are unlikely to be this high.
const FIRST_LONE_BINDING: u32 = 64;
const LONE_BINDINGS_OF_A_STAGE: u32 = 4;

pub const GATHER_UNIFORMS: Transform = Transform::of_program("gather-uniforms", applies, gather);

fn applies(target: &Target) -> bool {
    // A flip may add a uniform to a shader that was written for Vulkan.
    target.enters_vulkan() || (target.is_vulkan() && target.flips_y) || target.uniforms == Some(UniformForm::Block)
}

fn gather(stages: &mut [Lowering<'_>]) {
    let all = loose_uniforms::of_program(stages);
    let (name, binding) = (loose_uniforms::free_holder_name(stages), free_binding(stages));
    for stage in stages.iter_mut().filter(|stage| stage.error.is_none()) {
        stage.error = declare(stage, &name, binding, &all).err();
    }
}

/// In set 0, for a shader that stays in Vulkan GLSL, where no later transform gives out bindings.
fn free_binding(stages: &[Lowering<'_>]) -> u32 {
    let mut taken = Ranges::default();
    let resources = stages.iter().flat_map(|stage| stage.tree.variables()).filter(|own| Resource::of(own).is_some());
    resources.map(slot_of).filter(|slot| slot.set == Some(0)).for_each(|slot| taken.reserve(slot.binding, 1));
    taken.take(
        lone_stage(stages).and_then(Stage::slot).map_or(0, |slot| FIRST_LONE_BINDING + slot * LONE_BINDINGS_OF_A_STAGE),
        1,
    )
}

fn declare(Lowering { tree, needs, .. }: &mut Lowering<'_>, name: &str, binding: u32, all: &[Member]) -> Result<()> {
    let (own, target) = (loose_uniforms::of_stage(tree), needs.target);
    let Some((_, first)) = own.first() else { return Ok(()) };
    needs.require(feature::UNIFORM_BLOCKS, "a block of uniforms", Site::Declaration(&first.name))?;
    let find_own = |name: &str| own.iter().find(|(_, member)| member.name == name);
    let mut members = Vec::new();
    for shared in all {
        let mut member = match find_own(&shared.name) {
            Some((_, own)) => Member { ty: in_arrays_of(&shared.ty, own.ty.innermost()), ..own.clone() },
            None => import(shared, tree),
        };
        // OpenGL links a block only if all stages spell it alike.
        if !target.is_vulkan() {
            member.qualifiers.precision = tree.header.ceiling.and(shared.qualifiers.precision);
            if !is_spelled_alike(&member.ty, &shared.ty, target.version.is_es()) {
                let message = format!(
                    "the struct of `{}` would have another name or other precisions in this stage, so the stages cannot \
                     share a block; declare it alike in each, or compile them apart",
                    shared.name
                );
                return Err(Site::Declaration(&shared.name).error(message));
            }
        }
        members.push(member);
    }
    let mut qualifiers = with_layout(LayoutName::Std140);
    if target.is_vulkan() && !target.is_named() {
        qualifiers.set(LayoutName::Set, 0);
        qualifiers.set(LayoutName::Binding, binding);
        needs.warn(&first.name, format!("the application must bind the new block `{name}` at {binding} in set 0"));
        needs.remaps.push(Remap::Binding { name: name.into(), from: None, to: Slot { set: Some(0), binding } });
    }
    let block = Rc::new(Struct { key: format!("${name}"), is_block: true, members });
    tree.structs.push(Rc::clone(&block));
    let instance = names::unused_instance(tree, "uniforms");
    let whole = tree.add_global(Variable::new(&instance, Type::Struct(block), Storage::Uniform, qualifiers));
    for (place, member) in (0..).zip(all) {
        let Some(&(global, _)) = find_own(&member.name) else { continue };
        let initializer = tree.globals[global].initializer.take();
        if let Some(value) = &initializer {
            let (name, lacker) = (&member.name, if target.is_vulkan() { "Vulkan" } else { "a block" });
            needs.warn(
                name,
                format!("{lacker} has no initialisers of uniforms, so the application must set `{name}` to {value}"),
            );
        }
        let initial_value = initializer.map(|value| value.floats());
        needs.remaps.push(Remap::GatheredUniform { name: member.name.clone(), block: name.into(), initial_value });
        replace_global(tree, global, &whole.part(place));
        retire(tree, global);
    }
    Ok(())
}

/// For types that are alike.
fn is_spelled_alike(a: &Type, b: &Type, has_precision: bool) -> bool {
    let (Type::Struct(x), Type::Struct(y)) = (a.innermost(), b.innermost()) else { return true };
    let agree = |(m, n): (&Member, &Member)| {
        (!has_precision || m.qualifiers.precision == n.qualifiers.precision)
            && is_spelled_alike(&m.ty, &n.ty, has_precision)
    };
    x.name() == y.name() && x.members.iter().zip(&y.members).all(agree)
}

/// A member that only another stage has declared, in this stage's own structs.
fn import(member: &Member, tree: &mut Tree) -> Member {
    let qualifiers = Qualifiers::of_precision(tree.header.ceiling.and(member.qualifiers.precision));
    let Type::Struct(fields) = member.ty.innermost() else { return Member { qualifiers, ..member.clone() } };
    let is_it = |known: &&Rc<Struct>| {
        !known.is_block
            && known.name() == fields.name()
            && is_alike(&Type::Struct(Rc::clone(known)), member.ty.innermost())
    };
    let own = tree.structs.iter().find(is_it).cloned().unwrap_or_else(|| {
        let members = fields.members.iter().map(|member| import(member, tree)).collect();
        let key = format!("${}${}", names::unused_instance(tree, fields.name()), tree.structs.len());
        tree.structs.push(Rc::new(Struct { key, is_block: false, members }));
        Rc::clone(&tree.structs[tree.structs.len() - 1])
    });
    Member { name: member.name.clone(), ty: in_arrays_of(&member.ty, &Type::Struct(own)), qualifiers }
}
