//! The GLSL that is written, for each target and API.

mod aep;
mod apis;
mod coordinates;
mod emulation;
mod forms;
mod handles;
mod large_arrays;
mod large_values;
mod other_languages;
mod programs;
mod readable;
mod targets;
mod tolerance;
mod uniform_forms;
mod webgl;
