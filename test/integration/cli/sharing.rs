//! Variants of a manifest that have the same tokens are translated once, and each gets what it would alone.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde_json::Value;

use crate::support::{FOLDED, FRAGMENT, Folder, assert_has, assert_lacks};

/// Lines of `main`, each with the options that it needs. In most, `A` or `Q` changes the result but no token of the
/// first reading.
const PIECES: [(&str, &str); 15] = [
    ("", ""),
    ("#if Q > 0\nc *= 2.0;\n#endif", ""),
    ("c += float(Q / 2);", ""),
    ("#ifdef A\nc *= u;\n#else\nc *= u;\n#endif", "-g"),
    ("#ifdef A\nc = missing;\n#else\nc = missing;\n#endif", ""),
    ("#if Q == 1\n#error not 1\n#endif", ""),
    ("#ifdef A\n#include \"unused.h\"\n#endif", ""),
    ("#ifdef A\n#define two__bars\n#endif", ""),
    ("#ifdef A\n#pragma for_the_host\n#endif", ""),
    ("#ifdef A\n#extension GL_no_such_thing : warn\n#endif", ""),
    ("#if Q == 2\n// KEEP me\n#endif", "--keep-comments KEEP"),
    ("#ifdef A\n#line 40\n#endif\nc *= u;", "-g"),
    ("#ifdef KEPT\n#ifdef A\nc *= 3.0;\n#endif\n#endif", "--keep-macro KEPT"),
    ("#if KEPT > 1\n#if Q == 2\n#include \"scale.h\"\n#endif\n#endif", "--keep-macro KEPT"),
    ("#ifndef GL_OES_standard_derivatives\n#if Q == 1\nc *= 5.0;\n#endif\n#endif", ""),
];
/// With no `#version` it is read as ES first, where `A` does not count.
const ONLY_ON_DESKTOP: &str = "c *= gl_Color;\n#ifndef GL_ES\n#ifdef A\nc *= 7.0;\n#endif\n#endif";
const VERTEX: &str = "#version 100\nattribute vec4 p;\nvoid main() { gl_Position = p; }\n";
const HEADS: [&str; 2] = ["#version 100\nprecision mediump float;", "#version 120"];
const FORMS: [&str; 5] =
    ["'glsl'", "'glsl', 'reflect', 'stats'", "'glsl', 'preprocessed'", "'glsl', 'host-c'", "'host-rust', 'glsl'"];

fn random_project(seed: u64) -> Folder {
    let mut dice = fastrand::Rng::with_seed(seed);
    let folder = Folder::with(&[("unused.h", "#define UNUSED\n"), ("scale.h", "c *= 9.0;\n"), ("a.vert", VERTEX)]);
    let mut manifest = "version = 1\n[all]\naxes = { A = [false, true], Q = [0, 1, 2] }\n".to_owned();
    let mut add = |head: &str, lines: &str, options: &str, forms: &str, is_program: bool| {
        let name = format!("s{}.frag", manifest.len());
        let main = format!("void main() {{\nvec4 c = u;\n{lines}\ngl_FragColor = c;\n}}\n");
        folder.write(&name, format!("{head}\nuniform vec4 u;\n{main}"));
        let (kind, other) = if is_program { ("program", ", 'a.vert'") } else { ("shader", "") };
        writeln!(manifest, "[[{kind}]]\nfiles = ['{name}'{other}]\noptions = '{options}'\nemit = [{forms}]").unwrap();
    };
    PIECES.iter().for_each(|(lines, options)| add(HEADS[0], lines, options, FORMS[0], false));
    add("", ONLY_ON_DESKTOP, "", FORMS[0], false);
    for _ in 0..12 {
        let [one, other] = [(); 2].map(|()| dice.choice(PIECES).unwrap());
        let more = dice.choice(["", "-V", "--target 300es", "--precompute", "-Os"]).unwrap();
        let options = format!("{} {} {more}", one.1, if other.1 == one.1 { "" } else { other.1 });
        let (head, forms) = (dice.choice(HEADS).unwrap(), dice.choice(FORMS).unwrap());
        add(head, &[one.0, other.0].join("\n"), &options, forms, head == HEADS[0] && dice.bool());
    }
    folder.write("m.toml", manifest);
    folder
}

#[derive(Debug, PartialEq)]
struct Gave {
    messages: Vec<String>,
    files: BTreeMap<String, String>,
    /// By each variant.
    read: BTreeMap<String, Value>,
}

