#version 330
// A return leaves two loops at once, which one break cannot.
in float x;
out vec2 result;

vec2 search(int n)
{
    for (int i = 0; i < n; ++i)
        for (int j = 0; j < i; ++j)
            if (float(i * j) * x > 9.0)
                return vec2(i, j);
    return vec2(-1.0);
}

void main()
{
    result = search(int(gl_FragCoord.x));
}
