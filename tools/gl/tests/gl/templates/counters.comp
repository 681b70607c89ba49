{{ header }}
{% if others %}#extension GL_ARB_shader_atomic_counter_ops : require{% endif %}
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Results { uint results[]; };
layout(binding = 0, offset = 4) uniform atomic_uint one;
layout(binding = 0) uniform atomic_uint two[2];

uint twice(atomic_uint counter) {
    atomicCounterIncrement(counter);
    return atomicCounterIncrement(counter);
}

void main() {
    int shown = 0;
    for (int i = 0; i < 2; i++) {
{%- for function in of_es %}
        results[shown++] = {{ function }}(one);
        results[shown++] = {{ function }}(two[1]);
{%- endfor %}
        results[shown++] = twice(one);
        results[shown++] = twice(two[0]);
{%- for function in others %}
        results[shown++] = {{ function }}ARB(one,
            {% if function is ending_with("Swap") %}61u, {% endif %}uint(i * 9 + {{ loop.index * 7 + 5 }}));
{%- endfor %}
    }
}
