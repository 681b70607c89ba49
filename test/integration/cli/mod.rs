//! The command line.

mod batch;
mod build_systems;
mod crashes;
mod lost_files;
mod manifests;
mod reflection;
mod runner;
mod shards;
mod sharing;
mod streams;
mod translate;
