#version 330
// GLSL's mod has the divisor's sign, where % and fmod have the dividend's.
uniform int bias;
in vec4 v;
layout(location = 0) out vec4 real;
layout(location = 1) out ivec4 whole;
layout(location = 2) out vec4 rounded;
void main() {
    vec2 cell = floor(gl_FragCoord.xy) - 16.0;
    real = vec4(mod(cell + 0.25, vec2(3.0, -5.0)), mod(cell * 0.5 + 0.125, -2.0));
    ivec2 n = ivec2(cell) + bias;
    whole = ivec4(n / ivec2(3, -4), abs(n.x) % (bias + 2), (n.y - n.y / 5 * 5) * sign(n.x));
    rounded = vec4(roundEven(cell.x * 0.5), trunc(cell.y * 0.3), fract(cell.x * 0.25), sign(cell.y));
    rounded.w += 2 * int(cell.x * 0.7);
}
