//! `--link` and `--set`.
