#version 330
// Inside a switch, break leaves the switch and continue goes on with the loop.
in float x;
out float result;

void main()
{
    float v = x;
    for (int i = 0; i < int(gl_FragCoord.x); ++i) {
        switch (i & 3) {
        case 0: continue;
        case 1: v += 1.0; break;
        case 2: if (v > 5.0) break; v *= 1.5;
        }
        v -= 0.25;
    }
    result = v;
}
