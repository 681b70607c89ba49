#version 430
// No pixel takes the branch, so the picture is defined, but Tint checks constant operands everywhere.
uniform int n;
uniform vec4 table[4];
in vec4 v;
out vec4 colour;
void main() {
    colour = v;
    int none = 0, many = 40;
    float zero = 0.0;
    if (n > 100) {
        colour.x = v.x / zero + 1.0 / zero + zero / zero + sqrt(zero - 1.0) + log(zero) + pow(zero - 2.0, 0.5);
        colour.y = float(n / none + n % none + (n << many) + bitfieldExtract(n, 30, many));
        colour.z = clamp(v.z, 1.0, zero) + smoothstep(zero, zero, v.z) + float(clamp(n, many, none));
        colour.w = table[many].x + v[many] + ldexp(v.x, many * many) + asin(zero + 2.0) + normalize(vec2(zero)).x;
    }
}
