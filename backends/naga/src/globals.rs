//! The variables at the top of the module. One that no code names is left out.

use lunargoo_lang::ops::spirv::Form;
use lunargoo_lang::{Keyword, Language, LayoutName, Result, Rules, Storage, Variable};
use lunargoo_transform::edit::Path;
use lunargoo_transform::uses::globals_outside_main;
use lunargoo_tree::{Expr, Global, Kind, Tree};
use naga::{AddressSpace, GlobalVariable, MemoryDecorations, StorageAccess};

use crate::Writer;
use crate::constants::is_literal;
use crate::layouts::Room;
use crate::slots::binding_of;
use crate::values::Home;

/// For each global, the members that lead to each number in it that an atomic operation is given.
fn atomics(tree: &Tree) -> Vec<Vec<Vec<u32>>> {
    let mut found = vec![Vec::new(); tree.globals.len()];
    tree.walk_expressions(&mut |call| {
        if call.op().is_some_and(|op| matches!(op.info().spirv.form, Form::Atomic)) {
            let mut place: &Expr = &call.operands[0];
            while matches!(place.kind, Kind::Swizzle(_)) {
                place = &place.operands[0];
            }
            Path::of(place).into_iter().for_each(|path| found[path.global].push(path.members));
        }
    });
    found
}

impl Writer<'_> {
    pub fn declare_globals(&mut self) -> Result<()> {
        let tree = self.tree;
        let (used, outside_main, atomics) = (tree.used_globals(), globals_outside_main(tree), atomics(tree));
        for (index, global) in tree.globals.iter().enumerate() {
            let variable = &global.variable;
            self.is_at(variable.visible_name());
            let members =
                variable.block().into_iter().flat_map(|block| &block.members).map(|member| &member.qualifiers);
            let is_captured = members.chain([&variable.qualifiers]).any(|own| own.states(LayoutName::XfbOffset));
            let home = match variable.storage {
                _ if is_captured => return self.cannot_write("transform feedback"),
                _ if variable.is_decorated() => return self.lacks("`spirv_decorate`"),
                // An application may set one that the code no longer uses, and WebGPU refuses an id that it cannot find.
                Storage::Specialised => Some(self.specialised(global)?),
                _ if !used[index] => None,
                // Those that only `main` names are its own parameters and variables.
                Storage::In | Storage::Out if !outside_main[index] => None,
                Storage::InOut => return self.cannot_write("an output that reads the framebuffer"),
                _ => Some(self.declare(global, &atomics[index])?),
            };
            self.globals.push(home);
        }
        Ok(())
    }

    fn specialised(&mut self, Global { variable, initializer }: &Global) -> Result<Home> {
        let id = variable.qualifiers.number(LayoutName::ConstantId);
        let (id, value) = match (&variable.formula, id, initializer) {
            (Some(formula), ..) => return Ok(Home::Derived(self.tree.formula(formula))),
            (None, Some(id), Some(value)) if self.language == Language::Wgsl => (id, value),
            (None, _, Some(value)) => return Ok(Home::Derived(Expr::constant(value.clone()))),
            (None, _, None) => return self.cannot_write(&format!("`{}`", variable.name)),
        };
        let Some(id) = u16::try_from(id).ok().filter(|_| is_literal(value)) else {
            return self.lacks("constants with an id above 65535, or with a default that is not finite");
        };
        let (ty, init, span) = (self.ty(&variable.ty)?, Some(self.global_constant(value)?), self.span());
        let name = Some(variable.name.clone());
        Ok(Home::Override(self.module.overrides.append(naga::Override { name, id: Some(id), ty, init }, span)))
    }

    fn declare(&mut self, Global { variable, initializer }: &Global, atomics: &[Vec<u32>]) -> Result<Home> {
        let literal = initializer.as_ref().filter(|value| is_literal(value));
        let (space, rules) = match variable.storage {
            _ if variable.is_referenced() => return self.lacks("buffer references"),
            Storage::Const if literal.is_some() => {
                let (ty, init) = (self.ty(&variable.ty)?, self.global_constant(literal.expect("it is there"))?);
                let (name, span) = (self.own_name(&variable.name).or(Some("table".into())), self.span());
                return Ok(Home::Constant(self.module.constants.append(naga::Constant { name, ty, init }, span)));
            }
            Storage::Uniform if variable.ty.handle().is_some() => {
                let ty = self.handle_type(variable)?;
                return Ok(Home::Handle(self.add_global(variable, AddressSpace::Handle, ty, None)));
            }
            Storage::Uniform if variable.block().is_some() => (AddressSpace::Uniform, Some(Rules::of_block(variable))),
            Storage::Buffer => {
                let stores = if variable.qualifiers.has(Keyword::ReadOnly) {
                    StorageAccess::empty()
                } else {
                    StorageAccess::STORE
                };
                (AddressSpace::Storage { access: StorageAccess::LOAD | stores }, Some(Rules::of_block(variable)))
            }
            // Blocks of shared memory lie over each other.
            Storage::Shared if variable.block().is_none() => (AddressSpace::WorkGroup, None),
            Storage::In | Storage::Out | Storage::Const | Storage::Private => (AddressSpace::Private, None),
            _ => return self.cannot_write(&format!("`{}`", variable.visible_name())),
        };
        let stored = self.stored(&variable.ty, &Room::new(rules, space == AddressSpace::Uniform, atomics))?;
        let init =
            literal.filter(|_| space == AddressSpace::Private).map(|value| self.global_constant(value)).transpose()?;
        Ok(Home::Global(self.add_global(variable, space, stored.ty, init), stored.shape))
    }

    fn add_global(
        &mut self,
        variable: &Variable,
        space: AddressSpace,
        ty: naga::Handle<naga::Type>,
        init: Option<naga::Handle<naga::Expression>>,
    ) -> naga::Handle<GlobalVariable> {
        let is_bound = matches!(variable.storage, Storage::Uniform | Storage::Buffer);
        let name = match variable.name.as_str() {
            "" => Some(lower_first(variable.visible_name())),
            name if is_bound => Some(name.to_owned()),
            name => self.own_name(name),
        };
        let members = variable.block().into_iter().flat_map(|block| &block.members).map(|member| &member.qualifiers);
        let is_coherent = members.chain([&variable.qualifiers]).any(|own| own.is_volatile());
        let is_written = matches!(space, AddressSpace::Storage { access } if access.contains(StorageAccess::STORE));
        // WGSL has no word for it, and Metal only from 3.2 on.
        let says_coherent = is_coherent && is_written && self.language == Language::Hlsl;
        let memory_decorations = if says_coherent { MemoryDecorations::COHERENT } else { MemoryDecorations::empty() };
        let (binding, span) = (is_bound.then(|| binding_of(variable)), self.span());
        self.module.global_variables.append(GlobalVariable { name, space, binding, ty, init, memory_decorations }, span)
    }
}

/// The name of a block that has no instance name.
pub fn lower_first(name: &str) -> String {
    let capitals = name.chars().take_while(char::is_ascii_uppercase).count();
    name[..capitals].to_lowercase() + &name[capitals..]
}
