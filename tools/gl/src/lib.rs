//! Runs shaders on the machine's GL or GLES driver, with no window or display.
//!
//! A [`Job`] is plain data that holds a program and all its inputs. A [`Device`] runs it and gives
//! back all that it wrote. [`generate`] makes random shaders to run.
//!
//! This crate is internal to lunargoo, and has no stable API.

#[allow(unsafe_code)]
mod device;
mod error;
#[allow(unsafe_code)]
mod execute;
pub mod generate;
mod job;

pub use device::{Device, Driver};
pub use error::Error;
pub use job::{Api, Binding, Buffer, Draw, Format, Job, Outcome, Shape, Stage, Texture, Usage, Work};
