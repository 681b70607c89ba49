//! Turns a job into GL calls.
//!
//! Every function here needs its context to be current, which `Device` sees to. Calls that are given
//! only handles and numbers are then safe, since GL checks those. The comments cover the others.

use bytemuck::{cast_slice, cast_slice_mut};
use glow::{Context, HasContext, PixelPackData, PixelUnpackData};

use crate::{Binding, Draw, Error, Format, Job, Outcome, Shape, Stage, Texture, Usage, Work};

pub fn run(gl: &Context, job: &Job) -> Result<Outcome, Error> {
    let program = link(gl, &job.shaders)?;
    let mut buffers = Vec::new();
    let mut images = Vec::new();
    let mut outcome = Outcome::default();
    // SAFETY: glow takes each uniform's count from the length of its slice.
    unsafe {
        gl.use_program(Some(program));
        for (name, values) in &job.uniforms {
            gl.uniform_4_f32_slice(gl.get_uniform_location(program, name).as_ref(), values.as_flattened());
        }
        for buffer in &job.buffers {
            let handle = make_buffer(gl, cast_slice(&buffer.words))?;
            for &binding in &buffer.bindings {
                let (target, index) = match binding {
                    Binding::Storage(index) => (glow::SHADER_STORAGE_BUFFER, index),
                    Binding::Uniform(index) => (glow::UNIFORM_BUFFER, index),
                    Binding::Counters(index) => (glow::ATOMIC_COUNTER_BUFFER, index),
                };
                gl.bind_buffer_base(target, index, Some(handle));
            }
            buffers.push((handle, buffer.words.len()));
        }
        for (unit, texture) in (0..).zip(&job.textures) {
            gl.active_texture(glow::TEXTURE0 + unit);
            let (handle, backing) = make_texture(gl, texture)?;
            match &texture.usage {
                Usage::Sampler(name) => gl.uniform_1_i32(gl.get_uniform_location(program, name).as_ref(), unit as i32),
                Usage::Image(units) => {
                    let format = layout(texture.format).internal;
                    for &unit in units {
                        gl.bind_image_texture(unit, Some(handle), 0, true, 0, glow::READ_WRITE, format);
                    }
                    images.push((texture, handle, backing));
                }
            }
        }
        check(gl, "setting the inputs")?;
        match &job.work {
            Work::Dispatch(groups) => gl.dispatch_compute(*groups, 1, 1),
            Work::Draw(work) => (outcome.colours, outcome.depth) = draw(gl, work)?,
        }
        gl.memory_barrier(glow::ALL_BARRIER_BITS);
    }
    check(gl, "running the program")?;
    for (handle, length) in buffers {
        outcome.buffers.push(read_buffer(gl, handle, length)?);
    }
    for (texture, handle, backing) in images {
        outcome.images.push(match backing {
            Some(buffer) => read_buffer(gl, buffer, texture.words.len())?,
            None => read_image(gl, texture, handle)?,
        });
    }
    check(gl, "reading the results")?;
    Ok(outcome)
}

fn check(gl: &Context, doing: &'static str) -> Result<(), Error> {
    // SAFETY: It takes no pointer.
    match unsafe { gl.get_error() } {
        glow::NO_ERROR => Ok(()),
        code => Err(Error::Call { code, doing }),
    }
}

fn link(gl: &Context, shaders: &[(Stage, String)]) -> Result<glow::Program, Error> {
    // SAFETY: glow passes each string with its length.
    unsafe {
        let program = gl.create_program().map_err(Error::Object)?;
        for (stage, text) in shaders {
            let kind = match stage {
                Stage::Vertex => glow::VERTEX_SHADER,
                Stage::Fragment => glow::FRAGMENT_SHADER,
                Stage::Compute => glow::COMPUTE_SHADER,
            };
            let shader = gl.create_shader(kind).map_err(Error::Object)?;
            gl.shader_source(shader, text);
            gl.compile_shader(shader);
            if !gl.get_shader_compile_status(shader) {
                return Err(Error::Compile { stage: *stage, log: gl.get_shader_info_log(shader) });
            }
            gl.attach_shader(program, shader);
        }
        gl.bind_attrib_location(program, 0, "position");
        gl.link_program(program);
        if gl.get_program_link_status(program) {
            Ok(program)
        } else {
            Err(Error::Link(gl.get_program_info_log(program)))
        }
    }
}

/// It is left bound as the array buffer.
fn make_buffer(gl: &Context, bytes: &[u8]) -> Result<glow::Buffer, Error> {
    // SAFETY: glow takes the size from the slice.
    unsafe {
        let buffer = gl.create_buffer().map_err(Error::Object)?;
        gl.bind_buffer(glow::ARRAY_BUFFER, Some(buffer));
        gl.buffer_data_u8_slice(glow::ARRAY_BUFFER, bytes, glow::DYNAMIC_READ);
        Ok(buffer)
    }
}

