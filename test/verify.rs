//! `lunargoo verify`.
