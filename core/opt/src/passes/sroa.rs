//! Turns private variables into plain values, once all their indices are constant.
//! Structs and arrays get one slot for each vector or matrix in them.
//!
//! Also drops variables that are never read, and replaces those that only ever hold one constant
//! or one uniform.

use std::cell::LazyCell;

use lunargoo_gla::{Access, AccessKind, Builder, Cfg, Memory, Opcode, Shader, Typed, Value, verify};
use lunargoo_lang::{Precision, Storage, Type};
use rustc_hash::FxHashMap;

use super::{Session, mem2reg};

/// Copying a larger aggregate part by part would bloat the text.
const MAX_COPIED_SCALARS: u64 = 256;
/// So would copying too much in all. Then only aggregates of up to the second size are.
const MAX_COPIED_IN_ALL: u64 = 16_384;
const FEW_SCALARS: u64 = 64;

pub(super) fn run(s: &Session, function: Value) -> bool {
    let mut roots = locals(function);
    if function == s.shader.main() {
        roots.extend(s.shader.globals_of(Storage::Private).map(|(global, _)| global));
    }
    promote(s, function, roots)
}

/// For a function that may be inlined.
pub(super) fn run_on_locals(s: &Session, function: Value) -> bool {
    function != s.shader.main() && promote(s, function, locals(function))
}

fn locals(function: Value<'_>) -> Vec<Value<'_>> {
    function.entry().expect("it has a body").instructions().filter(|i| i.is(Opcode::Alloca)).collect()
}

fn promote(s: &Session, function: Value, roots: Vec<Value>) -> bool {
    let (shader, order) = (s.shader, LazyCell::new(|| Order::new(s.shader, function)));
    let is_set_first = |store: &Access, loads: &[&Access]| order.is_set_first(store, loads);
    let most = LazyCell::new(|| largest_to_copy(shader, function));
    let mut changed = false;
    for root in roots.into_iter().filter(|&root| shader.variable(root).is_some()) {
        let accesses = shader.accesses(root);
        if accesses.iter().any(|access| access.kind == AccessKind::Other) {
            continue;
        }
        // GLSL has no table of cooperative matrices.
        let may_be_constant = !accesses.first().is_some_and(|access| access.variable.ty.contains_cooperative());
        if drop_unread(&accesses)
            || (may_be_constant && replace_unchanging(s, &accesses, &is_set_first))
            || split(s, function, &accesses, &|size| size <= FEW_SCALARS || size <= *most)
            || (may_be_constant && replace_table(s, &accesses, &is_set_first))
        {
            changed |= !accesses.is_empty();
            if root.is_instruction() {
                root.erase();
            }
        }
    }
    if changed {
        mem2reg::run(s, function);
    }
    changed
}

/// In scalars.
fn largest_to_copy(shader: &Shader, function: Value) -> u64 {
    let accesses = function.instructions().into_iter().filter_map(|i| shader.access(i));
    let sizes =
        accesses.map(|access| access.ty().size()).filter(|&size| size > FEW_SCALARS && size <= MAX_COPIED_SCALARS);
    if sizes.sum::<u64>() <= MAX_COPIED_IN_ALL { MAX_COPIED_SCALARS } else { FEW_SCALARS }
}

fn drop_unread(accesses: &[Access]) -> bool {
    let is_unread = accesses.iter().all(|access| access.kind != AccessKind::Load);
    accesses.iter().filter(|_| is_unread).for_each(|access| access.call.erase());
    is_unread
}

/// Which accesses of one function come before which. Promotion adds none to the variables that it has yet to see.
struct Order<'c> {
    function: Value<'c>,
    cfg: Cfg<'c>,
    positions: FxHashMap<Value<'c>, usize>,
    first_call: usize,
}

/// Whether no load can see what the variable held before the store. WebGL starts each as zero, and shaders rely on it.
type IsSetFirst<'a> = &'a dyn Fn(&Access<'a>, &[&Access<'a>]) -> bool;

impl<'c> Order<'c> {
    fn new(shader: &Shader, function: Value<'c>) -> Self {
        let instructions = function.instructions();
        let first_call = instructions.iter().position(|&i| shader.called_function(i).is_some()).unwrap_or(usize::MAX);
        Self { function, cfg: Cfg::new(function), positions: instructions.into_iter().zip(0..).collect(), first_call }
    }

