// options: --target 300es
#version 450
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_samplerless_texture_functions : require
layout(constant_id = 3) const float CUTOFF = 0.5;
layout(constant_id = 4) const int TAPS = 2;
layout(set = 0, binding = 1) uniform UBO { vec4 weights[TAPS]; layout(offset = 100) float gamma; } ubo;
layout(set = 0, binding = 2) uniform texture2D layers[2];
layout(set = 0, binding = 3) uniform texture2D depths;
layout(set = 1, binding = 1) uniform sampler linear;
layout(set = 1, binding = 2) uniform samplerShadow compared;
layout(input_attachment_index = 1, set = 0, binding = 4) uniform subpassInput below;
layout(push_constant) uniform Push { layout(offset = 16) mediump vec4 colour; } push;
layout(location = 2) in vec2 inUV;
layout(location = 0) in Surface { vec4 shade; flat int which; };
layout(location = 0) out vec4 result;

vec4 read(texture2D map, sampler how, vec2 place) { return texture(sampler2D(map, how), place); }

void main() {
    vec4 sum = texture(sampler2D(layers[nonuniformEXT(which)], linear), inUV);
    for (int i = 0; i < TAPS; i++) sum += ubo.weights[i] * read(layers[1], linear, inUV + float(i));
    if (sum.a < CUTOFF) discard;
    sum *= texture(sampler2DShadow(depths, compared), vec3(inUV, 0.5)) + texelFetch(depths, ivec2(1), 0).r;
    result = sum * shade * push.colour * ubo.gamma + subpassLoad(below);
}
