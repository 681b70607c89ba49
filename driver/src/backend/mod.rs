//! Back ends of your own.
//!
//! A [`BackEnd`] says in its [`Wishes`] what form it wants. [`Compiler::compile_with`] then hands it each stage as a
//! [`Shader`]: a typed tree of statements and expressions, with no basic blocks and no jumps but GLSL's.
//!
//! The tree is read through small views, which are [`Copy`]. Later releases may add variants, fields and operations,
//! so give what you do not know a [`Refusal`].

mod code;
mod shader;
mod types;
mod wishes;

use std::panic::{self, AssertUnwindSafe};

pub use code::{Case, Expression, ExpressionKind, Literal, Statement};
use lunargoo_core::diagnostic as inner;
use lunargoo_core::structure::Program;
pub use shader::{Function, Layout, Shader, Storage, Variable, VariableId};
pub use types::{Array, Length, Member, Precision, Scalar, Struct, Type};
pub use wishes::Wishes;

use crate::compiler::guarded;
use crate::setting::Setting;
use crate::unit::{self, Unit};
use crate::{Compiler, Diagnostic, Error, Source, Stage, apis, read};

/// Writes shaders in some language.
pub trait BackEnd {
    /// What it makes of one stage.
    type Output;

    /// The form that it wants. By default, that of the source.
    fn wishes(&self) -> Wishes {
        Wishes::default()
    }

    /// Called once for each stage, in pipeline order.
    fn write(&mut self, shader: Shader<'_>) -> Result<Self::Output, Refusal>;
}

/// Why a back end cannot write a shader. The user sees it as an error in that shader.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub(crate) inner::Diagnostic);

impl Refusal {
    /// An error about the whole shader.
    pub fn new(message: impl Into<String>) -> Self {
        Self(inner::Diagnostic::error(inner::Span::default(), message))
    }

    /// Points it at the first mention of `name` in the source.
    pub fn at_name(self, name: &str) -> Self {
        Self(self.0.at_token(name))
    }
}

/// What a back end made of a program.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Written<T> {
    /// One for each stage that was given, in pipeline order.
    pub stages: Vec<(Stage, T)>,
    /// For all stages.
    pub warnings: Vec<Diagnostic>,
}

impl Compiler {
    /// As [`Self::compile`], with `back_end` in the place of the forms that the options ask for.
    ///
    /// A target in the options still applies: with `vulkan`, for one, everything has a location or a binding.
    pub fn compile_with<B: BackEnd>(&self, sources: &[Source], back_end: &mut B) -> Result<Written<B::Output>, Error> {
        let (compiler, wishes) = (self.with(|options| options.emit.clear()), back_end.wishes());
        let mut own_panic = None;
        let written = guarded(sources, |stages| {
            let (options, mut setting) = (compiler.options(), Setting::default());
            let mut units = read::read(stages, options, &mut setting)?;
            let mut settings = options.settings();
            unit::each(&mut units[..1], |_| wishes.add_to(&mut settings))?;
            let mut programs = compiler.middle(&mut units, &settings)?;
            apis::adapt_interfaces(&mut units, &mut programs, options)?;
            let mut programs = programs.iter();
            let stages = unit::each(&mut units, |unit| {
                let program = programs.next().expect("each unit has one");
                // A panic in the back end is no fault of ours, and goes on to the caller.
                let output = panic::catch_unwind(AssertUnwindSafe(|| hand_over(unit, program, back_end)));
                Ok((
                    unit.stage,
                    output.unwrap_or_else(|cause| {
                        own_panic = Some(cause);
                        panic::resume_unwind(Box::new(()))
                    })?,
                ))
            })?;
            let warnings = setting.assumptions().into_iter().chain(units.iter().flat_map(Unit::placed_warnings));
            Ok(Written { stages, warnings: warnings.collect() })
        });
        own_panic.map_or(written, |cause| panic::resume_unwind(cause))
    }
}

pub(crate) fn hand_over<B: BackEnd>(unit: &Unit<'_>, program: &Program, back_end: &mut B) -> inner::Result<B::Output> {
    let form = shader::Form::new(unit.stage, program, &unit.target);
    back_end.write(Shader(&form)).map_err(|refusal| refusal.0)
}
