//! Textures, as samplers and as images.

use std::borrow::Cow;

use bytemuck::{cast_slice, cast_slice_mut};
use glow::{HasContext, PixelPackData, PixelUnpackData};

use super::{BufferObject, Gl};
use crate::types::code_of;
use crate::{Api, Error, Format, Shape, Texels};

const SAMPLES: i32 = 4;

#[derive(Clone, Copy, Debug)]
pub struct TextureObject {
    handle: glow::Texture,
    texels: Texels,
    /// What is behind a buffer texture.
    backing: Option<BufferObject>,
}

impl Gl {
    /// A texture that repeats and, if its format allows, is filtered. It is left bound to `unit`.
    ///
    /// `words` has level after level, each with all its layers. A multisampled layer is all its first texel.
    pub fn texture(&self, unit: u32, texels: Texels, words: &[u32]) -> Result<TextureObject, Error> {
        type Storage3DMultisample = unsafe extern "system" fn(u32, i32, u32, i32, i32, i32, u8);
        if words.len() != texels.word_count() {
            return Err(Error::TextureData { needed: texels.word_count(), given: words.len() });
        }
        let (gl, target, internal) = (&self.calls, texels.shape as u32, texels.format.internal);
        let ([width, height, depth], levels) = (texels.extent.map(i32::from), texels.levels().len() as i32);
        // SAFETY: None takes a pointer, and the signature is GL's.
        unsafe {
            let handle = self.track(gl.create_texture(), HasContext::delete_texture)?;
            let mut texture = TextureObject { handle, texels, backing: None };
            gl.active_texture(glow::TEXTURE0 + unit);
            gl.bind_texture(target, Some(handle));
            match texels.shape {
                Shape::Buffer => {
                    texture.backing = Some(self.buffer(words)?);
                    gl.tex_buffer(target, internal, texture.backing.map(|buffer| buffer.handle));
                    return Ok(texture);
                }
                Shape::Line => gl.tex_storage_1d(target, levels, internal, width),
                Shape::LineArray => gl.tex_storage_2d(target, levels, internal, width, depth),
                Shape::Flat | Shape::Rectangle | Shape::Cube => {
                    gl.tex_storage_2d(target, levels, internal, width, height)
                }
                Shape::Multisample => gl.tex_storage_2d_multisample(target, SAMPLES, internal, width, height, true),
                Shape::MultisampleArray => {
                    let storage = self.function::<Storage3DMultisample>("glTexStorage3DMultisample")?;
                    storage(target, SAMPLES, internal, width, height, depth, 1);
                }
                _ => gl.tex_storage_3d(target, levels, internal, width, height, depth),
            }
            if matches!(texels.shape, Shape::Multisample | Shape::MultisampleArray) {
                let layers: Vec<&[u32]> = words.chunks(words.len() / depth as usize).collect();
                self.each_layer(texture, |layer| self.clear_colour(0, texels.format.scalar, &layers[layer][..4]))?;
            } else {
                self.upload(texels, words)?;
                self.set_filters(texels, texels.format.is_float());
            }
            self.check("making a texture").map(|()| texture)
        }
    }

    fn upload(&self, texels: Texels, mut words: &[u32]) -> Result<(), Error> {
        type SubImage1D = unsafe extern "system" fn(u32, i32, i32, i32, u32, u32, *const u8);
        let (gl, target, channels) = (&self.calls, texels.shape as u32, texels.format.external());
        for (level, [width, height, depth]) in (0..).zip(texels.levels()) {
            for layer in 0..depth {
                let own;
                (own, words) = words.split_at(width as usize * height as usize * texels.format.channels());
                let (scalar, bytes) = self.encoded(texels.format, own);
                let data = PixelUnpackData::Slice(Some(&bytes));
                // SAFETY: Each upload is given just one layer, whose rows are whole words and so need no padding.
                unsafe {
                    match (texels.shape, face(texels.shape, layer)) {
                        (Shape::Line, _) => {
                            let upload = self.function::<SubImage1D>("glTexSubImage1D")?;
                            upload(target, level, 0, width, channels, scalar, bytes.as_ptr());
                        }
                        (Shape::LineArray, _) => {
                            gl.tex_sub_image_2d(target, level, 0, layer, width, 1, channels, scalar, data);
                        }
                        (_, Some(face)) => {
                            gl.tex_sub_image_2d(face, level, 0, 0, width, height, channels, scalar, data)
                        }
                        _ => gl.tex_sub_image_3d(target, level, 0, 0, layer, width, height, 1, channels, scalar, data),
                    }
                }
            }
        }
        Ok(())
    }

