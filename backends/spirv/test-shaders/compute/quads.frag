#version 450
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_EXT_shader_quad_control : require
#extension GL_EXT_maximal_reconvergence : require
layout(full_quads) in;
layout(quad_derivatives) in;
layout(set = 0, binding = 0) uniform sampler2D map;
layout(location = 0) in vec2 place;
layout(location = 0) out vec4 colour;

void main() [[maximally_reconverges]] {
    bool all_inside = subgroupQuadAll(place.x < 1.0);
    colour = vec4(0.0);
    if (subgroupQuadAny(place.y > 0.5)) {
        colour = texture(map, place);
        if (place.x > place.y) colour.a = float(all_inside) + float(subgroupQuadAll(place.x < 1.0));
    }
}
