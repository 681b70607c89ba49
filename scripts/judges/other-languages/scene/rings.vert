#version 330
// Two linked rings. Each instance has 24 by 12 quads, less a gap through which its back faces show.
uniform vec3 tilt;
uniform mat2 shear;
in float roughness;
out vec3 normal;
out vec2 uv;
flat out int ring;

mat3 turn(float angle) {
    float s = sin(angle), c = cos(angle);
    return mat3(1.0, 0.0, 0.0, 0.0, c, s, 0.0, -s, c);
}

void main() {
    const ivec2 corners[6] = ivec2[](ivec2(0, 0), ivec2(1, 0), ivec2(1, 1), ivec2(0, 0), ivec2(1, 1), ivec2(0, 1));
    int quad = gl_VertexID / 6;
    uv = vec2(ivec2(quad / 12, quad % 12) + corners[gl_VertexID % 6]) / vec2(28.0, 12.0);
    vec2 angle = uv * 6.2831853;
    vec3 spoke = vec3(cos(angle.x), sin(angle.x), 0.0);
    vec3 outward = spoke * cos(angle.y) + vec3(0.0, 0.0, sin(angle.y));
    mat3 pose = turn(0.4 + 0.3 * tilt.x + 1.5 * float(gl_InstanceID));
    vec3 point = pose * (spoke + 0.33 * outward) + vec3(float(gl_InstanceID) - 0.5, 0.2, 0.0);
    point.xy += 0.1 * shear * point.xy;
    normal = pose * outward + 0.2 * roughness;
    ring = gl_InstanceID;
    // The depth spans both signs, so a range that is not converted clips the near half.
    gl_Position = vec4(2.0 * point.xy, -2.0 * point.z, 4.0 - point.z);
}
