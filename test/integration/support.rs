//! Runs the program in a folder of its own, and checks what it did.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use lunargoo::Stage;
use tempfile::TempDir;
use walkdir::WalkDir;

pub const FRAGMENT: &str = "\
#version 330
in float level;
out vec4 colour;
float twice(float x) { return x * 2.0; }
void main() { colour = vec4(level * twice(3.5)); }
";

/// What only the optimised form of [`FRAGMENT`] contains.
pub const FOLDED: &str = "7.0";

pub const VERTEX: &str = "\
#version 330
in vec4 position;
out float level;
void main() { level = position.z; gl_Position = position; }
";

/// Its error is on line 3.
pub const BAD: &str = "\
#version 330
out vec4 colour;
void main() { colour = vec4(missing); }
";

/// Two good stages, and a bad one.
pub fn program() -> Folder {
    Folder::with(&[("a.vert", VERTEX), ("a.frag", FRAGMENT), ("bad.frag", BAD)])
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The shaders that have golden files, by their paths from `test/`.
pub fn golden_shaders() -> Vec<String> {
    let root = repository().join("test");
    let paths = WalkDir::new(&root).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    let shaders: Vec<String> =
        paths.filter(|path| Stage::from_path(path).is_some()).map(|path| relative(&path, &root)).collect();
    assert!(!shaders.is_empty());
    shaders
}

pub fn golden_source(name: &str) -> String {
    fs::read_to_string(repository().join("test").join(name)).unwrap()
}

/// Whether that one of the [`golden_shaders`] is there to be refused.
pub fn is_bad(name: &str) -> bool {
    name.starts_with("errors/")
}

fn relative(path: &Path, root: &Path) -> String {
    path.strip_prefix(root).unwrap().to_string_lossy().replace('\\', "/")
}

/// Runs `lunargoo` at the top of the repository.
pub fn lunargoo(arguments: &str) -> Run {
    Run::of(command(repository(), arguments), "")
}

fn command(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_lunargoo"));
    command.current_dir(folder).args(shlex::split(arguments).expect("quotations are closed"));
    command
}

/// A temporary folder to run in.
pub struct Folder(TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|cause| panic!("cannot read {name}: {cause}"))
    }

    /// The text of every file under `name`, hidden ones too, by its path from there.
    pub fn contents(&self, name: &str) -> BTreeMap<String, String> {
        let root = self.path(name);
        let files = WalkDir::new(&root).into_iter().flatten().filter(|entry| entry.file_type().is_file());
        files.map(|entry| (relative(entry.path(), &root), fs::read_to_string(entry.path()).unwrap())).collect()
    }

    pub fn names(&self, name: &str) -> Vec<String> {
        self.contents(name).into_keys().collect()
    }

    pub fn run(&self, arguments: &str) -> Run {
        self.pipe(arguments, "")
    }

    pub fn pipe(&self, arguments: &str, input: &str) -> Run {
        Run::of(self.command(arguments), input)
    }

    /// `lunargoo`, ready to be run here.
    pub fn command(&self, arguments: &str) -> Command {
        command(self.0.path(), arguments)
    }

    /// For a file that another process is writing, and may have yet to make.
    #[track_caller]
    pub fn wait_for_lines(&self, name: &str, count: usize) {
        let has_them = format!("[ $(cat {name} | wc -l) -ge {count} ]");
        self.shell(&format!("timeout 60 sh -c 'until {has_them}; do sleep 0.05; done'")).exits(0);
    }

    /// Runs a line of `sh` here, with `lunargoo` on `PATH`.
    pub fn shell(&self, line: &str) -> Run {
        let programs = Path::new(env!("CARGO_BIN_EXE_lunargoo")).with_file_name("");
        let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
        let mut shell = Command::new("sh");
        shell.current_dir(self.0.path()).env("PATH", path).args(["-c", line]);
        Run::of(shell, "")
    }

    /// Loads a page in headless Chromium, which prints what the document has become.
    pub fn browse(&self, page: &str) -> Streams {
        let mut browser = Command::new("chromium");
        browser.args(["--headless", "--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--no-first-run"]);
        browser.args(["--disable-quic", "--disable-background-networking", "--disable-component-update"]);
        // As root it will not start with its sandbox.
        browser.args((self.shell("id -u").output().trim() == "0").then_some("--no-sandbox"));
        browser.arg("--disable-sync").arg(format!("--user-data-dir={}", self.path("profile").display()));
        browser.arg("--dump-dom").arg(self.path(page));
        Run::of(browser, "").exits(0)
    }

    #[track_caller]
    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }
}

/// A program that has ended.
#[derive(Debug)]
#[must_use = "check its status"]
pub struct Run {
    command: String,
    status: Option<i32>,
    out: String,
    err: String,
}

/// What a program wrote.
pub struct Streams {
    pub out: String,
    pub err: String,
}

impl Run {
    pub fn of(mut command: Command, input: &str) -> Self {
        // A file, unlike a pipe, neither fills up nor breaks when the program does not read it.
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(input.as_bytes()).and_then(|()| file.rewind()).unwrap();
        let output = command.stdin(file).output().unwrap_or_else(|cause| panic!("cannot run {command:?}: {cause}"));
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { command: format!("{command:?}"), status: output.status.code(), out, err }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Streams {
        let Self { command, out, err, .. } = self;
        assert_eq!(self.status, Some(status), "{command}\n{out}{err}");
        Streams { out, err }
    }

    /// The standard output of a run that succeeded.
    #[track_caller]
    pub fn output(self) -> String {
        self.exits(0).out
    }

    /// The messages of a run that ended with `status`, and printed no result.
    #[track_caller]
    pub fn fails(self, status: i32) -> String {
        let Streams { out, err } = self.exits(status);
        assert_eq!(out, "", "a failed run printed a result");
        err
    }
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is missing from:\n{text}");
    }
}

#[track_caller]
pub fn assert_lacks(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(!text.contains(part), "`{part}` should not be in:\n{text}");
    }
}

/// Asserts that one line has all of `words`, in any order and with any others between them.
#[track_caller]
pub fn assert_line(text: &str, words: &str) {
    let has_all = |line: &str| {
        let found: Vec<&str> = line.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        words.split(' ').all(|word| found.contains(&word))
    };
    assert!(text.lines().any(has_all), "no line has all of `{words}` in:\n{text}");
}

pub fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}
