#version 400
// Subroutines are refused, since glslang does not parse them.
subroutine vec4 Shade();
subroutine(Shade) vec4 red() { return vec4(1.0, 0.0, 0.0, 1.0); }
subroutine uniform Shade shade;
out vec4 colour;

void main()
{
    colour = shade();
}
