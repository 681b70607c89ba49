//! What each optimisation does, and what it must leave.
