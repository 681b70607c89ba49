//! What both sides are run with: the layout, the neighbours and the inputs, which come from the original alone.

use std::collections::BTreeMap;

use bytemuck::cast_slice;
use lunargoo_gl::Numeric;
use lunargoo_lang::{Scalar, Stage};
use lunargoo_vulkan::{Drawing, Inputs, PrimitiveTopology as Topology, Resource, Scene, Work};
use spirv::{BuiltIn, Decoration, ExecutionMode, Op, StorageClass};

use super::constants::Constants;
use super::hints::{self, Draw};
use super::memory::{Field, widened};
use super::module::Module;
use super::neighbours::{self, GROUPS, Neighbours, Slots};
use super::payload::words;
use super::resources::{self, Resources, widest};
use super::varyings::{self, Place, Varying};
use super::{Trouble, probe, rays, unfit};
use crate::Settings;
use crate::bounds::Bounds;
use crate::run::{self, Item, SIDE, VERTICES};
use crate::special::Hints;
use crate::text::probe::loop_limit;
use crate::trial::{self, Trial};

pub struct Plan<'p> {
    pub original: &'p [Module],
    pub resources: Resources,
    pub constants: Constants,
    pub hints: Hints,
    pub slots: Slots,
    pub neighbours: Neighbours,
    pub work: Work,
    /// Of a vertex shader that comes first, by location.
    attributes: BTreeMap<u32, Vec<Varying>>,
    /// Of the last stage before the rasteriser, if transform feedback can have them.
    pub captured: Vec<Varying>,
    /// Each with its name, location, first component and type.
    pub colours: Vec<(String, u32, usize, Numeric)>,
    has_small_integers: bool,
    needs_aim: bool,
}

/// The last stage before the rasteriser, unless that is one whose outputs transform feedback cannot have.
pub fn placer(modules: &[Module]) -> Option<usize> {
    let last = modules.iter().rposition(|module| module.stage != Stage::Fragment)?;
    matches!(modules[last].stage, Stage::Vertex | Stage::TessellationEvaluation | Stage::Geometry).then_some(last)
}

fn topology(modules: &[Module]) -> Topology {
    let find = |stage| modules.iter().find(|module| module.stage == stage);
    let taken = [
        (ExecutionMode::InputPoints, Topology::POINT_LIST),
        (ExecutionMode::InputLines, Topology::LINE_LIST),
        (ExecutionMode::InputLinesAdjacency, Topology::LINE_LIST_WITH_ADJACENCY),
        (ExecutionMode::InputTrianglesAdjacency, Topology::TRIANGLE_LIST_WITH_ADJACENCY),
    ];
    match (find(Stage::Geometry), find(Stage::Fragment)) {
        _ if neighbours::patch_vertices(modules) > 0 => Topology::PATCH_LIST,
        (Some(module), _) => {
            taken.iter().find(|row| module.mode(row.0).is_some()).map_or(Topology::TRIANGLE_LIST, |row| row.1)
        }
        (_, Some(module)) if module.uses_built_in(BuiltIn::PointCoord) => Topology::POINT_LIST,
        _ => Topology::TRIANGLE_LIST,
    }
}

