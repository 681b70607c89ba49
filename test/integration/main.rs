//! Tests of the `lunargoo` program and library, as their users run them.

mod cli;
mod golden;
mod language;
mod library;
mod optimiser;
mod output;
mod spirv;
mod support;
mod tools;
