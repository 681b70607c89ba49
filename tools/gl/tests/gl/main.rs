//! Tests that run shaders on llvmpipe. They are one binary, since each would link LLVM.

mod families;
mod folding;
mod harness;
mod random;
mod signatures;
