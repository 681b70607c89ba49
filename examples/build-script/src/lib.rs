//! The optimised shaders, as `build.rs` left them.

pub const VERTEX: &str = include_str!(concat!(env!("OUT_DIR"), "/quad.vert"));
pub const FRAGMENT: &str = include_str!(concat!(env!("OUT_DIR"), "/quad.frag"));
