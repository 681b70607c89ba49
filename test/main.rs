//! Tests of the `lunargoo` program as its users run it. The shaders beside this file are the golden suite.

mod aep;
mod batch;
mod cli;
mod encodings;
mod errors;
mod guarantees;
mod runner;
mod suite;
mod support;
mod targets;
mod webgl;
