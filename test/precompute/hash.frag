// options: --precompute
#version 300 es
precision mediump float;
uniform highp float time;
uniform highp vec2 size;
uniform vec3 tint;
uniform float gain;
uniform int mode;
uniform sampler2D image;
out vec4 colour;

void main() {
    float flicker = fract(sin(time) * 43758.5);
    float c = cos(gain), s = sin(gain), scale;
    if (mode == 1) scale = exp(gain) / length(tint); else scale = sqrt(abs(gain) + 1.0) * c;
    highp vec2 uv = mat2(c, s, -s, c) * (gl_FragCoord.xy / size);
    colour = vec4(texture(image, uv).rgb * (tint * scale), flicker);
}
