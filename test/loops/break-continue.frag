#version 300 es
// A break and a continue at each of two depths.
precision highp float;
in float x;
out float result;

void main()
{
    float sum = 0.0;
    for (int i = 0; i < int(gl_FragCoord.x); ++i) {
        if (i == 3)
            continue;
        for (int j = 0; j < int(gl_FragCoord.y); ++j) {
            if (j > i)
                break;
            if ((i + j) % 3 == 0)
                continue;
            sum += x;
        }
        if (i * i > 200)
            break;
        sum *= 0.5;
    }
    result = sum;
}
