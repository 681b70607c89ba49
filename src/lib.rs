//! An optimising shader compiler. GLSL or SPIR-V goes in, LLVM optimises it, and GLSL or SPIR-V comes out.
//!
//! Make a [`Compiler`] from [`Options`], and give it [`Source`]s. It never prints, exits or reads a file by itself,
//! and any number of threads can share it.
//!
//! ```
//! use lunargoo::{Compiler, Options, Source, Stage};
//!
//! let text = "#version 300 es
//!     precision mediump float;
//!     out vec4 colour;
//!     void main() { float level = 0.25; colour = vec4(level * SCALE); }";
//! let mut options = Options::default();
//! options.define("SCALE", "2.0");
//! let translation = Compiler::new(options).compile(&[Source::new("grey.frag", Stage::Fragment, text)])?;
//! assert!(translation.stages[0].glsl().unwrap().contains("colour = vec4(0.5);"));
//! # Ok::<(), lunargoo::Error>(())
//! ```
//!
//! `#include` is answered by [`Options::set_includer`], or from disk by [`Options::include_from`]. An [`Error`] has
//! a [kind](Error::kind), and [`Diagnostic`]s with [spans](Diagnostic::span).
//!
//! ```
//! use lunargoo::{Compiler, ErrorKind, Included, Options, Source, Stage};
//!
//! let mut options = Options::default();
//! options.set_includer(|include| match include.name {
//!     "tint.h" => Ok(Included::new("tint.h", "const vec4 TINT = vec4(red);")),
//!     _ => Err(std::io::ErrorKind::NotFound.into()),
//! });
//! let text = "#version 330\n#include \"tint.h\"\nout vec4 colour;\nvoid main() { colour = TINT; }";
//! let error = Compiler::new(options).compile(&[Source::new("tint.frag", Stage::Fragment, text)]).unwrap_err();
//! assert_eq!(error.kind(), ErrorKind::Source);
//! assert_eq!(error.diagnostics()[0].file(), "tint.h");
//! assert_eq!(error.diagnostics()[0].span().unwrap().columns, 24..27);
//! ```
//!
//! The default feature `cli` builds the `lunargoo` command. The library does not need it.

pub use lunargoo_driver::backend;
pub use lunargoo_driver::{
    ClipDepth, Compiler, Diagnostic, Emit, Error, ErrorKind, FloatMode, Gpu, Include, Included, InputError, Level,
    OptionError, Options, Output, Precomputation, ScalarKind, Severity, Source, Span, Stage, Target, Translation,
    Uniform, UniformForm, Values, survive_glslang_faults,
};
