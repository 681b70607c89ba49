//! Optimises shaders while a crate is built. `optimise` replaces this use of `glslopt`:
//!
//! ```text
//! let shader = glslopt::Context::new(glslopt::Target::OpenGles30).optimize(glslopt::ShaderType::Fragment, text);
//! if shader.get_status() { Ok(shader.get_output().unwrap().to_owned()) } else { Err(shader.get_log().to_owned()) }
//! ```

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use lunargoo::{Compiler, Options, Source, Stage};

fn optimise(name: &str, stage: Stage, text: String) -> Result<String, Box<dyn Error>> {
    let mut options = Options::default();
    options.target = Some("300es".parse()?);
    let translation = Compiler::new(options).compile(&[Source::new(name, stage, text)])?;
    Ok(translation.stages[0].glsl().unwrap().to_owned())
}

pub fn build(from: &Path, to: &Path) -> Result<(), Box<dyn Error>> {
    for (name, stage) in [("quad.vert", Stage::Vertex), ("quad.frag", Stage::Fragment)] {
        fs::write(to.join(name), optimise(name, stage, fs::read_to_string(from.join(name))?)?)?;
    }
    Ok(())
}

fn main() {
    println!("cargo:rerun-if-changed=shaders");
    if let Err(error) = build(Path::new("shaders"), Path::new(&env::var_os("OUT_DIR").unwrap())) {
        panic!("{error}");
    }
}
