{{ header }}
#extension GL_EXT_shader_framebuffer_fetch : require
{% if version == 100 -%}
#extension GL_EXT_draw_buffers : require
precision highp float;
varying vec4 place;
#define first gl_FragData[0]
#define second gl_FragData[1]
#define last gl_LastFragData[0]
#define lastSecond gl_LastFragData[1]
{%- else -%}
precision highp float;
in vec4 place;
layout(location = 0) inout vec4 first;
layout(location = 1) inout vec4 second;
#define last first
#define lastSecond second
{%- endif %}

// Sixteenths, which `mediump` holds exactly.
vec4 paint() { return floor(place * 16.0) / 16.0; }

void darken(inout vec4 colour) { colour = colour * 0.5 + last.wzyx; }

void main() {
    vec4 under = lastSecond;
    second = {% if feature == "second_target" %}under.yzwx + last{% else %}paint(){% endif %};
{%- if version == 100 %}
    first = last;
{%- endif %}
{%- if feature == "blend" %}
    first = last * 0.25 + paint();
{%- elif feature == "read_after_write" %}
    first.x = paint().y;
    first.yz = last.xw + first.x;
{%- elif feature == "write_some_lanes" %}
    first.wy = paint().xy;
{%- elif feature == "write_sometimes" %}
    if (place.x > last.y) return;
    first = paint() + under;
{%- elif feature == "in_a_function" %}
    vec4 colour = paint();
    for (int i = 0; i < 2; i++) darken(colour);
    first = colour;
{%- else %}
    first = paint();
{%- endif %}
}
