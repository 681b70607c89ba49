#version 330
// The driver lays this block out as it likes, so only the reflection says where its members are.
uniform Lights { float powers[3]; vec3 tint; mat2 turn; };
in vec2 uv;
out vec4 colour;
void main() {
    colour = vec4(tint * powers[int(gl_FragCoord.x) % 3], (turn * uv).y);
}
