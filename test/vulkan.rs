//! Vulkan GLSL through the round trip.
