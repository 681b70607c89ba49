#version 310 es
#extension GL_EXT_multiview : require
layout(constant_id = 0) const mediump int VIEWS = 2;
layout(set = 0, binding = 0) uniform Camera { mat4 matrices[VIEWS]; };
layout(set = 0, binding = 1) uniform mediump texture2D heights;
layout(set = 0, binding = 2) uniform mediump sampler nearest;
layout(location = 0) in vec4 position;
layout(location = 0) out mediump float height;

void main() {
    height = textureLod(sampler2D(heights, nearest), position.xz, 0.0).x * 0.5;
    gl_Position = matrices[gl_ViewIndex] * position + float(gl_InstanceIndex + gl_VertexIndex);
}
