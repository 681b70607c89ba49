#version 450
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_samplerless_texture_functions : require
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_debug_printf : require
// Vulkan's kinds of resource.
layout(constant_id = 0) const int STEP = 1;
layout(set = 1, binding = 0) uniform texture2D textures[];
layout(set = 1, binding = 1) uniform sampler plain;
layout(set = 1, binding = 2) uniform samplerShadow comparing;
layout(set = 2, binding = 0) uniform sampler2D combined[8];
layout(set = 2, binding = 1, r32ui) uniform uimage2D counts[4];
layout(set = 2, binding = 2, rgba8) uniform image2D bytes;
layout(set = 2, binding = 3, rgba32f) uniform image2D floats;
layout(set = 2, binding = 4) writeonly uniform image2DMS unformatted;
layout(set = 3, binding = 0) buffer Weights { float weights[]; } lists[];
layout(input_attachment_index = 0, set = 0, binding = 0) uniform subpassInput earlier;
layout(input_attachment_index = 1, set = 0, binding = 1) uniform isubpassInputMS samples;
layout(location = 0) in vec3 place;
layout(location = 1) flat in int which;
layout(location = 0) out vec4 colour;

vec4 corner(texture2D picture, sampler filtering) { return texture(sampler2D(picture, filtering), place.xy); }

void main() {
    colour = corner(textures[0], plain) + texture(nonuniformEXT(sampler2D(textures[which], plain)), place.xy);
    colour += textureOffset(combined[nonuniformEXT(which)], place.xy, ivec2(STEP, -STEP));
    colour.x += texture(sampler2DShadow(textures[1], comparing), place);
    colour += texelFetch(textures[2], textureSize(sampler2D(textures[3], plain), 0) / 2, 0);
    colour.y += float(imageAtomicAdd(counts[nonuniformEXT(which)], ivec2(place.xy), 1u));
    colour.z += lists[nonuniformEXT(which)].weights[lists[which].weights.length() - 1];
    colour += subpassLoad(earlier) + vec4(subpassLoad(samples, gl_SampleID));
    colour += imageLoad(bytes, ivec2(0)) + imageLoad(floats, ivec2(1));
    imageStore(unformatted, ivec2(place.xy), which, colour);
    if (colour.w < 0.0) demote;
    if (!helperInvocationEXT()) debugPrintfEXT("at %f", place.z);
}
