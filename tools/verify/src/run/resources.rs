//! Fills the uniforms, blocks, textures and images of a linked program, and reads back those that it can write.

use lunargoo_gl::{
    Api, Binding, Block, BufferObject, DataType, Format, Gl, Member, Numeric, Opaque, Program, Shape, Texels,
    TextureObject, Uniform, words_in,
};
use lunargoo_lang::{Dim, Scalar};

use super::{Channel, Failure, Fixed, Item, Results, Subject};
use crate::interface::{self, Interface, Role};
use crate::special::Hints;
use crate::text::probe::{self, LIMIT, POISON, UNSET};
use crate::trial::Trial;

/// The elements of an array whose length is known only at run time.
pub const UNSIZED: usize = 512;
const INT: Numeric = Numeric::vector(Scalar::Int, 1);

pub struct Resources<'s> {
    pub program: Program,
    interface: &'s Interface,
    fixed: &'s Fixed,
    hints: &'s Hints,
    uniforms: Vec<Uniform>,
    blocks: Vec<(Block, Vec<Placed>)>,
}

/// A member of a block.
struct Placed {
    path: String,
    /// Of what it holds, since several members and blocks may have one path.
    name: String,
    ty: Numeric,
    /// The number of each element, and the word at which it starts.
    elements: Vec<(usize, usize)>,
    /// The word of each component within an element.
    components: Vec<usize>,
    layout: String,
}

/// What a trial has bound that the program can write, and what that held.
pub struct Bound {
    buffers: Vec<(usize, BufferObject, Vec<u32>)>,
    images: Vec<(String, TextureObject, Format, Vec<u32>)>,
}

impl<'s> Resources<'s> {
    pub fn new(gl: &Gl, program: Program, subject: Subject<'s>) -> Result<Self, Failure> {
        let Subject { interface, fixed, hints, .. } = subject;
        let mut uniforms = gl.uniforms(program)?;
        uniforms.retain(|uniform| !uniform.name.starts_with("lgv_") || [UNSET, LIMIT].contains(&uniform.name.as_str()));
        let mut resources = Self { program, interface, fixed, hints, uniforms, blocks: Vec::new() };
        for block in gl.blocks(program)? {
            let members =
                block.members.iter().map(|member| resources.place(&block, member)).collect::<Result<_, _>>()?;
            resources.blocks.push((block, members));
        }
        // In ES blocks may share a binding. The same one must then win on both sides.
        resources.blocks.sort_by(|a, b| b.0.name.cmp(&a.0.name));
        Ok(resources)
    }

    /// The path that both sides know it by, the number of its first element, and the elements below its first index.
    fn locate(&self, name: &str, outer: &[usize]) -> (String, usize, usize) {
        let (path, indices) = interface::split(name);
        let Some(entry) = self.interface.entry(Role::Resource, &path) else { return (name.to_owned(), 0, 1) };
        let first = entry.element(&[outer, &indices].concat());
        (self.interface.shared(Role::Resource, &path).to_owned(), first, entry.elements_below(outer.len() + 1))
    }

    fn place(&self, block: &Block, member: &Member) -> Result<Placed, Failure> {
        let DataType::Numeric(ty) = member.ty else { return Err(unknown(&member.name)) };
        let (path, first, below) = self.locate(&member.name, &interface::split(&block.name).1);
        let or_unsized = |length: usize| if length == 0 { UNSIZED } else { length };
        let is_nested =
            member.outer_stride > 0 && member.name.strip_suffix("[0]").unwrap_or(&member.name).contains("[0]");
        let mut elements = Vec::new();
        for outer in 0..if is_nested { or_unsized(member.outer_length) } else { 1 } {
            let start = member.offset + outer * member.outer_stride;
            let element = |index: usize| (first + outer * below + index, (start + index * member.stride) / 4);
            elements.extend((0..or_unsized(member.length)).map(element));
        }
        let (scalar, matrix) = (words_in(ty.scalar), member.matrix_stride / 4);
        let (column_step, row_step) = if member.is_row_major { (scalar, matrix) } else { (matrix, scalar) };
        let components = (0..ty.components()).map(|at| at / ty.rows * column_step + at % ty.rows * row_step).collect();
        let order = if member.is_row_major { ", row by row" } else { "" };
        let layout = format!("at {} with strides {} and {}{order}", member.offset, member.stride, member.matrix_stride);
        let name = if first == 0 { path.clone() } else { format!("{path}[{first}..]") };
        Ok(Placed { path, name, ty, elements, components, layout })
    }

