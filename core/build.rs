//! Links LLVM: statically for a release, which starts faster and runs anywhere, and dynamically
//! otherwise, which links faster.

use std::env;
use std::process::Command;

const COMPONENTS: [&str; 5] = ["core", "passes", "analysis", "irreader", "executionengine"];

fn main() {
    println!("cargo:rerun-if-env-changed=LLVM_SYS_221_PREFIX");
    println!("cargo:rustc-link-search=native={}", llvm_config(&["--libdir"]).trim());
    let is_release = env::var("PROFILE").is_ok_and(|profile| profile == "release");
    let (mode, kind) = if is_release { ("--link-static", "static:-bundle") } else { ("--link-shared", "dylib") };
    let libraries = llvm_config(&[&[mode, "--libs"], &COMPONENTS[..]].concat());
    for name in libraries.split_whitespace().filter_map(|flag| flag.strip_prefix("-l")) {
        println!("cargo:rustc-link-lib={kind}={name}");
    }
    if is_release {
        let cpp = if env::var("CARGO_CFG_TARGET_VENDOR").is_ok_and(|v| v == "apple") { "c++" } else { "stdc++" };
        for name in ["z", "zstd", cpp] {
            println!("cargo:rustc-link-lib=dylib={name}");
        }
    }
}

fn llvm_config(arguments: &[&str]) -> String {
    let program = match env::var("LLVM_SYS_221_PREFIX") {
        Ok(prefix) => format!("{prefix}/bin/llvm-config"),
        Err(_) => "llvm-config-22".to_owned(),
    };
    let output = Command::new(&program).args(arguments).output().unwrap_or_else(|error| {
        panic!("cannot run {program} ({error}): run scripts/setup, or set LLVM_SYS_221_PREFIX")
    });
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}
