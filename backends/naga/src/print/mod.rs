//! Has naga validate the module and print it.
//!
//! naga writes for wgpu, which must guard a machine against any shader. The source had no such guards, and gets none:
//! no checks of bounds, no counts of trips, and no shared memory cleared unless it asks.

mod hlsl;
mod loads;
mod msl;

use std::fmt::Debug;

pub use hlsl::PRECISE;
pub use loads::IN_PLACE;
use lunargoo_lang::{Diagnostic, Effects, Keyword, Language, Result, Stage};
pub use msl::AT_LEVEL_ZERO;
use naga::back::wgsl;
use naga::valid::{Capabilities, ModuleInfo, ShaderStages, SubgroupOperationSet, ValidationFlags, Validator};

use crate::slots::Slot;
use crate::{Site, Writer};

impl Writer<'_> {
    pub fn print(&self, slots: &[Slot]) -> Result<String> {
        let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
        validator.subgroup_stages(ShaderStages::all()).subgroup_operations(SubgroupOperationSet::all());
        let info = validator.validate(&self.module).map_err(|error| {
            let site = error.spans().filter_map(|(span, _)| self.spans.get(span.to_range()?.start)).last();
            self.turned_down(site, error.as_inner())
        })?;
        match self.language {
            Language::Hlsl => self.hlsl(&info, slots).map(|text| loads::put_in_place(&text)),
            Language::Msl => self.msl(&info, slots),
            _ => self.wgsl(&info).map(|text| loads::put_in_place(&text)),
        }
    }

    /// For what no earlier check has foreseen. Only a debug build says why, since that is in naga's terms.
    fn turned_down(&self, site: Option<&Site>, cause: &dyn Debug) -> Diagnostic {
        let cause = if cfg!(debug_assertions) { format!(" [naga: {cause:?}]") } else { String::new() };
        let message = format!("this has a form that cannot be written in {}{cause}", self.language.title());
        site.unwrap_or(&Site { name: "main".into(), ..Site::default() }).error(message)
    }

    /// `GL_EXT_null_initializer` asks for it.
    fn clears_shared_memory(&self) -> bool {
        self.tree.variables().any(|variable| variable.qualifiers.has(Keyword::Zeroed))
    }

    fn wgsl(&self, info: &ModuleInfo) -> Result<String> {
        let text = wgsl::write_string(&self.module, info, wgsl::WriterFlags::empty());
        let text = text.map_err(|error| self.turned_down(None, &error))?;
        let mut has_derivatives = false;
        self.tree.walk_expressions(&mut |expr| {
            has_derivatives |= expr.op().is_some_and(|op| op.info().effects == Effects::Derivative);
        });
        // GLSL lets these stand under any branch, and leaves it to the author whether the result means anything.
        let directives = [
            (has_derivatives && self.stage() == Stage::Fragment, "diagnostic(off, derivative_uniformity);\n"),
            (self.uses_subgroups, "enable subgroups;\ndiagnostic(off, subgroup_uniformity);\n"),
        ];
        let head: String = directives.into_iter().filter(|row| row.0).map(|row| row.1).collect();
        Ok(if head.is_empty() { text } else { format!("{head}\n{text}") })
    }
}
