#version 320 es
// Mesa takes only one blend equation in each layout qualifier.
precision mediump float;
layout(blend_support_multiply) out;
layout(blend_support_screen) out;
in vec4 paint;
out vec4 colour;

void main()
{
    colour = paint * paint.a;
}
