//! Where the application binds each resource. Reflection and the text both go by this.

use std::collections::BTreeMap;

use lunargoo_backend_interface::{Facts, Fields};
use lunargoo_lang::{
    BuiltIn, Handle, Keyword, Language, LayoutName, Remap, Resource, Result, Scalar, Site, Stage, Storage, Type,
    Variable,
};
use lunargoo_transform::SAMPLER_BINDING_OFFSET;
use lunargoo_tree::{Kind, Tree};
use naga::ResourceBinding;

/// Metal has one of these for each stage.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Table {
    Buffers,
    Textures,
    Samplers,
}

impl Table {
    fn room(self) -> (u32, &'static str) {
        match self {
            Self::Buffers => (31, "buffers"),
            Self::Textures => (128, "textures"),
            Self::Samplers => (16, "samplers"),
        }
    }
}

pub struct Slot {
    pub global: usize,
    pub binding: ResourceBinding,
    pub table: Table,
    /// HLSL's register, or the index in Metal's table. Metal has none for a resource that is not used.
    pub number: Option<u32>,
    pub is_used: bool,
    pub is_writable: bool,
    /// Whether it ends in an array of no fixed length.
    pub is_open: bool,
}

pub fn binding_of(variable: &Variable) -> ResourceBinding {
    let [group, binding] =
        [LayoutName::Set, LayoutName::Binding].map(|name| variable.qualifiers.number(name).unwrap_or(0));
    ResourceBinding { group, binding }
}

pub fn entry_point(language: Language) -> &'static str {
    // `main` is reserved in C++.
    if language == Language::Msl { "main_" } else { "main" }
}

pub fn work_group_size(tree: &Tree) -> [u32; 3] {
    [LayoutName::LocalSizeX, LayoutName::LocalSizeY, LayoutName::LocalSizeZ].map(|name| {
        let mut entries = tree.header.layouts.iter().flat_map(|declared| &declared.layout);
        entries.find(|entry| entry.name == name).and_then(|entry| entry.value).map_or(1, |size| size as u32)
    })
}

/// In the order of set and binding.
pub fn of_resources(tree: &Tree, language: Language) -> Vec<Slot> {
    let describe = |(global, (variable, is_used)): (usize, (&Variable, bool))| {
        let kind = Resource::of(variable)?;
        let table = match variable.ty.handle() {
            None => Table::Buffers,
            Some(Handle::Sampler { .. }) => Table::Samplers,
            Some(_) => Table::Textures,
        };
        let binding = binding_of(variable);
        let is_it = |remap: &Remap| matches!(remap, Remap::SplitSampler { name, .. } if *name == variable.name);
        // HLSL numbers samplers by themselves, so one can have the number of its texture.
        let offset = if table == Table::Samplers && tree.remaps.iter().any(is_it) { SAMPLER_BINDING_OFFSET } else { 0 };
        let is_writable =
            matches!(kind, Resource::Buffer | Resource::Image) && !variable.qualifiers.has(Keyword::ReadOnly);
        let is_open = variable.block().is_some() && variable.ty.contains(&Type::is_runtime_array);
        Some(Slot {
            global,
            binding,
            table,
            number: Some(binding.binding.saturating_sub(offset)),
            is_used,
            is_writable,
            is_open,
        })
    };
    let mut slots: Vec<Slot> = tree.variables().zip(tree.used_globals()).enumerate().filter_map(describe).collect();
    slots.sort_by_key(|slot| slot.binding);
    if language == Language::Msl {
        let mut counts: BTreeMap<Table, u32> = BTreeMap::new();
        for slot in &mut slots {
            let count = counts.entry(slot.table).or_default();
            slot.number = slot.is_used.then_some(*count);
            *count += u32::from(slot.is_used);
        }
    }
    slots
}

/// Metal cannot ask for the size of a buffer, so the application gives the sizes in one more.
pub fn sizes_buffer(slots: &[Slot]) -> Option<u32> {
    let buffers = || slots.iter().filter(|slot| slot.is_used && slot.table == Table::Buffers);
    buffers().any(|slot| slot.is_open).then(|| buffers().count() as u32)
}

