#version 330
// What does not change in a loop is computed before it.
in vec2 p;
out float result;

void main()
{
    float v = p.x;
    for (int i = 0; i < int(gl_FragCoord.x); ++i)
        v = abs(v - exp(p.y));
    result = v;
}
