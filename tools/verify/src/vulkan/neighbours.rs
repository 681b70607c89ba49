//! The shaders that feed the first stage of a graphics pipeline, and that carry on from the last.
//!
//! They are made from the original alone, and both sides get the same.

use std::fmt::Write;

use lunargoo_gl::Numeric;
use lunargoo_lang::{Scalar, Stage};
use lunargoo_vulkan::Slot;
use spirv::{BuiltIn, Decoration, ExecutionMode, StorageClass};

use super::edit::Editor;
use super::module::{Module, Type};
use super::payload::{Column, Payload, loading, spelled, storing, words};
use super::varyings::{self, Place, Varying};
use super::{Trouble, unfit};
use crate::run::{PATCH, SPRITE, VERTICES};

/// Either tessellation stage may state one of each group. The first of each is what it gets if neither does.
pub const TESSELLATION_MODES: [&[ExecutionMode]; 3] = [
    &[ExecutionMode::Isolines, ExecutionMode::Triangles, ExecutionMode::Quads],
    &[ExecutionMode::SpacingEqual, ExecutionMode::SpacingFractionalEven, ExecutionMode::SpacingFractionalOdd],
    &[ExecutionMode::VertexOrderCcw, ExecutionMode::VertexOrderCw],
];
/// Of a task or a mesh shader.
pub const GROUPS: u32 = 4;
/// The colour targets that show a mesh's own outputs. One more shows its built-ins.
const MESH_TARGETS: usize = 7;

const VEC4: Numeric = Numeric::vector(Scalar::Float, 4);

/// The harness's own descriptors, which lie in set 0 after all others.
#[derive(Clone, Copy)]
pub struct Slots {
    pub table: Slot,
    pub seen: Slot,
    pub watch: Slot,
    pub scene: Slot,
}

#[derive(Default)]
pub struct Neighbours {
    pub modules: Vec<Module>,
    /// What each row of the table has.
    pub fed: Vec<Column>,
    /// It is that of a fragment shader, and each of its rows ends with a position.
    pub has_positions: bool,
    /// What each row that they write has. The rows start after one word, which may count them.
    pub seen: Vec<Column>,
    pub seen_rows: usize,
    /// What the fragment shader after a mesh shader writes, by location.
    pub colours: Vec<String>,
}

impl Slots {
    pub fn from(first: u32) -> Self {
        let [table, seen, watch, scene] = [0, 1, 2, 3].map(|offset| (0, first.saturating_add(offset)));
        Self { table, seen, watch, scene }
    }
}

/// How many vertices a patch has as it is drawn.
pub fn patch_vertices(modules: &[Module]) -> u32 {
    let find = |stage| modules.iter().find(|module| module.stage == stage);
    let Some(module) = find(Stage::TessellationControl).or(find(Stage::TessellationEvaluation)) else { return 0 };
    let inputs = varyings::of(module, StorageClass::Input).unwrap_or_default();
    // GLSL's arrays have room for the largest patch, and those of HLSL for just the one that it takes.
    let stated = inputs.iter().filter(|input| input.is_arrayed).find_map(|input| match module.ty(input.variable.ty) {
        Type::Array(_, Some(length @ 1..32)) => Some(length as u32),
        _ => None,
    });
    stated.unwrap_or(module.mode(ExecutionMode::OutputVertices).unwrap_or(0).max(PATCH.into()))
}

/// Gives a neighbour for tessellation what the `original` stages say of the patch, unless `own` says it.
pub fn with_tessellation_modes(neighbour: &Module, original: &[Module], own: &[Module]) -> Module {
    let mut editor = Editor::new(neighbour);
    if matches!(neighbour.stage, Stage::TessellationControl | Stage::TessellationEvaluation) {
        editor.drop_modes(&TESSELLATION_MODES.concat());
        let is_tessellation =
            |it: &&Module| matches!(it.stage, Stage::TessellationControl | Stage::TessellationEvaluation);
        for group in TESSELLATION_MODES {
            let stated = |modules: &[Module]| {
                group
                    .iter()
                    .copied()
                    .find(|&mode| modules.iter().filter(is_tessellation).any(|it| it.mode(mode).is_some()))
            };
            if stated(own).is_none() {
                editor.add_mode(stated(original).unwrap_or(group[0]));
            }
        }
    }
    editor.finish()
}