    pub fn layouts(&self) -> impl Iterator<Item = (String, String)> {
        let members = self.blocks.iter().flat_map(|block| &block.1);
        members.map(|member| (member.name.clone(), member.layout.clone()))
    }

    /// What each element of each numeric uniform holds. A large array is known by its start.
    pub fn values(&self, gl: &Gl) -> Vec<((String, usize), [f32; 16])> {
        let mut values = Vec::new();
        for uniform in self.uniforms.iter().filter(|uniform| matches!(uniform.ty, DataType::Numeric(_))) {
            let (path, first, _) = self.locate(&uniform.name, &[]);
            for index in (0..uniform.length.min(UNSIZED)).filter(|_| self.fixed.elements(&path).is_none()) {
                values.push((
                    (path.clone(), first + index),
                    gl.uniform_value(self.program, uniform.location + index as u32),
                ));
            }
        }
        values
    }

    pub fn bind(&self, gl: &Gl, trial: Trial) -> Result<Bound, Failure> {
        gl.use_program(self.program);
        let mut bound = Bound { buffers: Vec::new(), images: Vec::new() };
        let mut units = 0..;
        for uniform in &self.uniforms {
            let (path, first, _) = self.locate(&uniform.name, &[]);
            match uniform.ty {
                DataType::Numeric(ty) => {
                    let words = match uniform.name.as_str() {
                        UNSET => vec![if trial.is_poisoned { POISON.to_bits() } else { 0 }],
                        LIMIT => vec![probe::loop_limit(trial)],
                        _ => self.fixed.contents(&path, ty, first..first + uniform.length, trial, self.hints),
                    };
                    gl.set_uniform(uniform.location, ty, &words)?;
                }
                DataType::Opaque(kind) => {
                    for (index, unit) in (0..uniform.length).zip(units.by_ref()) {
                        let name = if uniform.name.contains('[') {
                            format!("{path}[{}]", first + index)
                        } else {
                            path.clone()
                        };
                        let place = (uniform.location + index as u32, unit);
                        self.bind_texture(gl, (&uniform.name, name), kind, place, trial, &mut bound)?;
                    }
                }
                DataType::Unknown(_) => return Err(unknown(&uniform.name)),
            }
        }
        for (index, (block, members)) in self.blocks.iter().enumerate() {
            let mut words = vec![0; block.bytes.div_ceil(4)];
            for member in members {
                let elements = member.elements.iter().map(|element| element.0);
                let contents = self.fixed.contents(&member.path, member.ty, elements, trial, self.hints);
                for (at, word) in member.words().zip(contents) {
                    words.resize(words.len().max(at + 1), 0);
                    words[at] = word;
                }
            }
            words.resize(words.len().next_multiple_of(4), 0);
            let buffer = gl.buffer(&words)?;
            gl.bind_buffer(block.binding, buffer);
            bound.buffers.extend((!matches!(block.binding, Binding::Uniform(_))).then_some((index, buffer, words)));
        }
        gl.check("setting the inputs")?;
        Ok(bound)
    }

