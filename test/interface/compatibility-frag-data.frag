#version 430 compatibility
// Old built-in names in a recent version.
uniform sampler2D image;

void main()
{
    gl_FragData[0] = texture2D(image, gl_TexCoord[0].st) * gl_Color;
    gl_FragData[1] = vec4(gl_FogFragCoord);
}