/// Declares `varyings` as a neighbour sees them, and gives their places. `vertex` has the array of built-ins and an index.
fn mirror(varyings: &[Varying], storage: &str, vertex: Option<(&str, &str)>) -> (String, Vec<Column>) {
    let (mut text, mut columns) = (String::new(), Vec::new());
    for (number, varying) in varyings.iter().enumerate() {
        let is_of_patch = varying.has(Decoration::Patch)
            || matches!(varying.place, Place::BuiltIn(BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner, _));
        let vertex = vertex.filter(|_| !is_of_patch);
        let place = match varying.place {
            Place::BuiltIn(..) => {
                vertex.map_or(String::new(), |(all, index)| format!("{all}[{index}].")) + &varying.place.to_string()
            }
            Place::Location(location, component) => {
                let is_interpolated = storage == "in" && vertex.is_none() && !is_of_patch;
                let qualifier = match () {
                    () if is_of_patch => "patch",
                    () if varying.has(Decoration::PerPrimitiveEXT) && is_interpolated => "perprimitiveEXT flat",
                    () if varying.has(Decoration::PerPrimitiveEXT) => "perprimitiveEXT",
                    () if is_interpolated && varying.ty.scalar.is_integer() => "flat",
                    () => "",
                };
                let (ty, array) = (spelled(varying.ty), vertex.map_or("", |_| "[]"));
                _ = writeln!(
                    text,
                    "layout(location = {location}, component = {component}) {qualifier} {storage} {ty} v{number}{array};"
                );
                let index = vertex.map(|own| if varying.has(Decoration::PerPrimitiveEXT) { "0" } else { own.1 });
                index.map_or(format!("v{number}"), |index| format!("v{number}[{index}]"))
            }
        };
        columns.push(Column { name: varying.name.clone(), ty: varying.ty, place });
    }
    (text, columns)
}

impl Neighbours {
    pub fn of_graphics(original: &[Module], slots: Slots) -> Result<Self, Trouble> {
        let (mut all, first, last) = (Self::default(), &original[0], &original[original.len() - 1]);
        let has = |stage| original.iter().any(|module| module.stage == stage);
        let has_gap = |before, after| has(after) && !has(before) && first.stage < after;
        if has_gap(Stage::TessellationControl, Stage::TessellationEvaluation)
            || (has(Stage::TessellationControl)
                && !has(Stage::TessellationEvaluation)
                && last.stage != Stage::TessellationControl)
            || (has(Stage::Task) && !has(Stage::Mesh) && last.stage != Stage::Task)
            || (first.stage < Stage::Task && (has(Stage::Task) || has(Stage::Mesh)))
        {
            return unfit("these stages do not make a pipeline");
        }
        all.feed(first, patch_vertices(original), slots)?;
        match last.stage {
            Stage::TessellationControl => all.watch_patches(last, patch_vertices(original), slots)?,
            Stage::Task => all.watch_tasks(last, slots)?,
            Stage::Mesh => all.watch_mesh(last, slots)?,
            _ => {}
        }
        Ok(all)
    }

