//! The inputs and outputs of a stage, one scalar, vector or matrix at a time.

use std::rc::Rc;

use lunargoo_gl::Numeric;
use lunargoo_lang::{Stage, Storage, Type, Variable, built_in};

use super::{Failure, declare, numeric};
use crate::bounds::Bounds;
use crate::interface::{self, Interface, Role};
use crate::program::Shader;
use crate::text::Editor;

/// OpenGL promises this many colour targets, and this many clip distances.
const PROMISED: u32 = 8;

#[derive(Clone)]
pub struct Varying {
    pub variable: Rc<Variable>,
    pub is_per_vertex: bool,
    /// What comes after the variable's name and its vertex, such as `.lights[1]`.
    pub suffix: String,
    pub ty: Type,
    pub numeric: Numeric,
}

impl Varying {
    /// Its name for the driver.
    pub fn name(&self) -> String {
        let is_named_block = self.variable.block().is_some() && !self.variable.name.is_empty();
        self.under(if is_named_block { interface::root_path(&self.variable) } else { &self.variable.name })
    }

    /// Its name on both sides.
    pub fn shared_name(&self, interface: &Interface, role: Role) -> String {
        let (path, indices) = interface::split(&self.under(interface::root_path(&self.variable)));
        let shared = interface.shared(role, &path);
        if let Some(element) = interface.entry(role, &path).and_then(|entry| entry.original_element) {
            return format!("{shared}[{element}]");
        }
        match interface.entry(role, &path).filter(|_| !indices.is_empty()) {
            Some(entry) => format!("{shared}[{}]", entry.element(&indices)),
            None if indices.is_empty() => shared.to_owned(),
            None => self.name(),
        }
    }

    /// As a place in a shader that calls its variable `root`.
    pub fn under(&self, root: &str) -> String {
        format!("{root}{}", self.suffix).trim_start_matches('.').to_owned()
    }

    pub fn is_built_in(&self) -> bool {
        self.variable.is_built_in()
    }
}

/// Those that its code names. Of the built-in inputs, only those that the stage before must write.
pub fn of(shader: &Shader, storage: Storage) -> Result<Vec<Varying>, Failure> {
    let mut varyings = Vec::new();
    let is_passed = |variable: &&Rc<Variable>| {
        let is_written_before = matches!(variable.name.as_str(), "gl_in" | "gl_ClipDistance" | "gl_CullDistance");
        storage != Storage::In || !variable.is_built_in() || is_written_before
    };
    for variable in shader.used(storage).filter(is_passed) {
        let reach = |suffix: &str, length| {
            let name = if suffix.is_empty() { &variable.name } else { suffix.trim_start_matches('.') };
            if built_in::is_reserved(name) { built_in_length(shader, name, length) } else { length }
        };
        let is_named = |suffix: &str| interface::split(suffix).0.split('.').skip(1).all(|name| shader.mentions(name));
        let leaves = interface::leaves(interface::type_for_vertex(variable, shader.stage()), String::new(), &reach);
        for (suffix, ty) in leaves.into_iter().filter(|leaf| !variable.is_built_in() || is_named(&leaf.0)) {
            let numeric = numeric(ty).ok_or_else(|| Failure::Other(format!("a {ty} cannot be passed or read back")))?;
            let is_per_vertex = variable.is_per_vertex(shader.stage());
            varyings.push(Varying { variable: Rc::clone(variable), is_per_vertex, suffix, ty: ty.clone(), numeric });
        }
    }
    Ok(varyings)
}

/// A built-in array may be longer for glslang than for the driver, which goes by the highest index in the text.
fn built_in_length(shader: &Shader, name: &str, length: u32) -> u32 {
    let mut reach = 0;
    for editor in shader.texts.iter().map(|text| Editor::new(text)) {
        for tokens in editor.runs().flat_map(|run| run.windows(4)).filter(|tokens| tokens[0].text == name) {
            let literal = tokens[2].text.parse::<u32>().ok().filter(|_| tokens[1].text == "[" && tokens[3].text == "]");
            reach = reach.max(literal.map_or(if tokens[2].text == "]" { 0 } else { PROMISED }, |index| index + 1));
        }
    }
    if length == 0 { reach } else { reach.min(length) }
}

/// Statements that give every output of the shader the float `value`.
pub fn setting_outputs(shader: &Shader) -> impl Fn(&str) -> String + use<> {
    let (outputs, stage) = (of(shader, Storage::Out).unwrap_or_default(), shader.stage());
    move |value| {
        let statement = |output: &Varying| {
            let (name, value) = (&output.variable.name, declare::filled(&output.ty, value));
            match stage {
                _ if output.is_per_vertex => {
                    format!("{} = {value};\n", output.under(&format!("{name}[gl_InvocationID]")))
                }
                Stage::TessellationControl => format!("if (gl_InvocationID == 0) {} = {value};\n", output.under(name)),
                _ => format!("{} = {value};\n", output.under(name)),
            }
        };
        outputs.iter().filter(|output| output.variable.name != "gl_SampleMask").map(statement).collect()
    }
}

/// A unit of a fragment shader, which then draws only where its inputs lie within their bounds.
pub fn discarding_out_of_range(shader: &Shader, text: &str, bounds: &Bounds) -> String {
    let mut tests = String::new();
    for input in of(shader, Storage::In).unwrap_or_default() {
        let Some((low, high)) = bounds.of(&input.under(interface::root_path(&input.variable))).at(0) else { continue };
        let Numeric { columns, rows, .. } = input.numeric;
        let index = |count: usize, at: usize| if count > 1 { format!("[{at}]") } else { String::new() };
        for at in 0..columns * rows {
            let (whole, column, row) =
                (input.under(&input.variable.name), index(columns, at / rows), index(rows, at % rows));
            let value = format!("float({whole}{column}{row})");
            tests += &format!("if (!({value} >= {low:e} && {value} <= {high:e})) discard;\n");
        }
    }
    let mut editor = Editor::new(text);
    editor.wrap_main("lgv_bounded", &tests, "");
    editor.finish()
}
