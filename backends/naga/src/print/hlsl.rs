//! HLSL, for shader model 6.0 and later. What naga cannot say, or says only as wgpu needs it, is edited in the text.

use lunargoo_lang::Result;
use naga::back::hlsl::{BindTarget, Options, PipelineOptions, ShaderModel};
use naga::valid::ModuleInfo;

use crate::Writer;
use crate::slots::{Slot, Table};
use crate::varyings::CLIP_LOCATIONS;

const POSITION: &str = ": SV_Position;";
/// How the name of a local that must be `precise` starts. One of the shader's own that does is none the worse for it.
pub const PRECISE: &str = "precise_";

impl Writer<'_> {
    pub(super) fn hlsl(&self, info: &ModuleInfo, slots: &[Slot]) -> Result<String> {
        let target = |(index, slot): (u32, &Slot)| {
            // A sampler's is its place among the slots, for `declare_samplers` to find.
            let register = if slot.table == Table::Samplers { index } else { slot.number.unwrap_or_default() };
            (slot.binding, BindTarget { space: slot.binding.group as u8, register, ..BindTarget::default() })
        };
        let options = Options {
            // A higher one only lifts naga's checks. Views need 6.1, and 16-bit types 6.2.
            shader_model: ShaderModel::V6_2,
            binding_map: (0..).zip(slots).filter(|(_, slot)| slot.is_used).map(target).collect(),
            zero_initialize_workgroup_memory: self.clears_shared_memory(),
            restrict_indexing: false,
            force_loop_bounding: false,
            ..Options::default()
        };
        let (mut text, pipeline) = (String::new(), PipelineOptions::default());
        let written = naga::back::hlsl::Writer::new(&mut text, &options, &pipeline).write(&self.module, info, None);
        written.map_err(|error| self.turned_down(None, &error))?;
        for (index, location) in CLIP_LOCATIONS.into_iter().enumerate() {
            text = text.replace(&format!(": LOC{location};"), &format!(": SV_ClipDistance{index};"));
        }
        let text = declare_samplers(&mark_precise(&text), slots).and_then(|text| put_position_first(&text));
        text.ok_or_else(|| self.turned_down(None, &"the text is not as expected"))
    }
}

fn mark_precise(text: &str) -> String {
    let mark = |line: &str| {
        let code = line.trim_start();
        let mut words = code.split(' ').skip(1);
        let is_marked = words.next().is_some_and(|name| name.starts_with(PRECISE)) && words.next() == Some("=");
        [&line[..line.len() - code.len()], if is_marked { "precise " } else { "" }, code].concat()
    };
    text.split_inclusive('\n').map(mark).collect()
}

/// naga takes each sampler from a heap, by an index in a buffer. An application expects a register.
fn declare_samplers(text: &str, slots: &[Slot]) -> Option<String> {
    let mut result = String::new();
    for line in text.split_inclusive('\n') {
        let is_heap = line.starts_with("Sampler") && line.contains("SamplerHeap[2048]");
        match line.strip_prefix("static const Sampler") {
            Some(rest) if rest.contains("SamplerHeap[") => {
                let (declared, index) = (rest.split_once(" = ")?.0, rest.rsplit_once('[')?.1.split_once(']')?.0);
                let slot = slots.get(index.parse::<usize>().ok()?)?;
                let space =
                    if slot.binding.group == 0 { String::new() } else { format!(", space{}", slot.binding.group) };
                result += &format!("Sampler{declared} : register(s{}{space});\n", slot.number?);
            }
            _ if is_heap || line.starts_with("StructuredBuffer<uint> nagaGroup") => {}
            _ => result += line,
        }
    }
    Some(result)
}

/// naga puts the position after the locations. Its register would then depend on how many of those a stage declares.
fn put_position_first(text: &str) -> Option<String> {
    let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
    let is_start =
        |line: &String| line.starts_with("struct VertexOutput_main") || line.starts_with("struct FragmentInput_main");
    // The shader's own structs come first, whatever they are called.
    let Some(start) = lines.iter().rposition(is_start) else { return Some(text.to_owned()) };
    let name = lines[start].split(' ').nth(1)?.to_owned();
    let mut members = lines[start + 1..].iter().take_while(|line| *line != "};");
    let Some(place) = members.position(|line| line.ends_with(POSITION)) else { return Some(text.to_owned()) };
    lines[start + 1..][..=place].rotate_right(1);
    for line in lines.iter_mut().filter(|line| line.trim_start().starts_with(&format!("const {name} "))) {
        let (declared, values) = line.strip_suffix(" };")?.split_once(" = { ")?;
        let mut values: Vec<&str> = values.split(", ").collect();
        values.get_mut(..=place)?.rotate_right(1);
        *line = format!("{declared} = {{ {} }};", values.join(", "));
    }
    Some(lines.join("\n") + "\n")
}
