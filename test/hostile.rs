//! Bad and outsized input, under caps on time and memory.
