//! No command writes over a file that it reads, or takes someone else's file for its own.

use std::fs;

use crate::support::{BAD, FOLDED, FRAGMENT, Folder, VERTEX, assert_has};

const USER: &str = "#version 330\n#include \"gain.h\"\nout float o;\nvoid main() { o = GAIN; }\n";
const MANIFEST: &str = "version = 1\n[[shader]]\nfile = 'a.frag'\n";

fn project() -> Folder {
    let folder = Folder::with(&[
        ("a.frag", FRAGMENT),
        ("a.vert", VERTEX),
        ("user.frag", USER),
        ("gain.h", "#include <deep.h>\n#ifdef NEVER\n#include \"unreached.h\"\n#endif\n"),
        ("unreached.h", "// Only for some builds.\n"),
        ("common/deep.h", "#define GAIN 2.5\n"),
        ("broken.frag", "#version 330\n#error early\n# inc\\\nlude /* late */ \"gain.h\"\n"),
        ("device.conf", "MaxDrawBuffers 4"),
        ("m.toml", MANIFEST),
    ]);
    folder.shell("ln -s a.frag soft.frag && ln a.frag hard.frag && ln -s . here").exits(0);
    folder
}

#[track_caller]
fn assert_refused(folder: &Folder, arguments: &str, cause: &str) {
    let before = folder.contents("");
    assert_has(&folder.shell(&format!("lunargoo {arguments}")).fails(2), &[cause]);
    assert_eq!(folder.contents(""), before, "{arguments}");
}

#[test]
fn no_option_writes_over_a_file_that_is_read() {
    let folder = project();
    folder.write("two.toml", "version = 1\n[[shader]]\nfile = 'user.frag'\noptions = '--limits device.conf'\n");
    for command in [
        "user.frag --limits device.conf -o",
        "user.frag --limits device.conf -o new --depfile",
        "user.frag --limits device.conf -o new --in-place --reflect",
        "-t a.vert user.frag --limits device.conf --out-dir new --depfile",
        "batch a.vert user.frag --limits device.conf --out-dir new --in-place --report",
        "batch a.vert user.frag --limits device.conf --out-dir new --depfile",
        "batch --manifest two.toml --out-dir new --report",
        "batch --manifest two.toml --out-dir new --depfile",
        "mutate user.frag --limits device.conf --seed 1 -o",
        "mutate user.frag --limits device.conf --seed 1 --in-place --log",
    ] {
        for file in ["user.frag", "gain.h", "common/deep.h", "unreached.h", "device.conf"] {
            assert_refused(&folder, &format!("{command} {file} -I common"), &format!("cannot write {file}"));
        }
    }
    assert_refused(&folder, "batch --manifest m.toml --out-dir new --depfile m.toml", "the input itself");
    assert_refused(&folder, "batch broken.frag --out-dir new --report gain.h", "the input itself");
    assert_refused(&folder, "--stage frag - -o gain.h <user.frag", "the input itself");
    assert_has(&folder.shell("cat user.frag | lunargoo --stage frag - -o gain.h").fails(2), &["the input itself"]);
    folder.shell("cat user.frag | lunargoo --stage frag - -I common -o device.conf").exits(0);
    assert_has(&folder.read("device.conf"), &["2.5"]);
}

#[test]
fn files_are_compared_and_not_their_spellings() {
    let folder = project();
    for name in ["./a.frag", "soft.frag", "hard.frag", "here/a.frag", "absent/../a.frag", "\"$PWD/a.frag\""] {
        assert_refused(&folder, &format!("a.frag -o {name}"), "--in-place");
    }
    for arguments in ["soft.frag -o a.frag", "a.vert a.frag --out-dir .", "-t a.vert a.frag --out-dir here"] {
        assert_refused(&folder, arguments, "--in-place");
    }
    assert_refused(&folder, "--stage frag - -o a.frag <a.frag", "standard input");
    assert!(!folder.path("absent").exists());
}

#[test]
fn two_results_cannot_share_a_file_but_may_share_a_device() {
    let folder = project();
    for arguments in [
        "a.frag -o new --depfile here/new",
        "a.frag -o new --reflect ./new",
        "batch a.frag --out-dir new --report new/a.frag",
        "batch --manifest m.toml --out-dir new --depfile new/index.json",
        "-t a.vert a.frag here/a.frag --out-dir new",
    ] {
        assert_refused(&folder, arguments, "one file");
    }
    folder.run("a.frag -o /dev/null --reflect /dev/null").exits(0);
}

