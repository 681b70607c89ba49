#version 330
// Built-in functions fold once their arguments are known, though these are no constant expressions.
in float x;
out vec4 result;

void main()
{
    vec3 side = vec3(3.0, 0.0, 4.0);
    float two = 2.0;
    int bits = 12;
    result = vec4(length(side), pow(two, 3.0), clamp(two, 0.0, 1.0), bits >> 2) * x;
}
