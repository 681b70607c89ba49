#version 450
// Every kind of edge that needs a phi.
layout(local_size_x = 16) in;
layout(binding = 0) uniform Given { vec4 given[64]; };
layout(binding = 1) buffer Results { ivec4 results[]; };

int search(int start, inout int steps, out ivec2 last) {
    last = ivec2(-1);
    for (int i = 0; i < start; i++) {
        for (int j = i; j < 9; j++) {
            last[j & 1] = i * j;
            if (++steps > 25) return i - j;
            if ((i ^ j) == 5) break;
        }
    }
    return start;
}

void walk(uint id) {
    ivec4 n = ivec4(abs(given[id]) * 4.0);
    int a = n.x, b = n.y, sum = 0;
    for (int i = 0; i < n.z; i++) {
        int held = a; a = b; b = held + 1;
        switch ((a + i) % 7) {
        case 0: sum += 3;
        case 1: sum *= 2; break;
        case 2: continue;
        default: sum -= b;
        case 5: sum ^= i; if (sum > 40) break; sum++;
        }
        if (sum < -200) break;
        sum += i;
    }
    int trips = 0;
    do {
        if (trips++ % 3 == 1) continue;
        b += trips;
    } while (trips < n.w && given[trips].x > -7.0);
    while (true) {
        a = a / 2 + 1;
        if (a < 4 || given[a & 63].y > 6.0) break;
    }
    int steps = 0;
    ivec2 last, other;
    int found = search(n.x, steps, last) + search(n.y & 3, steps, other);
    int table[5] = int[](n.x, 2, n.z, 5, sum);
    table[n.y % 5] += 9;
    const int primes[6] = int[](2, 3, 5, 7, 11, 13);
    results[3 * id] = ivec4(a, b, sum, trips);
    results[3 * id + 1] = ivec4(last + other, found, steps);
    results[3 * id + 2].wy = ivec2(table[n.w % 5], n.z > 0 ? primes[n.x % 6] / n.z : -1);
}

// All invocations take one path. Where paths differ, Mesa 22 gives one that has left a loop the values of later trips.
void main() {
    for (uint row = 0; row < 16; row++) walk(16 * gl_WorkGroupID.x + row);
}
