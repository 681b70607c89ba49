#version 120
// The application may change a uniform, so its initialiser is printed and never folded.
uniform float gain = 2.0;
uniform vec2 taps[2] = vec2[](vec2(1.0, 0.0), vec2(0.0, 0.5));
varying vec2 uv;

void main()
{
    gl_FragColor = vec4(uv * taps[0], taps[1]) * gain;
}
