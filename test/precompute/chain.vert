// options: --precompute
#version 300 es
uniform mat4 P, V, M;
uniform vec3 sun;
in vec4 position;
in vec3 normal;
out float light;
out vec3 eye;

void main() {
    gl_Position = P * V * M * position;
    eye = (V * M * position).xyz;
    light = dot(transpose(inverse(mat3(M))) * normal, normalize(sun));
}
