#version 330
uniform int count;
in vec4 v;
out vec4 colour;
void main() {
    vec4 a = v, b = v.wzyx;
    int i = 0, limit = count + int(gl_FragCoord.x) / 8;
    do {
        vec4 old = a;
        a = b;
        b = old;
        if (i == 1) continue;
        a.x += 0.5;
    } while (++i < limit);
    for (int j = 0; j < limit; j += j == 2 ? 2 : 1) {
        // A variable of the body starts again on each trip.
        float fresh[2] = float[](0.0, 0.0);
        fresh[j & 1] += a.y;
        if (j == 4) break;
        b.zw += vec2(fresh[0], fresh[1]);
    }
    colour = a * 2.0 + b + float(i);
}
