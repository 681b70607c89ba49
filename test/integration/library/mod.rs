//! The Rust API.

mod backends;
mod compiler;
mod host_code;
mod precompute;
