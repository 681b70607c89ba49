//! What the test shaders show and running them would not, so that blessing cannot lose it unnoticed.

use crate::support::{assert_has, assert_lacks, assert_line, lunargoo};

fn optimised(name: &str) -> String {
    lunargoo(&format!("test/{name}")).output()
}

#[test]
fn derivatives_stay_before_the_branch_that_uses_them() {
    let glsl = optimised("convergence/derivative.frag");
    assert_has(glsl.split_once("if (").expect("the discard needs a branch").0, &["dFdx(", "texture("]);
}

#[test]
fn ballots_in_two_arms_stay_apart() {
    let glsl = optimised("convergence/ballot-arms.comp");
    assert_eq!(glsl.split_once("if (").expect("the branch stays").1.matches("subgroupBallot(").count(), 2, "{glsl}");
}

#[test]
fn a_short_loop_is_unrolled_unless_that_is_disabled() {
    assert_lacks(&optimised("loops/unroll-constant-weights.frag"), &["for (", "while (", "weights["]);
    assert_has(&lunargoo("--disable unroll test/loops/unroll-constant-weights.frag").output(), &["for ("]);
}

#[test]
fn a_repeated_lookup_is_made_once_and_an_unused_one_not_at_all() {
    let glsl = optimised("arithmetic/fold-common-values.frag");
    assert_eq!(glsl.matches("texture(").count(), 1, "{glsl}");
}

#[test]
fn qualifiers_survive() {
    for (name, lines) in [
        ("precision/invariant-position.vert", &["invariant gl_Position", "invariant depth"][..]),
        ("precision/invariant-pragma.vert", &["pragma STDGL invariant all"]),
        ("interface/interpolation.frag", &["noperspective screen", "location 3 component 1 unused", "index 0 colour"]),
        ("interface/redeclared.frag", &["origin_upper_left pixel_center_integer", "depth_greater gl_FragDepth"]),
        ("interface/transform-feedback.vert", &["xfb_offset 16 moved", "xfb_stride 32"]),
        ("memory/image-load-store.comp", &["rgba32f readonly source", "binding 1 restrict writeonly target"]),
        ("stages/geometry-streams.geom", &["stream 1 saved"]),
        ("stages/blend-advanced.frag", &["blend_support_multiply", "early_fragment_tests"]),
        ("stages/framebuffer-fetch.frag", &["extension GL_EXT_shader_framebuffer_fetch", "inout colour"]),
        ("interface/multiview.vert", &["extension GL_OVR_multiview2", "num_views 2"]),
    ] {
        let glsl = optimised(name);
        lines.iter().for_each(|words| assert_line(&glsl, words));
    }
}

#[test]
fn a_ballot_on_the_way_out_of_a_loop_stays_in_the_loop() {
    let glsl = optimised("convergence/loop-exit.comp");
    let (before_break, _) = glsl.rsplit_once("break;").or(glsl.rsplit_once("return;")).expect("the loop stays");
    assert_has(before_break, &["subgroupBallot("]);
}

#[test]
fn only_written_member_offsets_are_printed() {
    assert_line(&optimised("interface/block-layout.vert"), "offset 128 shift");
    assert_lacks(&optimised("memory/buffer-unsized-length.comp"), &["offset"]);
}
