//! Code for the application: the layouts of a stage's blocks, and the function that computes its precomputed uniforms.
//!
//! This crate is internal to lunargoo, and has no stable API.

mod c;
mod js;
mod layout;
mod names;
mod operations;
mod records;
mod rust;

pub use layout::{Block, Element, Member};
use lunargoo_precomputation::Precomputation;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    C,
    Rust,
    JavaScript,
}

/// `name` starts every name in C, which has no modules. With no `work` there is no function.
pub fn write(language: Language, name: &str, blocks: &[Block], work: Option<&Precomputation>) -> String {
    match language {
        Language::C => c::write(name, blocks, work),
        Language::Rust => rust::write(blocks, work),
        Language::JavaScript => js::write(blocks, work),
    }
}