impl<'p> Plan<'p> {
    /// `others` only say which of the descriptors that the original declares in vain must be there all the same.
    pub fn new(original: &'p [Module], others: &[&Module], settings: &Settings) -> Result<Self, Trouble> {
        let (first, last, mut bounds) = (&original[0], &original[original.len() - 1], Bounds::default());
        let slots_of = |module: &Module| {
            let used = module.variables().filter(|variable| module.is_used(variable.id));
            Vec::from_iter(used.filter_map(|variable| Some(resources::declared(module, variable).ok()??.0.slot)))
        };
        let wanted = Vec::from_iter(others.iter().flat_map(|module| slots_of(module)));
        let resources = Resources::of(original, |slot| wanted.contains(&slot), settings, &mut bounds)?;
        let slots =
            Slots::from(resources.descriptors.range(..(1, 0)).last().map_or(0, |(slot, _)| slot.1.saturating_add(1)));
        let inputs = varyings::of(first, StorageClass::Input)?;
        inputs
            .iter()
            .for_each(|input| _ = bounds.add(&settings.ranges, std::slice::from_ref(&input.name), &input.name, None));
        let mut attributes = BTreeMap::<_, Vec<_>>::new();
        for input in inputs.iter().filter(|_| first.stage == Stage::Vertex) {
            if let Place::Location(location, _) = input.place {
                attributes.entry(location).or_default().push(input.clone());
            }
        }
        let mut captured =
            placer(original).map_or(Ok(Vec::new()), |at| varyings::of(&original[at], StorageClass::Output))?;
        // What goes to the fragment stage shows in its pixels.
        captured.retain(|output| output.is_used && (output.is_built_in() || last.stage != Stage::Fragment));
        let mut colours = colours_of(last)?;
        let (neighbours, work) = match first.stage {
            Stage::Compute => (Neighbours::default(), Work::Compute),
            stage if stage.is_ray_tracing() => {
                rays::pipeline(original, slots).map(|(neighbours, table)| (neighbours, Work::Rays(table)))?
            }
            _ => {
                let neighbours = Neighbours::of_graphics(original, slots)?;
                let drawn = (0..).zip(neighbours.colours.clone());
                colours.extend(drawn.map(|(location, name)| (name, location, 0, Numeric::vector(Scalar::Float, 4))));
                let target = |scalar| (widest(scalar), [run::cleared(scalar); 4]);
                let how = Drawing {
                    topology: topology(original),
                    patch_vertices: neighbours::patch_vertices(original),
                    attributes: attributes
                        .iter()
                        .map(|(&location, all)| (location, widest(all[0].ty.scalar)))
                        .collect(),
                    colours: colours.iter().map(|&(_, location, _, ty)| (location, target(ty.scalar))).collect(),
                    attachments: resources.attachments(),
                    side: SIDE.into(),
                    ..Drawing::default()
                };
                (neighbours, Work::Drawing(how))
            }
        };
        let is_placed = last.stage == Stage::Fragment && original.len() > 1;
        let has_rays = original.iter().any(|module| module.has_op(&[Op::RayQueryInitializeKHR]));
        let needs_aim = is_placed || has_rays || first.stage.is_only_in_vulkan();
        let has_small_integers = resources.is_unguarded || first.stage.is_only_in_vulkan();
        let fed = neighbours.fed.iter().filter(|_| !first.stage.is_ray_tracing() || rays::reads_payload(first));
        let types = Vec::from_iter(inputs.iter().map(|it| it.ty).chain(fed.map(|it| it.ty)));
        let hints = hints::of(original, &resources, &types, !has_small_integers, bounds);
        let constants = Constants::of(original);
        Ok(Self {
            original,
            resources,
            constants,
            hints,
            slots,
            neighbours,
            work,
            attributes,
            captured,
            colours,
            has_small_integers,
            needs_aim,
        })
    }

    pub fn last(&self) -> &Module {
        &self.original[self.original.len() - 1]
    }

