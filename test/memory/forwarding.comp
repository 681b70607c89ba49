#version 430
// A load takes the value just stored.
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { vec2 pairs[16]; };

void main()
{
    uint id = gl_WorkGroupID.x + 2u * gl_WorkGroupID.y;
    pairs[id].x = 1.0;
    pairs[id].x = pairs[id].y * 2.0;
    pairs[id].y = pairs[id].x + 1.0;
}