fn read_buffer(gl: &Context, buffer: glow::Buffer, length: usize) -> Result<Vec<u32>, Error> {
    let mut words = vec![0; length];
    let bytes: &mut [u8] = cast_slice_mut(&mut words);
    let size = i32::try_from(bytes.len()).map_err(|error| Error::Object(error.to_string()))?;
    // SAFETY: A mapping that is not null holds the bytes that were asked for, until it is unmapped.
    unsafe {
        gl.bind_buffer(glow::ARRAY_BUFFER, Some(buffer));
        let mapped = gl.map_buffer_range(glow::ARRAY_BUFFER, 0, size, glow::MAP_READ_BIT);
        if mapped.is_null() {
            return Err(Error::Call { code: gl.get_error(), doing: "mapping a buffer" });
        }
        bytes.copy_from_slice(std::slice::from_raw_parts(mapped, bytes.len()));
        gl.unmap_buffer(glow::ARRAY_BUFFER);
    }
    Ok(words)
}

/// GL's names for a format. Each channel takes one word.
struct Layout {
    internal: u32,
    channels: u32,
    scalar: u32,
}

fn layout(format: Format) -> Layout {
    let (internal, channels, scalar) = match format {
        Format::Rgba32F => (glow::RGBA32F, glow::RGBA, glow::FLOAT),
        Format::Rgba32I => (glow::RGBA32I, glow::RGBA_INTEGER, glow::INT),
        Format::Rgba32Ui => (glow::RGBA32UI, glow::RGBA_INTEGER, glow::UNSIGNED_INT),
        Format::R32F => (glow::R32F, glow::RED, glow::FLOAT),
        Format::R32I => (glow::R32I, glow::RED_INTEGER, glow::INT),
        Format::R32Ui => (glow::R32UI, glow::RED_INTEGER, glow::UNSIGNED_INT),
        Format::Depth => (glow::DEPTH_COMPONENT32F, glow::DEPTH_COMPONENT, glow::FLOAT),
    };
    Layout { internal, channels, scalar }
}

/// Also gives the buffer behind a buffer texture.
fn make_texture(gl: &Context, texture: &Texture) -> Result<(glow::Texture, Option<glow::Buffer>), Error> {
    if texture.words.len() != texture.word_count() {
        return Err(Error::TextureData { needed: texture.word_count(), given: texture.words.len() });
    }
    let target = match texture.shape {
        Shape::Flat => glow::TEXTURE_2D,
        Shape::Volume => glow::TEXTURE_3D,
        Shape::Cube => glow::TEXTURE_CUBE_MAP,
        Shape::FlatArray => glow::TEXTURE_2D_ARRAY,
        Shape::CubeArray => glow::TEXTURE_CUBE_MAP_ARRAY,
        Shape::Buffer => glow::TEXTURE_BUFFER,
    };
    let (Layout { internal, channels, scalar }, levels) = (layout(texture.format), texture.levels());
    let [width, height, depth] = levels[0];
    let mut rest = &texture.words[..];
    // SAFETY: Each upload is given just the words of one layer, and rows of words need no padding.
    unsafe {
        let handle = gl.create_texture().map_err(Error::Object)?;
        gl.bind_texture(target, Some(handle));
        match texture.shape {
            Shape::Buffer => {
                let buffer = make_buffer(gl, cast_slice(rest))?;
                gl.tex_buffer(target, internal, Some(buffer));
                return Ok((handle, Some(buffer)));
            }
            Shape::Flat | Shape::Cube => gl.tex_storage_2d(target, levels.len() as i32, internal, width, height),
            _ => gl.tex_storage_3d(target, levels.len() as i32, internal, width, height, depth),
        }
        for (level, [width, height, depth]) in (0..).zip(levels) {
            for layer in 0..depth {
                let words;
                (words, rest) = rest.split_at(width as usize * height as usize * texture.format.channels());
                let data = PixelUnpackData::Slice(Some(cast_slice(words)));
                match face(texture.shape, layer) {
                    Some(face) => gl.tex_sub_image_2d(face, level, 0, 0, width, height, channels, scalar, data),
                    None => gl.tex_sub_image_3d(target, level, 0, 0, layer, width, height, 1, channels, scalar, data),
                }
            }
        }
        let set = |name: u32, value: u32| gl.tex_parameter_i32(target, name, value as i32);
        let is_filtered = texture.format.is_float();
        set(glow::TEXTURE_MAG_FILTER, if is_filtered { glow::LINEAR } else { glow::NEAREST });
        set(
            glow::TEXTURE_MIN_FILTER,
            if is_filtered { glow::LINEAR_MIPMAP_LINEAR } else { glow::NEAREST_MIPMAP_NEAREST },
        );
        if texture.format == Format::Depth {
            set(glow::TEXTURE_COMPARE_MODE, glow::COMPARE_REF_TO_TEXTURE);
        }
        Ok((handle, None))
    }
}

