//! Metal. No compiler has checked it, so the text stays as naga wrote it, but for where shared memory is declared,
//! and the level at which depths are compared.

use lunargoo_lang::{BuiltIn, Result};
use naga::back::msl::{self, BindSamplerTarget, BindTarget, EntryPointResources, Options, PipelineOptions};
use naga::valid::ModuleInfo;

use crate::Writer;
use crate::slots::{Slot, Table, sizes_buffer};

/// The first in which a discarded fragment goes on as a helper. It came with macOS 11 and iOS 14.
const VERSION: (u8, u8) = (2, 3);
/// The name of a depth that is compared at level 0. naga adds a suffix to all but the first.
pub const AT_LEVEL_ZERO: &str = "gl_DepthAtLevelZero";

impl Writer<'_> {
    pub(super) fn msl(&self, info: &ModuleInfo, slots: &[Slot]) -> Result<String> {
        let target = |slot: &Slot| {
            let index = |table: Table| slot.number.filter(|_| slot.table == table).map(|number| number as u8);
            let (buffer, texture) = (index(Table::Buffers), index(Table::Textures));
            let sampler = index(Table::Samplers).map(BindSamplerTarget::Resource);
            (slot.binding, BindTarget { buffer, texture, sampler, mutable: slot.is_writable, ..BindTarget::default() })
        };
        let resources = EntryPointResources {
            resources: slots.iter().filter(|slot| slot.is_used).map(target).collect(),
            sizes_buffer: sizes_buffer(slots).map(|index| index as u8),
            ..EntryPointResources::default()
        };
        let options = Options {
            lang_version: VERSION,
            per_entry_point_map: [("main".to_owned(), resources)].into(),
            fake_missing_bindings: false,
            zero_initialize_workgroup_memory: self.clears_shared_memory(),
            force_loop_bounding: false,
            ..Options::default()
        };
        let mut variables = self.tree.variables().zip(self.tree.used_globals());
        let allow_and_force_point_size = variables.any(|(own, is_used)| is_used && own.is(BuiltIn::PointSize));
        let pipeline = PipelineOptions { allow_and_force_point_size, ..PipelineOptions::default() };
        let (text, written) = msl::write_string(&self.module, info, &options, &pipeline)
            .map_err(|error| self.turned_down(None, &error))?;
        written.entry_point_names[0].as_ref().map_err(|error| self.turned_down(None, error))?;
        let text = state_levels(&text);
        Ok(declare_shared_memory(&text).unwrap_or(text))
    }
}

/// naga leaves the level of a comparison out, and in a fragment shader Metal then picks one by the derivatives.
fn state_levels(text: &str) -> String {
    let argument = format!(", {AT_LEVEL_ZERO}");
    let state = |rest: &str| {
        let end = rest.find([',', ')']).unwrap_or(rest.len());
        format!("{argument}{}, metal::level(0){}", &rest[..end], &rest[end..])
    };
    let mut pieces = text.split(&argument);
    pieces.next().map(str::to_owned).into_iter().chain(pieces.map(state)).collect()
}

/// naga makes each shared variable a parameter of the kernel, whose length the application must then set. As a variable
/// of the kernel, it has a length of its own. `None` if there is none.
fn declare_shared_memory(text: &str) -> Option<String> {
    const START: &str = "kernel void main_(\n";
    let (before, rest) = text.split_once(START)?;
    let (parameters, body) = rest.split_once("\n) {\n")?;
    // Each is on a line of its own, after a comma or a space.
    let parameters = parameters.lines().map(|line| line.trim_start_matches([',', ' ']));
    let (shared, others): (Vec<&str>, Vec<&str>) = parameters.partition(|own| own.starts_with("threadgroup "));
    let declarations: String = shared.iter().map(|own| format!("    {};\n", own.replace('&', ""))).collect();
    (!shared.is_empty()).then(|| format!("{before}{START}  {}\n) {{\n{declarations}{body}", others.join("\n, ")))
}
