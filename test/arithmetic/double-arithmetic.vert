#version 410
// Doubles keep their literals and conversions.
uniform dvec2 origin;
in vec2 position;
out vec2 offset;

void main()
{
    dvec2 far = dvec2(position) * 0.1lf + origin;
    offset = vec2(far / sqrt(dot(far, far) + 1.0lf));
}
