//! Optimises across the stages of a whole program.
//!
//! Constants and duplicates go forwards, from the first stage to the last. Then what nothing reads
//! goes backwards, with the code behind it, and so does work that a vertex can do for its pixels. The
//! inputs of the first stage and the outputs of the last are the application's, and stay.

pub mod backward;
pub mod forward;
pub mod interfaces;
pub mod move_up;

use lunargoo_lang::Diagnostic;

/// An error, and the place in the program of the stage that it is about.
pub type Result<T> = std::result::Result<T, (usize, Diagnostic)>;
