//! Drawing, to targets or to transform feedback.

use bytemuck::cast_slice;
use glow::HasContext;

use super::{BufferObject, Gl};
use crate::types::code_of;
use crate::{Api, Error, Format, Numeric, Scalar};

/// The compatibility profile gives `gl_PointCoord` only with this on.
const POINT_SPRITE: u32 = 0x8861;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    Points,
    Lines,
    LinesAdjacency,
    Triangles,
    TrianglesAdjacency,
    /// Of this many vertices.
    Patches(u8),
}

impl Primitive {
    /// GL's name for it, and its vertices.
    fn code_and_size(self) -> (u32, usize) {
        match self {
            Self::Points => (glow::POINTS, 1),
            Self::Lines => (glow::LINES, 2),
            Self::LinesAdjacency => (glow::LINES_ADJACENCY, 4),
            Self::Triangles => (glow::TRIANGLES, 3),
            Self::TrianglesAdjacency => (glow::TRIANGLES_ADJACENCY, 6),
            Self::Patches(size) => (glow::PATCHES, size.into()),
        }
    }
}

/// One vector for each vertex.
#[derive(Clone, Debug)]
pub struct Attribute {
    pub location: u32,
    pub ty: Numeric,
    pub words: Vec<u32>,
}

#[derive(Clone, Debug)]
pub struct Vertices {
    pub primitive: Primitive,
    pub count: u16,
    pub instances: u16,
    pub attributes: Vec<Attribute>,
}

/// Square colour targets of four 32-bit channels, and a depth buffer whose test always passes.
#[derive(Clone, Debug)]
pub struct Targets {
    framebuffer: glow::Framebuffer,
    size: u16,
    colours: Vec<(u32, Scalar)>,
    keeps_nearest: bool,
    culls: bool,
}

impl Targets {
    /// With a depth test of `LESS` after all, and if `culls`, with no clockwise triangles.
    pub fn hiding_surfaces(self, culls: bool) -> Self {
        Self { keeps_nearest: true, culls, ..self }
    }
}

