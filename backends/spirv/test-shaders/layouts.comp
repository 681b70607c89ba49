#version 450
#extension GL_EXT_shader_16bit_storage : require
// One struct in three layouts and in a variable, with bools and matrices of both orders.
layout(local_size_x = 2) in;
struct Item { bool on; vec3 place; mat2x3 turn; float weights[2]; bvec2 sides; };
layout(binding = 0, std140) uniform Given {
    float lead;
    Item items[2];
    layout(row_major) Item across[2];
    layout(offset = 640, row_major) mat3x2 wide;
    layout(align = 64) vec2 aligned;
};
layout(binding = 1, std430) buffer Results {
    Item copies[4];
    layout(row_major) mat2x3 turned[4];
    f16vec2 halves[4];
    bvec3 flags[4];
    vec4 rest[];
};
layout(push_constant) uniform Pushed { layout(offset = 16) vec2 shift; float scales[4]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    Item item = items[id & 1];
    if (id >= 2) item = across[id - 2];
    item.on = !item.on;
    item.turn[id & 1].zx += shift * scales[id];
    item.sides.y = item.place.x > lead;
    copies[id] = item;
    turned[id] = item.turn;
    turned[id][1][id % 3] = aligned.y;
    halves[id] = f16vec2(vec2(halves[id]) * 0.0 + wide * item.place);
    Item first = items[0], second = items[id & 1];
    flags[id].xz = bvec2(first == second, items[0].turn != across[1].turn);
    rest[id] = vec4(rest.length(), wide[id % 3], across[1].weights[id & 1]);
}
