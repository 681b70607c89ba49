{{ header }}
layout(local_size_x = 8) in;
layout(std430, binding = 0) buffer Results { {{ type }} results[8][32]; };
struct Cell { {{ type }} operand; {{ type }} targets[8]; };
layout(std430, binding = 1) buffer Cells { {{ type }} total; Cell cells[]; };
shared {{ type }} pool[8];
#define ME gl_LocalInvocationIndex

void main() {
    {{ type }} operand = cells[ME].operand;
    pool[ME] = operand * {{ type }}(77);
    int shown = 0;
{%- for function in functions %}
{%- set buffered = "cells[ME].targets[" ~ loop.index0 ~ "]" %}
{%- for target in [buffered, "pool[ME]"] %}
    results[ME][shown++] = {{ function }}({{ target }},
        {% if function is ending_with("Swap") %}ME < 4u ? {{ target }} : operand, {% endif %}operand);
    results[ME][shown++] = {{ target }};
    operand = operand * {{ type }}(69069) + {{ type }}(1);
{%- endfor %}
{%- endfor %}
    // The results are unused, and the calls are equal, but each must stay.
    atomicAdd(total, operand);
    atomicAdd(total, operand);
    if (ME > 2u && atomicAdd(cells[ME].operand, {{ type }}(1)) > {{ type }}(0x30000000)) atomicAdd(total, {{ type }}(ME));
}
