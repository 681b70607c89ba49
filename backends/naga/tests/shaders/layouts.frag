// options: --target wgsl
// Each member is at the offset that std140 gives it, though WGSL would put few of them there.
#version 450
struct Light { vec2 place; bool is_on; };
layout(std140, binding = 0) uniform Scene {
    float weights[2];                   // 0
    mat2 turn;                          // 32
    Light light;                        // 64
    layout(row_major) mat3x2 shear;     // 80
    layout(offset = 160) int which;
};
layout(location = 0) in vec3 uv;
layout(location = 0) out vec3 colour;

void main() {
    if (light.is_on) colour = vec3(turn * light.place + shear[which], weights[which]) * smoothstep(1.0, 0.0, uv);
    else colour = vec3(which / 0, which << 33, 1.0 / 0.0);
}
