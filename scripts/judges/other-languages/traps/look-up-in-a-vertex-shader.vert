#version 300 es
// With no derivatives, the level is 0.
uniform highp sampler2D heights;
uniform highp sampler2DShadow shade;
in vec4 point;
out float lit;
void main() {
    lit = texture(shade, fract(point.xyz));
    gl_Position = point + texture(heights, point.xy) + textureProj(heights, vec3(point.zw, 2.0));
}
