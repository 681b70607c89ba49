#version 450
// Modules with no names, translated apart, see one descriptor in different ways, and declare structs in other orders.
// options: --target 300es
// calls: apart
// input: -V -g0
// judges: mesa
struct Bone { mat4 pose; };
struct Light { vec4 place; };
layout(binding = 0) uniform Frame { vec4 shift; } frame;
layout(binding = 1) uniform Rig { Bone bone; } rig;
layout(binding = 2) uniform Lit { Light light; } lit;
layout(binding = 3) uniform sampler2D depths;
layout(push_constant) uniform Push { vec4 first; Light light; } push;
void main() { gl_Position = rig.bone.pose * frame.shift + lit.light.place + push.light.place + texture(depths, push.first.xy); }
