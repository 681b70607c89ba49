//! The shaders that feed the first stage, and that carry on from the last.

use std::fmt::Write;
use std::rc::Rc;

use lunargoo_lang::{Scalar, Stage, Storage, Variable};

use super::declare;
use super::varyings::Varying;
use crate::interface;
use crate::program::Shader;
use crate::text::Editor;

/// It divides into points, lines, triangles, their forms with adjacency, and patches.
pub const VERTICES: u16 = 48;
pub const PATCH: u8 = 16;
/// Attributes: the number of the vertex, and a place for it that fills the target.
pub const NUMBER: &str = "lgv_vertex";
pub const CORNER: &str = "lgv_corner";
/// Uniforms: a row of `vec4` for each vertex, and the control point to copy out.
pub const DATA: &str = "lgv_data";
pub const POINT: &str = "lgv_point";
/// A uniform: the side of a point.
pub const SIZE: &str = "lgv_size";
/// An output of [`observer`].
pub const PATCH_NUMBER: &str = "lgv_patch";

/// The opening lines of another stage that can be linked with `shader`.
fn header(shader: &Shader) -> String {
    let mut text = format!("#version {}\n", shader.header.version);
    for editor in shader.texts.iter().map(|text| Editor::new(text)) {
        for line in editor.directives.iter().filter(|line| line.word(0) == "extension" && line.word(3) != "disable") {
            text.extend((line.word(1) != "all").then(|| format!("#extension {} : enable\n", line.word(1))));
        }
    }
    text + if shader.header.version.is_es() { "precision highp float; precision highp int;\n" } else { "" }
}

/// A stage that does nothing.
pub fn idle(shader: &Shader, stage: Stage) -> (Stage, String) {
    let body = if stage == Stage::Vertex { "gl_Position = vec4(0.0);" } else { "" };
    (stage, format!("{}void main() {{ {body} }}\n", header(shader)))
}

/// What a neighbour calls the variable.
fn mirrored_name(variable: &Variable) -> String {
    variable.block().map_or(variable.name.clone(), |block| format!("lgv{}", block.name()))
}

/// Declares the varyings of `shader` for `stage`, which is on their other side.
fn mirror(shader: &Shader, varyings: &[Varying], stage: Stage, storage: Storage) -> String {
    let mut variables: Vec<&Rc<Variable>> = varyings.iter().filter(|v| !v.is_built_in()).map(|v| &v.variable).collect();
    variables.dedup_by(|a, b| Rc::ptr_eq(a, b));
    let mut text = declare::structs(variables.iter().map(|variable| &variable.ty));
    let may_be_invariant = storage == Storage::Out || !shader.header.version.is_es();
    // If either side declares the built-ins again, both must.
    let redeclared = shader.declared().filter(|v| v.is_built_in() && v.is_redeclared);
    for block in redeclared.filter(|variable| variable.storage != storage).filter_map(|variable| variable.block()) {
        let start = match stage {
            Stage::Vertex => "out gl_PerVertex X;",
            Stage::TessellationControl => "out gl_PerVertex X gl_out[];",
            _ => "in gl_PerVertex X gl_in[];",
        };
        text.extend(
            (block.name() == "gl_PerVertex").then(|| start.replace('X', &declare::members(block, may_be_invariant))),
        );
    }
    for variable in variables {
        let ty = interface::type_for_vertex(variable, shader.stage());
        let vertices = if variable.is_per_vertex(shader.stage()) && stage != Stage::Vertex { "[]" } else { "" };
        let members = variable.block().map(|block| declare::members(block, may_be_invariant)).unwrap_or_default();
        _ = writeln!(
            text,
            "{}{} {} {members} {}{vertices}{};",
            declare::qualifiers(&variable.qualifiers, may_be_invariant),
            declare::storage(&shader.header, stage, storage),
            declare::name_of(ty),
            mirrored_name(variable),
            ty.dimensions()
        );
    }
    text
}

/// The varying as a place in a neighbour. `vertex` has the array of built-ins and an index, if there are several.
fn mirrored(varying: &Varying, vertex: Option<(&str, &str)>) -> String {
    let name = mirrored_name(&varying.variable);
    varying.under(&match (vertex.filter(|_| varying.is_per_vertex), varying.is_built_in()) {
        (Some((built_ins, index)), true) => format!("{built_ins}[{index}]"),
        (Some((_, index)), false) => format!("{name}[{index}]"),
        (None, true) if varying.is_per_vertex => String::new(),
        (None, _) => name,
    })
}

/// Whether it takes two entries of [`DATA`], for its high and its low 16 bits. A float could not hold all 32.
pub fn is_halved(scalar: Scalar) -> bool {
    matches!(scalar, Scalar::Int | Scalar::Uint)
}