/// Also gives how many variants took the result of another.
fn build(folder: &Folder, options: &str) -> (Gave, usize) {
    folder.shell("rm -rf out").exits(0);
    let messages = folder.run(&format!("batch --manifest m.toml --out-dir out --depfile out/d {options}")).fails(1);
    let (notes, messages): (Vec<_>, _) = messages.lines().map(str::to_owned).partition(|it| it.starts_with("shared: "));
    let mut files = folder.contents("out");
    let state = files.keys().find(|name| name.starts_with(".lunargoo-state")).unwrap().clone();
    let state: Value = serde_json::from_str(&files.remove(&state).unwrap()).unwrap();
    let read_by = |record: &Value| state["file_sets"][record["read"].as_u64().unwrap() as usize].clone();
    let read =
        state["variants"].as_object().unwrap().iter().map(|(id, record)| (id.clone(), read_by(record))).collect();
    // It has a hash of the sources, unless they may be replaced.
    files.retain(|name, _| !name.contains("-of-"));
    let shared = notes.first().map_or(0, |note| note.split(' ').nth(1).unwrap().parse().unwrap());
    (Gave { messages, files, read }, shared)
}

#[test]
fn each_variant_gets_what_it_would_if_none_were_shared() {
    for (seed, options) in [(1, ""), (2, "--shard 2/3")] {
        let folder = random_project(seed);
        // A run that may replace sources translates every variant.
        let (apart, none) = build(&folder, &format!("{options} --in-place"));
        let [(one, shared), (many, also_shared)] = [1, 5].map(|jobs| build(&folder, &format!("{options} -j {jobs}")));
        assert!(none == 0 && shared > 10 && shared == also_shared, "{none}, {shared}, {also_shared}");
        for gave in [one, many] {
            assert_eq!(gave.messages, apart.messages);
            apart.files.iter().for_each(|(name, text)| assert_eq!(gave.files.get(name), Some(text), "{name}"));
            assert_eq!(gave, apart);
        }
    }
}

const BUILD: &str = "batch --manifest m.toml --out-dir out";

#[test]
fn equal_variants_are_translated_once_with_any_number_of_processes() {
    let fragment = FRAGMENT.replace("void main", "#if Q > 1\nuniform float more;\n#endif\nvoid main");
    let entry = "[[program]]\nfiles = ['a.vert', 'a.frag']\ntargets = ['330', '300es']";
    let manifest = format!("version = 1\n{entry}\naxes = {{ Q = [0, 1, 2, 3], UNUSED = [false, true] }}");
    for jobs in [1, 2, 16] {
        let folder = Folder::with(&[("a.vert", crate::support::VERTEX), ("a.frag", &fragment), ("m.toml", &manifest)]);
        // For each target there are two texts, though the vertex shader is always the same.
        assert_has(&folder.run(&format!("{BUILD} -j {jobs}")).exits(0).err, &["shared: 12 had", "16 translated"]);
        assert_has(&folder.read("out/300es/a.Q-3.UNUSED-1.frag"), &["300 es", "more", FOLDED]);
        assert_lacks(&folder.read("out/330/a.Q-1.frag"), &["more"]);
        assert_has(&folder.run(BUILD).exits(0).err, &["0 translated, 16 up to date"]);
    }
}

#[test]
fn a_macro_that_only_the_back_end_reads_parts_variants() {
    let entry = "file = 'a.frag'\ntargets = ['100']\ndefines = [{ N = 1 }, { GL_FRAGMENT_PRECISION_HIGH = false }]";
    let folder = Folder::with(&[("a.frag", FRAGMENT), ("m.toml", &format!("version = 1\n[[shader]]\n{entry}"))]);
    assert_lacks(&folder.run(BUILD).exits(0).err, &["shared", "identical"]);
    assert_eq!(folder.read("out/100/a.frag"), folder.run("a.frag -100 -U GL_FRAGMENT_PRECISION_HIGH").output());
}

#[test]
fn a_result_that_cannot_be_written_fails_no_equal_variant() {
    let manifest = "version = 1\n[[shader]]\nfile = 'a.frag'\naxes = { N = [1, 2, 3] }";
    let folder = Folder::with(&[("a.frag", FRAGMENT), ("m.toml", manifest), ("out/a.N-1.frag/in-the-way", "")]);
    assert_has(&folder.run(&format!("{BUILD} -j 1")).fails(2), &["out/a.N-1.frag: it is a folder", "2 translated"]);
    assert_has(&folder.read("out/a.N-3.frag"), &[FOLDED]);
}

#[test]
fn the_report_has_each_variant_as_it_would_be_alone() {
    let manifest = "version = 1\n[[shader]]\nfile = 'a.frag'\naxes = { N = [1, 2, 3] }";
    let folder = Folder::with(&[("a.frag", FRAGMENT), ("m.toml", manifest)]);
    assert_has(&folder.run(&format!("{BUILD} --report shared.html")).exits(0).err, &["shared: 2 had"]);
    folder.run(&format!("{BUILD}2 --report apart.html --in-place")).exits(0);
    assert_eq!(folder.read("shared.html"), folder.read("apart.html"));
}
