//! Writing SPIR-V.