impl Gl {
    /// `colours` gives each one's location and type. With 0 samples they are not multisampled.
    pub fn targets(&self, size: u16, samples: u8, colours: &[(u32, Scalar)]) -> Result<Targets, Error> {
        let (gl, side) = (&self.calls, size.into());
        let points = colours.iter().map(|&(at, scalar)| (glow::COLOR_ATTACHMENT0 + at, Format::widest(scalar)));
        let mut drawn = vec![glow::NONE; colours.iter().map(|colour| colour.0 as usize + 1).max().unwrap_or(1)];
        colours.iter().for_each(|&(at, _)| drawn[at as usize] = glow::COLOR_ATTACHMENT0 + at);
        // SAFETY: glow takes the count of buffers from the slice.
        unsafe {
            let framebuffer = self.track(gl.create_framebuffer(), HasContext::delete_framebuffer)?;
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(framebuffer));
            for (point, format) in points.chain([(glow::DEPTH_ATTACHMENT, Format::DEPTH)]) {
                let storage = Some(self.track(gl.create_renderbuffer(), HasContext::delete_renderbuffer)?);
                gl.bind_renderbuffer(glow::RENDERBUFFER, storage);
                gl.renderbuffer_storage_multisample(glow::RENDERBUFFER, samples.into(), format.internal, side, side);
                gl.framebuffer_renderbuffer(glow::FRAMEBUFFER, point, glow::RENDERBUFFER, storage);
            }
            gl.draw_buffers(&drawn);
            self.check("making the targets").map(|()| Targets {
                framebuffer,
                size,
                colours: colours.to_owned(),
                keeps_nearest: false,
                culls: false,
            })
        }
    }

    /// Sets the depths to 1, and each colour to what `colour` gives for its place in the list.
    pub fn clear(&self, targets: &Targets, colour: impl Fn(usize) -> [u32; 4]) {
        // SAFETY: A depth is one float.
        unsafe {
            self.calls.bind_framebuffer(glow::FRAMEBUFFER, Some(targets.framebuffer));
            self.calls.clear_buffer_f32_slice(glow::DEPTH, 0, &[1.0]);
        }
        for (index, &(location, scalar)) in targets.colours.iter().enumerate() {
            self.clear_colour(location, scalar, &colour(index));
        }
    }

    pub(super) fn clear_colour(&self, location: u32, scalar: Scalar, colour: &[u32]) {
        let (gl, colour) = (&self.calls, &colour[..4]);
        // SAFETY: A colour is four words.
        unsafe {
            match scalar {
                Scalar::Float | Scalar::Double => gl.clear_buffer_f32_slice(glow::COLOR, location, cast_slice(colour)),
                Scalar::Uint => gl.clear_buffer_u32_slice(glow::COLOR, location, colour),
                _ => gl.clear_buffer_i32_slice(glow::COLOR, location, cast_slice(colour)),
            }
        }
    }

    /// With the program in use.
    pub fn draw(&self, targets: &Targets, vertices: &Vertices) -> Result<(), Error> {
        let gl = &self.calls;
        // SAFETY: Each attribute is read from a buffer that holds every vertex.
        unsafe {
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(targets.framebuffer));
            gl.viewport(0, 0, targets.size.into(), targets.size.into());
            gl.enable(glow::DEPTH_TEST);
            gl.depth_func(if targets.keeps_nearest { glow::LESS } else { glow::ALWAYS });
            if targets.culls {
                gl.enable(glow::CULL_FACE)
            } else {
                gl.disable(glow::CULL_FACE)
            }
            if self.api == Api::Desktop {
                gl.enable(glow::PROGRAM_POINT_SIZE);
                gl.enable(POINT_SPRITE);
            }
            gl.bind_vertex_array(Some(self.track(gl.create_vertex_array(), HasContext::delete_vertex_array)?));
            for &Attribute { location, ty, ref words } in &vertices.attributes {
                assert!(words.len() >= ty.words() * usize::from(vertices.count), "an attribute lacks some vertices");
                self.buffer(words)?;
                let (lanes, code) = (ty.rows as i32, code_of(ty.scalar));
                match ty.scalar {
                    Scalar::Float => gl.vertex_attrib_pointer_f32(location, lanes, code, false, 0, 0),
                    Scalar::Double => gl.vertex_attrib_pointer_f64(location, lanes, code, 0, 0),
                    _ => gl.vertex_attrib_pointer_i32(location, lanes, code, 0, 0),
                }
                gl.enable_vertex_attrib_array(location);
            }
            let (mode, size) = vertices.primitive.code_and_size();
            if mode == glow::PATCHES {
                gl.patch_parameter_i32(glow::PATCH_VERTICES, size as i32);
            }
            gl.draw_arrays_instanced(mode, 0, vertices.count.into(), vertices.instances.into());
        }
        self.check("drawing")
    }

    /// Draws with no rasterising, and gives what the program captures, which is `stride` words for each vertex.
    ///
    /// `emitted` is what its last stage makes, and `room` takes the vertices on their way.
    pub fn capture(
        &self,
        targets: &Targets,
        vertices: &Vertices,
        (emitted, stride): (Primitive, usize),
        room: BufferObject,
    ) -> Result<Vec<u32>, Error> {
        let (gl, (mode, size)) = (&self.calls, emitted.code_and_size());
        let written = glow::TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN;
        // SAFETY: None takes a pointer.
        unsafe {
            let query = self.track(gl.create_query(), HasContext::delete_query)?;
            gl.enable(glow::RASTERIZER_DISCARD);
            gl.bind_buffer_base(glow::TRANSFORM_FEEDBACK_BUFFER, 0, Some(room.handle));
            gl.begin_query(written, query);
            (stride > 0).then(|| gl.begin_transform_feedback(mode));
            let drawn = self.draw(targets, vertices);
            (stride > 0).then(|| gl.end_transform_feedback());
            gl.end_query(written);
            gl.disable(glow::RASTERIZER_DISCARD);
            drawn?;
            let words = gl.get_query_parameter_u32(query, glow::QUERY_RESULT) as usize * size * stride;
            self.read_buffer(BufferObject { words: words.min(room.words), ..room })
        }
    }

    /// A copy with one sample for each pixel.
    pub fn resolve(&self, targets: &Targets) -> Result<Targets, Error> {
        let (gl, size) = (&self.calls, targets.size.into());
        let resolved = self.targets(targets.size, 0, &targets.colours)?;
        // SAFETY: glow takes the count of buffers from the slice.
        unsafe {
            gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(targets.framebuffer));
            gl.blit_framebuffer(0, 0, size, size, 0, 0, size, size, glow::DEPTH_BUFFER_BIT, glow::NEAREST);
            for &(location, _) in &targets.colours {
                let point = glow::COLOR_ATTACHMENT0 + location;
                gl.read_buffer(point);
                gl.draw_buffers(&[vec![glow::NONE; location as usize], vec![point]].concat());
                gl.blit_framebuffer(0, 0, size, size, 0, 0, size, size, glow::COLOR_BUFFER_BIT, glow::NEAREST);
            }
        }
        self.check("resolving samples").map(|()| resolved)
    }

    /// Each colour in the order of its list, and the depths. The bottom row is first.
    pub fn read_targets(&self, targets: &Targets) -> Result<(Vec<Vec<u32>>, Vec<u32>), Error> {
        let read = |point: u32, format: Format| {
            // SAFETY: Neither takes a pointer.
            unsafe {
                self.calls.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(targets.framebuffer));
                self.calls.read_buffer(point);
            }
            self.read_pixels(targets.size, targets.size, format)
        };
        let colours = targets.colours.iter();
        let colours = colours.map(|&(at, scalar)| read(glow::COLOR_ATTACHMENT0 + at, Format::widest(scalar))).collect();
        let depths = read(glow::NONE, Format::DEPTH);
        self.check("reading the targets").map(|()| (colours, depths))
    }
}
