#version 300 es
// Comparisons by component, and selection by a vector of booleans.
precision highp float;
in vec3 a, b;
out vec4 result;

void main()
{
    bvec3 below = lessThan(a, b);
    result = vec4(mix(a, b * 2.0, below), any(below) ^^ all(not(below).xy));
}
