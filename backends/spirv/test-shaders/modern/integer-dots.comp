#version 450
// Each pair of signs, packed and not, with and without a sum.
#extension GL_EXT_integer_dot_product : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 8, local_size_y = 8) in;
layout(set = 0, binding = 1) buffer Data { ivec4 data[]; };

void main() {
    ivec4 s = data[gl_LocalInvocationIndex] * 77773;
    uvec4 u = uvec4(s.wzyx);
    data[gl_LocalInvocationIndex] = ivec4(
        dotPacked4x8EXT(s.x, s.y) + dotPacked4x8EXT(u.x, s.y) * 3 + int(dotPacked4x8EXT(u.x, u.y)) * 5,
        dotPacked4x8AccSatEXT(s.x, u.y, s.z) ^ int(dotPacked4x8AccSatEXT(u.x, u.y, u.z)),
        dotEXT(i8vec4(s), u8vec4(u)) + dotAccSatEXT(u16vec2(u), i16vec2(s), 7),
        dotEXT(s.xyz, s.yzw) + int(dotEXT(u, u)));
}
