//! Makes ordinary variables of fixed-function state, so that it can be fed and read like any other.
//!
//! They get the names that a target with no fixed function gives them. External samplers become ordinary too.

use lunargoo_lang::{Scalar, Stage, Storage, Type, Variable, built_in};

use super::Editor;
use crate::program::Shader;
use crate::run::declare;

/// OpenGL promises this many lights and texture coordinates.
const UNITS: u32 = 8;

/// `feeds_fragments` says that no stage after it reads its outputs through `gl_in`.
pub fn ordinary(shader: &Shader, text: &str, feeds_fragments: bool) -> String {
    let is_replaced = |variable: &&Variable| {
        built_in::is_fixed_function(&variable.name) && (variable.storage != Storage::Out || feeds_fragments)
    };
    let mut variables: Vec<Variable> = shader.declared().filter(is_replaced).cloned().collect();
    let transforms = shader.mentions("ftransform");
    if variables.is_empty() && !transforms && !shader.mentions("samplerExternalOES") {
        return text.to_owned();
    }
    let operands = [
        ("gl_ModelViewProjectionMatrix", Type::Matrix { scalar: Scalar::Float, columns: 4, rows: 4 }, Storage::Uniform),
        ("gl_Vertex", Type::Vector(Scalar::Float, 4), Storage::In),
    ];
    for (name, ty, storage) in operands {
        if transforms && variables.iter().all(|variable| variable.name != name) {
            variables.push(Variable::new(name, ty, storage, Default::default()));
        }
    }
    let is_fragment = shader.stage() == Stage::Fragment;
    // What a vertex shader writes as the front colour, a fragment shader reads as the colour.
    let renamed =
        |name: &str| name.replacen("gl_", if is_fragment && name.ends_with("Color") { "gla_Front" } else { "gla_" }, 1);
    let mut editor = Editor::new(text);
    let structs = declare::structs(variables.iter().map(|variable| &variable.ty));
    let mut lines = structs.replace("gl_", "gla_");
    for variable in &variables {
        let is_named = |index: &usize| editor.at(*index) == variable.name;
        let again =
            (1..editor.code.len()).filter(is_named).find(|index| matches!(editor.at(index - 1), "vec4" | "float"));
        match again {
            Some(index) if editor.at(index + 1) == "[" => {
                editor.replace(
                    editor.code[index + 1].end()..editor.code[editor.closing(index + 1)].start,
                    UNITS.to_string(),
                );
            }
            Some(_) => {}
            None => {
                let storage = declare::storage(&shader.header, shader.stage(), variable.storage);
                let ty = declare::name_of(&variable.ty).replace("gl_", "gla_");
                let length = if variable.ty.element().is_some() { format!("[{UNITS}]") } else { String::new() };
                lines += &format!("{storage} {ty} {}{length};\n", renamed(&variable.name));
            }
        }
    }
    if transforms {
        lines += "#define lgv_transform() (gla_ModelViewProjectionMatrix * gla_Vertex)";
    }
    // OpenGL clamps a vertex's colours as they leave.
    let colours =
        variables.iter().filter(|variable| variable.storage == Storage::Out && variable.name.ends_with("Color"));
    let clamps =
        String::from_iter(colours.map(|colour| format!("{0} = clamp({0}, 0.0, 1.0); ", renamed(&colour.name))));
    let (leaving, wrapper) = match shader.stage() {
        _ if clamps.is_empty() => ("", String::new()),
        Stage::Geometry => {
            lines += &format!("\n#define lgv_clamped() ({}EmitVertex())", clamps.replace(';', ","));
            ("EmitVertex", String::new())
        }
        _ => ("main", format!("\nvoid main() {{ lgv_clamped(); {clamps}}}\n")),
    };
    editor.prepend(&lines);
    let has_name = |variable: &Variable, word: &str| variable.name == word || declare::name_of(&variable.ty) == word;
    editor.respell(|before, token| match token.text {
        word if word == leaving => Some("lgv_clamped".to_owned()),
        "ftransform" => Some("lgv_transform".to_owned()),
        "samplerExternalOES" => Some("sampler2D".to_owned()),
        word if word.starts_with("gl_") && before != "." => {
            variables.iter().any(|variable| has_name(variable, word)).then(|| renamed(word))
        }
        _ => None,
    });
    editor.finish() + &wrapper
}