    /// GL's name for the type of a channel, and the data in it. ES takes only what is as wide as the texture.
    fn encoded<'w>(&self, format: Format, words: &'w [u32]) -> (u32, Cow<'w, [u8]>) {
        let bytes = |encode: fn(u32) -> u8| words.iter().map(|&word| encode(word)).collect();
        let shorts = || words.iter().flat_map(|&word| (word as u16).to_ne_bytes()).collect();
        match (self.api, format.internal) {
            (Api::Es, glow::RGBA8) => (glow::UNSIGNED_BYTE, bytes(|word| (f32::from_bits(word) * 255.0).round() as u8)),
            (Api::Es, glow::RGBA8_SNORM) => {
                (glow::BYTE, bytes(|word| (f32::from_bits(word).max(-1.0) * 127.0).round() as i8 as u8))
            }
            (Api::Es, glow::RGBA8UI) => (glow::UNSIGNED_BYTE, bytes(|word| word as u8)),
            (Api::Es, glow::RGBA8I) => (glow::BYTE, bytes(|word| word as u8)),
            (Api::Es, glow::RGBA16UI) => (glow::UNSIGNED_SHORT, shorts()),
            (Api::Es, glow::RGBA16I) => (glow::SHORT, shorts()),
            _ => (code_of(format.scalar), cast_slice(words).into()),
        }
    }

    /// For the texture that was made last.
    pub fn stop_filtering(&self, texture: TextureObject) {
        if !matches!(texture.texels.shape, Shape::Buffer | Shape::Multisample | Shape::MultisampleArray) {
            self.set_filters(texture.texels, false);
        }
    }

    /// As a rectangle texture starts out. It must be the last that was made.
    pub fn clamp_to_edge(&self, texture: TextureObject) {
        for axis in [glow::TEXTURE_WRAP_S, glow::TEXTURE_WRAP_T] {
            // SAFETY: It takes no pointer.
            unsafe { self.calls.tex_parameter_i32(texture.texels.shape as u32, axis, glow::CLAMP_TO_EDGE as i32) };
        }
    }

    /// Smooth filtering keeps a rounding error in a coordinate from becoming a jump in colour.
    fn set_filters(&self, texels: Texels, is_smooth: bool) {
        // SAFETY: It takes no pointer.
        let set =
            |name: u32, value: u32| unsafe { self.calls.tex_parameter_i32(texels.shape as u32, name, value as i32) };
        let (near, far) = match is_smooth {
            true => (glow::LINEAR, glow::LINEAR_MIPMAP_LINEAR),
            false => (glow::NEAREST, glow::NEAREST_MIPMAP_NEAREST),
        };
        set(glow::TEXTURE_MAG_FILTER, near);
        set(glow::TEXTURE_MIN_FILTER, if texels.shape == Shape::Rectangle { near } else { far });
        if texels.format == Format::DEPTH {
            set(glow::TEXTURE_COMPARE_MODE, glow::COMPARE_REF_TO_TEXTURE);
        }
    }

    pub fn bind_image(&self, unit: u32, texture: TextureObject) {
        let format = texture.texels.format.internal;
        // SAFETY: It takes no pointer.
        unsafe { self.calls.bind_image_texture(unit, Some(texture.handle), 0, true, 0, glow::READ_WRITE, format) }
    }

    /// The first level, layer after layer.
    pub fn read_image(&self, texture: TextureObject) -> Result<Vec<u32>, Error> {
        if let Some(buffer) = texture.backing {
            return self.read_buffer(buffer);
        }
        let (Texels { format, extent: [width, height, _], .. }, mut words) = (texture.texels, Vec::new());
        // SAFETY: It takes no pointer.
        unsafe { self.calls.memory_barrier(glow::ALL_BARRIER_BITS) };
        // ES reads a texture only through a framebuffer.
        self.each_layer(texture, |_| words.extend(self.read_pixels(width, height, format)))?;
        self.check("reading an image").map(|()| words)
    }

    /// Runs `work` with each layer in turn as the first target.
    fn each_layer(&self, texture: TextureObject, mut work: impl FnMut(usize)) -> Result<(), Error> {
        let (gl, target, point) = (&self.calls, glow::FRAMEBUFFER, glow::COLOR_ATTACHMENT0);
        let (Texels { shape, extent, .. }, handle) = (texture.texels, Some(texture.handle));
        // SAFETY: None takes a pointer.
        unsafe {
            gl.bind_framebuffer(target, Some(self.track(gl.create_framebuffer(), HasContext::delete_framebuffer)?));
            for layer in 0..extent[2] {
                match face(shape, layer.into()) {
                    Some(face) => gl.framebuffer_texture_2d(target, point, face, handle, 0),
                    None if shape == Shape::Line => gl.framebuffer_texture(target, point, handle, 0),
                    None => gl.framebuffer_texture_layer(target, point, handle, 0, layer.into()),
                }
                work(layer.into());
            }
        }
        Ok(())
    }

    /// From the target that is bound for reading.
    pub(super) fn read_pixels(&self, width: u16, height: u16, format: Format) -> Vec<u32> {
        let mut words = vec![0; usize::from(width) * usize::from(height) * format.channels()];
        let scalar = match (self.api, format.internal) {
            (Api::Es, glow::RGBA8) => glow::UNSIGNED_BYTE,
            (Api::Es, glow::RGBA8_SNORM) => glow::BYTE,
            _ => code_of(format.scalar),
        };
        let data = PixelPackData::Slice(Some(cast_slice_mut(&mut words)));
        // SAFETY: There is a word for each channel of each pixel.
        unsafe { self.calls.read_pixels(0, 0, width.into(), height.into(), format.external(), scalar, data) };
        let widened = |decode: fn(u8) -> f32| {
            cast_slice::<u32, u8>(&words)[..words.len()].iter().map(|&byte| decode(byte).to_bits()).collect()
        };
        match scalar {
            glow::UNSIGNED_BYTE => widened(|byte| f32::from(byte) / 255.0),
            glow::BYTE => widened(|byte| f32::from(byte as i8) / 127.0),
            _ => words,
        }
    }
}

/// The target for a layer, if the shape is one that GL reaches with its two-dimensional calls.
fn face(shape: Shape, layer: i32) -> Option<u32> {
    match shape {
        Shape::Flat | Shape::Rectangle | Shape::Multisample => Some(shape as u32),
        Shape::Cube => Some(glow::TEXTURE_CUBE_MAP_POSITIVE_X + layer as u32),
        _ => None,
    }
}
