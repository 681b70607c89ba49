#version 460
// A query is state: equal questions have other answers after each step, and a step whose result is unused still runs.
#extension GL_EXT_ray_query : require
layout(local_size_x = 8, local_size_y = 8) in;
layout(set = 0, binding = 0) uniform accelerationStructureEXT world;
layout(set = 0, binding = 1) buffer Data { vec4 data[]; };

bool has_hit(rayQueryEXT query) {
    return rayQueryGetIntersectionTypeEXT(query, true) != gl_RayQueryCommittedIntersectionNoneEXT;
}

void measure(rayQueryEXT query, out float far) {
    far = has_hit(query) ? rayQueryGetIntersectionTEXT(query, true) : 0.0;
    if (has_hit(query)) far += rayQueryGetIntersectionObjectToWorldEXT(query, true)[3].z;
}

float nearest(accelerationStructureEXT scene, vec3 origin) {
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, gl_RayFlagsOpaqueEXT, 1u, origin, 0.0, vec3(0.0, 0.0, 1.0), 9.0);
    uint before = rayQueryGetIntersectionTypeEXT(query, true);
    rayQueryProceedEXT(query);
    uint after = rayQueryGetIntersectionTypeEXT(query, true);
    return after == before ? -1.0 : rayQueryGetIntersectionTEXT(query, true);
}

void main() {
    vec3 origin = vec3(vec2(gl_LocalInvocationID.xy) / 4.0 - 0.9, 0.0);
    rayQueryEXT query;
    rayQueryInitializeEXT(query, world, gl_RayFlagsNoneEXT, 255u, origin, 0.0, vec3(0.0, 0.0, 1.0), 9.0);
    float sum = 0.0;
    while (rayQueryProceedEXT(query)) {
        if (rayQueryGetIntersectionTypeEXT(query, false) == gl_RayQueryCandidateIntersectionAABBEXT) {
            if (origin.x > 0.0) rayQueryGenerateIntersectionEXT(query, 0.75);
        } else if (rayQueryGetIntersectionBarycentricsEXT(query, false).x < 0.5) {
            rayQueryConfirmIntersectionEXT(query);
        }
        sum += float(rayQueryGetIntersectionPrimitiveIndexEXT(query, false) + 1);
    }
    float far;
    measure(query, far);
    data[gl_LocalInvocationIndex] = vec4(sum, far, nearest(world, origin), nearest(world, origin.yxz));
}
