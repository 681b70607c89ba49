// options: --scalarize
#version 310 es
precision mediump float;
uniform highp mat3 frame;
uniform mat2 twist;
uniform int steps;
in highp vec3 normal;
in vec2 uv;
layout(location = 0) out vec4 colour;
layout(location = 1) out highp vec4 place;
layout(location = 2) out highp uvec2 bits;

void main() {
    vec2 p = uv, whole;
    for (int i = 0; i < (steps & 3); i++) p = (twist * p).yx + 0.25;
    highp vec3 n = normalize(frame * normal);
    place = vec4(refract(n, cross(n, frame[0]), 0.5) + reflect(normal, n) * inverse(frame), distance(n, normal));
    vec2 chosen = vec2(p.x, any(lessThan(p, uv)) ? 0.3 : 0.7) * 0.1;
    colour = vec4(modf(p * 3.0, whole) + whole, chosen);
    highp uvec2 carry;
    bits = uaddCarry(uvec2(uint(steps), 3u), uvec2(0xFFFFFFF0u), carry) / 3u + carry + uint(twist == mat2(1.0));
}
