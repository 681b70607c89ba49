//! Describes one variable, with its members and where they lie.

use std::collections::BTreeMap;

use lunargoo_lang::{
    Api, Constant, Diagnostic, Layout, LayoutName, Literal, Packing, Qualifiers, Result, Rules, Scalar, Span, Stage,
    Storage, Type, Variable, layout,
};
use lunargoo_tree::{Global, Tree};
use serde_json::Value;

use super::format::{self, Dimension, Item};

/// Structs that each hold two of the last would otherwise give a report of any size.
const MAX_MEMBERS: usize = 100_000;

/// The entries of a layout that have a key of their own.
const NUMBERS: [&str; 8] =
    ["location", "component", "index", "set", "binding", "offset", "input_attachment_index", "constant_id"];
/// Those that `packing`, `row_major` and the offsets stand for.
const APPLIED: [&str; 8] = ["std140", "std430", "scalar", "shared", "packed", "row_major", "column_major", "align"];

pub fn layout<'l>(entries: impl IntoIterator<Item = &'l Layout>) -> format::Layout {
    entries.into_iter().map(|entry| (entry.name.to_string(), entry.value.map_or(true.into(), Value::from))).collect()
}

pub struct Describer<'p> {
    tree: &'p Tree,
    api: Api,
    members_left: usize,
    /// Of the specialisation constants, derived ones too.
    defaults: BTreeMap<&'p str, Constant>,
    /// Those of the program's that have come up.
    pub renames: BTreeMap<String, String>,
}

impl<'p> Describer<'p> {
    pub fn new(tree: &'p Tree, api: Api) -> Self {
        let mut defaults = BTreeMap::new();
        for Global { variable, initializer } in
            tree.globals.iter().filter(|global| global.variable.storage == Storage::Specialised)
        {
            let derived = variable.formula.as_ref().map(|formula| formula.given(&|name| defaults.get(name).cloned()));
            let value = derived.as_ref().map_or(initializer.as_ref(), |formula| formula.literal());
            defaults.extend(value.map(|value| (variable.name.as_str(), value.clone())));
        }
        Self { tree, api, defaults, members_left: MAX_MEMBERS, renames: BTreeMap::new() }
    }

    pub fn global(&mut self, Global { variable, initializer }: &Global) -> Result<Item> {
        if !self.has_room_for(&variable.ty) {
            let message = format!("the interface has more members than reflection's limit of {MAX_MEMBERS}");
            let name = variable.block().map_or(variable.name.as_str(), |block| block.name());
            return Err(Diagnostic::error(Span::default(), message).at_token(name));
        }
        let mut item = self.item(&variable.name, &variable.ty, &variable.qualifiers);
        item.built_in = variable.is_built_in();
        item.per_vertex = variable.is_per_vertex(self.tree.header.stage);
        item.qualifiers.extend(
            (variable.storage == Storage::InOut || variable.storage.is_payload())
                .then(|| <&str>::from(variable.storage)),
        );
        item.initial_value = initializer.iter().flat_map(|value| &value.scalars).map(scalar).collect();
        if variable.block().is_some() {
            item.instance = std::mem::replace(&mut item.name, item.ty.clone());
        }
        if variable.is_referenced() {
            (item.instance, item.array) = Default::default();
        }
        if self.api == Api::Vulkan && item.numbers.contains_key("binding") {
            item.numbers.entry("set").or_insert(0);
        }

        let ty = layout::with_default_lengths(&variable.ty, &|name| self.default_length(name));
        match variable.storage {
            Storage::Uniform | Storage::Buffer if variable.block().is_some() => self.lay_out(&mut item, variable, &ty),
            Storage::In | Storage::Out | Storage::InOut if !item.built_in => {
                let ty = if item.per_vertex { ty.part(0) } else { ty };
                self.locate(&mut item, variable, &ty);
            }
            _ => {}
        }
        Ok(item)
    }

    fn has_room_for(&mut self, ty: &Type) -> bool {
        let Type::Struct(fields) = ty.innermost() else { return true };
        let Some(left) = self.members_left.checked_sub(fields.members.len()) else { return false };
        self.members_left = left;
        fields.members.iter().all(|member| self.has_room_for(&member.ty))
    }

