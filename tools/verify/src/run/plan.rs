//! Links the programs that, between them, show every output of one side.

use lunargoo_gl::{self as gl, Gl, Numeric};
use lunargoo_lang::{LayoutName, Stage, Storage};

use super::passes::{Colour, Pass, SIDE, Sight};
use super::resources::Resources;
use super::varyings::{self, Varying};
use super::{Failure, Subject, neighbours};
use crate::interface::{self, Role};
use crate::program::{Program, Shader};

/// OpenGL promises to capture this many words for a vertex.
const CAPTURE_WORDS: usize = 64;

pub fn plan<'s>(gl: &Gl, subject: Subject<'s>) -> Result<Vec<Pass<'s>>, Failure> {
    let (program, last) = (subject.program, subject.program.last());
    let compile_all = |program: &Program| -> Result<Vec<gl::Shader>, Failure> {
        program.texts().map(|(stage, text)| gl.compile(stage, text).map_err(|error| Failure::refused(&error))).collect()
    };
    let own = compile_all(program)?;
    let inputs = varyings::of(program.first(), Storage::In)?;
    let feeders = match program.first().stage() {
        Stage::Vertex | Stage::Compute => Vec::new(),
        _ => neighbours::feeders(program.first(), &inputs),
    };
    let link = |own: &[gl::Shader], followers: &[(Stage, String)], captured: &[String]| {
        let others = feeders.iter().chain(followers).map(|(stage, text)| gl.compile(*stage, text));
        let shaders = own.iter().copied().map(Ok).chain(others).collect::<Result<Vec<_>, _>>()?;
        let linked = gl.link(&shaders, &captured.iter().map(String::as_str).collect::<Vec<_>>());
        // With nothing of ours in it, the fault can only be its own.
        let is_alone = shaders.len() == own.len() && captured.is_empty();
        let linked = linked.map_err(|error| if is_alone { Failure::refused(&error) } else { error.into() })?;
        Resources::new(gl, linked, subject)
    };
    let pass = |resources, sight| Pass { resources, inputs: inputs.clone(), sight };
    if last.stage() == Stage::Compute {
        return Ok(vec![pass(link(&own, &[], &[])?, Sight::Compute)]);
    }
    let mut passes = Vec::new();
    let placer = program.shaders.iter().rfind(|shader| shader.stage() != Stage::Fragment);
    if last.stage() == Stage::Fragment {
        let on_target = |shader: &Shader, _, text: &str| match placer {
            Some(placer) if placer.stage() == shader.stage() => neighbours::on_target(shader, text),
            _ => text.to_owned(),
        };
        let shaders = if placer.is_some() { compile_all(&program.changed(on_target))? } else { own.clone() };
        let resources = link(&shaders, &[], &[])?;
        let colours = colours(gl, resources.program, subject)?;
        let formats: Vec<_> = colours.iter().map(|colour| (colour.location, colour.ty.scalar)).collect();
        passes.push(pass(resources, Sight::Pixels(gl.targets(SIDE, 0, &formats)?, colours)));
    }
    let Some(placer) = placer else { return Ok(passes) };
    let mut outputs = varyings::of(placer, Storage::Out)?;
    // No later stage can read the bounding box. What goes to the fragment stage shows in its pixels.
    outputs.retain(|output| !output.variable.name.starts_with("gl_BoundingBox"));
    outputs.retain(|output| output.is_built_in() || last.stage() != Stage::Fragment);
    let is_control = placer.stage() == Stage::TessellationControl;
    // More than any geometry shader or tessellator makes of our inputs, but for the largest.
    let room = gl.buffer(&vec![0; if placer.stage() == Stage::Vertex { 1 << 15 } else { 1 << 20 }])?;
    for group in groups(outputs) {
        let mut followers = Vec::from_iter(is_control.then(|| neighbours::observer(placer, &group)));
        followers.extend((last.stage() != Stage::Fragment).then(|| neighbours::idle(placer, Stage::Fragment)));
        let captured: Vec<String> = match is_control {
            true => (0..group.len()).map(neighbours::copy_name).chain([neighbours::PATCH_NUMBER.to_owned()]).collect(),
            false => group.iter().map(Varying::name).collect(),
        };
        let outputs = group.iter().map(|output| (output.shared_name(subject.interface, Role::Output), output.numeric));
        let sight = Sight::Vertices { outputs: outputs.collect(), targets: gl.targets(1, 0, &[])?, room };
        passes.push(pass(link(&own, &followers, &captured)?, sight));
    }
    Ok(passes)
}

/// At least one, and each small enough to capture at once. Doubles stay apart, so that they are aligned.
fn groups(mut outputs: Vec<Varying>) -> Vec<Vec<Varying>> {
    let kind = |output: &Varying| {
        (output.variable.qualifiers.number(LayoutName::Stream).unwrap_or(0), gl::words_in(output.numeric.scalar))
    };
    outputs.sort_by_key(kind);
    let mut groups: Vec<Vec<Varying>> = Vec::new();
    for output in outputs {
        let words = |group: &[Varying]| group.iter().map(|other| other.numeric.words()).sum::<usize>();
        match groups.last_mut() {
            Some(group)
                if kind(&group[0]) == kind(&output) && words(group) + output.numeric.words() < CAPTURE_WORDS =>
            {
                group.push(output);
            }
            _ => groups.push(vec![output]),
        }
    }
    groups.resize(groups.len().max(1), Vec::new());
    groups
}

/// A translation has those of the original: where it has put the one of that name, or else at the same location.
fn colours(gl: &Gl, program: gl::Program, subject: Subject<'_>) -> Result<Vec<Colour>, Failure> {
    let (shader, mut own) = (subject.program.last(), Vec::new());
    for output in [varyings::of(shader, Storage::Out)?, varyings::of(shader, Storage::InOut)?].concat() {
        let name = output.shared_name(subject.interface, Role::Output);
        if output.variable.qualifiers.layout(LayoutName::Index).is_some_and(|entry| entry.value != Some(0)) {
            return Err(Failure::Other(format!("`{name}` goes only to the blender, and cannot be read back")));
        }
        let element = interface::split(&output.suffix).1.first().map_or(0, |&index| index as u32);
        let first = match output.variable.name.as_str() {
            "gl_FragColor" | "gl_FragData" => Some(0),
            name if name.starts_with("gl_") => None,
            name => gl.colour_location(program, name),
        };
        // Outputs that share a location are read as one.
        let shares = output.variable.qualifiers.states(LayoutName::Component);
        let ty = if shares { Numeric { rows: 4, ..output.numeric } } else { output.numeric };
        own.extend(first.map(|first| Colour { name, location: first + element, ty }));
    }
    let Some(original) = subject.colours else { return Ok(own) };
    let moved = |old: &Colour| own.iter().find(|new| new.name == old.name).map_or(old.location, |new| new.location);
    Ok(original.iter().map(|old| Colour { location: moved(old), ..old.clone() }).collect())
}
