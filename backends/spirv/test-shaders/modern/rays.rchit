#version 460
// The payload that came in is passed on. Several built-ins are one in SPIR-V.
#extension GL_EXT_ray_tracing : require
layout(set = 0, binding = 0) uniform accelerationStructureEXT world;
struct Payload { vec3 colour; int steps; };
layout(location = 0) rayPayloadInEXT Payload payload;
hitAttributeEXT vec2 where;

void main() {
    vec3 point = gl_ObjectToWorldEXT * vec4(gl_ObjectRayOriginEXT, 1.0) + vec4(where, 0.0, 1.0) * gl_ObjectToWorld3x4EXT;
    payload.steps += gl_InstanceID + gl_PrimitiveID + gl_InstanceCustomIndexEXT + gl_GeometryIndexEXT + int(gl_HitKindEXT);
    payload.colour += point * gl_HitTEXT;
    traceRayEXT(world, gl_IncomingRayFlagsEXT, 0u, 0u, 0u, 0u, point, gl_RayTminEXT, gl_WorldRayDirectionEXT, gl_RayTmaxEXT, 0);
    payload.colour *= 0.5;
}
