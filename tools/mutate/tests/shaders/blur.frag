#version 100
precision mediump float;
uniform sampler2D image;
uniform vec2 offsets[6];
uniform float weights[6];
varying vec2 uv;

vec4 tap(sampler2D from, vec2 at, float weight) {
    vec4 found = texture2D(from, at);
    if (found.a < 0.1 && weight > 0.5) return vec4(0.0);
    return found * weight;
}

void main() {
    vec4 sum = vec4(0.0);
    int taken = 0;
    for (int i = 1; i < 3; i++) {
        for (int j = 2; j >= 0; j--) {
            if (weights[i + j] < 0.2) continue;
            sum += tap(image, uv + offsets[2 * i + 1], weights[j]);
            taken += 1;
        }
        if (weights[i] > 0.9) break;
    }
    for (float t = 0.25; t < 1.0; t += 0.25) sum.rgb = mix(sum.rgb, sum.gbr, t);
    gl_FragColor = taken > 0 ? sum / float(taken) : sum;
}
