#version 100
// A return from a loop in a function, where WebGL 1 allows only counted for loops.
precision mediump float;
uniform sampler2D heights;
varying vec2 uv;

float march(vec2 from)
{
    for (int i = 0; i < 100; i++) {
        if (from.x + float(i) * 0.03 > 1.0)
            return float(i);
    }
    return -1.0;
}

void main()
{
    gl_FragColor = texture2D(heights, uv) * march(uv);
}
