#version 320 es
// A blend equation and early tests survive.
precision mediump float;
layout(early_fragment_tests) in;
layout(blend_support_multiply) out;
in vec4 paint;
out vec4 colour;

void main()
{
    colour = paint * paint.a;
}
