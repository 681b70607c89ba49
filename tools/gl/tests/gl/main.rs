//! Tests that run shaders on llvmpipe. They are one binary, since each would link LLVM.
//!
//! `LUNARGOO_SEEDS=500`, or a range such as `500..1000`, makes `random` and `folding` try those seeds.
//! A shader that fails is left in `target/tmp`, beside its translation.

mod families;
mod folding;
mod harness;
mod random;
mod runner;
mod signatures;
