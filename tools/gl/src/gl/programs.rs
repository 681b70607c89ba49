//! Compiling, linking, and setting uniforms.

use std::ffi::c_void;

use glow::HasContext;

use super::Gl;
use crate::{Error, Numeric, Scalar, Stage};

#[derive(Clone, Copy, Debug)]
pub struct Shader(glow::Shader);

#[derive(Clone, Copy, Debug)]
pub struct Program(pub(super) glow::Program);

impl Gl {
    pub fn compile(&self, stage: Stage, text: &str) -> Result<Shader, Error> {
        let kind = match stage {
            Stage::Vertex => glow::VERTEX_SHADER,
            Stage::TessellationControl => glow::TESS_CONTROL_SHADER,
            Stage::TessellationEvaluation => glow::TESS_EVALUATION_SHADER,
            Stage::Geometry => glow::GEOMETRY_SHADER,
            Stage::Fragment => glow::FRAGMENT_SHADER,
            Stage::Compute => glow::COMPUTE_SHADER,
            _ => return Err(Error::Compile { stage, log: "OpenGL has no such stage".into() }),
        };
        let gl = &self.calls;
        // SAFETY: glow passes the string with its length.
        unsafe {
            let shader = self.track(gl.create_shader(kind), HasContext::delete_shader)?;
            gl.shader_source(shader, text);
            gl.compile_shader(shader);
            if gl.get_shader_compile_status(shader) {
                Ok(Shader(shader))
            } else {
                Err(Error::Compile { stage, log: gl.get_shader_info_log(shader) })
            }
        }
    }

    /// `captured` names the outputs that transform feedback is to record, interleaved.
    pub fn link(&self, shaders: &[Shader], captured: &[&str]) -> Result<Program, Error> {
        let gl = &self.calls;
        // SAFETY: glow ends each name with a zero.
        unsafe {
            let program = self.track(gl.create_program(), HasContext::delete_program)?;
            shaders.iter().for_each(|shader| gl.attach_shader(program, shader.0));
            gl.transform_feedback_varyings(program, captured, glow::INTERLEAVED_ATTRIBS);
            gl.link_program(program);
            if gl.get_program_link_status(program) {
                Ok(Program(program))
            } else {
                Err(Error::Link(gl.get_program_info_log(program)))
            }
        }
    }

    pub fn use_program(&self, program: Program) {
        // SAFETY: It takes no pointer.
        unsafe { self.calls.use_program(Some(program.0)) }
    }

    /// As [`Self::set_uniform`], if `program` has a uniform of that name.
    pub fn set_named(&self, program: Program, name: &str, ty: Numeric, words: &[u32]) -> Result<(), Error> {
        // SAFETY: glow ends the name with a zero.
        let location = unsafe { self.calls.get_uniform_location(program.0, name) };
        location.map_or(Ok(()), |location| self.set_uniform(location.0, ty, words))
    }

    pub fn attribute_location(&self, program: Program, name: &str) -> Option<u32> {
        // SAFETY: glow ends the name with a zero.
        unsafe { self.calls.get_attrib_location(program.0, name) }
    }

    pub fn colour_location(&self, program: Program, name: &str) -> Option<u32> {
        // SAFETY: glow ends the name with a zero.
        unsafe { self.calls.get_frag_data_location(program.0, name).try_into().ok() }
    }

    /// Sets as many elements as there are words for, in the program in use.
    pub fn set_uniform(&self, location: u32, ty: Numeric, words: &[u32]) -> Result<(), Error> {
        type SetVectors = unsafe extern "system" fn(i32, i32, *const c_void);
        type SetMatrices = unsafe extern "system" fn(i32, i32, u8, *const c_void);
        let suffix = match ty.scalar {
            Scalar::Float => "f",
            Scalar::Double => "d",
            Scalar::Uint => "ui",
            _ => "i",
        };
        // For doubles.
        let aligned: Vec<u64> = bytemuck::pod_collect_to_vec(words);
        let data = aligned.as_ptr().cast();
        let (location, count, Numeric { columns, rows, .. }) = (location as i32, (words.len() / ty.words()) as i32, ty);
        // SAFETY: Those are the two signatures of glUniform*v, and the count comes from the length of the data.
        unsafe {
            if columns == 1 {
                self.function::<SetVectors>(&format!("glUniform{rows}{suffix}v"))?(location, count, data);
            } else {
                let size = if columns == rows { rows.to_string() } else { format!("{columns}x{rows}") };
                self.function::<SetMatrices>(&format!("glUniformMatrix{size}{suffix}v"))?(location, count, 0, data);
            }
        }
        Ok(())
    }

    /// One element of a uniform, as floats. For a sampler or an image, the first is its unit.
    pub fn uniform_value(&self, program: Program, location: u32) -> [f32; 16] {
        let mut values = [0.0; 16];
        // SAFETY: No type has more than 16 components.
        unsafe { self.calls.get_uniform_f32(program.0, &glow::NativeUniformLocation(location), &mut values) };
        values
    }
}