    fn is_set_first(&self, store: &Access, loads: &[&Access]) -> bool {
        let place = |call: Value| {
            let block = Some(call.block()).filter(|block| block.function() == self.function)?;
            Some((self.cfg.node(block)?, *self.positions.get(&call)?))
        };
        let Some((node, position)) = place(store.call) else { return false };
        loads.iter().all(|load| match place(load.call) {
            Some(later) if later.0 == node => position < later.1,
            Some(later) => self.cfg.dominates(node, later.0),
            None => node == 0 && position < self.first_call,
        })
    }
}

fn replace_unchanging<'c>(s: &Session, accesses: &[Access<'c>], is_set_first: IsSetFirst<'c>) -> bool {
    let (loads, stores): (Vec<_>, Vec<_>) = accesses.iter().partition(|access| access.is_load());
    let [store @ Access { kind: AccessKind::Store { value, mask: 0 }, path, variable, .. }] = stores[..] else {
        return false;
    };
    let uniform = s.shader.access(s.shader.without_precision(*value));
    let uniform = uniform.filter(|a| a.is_load() && a.memory == Memory::Constant && a.constant_path().is_some());
    if !path.is_empty() || !(value.is_constant() || uniform.is_some()) || !is_set_first(store, &loads) {
        return false;
    }
    // Each is read afresh, since one load may be an index of another.
    for load in loads.into_iter().filter_map(|load| s.shader.access(load.call)) {
        s.b.move_before(load.call);
        let part = match &uniform {
            Some(uniform) => s.b.load_part(uniform, &load.path),
            None => s.b.index_path(Typed::new(*value, variable.ty.clone()), &load.path),
        };
        load.call.replace_with(s.b.at(part, load.ty(), load.precision()));
    }
    store.call.erase();
    true
}

/// An array whose elements are each given one constant is a table.
fn replace_table<'c>(s: &Session, accesses: &[Access<'c>], is_set_first: IsSetFirst<'c>) -> bool {
    let (loads, stores): (Vec<_>, Vec<_>) = accesses.iter().partition(|access| access.is_load());
    let ty = &accesses[0].variable.ty;
    let is_list =
        matches!(ty, Type::Array(..)) && stores.len() == ty.part_count() as usize && s.target.array_constructors;
    let mut elements = vec![None; if is_list { stores.len() } else { return false }];
    for store in &stores {
        match (store.kind, store.constant_path().as_deref()) {
            (AccessKind::Store { value, mask: 0 }, Some(&[index]))
                if value.is_constant() && (index as usize) < elements.len() =>
            {
                elements[index as usize] = Some(value)
            }
            _ => return false,
        }
    }
    let Some(elements) = elements.into_iter().collect::<Option<Vec<Value>>>() else { return false };
    if !stores.iter().all(|store| is_set_first(store, &loads)) {
        return false;
    }
    let table = Typed::new(s.shader.llvm_type(ty).aggregate(&elements), ty.clone());
    for load in loads.into_iter().filter_map(|load| s.shader.access(load.call)) {
        s.b.move_before(load.call);
        load.call.replace_with(s.b.at(s.b.index_path(table.clone(), &load.path), load.ty(), load.precision()));
    }
    stores.iter().for_each(|store| store.call.erase());
    true
}

/// Where other functions read the variable and none of them writes it, the stores stay too.
fn split(s: &Session, function: Value, accesses: &[Access], may_copy: &dyn Fn(u64) -> bool) -> bool {
    let is_load = |access: &&Access| access.is_load();
    let (own, others): (Vec<_>, Vec<_>) =
        accesses.iter().partition(|access| access.call.block().function() == function);
    let can_share = others.iter().all(is_load) && own.iter().any(is_load);
    if !others.is_empty() && !can_share {
        return false;
    }
    let can_split = |access: &&Access| {
        // A value of a cooperative matrix has no parts.
        let is_no_part =
            |(ty, &index): (&Type, &Value)| ty.cooperative().is_some() || verify::is_out_of_range(ty, index);
        let is_in_range = !access.indexed_types().iter().zip(&access.path).any(is_no_part);
        access.constant_path().is_some() && is_in_range && may_copy(access.ty().size())
    };
    let can_split = own.iter().all(can_split);
    if can_split {
        let mut slots = Slots::new(&s.b, function);
        for access in &own {
            if !others.is_empty() && !is_load(access) {
                s.b.move_before(access.call);
                s.b.copy(access.call);
            }
            slots.take_over(access);
        }
    }
    can_split
}

