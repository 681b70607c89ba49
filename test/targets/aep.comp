#version 430
// options: --target 310es-aep
layout(local_size_x = 4, local_size_y = 4) in;
layout(rgba8, binding = 0) uniform image2D source;
layout(rgba32f, binding = 1) uniform image2D result;
layout(std430, binding = 0) buffer Sums { float sums[]; };
void main() {
    ivec2 place = ivec2(gl_GlobalInvocationID);
    vec4 texel = imageLoad(source, place) * imageSize(result).x;
    imageStore(result, place, texel);
    sums[place.y * 4 + place.x] = texel.x + gl_LocalInvocationIndex;
}
