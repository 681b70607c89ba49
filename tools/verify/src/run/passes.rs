//! The draws and dispatches that, between them, show every output of a program.

use bytemuck::cast_slice;
use lunargoo_core::interface::{Stage, Storage};
use lunargoo_gl::{self as gl, Attribute, BufferObject, Gl, Numeric, Primitive, Scalar, Targets, Vertices};

use super::neighbours::{self, PATCH, VERTICES};
use super::resources::Resources;
use super::varyings::{self, Varying};
use super::{Channel, Failure, Item, Results, Subject, columns, compile};
use crate::interface::{self, Role};
use crate::program::{Program, Shader};
use crate::trial::{self, Trial};

/// Of the targets, in pixels.
pub const SIDE: u16 = 32;
/// What a pixel holds until it is drawn.
pub const CLEAR: f64 = 23456.0;
pub const DEPTH: &str = "the depth";
/// OpenGL promises to capture this many words for a vertex.
const CAPTURE_WORDS: usize = 64;
const VEC4: Numeric = Numeric::vector(Scalar::Float, 4);

#[derive(Clone, Debug)]
pub struct Colour {
    pub name: String,
    pub location: u32,
    ty: Numeric,
}

enum Sight {
    /// Only through what it does to memory.
    Compute,
    Pixels(Targets, Vec<Colour>),
    /// Through transform feedback. Each output has its name and its type.
    Vertices {
        outputs: Vec<(String, Numeric)>,
        targets: Targets,
        room: BufferObject,
    },
}

pub struct Pass<'s> {
    pub resources: Resources<'s>,
    inputs: Vec<Varying>,
    sight: Sight,
}

pub fn plan<'s>(gl: &Gl, subject: Subject<'s>) -> Result<Vec<Pass<'s>>, Failure> {
    let (program, last) = (subject.program, subject.program.last());
    let compile_all = |program: &Program| -> Result<Vec<gl::Shader>, Failure> {
        program
            .texts()
            .map(|(stage, text)| compile(gl, stage, text).map_err(|error| Failure::refused(&error)))
            .collect()
    };
    let own = compile_all(program)?;
    let inputs = varyings::of(program.first(), Storage::In)?;
    let feeders = match program.first().stage() {
        Stage::Vertex | Stage::Compute => Vec::new(),
        _ => neighbours::feeders(program.first(), &inputs),
    };
    let link = |own: &[gl::Shader], followers: &[(Stage, String)], captured: &[String]| {
        let others = feeders.iter().chain(followers).map(|(stage, text)| compile(gl, *stage, text));
        let shaders = own.iter().copied().map(Ok).chain(others).collect::<Result<Vec<_>, _>>()?;
        let linked = gl.link(&shaders, &captured.iter().map(String::as_str).collect::<Vec<_>>());
        // With nothing of ours in it, the fault can only be its own.
        let is_alone = shaders.len() == own.len() && captured.is_empty();
        let linked = linked.map_err(|error| if is_alone { Failure::refused(&error) } else { error.into() })?;
        Resources::new(gl, linked, subject.interface, subject.fixed)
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
    let room = gl.buffer(&vec![0; if placer.stage() == Stage::Vertex { 1 << 13 } else { 1 << 20 }])?;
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
        let stream = output.variable.qualifiers.layout("stream").and_then(|entry| entry.value);
        (stream.unwrap_or(0), output.numeric.scalar.words())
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
        if output.variable.qualifiers.layout("index").is_some_and(|entry| entry.value != Some(0)) {
            return Err(Failure::Other(format!("`{name}` goes only to the blender, and cannot be read back")));
        }
        let element = interface::split(&output.suffix).1.first().map_or(0, |&index| index as u32);
        let first = match output.variable.name.as_str() {
            "gl_FragColor" | "gl_FragData" => Some(0),
            name if name.starts_with("gl_") => None,
            name => gl.colour_location(program, name),
        };
        // Outputs that share a location are read as one.
        let shares = output.variable.qualifiers.layout("component").is_some();
        let ty = if shares { Numeric { rows: 4, ..output.numeric } } else { output.numeric };
        own.extend(first.map(|first| Colour { name, location: first + element, ty }));
    }
    let Some(original) = subject.colours else { return Ok(own) };
    let moved = |old: &Colour| own.iter().find(|new| new.name == old.name).map_or(old.location, |new| new.location);
    Ok(original.iter().map(|old| Colour { location: moved(old), ..old.clone() }).collect())
}

