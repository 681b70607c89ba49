//! What is taken, and what is refused.

mod dialects;
mod encodings;
mod errors;
mod front_end;
mod host;
mod hostile;
mod includes;
mod open_macros;
mod vulkan;
