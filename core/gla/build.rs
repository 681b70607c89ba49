//! Compiles the bridge to LLVM, and links LLVM: statically for a release, which starts faster and runs anywhere, and
//! dynamically otherwise, which links faster.

use std::env;
use std::path::Path;
use std::process::{Command, ExitCode};

const COMPONENTS: [&str; 5] = ["core", "scalaropts", "analysis", "irreader", "executionengine"];
const PREFIX_VARIABLE: &str = "LLVM_SYS_221_PREFIX";

const ADVICE: &str = "\
lunargoo needs LLVM 22 with its development files.
  Debian or Ubuntu:  sudo apt install g++ llvm-22-dev libzstd-dev zlib1g-dev libffi-dev
  Elsewhere:         install LLVM 22, and set LLVM_SYS_221_PREFIX to the folder that holds bin/llvm-config";

fn main() -> ExitCode {
    println!("cargo:rerun-if-env-changed={PREFIX_VARIABLE}");
    match link() {
        Ok(()) => ExitCode::SUCCESS,
        Err(reason) => {
            eprintln!("{reason}\n\n{ADVICE}");
            ExitCode::FAILURE
        }
    }
}

fn link() -> Result<(), String> {
    let config = find_config()?;
    compile_bridge(&config)?;
    let folder = ask(&config, &["--libdir"])?;
    println!("cargo:rustc-link-search=native={folder}");
    let is_release = env::var("PROFILE").is_ok_and(|profile| profile == "release");
    let (mode, kind) = if is_release { ("--link-static", "static:-bundle") } else { ("--link-shared", "dylib") };
    let libraries = ask(&config, &[&[mode, "--libs"], &COMPONENTS[..]].concat())?;
    for name in libraries.split_whitespace().filter_map(|flag| flag.strip_prefix("-l")) {
        // The linker would say so minutes later.
        if is_release && !Path::new(&folder).join(format!("lib{name}.a")).exists() {
            return Err(format!("{folder} lacks lib{name}.a"));
        }
        println!("cargo:rustc-link-lib={kind}={name}");
    }
    if is_release {
        let cpp = if env::var("CARGO_CFG_TARGET_VENDOR").is_ok_and(|v| v == "apple") { "c++" } else { "stdc++" };
        for name in ["z", "zstd", cpp] {
            println!("cargo:rustc-link-lib=dylib={name}");
        }
    }
    Ok(())
}

fn compile_bridge(config: &str) -> Result<(), String> {
    println!("cargo:rerun-if-changed=bridge");
    let mut build = cc::Build::new();
    for flag in ask(config, &["--cxxflags"])?.split_whitespace() {
        build.flag(flag);
    }
    build.cpp(true).opt_level(2).debug(false).define("NDEBUG", None).warnings(false).files([
        "bridge/edits.cpp",
        "bridge/passes.cpp",
        "bridge/queries.cpp",
        "bridge/serials.cpp",
    ]);
    // A GL driver brings an LLVM of its own, which must not find our copies of the inline functions.
    build.flag("-fvisibility=hidden").flag("-fvisibility-inlines-hidden");
    build.try_compile("lunargoo_passes").map_err(|cause| cause.to_string())
}

fn find_config() -> Result<String, String> {
    let candidates = match env::var(PREFIX_VARIABLE) {
        Ok(prefix) => vec![format!("{prefix}/bin/llvm-config")],
        Err(_) => vec!["llvm-config-22".to_owned(), "llvm-config".to_owned()],
    };
    let mut reasons = Vec::new();
    for program in candidates {
        match ask(&program, &["--version"]) {
            Ok(version) if version.starts_with("22.") => return Ok(program),
            Ok(version) => reasons.push(format!("{program} is of LLVM {version}")),
            Err(reason) => reasons.push(reason),
        }
    }
    Err(reasons.join("\n"))
}

fn ask(program: &str, arguments: &[&str]) -> Result<String, String> {
    let output = Command::new(program).args(arguments).output();
    let output = output.map_err(|cause| format!("cannot run {program}: {cause}"))?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}
