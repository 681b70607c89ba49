#version 300 es
// What Shadertoy puts around the code of an image tab.
precision highp float;
precision highp int;

uniform vec3 iResolution;
uniform float iTime;
uniform float iTimeDelta;
uniform int iFrame;
uniform vec4 iMouse;
uniform vec4 iDate;
uniform vec3 iChannelResolution[4];
uniform highp sampler2D iChannel0, iChannel1, iChannel2, iChannel3;
out vec4 shadertoyColour;

void mainImage(out vec4 fragColor, in vec2 fragCoord);

void main() {
    mainImage(shadertoyColour, gl_FragCoord.xy);
}
