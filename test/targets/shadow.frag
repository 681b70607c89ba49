#version 120
// options: --target 300es
uniform sampler2DShadow depths;
varying vec3 place;
void main() {
    gl_FragData[0] = vec4(shadow2D(depths, place).r, place);
    gl_FragData[1] = vec4(shadow2DProj(depths, vec4(place, 2.0)).r);
}
