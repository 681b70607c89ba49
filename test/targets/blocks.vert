#version 420
// options: --target 100
layout(std140, binding = 1) uniform Camera { mat4 view; vec3 eye; };
uniform Light { vec3 direction; float power; } light;
layout(location = 2) in vec4 position;
out Surface { vec3 toEye; float lit; } surface;
void main() {
    surface.toEye = eye - position.xyz;
    surface.lit = dot(light.direction, position.xyz) * light.power;
    gl_Position = view * position;
}
