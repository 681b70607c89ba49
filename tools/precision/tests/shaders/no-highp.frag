#version 100
precision mediump float;
uniform sampler2D image;
uniform lowp vec4 tint;
uniform bool flip;
uniform vec2 taps[4];
uniform lowp int count;
varying vec2 uv;

lowp float weight(float x) { return 1.0 - x * 0.2; }

void main() {
    // None of these has an operand to take a precision from.
    float side = flip ? 1000.3 : -0.3;
    float wave = sin(float(flip) * 0.7);
    int steps = flip ? 300 : 2;
    lowp vec4 sum = vec4(0.0);
    for (int i = 0; i < 4; i++) {
        if (i >= count) break;
        sum += texture2D(image, uv + taps[i] * side) * weight(float(i));
    }
    if (float(flip) * 2.0 > wave) sum.a = float(steps / 7) * gl_FragCoord.x;
    gl_FragColor = sum * tint;
}
