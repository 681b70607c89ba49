#version 300 es
// options: --target 100
precision highp float;
uniform sampler2D image;
uniform samplerCube sky;
in vec3 direction;
layout(location = 0) out vec4 colour;
layout(location = 1) out vec2 slope;
void main() {
    colour = textureLod(image, direction.xy, 1.0) + texture(sky, direction) + textureProj(image, vec3(direction.xy, 2.0));
    slope = fwidth(direction.xy);
    gl_FragDepth = fract(direction.z);
}
