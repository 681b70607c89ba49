//! Meshes and rays, run before and after on the lavapipe of `scripts/install-lavapipe`.

use rayon::prelude::*;

use super::verify::VERIFY;

use crate::support::{Folder, Run, assert_has, repository};

const MESHES: &str = "culling.task quads.mesh per-primitive.frag";
const RAYS: &str = "rays.rgen rays.rint rays.rahit rays.rchit rays.rmiss rays.rcall";

/// Lavapipe loses what a mesh shader stores to single lanes of an output, so here it stores them whole.
fn shaders() -> Folder {
    let folder = Folder::with(&[]);
    folder.shell(&format!("cp '{}'/* .", repository().join("backends/spirv/test-shaders/modern").display())).output();
    let mesh = folder.read("quads.mesh").replace("tint[vertex].xy = data[vertex].xy;", "");
    folder.write("quads.mesh", mesh.replace(".zw = vec2(", " = vec4(data[vertex].xy, "));
    folder
}

#[track_caller]
fn verify(folder: &Folder, arguments: &str, status: i32) -> String {
    let driver = repository().join("target/lavapipe/driver.json");
    assert!(driver.exists(), "run scripts/setup --tests");
    let mut command = folder.command(&format!("{VERIFY} --vulkan --trials 2 --timeout 120 {arguments}"));
    command.env("VK_DRIVER_FILES", driver);
    Run::of(command, "").exits(status).out
}

/// Each file alone and all of them as one pipeline, against our SPIR-V and our GLSL. No output is passed over.
#[track_caller]
fn assert_same(files: &str) {
    let (out, count) = (verify(&shaders(), files, 0), files.split(' ').count());
    assert_has(&out, &[&format!("{}: same\n", files.replace(' ', " + "))]);
    assert_eq!(out.matches(": same\n").count(), if count > 1 { count + 1 } else { 1 }, "{out}");
    assert!(!out.contains("\n  "), "{out}");
}

#[test]
fn a_mesh_pipeline_draws_the_same() {
    assert_same(MESHES);
}

#[test]
fn a_ray_query_finds_the_same() {
    assert_same("ray-query.comp");
}

#[test]
fn a_ray_tracing_pipeline_gives_the_same() {
    assert_same(RAYS);
}

#[test]
fn integer_dot_products_give_the_same() {
    assert_same("integer-dots.comp");
}

#[test]
fn modules_give_the_same_once_they_are_read_and_written() {
    let folder = shaders();
    let files = ["culling.task", "ray-query.comp", "rays.rgen", "rays.rint", "rays.rahit", "rays.rchit"];
    let compile = files.map(|name| format!("glslangValidator --quiet --target-env vulkan1.2 {name} -o all/{name}.spv"));
    folder.shell(&format!("mkdir all && {}", compile.join(" && "))).output();
    assert_has(&verify(&folder, "--emit spirv all", 0), &["6 same"]);
}

/// Each is a fault that an optimiser could make, and shows in its stage alone. Two are also sought in a whole pipeline.
#[test]
fn a_fault_in_any_stage_is_found() {
    let faults = [
        (MESHES, "culling.task", "lane + 1u", "0u"),
        (MESHES, "quads.mesh", "work.count, tile", "tile, work.count"),
        ("ray-query.comp", "ray-query.comp", "after == before", "after == after"),
        (RAYS, "rays.rgen", "first.steps - before", "0"),
        (RAYS, "rays.rint", "0.75, 2u", "0.75, 1u"),
        (RAYS, "rays.rahit", "payload.steps += 100;", ""),
        (RAYS, "rays.rchit", "gl_PrimitiveID", "0"),
        (RAYS, "rays.rmiss", "payload.steps++;", ""),
        (RAYS, "rays.rcall", "scaled * 2.0", "6.0"),
    ];
    faults.par_iter().for_each(|&(files, name, was, is)| {
        let folder = shaders();
        for file in files.split(' ') {
            let text = folder.read(file);
            folder.write(&format!("other/{file}"), if file == name { text.replace(was, is) } else { text });
        }
        assert_has(&verify(&folder, &format!("{name} --against other"), 1), &["different", "differs in"]);
        if matches!(name, "quads.mesh" | "rays.rahit") {
            let whole = format!("{}: different", files.replace(' ', " + "));
            assert_has(&verify(&folder, &format!("{files} --against other"), 1), &[&whole]);
        }
    });
}
