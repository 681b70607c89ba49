#version 330
// naga's HLSL splits a struct's matrix of two rows into vectors, and then loses what is stored in a part of it.
struct Frame { mat2 turn; float gain; };
in vec4 v;
out vec4 colour;
void main() {
    int i = int(gl_FragCoord.x) & 1, j = int(gl_FragCoord.y) & 1;
    Frame frames[2] = Frame[](Frame(mat2(v), 1.0), Frame(mat2(v.wzyx), 2.0));
    frames[j].turn[i] = vec2(5.0, 6.0);
    frames[i].turn[j][i] = 7.0;
    colour = vec4(frames[0].turn * v.xy, frames[1].turn[j] * frames[i].gain);
}
