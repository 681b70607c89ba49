//! Storage buffers, images, atomics and counters, in compute shaders.

use lunargoo_gl::{Api, Binding, Buffer, Format, Job, Shape, Stage, Usage, Work};
use lunargoo_lang::Op;
use tera::Context;

use super::textures::{prefix, suffix};
use super::{LEVELS, context, random_texture, random_words};
use crate::harness::{Case, check_all, keep, render, varies};

const RESULTS: usize = 1024;

/// Buffer 0 starts as zeros, for results.
fn case(name: String, template: &str, context: &Context) -> Case {
    let text = render(template, context);
    let api = if text.lines().next().is_some_and(|line| line.ends_with("es")) { Api::Es } else { Api::Desktop };
    let mut job = Job::new(api, vec![(Stage::Compute, text)], Work::Dispatch(1));
    job.buffers.push(Buffer::storage(0, vec![0; RESULTS]));
    Case::exact(name, job)
}

/// The shader must also have written results that differ, and changed all else that it was given.
fn check(case: &Case) -> Result<(), String> {
    let outcome = case.compare(LEVELS)?;
    let results: Vec<u32> = outcome.buffers[0].iter().copied().filter(|&word| word != 0).collect();
    let given =
        case.job.buffers.iter().map(|buffer| &buffer.words).chain(case.job.textures.iter().map(|image| &image.words));
    let has_changed_all =
        given.zip(outcome.buffers.iter().chain(&outcome.images)).all(|(before, after)| before != after);
    if has_changed_all && varies(&results, 1) {
        Ok(())
    } else {
        Err(format!("{} shows nothing", keep(&case.name, &case.job)))
    }
}

/// Only Vulkan has atomic loads and stores.
fn rows(stem: &str) -> Vec<&'static str> {
    Op::ALL
        .iter()
        .map(|op| op.info().name)
        .filter(|name| name.starts_with(stem) && !name.ends_with("Load") && !name.ends_with("Store"))
        .collect()
}

#[test]
fn storage_buffers() {
    let features = ["members", "lanes", "matrices", "copies", "unsized", "aliases", "barriers"];
    let layouts = [(310, "std140", "column_major"), (320, "std430", "row_major"), (430, "std140", "row_major")];
    let mut cases = Vec::new();
    for (feature, (version, packing, order)) in
        features.into_iter().flat_map(|feature| layouts.map(|layout| (feature, layout)))
    {
        let mut context = context(version);
        context.insert("feature", feature);
        context.insert("layout", &format!("{packing}, {order}"));
        let mut case =
            case(format!("storage {feature} {version}"), include_str!("../templates/storage.comp"), &context);
        // Quarters, so that float arithmetic is exact in any order.
        let quarter = |word: u32| ((word % 64) as f32 / 4.0).to_bits();
        let words = random_words(2048, false, 3).into_iter().map(quarter).collect();
        case.job.buffers.push(Buffer { bindings: vec![Binding::Storage(1), Binding::Storage(2)], words });
        cases.push(case);
    }
    check_all(&cases, check);
}

#[test]
fn atomics() {
    let mut functions = rows("atomic");
    functions.retain(|name| !name.starts_with("atomicCounter"));
    let cases = [(310, "int"), (320, "uint"), (430, "int")].map(|(version, ty)| {
        let mut context = context(version);
        context.insert("functions", &functions);
        context.insert("type", ty);
        let mut case = case(format!("atomics {version}"), include_str!("../templates/atomics.comp"), &context);
        case.job.buffers.push(Buffer::storage(1, random_words(256, false, 4)));
        case
    });
    check_all(&cases, check);
}

#[test]
fn counters() {
    let cases = [310, 450].map(|version| {
        let mut context = context(version);
        let (of_es, others): (Vec<_>, Vec<_>) =
            rows("atomicCounter").into_iter().partition(|name| Op::named(name).info().since.es.is_some());
        context.insert("of_es", &of_es);
        context.insert("others", &if version == 450 { others } else { Vec::new() });
        let mut case = case(format!("counters {version}"), include_str!("../templates/counters.comp"), &context);
        case.job.buffers.push(Buffer { bindings: vec![Binding::Counters(0)], words: vec![10, 20, 30, 40] });
        case
    });
    check_all(&cases, check);
}

#[test]
fn images() {
    use Shape::*;
    use spirv::ImageFormat::*;
    let images = [
        (310, Flat, R32ui),
        (310, Volume, R32f),
        (310, Cube, Rgba32f),
        (320, FlatArray, R32i),
        (320, CubeArray, R32ui),
        (320, Buffer, R32i),
        (320, Flat, Rgba32ui),
        (430, Volume, Rgba32i),
    ];
    let cases = images.map(|(version, shape, layout)| {
        let format = Format::of(layout).unwrap();
        let mut context = context(version);
        let name = format!("{}image{}", prefix(format), suffix(shape));
        let (place, size) = match shape {
            Buffer => ("int", "int"),
            Flat => ("ivec2", "ivec2"),
            Cube => ("ivec3", "ivec2"),
            Volume | FlatArray | CubeArray => ("ivec3", "ivec3"),
            other => unreachable!("no image here is a {other:?}"),
        };
        for (key, value) in [("image", &*name), ("prefix", prefix(format)), ("place", place), ("size", size)] {
            context.insert(key, value);
        }
        context.insert("format", &format!("{layout:?}").to_lowercase());
        let functions = match layout {
            R32i | R32ui => rows("imageAtomic"),
            R32f => vec!["imageAtomicExchange"],
            _ => Vec::new(),
        };
        context.insert("functions", &functions);
        let mut case = case(format!("{name} {version}"), include_str!("../templates/images.comp"), &context);
        case.job.textures.push(random_texture(Usage::Image(vec![0, 1, 2]), shape, format, 8));
        case
    });
    check_all(&cases, check);
}
