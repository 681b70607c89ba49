#version 430
layout(std430, binding = 0) buffer Marks { uint count; uint marks[1024]; };
layout(r32f, binding = 1) writeonly uniform image2D trail;
uniform int limit;
out vec4 colour;
float climb(float x) {
    for (;;) { if (x < 0.0) discard; x -= 3.0; if (x < 1.0 && x >= 0.0) return x; }
}
void main() {
    ivec2 at = ivec2(gl_FragCoord.xy);
    marks[at.x + 32 * at.y] = 5u;
    float height = 0.0;
    while (height < 0.2 + float(limit)) height += climb(gl_FragCoord.x) + climb(gl_FragCoord.x + 3.0);
    marks[at.x + 32 * at.y] = 6u;
    atomicAdd(count, 1u);
    imageStore(trail, at, vec4(height));
    colour = vec4(height, dFdx(gl_FragCoord.x), at);
}
