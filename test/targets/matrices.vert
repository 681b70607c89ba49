#version 330
// options: --target 100
uniform mat2 small;
uniform mat3 model;
in vec3 position;
out vec3 normal;
out vec4 outer;
void main() {
    normal = transpose(inverse(model + mat3(4.0))) * position;
    mat2 product = outerProduct(position.xy, position.yz) * inverse(small + mat2(3.0));
    outer = vec4(product[0], product[1]);
    gl_Position = vec4(position, determinant(model));
}
