//! The GL drivers that shaders are run on.
