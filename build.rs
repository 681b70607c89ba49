//! Links a release of the program for speed. A library that the system has no archive of is done without.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    let variable = |name: &str| env::var(name).unwrap_or_default();
    let is_native_linux = variable("TARGET") == variable("HOST") && variable("TARGET").ends_with("linux-gnu");
    if variable("PROFILE") == "release" && is_native_linux && !variable("CARGO_FEATURE_CLI").is_empty() {
        link_allocator(&variable("OUT_DIR"));
        link_cpp_library(&variable("OUT_DIR"));
    }
}

/// glibc's `malloc` scatters LLVM's instructions among the holes that passes leave, which makes large shaders slow.
///
/// A crate would be forced on the library's users, and would clash with any other version of it that they have.
fn link_allocator(folder: &str) {
    const SETTINGS: &str = "src/allocator.c";
    let Some(archive) = find("libjemalloc_pic.a") else { return };
    println!("cargo:rerun-if-changed={}\ncargo:rerun-if-changed={SETTINGS}", archive.display());
    let object = format!("{folder}/allocator.o");
    if Command::new("cc").args(["-c", "-fPIC", SETTINGS, "-o", &object]).status().is_ok_and(|status| status.success()) {
        // The C library comes first, so only a name that it lacks draws jemalloc's `malloc` from the archive.
        for argument in [&object, "-Wl,--undefined=mallocx", &archive.to_string_lossy()] {
            println!("cargo:rustc-link-arg-bins={argument}");
        }
    }
}

/// Loading it takes a tenth of the time for a shader.
fn link_cpp_library(folder: &str) {
    const ARCHIVE: &str = "libstdc++.a";
    // Several crates name the library. The linker takes it from the first folder that has it in either form.
    if find(ARCHIVE).is_some_and(|archive| fs::copy(archive, Path::new(folder).join(ARCHIVE)).is_ok()) {
        println!("cargo:rustc-link-arg-bins=-L{folder}");
    }
}

fn find(archive: &str) -> Option<PathBuf> {
    let answer = Command::new("cc").arg(format!("-print-file-name={archive}")).output().ok()?;
    Some(PathBuf::from(String::from_utf8_lossy(&answer.stdout).trim())).filter(|path| path.is_file())
}
