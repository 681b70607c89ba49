{{ header }}
{% if version == 310 %}#extension GL_OES_shader_image_atomic : require{% endif %}
layout(local_size_x = 8) in;
layout(std430, binding = 0) buffer Results { {{ prefix }}vec4 results[8][24]; };
// All three are one texture.
layout({{ format }}, binding = 0) coherent readonly uniform highp {{ image }} source;
layout({{ format }}, binding = 1) coherent writeonly uniform highp {{ image }} target;
{% if functions %}layout({{ format }}, binding = 2) coherent uniform highp {{ image }} both;{% endif %}
#define ME gl_LocalInvocationIndex
#define texel {{ prefix }}vec4

void main() {
    {{ place }} at = {{ place }}(ivec3(ME, 7u - ME, ME % 3u));
    int shown = 0;
    {{ size }} size = imageSize(target);
    results[ME][shown++] = texel(size{% if size == "ivec2" %}, 0, 0{% elif size == "ivec3" %}, 0{% endif %});
    texel before = imageLoad(source, at);
    for (uint i = 0u; i <= ME % 2u; i++) {
        imageStore(target, at, imageLoad(source, at).xxyz + texel(ME + 1u));
        memoryBarrierImage();
    }
    results[ME][shown++] = before;
    results[ME][shown++] = imageLoad(source, at);
{%- for function in functions %}
    before += before + texel({{ loop.index * 123456789 }});
    results[ME][shown++].y = {{ function }}(both, at,
        {% if function is ending_with("Swap") %}ME < 4u ? imageLoad(both, at).x : before.x, {% endif %}before.x);
    results[ME][shown++] = imageLoad(both, at);
{%- endfor %}
}
