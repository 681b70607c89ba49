#version 330
in vec4 v;
out vec4 colour;
struct Pair { vec2 first; float second[2]; };
bool bump(float by) { colour.x += by; return colour.x > 1.0; }
void main() {
    colour = v;
    if (v.y > 0.5 && bump(0.5) || bump(0.25)) colour.y = 3.0;
    colour.z = v.z > 0.5 ? float(bump(2.0)) : -1.0;
    Pair one = Pair(v.xy, float[](v.z, v.w)), other = Pair(v.wz, float[](1.0, 2.0));
    Pair chosen = v.w > 0.4 ^^ v.x > 0.4 ? one : other;
    colour.w = chosen.second[int(gl_FragCoord.x) & 1] + float(chosen == one);
}
