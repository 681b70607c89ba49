#version 100
precision mediump float;
uniform sampler2D map;
uniform bool flags[3];
uniform ivec2 steps;
varying vec2 uv;
void shade(float gain) {
    for (int i = 0; i < 3; i++) {
        if (flags[i]) continue;
        gl_FragColor.rb += texture2D(map, gl_FragCoord.xy / 64.0).gr * gain;
        if (i == steps.y) return;
    }
    gl_FragColor.a = gl_FragCoord.y;
}
void main() {
    gl_FragColor = vec4(uv, steps);
    shade(2.0);
    if (gl_FrontFacing) return;
    shade(uv.x);
}
