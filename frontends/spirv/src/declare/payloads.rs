//! The variables of ray tracing and of task shaders: payloads and ray queries.

use lunargoo_gla::Value;
use lunargoo_lang::{Qualifiers, Stage, Storage, Type, Variable};
use rspirv::spirv::{Decoration, Op};

use super::variables::storage_of;
use super::{Root, Unit, cached};
use crate::binary::Instruction;
use crate::problem::{Result, ensure, refuse};

impl<'c> Unit<'c> {
    pub(super) fn check_payload(&self, storage: Storage) -> Result<()> {
        use Stage::*;
        let stages: &[Stage] = match storage {
            Storage::TaskPayload => &[Task, Mesh],
            Storage::RayPayload => &[RayGeneration, ClosestHit, Miss],
            Storage::IncomingRayPayload => &[AnyHit, ClosestHit, Miss],
            Storage::CallableData => &[RayGeneration, ClosestHit, Miss, Callable],
            Storage::IncomingCallableData => &[Callable],
            Storage::HitAttribute => &[Intersection, AnyHit, ClosestHit],
            _ => return Ok(()),
        };
        let (stage, word): (&str, &str) = (self.entry.stage.into(), storage.into());
        ensure!(stages.contains(&self.entry.stage), "a `{stage}` shader has no `{word}` variable");
        let is_one_of_many = matches!(storage, Storage::RayPayload | Storage::CallableData);
        ensure!(
            is_one_of_many || self.shader.globals_of(storage).next().is_none(),
            "a shader has two `{word}` variables"
        );
        Ok(())
    }

    /// The variables that `op` can pass.
    pub fn passed_by(&self, op: lunargoo_lang::Op) -> impl Iterator<Item = &Instruction<'c>> {
        let storage = |variable: &Instruction| storage_of(self.pointer_type(variable.ty).ok()?.0, false).ok();
        self.module.all(Op::Variable).filter(move |variable| storage(variable).and_then(Storage::passed_by) == Some(op))
    }

    /// GLSL names a payload by its location. In SPIR-V that means nothing, and may be missing or another's too.
    pub(super) fn payload_location(&self, variable: &Instruction, op: lunargoo_lang::Op) -> u32 {
        let stated = |variable: &Instruction| self.module.decoration(variable.id, Decoration::Location);
        let earlier = Vec::from_iter(self.passed_by(op).take_while(|other| other.id != variable.id).map(stated));
        stated(variable).filter(|&own| !earlier.contains(&Some(own))).unwrap_or_else(|| {
            let past = self.passed_by(op).filter_map(stated).max().map_or(0, |last| last.saturating_add(1));
            past.saturating_add(earlier.len() as u32)
        })
    }

    /// The global for a function's ray query. There is no recursion, so one serves every call.
    pub fn ray_query(&self, variable: &Instruction, ty: Type) -> Result<Value<'c>> {
        ensure!(!ty.contains(&Type::is_runtime_array), "a local variable is an array of no length");
        let declare = || {
            let name = self.global_name(variable.id, || "query".into());
            let query = Variable::new(&name, ty, Storage::Private, Qualifiers::default());
            Result::Ok(Root::Variable(self.shader.add_global(&query, None)))
        };
        let Root::Variable(root) = cached(&self.roots, variable.id, declare)? else {
            refuse!("a ray query is a built-in")
        };
        Ok(root)
    }
}
