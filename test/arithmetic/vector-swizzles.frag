#version 330
// Swizzles on both sides of an assignment, and a component chosen at run time.
in vec4 p;
out vec4 result;

void main()
{
    vec4 v = p;
    v.zx = v.xz;
    v.yw += v.wzyx.yz;
    v[int(gl_FragCoord.x) & 3] = 0.5;
    result = v;
}
