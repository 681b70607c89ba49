//! The shaders in the other folders of `test/`, and their golden files.

mod guarantees;
mod suite;
