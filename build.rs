//! Links the C++ library into a release of the program, since loading it takes a tenth of the time for a shader.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

const ARCHIVE: &str = "libstdc++.a";

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    let variable = |name: &str| env::var(name).unwrap_or_default();
    let is_native_linux = variable("TARGET") == variable("HOST") && variable("TARGET").ends_with("linux-gnu");
    if variable("PROFILE") != "release" || !is_native_linux || variable("CARGO_FEATURE_CLI").is_empty() {
        return;
    }
    // Several crates name the library. The linker takes it from the first folder that has it in either form.
    let Ok(answer) = Command::new("cc").arg(format!("-print-file-name={ARCHIVE}")).output() else { return };
    let folder = variable("OUT_DIR");
    if fs::copy(String::from_utf8_lossy(&answer.stdout).trim(), Path::new(&folder).join(ARCHIVE)).is_ok() {
        println!("cargo:rustc-link-arg-bins=-L{folder}");
    }
}
