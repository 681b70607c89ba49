#version 330
// Arguments are copied in and out, where WGSL's pointers would alias.
in vec4 v;
out vec4 colour;
vec2 total;
void both(inout vec2 x, inout vec2 y) { x += y; y *= x; }
void global(inout vec2 x) { x += 1.0; colour.w += total.x; x *= 2.0; }
float split(float x, out float rest, out vec2 pair[2]) {
    rest = x * 0.5;
    pair = vec2[](vec2(x), vec2(rest, 1.0));
    x += 1.0;
    return x;
}
void main() {
    colour = v;
    total = v.zw;
    both(colour.zx, total);
    global(total);
    vec2 pair[2];
    int i = int(gl_FragCoord.x) & 1;
    float sum = split(v.x, colour[i], pair);
    colour.zw += pair[i] + sum + total;
}
