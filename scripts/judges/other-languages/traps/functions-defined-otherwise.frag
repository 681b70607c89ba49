#version 330
in vec4 v, w;
layout(location = 0) out vec4 a;
layout(location = 1) out vec4 b;
layout(location = 2) out vec4 c;
layout(location = 3) out vec4 d;
void main() {
    a = vec4(atan(v.x, w.x), atan(v.y), step(0.3, w.zw)) + mix(v, w, lessThan(v, w)) + mix(v, w, 0.25);
    b = vec4(refract(normalize(v.xyz), normalize(w.xyz), 0.7), reflect(v.x, sign(w.x)));
    c = vec4(faceforward(v.x, w.x, w.y), distance(v.x, w.x), normalize(v.y), refract(v.z, 1.0, 0.2));
    c += clamp(v, 0.2, 0.6);
    d = vec4(asinh(v.x), acosh(1.5 + abs(v.y)), atanh(fract(v.z) * 0.5), degrees(v.w)) + smoothstep(0.1, 0.9, w);
    d.xy += vec2(any(equal(ivec4(v), ivec4(w))), ivec2(v) == ivec2(w)) + vec2(not(greaterThan(v.xy, w.xy)));
}
