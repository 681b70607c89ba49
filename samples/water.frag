#version 300 es
// Two layers of ripples drift over a tinted bed, and fade into the haze.
precision highp float;

uniform highp sampler2D ripples;
uniform highp sampler2D bed;
uniform float time;
uniform float windAngle;
uniform float daylight;
uniform vec3 deepColour;
uniform vec3 shallowColour;
uniform vec3 daySky;
uniform vec3 nightSky;

in vec2 place;
in vec4 shore;
in float haze;

out vec4 colour;

vec2 drift(float angle, float speed)
{
    return vec2(cos(angle), sin(angle)) * speed * time;
}

void main()
{
    vec4 near = texture(ripples, place * 0.31 + drift(windAngle, 0.05));
    vec4 far = texture(ripples, place * 0.07 + drift(windAngle + 1.2, 0.02));
    vec3 ground = texture(bed, place * 0.15).rgb * shore.rgb;
    vec3 sky = mix(nightSky, daySky, smoothstep(0.1, 0.6, daylight));
    vec3 water = mix(deepColour, shallowColour, shore.a) * (0.25 + 0.75 * daylight);
    vec3 lit = ground * water * 0.5 + near.rgb * far.rgb * sky * 0.5;
    colour = vec4(mix(lit, sky, haze), 1.0);
}
