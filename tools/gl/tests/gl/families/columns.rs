//! A fragment shader that shows one call in each column of pixels, with other operands in each row.

use lunargoo_gl::Draw;
use lunargoo_lang::{Scalar, Type};

use super::{LEVELS, context, fragment_job};
use crate::harness::{Case, keep, varies};

pub const SIZE: usize = 64;

/// Statements that set `colour` from the operands that the template declares.
pub type Column = String;

pub struct Columns {
    pub case: Case,
    columns: Vec<Column>,
}

impl Columns {
    pub fn new(name: String, version: u16, declarations: &str, columns: &[Column]) -> Self {
        assert!((1..=SIZE).contains(&columns.len()), "{name} has {} columns", columns.len());
        let mut context = context(version);
        context.insert("declarations", declarations);
        context.insert("columns", columns);
        let job = fragment_job(include_str!("../templates/columns.frag"), &context, Draw::covering(SIZE as u16));
        // ES 1.00 has only a `mediump` target, which llvmpipe may hold in 16 bits.
        let tolerance = Some(if version == 100 { 2e-3 } else { 1e-5 });
        Self { case: Case { tolerance, ..Case::exact(name, job) }, columns: columns.to_vec() }
    }

    pub fn check(&self) -> Result<(), String> {
        let picture = &self.case.compare(LEVELS)?.colours[0];
        let shows_nothing = |&(index, _): &(usize, &Column)| {
            let words: Vec<u32> = picture.chunks(4).skip(index).step_by(SIZE).flatten().copied().collect();
            !varies(&words, 4) || words.iter().any(|&word| !f32::from_bits(word).is_finite())
        };
        let idle: Vec<&str> = self.columns.iter().enumerate().filter(shows_nothing).map(|(_, text)| &**text).collect();
        if idle.is_empty() {
            return Ok(());
        }
        Err(format!("{}: constant or not finite:\n{}", keep(&self.case.name, &self.case.job), idle.join("\n")))
    }
}

/// A `vec4` that changes with every scalar of a value.
pub fn as_colour(value: &str, ty: &Type, version: u16) -> String {
    let floats = match *ty {
        Type::Matrix { columns, rows, .. } => {
            let weights = &["1.0", "3.0", "5.0", "7.0"][..columns as usize];
            return as_colour(
                &format!("({value} * vec{columns}({}))", weights.join(", ")),
                &Type::Vector(Scalar::Float, rows),
                version,
            );
        }
        // A prime so small that the tolerance hides no bit.
        _ if ty.is_integer() && version > 100 => format!("{}({value}) % 4093u", ty.with_sign(false)),
        _ => value.to_owned(),
    };
    format!("vec4({floats}{})", ", 0".repeat(4 - ty.lanes() as usize))
}
