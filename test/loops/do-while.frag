#version 300 es
// A continue in a do-while loop still tests the condition.
precision highp float;
in float x;
out float result;

void main()
{
    int i = int(gl_FragCoord.y);
    float sum = x;
    do {
        if ((i & 1) == 0)
            continue;
        sum = sum * 0.5 + float(i);
    } while (--i > 0);
    result = sum;
}
