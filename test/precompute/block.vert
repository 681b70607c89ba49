// options: --precompute
#version 450
layout(set = 0, binding = 0) uniform Camera { mat4 projection, view; } camera;
layout(push_constant) uniform Draw { mat4 model; float size; };
layout(constant_id = 0) const float ZOOM = 1.0;
layout(location = 0) in vec4 position;
layout(location = 0) out vec2 scales;

void main() {
    gl_Position = camera.projection * camera.view * model * position;
    scales = vec2(exp2(size), exp2(size * ZOOM)) * position.xy;
}
