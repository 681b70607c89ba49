#version 330
// A value that is written twice is computed once, and one that nothing uses is dropped.
uniform sampler2D image;
in vec3 n;
out vec4 colour;

void main()
{
    vec4 unused = texture(image, n.yz);
    colour = vec4(normalize(n) * texture(image, n.xy).x, normalize(n).z + texture(image, n.xy).y);
}
