//! Checks over all the shaders in this folder.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use lunargoo::Stage;
use rayon::prelude::*;

use crate::support::{Run, assert_has, assert_lacks, lunargoo, repository};

fn shaders() -> Vec<String> {
    let names = fs::read_dir(repository().join("test")).unwrap().map(|entry| entry.unwrap().file_name());
    let names = names.map(|name| name.into_string().unwrap());
    let shaders: Vec<String> = names.filter(|name| Stage::from_path(name).is_some()).collect();
    assert!(!shaders.is_empty());
    shaders
}

fn is_bad(name: &str) -> bool {
    name.starts_with("error-")
}

#[test]
fn every_shader_matches_its_golden_file() {
    assert_has(&lunargoo("test").output(), &[&format!("{} passed, 0 failed", shaders().len())]);
}

/// The runner blesses a refusal as readily as a translation.
#[test]
fn only_the_bad_shaders_are_blessed_as_refused() {
    for name in shaders() {
        let golden = fs::read_to_string(repository().join(format!("baseResults/{name}.out"))).unwrap();
        assert_eq!(!golden.contains("Second trip:"), is_bad(&name), "{golden}");
    }
}

#[test]
fn llvm_verifies_top_and_bottom_ir() {
    let prefix = std::env::var_os("LLVM_SYS_221_PREFIX");
    let opt = prefix.map_or("opt-22".into(), |prefix| PathBuf::from(prefix).join("bin/opt"));
    shaders().par_iter().filter(|name| !is_bad(name)).for_each(|name| {
        let source = fs::read_to_string(repository().join("test").join(name)).unwrap();
        let options = source.lines().find_map(|line| line.strip_prefix("// options:")).unwrap_or("");
        for form in ["top", "bottom"] {
            let ir = lunargoo(&format!("{options} --emit {form} test/{name}")).output();
            assert_has(&ir, &["define void @main"]);
            let mut verify = Command::new(&opt);
            verify.args(["-passes=verify", "-disable-output"]);
            // Broken debug information is only a warning.
            assert_eq!(Run::of(verify, &ir).exits(0).err, "", "--emit {form} {name}");
        }
    });
}

#[test]
fn the_sample_loses_what_its_comment_says() {
    let glsl = lunargoo("samples/lighting.frag").output();
    assert_lacks(&glsl, &["diffuse(", "lights[", "for (", "exp("]);
    assert_eq!(glsl.matches("texture(").count(), 1, "{glsl}");
}
