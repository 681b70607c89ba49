//! One linked program: how it is fed, drawn and read.

use bytemuck::cast_slice;
use lunargoo_gl::{self as gl, Attribute, BufferObject, Gl, Numeric, Primitive, Targets, Vertices};
use lunargoo_lang::{LayoutName, Scalar, Stage, Storage, Variable};

use super::neighbours::{self, PATCH, VERTICES};
use super::resources::Resources;
use super::varyings::Varying;
use super::{Channel, Failure, Item, Results, Subject, columns};
use crate::interface::Role;
use crate::program::{Program, Shader};
use crate::trial::{self, Trial};

/// Of the targets, in pixels.
pub const SIDE: u16 = 32;
/// Of a point that has special inputs, and of one that shows `gl_PointCoord`.
const TILE: u16 = 4;
pub const SPRITE: u16 = 11;
/// For a shader that tells them apart.
const INSTANCES: u16 = 6;
/// What a pixel holds until it is drawn.
pub const CLEAR: f64 = 23456.0;
pub const DEPTH: &str = "the depth";
/// Two triangles, of which one faces away.
const SQUARE: [[u16; 2]; 6] = [[0, 0], [1, 0], [1, 1], [0, 0], [0, 1], [1, 1]];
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
pub fn corners() -> Vec<[f32; 4]> {
    let corner = |vertex: u16| {
        let (square, index) = (vertex / 6 % 4, vertex % 6);
        let [x, y] = SQUARE[usize::from(index)];
        let (z, w) = (f32::from((3 * square + index) % 7) / 4.0 - 0.75, 1.0 + f32::from((square + index) % 3) / 4.0);
        [(f32::from(square % 2 + x) - 1.0) * w, (f32::from(square / 2 + y) - 1.0) * w, z * w, w]
    };
    (0..VERTICES).map(corner).collect()
}

/// Points of [`TILE`] pixels a side, in rows.
fn tiles() -> Vec<[f32; 4]> {
    let centre = |tile: u16| f32::from(2 * tile * TILE + TILE) / f32::from(SIDE) - 1.0;
    let across = SIDE / TILE;
    (0..VERTICES).map(|vertex| [centre(vertex % across), centre(vertex / across), 0.25, 1.0]).collect()
}

/// The same squares as two triangles each.
pub fn tile_corners() -> Vec<[f32; 4]> {
    let offset = |corner: u16| (2.0 * f32::from(corner) - 1.0) * f32::from(TILE) / f32::from(SIDE);
    let corners = |[x, y, z, w]: [f32; 4]| SQUARE.map(|[right, up]| [x + offset(right), y + offset(up), z, w]);
    tiles().into_iter().flat_map(corners).collect()
}

/// The vertex whose point of [`tiles`] covers a pixel.
pub fn tile_of(pixel: usize) -> usize {
    let [side, tile] = [SIDE, TILE].map(usize::from);
    pixel / side / tile * (side / tile) + pixel % side / tile
}

/// Whether the trial draws [`tiles`]. With nothing to interpolate, triangles show more places and both facings.
pub fn draws_tiles(original: &Program, trial: Trial) -> bool {
    let is_passed = |variable: &std::rc::Rc<Variable>| !variable.is_built_in();
    trial.draws_points() && original.is_plain() && original.last().used(Storage::In).any(is_passed)
}

