{{ header }}
layout(local_size_x = 4) in;

struct Item {
    vec3 v;
    float f;
    mat2x3 m;
    float list[3];
};

struct Record {
    float scalar;
    vec2 pair;
    ivec3 whole;
    bool flag;
    mat3 square;
    Item items[2];
};

layout(std430, binding = 0) buffer Results { vec4 results[4][8]; };
// Both blocks are bound to one buffer.
layout({{ layout }}, binding = 1) {% if feature == "barriers" %}coherent {% endif %}buffer First {
    Record records[4];
    layout(column_major) mat4x2 columns[4];
    vec4 tail[];
};
layout({{ layout }}, binding = 2) buffer Second { Record records[4]; } alias;
shared float pool[4];

// Each invocation keeps to its own elements.
#define ME gl_LocalInvocationIndex
#define mine records[ME]
int shown = 0;

void show(vec4 value) { results[ME][shown++] = value; }

void swap(inout float a, inout float b) {
    float first = a;
    a = b;
    b = first;
}

void main() {
    int i = int(mine.scalar) % 2;
    int j = int(mine.pair.y) % 3;
{%- if feature == "members" %}
    show(vec4(mine.pair, mine.whole.z & 0x7FF00000, mine.flag));
    mine.flag = i == 0;
    mine.whole += ivec3(1, 2, 3);
    mine.items[i].list[j] = mine.scalar++;
    swap(mine.items[0].f, mine.items[1].list[j]);
    show(vec4(mine.items[1].list[2], mine.items[0].f, mine.scalar, mine.flag));
{%- elif feature == "lanes" %}
    mine.items[i].v.zx = mine.pair;
    mine.items[1 - i].v[j] += 1.0;
    mine.pair.yx = mine.pair;
    mine.whole.y = j;
    // All write one vector, so a write of a lane must not become one of the whole.
    tail[0][ME] = mine.scalar;
    if (ME == 0u) tail[1].x = 100.0;
    if (ME == 1u) tail[1].wy = mine.pair;
    show(vec4(mine.items[0].v, mine.pair.x));
{%- elif feature == "matrices" %}
    show(vec4(mine.square * mine.items[i].v, mine.square[j][i]));
    mine.square[j] = mine.items[i].m[1];
    mine.square[i][j] = -1.0;
    mine.square[2].yz = columns[ME][j];
    mine.items[0].m = mine.square * mine.items[1].m;
    columns[ME][3 - j].y += mine.items[0].m[i].z;
    show(mine.pair * columns[ME]);
{%- elif feature == "copies" %}
    Item before = mine.items[i];
    float list[3] = mine.items[1 - i].list;
    mine.items[i] = mine.items[1 - i];
    mine.items[1 - i].list[j] = 50.0;
    show(vec4(before.m[1], before.list[j]));
    before.list = list;
    show(vec4(list[j], before == mine.items[0], mine.items[0].list != mine.items[1].list, 1.0));
    mine.items[1 - i] = before;
{%- elif feature == "unsized" %}
    vec4 sum = vec4(0.0);
    for (int k = int(ME); k < tail.length(); k += 4) {
        if (tail[k].x > 14.0) continue;
        sum += tail[k];
        tail[k].yw = sum.xz;
    }
    show(sum);
    show(vec4(tail.length(), records.length(), mine.items[i].list.length(), mine.items.length()));
{%- elif feature == "aliases" %}
    float before = mine.scalar;
    alias.mine.scalar = before + 1.0;
    show(vec4(before, mine.scalar, 0.0, 0.0));
    mine.pair.x = 30.0;
    float between = alias.mine.pair.x;
    mine.pair.x = 40.0;
    for (int k = 0; k <= j; k++) alias.mine.items[i].f += mine.items[i].f;
    show(vec4(between, alias.mine.pair, mine.items[i].f));
{%- elif feature == "barriers" %}
    for (uint pass = 1u; pass < 3u; pass++) {
        pool[ME] = mine.scalar;
        mine.pair.x += 1.0;
        memoryBarrierShared();
        memoryBarrierBuffer();
        barrier();
        vec2 seen = vec2(pool[(ME + pass) % 4u], records[(ME + 1u) % 4u].pair.x);
        groupMemoryBarrier();
        barrier();
        mine.scalar += seen.x;
        show(seen.xyxy);
    }
{%- endif %}
}
