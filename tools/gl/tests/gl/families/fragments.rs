//! What only a fragment shader does: samples, depth, several targets, and reading the target.

use lunargoo_gl::{Draw, Outcome};
use tera::Context;

use super::{LEVELS, context, fragment_job};
use crate::harness::{Case, check_all, varies};

const SIZE: u16 = 16;

/// Two slanted triangles that overlap, so that pixels are partly covered, and some are drawn twice.
fn overlapping(targets: usize, samples: u8) -> Draw {
    let corners = [[-0.9, -0.8], [0.95, -0.5], [-0.2, 0.9], [-0.7, 0.3], [0.4, -0.95], [0.85, 0.8]];
    Draw {
        positions: corners.map(|[x, y]| [x, y, x * 0.5, 1.0]).to_vec(),
        size: SIZE,
        targets: (0..targets).map(|index| [0.25, 0.5, 0.75, index as f32]).collect(),
        samples,
    }
}

fn case(name: &str, template: &str, mut context: Context, draw: Draw) -> Case {
    context.insert("feature", name);
    let name = format!("{name} {}", context.get("version").expect("every context has a version"));
    Case { tolerance: Some(1e-5), ..Case::exact(name, fragment_job(template, &context, draw)) }
}

/// The same shader with no feature shows that the feature counts.
fn check_features(template: &str, context: &Context, draw: &Draw, features: &[&str]) {
    let run = |feature: &str| -> Result<Outcome, String> {
        case(feature, template, context.clone(), draw.clone()).compare(LEVELS)
    };
    let plain = run("nothing").unwrap_or_else(|error| panic!("{error}"));
    check_all(features, |&feature| {
        let outcome = run(feature)?;
        let counts = outcome != plain && varies(&outcome.colours[0], 4);
        if counts { Ok(()) } else { Err(format!("`{feature}` changes nothing")) }
    });
}

#[test]
fn sample_shading() {
    let features = [
        "id",
        "position",
        "count",
        "mask_in",
        "mask_out",
        "sample_in",
        "centroid_in",
        "at_centroid",
        "at_sample",
        "at_offset",
    ];
    for version in [310, 320] {
        let mut context = context(version);
        context.insert("varyings", &["other"]);
        check_features(include_str!("../templates/samples.frag"), &context, &overlapping(1, 4), &features);
    }
}

#[test]
fn framebuffer_fetch() {
    let features =
        ["blend", "read_after_write", "write_some_lanes", "write_sometimes", "in_a_function", "second_target"];
    for version in [100, 300] {
        check_features(include_str!("../templates/fetch.frag"), &context(version), &overlapping(2, 0), &features);
    }
}

#[test]
fn depth_and_draw_buffers() {
    let features = ["depth", "depth_read_back", "targets_in_a_loop", "discard", "derivative_before_discard"];
    for version in [100, 300] {
        check_features(include_str!("../templates/targets.frag"), &context(version), &overlapping(3, 0), &features);
    }
}