/// What to draw, and what the last stage before the rasteriser makes of it.
fn primitives(program: &Program) -> (Primitive, Primitive) {
    let declared = |stage: Stage, storage: Storage, names: &[(LayoutName, Primitive)], otherwise: Primitive| {
        let shader = program.find(stage)?;
        Some(names.iter().find(|row| shader.layout(storage, row.0).is_some()).map_or(otherwise, |row| row.1))
    };
    let taken = [
        (LayoutName::Lines, Primitive::Lines),
        (LayoutName::LinesAdjacency, Primitive::LinesAdjacency),
        (LayoutName::Triangles, Primitive::Triangles),
        (LayoutName::TrianglesAdjacency, Primitive::TrianglesAdjacency),
    ];
    let strips = [(LayoutName::LineStrip, Primitive::Lines), (LayoutName::TriangleStrip, Primitive::Triangles)];
    let modes = [(LayoutName::PointMode, Primitive::Points), (LayoutName::Isolines, Primitive::Lines)];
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
        let is_plain = subject.program.is_plain();
        let mut results = match &self.sight {
            Sight::Compute => gl.dispatch([2, 1 + (trial.seed % 2) as u32, 1]).map(|()| Results::new())?,
            Sight::Pixels(targets, colours) => {
                let has_tiles = draws_tiles(subject.original, trial);
                let size = f32::from(if has_tiles { TILE } else { SPRITE });
                gl.set_named(self.resources.program, neighbours::SIZE, Numeric { rows: 1, ..VEC4 }, &[size.to_bits()])?;
                if is_plain && !has_tiles {
                    let draws_points = subject.original.last().mentions("gl_PointCoord");
                    vertices.primitive = if draws_points { Primitive::Points } else { Primitive::Triangles };
                    vertices.count = VERTICES / 2;
                }
                pixels(gl, subject.original.last(), targets, colours, &vertices)?
            }
            Sight::Vertices { outputs, targets, room } => {
                if is_plain {
                    let is_counted = subject.original.first().mentions("gl_InstanceID");
                    vertices.instances = if is_counted && trial.special.is_none() { INSTANCES } else { 2 };
                }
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
        for point in 0..shader.layout(Storage::Out, LayoutName::Vertices).and_then(|entry| entry.value).unwrap_or(1) {
            gl.set_named(self.resources.program, neighbours::POINT, Numeric::vector(Scalar::Int, 1), &[point as u32])?;
            let words = capture()?;
            // Every vertex of a patch has the same copy.
            let mut rows: Vec<&[u32]> = words.chunks_exact(stride).collect();
            rows.dedup_by_key(|row| row[stride - 1]);
            table.extend(rows.concat());
        }
        Ok(table)
    }

    /// Gives the inputs their values: as attributes, or through the feeder's table.
    fn feed(&self, gl: &Gl, subject: Subject<'_>, trial: Trial) -> Result<Vec<Attribute>, Failure> {
        let (program, vertices) = (self.resources.program, 0..usize::from(VERTICES));
        let stream = |input: &Varying| {
            trial.stream(&input.shared_name(subject.interface, Role::Input), input.numeric, subject.hints)
        };
        let inputs: Vec<_> = self.inputs.iter().map(|input| (input, stream(input))).collect();
        let mut attributes = Vec::new();
        if subject.program.first().stage() == Stage::Vertex {
            for (input, stream) in inputs {
                let Some(first) = gl.attribute_location(program, &input.name()) else { continue };
                let ty = Numeric { columns: 1, ..input.numeric };
                for column in 0..input.numeric.columns {
                    let mut words = Vec::new();
                    for (vertex, row) in vertices.clone().flat_map(|vertex| (0..ty.rows).map(move |row| (vertex, row)))
                    {
                        trial::encode(ty.scalar, stream.number(vertex, column * ty.rows + row), &mut words);
                    }
                    attributes.push(Attribute { location: first + column as u32, ty, words });
                }
            }
        } else {
            let mut table: Vec<[f32; 4]> = Vec::new();
            for (vertex, (input, stream)) in vertices.clone().flat_map(|v| inputs.iter().map(move |input| (v, input))) {
                let Numeric { scalar, columns, rows } = input.numeric;
                for column in 0..columns {
                    let numbers: [f64; 4] =
                        std::array::from_fn(
                            |row| if row < rows { stream.number(vertex, column * rows + row) } else { 0.0 },
                        );
                    if neighbours::is_halved(scalar) {
                        table.push(numbers.map(|number| number.div_euclid(65536.0) as f32));
                        table.push(numbers.map(|number| number.rem_euclid(65536.0) as f32));
                    } else {
                        table.push(numbers.map(|number| number as f32));
                    }
                }
            }
            gl.set_named(program, neighbours::DATA, VEC4, cast_slice(&table))?;
        }
        let places = if draws_tiles(subject.original, trial) { tiles() } else { corners() };
        let numbers = vertices.map(|vertex| (vertex as f32).to_bits()).collect();
        let own = [(neighbours::NUMBER, 1, numbers), (neighbours::CORNER, 4, cast_slice(&places).to_owned())];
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
    gl.clear(targets, |index| [cleared(colours[index].ty.scalar); 4]);
    gl.draw(targets, vertices)?;
    let (tables, depths) = gl.read_targets(targets)?;
    let writes = original.used(Storage::Out).any(|variable| variable.name.starts_with("gl_FragDepth"));
    let mut results = depth_results(depths, original.mentions("discard"), writes);
    results
        .extend(colours.iter().zip(tables).map(|(own, table)| (own.name.clone(), colour_channel(&table, 0, own.ty))));
    Ok(results)
}

/// [`CLEAR`] as a word.
pub fn cleared(scalar: Scalar) -> u32 {
    if scalar.is_float() { (CLEAR as f32).to_bits() } else { CLEAR as u32 }
}

/// An output that starts at the component `first` of a target.
pub fn colour_channel(target: &[u32], first: usize, ty: Numeric) -> Channel {
    let words = columns(target, 4, first, ty.rows);
    let before = Some(vec![cleared(ty.scalar); words.len()]);
    Channel { scalar: ty.scalar, width: ty.rows, item: Item::Pixel, words, before }
}

/// What depths that were cleared to 1 show of an original that may discard fragments, or write their depths.
pub fn depth_results(depths: Vec<u32>, discards: bool, writes: bool) -> Results {
    let channel = |scalar, words, before| Channel { scalar, width: 1, item: Item::Pixel, words, before };
    let mut results = Results::new();
    if discards {
        let kept = depths.iter().map(|&depth| u32::from(depth != 1_f32.to_bits())).collect();
        results.insert("whether a fragment is kept".to_owned(), channel(Scalar::Bool, kept, None));
    }
    // Depths that the original does not write are still compared, but are no sign of life.
    let before = if writes { vec![1_f32.to_bits(); depths.len()] } else { depths.clone() };
    results.insert(DEPTH.to_owned(), channel(Scalar::Float, depths, Some(before)));
    results
}
