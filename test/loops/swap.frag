#version 330
// Two loop variables that read each other need a temporary.
in vec2 p;
out vec2 result;

void main()
{
    float a = p.x, b = p.y;
    for (int i = int(gl_FragCoord.x); i > 0; --i) {
        float old = a;
        a = b;
        b = old;
    }
    result = vec2(a, b);
}
