#version 140
// A loop without a condition, whose two exits give different values.
in vec2 c;
out float result;

void main()
{
    float z = c.x;
    int steps = 0;
    while (true) {
        z = z * 0.9 + abs(c.y);
        if (z > 3.0) {
            result = float(steps);
            break;
        }
        if (++steps > int(gl_FragCoord.x)) {
            result = -z;
            break;
        }
    }
}
