//! Offsets and strides in blocks.
