#version 110
void main() {
    vec3 normal = gl_NormalMatrix * gl_Normal;
    gl_FrontColor = gl_Color * gl_LightSource[1].diffuse * dot(normal, gl_LightSource[1].position.xyz);
    gl_TexCoord[1] = gl_TextureMatrix[1] * gl_MultiTexCoord0;
    gl_FogFragCoord = gl_Vertex.z;
    gl_Position = ftransform();
}
