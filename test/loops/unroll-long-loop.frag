#version 100
// A long loop stays a loop, in the form that WebGL 1 demands.
precision highp float;
varying float x;

void main()
{
    float v = x;
    for (int i = 0; i < 500; i++)
        v = 0.5 * cos(v) + x * float(i) * 0.001;
    gl_FragColor = vec4(v);
}
