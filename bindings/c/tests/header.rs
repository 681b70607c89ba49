//! `include/lunargoo.h` is what cbindgen makes of the crate. `scripts/check-c-api` tests the libraries themselves.

use std::path::Path;
use std::{env, fs};

#[test]
fn the_header_is_up_to_date() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
    let mut made = Vec::new();
    cbindgen::Builder::new()
        .with_config(config)
        .with_src(folder.join("src/lib.rs"))
        .generate()
        .unwrap()
        .write(&mut made);
    let path = folder.join("include/lunargoo.h");
    if env::var_os("LUNARGOO_BLESS").is_some() {
        fs::write(&path, &made).unwrap();
    }
    assert!(fs::read(&path).unwrap() == made, "{} is out of date; run this test with LUNARGOO_BLESS=1", path.display());
}
