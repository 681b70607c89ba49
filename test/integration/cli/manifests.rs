//! `lunargoo batch --manifest`

use std::fs;

use serde_json::json;

use crate::support::{BAD, FRAGMENT, Folder, VERTEX, assert_has, assert_lacks};

const WATER: &str = "\
#version 330
out vec4 colour;
void main() {
#ifdef FOG
    colour = vec4(FOG);
#else
    colour = vec4(0.25);
#endif
}
";

const MANIFEST: &str = r#"version = 1

[all]
targets = ["300es", "430"]

[[shader]]
file = "water.frag"
defines = [{}, { FOG = 0.5 }]
axes = { UNUSED = [false, true] }

[[program]]
files = ["sky/a.vert", "sky/a.frag"]
targets = ["330"]
options = "-O0"
"#;

const BUILD: &str = "batch --manifest in/m.toml --out-dir out";

fn project() -> Folder {
    let shaders = [("in/water.frag", WATER), ("in/sky/a.vert", VERTEX), ("in/sky/a.frag", FRAGMENT)];
    Folder::with(&[&shaders[..], &[("in/m.toml", MANIFEST)]].concat())
}

#[track_caller]
fn assert_builds(folder: &Folder, options: &str, count: usize, of: usize) {
    let summary = format!("{count} translated, {} up to date, 0 failed", of - count);
    assert_eq!(folder.run(&format!("{BUILD} {options}")).exits(0).err.lines().last(), Some(&*summary));
}

#[test]
fn every_variant_is_what_its_options_give_alone() {
    let folder = project();
    assert_builds(&folder, "", 9, 9);
    let index = folder.json("out/index.json");
    assert_eq!(index["version"], 1);
    let mut files = vec![".lunargoo-state.json", "index.json"];
    for variant in index["variants"].as_array().unwrap() {
        let defines = variant["defines"].as_object().unwrap();
        let defines: Vec<_> = defines.iter().map(|(name, value)| format!("-D {name}={value}")).collect();
        for output in variant["outputs"].as_array().unwrap() {
            let input = match variant["name"].as_str().unwrap() {
                "sky/a" => format!("-O0 in/sky/a.{}", output["stage"]),
                name => format!("in/{name}"),
            };
            let alone = folder.run(&format!("--target {} {} {input}", variant["target"], defines.join(" "))).output();
            files.push(output["file"].as_str().unwrap());
            assert_eq!(folder.read(&format!("out/{}", files.last().unwrap())), alone, "{variant}");
        }
    }
    files.sort();
    assert_eq!(folder.names("out"), files);
    assert_eq!(files.len(), 12);
    assert_has(&folder.read("out/300es/water.FOG-0.5.UNUSED-1.frag"), &["#version 300 es", "0.5"]);
}

#[test]
fn identical_variants_are_reported() {
    let folder = project();
    let messages = folder.run(BUILD).exits(0).err;
    assert_has(&messages, &["identical: 300es/water.frag, 300es/water.UNUSED-1.frag\n"]);
    let index = folder.json("out/index.json");
    assert_eq!(index["identical"].as_array().unwrap().len(), 4);
    assert_eq!(index["identical"][3], json!(["430/water.FOG-0.5.frag", "430/water.FOG-0.5.UNUSED-1.frag"]));
    assert_eq!([0, 2].map(|row| &index["variants"][row]["same_as"]), [&json!(null), &json!("300es/water.frag")]);
}

