{{ header }}
{% if version == 310 and varyings %}#extension GL_OES_shader_multisample_interpolation : require{% endif %}
{% if version == 100 -%}
attribute vec4 position;
varying vec4 place;
{%- else -%}
in vec4 position;
out vec4 place;
{%- endif %}
{% for name in varyings | default(value=[]) %}{% if feature == "sample_in" %}sample {% endif %}out vec4 {{ name }};
{% endfor %}
void main() {
    gl_Position = position;
    place = position.xyxy * vec4(0.5, 0.5, 1.5, -2.0) + 0.5;
{%- for name in varyings | default(value=[]) %}
    {{ name }} = position.xyyx * {{ loop.index }}.5;
{%- endfor %}
}
