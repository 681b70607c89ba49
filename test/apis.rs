//! Translation between OpenGL and Vulkan.
