//! Tests of the `lunargoo` program as its users run it. The shaders beside this file are the golden suite.

mod aep;
mod apis;
mod backends;
mod batch;
mod cli;
mod encodings;
mod errors;
mod guarantees;
mod hostile;
mod includes;
mod link;
mod manifests;
mod mutate;
mod optimiser;
mod reflection;
mod reports;
mod runner;
mod spirv_in;
mod spirv_out;
mod streams;
mod suite;
mod support;
mod targets;
mod verify;
mod vulkan;
mod webgl;
