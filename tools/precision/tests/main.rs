//! The promise about precision, `precise` and `invariant`.

mod accuracy;
mod exactness;
mod float_modes;
mod highp;
mod interface;
mod printed;
mod stats;
mod support;
mod temporaries;
mod tolerance;