#[test]
fn a_second_run_rebuilds_only_what_changed() {
    let folder = project();
    let dates = || -> Vec<_> {
        let date = |name: &String| fs::metadata(folder.path(&format!("out/{name}"))).unwrap().modified().unwrap();
        folder.names("out").iter().map(date).collect()
    };
    assert_builds(&folder, "", 9, 9);
    let before = dates();
    folder.write("in/water.frag", WATER);
    assert_builds(&folder, "", 0, 9);
    assert_eq!(dates(), before);

    folder.write("in/sky/a.frag", FRAGMENT.replace("3.5", "4.5"));
    assert_builds(&folder, "", 1, 9);
    assert_has(&folder.read("out/330/sky/a.frag"), &["4.5"]);
    folder.write("in/m.toml", MANIFEST.replace("-O0", "-O1"));
    assert_builds(&folder, "", 1, 9);
    fs::remove_file(folder.path("out/430/water.frag")).unwrap();
    folder.write("out/300es/water.frag", "edited by hand");
    assert_builds(&folder, "", 2, 9);
    folder.write("out/.lunargoo-state.json", "{ damaged");
    assert_builds(&folder, "", 9, 9);
    folder.write("device.conf", "MaxDrawBuffers 4");
    assert_builds(&folder, "--limits device.conf", 9, 9);
    folder.write("device.conf", "MaxDrawBuffers 8");
    assert_builds(&folder, "--limits device.conf", 9, 9);
}

#[test]
fn an_edit_that_keeps_the_size_and_the_date_is_seen() {
    let folder = project();
    // So many that they are checked on several threads.
    let values = Vec::from_iter(0..300);
    folder.write("in/m.toml", format!("version = 1\n[[shader]]\nfile = 'water.frag'\naxes = {{ N = {values:?} }}"));
    let edit = |name: &str| {
        let date = fs::metadata(folder.path(name)).unwrap().modified().unwrap();
        folder.write(name, folder.read(name).replace("0.25", "0.75"));
        fs::File::options().write(true).open(folder.path(name)).unwrap().set_modified(date).unwrap();
    };
    assert_builds(&folder, "-j 2", 300, 300);
    assert_builds(&folder, "-j 2", 0, 300);
    ["out/water.N-3.frag", "out/water.N-299.frag"].into_iter().for_each(edit);
    assert_builds(&folder, "-j 2", 2, 300);
    assert_has(&folder.read("out/water.N-299.frag"), &["0.25"]);
    edit("in/water.frag");
    assert_builds(&folder, "-j 2", 300, 300);
    assert_has(&folder.read("out/water.N-299.frag"), &["0.75"]);
}

#[test]
fn a_state_of_version_1_keeps_its_variants_up_to_date() {
    let folder = project();
    assert_builds(&folder, "", 9, 9);
    let (name, current) = ("out/.lunargoo-state.json", folder.json("out/.lunargoo-state.json"));
    let mut state = current.clone();
    let sets = state.as_object_mut().unwrap().remove("file_sets").unwrap();
    for record in state["variants"].as_object_mut().unwrap().values_mut() {
        record["read"] = sets[record["read"].as_u64().unwrap() as usize].clone();
    }
    state["version"] = json!(1);
    folder.write(name, state.to_string());
    assert_builds(&folder, "", 0, 9);
    assert_eq!(folder.json(name), current);
}

#[test]
fn another_build_of_the_compiler_rebuilds_everything() {
    let folder = project();
    assert_builds(&folder, "", 9, 9);
    let messages = folder.shell(&format!("cp \"$(command -v lunargoo)\" other && ./other {BUILD}")).exits(0).err;
    assert_has(&messages, &["9 translated, 0 up to date"]);
}

