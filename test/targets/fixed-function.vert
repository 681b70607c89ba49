#version 120
// options: --target 300es
void main() {
    vec3 normal = gl_NormalMatrix * gl_Normal;
    gl_FrontColor = gl_Color * dot(normal, gl_LightSource[0].position.xyz);
    gl_TexCoord[0] = gl_TextureMatrix[0] * gl_MultiTexCoord0;
    gl_Position = ftransform();
}