/// The slots that stand for one variable.
pub(super) struct Slots<'b> {
    b: &'b Builder<'b>,
    function: Value<'b>,
    by_path: FxHashMap<Vec<u32>, Value<'b>>,
}

/// A part of a variable.
struct Part<'a> {
    name: &'a str,
    path: Vec<u32>,
    ty: Type,
    precision: Option<Precision>,
}

impl Part<'_> {
    fn part(&self, index: u32) -> Self {
        let precision = self.ty.part_precision(index, self.precision);
        Part { name: self.name, path: [&self.path[..], &[index]].concat(), ty: self.ty.part(index), precision }
    }

    fn slot_name(&self, whole: &Type) -> String {
        let (mut name, mut ty) = (self.name.to_owned(), whole.clone());
        for &index in &self.path {
            if let Type::Struct(fields) = &ty {
                name.clone_from(&fields.members[index as usize].name);
            }
            ty = ty.part(index);
        }
        if lunargoo_lang::built_in::is_reserved(&name) { String::new() } else { name }
    }
}

impl<'b> Slots<'b> {
    pub fn new(b: &'b Builder, function: Value<'b>) -> Self {
        Self { b, function, by_path: FxHashMap::default() }
    }

    /// Replaces a load or store, whose path must be constant.
    pub fn take_over(&mut self, access: &Access) {
        let variable = &access.variable;
        let path = access.constant_path().expect("the caller checked");
        let (ty, precision) = (variable.ty.clone(), variable.qualifiers.precision);
        let mut part = Part { name: &variable.name, path: Vec::new(), ty, precision };
        let mut within = &path[..];
        while let ([index, rest @ ..], true) = (within, part.ty.is_aggregate()) {
            (part, within) = (part.part(*index), rest);
        }
        let b = self.b;
        b.move_before(access.call);
        // Read afresh, since the value may be a load that has just been taken over.
        let stored = || access.call.operand(1);
        match access.kind {
            AccessKind::Store { mask, .. } if !part.ty.is_aggregate() => {
                let value = stored();
                let slot = self.slot(access, &part);
                let blended = || b.update_path(b.load_slot(slot), within, &|old| b.blend(old, value, mask));
                let new = if within.is_empty() && mask == 0 { value } else { blended() };
                b.name(new, &part.slot_name(&variable.ty));
                b.store_slot(slot, new);
                access.call.erase();
            }
            AccessKind::Store { .. } => {
                self.store(access, &part, stored());
                access.call.erase();
            }
            _ => access.call.replace_with(b.extract_path(self.load(access, &part), within)),
        }
    }

    pub fn slot_at(&self, path: &[u32]) -> Option<Value<'b>> {
        self.by_path.get(path).copied()
    }

    fn slot(&mut self, access: &Access, part: &Part) -> Value<'b> {
        let make = || self.b.add_slot(self.function, &part.slot_name(&access.variable.ty), &part.ty);
        *self.by_path.entry(part.path.clone()).or_insert_with(make)
    }

    fn load(&mut self, access: &Access, part: &Part) -> Value<'b> {
        let b = self.b;
        if part.ty.is_aggregate() {
            return b.assemble(&part.ty, (0..part.ty.part_count()).map(|index| self.load(access, &part.part(index))));
        }
        b.cast_down(b.load_slot(self.slot(access, part)), &part.ty, part.precision)
    }

    fn store(&mut self, access: &Access, part: &Part, value: Value) {
        let b = self.b;
        if part.ty.is_aggregate() {
            return (0..part.ty.part_count())
                .for_each(|index| self.store(access, &part.part(index), b.extract(value, index)));
        }
        // An array of one precision may be copied to an array of another.
        b.store_slot(self.slot(access, part), b.at(value, &part.ty, part.precision));
    }
}
