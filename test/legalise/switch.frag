#version 100
// LLVM makes a switch of a chain of equalities, and ES 1.00 has none.
precision highp float;
varying vec4 tint;

void main()
{
    int mode = int(gl_FragCoord.x) / 8;
    vec4 colour;
    if (mode == 0)
        colour = sin(tint);
    else if (mode == 1)
        colour = exp(tint);
    else if (mode == 3)
        discard;
    else
        colour = tint;
    gl_FragColor = colour * 0.5;
}
