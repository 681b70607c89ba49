//! Compiles the C++ bridge against the headers that `glslang-sys` vendors.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn main() {
    println!("cargo:rerun-if-changed=bridge");
    let native = glslang_sys_folder().join("native");
    let mut build = cc::Build::new();
    build.cpp(true).std("c++17").opt_level(2).debug(false);
    // The same defines as glslang-sys, since they change the layout of glslang's classes.
    build.define("ENABLE_HLSL", "ON").define("ENABLE_SPIRV", "ON");
    build.include(native.join("glslang")).include(native.join("build_info"));
    let files: BTreeSet<_> = fs::read_dir("bridge").expect("it is there").flatten().map(|file| file.path()).collect();
    build.files(files.iter().filter(|path| path.extension().is_some_and(|suffix| suffix == "cpp")));
    // glslang-sys leaves out the default limits and the reader of `.conf` files.
    build.file(native.join("glslang/glslang/ResourceLimits/ResourceLimits.cpp"));
    build.warnings(false).compile("lunargoo_bridge");
}

/// `glslang-sys` does not export its folder, so ask Cargo about a package that depends on it.
fn glslang_sys_folder() -> PathBuf {
    let variable = |name: &str| env::var(name).unwrap_or_else(|_| panic!("Cargo sets {name}"));
    let probe = Path::new(&variable("OUT_DIR")).join("probe");
    fs::create_dir_all(&probe).expect("OUT_DIR is writable");
    let manifest = "[package]\nname = 'probe'\nedition = '2021'\n[lib]\npath = 'lib.rs'\n\
                    [dependencies]\nglslang-sys = '=0.9.2'\n[workspace]\n";
    fs::write(probe.join("Cargo.toml"), manifest).expect("OUT_DIR is writable");
    let output = Command::new(variable("CARGO"))
        .args(["metadata", "--offline", "--format-version=1", "--filter-platform"])
        .arg(variable("TARGET"))
        .current_dir(&probe)
        .output()
        .expect("cargo runs");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout).expect("cargo prints JSON");
    let packages = metadata["packages"].as_array().expect("metadata lists packages");
    let package = packages.iter().find(|package| package["name"] == "glslang-sys");
    let manifest = package.and_then(|package| package["manifest_path"].as_str());
    Path::new(manifest.expect("glslang-sys is a dependency")).with_file_name("")
}
