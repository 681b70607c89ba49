#version 410
struct Light { vec3 way; float power[2]; };
in Light light;
in mat3x2 map;
in float weights[3];
in Surface { vec2 uv; flat int kind; } surface;
out vec4 colour;
void main() {
    int i = int(gl_FragCoord.x) % 3;
    colour = vec4(map * light.way + map[i], weights[i] + light.power[i & 1], surface.uv.y + surface.kind);
}
