#version 300 es
// Two lights on a textured surface. The functions, the struct, the loop and the unused fog all fold away.
precision mediump float;

struct Light {
    vec3 direction;
    vec3 colour;
};

const Light lights[2] = Light[](
    Light(vec3(0.0, 3.0, 4.0), vec3(1.0, 0.9, 0.7)),
    Light(vec3(-2.0, 0.0, 0.0), vec3(0.2, 0.3, 0.5)));

uniform sampler2D albedo;
in vec3 normal;
in vec2 uv;
out vec4 colour;

vec3 diffuse(Light light)
{
    return light.colour * max(dot(normalize(normal), normalize(light.direction)), 0.0);
}

vec3 fog(vec3 lit, float density)
{
    if (density == 0.0)
        return lit;
    return mix(vec3(0.5), lit, exp(-density * gl_FragCoord.z));
}

void main()
{
    vec3 total = vec3(0.0);
    for (int i = 0; i < lights.length(); ++i)
        total += diffuse(lights[i]);
    colour = vec4(fog(total * texture(albedo, uv).rgb, 0.0), texture(albedo, uv).a);
}
