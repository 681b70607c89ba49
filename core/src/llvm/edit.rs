//! Changes to whole blocks and functions.