/// Eight triangles that tile the target, half of them facing away, with unequal z and w.
fn corners() -> Vec<[f32; 4]> {
    let corner = |vertex: u16| {
        let (square, index) = (vertex / 6 % 4, vertex % 6);
        let [x, y] = [[0, 0], [1, 0], [1, 1], [0, 0], [0, 1], [1, 1]][usize::from(index)];
        let (z, w) = (f32::from((3 * square + index) % 7) / 4.0 - 0.75, 1.0 + f32::from((square + index) % 3) / 4.0);
        [(f32::from(square % 2 + x) - 1.0) * w, (f32::from(square / 2 + y) - 1.0) * w, z * w, w]
    };
    (0..VERTICES).map(corner).collect()
}

/// What to draw, and what the last stage before the rasteriser makes of it.
fn primitives(program: &Program) -> (Primitive, Primitive) {
    let declared = |stage: Stage, storage: Storage, names: &[(&str, Primitive)], otherwise: Primitive| {
        let shader = program.find(stage)?;
        Some(names.iter().find(|row| shader.layout(storage, row.0).is_some()).map_or(otherwise, |row| row.1))
    };
    let taken = [
        ("lines", Primitive::Lines),
        ("lines_adjacency", Primitive::LinesAdjacency),
        ("triangles", Primitive::Triangles),
        ("triangles_adjacency", Primitive::TrianglesAdjacency),
    ];
    let strips = [("line_strip", Primitive::Lines), ("triangle_strip", Primitive::Triangles)];
    let modes = [("point_mode", Primitive::Points), ("isolines", Primitive::Lines)];
    let tessellated = declared(Stage::TessellationEvaluation, Storage::In, &modes, Primitive::Triangles);
    let drawn = match tessellated.is_some() || program.find(Stage::TessellationControl).is_some() {
        true => Some(Primitive::Patches(PATCH)),
        false => declared(Stage::Geometry, Storage::In, &taken, Primitive::Points),
    };
    let made = declared(Stage::Geometry, Storage::Out, &strips, Primitive::Points).or(tessellated);
    (drawn.unwrap_or(Primitive::Points), made.unwrap_or(Primitive::Points))
}

