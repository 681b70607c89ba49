#version 460
// The fragment stage that follows quads.mesh.
#extension GL_EXT_mesh_shader : require
layout(location = 0) in vec4 tint;
layout(location = 1) perprimitiveEXT in float shade;
layout(location = 2) in Extra { vec2 place; } extra;
layout(location = 0) out vec4 colour;
void main() { colour = tint * shade + vec4(extra.place, gl_PrimitiveID, 0.0); }
