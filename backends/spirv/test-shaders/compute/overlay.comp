#version 450
#extension GL_EXT_shared_memory_block : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
// All these blocks are the same bytes.
layout(local_size_x = 1) in;
layout(set = 0, binding = 1) buffer Data { uint numbers[]; };
shared Words { uint words[8]; };
shared Floats { float first; layout(offset = 16) vec4 rest; } floats;
shared Bytes { uint8_t bytes[32]; };

void main() {
    words[0] = 1u;
    floats.first = 2.0;
    numbers[0] = words[0];
    words[0] = 3u;
    words[5] = numbers[1];
    uint before = words[5];
    bytes[20] = uint8_t(9);
    numbers[2] = before + words[5];
    numbers[3] = floatBitsToUint(floats.rest.y);
}
