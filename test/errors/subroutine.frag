#version 400
// A subroutine must name a type that has been declared.
subroutine vec4 Shade();
subroutine(Shadow) vec4 red() { return vec4(1.0, 0.0, 0.0, 1.0); }
subroutine uniform Shade shade;
out vec4 colour;

void main()
{
    colour = shade();
}
