//! What the program prints, and how it bears files and streams that fail.

use std::fs;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{BAD, FRAGMENT, Folder, assert_has, assert_lacks, program};

fn messages(lines: &str) -> Vec<Value> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_message_in_json_has_its_span_and_its_text() {
    let folder = program();
    let name = "\"odd\"\n\u{1B}[2J.frag";
    folder.write(name, BAD);
    let text = folder.run(&format!("'{name}'")).fails(1);
    assert_lacks(&text, &["\u{1B}"]);
    let found = messages(&folder.run(&format!("--message-format json '{name}'")).fails(1));
    let expected = json!({
        "version": 1, "severity": "error", "message": found[0]["message"], "file": name,
        "line": 3, "column": 29, "end_column": 36, "rendered": text.trim_end(),
    });
    assert_eq!(found, [expected]);
    assert_has(found[0]["message"].as_str().unwrap(), &["missing"]);
}

#[test]
fn all_that_a_run_says_is_json() {
    let folder = program();
    let severities = |arguments: &str, status: i32| -> Vec<Value> {
        let found = messages(&folder.run(&format!("{arguments} --message-format json")).fails(status));
        found.into_iter().map(|message| message["severity"].clone()).collect()
    };
    assert_eq!(severities("absent.frag", 2), ["error"]);
    assert_eq!(severities("batch . --out-dir out", 1), ["error", "note", "note"]);
    assert_eq!(severities("batch --manifest a.frag --out-dir out", 2), ["error"]);
}

#[test]
fn only_a_terminal_gets_colour() {
    let folder = program();
    let on_terminal = |settings: &str| {
        folder.shell(&format!("env -u NO_COLOR {settings} script -qec 'lunargoo bad.frag' /dev/null")).exits(1).out
    };
    assert_has(&on_terminal("TERM=xterm"), &["\u{1B}[", "missing"]);
    for plain in [on_terminal("TERM=xterm NO_COLOR=1"), on_terminal("TERM=dumb"), folder.run("bad.frag").fails(1)] {
        assert_lacks(&plain, &["\u{1B}"]);
    }
}

#[test]
fn a_silent_run_gives_only_its_status_and_its_files() {
    let folder = program();
    for (arguments, status) in [("a.frag", 0), ("bad.frag", 1), ("a.frag -o b.frag", 0)] {
        assert_eq!(folder.run(&format!("-s {arguments}")).fails(status), "");
    }
    assert_eq!(folder.read("b.frag"), folder.run("a.frag").output());
    assert_has(&folder.run("-s absent.frag").fails(2), &["absent.frag"]);
}

#[test]
fn a_file_error_names_the_path_and_the_cause() {
    let folder = program();
    folder.write("folder.frag/inside", "");
    for (line, parts) in [
        ("lunargoo folder.frag", ["folder.frag", "Is a directory"]),
        ("lunargoo absent.frag", ["absent.frag", "No such file"]),
        ("lunargoo a.frag --limits folder.frag", ["folder.frag", "Is a directory"]),
        ("lunargoo batch --manifest absent.toml --out-dir out", ["absent.toml", "No such file"]),
        ("lunargoo a.frag -o /dev/full", ["/dev/full", "No space left"]),
        ("lunargoo a.frag >/dev/full", ["standard output", "No space left"]),
    ] {
        assert_has(&folder.shell(line).fails(2), &parts);
    }
}

#[test]
fn a_write_that_fails_or_is_killed_half_way_leaves_no_trace() {
    let uniforms: String = (0..200).map(|n| format!("uniform vec4 unused{n};\n")).collect();
    let folder = Folder::with(&[("in/a.frag", &(FRAGMENT.to_owned() + &uniforms)), ("out/a.frag", "the last result")]);
    let before = folder.contents("");
    // Past this limit on a file's size a write kills the process, or fails if the signal is ignored.
    let batch = "ulimit -c 0; ulimit -f 1; lunargoo batch in --out-dir out";
    assert_has(&folder.shell(&format!("trap '' XFSZ; {batch}")).fails(2), &["out/a.frag", "File too large"]);
    assert_eq!(folder.contents(""), before);
    assert_has(&folder.shell(batch).fails(101), &["in/a.frag", "SIGXFSZ"]);
    assert_eq!(folder.read("out/a.frag"), before["out/a.frag"]);
    let has_unnamed_files = folder.shell("python3 -c 'import os; os.open(\".\", os.O_TMPFILE | 1)'; echo $?").output();
    assert!(folder.contents("") == before || has_unnamed_files != "0\n");
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let folder = program();
    for arguments in ["a.frag", "a.frag -o /dev/stdout", "-t a.frag a.vert", "--help", "man", "completions bash"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ended = folder.command(arguments).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!((ended.status.code(), &ended.stderr[..]), (Some(0), &b""[..]), "{arguments}");
    }
}

#[test]
fn a_huge_input_is_refused_without_being_read() {
    let folder = program();
    fs::File::create(folder.path("huge.frag")).unwrap().set_len(1 << 36).unwrap();
    for line in ["lunargoo huge.frag", "lunargoo --stage frag - </dev/zero"] {
        assert_has(&folder.shell(&format!("ulimit -v 1048576; {line}")).fails(1), &["limit of 16 MiB"]);
    }
}

#[test]
fn help_completions_and_the_man_page_know_every_command() {
    let folder = program();
    for arguments in ["--help", "man", "completions bash", "completions zsh", "completions fish"] {
        assert_has(&folder.run(arguments).output(), &["batch", "verify", "shrink", "depfile", "obfuscate"]);
    }
    assert_has(&folder.run("batch --help").output(), &["Examples:", "--manifest shaders.toml"]);
    let complete = "source <(lunargoo completions bash); COMP_WORDS=(lunargoo batch --mani); COMP_CWORD=2; \
                    _lunargoo lunargoo --mani batch; echo $COMPREPLY";
    assert_eq!(folder.shell(&format!("bash -c '{complete}'")).output(), "--manifest\n");
    folder.run("man --out-dir man1").exits(0);
    assert_has(&folder.read("man1/lunargoo-batch.1"), &[".TH lunargoo-batch 1", "manifest"]);
}
