{{ header }}
{% if version < 320 -%}
#extension GL_OES_sample_variables : require
#extension GL_OES_shader_multisample_interpolation : require
{%- endif %}
precision highp float;
precision highp int;
uniform vec4 given[4];
in vec4 place;
{% if feature == "sample_in" %}sample {% elif feature == "centroid_in" %}centroid {% endif %}in vec4 other;
out vec4 result;

void main() {
    vec4 value = other;
{%- if feature == "id" %}
    if (gl_SampleID != 2) value += given[gl_SampleID] * float(gl_SampleID + 1);
{%- elif feature == "position" %}
    value.zw += gl_SamplePosition * gl_SamplePosition.yx;
{%- elif feature == "count" %}
    for (int i = 0; i < gl_NumSamples; i++) value += given[i & 3];
{%- elif feature == "mask_in" %}
    value.x += float(gl_SampleMaskIn[0]);
{%- elif feature == "mask_out" %}
    gl_SampleMask[0] = int(gl_FragCoord.x);
    if (place.y > 0.5) gl_SampleMask[0] ^= 5;
{%- elif feature == "at_centroid" %}
    value = interpolateAtCentroid(other) + interpolateAtCentroid(place).wzyx - place.wzyx;
{%- elif feature == "at_sample" %}
    for (int i = 0; i < 3; i++) value += interpolateAtSample(other, i) * given[i];
    value += interpolateAtSample(place, int(gl_FragCoord.y) & 3);
{%- elif feature == "at_offset" %}
    value += interpolateAtOffset(other, vec2(0.25, -0.375)) + interpolateAtOffset(place, given[0].xy - 0.5);
{%- endif %}
    // Not linear, so that the mean of the samples is not the value at the centre.
    result = abs(fract(value * 3.0) - 0.5);
}
