//! An optimising GLSL compiler. glslang parses, LLVM optimises, and GLSL comes out again.
//!
//! ```
//! use lunargoo::{Compiler, Emit, Options, Source, Stage};
//!
//! let text = "#version 300 es
//!     precision mediump float;
//!     out vec4 colour;
//!     void main() { float level = 0.25; colour = vec4(level * SCALE); }";
//! let mut options = Options::default();
//! options.define("SCALE", "2.0");
//! let translation = Compiler::new(options).compile(&[Source::new("grey.frag", Stage::Fragment, text)])?;
//! assert!(translation.stages[0].text(Emit::Glsl).unwrap().contains("colour = vec4(0.5);"));
//! # Ok::<(), lunargoo::Error>(())
//! ```

pub use lunargoo_driver::backend;
pub use lunargoo_driver::{
    Compiler, Diagnostic, Emit, Error, ErrorKind, FloatMode, Include, Included, Level, OptionError, Options, Output,
    Severity, Source, Span, Stage, Target, Translation,
};
