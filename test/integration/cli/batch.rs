//! `lunargoo batch`

use crate::support::{BAD, FRAGMENT, Folder, VERTEX, assert_has, golden_shaders, golden_source};

#[test]
fn results_keep_their_paths_relative_to_each_argument() {
    let folder = Folder::with(&[
        ("game/a.frag", FRAGMENT),
        ("game/water/a.vert", VERTEX),
        ("game/notes.txt", "no shader"),
        ("menu/b.vert", VERTEX),
        ("loose/c.frag", FRAGMENT),
    ]);
    let streams = folder.run("batch game menu loose/c.frag --out-dir out").exits(0);
    assert_eq!(folder.names("out"), ["a.frag", "b.vert", "c.frag", "water/a.vert"]);
    assert_eq!(folder.read("out/water/a.vert"), folder.run("game/water/a.vert").output());
    // No progress bar is drawn into a pipe.
    assert_eq!((streams.out.as_str(), streams.err.as_str()), ("", "4 translated, 0 failed\n"));
}

#[test]
fn one_bad_shader_stops_no_other() {
    let folder = Folder::with(&[("in/a.frag", FRAGMENT), ("in/b.frag", BAD), ("in/c.vert", VERTEX)]);
    let messages = folder.run("batch in --out-dir out -j 1").fails(1);
    assert_has(&messages, &["b.frag:3:", "vec4(missing)", "2 translated, 1 failed"]);
    assert_eq!(folder.names("out"), ["a.frag", "c.vert"]);
}

#[test]
fn options_apply_to_every_shader() {
    let source = FRAGMENT.replace("3.5", "GAIN");
    let folder = Folder::with(&[("in/a.frag", &source), ("in/b.frag", &source)]);
    folder.run("batch in --out-dir out -O0 -D GAIN=1.25").exits(0);
    for name in ["out/a.frag", "out/b.frag"] {
        assert_has(&folder.read(name), &["twice(", "1.25"]);
    }
}

#[test]
fn the_number_of_threads_changes_no_byte() {
    let folder = Folder::with(&[]);
    golden_shaders().iter().for_each(|name| folder.write(&format!("in/{name}"), golden_source(name)));
    // The suite has bad shaders too, so the order of the messages is compared as well.
    let [one, eight] = [1, 8].map(|jobs| folder.run(&format!("batch in --out-dir out{jobs} -j {jobs}")).fails(1));
    assert_eq!(one, eight);
    assert_eq!(folder.names("out1"), folder.names("out8"));
    assert!(folder.names("out1").len() > 8);
    for (name, text) in folder.contents("out1") {
        assert_eq!(text, folder.read(&format!("out8/{name}")), "{name}");
    }
    for (name, text) in folder.contents("out1").into_iter().step_by(8) {
        assert_eq!(text, folder.run(&format!("in/{name}")).output(), "{name}");
    }
}

#[test]
fn results_of_an_earlier_run_are_no_inputs() {
    let folder = Folder::with(&[("a.frag", FRAGMENT)]);
    for _ in 0..2 {
        folder.run("batch . --out-dir out").exits(0);
    }
    assert_eq!(folder.names("out"), ["a.frag"]);
}

#[test]
fn a_run_that_would_lose_a_file_or_do_nothing_does_not_start() {
    let folder = Folder::with(&[("one/a.frag", FRAGMENT), ("two/a.frag", FRAGMENT), ("docs/notes.txt", "")]);
    let before = folder.contents("");
    for (arguments, cause) in [
        ("one --out-dir one", "the input itself"),
        ("one two --out-dir out", "would go there"),
        ("docs --out-dir out", "no shaders"),
        ("one absent --out-dir out", "cannot read absent"),
    ] {
        assert_has(&folder.run(&format!("batch {arguments}")).fails(2), &[cause]);
        assert_eq!(folder.contents(""), before, "{arguments}");
    }
}

#[test]
fn modules_are_taken_unless_their_source_is_beside_them() {
    let folder = Folder::with(&[("glsl/a.frag", FRAGMENT), ("glsl/b.vert", VERTEX)]);
    folder.run("batch glsl --out-dir in --emit spirv --suffix .spv").exits(0);
    folder.write("in/b.vert", VERTEX);
    folder.write("in/damaged.spv", "no module");
    assert_has(&folder.run("batch in --out-dir out --suffix .glsl").fails(1), &["failed: in/damaged.spv"]);
    assert_eq!(folder.names("out"), ["a.frag.spv.glsl", "b.vert.glsl"]);
    assert_has(&folder.read("out/a.frag.spv.glsl"), &["void main()", "7.0"]);
}
