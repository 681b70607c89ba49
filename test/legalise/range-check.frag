#version 110
// LLVM makes one unsigned comparison of a range check, and GLSL 1.10 has no unsigned type.
void main()
{
    int x = int(gl_FragCoord.x) - 8;
    gl_FragColor = vec4(x >= 3 && x <= 11, x < 0 || x > 5, x == 4 || x == 6, 1.0);
}
