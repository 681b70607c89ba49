//! `#include`.
