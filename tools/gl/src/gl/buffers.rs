//! Buffers, and the compute shaders that work on them.

use bytemuck::{cast_slice, cast_slice_mut};
use glow::HasContext;

use super::Gl;
use crate::Error;

#[derive(Clone, Copy, Debug)]
pub struct BufferObject {
    pub(super) handle: glow::Buffer,
    pub(super) words: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Storage(u32),
    Uniform(u32),
    Counters(u32),
}

impl Gl {
    /// It is left bound as the array buffer.
    pub fn buffer(&self, words: &[u32]) -> Result<BufferObject, Error> {
        let gl = &self.calls;
        // SAFETY: glow takes the size from the slice.
        unsafe {
            let handle = self.track(gl.create_buffer(), HasContext::delete_buffer)?;
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(handle));
            gl.buffer_data_u8_slice(glow::ARRAY_BUFFER, cast_slice(words), glow::DYNAMIC_READ);
            Ok(BufferObject { handle, words: words.len() })
        }
    }

    pub fn bind_buffer(&self, binding: Binding, buffer: BufferObject) {
        let (target, index) = match binding {
            Binding::Storage(index) => (glow::SHADER_STORAGE_BUFFER, index),
            Binding::Uniform(index) => (glow::UNIFORM_BUFFER, index),
            Binding::Counters(index) => (glow::ATOMIC_COUNTER_BUFFER, index),
        };
        // SAFETY: It takes no pointer.
        unsafe { self.calls.bind_buffer_base(target, index, Some(buffer.handle)) }
    }

    pub fn read_buffer(&self, buffer: BufferObject) -> Result<Vec<u32>, Error> {
        let (gl, mut words) = (&self.calls, vec![0; buffer.words]);
        let bytes: &mut [u8] = cast_slice_mut(&mut words);
        let size = i32::try_from(bytes.len()).map_err(|error| Error::Object(error.to_string()))?;
        if size == 0 {
            return Ok(words);
        }
        // SAFETY: A mapping that is not null holds the bytes that were asked for, until it is unmapped.
        unsafe {
            gl.memory_barrier(glow::ALL_BARRIER_BITS);
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(buffer.handle));
            let mapped = gl.map_buffer_range(glow::ARRAY_BUFFER, 0, size, glow::MAP_READ_BIT);
            if mapped.is_null() {
                return Err(Error::Call { code: gl.get_error(), doing: "mapping a buffer" });
            }
            bytes.copy_from_slice(std::slice::from_raw_parts(mapped, bytes.len()));
            gl.unmap_buffer(glow::ARRAY_BUFFER);
        }
        Ok(words)
    }

    pub fn dispatch(&self, [x, y, z]: [u32; 3]) -> Result<(), Error> {
        // SAFETY: It takes no pointer.
        unsafe { self.calls.dispatch_compute(x, y, z) };
        self.check("running the shader")
    }
}
