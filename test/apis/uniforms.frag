// options: --target vulkan
#version 420
struct Maps { sampler2D colour; sampler2D shadows[2]; };
struct Light { Maps maps; vec3 tint; samplerCube surroundings; float power; };
uniform Light lights[2];
uniform float time;
uniform sampler2DRect sampler;
layout(binding = 0) uniform sampler2D noise;
layout(binding = 0, packed) uniform Fog { vec4 haze; };
layout(pixel_center_integer) in vec4 gl_FragCoord;
in float depth;
flat in int instance;
in vec2 uv;
out vec4 colour;

vec3 shine(Light light) {
    return light.tint * texture(light.maps.colour, uv).rgb * texture(light.maps.shadows[1], uv).r * light.power;
}

void main() {
    colour = vec4(shine(lights[0]) + shine(lights[1]), texture(noise, uv + time).r) + haze * depth;
    colour += texture(sampler, gl_FragCoord.xy) + texelFetch(sampler, ivec2(instance)) * gl_DepthRange.far;
}
