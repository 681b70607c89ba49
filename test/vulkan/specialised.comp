#version 450
layout(local_size_x_id = 0, local_size_x = 8, local_size_y = 2) in;
layout(constant_id = 1) const int TAPS = 3;
layout(constant_id = 2) const bool IS_SQUARED = false;
layout(constant_id = 3) const float GAIN = 1.5;
layout(constant_id = 4) const uint UNUSED = 7u;
const int WIDTH = TAPS * 2 + 1;
const ivec2 STEP = ivec2(TAPS, -1);
const vec2 GAINS = vec2(GAIN, 2.0);

layout(set = 0, binding = 0) uniform Kernel { float weights[TAPS]; float bias; };
layout(set = 0, binding = 1) buffer Values { float values[]; };
layout(set = 0, binding = 2) uniform sampler2D image;
shared float tile[gl_WorkGroupSize.x * gl_WorkGroupSize.y];

void fill(out float row[WIDTH], float seed) {
    for (int i = 0; i < row.length(); i++) {
        row[i] = seed + float(i);
    }
}

float sum(float row[WIDTH]) {
    row[0] *= 2.0;
    float total = 0.0;
    for (int i = 0; i < WIDTH; i++) {
        total += row[i];
    }
    return total;
}

void main() {
    tile[gl_LocalInvocationIndex] = values[gl_GlobalInvocationID.x];
    barrier();
    float row[WIDTH];
    fill(row, tile[gl_WorkGroupSize.x - 1u]);
    float total = sum(row) + bias;
    for (int i = 0; i < 4; i++) {
        if (i < TAPS) {
            total += weights[i];
        }
    }
    total += textureLodOffset(image, vec2(0.5), 0.0, STEP + 1).x + textureLodOffset(image, vec2(0.0), 0.0, STEP + 1).y;
    values[gl_GlobalInvocationID.x] = (IS_SQUARED ? total * total : total) * GAINS.x;
}