/// The target for a layer, if the shape is one that GL reaches with its two-dimensional calls.
fn face(shape: Shape, layer: i32) -> Option<u32> {
    match shape {
        Shape::Flat => Some(glow::TEXTURE_2D),
        Shape::Cube => Some(glow::TEXTURE_CUBE_MAP_POSITIVE_X + layer as u32),
        _ => None,
    }
}

/// ES reads a texture only through a framebuffer.
fn read_image(gl: &Context, texture: &Texture, handle: glow::Texture) -> Result<Vec<u32>, Error> {
    let (target, point) = (glow::FRAMEBUFFER, glow::COLOR_ATTACHMENT0);
    let mut words = Vec::new();
    // SAFETY: None takes a pointer.
    unsafe {
        gl.bind_framebuffer(target, Some(gl.create_framebuffer().map_err(Error::Object)?));
        for layer in 0..texture.levels()[0][2] {
            match face(texture.shape, layer) {
                Some(face) => gl.framebuffer_texture_2d(target, point, face, Some(handle), 0),
                None => gl.framebuffer_texture_layer(target, point, Some(handle), 0, layer),
            }
            words.extend(read_pixels(gl, texture.size, texture.format));
        }
    }
    Ok(words)
}

fn read_pixels(gl: &Context, size: u16, format: Format) -> Vec<u32> {
    let mut words = vec![0; usize::from(size).pow(2) * format.channels()];
    let Layout { channels, scalar, .. } = layout(format);
    let data = PixelPackData::Slice(Some(cast_slice_mut(&mut words)));
    // SAFETY: There is a word for each channel of each pixel.
    unsafe { gl.read_pixels(0, 0, size.into(), size.into(), channels, scalar, data) };
    words
}

/// It is left bound for both drawing and reading.
fn make_framebuffer(gl: &Context, work: &Draw, samples: u8) -> Result<glow::Framebuffer, Error> {
    let colours = (0..work.targets.len() as u32).map(|index| (glow::COLOR_ATTACHMENT0 + index, Format::Rgba32F));
    let size = work.size.into();
    // SAFETY: None takes a pointer.
    unsafe {
        let framebuffer = gl.create_framebuffer().map_err(Error::Object)?;
        gl.bind_framebuffer(glow::FRAMEBUFFER, Some(framebuffer));
        for (point, format) in colours.chain([(glow::DEPTH_ATTACHMENT, Format::Depth)]) {
            let storage = Some(gl.create_renderbuffer().map_err(Error::Object)?);
            gl.bind_renderbuffer(glow::RENDERBUFFER, storage);
            gl.renderbuffer_storage_multisample(
                glow::RENDERBUFFER,
                samples.into(),
                layout(format).internal,
                size,
                size,
            );
            gl.framebuffer_renderbuffer(glow::FRAMEBUFFER, point, glow::RENDERBUFFER, storage);
        }
        Ok(framebuffer)
    }
}

/// Gives the colours and the depths.
fn draw(gl: &Context, work: &Draw) -> Result<(Vec<Vec<u32>>, Vec<u32>), Error> {
    let points: Vec<u32> = (glow::COLOR_ATTACHMENT0..).take(work.targets.len()).collect();
    let size = work.size.into();
    let drawn = make_framebuffer(gl, work, work.samples)?;
    make_buffer(gl, cast_slice(&work.positions))?;
    // SAFETY: A colour has four floats and a depth one, and the attribute is read from a buffer that
    // holds every vertex.
    unsafe {
        gl.draw_buffers(&points);
        (0..).zip(&work.targets).for_each(|(index, colour)| gl.clear_buffer_f32_slice(glow::COLOR, index, colour));
        gl.clear_buffer_f32_slice(glow::DEPTH, 0, &[1.0]);
        gl.enable(glow::DEPTH_TEST);
        gl.depth_func(glow::ALWAYS);
        gl.viewport(0, 0, size, size);
        gl.vertex_attrib_pointer_f32(0, 4, glow::FLOAT, false, 0, 0);
        gl.enable_vertex_attrib_array(0);
        gl.draw_arrays(glow::TRIANGLES, 0, work.positions.len() as i32);
        check(gl, "drawing")?;

        let resolved = make_framebuffer(gl, work, 0)?;
        let resolve = |point: u32, mask: u32, format: Format| {
            gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(drawn));
            gl.read_buffer(point);
            gl.blit_framebuffer(0, 0, size, size, 0, 0, size, size, mask, glow::NEAREST);
            gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(resolved));
            read_pixels(gl, work.size, format)
        };
        let colours = points.iter().map(|&point| resolve(point, glow::COLOR_BUFFER_BIT, Format::Rgba32F)).collect();
        Ok((colours, resolve(glow::NONE, glow::DEPTH_BUFFER_BIT, Format::Depth)))
    }
}