#[test]
fn results_of_variants_that_are_gone_are_deleted_unless_edited() {
    let folder = project();
    assert_builds(&folder, "", 9, 9);
    folder.write("out/430/water.frag", "edited by hand");
    folder.write("in/m.toml", MANIFEST.replace(r#", "430""#, ""));
    assert_builds(&folder, "", 0, 5);
    assert_eq!(folder.names("out/430"), ["water.frag"]);
}

#[test]
fn a_bad_variant_stops_no_other_and_keeps_its_last_result() {
    let folder = project();
    assert_builds(&folder, "", 9, 9);
    let good = folder.contents("out/330");
    folder.write("in/sky/a.frag", BAD);
    folder.write("in/water.frag", WATER.replace("0.25", "0.75"));
    for summary in ["8 translated, 0 up to date, 1 failed", "0 translated, 8 up to date, 1 failed"] {
        assert_has(&folder.run(BUILD).fails(1), &["in/sky/a.frag:3:", "failed: 330/sky/a\n", summary]);
    }
    assert_eq!(folder.contents("out/330"), good);
    let row = &folder.json("out/index.json")["variants"][8];
    assert_eq!((&row["failed"], &row["outputs"]), (&json!(true), &json!([])));
}

#[test]
fn warnings_are_shown_again_for_a_variant_that_is_up_to_date() {
    let folder = project();
    folder.write("in/water.frag", WATER.replace("out vec4", "#extension GL_no_such_thing : warn\nout vec4"));
    assert_builds(&folder, "", 9, 9);
    assert_has(&folder.run(BUILD).exits(0).err, &["warning: ", "GL_no_such_thing", "0 translated"]);
}

#[test]
fn each_form_gets_a_file_and_an_odd_value_gets_a_plain_name() {
    let folder = project();
    let entry = r#"shader = [{ file = "water.frag", emit = ["glsl", "stats"], defines = [{ FOG = "1.0 / 8.0" }] }]"#;
    folder.write("in/m.toml", format!("\u{FEFF}version = 1\r\n{entry}\r\n"));
    assert_builds(&folder, "", 1, 1);
    let index = folder.json("out/index.json");
    let [glsl, stats] = [0, 1].map(|form| index["variants"][0]["outputs"][form]["file"].as_str().unwrap());
    assert_lacks(glsl, &["/", " "]);
    assert_has(&folder.read(&format!("out/{glsl}")), &["0.125"]);
    assert_eq!(
        (stats, &folder.json(&format!("out/{stats}"))["stage"]),
        (&*format!("{glsl}.stats.json"), &json!("frag"))
    );
}

#[test]
fn a_mistake_is_reported_with_its_line_and_nothing_is_built() {
    let many = format!("{{ {} }}", (0..30).map(|n| format!("M{n} = [0, 1]")).collect::<Vec<_>>().join(", "));
    for (right, wrong, line, words) in [
        ("version = 1", "", 1, "`version = 1`"),
        ("version = 1", "version = 2\nnew_key = 1", 1, "version 1"),
        ("[all]", "[all", 3, "`]`"),
        ("[all]", "[all]\nname = 'x'", 4, "not in [all]"),
        ("\"430\"", "\"431\"", 4, "no target `431`"),
        ("water.frag", "wasser.frag", 7, "cannot read in/wasser.frag"),
        ("water.frag", "m.toml", 7, "no stage"),
        ("file = \"water.frag\"", "", 6, "`file` or `files`"),
        ("defines =", "define =", 8, "unknown field `define`"),
        ("FOG = 0.5", "FOG = [1]", 8, "a macro's value"),
        ("FOG = 0.5", "1X = 1", 8, "identifier"),
        ("FOG = 0.5", "", 6, "a variant twice"),
        ("[false, true]", "[]", 9, "empty"),
        ("{ UNUSED = [false, true] }", &many, 6, "limit of 1000000 variants"),
        ("[[program]]", "[[shader]]", 12, "one stage"),
        ("targets = [\"330\"]", "name = 'water'", 11, "another `name`"),
        ("targets = [\"330\"]", "name = '../up'", 13, "`..`"),
        ("targets = [\"330\"]", "emit = ['html']", 13, "`html`"),
        ("-O0", "--fast", 14, "--fast"),
    ] {
        let folder = project();
        folder.write("in/m.toml", MANIFEST.replace(right, wrong));
        assert_has(&folder.run(BUILD).fails(2), &[&format!("in/m.toml:{line}:"), words]);
        assert!(!folder.path("out").exists(), "{wrong}");
    }
}

#[test]
fn no_result_replaces_an_input() {
    let folder = Folder::with(&[("a.frag", FRAGMENT), ("m.toml", "version = 1\n[[shader]]\nfile = 'a.frag'\n")]);
    assert_has(&folder.run("batch --manifest m.toml --out-dir .").fails(2), &["m.toml:2:", "the input a.frag"]);
    assert_eq!(folder.read("a.frag"), FRAGMENT);
}
