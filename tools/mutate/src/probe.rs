//! Conditions that are false for every input, though the shader does not say so.
//!
//! A mutant keeps the interface, so they read a built-in input, or else a variable that the source reads too. Being
//! false in all invocations they are dynamically uniform, so derivatives and barriers may stand behind them.
//! None reads a built-in that turns on sample shading.

use lunargoo_gla::{Access, Builder, Memory, Shader, Typed, Value};
use lunargoo_lang::{BuiltIn, Op, Scalar, Since, Stage, Storage, Type};
use serde::{Deserialize, Serialize};

use crate::names::Name;
use crate::subject::Subject;

const INSTANCE_ID: Since = Since::both(140, 300);

/// What a condition reads.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Probe {
    #[serde(rename = "gl_InstanceID")]
    Instance,
    #[serde(rename = "gl_InvocationID")]
    Invocation,
    #[serde(rename = "gl_TessCoord.x")]
    TessCoord,
    #[serde(rename = "gl_PrimitiveIDIn")]
    Primitive,
    #[serde(rename = "gl_FragCoord.x")]
    Column,
    #[serde(rename = "gl_FragCoord.y")]
    Row,
    #[serde(rename = "gl_NumWorkGroups.x")]
    WorkGroups,
    #[serde(rename = "gl_LocalInvocationIndex")]
    LocalIndex,
    /// A float of the input or uniform with this name, or of the block.
    Variable(String),
    /// A parameter that a step added, which is always given false.
    Parameter(Name),
}

/// The first read of floats from each input and uniform.
pub struct Inputs<'c>(Vec<Input<'c>>);

struct Input<'c> {
    name: String,
    root: Value<'c>,
    path: Vec<Value<'c>>,
    ty: Type,
}

impl<'c> Inputs<'c> {
    pub fn read_by(shader: &Shader, code: &[Value<'c>]) -> Self {
        let mut found: Vec<Input> = Vec::new();
        for access in code.iter().filter_map(|&instruction| shader.access(instruction)) {
            let Access { root, variable, .. } = &access;
            let name = variable.block().map_or(variable.name.as_str(), |block| block.name());
            let is_input = access.is_load()
                && access.memory == Memory::Constant
                && matches!(variable.storage, Storage::In | Storage::Uniform);
            let is_floats = !access.ty().is_aggregate() && access.ty().scalar() == Some(Scalar::Float);
            if is_input && is_floats && access.constant_path().is_some() && found.iter().all(|i| i.name != name) {
                let (path, ty) = (access.path.clone(), access.ty().clone());
                found.push(Input { name: name.to_owned(), root: *root, path, ty });
            }
        }
        Self(found)
    }

    fn named(&self, name: &str) -> Option<&Input<'c>> {
        self.0.iter().find(|input| input.name == name)
    }
}

impl Probe {
    /// Those that can be read in `function`. Variables come last, since one that only dead code reads is not active.
    pub fn all(subject: &Subject, function: Value) -> Vec<Self> {
        use Probe::*;
        let mut found = vec![Instance, Invocation, TessCoord, Primitive, Column, Row, WorkGroups, LocalIndex];
        found.retain(|probe| probe.is_in(subject, function));
        if found.is_empty() {
            found.extend(subject.inputs.0.iter().map(|input| Variable(input.name.clone())));
        }
        let added = function.arguments().into_iter().filter_map(|argument| subject.names.of(argument).cloned());
        found.extend(added.map(Parameter));
        found
    }

    pub fn is_in(&self, subject: &Subject, function: Value) -> bool {
        let header = &subject.shader.header;
        let stage = match self {
            // Vulkan's `gl_InstanceIndex` starts at a base of the application's, which may be anything.
            Self::Instance if header.is_vulkan || !subject.has(INSTANCE_ID) => return false,
            // Some compilers want to see for themselves that a barrier is reached by all.
            Self::LocalIndex if subject.source_has(|op| op == Op::Barrier) => return false,
            Self::Instance => Stage::Vertex,
            Self::Invocation => Stage::TessellationControl,
            Self::TessCoord => Stage::TessellationEvaluation,
            Self::Primitive => Stage::Geometry,
            Self::Column | Self::Row => Stage::Fragment,
            Self::WorkGroups | Self::LocalIndex => Stage::Compute,
            Self::Variable(name) => return subject.inputs.named(name).is_some(),
            Self::Parameter(name) => {
                return subject.names.value(name).is_some_and(|v| function.arguments().contains(&v));
            }
        };
        header.stage == stage
    }

