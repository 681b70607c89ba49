#version 400
// Even fast mode leaves the arithmetic behind a precise output as it is written.
// options: --float fast
in vec3 p;
precise out float error;
out float loose;

void main()
{
    error = (p.x + p.y) - p.x;
    loose = (p.z + p.y) - p.z;
}
