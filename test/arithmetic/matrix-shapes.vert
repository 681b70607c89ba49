#version 330
// Products, transposes and constructors of matrices that are not square.
uniform mat4x3 bone;
uniform mat2x4 spread;
in vec4 position;
out vec2 uv;
out mat2 corner;

void main()
{
    mat2x3 both = bone * spread;
    uv = transpose(both) * position.xyz;
    corner = mat2(bone) + outerProduct(uv, position.zw);
    gl_Position = vec4(bone * position, 1.0);
}
