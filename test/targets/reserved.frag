#version 100
// options: --target 320es
precision mediump float;
struct buffer { float patch; vec2 uint; };
uniform buffer layout;
uniform sampler2D texture;
uniform float round;
varying vec2 sample;
void main() {
    vec4 smooth = texture2D(texture, sample + layout.uint);
    gl_FragColor = smooth * smooth * layout.patch + round;
}
