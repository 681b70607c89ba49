#version 140
uniform sampler1D ramp;
uniform sampler1DArray ramps;
uniform sampler2DRect screen;
in vec4 v;
out vec4 colour;
void main() {
    colour = textureLod(ramp, v.x, 1.0) + 2.0 * textureLod(ramps, vec2(v.y, 1.2), 0.0);
    colour += 4.0 * texture(screen, v.zw * 9.0);
    colour += texelFetch(ramp, int(gl_FragCoord.x) & 7, 0) + vec4(textureSize(ramp, 0), textureSize(ramps, 0), 0.0);
}
