//! The `lunargoo` command.

#[allow(unsafe_code)]
mod allocator;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
mod assertions;
mod cli;

fn main() -> std::process::ExitCode {
    lunargoo::survive_glslang_faults();
    cli::run()
}