    /// `names` has the driver's and the shared one. Every level and layer holds other values.
    fn bind_texture(
        &self,
        gl: &Gl,
        names: (&str, String),
        kind: Opaque,
        (location, unit): (u32, u32),
        trial: Trial,
        bound: &mut Bound,
    ) -> Result<(), Failure> {
        let entry = self.interface.entry(Role::Resource, &interface::split(names.0).0);
        let declared = entry.and_then(|entry| entry.format);
        let format = declared.unwrap_or(if kind.is_shadow { Format::DEPTH } else { Format::widest(kind.scalar) });
        // A stand-in gets the texels of what it stands in for.
        let shape = match entry.and_then(|entry| entry.stands_for) {
            Some(Dim::Dim1D) if kind.shape == Shape::FlatArray => Shape::LineArray,
            Some(Dim::Dim1D) => Shape::Line,
            Some(_) => Shape::Rectangle,
            None => kind.shape,
        };
        let extent = texture_extent(shape, kind.is_image);
        let texels =
            Texels { shape: kind.shape, format, extent, has_levels: !kind.is_image && shape != Shape::Rectangle };
        let stream = trial.stream(&names.1, Numeric::vector(kind.scalar, 4), self.hints);
        let texture = gl.texture(unit, texels, &stream.texels(texels.word_count(), kind.is_shadow))?;
        if !kind.is_image {
            if shape == Shape::Rectangle {
                gl.clamp_to_edge(texture);
            }
            if stream.needs_nearest_texel() {
                gl.stop_filtering(texture);
            }
            return Ok(gl.set_uniform(location, INT, &[unit])?);
        }
        // ES fixes an image's unit in the shader.
        let unit = match gl.api() {
            Api::Es => gl.uniform_value(self.program, location)[0] as u32,
            Api::Desktop => {
                gl.set_uniform(location, INT, &[bound.images.len() as u32]).map(|()| bound.images.len() as u32)?
            }
        };
        gl.bind_image(unit, texture);
        bound.images.push((names.1, texture, format, gl.read_image(texture)?));
        Ok(())
    }

    pub fn side_effects(&self, gl: &Gl, bound: Bound) -> Result<Results, Failure> {
        let mut results = Results::new();
        let mut add = |name: String, scalar: Scalar, width: usize, item: Item, words: Vec<u32>, before: Vec<u32>| {
            results.insert(name, Channel { scalar, width, item, words, before: Some(before) });
        };
        for (index, buffer, before) in bound.buffers {
            let after = gl.read_buffer(buffer)?;
            for member in &self.blocks[index].1 {
                let [words, before] = [&after, &before].map(|all| member.words().map(|at| all[at]).collect());
                add(member.name.clone(), member.ty.scalar, member.ty.components(), Item::Element, words, before);
            }
        }
        for (name, texture, format, before) in bound.images {
            add(name, format.scalar, format.channels(), Item::Texel(format), gl.read_image(texture)?, before);
        }
        Ok(results)
    }
}

impl Placed {
    /// Where each of its words is in the block.
    fn words(&self) -> impl Iterator<Item = usize> {
        let starts =
            self.elements.iter().flat_map(|element| self.components.iter().map(move |within| element.1 + within));
        starts.flat_map(|start| start..start + words_in(self.ty.scalar))
    }
}

pub fn texture_extent(shape: Shape, is_image: bool) -> [u16; 3] {
    match shape {
        Shape::Line => [8, 1, 1],
        Shape::LineArray => [8, 1, 3],
        Shape::Flat if is_image => [32, 32, 1],
        Shape::Flat | Shape::Rectangle | Shape::Multisample => [16, 8, 1],
        Shape::FlatArray | Shape::MultisampleArray => [8, 4, 3],
        Shape::Volume => [8, 4, 4],
        Shape::Cube => [4, 4, 6],
        Shape::CubeArray => [4, 4, 12],
        Shape::Buffer => [256, 1, 1],
    }
}

fn unknown(name: &str) -> Failure {
    Failure::Other(format!("`{name}` has a type that cannot be given a value"))
}
