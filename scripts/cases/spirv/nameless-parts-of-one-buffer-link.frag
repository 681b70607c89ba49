#version 450
// See the .vert of this name.
struct Light { vec4 place; };
layout(binding = 0) uniform Frame { layout(offset = 16) vec3 tint; float fade; } frame;
layout(binding = 2) uniform Lit { Light light; } lit;
layout(binding = 3) uniform sampler2DShadow depths;
layout(push_constant) uniform Push { float first; layout(offset = 16) Light light; } push;
layout(location = 0) out vec4 colour;
void main() { colour = lit.light.place * push.first + push.light.place * texture(depths, frame.tint); }
