#version 410
in vec2 corners[2];
in ivec3 joints;
in uint flags;
out float weights[3];
out Surface { vec2 uv; flat ivec2 kind; mat2 turn; } surface;
out float gl_ClipDistance[2];
invariant gl_Position;
void main() {
    weights = float[](1.0, corners[1].x, corners[0].y);
    weights[gl_VertexID % 3] += weights[0];
    surface.uv = corners[gl_InstanceID];
    surface.kind = joints.zx + int(flags) + gl_VertexID;
    surface.turn = mat2(corners[1], corners[0]);
    gl_ClipDistance[0] = corners[0].x;
    gl_ClipDistance[1] = -corners[1].y;
    gl_Position = vec4(corners[0], corners[1]);
    if (flags == 1u) return;
    gl_Position.yz += gl_Position.zy;
}
