#version 460
// The last store to a payload is never dead.
#extension GL_EXT_ray_tracing : require
struct Payload { vec3 colour; int steps; };
layout(location = 0) rayPayloadInEXT Payload payload;

void main() {
    payload.colour += gl_WorldRayDirectionEXT;
    payload.steps++;
}
