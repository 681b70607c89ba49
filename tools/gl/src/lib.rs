//! Runs shaders on the machine's GL or GLES driver, with no window or display.
//!
//! A [`Device`] makes a [`Context`], whose [`Gl`] is a safe form of the few calls that running a shader
//! takes. For one run with known inputs there is the [`Job`], which is plain data. [`generate`] makes
//! random shaders to run.
//!
//! This crate is internal to lunargoo, and has no stable API.

#[allow(unsafe_code)]
mod device;
mod error;
mod execute;
pub mod generate;
#[allow(unsafe_code)]
mod gl;
mod job;
mod texels;
mod types;

pub use device::{Api, Context, Device, Driver};
pub use error::Error;
pub use gl::{
    Attribute, Binding, Block, BufferObject, Gl, Member, Primitive, Program, Shader, Targets, TextureObject, Uniform,
    Vertices,
};
pub use job::{Buffer, Draw, Job, Outcome, Texture, Usage, Work};
pub use lunargoo_lang::{Scalar, Stage};
pub use texels::{Format, Shape, Texels};
pub use types::{DataType, Numeric, Opaque, words_in};