    fn draw(&self, trial: Trial) -> Draw<'_> {
        Draw { trial, hints: &self.hints, has_small_integers: self.has_small_integers, needs_aim: self.needs_aim }
    }

    /// Whether each fragment's inputs are those of one row, which interpolation would blur.
    fn draws_tiles(&self, trial: Trial) -> bool {
        let has_triangles = matches!(&self.work, Work::Drawing(how) if how.topology == Topology::TRIANGLE_LIST);
        self.neighbours.has_positions && !self.neighbours.fed.is_empty() && has_triangles && trial.draws_points()
    }

    /// For each row of the table: the element that its values are drawn as, and its position if it has one.
    fn rows(&self, trial: Trial) -> Vec<(usize, Option<[f32; 4]>)> {
        // Depths run from 0, and not from -w.
        let placed = |[x, y, z, w]: [f32; 4]| Some([x, y, 0.5 * (z + w), w]);
        if self.draws_tiles(trial) {
            run::tile_corners().into_iter().enumerate().map(|(vertex, place)| (vertex / 6, placed(place))).collect()
        } else if self.neighbours.has_positions {
            run::corners().into_iter().take(usize::from(VERTICES / 2)).map(placed).enumerate().collect()
        } else {
            let count = if matches!(self.work, Work::Rays(_)) { rays::SIDE * rays::SIDE } else { VERTICES.into() };
            (0..count as usize).map(|row| (row, None)).collect()
        }
    }

    pub fn inputs(&self, trial: Trial) -> Inputs {
        let (draw, rows, mut table) = (self.draw(trial), self.rows(trial), Vec::new());
        let has_boxes =
            !matches!(self.work, Work::Rays(_)) || self.original.iter().any(|own| own.stage == Stage::Intersection);
        let mut inputs = self.resources.inputs(draw, Scene { first_record: 0, has_boxes });
        let streams = Vec::from_iter(self.neighbours.fed.iter().map(|own| (own.ty, draw.stream(&own.name, own.ty))));
        for &(element, position) in &rows {
            for (ty, stream) in &streams {
                (0..ty.rows).for_each(|lane| trial::encode(ty.scalar, stream.number(element, lane), &mut table));
            }
            table.extend(position.into_iter().flatten().map(f32::to_bits));
        }
        inputs.vertices = vec![[0; 4]; usize::from(VERTICES) * self.attributes.len()];
        for (index, input) in
            self.attributes.values().enumerate().flat_map(|(at, all)| all.iter().map(move |it| (at, it)))
        {
            let (stream, first) = (draw.stream(&input.name, input.ty), input.place.component());
            for (vertex, words) in inputs.vertices.iter_mut().skip(index).step_by(self.attributes.len()).enumerate() {
                let mut own = Vec::new();
                (0..input.ty.rows)
                    .for_each(|lane| trial::encode(input.ty.scalar, stream.number(vertex, lane), &mut own));
                words[first..][..own.len()].copy_from_slice(&own);
            }
        }
        let mut seen = vec![run::cleared(Scalar::Float); 1 + self.neighbours.seen_rows * words(&self.neighbours.seen)];
        let mut watch = vec![0; probe::WATCH_WORDS];
        (seen[0], watch[0]) = (0, loop_limit(trial));
        for (slot, words) in [(self.slots.table, table), (self.slots.seen, seen), (self.slots.watch, watch)] {
            inputs.resources.insert(slot, vec![Resource::Buffer(inputs.buffers.len())]);
            inputs.buffers.push(cast_slice(&words).to_vec().into());
        }
        inputs.resources.insert(self.slots.scene, vec![Resource::Scene(rays::OWN_SCENE)]);
        let has_mesh = self.neighbours.modules.iter().any(|own| own.stage == Stage::Mesh);
        inputs.counts = match self.original[0].stage {
            Stage::Compute => [2, 1 + (trial.seed % 2) as u32, 1],
            Stage::Mesh if !self.neighbours.fed.is_empty() => [2, 1, 1],
            Stage::Task | Stage::Mesh => [GROUPS, 1, 1],
            Stage::Fragment if has_mesh => [rows.len() as u32 / 3, 1, 1],
            stage if stage.is_ray_tracing() => [rays::SIDE, rays::SIDE, 1],
            Stage::Vertex if self.original.len() == 1 => [VERTICES.into(), 2, (trial.seed % 3) as u32],
            _ => [rows.len() as u32, 1, 0],
        };
        inputs
    }

    /// Those of the pixel or vertex `index`, where it has its own, and the uniforms that are no arrays.
    pub fn inputs_at(&self, trial: Trial, item: Item, index: usize) -> Option<String> {
        let draw = self.draw(trial);
        let shown = |name: &str, ty: Numeric, element| {
            run::shown_input(name, Numeric { scalar: widened(ty.scalar), ..ty }, draw.stream(name, ty), element)
        };
        let mut all = Vec::new();
        match item {
            Item::Pixel if self.draws_tiles(trial) => {
                all.extend(self.neighbours.fed.iter().map(|own| shown(&own.name, own.ty, run::tile_of(index))));
            }
            Item::Vertex if placer(self.original) == Some(0) => {
                all.extend(
                    self.attributes
                        .values()
                        .flatten()
                        .map(|own| shown(&own.name, own.ty, index % usize::from(VERTICES))),
                );
            }
            _ => {}
        }
        let is_shown = |field: &&Field| field.is_plain() && !(field.is_transform && draw.has_mild_transforms());
        all.extend(self.resources.fields().filter(is_shown).map(|field| shown(&field.path, field.ty, 0)));
        run::listed(all)
    }
}

fn colours_of(module: &Module) -> Result<Vec<(String, u32, usize, Numeric)>, Trouble> {
    let mut colours = Vec::new();
    for output in varyings::of(module, StorageClass::Output)?.into_iter().filter(|_| module.stage == Stage::Fragment) {
        if output.decoration(module, Decoration::Index).is_some_and(|index| index != 0) {
            return unfit(format!("`{}` goes only to the blender, and cannot be read back", output.name));
        }
        if let (Place::Location(location, component), true) = (output.place, output.is_used) {
            colours.push((output.name, location, component as usize, output.ty));
        }
    }
    Ok(colours)
}