    /// `body` may use `table` and `seen`.
    pub fn add(&mut self, stage: Stage, slots: Slots, declarations: &str, body: &str) -> Result<usize, Trouble> {
        let extension = match stage {
            _ if stage.is_ray_tracing() => "#extension GL_EXT_ray_tracing : require",
            Stage::Task | Stage::Mesh | Stage::Fragment => "#extension GL_EXT_mesh_shader : require",
            _ => "",
        };
        let text = format!(
            "#version 460\n{extension}\nlayout(binding = {}) readonly buffer Table {{ uint table[]; }};\n\
             layout(binding = {}) buffer Seen {{ uint seen[]; }};\n{declarations}\nvoid main() {{\n{body}\n}}\n",
            slots.table.1, slots.seen.1
        );
        let module = Module::of_glsl(stage, &[&text]).or_else(|(Trouble::Refused(why) | Trouble::Unfit(why))| {
            unfit(format!("no neighbour could be made for it: {why}"))
        })?;
        self.modules.push(module);
        Ok(self.modules.len() - 1)
    }

    fn feed(&mut self, first: &Module, patch: u32, slots: Slots) -> Result<(), Trouble> {
        let inputs = varyings::of(first, StorageClass::Input)?;
        self.has_positions = first.stage == Stage::Fragment;
        let is_after_mesh = inputs.iter().any(|input| input.has(Decoration::PerPrimitiveEXT));
        let (stage, vertex) = match first.stage {
            Stage::TessellationEvaluation => (Stage::TessellationControl, Some(("gl_out", "gl_InvocationID"))),
            Stage::Fragment if is_after_mesh => (Stage::Mesh, Some(("gl_MeshVerticesEXT", "i"))),
            Stage::TessellationControl | Stage::Geometry | Stage::Fragment => (Stage::Vertex, None),
            Stage::Mesh => return self.feed_mesh(first, slots),
            _ => return Ok(()),
        };
        let (declarations, fed) = mirror(&inputs, "out", vertex);
        let place = vertex.map_or("gl_Position".to_owned(), |(all, index)| format!("{all}[{index}].gl_Position"));
        let position = self.has_positions.then_some(Column { name: String::new(), ty: VEC4, place });
        let (stride, mut loads) = (words(&fed) + 4 * position.iter().count(), loading(fed.iter().chain(&position)));
        let (layout, body) = match stage {
            Stage::TessellationControl => {
                self.add(Stage::Vertex, slots, "", "")?;
                for (_, column) in inputs.iter().zip(&fed).filter(|pair| !pair.0.is_arrayed) {
                    let start = format!("{} = ", column.place);
                    loads = loads.replace(&start, &format!("if (gl_InvocationID == 0) {start}"));
                }
                let body = format!(
                    "int row = (gl_PrimitiveID * {patch} + gl_InvocationID) * {stride};\n{loads}\
                     gl_TessLevelOuter = float[](2.5, 3.0, 2.0, 3.5); gl_TessLevelInner = float[](4.0, 2.75);"
                );
                (format!("layout(vertices = {patch}) out;"), body)
            }
            Stage::Mesh => (
                "layout(local_size_x = 1) in; layout(triangles, max_vertices = 3, max_primitives = 1) out;".to_owned(),
                format!(
                    "SetMeshOutputsEXT(3, 1); gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);\n\
                     gl_MeshPrimitivesEXT[0].gl_PrimitiveID = int(gl_WorkGroupID.x);\n\
                     for (uint i = 0; i < 3; i++) {{ uint row = (gl_WorkGroupID.x * 3 + i) * {stride};\n{loads}}}"
                ),
            ),
            _ if self.has_positions => {
                (String::new(), format!("int row = gl_VertexIndex * {stride};\n{loads}gl_PointSize = {SPRITE}.0;"))
            }
            _ => (String::new(), format!("int row = gl_VertexIndex * {stride};\n{loads}")),
        };
        self.fed = fed;
        self.add(stage, slots, &format!("{layout}\n{declarations}"), &body).map(drop)
    }

    fn feed_mesh(&mut self, mesh: &Module, slots: Slots) -> Result<(), Trouble> {
        let payload = Payload::of(mesh, StorageClass::TaskPayloadWorkgroupEXT, "payload")?;
        if !payload.columns.is_empty() {
            let body = format!(
                "uint row = gl_WorkGroupID.x * {};\n{}EmitMeshTasksEXT({GROUPS}, 1, 1);",
                words(&payload.columns),
                loading(&payload.columns)
            );
            self.add(Stage::Task, slots, &payload.declaration("taskPayloadSharedEXT"), &body)?;
        }
        self.fed = payload.columns;
        Ok(())
    }

