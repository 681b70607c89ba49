#version 430
layout(local_size_x = 4, local_size_y = 4) in;
layout(rgba16f, binding = 0) readonly uniform image2D source;
layout(rgba8, binding = 1) writeonly uniform image2D bytes;
layout(r32f, binding = 2) uniform image3D volume;
layout(rgba32i, binding = 3) writeonly uniform iimage2DArray layers;
void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    vec4 texel = imageLoad(source, at.yx);
    imageStore(bytes, at, vec4(at, at.yx + 3) * 17.0 / 255.0);
    ivec3 deep = ivec3(at.x, at.y & 3, at.y >> 2);
    // A format with one channel reads as (r, 0, 0, 1).
    imageStore(volume, deep, vec4(dot(imageLoad(volume, deep), vec4(1.0, 2.0, 3.0, 4.0)) + texel.g));
    imageStore(layers, deep, ivec4(imageSize(layers), imageSize(source).x - at.x));
}
