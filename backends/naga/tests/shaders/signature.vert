// options: --target hlsl
// The position comes first, a gap is filled, and two components share a location.
#version 450
layout(location = 0) in mat2 turn;
layout(location = 1, component = 0) out vec2 uv;
layout(location = 1, component = 3) out float fade;
out float gl_ClipDistance[1];

void main() {
    uv = turn * vec2(gl_VertexID, gl_InstanceID);
    fade = 0.5;
    gl_ClipDistance[0] = uv.x;
    gl_Position = vec4(uv, 0.0, 1.0);
}
