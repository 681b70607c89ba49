//! One linked program: how it is fed, drawn and read.

use bytemuck::cast_slice;
use lunargoo_core::interface::{Stage, Storage};
use lunargoo_gl::{self as gl, Attribute, BufferObject, Gl, Numeric, Primitive, Scalar, Targets, Vertices};

use super::neighbours::{self, PATCH, VERTICES};
use super::resources::Resources;
use super::varyings::Varying;
use super::{Channel, Failure, Item, Results, Subject, columns};
use crate::interface::Role;
use crate::program::{Program, Shader};
use crate::trial::{self, Trial};

/// Of the targets, in pixels.
pub const SIDE: u16 = 32;
/// What a pixel holds until it is drawn.
pub const CLEAR: f64 = 23456.0;
pub const DEPTH: &str = "the depth";
const VEC4: Numeric = Numeric::vector(Scalar::Float, 4);

#[derive(Clone, Debug)]
pub struct Colour {
    pub name: String,
    pub location: u32,
    pub ty: Numeric,
}

/// How its outputs are seen.
pub enum Sight {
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
    pub inputs: Vec<Varying>,
    pub sight: Sight,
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
