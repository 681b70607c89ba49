#version 400
// Offsets and the gather component must come out as constant expressions.
uniform sampler2D image;
uniform sampler2DShadow shadow;
in vec3 p;
out vec4 colour;

void main()
{
    colour = textureOffset(image, p.xy, ivec2(1, -2)) + textureGather(image, p.xy, 2);
    colour += textureGrad(image, p.yx, vec2(0.1, 0.0), vec2(0.0, 0.1)) * texture(shadow, p);
    colour += texelFetch(image, textureSize(image, 1) / 2, 1);
}
