//! A signal that ends the translation of one shader stops no other.
#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::process::{Child, Stdio};

use crate::support::{FOLDED, FRAGMENT, Folder, assert_has};

/// `b.frag` is a pipe, so the test can tell when a process has come to it, and can hold that process there.
fn project() -> Folder {
    let entries = ["a", "b", "c"].map(|name| format!("[[shader]]\nfile = '{name}.frag'\n")).concat();
    let manifest = format!("version = 1\n{entries}");
    let folder = Folder::with(&[("in/a.frag", FRAGMENT), ("in/c.frag", FRAGMENT), ("in/m.toml", &manifest)]);
    folder.shell("mkfifo in/b.frag").exits(0);
    folder
}

/// Gives the run, the pipe's other end, and the id of the only child, which is reading it.
fn start(folder: &Folder, arguments: &str) -> (Child, File, String) {
    let run = spawn(folder, arguments);
    let pipe = File::options().write(true).open(folder.path("in/b.frag")).unwrap();
    let child = only_child(&run);
    (run, pipe, child)
}

fn spawn(folder: &Folder, arguments: &str) -> Child {
    let mut command = folder.command(&format!("batch {arguments} --out-dir out -j 1"));
    command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn only_child(run: &Child) -> String {
    let is_child = |id: &String| {
        let status = fs::read_to_string(format!("/proc/{id}/status")).unwrap_or_default();
        status.contains(&format!("PPid:\t{}\n", run.id()))
    };
    let mut ids = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.file_name().display().to_string());
    ids.find(is_child).expect("shaders are translated in a child process")
}

#[test]
fn the_others_are_written_and_the_culprit_is_named() {
    for (arguments, signal) in [("in", "KILL"), ("in --message-format json", "ABRT"), ("--manifest in/m.toml", "ILL")] {
        let folder = project();
        let (run, _pipe, child) = start(&folder, &format!("{arguments} --report page.html"));
        folder.shell(&format!("kill -{signal} {child}")).exits(0);
        let ended = run.wait_with_output().unwrap();
        let messages = String::from_utf8(ended.stderr).unwrap();
        assert_eq!(ended.status.code(), Some(101), "{messages}");
        assert_has(&messages, &["in/b.frag: ", &format!("SIG{signal}"), "2 translated", "1 failed"]);
        ["out/a.frag", "out/c.frag"].iter().for_each(|name| assert_has(&folder.read(name), &[FOLDED]));
        assert_has(&folder.read("page.html"), &[&format!("SIG{signal}")]);
    }
}

#[test]
fn a_crash_in_one_variant_fails_none_that_is_equal() {
    // The result is more than a pipe holds, even with large pages, so the first variant stays at writing it.
    let text = format!("#version 330\n#pragma {}\nvoid main() {{}}\n", format!("{:x<999} ", "").repeat(1100));
    let manifest = "version = 1\n[[shader]]\nfile = 'a.frag'\naxes = { N = [1, 2, 3] }";
    let folder = Folder::with(&[("a.frag", &text), ("m.toml", manifest)]);
    folder.shell("mkdir out && mkfifo out/a.N-1.frag").exits(0);
    let run = spawn(&folder, "--manifest m.toml");
    let _pipe = File::open(folder.path("out/a.N-1.frag")).unwrap();
    folder.shell(&format!("kill -KILL {}", only_child(&run))).exits(0);
    let messages = String::from_utf8(run.wait_with_output().unwrap().stderr).unwrap();
    assert_has(&messages, &["SIGKILL", "failed: a.N-1.frag", "2 translated, 0 up to date, 1 failed"]);
    assert_eq!(folder.read("out/a.N-3.frag"), folder.run("a.frag").output());
}

#[test]
fn a_run_that_is_killed_leaves_no_process_and_can_be_run_again() {
    let folder = project();
    let (mut run, _pipe, _) = start(&folder, "--manifest in/m.toml");
    // The child is given its next shader before the run notes the last.
    folder.wait_for_lines("out/.lunargoo-journal.jsonl", 1);
    run.kill().unwrap();
    // The child has standard output too, so this would never end while it lived.
    run.wait_with_output().unwrap();
    assert_has(&folder.read("out/a.frag"), &[FOLDED]);
    fs::remove_file(folder.path("in/b.frag")).unwrap();
    folder.write("in/b.frag", FRAGMENT);
    assert_has(&folder.run("batch --manifest in/m.toml --out-dir out").exits(0).err, &["2 translated, 1 up to date"]);
}
