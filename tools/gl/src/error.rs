//! Why a shader did not run.

use crate::Stage;

const ADVICE: &str = "install EGL and a GL driver (on Debian, `apt install libegl1 libegl-mesa0 libgl1-mesa-dri` \
                      gives Mesa's llvmpipe, which needs no GPU or display)";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot load EGL 1.5: {0}; {ADVICE}")]
    NoEgl(String),
    #[error("EGL has no suitable driver: {0}; {ADVICE}")]
    NoDriver(String),
    #[error("the driver refused the {stage:?} shader:\n{log}")]
    Compile { stage: Stage, log: String },
    #[error("the driver could not link the program:\n{0}")]
    Link(String),
    #[error("GL error {code:#x} while {doing}")]
    Call { code: u32, doing: &'static str },
    #[error("the driver could not make an object: {0}")]
    Object(String),
    #[error("the driver has no {0}")]
    Missing(String),
    #[error("a texture needs {needed} words, but was given {given}")]
    TextureData { needed: usize, given: usize },
}

impl From<khronos_egl::Error> for Error {
    fn from(error: khronos_egl::Error) -> Self {
        Self::NoDriver(error.to_string())
    }
}
