#version 330
uniform mat4 four;
uniform mat3x2 wide;
uniform mat2x4 tall;
uniform mat2 squares[2];
in vec4 point;
in mat3 frame;
out mat2x3 outer;
out vec4 inverted, products;
out mat2 mixed;
void main() {
    outer = outerProduct(point.xyz, point.wx) + transpose(wide);
    mat3 three = inverse(frame + mat3(9.0));
    mat2 two = inverse(squares[gl_VertexID & 1] + mat2(9.0));
    inverted = inverse(four + mat4(12.0))[gl_VertexID & 3] + vec4(three[1], two[0][1]);
    products = tall * wide * point.xyz + vec4(point * tall, determinant(frame), determinant(four));
    mixed = matrixCompMult(squares[0], mat2(four)) / (squares[1] + 5.0) - -two * 2.0;
    mixed[gl_InstanceID][gl_VertexID & 1] = float(squares[0] == squares[gl_InstanceID]);
    gl_Position = four * mat4(frame) * point;
}
