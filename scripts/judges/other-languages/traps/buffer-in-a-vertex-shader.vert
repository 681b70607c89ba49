#version 430
// It does not say `readonly`, and WebGPU lets a vertex shader have no other kind.
layout(std430, binding = 0) buffer Bones { mat3x4 bones[4]; vec3 offsets[]; };
layout(location = 3) in vec3 point;
layout(location = 7) in uvec2 joints;
layout(location = 2) out vec2 size;
void main() {
    size = vec2(offsets.length(), point.x);
    gl_Position = bones[joints.y] * (point + offsets[gl_VertexID]);
}
