#version 110
// The fixed-function attributes, matrices, lights and outputs keep their names.
void main()
{
    vec3 normal = normalize(gl_NormalMatrix * gl_Normal);
    gl_FrontColor = gl_Color * max(dot(normal, gl_LightSource[0].position.xyz), 0.0);
    gl_TexCoord[1] = gl_TextureMatrix[0] * gl_MultiTexCoord0;
    gl_Position = ftransform();
}
