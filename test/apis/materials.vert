// options: --target 300es
#version 450
layout(set = 0, binding = 0) uniform UBO { mat4 projection; mat4 view; } ubo;
layout(set = 1, binding = 0) uniform Object { vec4 offsets[4]; };
layout(push_constant) uniform Push { vec4 colour; layout(offset = 32) float scale; } push;
layout(location = 0) in vec3 inPosition;
layout(location = 1) in vec2 inUV;
layout(location = 2) out vec2 outUV;
layout(location = 0) out Shading { vec4 tint; int layer; } shading;

void main() {
    outUV = inUV * push.scale;
    shading.tint = push.colour;
    shading.layer = gl_VertexIndex & 1;
    gl_Position = ubo.projection * ubo.view * (vec4(inPosition, 1.0) + offsets[gl_InstanceIndex & 3]);
}