    /// All that the declaration itself says.
    fn item(&mut self, name: &str, ty: &Type, qualifiers: &Qualifiers) -> Item {
        let number = |name: &'static str| Some((name, qualifiers.layout(LayoutName::named(name)?)?.value?));
        let is_other = |entry: &&Layout| ![NUMBERS, APPLIED].as_flattened().contains(&entry.name.word());
        let mut item = Item {
            name: self.name(name),
            precision: qualifiers.precision.filter(|_| self.tree.header.has_precision()).map(Into::into),
            numbers: NUMBERS.into_iter().filter_map(number).collect(),
            qualifiers: qualifiers.keywords.iter().map(|&keyword| keyword.into()).collect(),
            layout: layout(qualifiers.layout.iter().filter(is_other)),
            ..Item::default()
        };
        for array in std::iter::successors(Some(ty), |ty| ty.element()) {
            let (length, constant) = match array {
                Type::Array(_, length) => (Some(*length).filter(|&length| length > 0), None),
                Type::SpecialisedArray(_, name) => (Some(self.default_length(name)), Some(self.name(name))),
                _ => break,
            };
            item.array.push(Dimension { length, constant, stride: None });
        }
        item.ty = match ty.innermost() {
            Type::Struct(fields) => {
                let members =
                    fields.members.iter().map(|member| self.item(&member.name, &member.ty, &member.qualifiers));
                item.members = members.collect();
                self.name(fields.name())
            }
            Type::Reference(key) => {
                let block = self.tree.structs.iter().find(|block| block.key == **key);
                self.name(block.expect("a reference leads to a block").name())
            }
            other => other.to_string(),
        };
        item
    }

    fn name(&mut self, name: &str) -> String {
        let Some(new) = self.tree.renames.get(name) else { return name.to_owned() };
        self.renames.insert(name.to_owned(), new.clone());
        new.clone()
    }

    fn default_length(&self, constant: &str) -> u32 {
        self.defaults[constant].scalars[0].int() as u32
    }

    fn lay_out(&self, block: &mut Item, variable: &Variable, ty: &Type) {
        let has = |name: LayoutName| variable.qualifiers.states(name);
        // Then each driver chooses its own offsets, and has to be asked.
        if self.api == Api::OpenGl && ![LayoutName::Std140, LayoutName::Std430, LayoutName::Scalar].into_iter().any(has)
        {
            block.packing = Some(if has(LayoutName::Packed) { "packed" } else { "shared" });
            return;
        }
        let rules = Rules::of_block(variable);
        block.packing = Some(rules.packing.name().word());
        place(block, ty.innermost(), rules);
        // Unlike a struct, a block is not padded to its widest member. OpenGL wants whole vectors to be bound.
        let end = block.members.iter().map(|member| member.numbers["offset"] + member.numbers["size"]).max();
        let is_open =
            block.members.last().and_then(|last| last.array.first()).is_some_and(|array| array.length.is_none());
        let unit = if !is_open && (rules.packing == Packing::Std140 || self.api != Api::Vulkan) { 16 } else { 1 };
        block.numbers.insert("size", (end.unwrap_or(0) + unit - 1) / unit * unit);
    }

    /// Counts locations, and hands those of a block on to its members.
    fn locate(&self, item: &mut Item, variable: &Variable, ty: &Type) {
        let header = &self.tree.header;
        // In OpenGL an attribute takes one location however wide its lanes are.
        let is_attribute = header.stage == Stage::Vertex && variable.storage == Storage::In;
        let counted = match ty.scalar() {
            Some(_) if is_attribute && self.api == Api::OpenGl => ty.with_scalar(Scalar::Float),
            _ => ty.clone(),
        };
        item.numbers.insert("locations", layout::locations(&counted).into());
        let Type::Struct(fields) = ty.innermost() else { return };
        let mut next = item.numbers.get("location").copied();
        for (member, declared) in item.members.iter_mut().zip(&fields.members) {
            let (location, count) = (member.numbers.get("location").copied().or(next), layout::locations(&declared.ty));
            member.numbers.extend(location.map(|location| ("location", location)));
            member.numbers.insert("locations", count.into());
            next = location.map(|location| location + i64::from(count));
        }
    }
}

/// Gives `item` its size and strides, and its members their offsets.
fn place(item: &mut Item, ty: &Type, rules: Rules) {
    item.numbers.insert("size", rules.size(ty).into());
    let elements = std::iter::successors(ty.element(), |ty| ty.element());
    item.array.iter_mut().zip(elements).for_each(|(array, element)| array.stride = Some(rules.array_stride(element)));
    if let Some(stride) = rules.matrix_stride(ty) {
        item.numbers.insert("matrix_stride", stride.into());
        item.row_major = Some(rules.is_row_major);
    }
    if let Type::Struct(fields) = ty.innermost() {
        for ((member, declared), placed) in item.members.iter_mut().zip(&fields.members).zip(rules.members(fields)) {
            member.numbers.insert("offset", placed.offset.into());
            place(member, &declared.ty, placed.rules);
        }
    }
}

fn scalar(literal: &Literal) -> Value {
    match *literal {
        Literal::Bool(value) => value.into(),
        Literal::Int(value) => u64::try_from(value).map_or((value as i64).into(), Value::from),
        Literal::Float(value) => value.into(),
    }
}
