#version 330
// A local array that is written and read at run-time indices stays an array.
in vec3 p;
out float result;

void main()
{
    float cells[3] = float[](p.x, p.y, p.z);
    cells[int(gl_FragCoord.x) % 3] += 1.0;
    result = cells[int(gl_FragCoord.y) % 3];
}
