//! The interface for other people's back ends.
