//! Checks over all the shaders that have golden files.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use rayon::prelude::*;

use crate::support::{Run, assert_has, assert_lacks, golden_shaders, golden_source, is_bad, lunargoo, repository};

#[test]
fn every_shader_matches_its_golden_file() {
    if std::env::var_os("LUNARGOO_BLESS").is_some() {
        lunargoo("test --bless").output();
    }
    assert_has(&lunargoo("test").output(), &[&format!("{} passed, 0 failed", golden_shaders().len())]);
}

/// The runner blesses a refusal as readily as a translation.
#[test]
fn only_the_bad_shaders_are_blessed_as_refused() {
    for name in golden_shaders() {
        let golden = fs::read_to_string(repository().join(format!("baseResults/{name}.out"))).unwrap();
        assert_eq!(!golden.contains("Second trip:"), is_bad(&name), "{golden}");
    }
}

#[test]
fn llvm_verifies_top_and_bottom_ir() {
    let prefix = std::env::var_os("LLVM_SYS_221_PREFIX");
    let opt = prefix.map_or("opt-22".into(), |prefix| PathBuf::from(prefix).join("bin/opt"));
    golden_shaders().par_iter().filter(|name| !is_bad(name)).for_each(|name| {
        let source = golden_source(name);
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
