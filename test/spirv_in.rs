//! Reading SPIR-V.