#[test]
fn a_batch_does_not_start_if_one_result_would_replace_what_another_reads() {
    let part = "#define GAIN 2.5\n";
    let folder = Folder::with(&[("in/a.frag", FRAGMENT), ("in/part.frag", FRAGMENT), ("out/part.frag", part)]);
    folder.write("in/z.frag", USER.replace("gain.h", "../out/part.frag"));
    assert_refused(&folder, "batch in --out-dir out", "out/part.frag");
    folder.write("in/z.frag", USER.replace("gain.h", "part.frag"));
    assert_refused(&folder, "batch in --out-dir in --in-place", "in/part.frag");
}

#[test]
fn one_name_may_include_another_file_in_each_folder() {
    let folder =
        Folder::with(&[("in/a/x.frag", USER), ("in/b/x.frag", USER), ("in/a/gain.h", ""), ("in/b/gain.h", "")]);
    for file in ["in/a/gain.h", "in/b/gain.h"] {
        assert_refused(&folder, &format!("batch in --out-dir out --report {file}"), file);
    }
}

#[test]
fn in_place_lets_a_shader_replace_its_own_source() {
    for arguments in [
        "a.frag -o a.frag",
        "soft.frag -o soft.frag",
        "a.vert a.frag --link --out-dir .",
        "-t a.vert a.frag --out-dir here",
        "batch a.frag --out-dir .",
        "batch --manifest m.toml --out-dir .",
        "--stage frag - -o a.frag <a.frag",
    ] {
        let folder = project();
        folder.shell(&format!("lunargoo {arguments} --in-place")).exits(0);
        assert!(!folder.read("a.frag").contains("twice"), "{arguments}");
    }
    let folder = project();
    assert_refused(&folder, "a.frag -o a.frag --in-place --emit reflect", "the input itself");
    folder.write("m.toml", format!("{MANIFEST}options = '--in-place'\ndefines = [{{}}, {{ FOG = 1 }}]"));
    assert_refused(&folder, "batch --manifest m.toml --out-dir .", "another result");
}

#[test]
fn a_source_that_was_replaced_is_never_deleted_as_an_old_result() {
    let folder = project();
    folder.run("batch --manifest m.toml --out-dir . --in-place --report page.html").exits(0);
    // The page has the source as it was. Its text is compressed there, so its size stands for it.
    assert_has(&folder.read("page.html"), &[&format!("\"bytes\":{},", FRAGMENT.len())]);
    folder.write("m.toml", MANIFEST.replace("a.frag", "a.vert") + "name = 'other'");
    folder.run("batch --manifest m.toml --out-dir .").exits(0);
    assert_has(&folder.read("a.frag"), &[FOLDED]);
}

#[test]
fn the_tools_for_testing_spare_their_inputs() {
    let folder = project();
    folder.run("mutate a.frag --seed 1 --count 2 --log log.json -o mutant.frag").exits(0);
    folder.shell("mkdir -p faults/a.frag.0 && ln -s a.frag a.frag.other.png").exits(0);
    folder.write("faults/a.frag.0/input.frag", FRAGMENT);
    for (arguments, file) in [
        ("mutate a.frag --replay log.json -o log.json --in-place", "log.json"),
        ("shrink a.frag --log log.json -o a.frag --in-place -- true", "a.frag"),
        ("shrink a.frag --log log.json -o log.json -- true", "log.json"),
        ("shrink a.frag --log log.json -o gain.h -- sh gain.h", "gain.h"),
        ("verify a.frag --pictures .", "a.frag.other.png"),
        ("campaign a.frag faults --faults faults", "faults/a.frag.0/input.frag"),
    ] {
        assert_refused(
            &folder,
            arguments,
            &format!("cannot write {}{file}", if file.ends_with("png") { "./" } else { "" }),
        );
    }
    folder.run("shrink a.frag --log log.json -o log.json --in-place -- true").exits(0);
    assert_eq!(folder.json("log.json")["steps"], serde_json::json!([]));
}

#[test]
fn a_manifest_leaves_the_files_of_others_alone() {
    for (name, text) in [("index.json", "{\"version\": 1}"), ("index.json", ""), ("a.frag", VERTEX)] {
        let folder = project();
        folder.write(&format!("out/{name}"), text);
        assert_refused(&folder, "batch --manifest m.toml --out-dir out", &format!("cannot write out/{name}"));
    }
}

