//! `-I` and `--depfile`, with real CMake and Ninja.

use crate::support::{Folder, assert_has, repository};

const USER: &str = "#version 330\n#include \"gain.h\"\nout float o;\nvoid main() { o = GAIN; }\n";

/// In a folder whose name needs quoting.
fn example() -> Folder {
    let folder = Folder::with(&[]);
    folder.shell(&format!("cp -r '{}' 'my game'", repository().join("examples/cmake").display())).exits(0);
    folder
}

/// Makes a file newer than all results, on a file system whose clock may be coarse.
fn touch(folder: &Folder, name: &str) {
    let again = format!("until [ '{name}' -nt built ]; do touch '{name}'; done");
    folder.shell(&format!("touch built; {again}")).exits(0);
}

#[test]
fn ninja_rebuilds_just_the_users_of_an_included_file() {
    let folder = example();
    folder.shell("cmake -G Ninja -S 'my game' -B build").exits(0);
    let build = || -> Vec<String> {
        let log = folder.shell("ninja -C build -j 1").output();
        let names = log.lines().filter_map(|line| line.split_once("Translating shaders/"));
        let mut names: Vec<String> = names.map(|(_, name)| name.to_owned()).collect();
        names.sort();
        names
    };
    assert_eq!(build(), ["menu.frag", "sky.frag", "water.frag"]);
    assert_has(&folder.read("build/shaders/water.frag"), &["#version 300 es", "0.625", "exp("]);
    assert_eq!(build(), [""; 0]);
    touch(&folder, "my game/shaders/common/fog.glsl");
    assert_eq!(build(), ["water.frag"]);
    touch(&folder, "my game/shaders/common/colours.glsl");
    assert_eq!(build(), ["sky.frag", "water.frag"]);
    assert_eq!(build(), [""; 0]);
}

#[test]
fn a_manifest_rebuilds_just_the_users_of_an_included_file() {
    let folder = example();
    let build = || folder.run("batch --manifest 'my game/shaders.toml' --out-dir out --depfile out.d").exits(0).err;
    assert_has(&build(), &["6 translated"]);
    assert_has(&folder.read("out.d"), &["out/index.json: ", r"my\ game/shaders.toml", r"game/shaders/common/fog.glsl"]);
    folder.write("my game/shaders/common/colours.glsl", "const vec3 HAZE = vec3(0.375);");
    assert_has(&build(), &["4 translated, 2 up to date"]);
    // A new file beside the shader hides the one in the folder of includes.
    folder.write("my game/shaders/fog.glsl", "vec3 fogged(vec3 colour, float depth) { return vec3(0.875); }");
    assert_has(&build(), &["2 translated, 4 up to date"]);
    assert_has(&folder.read("out/430/shaders/water.frag"), &["0.875"]);
}

#[test]
fn folders_are_searched_in_order_after_that_of_the_includer() {
    let folder =
        Folder::with(&[("in/a.frag", USER), ("x/gain.h", "#define GAIN 2.5"), ("y/gain.h", "#define GAIN 3.5")]);
    assert_has(&folder.run("in/a.frag -I absent").fails(1), &["in/a.frag:2", "gain.h", "no such file in in, absent"]);
    assert_has(&folder.run("in/a.frag -I y -Ix").output(), &["3.5"]);
    folder.write("in/gain.h", "#define GAIN 4.5");
    assert_has(&folder.run("in/a.frag -I y").output(), &["4.5"]);
    folder.write("in/a.frag", USER.replace("\"gain.h\"", "<gain.h>"));
    assert_has(&folder.run("in/a.frag -I x").output(), &["2.5"]);
}

#[test]
fn a_depfile_lists_what_each_result_was_made_from() {
    let unreached = USER.replace("out float", "#if 0\n#include \"absent.h\"\n#endif\nout float");
    let folder = Folder::with(&[("in/a.frag", &unreached), ("in/b.vert", USER), ("gain.h", "#define GAIN 2.5")]);
    folder.write("device.conf", "MaxDrawBuffers 4");
    for (arguments, expected) in [
        ("in/a.frag -o a.out --limits device.conf", "a.out: device.conf gain.h in/a.frag\ndevice.conf:\ngain.h:\n"),
        ("in/a.frag in/b.vert --out-dir out", "out/b.vert out/a.frag: gain.h in/a.frag in/b.vert\ngain.h:\n"),
        (
            "-t in/a.frag in/b.vert --out-dir out",
            "out/a.frag: gain.h in/a.frag\nout/b.vert: gain.h in/b.vert\ngain.h:\n",
        ),
        ("batch in --out-dir out", "out/a.frag: gain.h in/a.frag\nout/b.vert: gain.h in/b.vert\ngain.h:\n"),
    ] {
        folder.run(&format!("{arguments} -I in/.. --depfile rules.d")).exits(0);
        assert_eq!(folder.read("rules.d"), expected);
    }
    assert_has(&folder.run("in/a.frag --depfile rules.d").fails(2), &["--depfile needs"]);
}

#[test]
fn names_in_a_depfile_stay_names() {
    let odd = "caf\u{E9} $(x) #1:2";
    let folder = Folder::with(&[("a.frag", USER), (&format!("{odd}/gain.h"), "#define GAIN 2.5")]);
    let command = format!("lunargoo a.frag -I '{}' -o a.out --depfile a.d", odd.replace('$', "$$"));
    folder.write("build.ninja", format!("rule r\n command = {command}\n depfile = a.d\n deps = gcc\nbuild a.out: r\n"));
    let listed = folder.shell("ninja >/dev/null && ninja -t deps").output();
    assert_has(&listed, &[&format!("    {odd}/gain.h\n")]);

    for unfit in ["a;b", "a\nb: c"] {
        folder.write(&format!("{unfit}/gain.h"), "#define GAIN 2.5");
        assert_has(&folder.run(&format!("a.frag -I '{unfit}' -o b.out --depfile b.d")).fails(2), &["cannot hold"]);
        assert!(!folder.path("b.out").exists() && !folder.path("b.d").exists());
    }
}

#[test]
fn a_golden_test_includes_from_its_own_folder() {
    let folder = Folder::with(&[("in/deep/a.frag", USER), ("in/deep/gain.h", "#define GAIN 2.5")]);
    folder.run("test --tests in --bless").exits(0);
    assert_has(&folder.read("baseResults/deep/a.frag.out"), &["o = 2.5;"]);
}