    /// An evaluation shader that copies out each control point.
    fn watch_patches(&mut self, control: &Module, patch: u32, slots: Slots) -> Result<(), Trouble> {
        let mut outputs = varyings::of(control, StorageClass::Output)?;
        outputs.retain(|output| output.is_used);
        let points = control.mode(ExecutionMode::OutputVertices).unwrap_or(1);
        let (declarations, seen) = mirror(&outputs, "in", Some(("gl_in", "i")));
        let body = format!(
            "for (int i = 0; i < {points}; i++) {{ int row = 1 + (gl_PrimitiveID * {points} + i) * {};\n{}}}",
            words(&seen),
            storing(&seen)
        );
        (self.seen, self.seen_rows) = (seen, (u32::from(VERTICES) / patch * points) as usize);
        self.add(Stage::TessellationEvaluation, slots, &format!("layout(isolines) in;\n{declarations}"), &body)
            .map(drop)
    }

    /// A mesh shader whose first work group copies out the payload.
    fn watch_tasks(&mut self, task: &Module, slots: Slots) -> Result<(), Trouble> {
        let payload = Payload::of(task, StorageClass::TaskPayloadWorkgroupEXT, "payload")?;
        let (name, place) = ("the count of mesh tasks".to_owned(), "gl_NumWorkGroups".to_owned());
        let count = Column { name, ty: Numeric::vector(Scalar::Uint, 3), place };
        (self.seen, self.seen_rows) = ([&[count], &payload.columns[..]].concat(), GROUPS as usize);
        let body = format!(
            "SetMeshOutputsEXT(0, 0);\nif (gl_WorkGroupID == uvec3(0)) {{ uint row = 1 + atomicAdd(seen[0], 1) * {};\n{}}}",
            words(&self.seen),
            storing(&self.seen)
        );
        let layout = "layout(triangles, max_vertices = 3, max_primitives = 1) out;\n";
        self.add(Stage::Mesh, slots, &(layout.to_owned() + &payload.declaration("taskPayloadSharedEXT")), &body)
            .map(drop)
    }

    /// A fragment shader that draws each output. Where there are too many, a target has the sum of several.
    fn watch_mesh(&mut self, mesh: &Module, slots: Slots) -> Result<(), Trouble> {
        let mut outputs = varyings::of(mesh, StorageClass::Output)?;
        let has_number = outputs.iter().any(|output| matches!(output.place, Place::BuiltIn(BuiltIn::PrimitiveId, _)));
        outputs.retain(|output| output.is_used && !output.is_built_in());
        let (mut declarations, columns) = mirror(&outputs, "in", None);
        let number = if has_number { "gl_PrimitiveID" } else { "0" };
        let mut targets =
            vec![("the primitive".to_owned(), format!("vec4(gl_FrontFacing, {number}, gl_FragCoord.w, 0)"))];
        for group in columns.chunks(columns.len().div_ceil(MESH_TARGETS).max(1)) {
            let padded = |own: &Column| format!("vec4({}{})", own.place, ", 0".repeat(4 - own.ty.rows));
            let names = Vec::from_iter(group.iter().map(|own| own.name.as_str()));
            targets.push((names.join(" + "), Vec::from_iter(group.iter().map(padded)).join(" + ")));
        }
        let mut body = String::new();
        for (location, (name, value)) in targets.into_iter().enumerate() {
            _ = writeln!(declarations, "layout(location = {location}) out vec4 colour{location};");
            _ = writeln!(body, "colour{location} = {value};");
            self.colours.push(name);
        }
        self.add(Stage::Fragment, slots, &declarations, &body).map(drop)
    }
}
