//! Families of shaders, made from templates, that give the same results before and after the compiler.

mod builtins;
mod columns;
mod fragments;
mod memory;
mod textures;

use fastrand::Rng;
use lunargoo_driver::Level;
use lunargoo_gl::{Api, Draw, Format, Job, Shape, Stage, Texture, Usage, Work};
use tera::Context;

use crate::harness::render;

const LEVELS: &[Level] = &[Level::None, Level::Speed];

/// A context with `version`, and the `header` that asks for it.
fn context(version: u16) -> Context {
    let mut context = Context::new();
    let profile = if matches!(version, 300 | 310 | 320) { " es" } else { "" };
    context.insert("version", &version);
    context.insert("header", &format!("#version {version}{profile}"));
    context
}

/// Draws with a fragment shader that may read the `vec4`s `place` and `given[4]`.
fn fragment_job(template: &str, context: &Context, draw: Draw) -> Job {
    let vertex = render(include_str!("../templates/place.vert"), context);
    let shaders = vec![(Stage::Vertex, vertex), (Stage::Fragment, render(template, context))];
    let mut job = Job::new(Api::Es, shaders, Work::Draw(draw));
    let mut rng = Rng::with_seed(1);
    job.uniforms.push(("given".to_owned(), (0..4).map(|_| [(); 4].map(|()| rng.f32())).collect()));
    job
}

/// Floats from 0 to 1, or else integers of all 32 bits.
fn random_words(count: usize, are_floats: bool, seed: u64) -> Vec<u32> {
    let mut rng = Rng::with_seed(seed);
    (0..count).map(|_| if are_floats { rng.f32().to_bits() } else { rng.u32(..) }).collect()
}

fn random_texture(usage: Usage, shape: Shape, format: Format, size: u16) -> Texture {
    let empty = Texture { usage, shape, format, size, words: Vec::new() };
    Texture { words: random_words(empty.word_count(), format.is_float(), 2), ..empty }
}
