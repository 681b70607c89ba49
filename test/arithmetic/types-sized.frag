#version 450
// Integers of 64 and 16 bits, and half floats.
#extension GL_EXT_shader_explicit_arithmetic_types : require
in vec2 p;
out vec2 result;

void main()
{
    uint64_t wide = uint64_t(gl_FragCoord.x) * 0x100000001ul;
    int16_t narrow = int16_t(gl_FragCoord.y) * 3s;
    result = vec2(float(wide >> 20), float16_t(p.y) * 0.5hf + float16_t(narrow));
}
