#version 300 es
// A sheet of water. docs/cheaper.md takes it and water.frag through each step.

uniform mat4 projection;
uniform mat4 view;
uniform mat4 model;
uniform vec3 eye;

in vec3 position;
in vec4 paint;

out vec2 place;
out vec4 shore;
out float haze;

void main()
{
    vec4 world = model * vec4(position, 1.0);
    place = world.xz;
    shore = paint;
    haze = clamp(distance(world.xyz, eye) / 200.0, 0.0, 1.0);
    gl_Position = projection * view * world;
}
