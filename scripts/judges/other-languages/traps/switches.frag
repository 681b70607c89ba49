#version 330
uniform int bias;
in vec4 v;
out vec4 colour;
void main() {
    colour = v;
    int n = int(gl_FragCoord.x) % 8 - 2 + bias;
    switch (n) {
    case -1: colour.x += 1.0;
    case 0: colour.y *= 2.0; if (v.x > 0.5) break;
    default: colour.z -= colour.y;
    case 3: case 4: colour.w += colour.z; break;
    case 5: if (v.y > 0.5) return; colour = colour.yzwx;
    }
    for (int i = 0; i < 3 + bias; i++) {
        switch (uint(i + n + 2) % 4u) {
        case 0u: continue;
        case 1u:
            switch (i) { case 1: colour.x += 3.0; case 2: colour.y += 5.0; }
        case 2u: colour.z += float(i); break;
        }
        colour *= 0.9;
    }
}
