//! `lunargoo mutate` and `lunargoo shrink`.
