// The core profile keeps the old names of the look-ups until 4.20.
#version 330 core
uniform sampler2D image;
uniform samplerCube sky;
uniform sampler2DShadow depths;
in vec3 place;
out vec4 colour;

void main()
{
    colour = texture2D(image, place.xy) + texture2DProj(image, place, 1.0) + textureCube(sky, place);
    colour *= texture2DLod(image, place.yz, 2.0) * shadow2D(depths, place).x;
}
