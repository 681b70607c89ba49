#version 330
// The right side of && and || has its side effect only when it is reached.
in vec3 p;
out vec2 result;

void main()
{
    float count = 0.0;
    bool hit = (p.x > 0.5 && (count += 1.0) > p.y) || (count += 2.0) * p.z > 1.0;
    result = vec2(count, hit);
}
