#version 440
// Locations, components, interpolation and the blend index survive, also on an input that is unused.
layout(location = 0) noperspective in vec2 screen;
layout(location = 1) flat in int material;
layout(location = 2) centroid in vec3 normal;
layout(location = 3, component = 1) in float unused;
layout(location = 0, index = 0) out vec4 colour;

void main()
{
    colour = vec4(normal * float(material), screen.x);
}
