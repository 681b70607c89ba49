#version 330
// An index with a side effect is evaluated once, and a global keeps its value between calls.
in vec2 p;
out vec3 result;
int calls = 0;

int next() { return calls++; }

void main()
{
    vec2 v = p;
    v[next()] += 1.0;
    v[next()] *= 3.0;
    result = vec3(v, calls);
}
