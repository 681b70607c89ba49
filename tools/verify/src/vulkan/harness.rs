//! Runs one side through its trials, and gathers all that it writes.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use lunargoo_gl::Numeric;
use lunargoo_lang::{Scalar, Stage};
use lunargoo_vulkan::{DescriptorType, Design, Device, Outputs, Pipeline, Work};
use spirv::{BuiltIn, Op};

use super::constants::VARIANTS;
use super::module::Module;
use super::neighbours::{self, Slots};
use super::payload::words;
use super::plan::{Plan, placer};
use super::varyings::{Place, Varying};
use super::{Trouble, edit, probe};
use crate::run::{self, Channel, Item, Results, columns};
use crate::trial::Trial;

const KILLS: [Op; 3] = [Op::Kill, Op::TerminateInvocation, Op::DemoteToHelperInvocation];

/// One side, ready for any trial.
pub struct Harness<'h> {
    device: &'h Device,
    plan: &'h Plan<'h>,
    design: Design,
    /// What each vertex has in transform feedback.
    captured: Vec<(Place, Numeric)>,
    /// For each variant of the specialisation constants.
    pipelines: [OnceCell<Pipeline<'h>>; VARIANTS],
}

impl<'h> Harness<'h> {
    pub fn new(device: &'h Device, plan: &'h Plan<'h>, side: &[Module]) -> Result<Self, Trouble> {
        if let Some(lacked) = plan.resources.needs.iter().find(|&&capability| !device.allows(capability)) {
            return Err(lunargoo_vulkan::Error::Lacks(format!("the capability {lacked:?}")).into());
        }
        let (mut modules, mut captured, mut work) =
            (Vec::from_iter(side.iter().map(edit::steadied)), Vec::new(), plan.work.clone());
        if let (Some(at), Work::Drawing(how)) = (placer(side), &mut work) {
            let is_wanted = |output: &Varying| output.is_built_in() || plan.last().stage != Stage::Fragment;
            (modules[at], captured) = edit::capturing(&modules[at], is_wanted)?;
            // More than any geometry shader or tessellator makes of our inputs, but for the largest.
            let room = if side[at].stage == Stage::Vertex { 1 << 17 } else { 1 << 22 };
            how.captured_bytes = if captured.is_empty() { 0 } else { room };
        }
        modules.extend(
            plan.neighbours.modules.iter().map(|own| neighbours::with_tessellation_modes(own, plan.original, side)),
        );
        let mut descriptors = plan.resources.layout();
        let Slots { table, seen, watch, scene } = plan.slots;
        descriptors.extend([table, seen, watch].map(|slot| (slot, (DescriptorType::STORAGE_BUFFER, 1))));
        if plan.neighbours.modules.iter().any(|own| own.stage == Stage::RayGeneration) {
            descriptors.insert(scene, (DescriptorType::ACCELERATION_STRUCTURE_KHR, 1));
        }
        let (shaders, pushed_bytes) = (modules.iter().map(Module::shader).collect(), plan.resources.pushed_bytes());
        let design = Design { shaders, descriptors, pushed_bytes, constants: BTreeMap::new(), work };
        Ok(Self { device, plan, design, captured, pipelines: Default::default() })
    }

    /// `None` if a probe has found that a loop runs away.
    pub fn trial(&self, trial: Trial) -> Result<Option<Results>, Trouble> {
        let (plan, variant) = (self.plan, self.plan.constants.variant_of(trial));
        let pipeline = match self.pipelines[variant].get() {
            Some(pipeline) => pipeline,
            None => {
                let built =
                    self.device.build(Design { constants: plan.constants.bytes(variant), ..self.design.clone() })?;
                self.pipelines[variant].get_or_init(|| built)
            }
        };
        let inputs = plan.inputs(trial);
        let outputs = pipeline.run(&inputs)?;
        let [.., seen, watch] = &outputs.buffers[..] else { unreachable!("the harness's own come last") };
        let [seen, watch] =
            [seen, watch].map(|bytes| Vec::from_iter(bytes.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it))));
        if watch[probe::MARK] != 0 {
            return Ok(None);
        }
        let mut results = plan.resources.side_effects(&inputs, &outputs);
        let (stride, mut first) = (words(&plan.neighbours.seen), 0);
        let item = if plan.last().stage == Stage::TessellationControl { Item::Vertex } else { Item::Element };
        for column in &plan.neighbours.seen {
            let (words, Numeric { scalar, rows: width, .. }) =
                (columns(&seen[1..], stride, first, column.ty.rows), column.ty);
            let before = Some(vec![run::cleared(Scalar::Float); words.len()]);
            results.insert(column.name.clone(), Channel { scalar, width, item, words, before });
            first += width;
        }
        results.extend(self.vertices(&outputs.captured));
        results.extend(self.pixels(outputs));
        Ok(Some(results))
    }

    fn vertices(&self, table: &[u32]) -> Results {
        let (stride, mut first) = (self.captured.iter().map(|own| own.1.rows).sum(), 0);
        let channel = |&(place, own): &(Place, Numeric)| {
            first += own.rows;
            let was = self.plan.captured.iter().find(|was| was.place == place)?;
            let words = columns(table, stride, first - own.rows, own.rows);
            Some((
                was.name.clone(),
                Channel { scalar: was.ty.scalar, width: own.rows, item: Item::Vertex, words, before: None },
            ))
        };
        self.captured.iter().filter_map(channel).collect()
    }

    fn pixels(&self, outputs: Outputs) -> Results {
        let (plan, last) = (self.plan, self.plan.last());
        if !matches!(last.stage, Stage::Fragment | Stage::Mesh) {
            return Results::new();
        }
        let writes_depth = last.uses_built_in(BuiltIn::FragDepth) || last.stage == Stage::Mesh;
        let mut results = run::depth_results(outputs.depths, last.has_op(&KILLS), writes_depth);
        for (name, location, first, ty) in &plan.colours {
            results.insert(name.clone(), run::colour_channel(&outputs.colours[location], *first, *ty));
        }
        results
    }
}
