//! What each optimisation does, and what it must leave. Each shader is also run, before and after.

mod algebra;
mod branches;
mod gpus;
mod lanes;
mod large;
mod link;
mod loops;
mod matrices;
mod move_up;
mod safe_defaults;

use crate::support::{Folder, assert_has, assert_lacks};

const FAST: &str = "--float fast";

const HEAD: &str = "#version 430
in vec4 a; in vec4 b; flat in ivec2 n; flat in uvec2 u;
uniform mat4 P; uniform mat4 V; uniform mat4 M; uniform vec3 tint; uniform float s; uniform float t; uniform int count;
uniform sampler2D image; uniform samplerCube sky;
out vec4 o;
";

fn shader(body: &str) -> Folder {
    Folder::with(&[("x.frag", &format!("{HEAD}void main() {{ {body} }}"))])
}

fn main_of(folder: &Folder, options: &str) -> String {
    let output = folder.run(&format!("{options} x.frag")).output();
    output.split_once("void main()").unwrap().1.to_owned()
}

/// Asserts that the driver finds it the same, that it has and lacks some text, and that `name` turns the change off.
#[track_caller]
fn rewrites(options: &str, name: &str, body: &str, has: &[&str], lacks: &[&str]) {
    let folder = shader(body);
    let output = main_of(&folder, options);
    assert_has(&output, has);
    assert_lacks(&output, lacks);
    assert_ne!(output, main_of(&folder, &format!("{options} --disable {name}")), "`{name}` changes nothing");
    assert_has(&folder.run(&format!("verify {options} x.frag")).output(), &["same"]);
}

#[track_caller]
fn keeps(options: &str, body: &str, has: &[&str]) {
    assert_has(&main_of(&shader(body), options), has);
}
