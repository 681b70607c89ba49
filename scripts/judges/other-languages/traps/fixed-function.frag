#version 110
uniform sampler2DShadow shade;
void main() {
    gl_FragData[0] = mix(gl_Fog.color, gl_Color, gl_FogFragCoord);
    gl_FragData[1] = gl_TexCoord[1] * shadow2D(shade, vec3(gl_FragCoord.xy / 64.0, 0.5)).r;
}
