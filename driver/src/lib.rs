//! The pipeline from source to result. The `lunargoo` crate re-exports what users may rely on.
//!
//! This crate is internal to lunargoo, and has no stable API.

pub mod backend;
mod choose_target;
mod compiler;
pub mod deep_stack;
mod diagnostic;
mod entry_points;
mod include;
mod kept;
mod listing;
mod macro_setting;
mod open_macros;
mod options;
mod output;
mod own_back_ends;
mod pipeline;
mod read;
mod read_glsl;
mod reading;
mod reflect;
mod room;
mod source;
mod stats;
mod target;
mod tessellation;
mod unit;

pub use compiler::{Compiler, Internals};
pub use diagnostic::{Diagnostic, Error, ErrorKind, Span};
pub use include::{Include, Included, read_bounded, read_regular};
pub use lunargoo_backend_interface::Stage;
pub use lunargoo_frontend_glslang::survive_glslang_faults;
pub use lunargoo_lang::{ClipDepth, Severity, UniformForm};
pub use lunargoo_opt::analysis::cost::Gpu;
pub use lunargoo_opt::passes::{FloatMode, Level};
pub use lunargoo_precomputation::{InputError, Precomputation, ScalarKind, Uniform, Values};
pub use options::{Emit, Options};
pub use output::{Output, Translation};
pub use read_glsl::transcribe;
pub use reading::Reading;
pub use source::{Source, decode};
pub use target::{OptionError, Target};
