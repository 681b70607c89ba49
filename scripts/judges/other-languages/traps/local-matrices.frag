#version 330
struct Frame { mat3x2 map; mat2 list[2]; bvec2 on; };
uniform Frame frames[2];
in vec4 v;
layout(location = 0) out vec4 a;
layout(location = 1) out vec4 b;
Frame kept;
mat2[2] swapped(mat2 list[2]) { return mat2[](list[1], transpose(list[0])); }
void main() {
    int i = int(gl_FragCoord.x) % 3, j = int(gl_FragCoord.y) & 1;
    kept = frames[j];
    kept.map[i][j] = v.x;
    kept.map[2 - i].yx += v.zw;
    kept.list = swapped(kept.list);
    kept.list[j][1 - j] *= 3.0;
    kept.on[j] = !kept.on[1 - j];
    a = vec4(kept.map * v.xyz, kept.list[0] * kept.list[1] * v.xy);
    b = vec4(v.xy * kept.map, kept.on.x ^^ kept.on.y);
    mat4x3 wide = mat4x3(kept.map);
    wide++;
    b.xyz += wide * v;
}
