//! What the Android Extension Pack needs of the output, and running a shader would not show.

use crate::support::{Folder, assert_has, assert_line, lunargoo};

/// Asserts that each group of words shares a line of the output, with and without optimisation.
#[track_caller]
fn assert_keeps(name: &str, lines: &[&str]) {
    for level in ["-O0", "-O2"] {
        let streams = lunargoo(&format!("{level} test/aep/{name}")).exits(0);
        assert_eq!(streams.err, "");
        lines.iter().for_each(|words| assert_line(&streams.out, words));
    }
}

const PACK: &str = "extension GL_ANDROID_extension_pack_es31a";

#[test]
fn the_vertex_stage_keeps_its_qualifiers() {
    assert_keeps("aep.vert", &[PACK, "out Surface", "centroid uv", "sample out depth", "precise raised"]);
}

#[test]
fn the_control_stage_keeps_its_qualifiers() {
    let inputs = [PACK, "extension GL_EXT_tessellation_point_size", "centroid in normal"];
    let outputs = ["vertices 3 out", "centroid out cornerNormal", "patch out centre", "patch out Extent"];
    assert_keeps("aep.tesc", &[&inputs[..], &outputs, &["precise vec4", "gl_out gl_PointSize"]].concat());
}

#[test]
fn the_evaluation_stage_keeps_its_qualifiers() {
    let layout = [PACK, "layout triangles", "layout fractional_odd_spacing", "layout ccw"];
    let inputs = ["centroid in cornerNormal", "patch in centre", "patch in Extent"];
    assert_keeps("aep.tese", &[&layout[..], &inputs, &["centroid out normal", "precise gl_Position"]].concat());
}

#[test]
fn the_geometry_stage_keeps_its_qualifiers_and_built_in_outputs() {
    let declarations =
        [PACK, "extension GL_EXT_geometry_point_size", "invocations 2", "centroid uv", "sample out fade"];
    assert_keeps("aep.geom", &[&declarations[..], &["gl_Layer", "gl_PrimitiveID", "gl_PointSize"]].concat());
}

#[test]
fn the_fragment_stage_keeps_its_qualifiers_and_sample_variables() {
    let declarations = [PACK, "centroid in direction", "sample in fade", "r32ui uimage2D hits"];
    let uses = ["imageAtomicAdd hits", "gl_SampleID", "gl_SamplePosition", "gl_SampleMaskIn", "gl_SampleMask"];
    assert_keeps("aep.frag", &[&declarations[..], &uses].concat());
}

#[test]
fn both_corners_of_the_bounding_box_are_stored_in_each_spelling() {
    for (name, variable) in [("es320", "gl_BoundingBox"), ("ext", "gl_BoundingBoxEXT"), ("oes", "gl_BoundingBoxOES")] {
        let glsl = lunargoo(&format!("test/aep/bounding-box-{name}.tesc")).output();
        assert_has(&glsl, &[&format!("{variable}[0] = "), &format!("{variable}[1] = ")]);
    }
}

#[test]
fn the_oes_bounding_box_under_the_pack_alone_warns_and_gets_its_extension() {
    let streams = lunargoo("test/aep/bounding-box-oes.tesc").exits(0);
    assert_has(&streams.err, &["warning", "bounding-box-oes.tesc:9:", "GL_OES_primitive_bounding_box"]);
    assert_line(&streams.out, "extension GL_OES_primitive_bounding_box");
    assert_eq!(Folder::with(&[("again.tesc", &streams.out)]).run("again.tesc").exits(0).err, "");
    assert_eq!(lunargoo("-w test/aep/bounding-box-oes.tesc").exits(0).err, "");
}

#[test]
fn the_limits_stay_names() {
    let samples = lunargoo("test/aep/aep.vert").output();
    assert_has(&samples, &["samples = gl_MaxSamples;"]);
    assert_has(&lunargoo("test/aep/aep.frag").output(), &["gl_MaxSamples"]);
    assert_has(&lunargoo("test/interface/limits-cull-distance.vert").output(), &["cull = gl_MaxCullDistances;"]);
}
