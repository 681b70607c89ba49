//! `lunargoo test`

use std::fs;

use crate::support::{BAD, FOLDED, FRAGMENT, Folder, VERTEX, assert_has, assert_lacks};

fn blessed(tests: &[(&str, &str)]) -> Folder {
    let folder = Folder::with(tests);
    folder.run("test --bless").exits(0);
    folder
}

#[test]
fn a_golden_file_holds_both_irs_the_glsl_and_a_second_trip() {
    let folder = blessed(&[("test/a.frag", FRAGMENT), ("test/deep/b.vert", VERTEX), ("test/notes.txt", "")]);
    assert_eq!(folder.names("baseResults"), ["a.frag.out", "deep/b.vert.out"]);
    let glsl = folder.run("test/a.frag").output();
    assert_has(&folder.read("baseResults/a.frag.out"), &["Top IR:", "Bottom IR:", "GLSL:", &glsl, "Second trip:"]);
    assert_has(&folder.run("test").output(), &["2 passed, 0 failed"]);
}

#[test]
fn a_bad_shader_has_its_diagnostics_as_its_result() {
    let folder = blessed(&[("test/bad.frag", BAD)]);
    let golden = folder.read("baseResults/bad.frag.out");
    assert_has(&golden, &["bad.frag:3", "missing"]);
    assert_lacks(&golden, &["GLSL:"]);
    folder.run("test").exits(0);
}

#[test]
fn a_mismatch_shows_a_unified_diff_until_it_is_blessed() {
    let folder = blessed(&[("test/a.frag", FRAGMENT), ("test/b.vert", VERTEX)]);
    let before = folder.contents("baseResults");
    folder.write("test/a.frag", FRAGMENT.replace("3.5", "4.5"));

    let report = folder.run("test").exits(1).out;
    assert_has(&report, &["FAIL a.frag", "\n--- ", "\n+++ ", "\n@@ ", "1 passed, 1 failed"]);
    for (sign, value) in [('-', FOLDED), ('+', "9.0")] {
        assert!(report.lines().any(|line| line.starts_with(sign) && line.contains(value)), "{report}");
    }
    assert_eq!(folder.contents("baseResults"), before);

    let report = folder.run("test --bless").output();
    assert_has(&report, &["blessed a.frag"]);
    assert_lacks(&report, &["b.vert"]);
    folder.run("test").exits(0);
}

#[test]
fn a_missing_golden_file_fails() {
    let folder = Folder::with(&[("test/a.frag", FRAGMENT)]);
    assert_has(&folder.run("test").exits(1).out, &["FAIL a.frag", "no golden file"]);
    assert_eq!(folder.names(""), ["test/a.frag"]);
}

#[test]
fn an_orphaned_golden_file_fails_and_blessing_deletes_it() {
    let folder = blessed(&[("test/a.frag", FRAGMENT), ("test/b.vert", VERTEX)]);
    fs::remove_file(folder.path("test/b.vert")).unwrap();
    assert_has(&folder.run("test").exits(1).out, &["FAIL b.vert"]);
    folder.run("test --bless").exits(0);
    assert_eq!(folder.names("baseResults"), ["a.frag.out"]);
}

#[test]
fn a_test_names_its_own_options() {
    let source = FRAGMENT.replace("3.5", "GAIN") + "// options: -O0 -D GAIN=1.25\n";
    let golden = blessed(&[("test/a.frag", &source)]).read("baseResults/a.frag.out");
    assert_has(golden.split_once("GLSL:").unwrap().1, &["twice(", "1.25"]);
}

#[test]
fn a_test_with_wrong_options_cannot_be_blessed() {
    let folder = Folder::with(&[("test/a.frag", &format!("{FRAGMENT}// options: --no-such-option\n"))]);
    assert_has(&folder.run("test --bless").exits(1).out, &["FAIL a.frag", "--no-such-option"]);
    assert_eq!(folder.names(""), ["test/a.frag"]);
}

#[test]
fn a_filter_leaves_other_tests_and_their_golden_files_alone() {
    let folder = Folder::with(&[("in/a.frag", FRAGMENT), ("in/b.vert", VERTEX), ("gold/orphan.vert.out", "")]);
    folder.run("test --tests in --results gold --bless a.frag").exits(0);
    assert_eq!(folder.names("gold"), ["a.frag.out", "orphan.vert.out"]);
}

#[test]
fn running_no_test_is_no_success() {
    let folder = blessed(&[("test/a.frag", FRAGMENT)]);
    assert_has(&folder.run("test misspelt").fails(2), &["no test"]);
    assert_has(&folder.run("test --tests nowhere --bless").fails(2), &["nowhere"]);
    assert_eq!(folder.names("baseResults"), ["a.frag.out"]);
}

#[test]
fn windows_line_ends_in_a_checkout_make_no_difference() {
    let folder = blessed(&[("test/a.frag", FRAGMENT), ("test/bad.frag", BAD)]);
    for (name, text) in folder.contents("") {
        folder.write(&name, text.replace('\n', "\r\n"));
    }
    folder.run("test").exits(0);
}