pub fn check(tree: &Tree, language: Language, slots: &[Slot]) -> Result<()> {
    let name = |slot: &Slot| tree.globals[slot.global].variable.visible_name();
    let used: Vec<&Slot> = slots.iter().filter(|slot| slot.is_used).collect();
    let refuse = |slot: &Slot, message: String| Err(Site::Declaration(name(slot)).error(message));
    if let Some(pair) = used.windows(2).find(|pair| pair[0].binding == pair[1].binding) {
        let (first, second, language) = (name(pair[0]), name(pair[1]), language.title());
        return refuse(
            pair[1],
            format!("`{first}` and `{second}` have one binding, and in {language} each needs its own"),
        );
    }
    for slot in used {
        let (room, kind) = slot.table.room();
        let room = room - u32::from(slot.table == Table::Buffers && sizes_buffer(slots).is_some());
        match language {
            Language::Msl if slot.number >= Some(room) => {
                return refuse(slot, format!("`{}` is past the {room} {kind} that Metal gives this stage", name(slot)));
            }
            Language::Hlsl if slot.binding.group > u8::MAX.into() => {
                return refuse(slot, format!("`{}` is in a set above 255, the last space that is written", name(slot)));
            }
            Language::Wgsl if slot.is_writable && tree.header.stage == Stage::Vertex => {
                return refuse(slot, format!("WGSL lets no vertex shader have `{}`, which is written", name(slot)));
            }
            _ => {}
        }
    }
    Ok(())
}

pub fn facts(tree: &Tree, language: Language) -> Facts {
    let slots = of_resources(tree, language);
    let mut facts = Facts::default();
    facts.of_stage.insert("entry_point", entry_point(language).into());
    if tree.header.stage == Stage::Compute {
        facts.of_stage.insert("workgroup_size", work_group_size(tree).to_vec().into());
    }
    if language == Language::Hlsl {
        facts.of_stage.insert("shader_model", shader_model(tree).into());
    }
    facts.of_globals = slots.iter().map(|slot| (slot.global, fields(tree, language, slot))).collect();
    if let Some(index) = sizes_buffer(&slots).filter(|_| language == Language::Msl) {
        let mut open: Vec<usize> =
            slots.iter().filter(|slot| slot.is_used && slot.is_open).map(|slot| slot.global).collect();
        open.sort_unstable();
        let blocks: Vec<&str> = open.into_iter().map(|global| tree.globals[global].variable.visible_name()).collect();
        facts.of_stage.insert("buffer_sizes", serde_json::json!({ "metal_index": index, "blocks": blocks }));
    }
    facts
}

/// The lowest that takes the HLSL.
fn shader_model(tree: &Tree) -> &'static str {
    let is_half = |ty: &Type| ty.contains(&|part| part.scalar() == Some(Scalar::Half));
    let (mut has_halves, mut has_views) =
        (tree.variables().any(|own| own.storage == Storage::Out && is_half(&own.ty)), false);
    tree.walk_expressions(&mut |expr| {
        has_halves |= is_half(&expr.ty);
        has_views |= matches!(expr.kind, Kind::Global(global) if tree.globals[global].variable.is(BuiltIn::ViewIndex));
    });
    if has_halves { "6.2" } else { ["6.0", "6.1"][usize::from(has_views)] }
}

fn fields(tree: &Tree, language: Language, slot: &Slot) -> Fields {
    let variable = &tree.globals[slot.global].variable;
    let (kind, mut fields) = (Resource::of(variable), Fields::new());
    if matches!(kind, Some(Resource::Buffer | Resource::Image)) {
        let is_write_only = kind == Some(Resource::Image) && variable.qualifiers.has(Keyword::WriteOnly);
        let access = if is_write_only { "write" } else { ["read", "read_write"][usize::from(slot.is_writable)] };
        fields.insert("access", access.into());
    }
    match (language, slot.number) {
        (Language::Hlsl, Some(number)) => {
            let class = match kind {
                _ if slot.table == Table::Samplers => 's',
                Some(Resource::UniformBlock) => 'b',
                _ if slot.is_writable || kind == Some(Resource::Image) => 'u',
                _ => 't',
            };
            fields.extend([("register", format!("{class}{number}").into()), ("space", slot.binding.group.into())]);
        }
        (Language::Msl, number) => fields.extend(number.map(|number| ("metal_index", number.into()))),
        _ => fields.extend([("group", slot.binding.group.into())]),
    }
    fields
}
