#version 330
// The derivative and the lookup are used only in a branch, and must still run before it.
uniform sampler2D image;
in vec2 uv;
out vec4 colour;

void main()
{
    float slope = dFdx(uv.x * uv.y);
    vec4 texel = texture(image, uv);
    colour = vec4(0.0);
    if (uv.x > 0.5) {
        if (texel.a < 0.1)
            discard;
        colour = texel * slope;
    }
}