/// The stages before `shader`. The last of them copies a row of [`DATA`] to `inputs`, a column from each entry.
pub fn feeders(shader: &Shader, inputs: &[Varying]) -> Vec<(Stage, String)> {
    let is_control = shader.stage() == Stage::TessellationEvaluation;
    let stage = if is_control { Stage::TessellationControl } else { Stage::Vertex };
    let (mut slots, mut body) = (0, String::new());
    for input in inputs {
        let lanes = &"xyzw"[..input.numeric.rows];
        let row = |slot: usize| format!("{DATA}[lgv_row + {slot}].{lanes}");
        let value = if is_halved(input.numeric.scalar) {
            let ty = &input.ty;
            format!("{ty}({}) * {ty}(65536) + {ty}({})", row(slots), row(slots + 1))
        } else {
            (slots..).take(input.numeric.columns).map(row).collect::<Vec<_>>().join(", ")
        };
        slots += input.numeric.columns + usize::from(is_halved(input.numeric.scalar));
        let once = if is_control && !input.is_per_vertex { "if (gl_InvocationID == 0) " } else { "" };
        let place = mirrored(input, is_control.then_some(("gl_out", "gl_InvocationID")));
        _ = writeln!(body, "{once}{place} = {}({value});", input.ty);
    }
    let attribute = declare::storage(&shader.header, Stage::Vertex, Storage::In);
    let (start, vertex, rest) = match shader.stage() {
        Stage::TessellationEvaluation => (
            format!("layout(vertices = {PATCH}) out;"),
            format!("gl_PrimitiveID * {PATCH} + gl_InvocationID"),
            "gl_TessLevelOuter[0] = 2.5; gl_TessLevelOuter[1] = 3.0; gl_TessLevelOuter[2] = 2.0;\n\
             gl_TessLevelOuter[3] = 3.5; gl_TessLevelInner[0] = 4.0; gl_TessLevelInner[1] = 2.75;"
                .to_owned(),
        ),
        own => (
            format!("{attribute} float {NUMBER}; {attribute} vec4 {CORNER}; uniform float {SIZE};"),
            format!("int({NUMBER})"),
            if own == Stage::Fragment {
                format!("gl_Position = {CORNER}; gl_PointSize = {SIZE};")
            } else {
                String::new()
            },
        ),
    };
    let text = format!(
        "{}{start}\nuniform vec4 {DATA}[{}];\n{}void main() {{\nint lgv_row = ({vertex}) * {slots};\n{body}{rest}\n}}\n",
        header(shader),
        slots.max(1) * usize::from(VERTICES),
        mirror(shader, inputs, stage, Storage::Out)
    );
    is_control.then(|| idle(shader, Stage::Vertex)).into_iter().chain([(stage, text)]).collect()
}

pub fn copy_name(index: usize) -> String {
    format!("lgv_copy{index}")
}

/// An evaluation shader that copies out `outputs` of the control shader, for the control point [`POINT`].
pub fn observer(shader: &Shader, outputs: &[Varying]) -> (Stage, String) {
    let stage = Stage::TessellationEvaluation;
    let mut text = header(shader) + &mirror(shader, outputs, stage, Storage::In);
    let mut body = format!("{PATCH_NUMBER} = gl_PrimitiveID;\n");
    for (index, output) in outputs.iter().enumerate() {
        _ = writeln!(text, "flat out {} {};", output.ty, copy_name(index));
        _ = writeln!(body, "{} = {};", copy_name(index), mirrored(output, Some(("gl_in", POINT))));
    }
    _ = writeln!(text, "layout(isolines, point_mode) in; uniform int {POINT}; flat out int {PATCH_NUMBER};");
    (stage, format!("{text}void main() {{\n{body}}}\n"))
}

/// The last stage before the rasteriser, with positions that are on the target. Random matrices would miss it.
pub fn on_target(shader: &Shader, text: &str) -> String {
    let mut editor = Editor::new(text);
    match shader.stage() {
        Stage::Vertex => {
            editor.append(&format!(
                "{} vec4 {CORNER}; uniform float {SIZE};",
                declare::storage(&shader.header, Stage::Vertex, Storage::In)
            ));
            editor.wrap_main("lgv_placed", "", &format!("gl_Position = {CORNER}; gl_PointSize = {SIZE};"));
        }
        // Each patch has a strip of its own.
        Stage::TessellationEvaluation => {
            let x = "(gl_TessCoord.x * 0.97 + float(gl_PrimitiveID)) / 1.5 - 0.99";
            editor.wrap_main(
                "lgv_placed",
                "",
                &format!("gl_Position = vec4({x}, gl_TessCoord.y * 1.9 - 0.95, 0.0, 1.0);"),
            );
        }
        // Each primitive has a square of its own, which its strips zigzag across.
        _ => {
            editor.prepend("void lgv_place();");
            editor.respell(|_, token| (token.text == "EmitVertex").then(|| "lgv_place".to_owned()));
            if editor.wrap_main("lgv_placed", "", "") {
                editor.append(
                    "int lgv_emitted = 0;\nvoid lgv_place() {\n\
                     ivec2 square = ivec2(gl_PrimitiveIDIn % 4, gl_PrimitiveIDIn / 4 % 4);\n\
                     vec2 within = vec2(lgv_emitted % 2, float(lgv_emitted / 2 % 3) * 0.5) * 0.93 + 0.03;\n\
                     gl_Position = vec4((vec2(square) + within) * 0.5 - 1.0, 0.0, 1.0);\n\
                     lgv_emitted++; EmitVertex();\n}",
                );
            }
        }
    }
    editor.finish()
}
