#version 300 es
// Cases fall through, also into and out of a default in the middle.
precision highp float;
in float x;
out float result;

void main()
{
    float v = x;
    switch (int(gl_FragCoord.x) % 6) {
    case 0: v = sin(v);
    case 1: v *= 3.0; break;
    default: v = cos(v);
    case 4:
    case 5: v += 2.0;
    }
    result = v;
}
