#version 330
// LLVM's integers have no sign, so each shift, division, comparison and conversion must get it back.
out ivec4 result;

void main()
{
    int i = int(gl_FragCoord.x) - 16;
    uint u = uint(i);
    result = ivec4(i >> 2, u >> 2, i / 3 + int(u / 5u), int(u < 7u) + int(float(u) > float(i)));
}
