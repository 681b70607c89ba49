#version 330
// A chain of tests stays a chain, with the expensive arms under their conditions.
uniform sampler2D near, far;
in vec3 p;
out vec4 colour;

void main()
{
    if (p.z < 0.2)
        colour = textureLod(near, p.xy, 0.0);
    else if (p.z < 0.7)
        colour = textureLod(far, p.xy, 1.0);
    else
        colour = vec4(p, 1.0);
}