impl Pass<'_> {
    pub fn colours(&self) -> &[Colour] {
        if let Sight::Pixels(_, colours) = &self.sight { colours } else { &[] }
    }

    pub fn run(&self, gl: &Gl, subject: Subject<'_>, trial: Trial) -> Result<Results, Failure> {
        let bound = self.resources.bind(gl, trial)?;
        let (primitive, made) = primitives(subject.program);
        let mut vertices =
            Vertices { primitive, count: VERTICES, instances: 1, attributes: self.feed(gl, subject, trial)? };
        let has_only = |stages: &[Stage]| subject.program.shaders.iter().all(|shader| stages.contains(&shader.stage()));
        let is_plain = has_only(&[Stage::Vertex, Stage::Fragment]);
        let mut results = match &self.sight {
            Sight::Compute => gl.dispatch([2, 1 + (trial.seed % 2) as u32, 1]).map(|()| Results::new())?,
            Sight::Pixels(targets, colours) => {
                if is_plain {
                    let draws_points = subject.original.last().mentions("gl_PointCoord");
                    vertices.primitive = if draws_points { Primitive::Points } else { Primitive::Triangles };
                    vertices.count = VERTICES / 2;
                }
                pixels(gl, subject.original.last(), targets, colours, &vertices)?
            }
            Sight::Vertices { outputs, targets, room } => {
                vertices.instances += u16::from(is_plain);
                let control = Some(subject.program.last()).filter(|last| last.stage() == Stage::TessellationControl);
                let stride =
                    outputs.iter().map(|output| output.1.words()).sum::<usize>() + usize::from(control.is_some());
                let capture = || gl.capture(targets, &vertices, (made, stride), *room);
                let table = match control {
                    Some(shader) => self.control_points(gl, shader, stride, capture)?,
                    None => capture()?,
                };
                let mut first = 0;
                let channel = |(name, ty): &(String, Numeric)| {
                    let words = columns(&table, stride, first, ty.words());
                    first += ty.words();
                    (
                        name.clone(),
                        Channel { scalar: ty.scalar, width: ty.components(), item: Item::Vertex, words, before: None },
                    )
                };
                outputs.iter().map(channel).collect()
            }
        };
        results.extend(self.resources.side_effects(gl, bound)?);
        Ok(results)
    }

    /// One draw for each control point. Each row ends with the number of its patch.
    fn control_points(
        &self,
        gl: &Gl,
        shader: &Shader,
        stride: usize,
        capture: impl Fn() -> Result<Vec<u32>, gl::Error>,
    ) -> Result<Vec<u32>, Failure> {
        let mut table = Vec::new();
        for point in 0..shader.layout(Storage::Out, "vertices").and_then(|entry| entry.value).unwrap_or(1) {
            self.set(gl, neighbours::POINT, Numeric::vector(Scalar::Int, 1), &[point as u32])?;
            let words = capture()?;
            // Every vertex of a patch has the same copy.
            let mut rows: Vec<&[u32]> = words.chunks_exact(stride).collect();
            rows.dedup_by_key(|row| row[stride - 1]);
            table.extend(rows.concat());
        }
        Ok(table)
    }

    fn set(&self, gl: &Gl, name: &str, ty: Numeric, words: &[u32]) -> Result<(), gl::Error> {
        gl.uniform_location(self.resources.program, name).map_or(Ok(()), |location| gl.set_uniform(location, ty, words))
    }

    /// Gives the inputs their values: as attributes, or through the feeder's table.
    fn feed(&self, gl: &Gl, subject: Subject<'_>, trial: Trial) -> Result<Vec<Attribute>, Failure> {
        let (program, vertices) = (self.resources.program, 0..usize::from(VERTICES));
        let streams = self.inputs.iter().map(|input| trial.stream(&input.shared_name(subject.interface, Role::Input)));
        let slots = self
            .inputs
            .iter()
            .zip(streams)
            .flat_map(|(input, stream)| (0..input.numeric.columns).map(move |column| (input, stream, column)));
        let mut attributes = Vec::new();
        if subject.program.first().stage() == Stage::Vertex {
            for (input, stream, column) in slots {
                let Some(first) = gl.attribute_location(program, &input.name()) else { continue };
                let ty = Numeric { columns: 1, ..input.numeric };
                let indices = vertices.clone().flat_map(|vertex| (vertex * 16 + column * 4..).take(ty.rows));
                attributes.push(Attribute {
                    location: first + column as u32,
                    ty,
                    words: stream.words(ty.scalar, indices),
                });
            }
        } else {
            let (slots, mut table): (Vec<_>, _) = (slots.collect(), Vec::new());
            for (vertex, (input, stream, column)) in
                vertices.clone().flat_map(|vertex| slots.iter().map(move |slot| (vertex, slot)))
            {
                let numbers =
                    (vertex * 16 + column * 4..).take(4).map(|index| stream.number(input.numeric.scalar, index));
                numbers.for_each(|number| trial::encode(Scalar::Float, number, &mut table));
            }
            self.set(gl, neighbours::DATA, VEC4, &table)?;
        }
        let numbers = vertices.map(|vertex| (vertex as f32).to_bits()).collect();
        let own = [(neighbours::NUMBER, 1, numbers), (neighbours::CORNER, 4, cast_slice(&corners()).to_owned())];
        for (name, rows, words) in own.into_iter().filter(|_| !matches!(self.sight, Sight::Compute)) {
            let ty = Numeric { rows, ..VEC4 };
            attributes.extend(gl.attribute_location(program, name).map(|location| Attribute { location, ty, words }));
        }
        Ok(attributes)
    }
}

fn pixels(
    gl: &Gl,
    original: &Shader,
    targets: &Targets,
    colours: &[Colour],
    vertices: &Vertices,
) -> Result<Results, Failure> {
    let clear = |scalar: Scalar| if scalar.is_float() { (CLEAR as f32).to_bits() } else { CLEAR as u32 };
    gl.clear(targets, |index| [clear(colours[index].ty.scalar); 4]);
    gl.draw(targets, vertices)?;
    let (tables, depths) = gl.read_targets(targets)?;
    let channel = |scalar, width, words, before| Channel { scalar, width, item: Item::Pixel, words, before };
    let mut results = Results::new();
    for (Colour { name, ty, .. }, table) in colours.iter().zip(tables) {
        let words = columns(&table, 4, 0, ty.rows);
        let before = vec![clear(ty.scalar); words.len()];
        results.insert(name.clone(), channel(ty.scalar, ty.rows, words, Some(before)));
    }
    if original.mentions("discard") {
        let kept = depths.iter().map(|&depth| u32::from(depth != 1_f32.to_bits())).collect();
        results.insert("whether a fragment is kept".to_owned(), channel(Scalar::Bool, 1, kept, None));
    }
    // Depths that the original does not write are still compared, but are no sign of life.
    let writes = original.used(Storage::Out).any(|variable| variable.name.starts_with("gl_FragDepth"));
    let before = if writes { vec![1_f32.to_bits(); depths.len()] } else { depths.clone() };
    results.insert(DEPTH.to_owned(), channel(Scalar::Float, 1, depths, Some(before)));
    Ok(results)
}