    /// `Some` if it can be read where `instruction` is.
    pub fn reaches(&self, subject: &Subject, instruction: Value) -> Option<()> {
        self.is_in(subject, instruction.block().function()).then_some(())
    }

    /// The condition that is false.
    pub fn never<'c>(&self, subject: &Subject<'c>, b: &Builder<'c>) -> Value<'c> {
        let value = self.read(subject, b);
        match self {
            Self::Parameter(_) => value.value,
            // Nor is NaN less than anything.
            Self::Variable(_) => {
                let square = b.op(Op::Multiply, &value.ty, &[value.clone(), value.clone()]);
                compare(b, Op::Less, &value.with(square), -1.0)
            }
            // Counted from the top, a helper invocation may lie just outside the window.
            Self::Row => compare(b, Op::Less, &value, -2.0),
            Self::Column | Self::TessCoord => compare(b, Op::Less, &value, -1.0),
            Self::Instance | Self::Invocation | Self::Primitive => compare(b, Op::Less, &value, 0.0),
            Self::WorkGroups => compare(b, Op::Equal, &value, 0.0),
            Self::LocalIndex => compare(b, Op::Greater, &value, 1e7),
        }
    }

    /// A condition that is likely to be true in some invocations only, for a small `bound`.
    pub fn sometimes<'c>(&self, subject: &Subject<'c>, b: &Builder<'c>, bound: u8) -> Value<'c> {
        let value = self.read(subject, b);
        match self {
            Self::Parameter(_) => value.value,
            Self::Variable(_) | Self::TessCoord => compare(b, Op::Less, &value, f64::from(bound) / 16.0),
            _ => compare(b, Op::Less, &value, bound.into()),
        }
    }

    fn read<'c>(&self, subject: &Subject<'c>, b: &Builder<'c>) -> Typed<'c> {
        let (name, ty, lane) = match self {
            Self::Instance => ("gl_InstanceID", Type::INT, 0),
            Self::Invocation => ("gl_InvocationID", Type::INT, 0),
            Self::TessCoord => ("gl_TessCoord", Type::FLOAT.with_lanes(3), 0),
            Self::Primitive => ("gl_PrimitiveIDIn", Type::INT, 0),
            Self::Column => ("gl_FragCoord", Type::FLOAT.with_lanes(4), 0),
            Self::Row => ("gl_FragCoord", Type::FLOAT.with_lanes(4), 1),
            Self::WorkGroups => ("gl_NumWorkGroups", Type::UINT.with_lanes(3), 0),
            Self::LocalIndex => ("gl_LocalInvocationIndex", Type::UINT, 0),
            Self::Variable(name) => {
                let input = subject.inputs.named(name).expect("the step checked");
                // A scalar is its own part, so this goes through a column if there is one.
                let first = b.extract_path(b.load(input.root, &input.path, &input.ty), &[0, 0]);
                return Typed::new(first, Type::FLOAT);
            }
            Self::Parameter(name) => {
                return Typed::new(subject.names.value(name).expect("the step checked"), Type::BOOL);
            }
        };
        Typed::new(b.extract(b.load(built_in(b.shader, name, &ty), &[], &ty), lane), ty.with_lanes(1))
    }
}

fn built_in<'c>(shader: &'c Shader, name: &str, ty: &Type) -> Value<'c> {
    let precision = shader.header.ceiling.and(BuiltIn::named(name)).map(|row| row.precision(shader.header.version));
    shader.built_in(name, ty, Storage::In, precision)
}

fn compare<'c>(b: &Builder<'c>, op: Op, value: &Typed<'c>, bound: f64) -> Value<'c> {
    let ty = value.value.ty();
    b.compare(op, value, &value.with(if ty.is_float() { ty.float(bound) } else { ty.int(bound as i128) }))
}
