// options: --target vulkan --auto-map-locations
#version 330
struct Wave { vec2 direction; float height; };
uniform mat4 transform;
uniform Wave waves[2];
uniform bool is_moving;
uniform float time = 0.5;
uniform Camera { vec3 eye; float reach; };
in vec4 position;
in mat3 frame;
in vec2 place;
out vec2 uv;
out mat2 twist;
flat out int instance;
out float depth;

void main() {
    vec4 p = position;
    for (int i = 0; is_moving && i < 2; i++) p.y += waves[i].height * sin(dot(waves[i].direction, p.xz) + time);
    uv = place + float(gl_VertexID);
    twist = mat2(frame);
    instance = gl_InstanceID;
    depth = distance(eye, p.xyz) / reach;
    gl_Position = transform * p;
}
