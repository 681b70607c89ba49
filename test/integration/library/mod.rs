//! The Rust API.

mod backends;
mod compiler;
