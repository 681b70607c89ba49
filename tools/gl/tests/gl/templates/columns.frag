{{ header }}
{{ declarations }}
precision highp float;
precision highp int;
uniform vec4 given[4];
{% if version == 100 %}#define result gl_FragColor{% else %}out vec4 result;{% endif %}

void main() {
    int column = int(gl_FragCoord.x);
    // Operands from 0 to 1. They change slowly along a row, so that there are derivatives.
    float row = floor(gl_FragCoord.y);
{%- for i in [0, 1, 2, 3] %}
    vec4 p{{ i }} = fract(given[{{ i }}] * (row * row + gl_FragCoord.x / 16.0));
{%- endfor %}
    // Texture coordinates, whose level of detail grows from row to row.
    vec4 uv = given[0] + given[1] * gl_FragCoord.xyyx * row / 256.0;
    vec4 colour;
    result = vec4(0.0);
{%- for statements in columns %}
    { {{ statements }} }
    if (column == {{ loop.index0 }}) result = colour;
{%- endfor %}
}