#[test]
fn a_folder_belongs_to_one_manifest_wherever_the_two_are_moved() {
    let folder = Folder::with(&[("p/a.frag", FRAGMENT), ("p/a.vert", VERTEX), ("p/m.toml", MANIFEST)]);
    folder.write("p/other.toml", MANIFEST.replace("a.frag", "a.vert"));
    folder.run("batch --manifest p/m.toml --out-dir p/out").exits(0);
    folder.shell("cp -r p q").exits(0);
    assert_refused(&folder, "batch --manifest q/other.toml --out-dir q/out", "q/m.toml; give each manifest");
    folder.shell("cd q/out && lunargoo batch --manifest ../m.toml --out-dir .").exits(0);
    fs::remove_file(folder.path("p/out/.lunargoo-state.json")).unwrap();
    assert_refused(&folder, "batch --manifest p/other.toml --out-dir p/out", "results of another manifest");

    // Once its manifest is gone another may have it, but deletes nothing that it did not build.
    fs::remove_file(folder.path("q/m.toml")).unwrap();
    for _ in 0..2 {
        folder.run("batch --manifest q/other.toml --out-dir q/out").exits(0);
        assert_eq!(folder.names("q/out"), [".lunargoo-state.json", "a.frag", "a.vert", "index.json"]);
    }
}

#[test]
fn a_state_that_names_no_manifest_still_says_which_files_are_ours() {
    let folder = project();
    let record = |file: &str| {
        folder.write(&format!("out/{file}"), "");
        let output =
            format!(r#"{{"stage":"frag","form":"glsl","file":"{file}","hash":"99aa06d3014798d86001c324468d497f"}}"#);
        format!(r#""{file}":{{"recipe":"0","read":{{"{file}":null}},"outputs":[{output}],"warnings":[]}}"#)
    };
    let state = format!(r#"{{"version":1,"variants":{{{},{}}}}}"#, record("a.frag"), record("other.frag"));
    folder.write("out/.lunargoo-state.json", state);
    folder.run("batch --manifest m.toml --out-dir out").exits(0);
    assert_has(&folder.read("out/a.frag"), &[FOLDED]);
    assert!(folder.path("out/other.frag").exists());
}

#[test]
fn an_old_result_that_is_now_read_is_not_deleted() {
    let folder = project();
    folder.run("batch --manifest m.toml --out-dir out").exits(0);
    folder.write("m.toml", MANIFEST.replace("a.frag", "out/a.frag") + "name = 'again'");
    folder.run("batch --manifest m.toml --out-dir out").exits(0);
    assert_eq!(folder.names("out"), [".lunargoo-state.json", "a.frag", "again.frag", "index.json"]);
}

#[test]
fn blessing_deletes_only_golden_files() {
    let folder = Folder::with(&[("test/a.frag", FRAGMENT), ("test/b.frag", BAD), ("test/c.frag", FRAGMENT)]);
    folder.run("test --bless").exits(0);
    folder.shell("rm test/b.frag test/c.frag").exits(0);
    folder.write("baseResults/a.out", "a program");
    folder.write("baseResults/jobs/d.frag.out", FRAGMENT);
    folder.run("test --bless").exits(0);
    assert_eq!(folder.names("baseResults"), ["a.frag.out", "a.out", "jobs/d.frag.out"]);
    folder.run("test").exits(0);
}

#[test]
fn a_test_run_spares_its_tests_and_their_golden_files() {
    let folder = Folder::with(&[("test/a.frag", USER), ("test/gain.h", "#define GAIN 2.5\n")]);
    folder.run("test --bless").exits(0);
    for file in ["test/a.frag", "test/gain.h", "baseResults/a.frag.out"] {
        assert_refused(&folder, &format!("test --report {file}"), file);
        assert_refused(&folder, &format!("test --bless --report {file}"), file);
    }
    folder.shell("ln -sf ../test/gain.h baseResults/a.frag.out").exits(0);
    assert_refused(&folder, "test --bless", "the input test/gain.h");
}

#[test]
fn an_empty_file_of_limits_is_refused() {
    let folder = project();
    for text in ["", "\u{FEFF} \r\n"] {
        folder.write("device.conf", text);
        assert_refused(&folder, "a.frag --limits device.conf -o new", "device.conf: the file of limits is empty");
    }
}
