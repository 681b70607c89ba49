{{ header }}
{% if version == 100 -%}
#extension GL_EXT_draw_buffers : require
#extension GL_EXT_frag_depth : require
#extension GL_OES_standard_derivatives : require
precision highp float;
varying vec4 place;
#define targets gl_FragData
#define depth gl_FragDepthEXT
{%- else -%}
precision highp float;
in vec4 place;
layout(location = 0) out vec4 targets[3];
#define depth gl_FragDepth
{%- endif %}

// Sixteenths, which `mediump` holds exactly.
vec4 paint(vec4 value) { return floor(value * 16.0) / 16.0; }

void main() {
    targets[0] = paint(place);
    targets[1] = paint(place.yxwz);
    targets[2] = paint(-place);
{%- if feature == "depth" %}
    if (place.x > 0.5) {
        depth = place.y;
        return;
    }
    depth = 1.0 - gl_FragCoord.z;
{%- elif feature == "depth_read_back" %}
    depth = place.x;
    depth *= 0.5;
    targets[1] = paint(vec4(depth));
{%- elif feature == "targets_in_a_loop" %}
    for (int i = 0; i < 3; i++) {
        {% if version == 100 -%}
        targets[i] = paint(place * float(i + 2));
        {%- else -%}
        if (i == 1) targets[1].zx += 1.0; else targets[2].y += float(i);
        {%- endif %}
    }
{%- elif feature == "discard" %}
    for (int i = 1; i < 4; i++) {
        if (fract(place.x * float(i)) > 0.8) discard;
        targets[0].w += 1.0;
    }
{%- elif feature == "derivative_before_discard" %}
    vec4 slope = dFdx(place * place) + fwidth(place * place.y);
    if (fract(gl_FragCoord.x * 0.5) < 0.5) discard;
    if (place.y > 0.3) targets[2] = paint(slope * 16.0);
{%- endif %}
}
