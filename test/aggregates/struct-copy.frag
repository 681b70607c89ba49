#version 330
// A copy of a struct keeps its values when the original changes, and == compares every member.
struct Ray { vec2 origin; float reach; };
uniform Ray rays[2];
in vec2 p;
out vec4 result;

void main()
{
    Ray ray = rays[int(gl_FragCoord.x) & 1];
    Ray before = ray;
    if (p.x > 0.5)
        ray.origin += p;
    result = vec4(ray.origin, before.origin.x, ray == before);
}
