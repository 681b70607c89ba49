#version 100
// LLVM finds min, max and abs of integers, which ES 1.00 lacks.
precision highp float;
precision highp int;

void main()
{
    int a = int(gl_FragCoord.x) - 9, b = int(gl_FragCoord.y) - 20;
    gl_FragColor = vec4(a < b ? a : b, a > b ? a : b, a < 0 ? -a : a, 1.0);
}
