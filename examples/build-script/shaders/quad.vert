#version 300 es
in vec2 corner;
out vec2 uv;

vec2 to_clip(vec2 point) { return point * 2.0 - 1.0; }

void main() {
    uv = corner;
    gl_Position = vec4(to_clip(corner), 0.0, 1.0);
}
