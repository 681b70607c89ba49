#version 450
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_samplerless_texture_functions : require
layout(set = 0, binding = 0) uniform texture2D albedo[];
layout(set = 0, binding = 1) uniform sampler linear;
layout(set = 0, binding = 2) uniform samplerShadow compare;
layout(set = 1, binding = 0) uniform mediump sampler2D decals[8];
layout(set = 1, binding = 1) readonly buffer Material { vec4 tint; } materials[];
layout(set = 2, binding = 0, input_attachment_index = 1) uniform subpassInput below;
layout(push_constant) uniform Push { layout(offset = 16) float depth; mediump vec2 shift; } push;
layout(location = 0) in mediump vec2 uv;
layout(location = 1) flat in int material;
layout(location = 0) out mediump vec4 colour;

vec4 fetch(texture2D image, sampler state, vec2 at) {
    return texture(sampler2D(image, state), at);
}

void main() {
    nonuniformEXT int next = material + 1;
    vec4 base = fetch(albedo[next], linear, uv) * materials[next].tint;
    base += texture(nonuniformEXT(sampler2D(albedo[material], linear)), uv);
    base *= texture(sampler2DShadow(albedo[0], compare), vec3(uv, push.depth));
    base += texelFetch(albedo[nonuniformEXT(material)], ivec2(gl_FragCoord.xy), 0);
    colour = base + texture(decals[nonuniformEXT(material & 7)], uv + push.shift) * 0.5 + subpassLoad(below);
}
