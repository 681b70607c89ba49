//! Tests of mutants as text. `test/integration/tools/mutate.rs` has those of the command line, and runs mutants on a
//! driver.

mod kinds;
mod limits;
mod logs;
mod precision;
mod sequences;
mod support;
