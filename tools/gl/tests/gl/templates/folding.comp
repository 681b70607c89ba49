#version 450
#extension GL_ARB_gpu_shader_int64 : require
#extension GL_AMD_shader_trinary_minmax : require
layout(local_size_x = {{ samples }}) in;

// Each scalar, of whatever type, has a slot of 64 bits.
layout(std430, binding = 0) buffer Slots { uvec2 slots[]; };
#define SLOT(index) slots[gl_GlobalInvocationID.x * {{ slots }}u + index]

#define load_bool(slot) (slot.x != 0u)
#define load_int(slot) int(slot.x)
#define load_uint(slot) slot.x
#define load_float(slot) uintBitsToFloat(slot.x)
#define load_double(slot) packDouble2x32(slot)
#define load_int64_t(slot) packInt2x32(ivec2(slot))
#define load_uint64_t(slot) packUint2x32(slot)

#define store_bool(value) uvec2(value, 0)
#define store_int(value) uvec2(value, 0)
#define store_uint(value) uvec2(value, 0)
#define store_float(value) uvec2(floatBitsToUint(value), 0)
#define store_double(value) unpackDouble2x32(value)
#define store_int64_t(value) uvec2(unpackInt2x32(value))
#define store_uint64_t(value) unpackUint2x32(value)

// A work group makes one call. They share the loads and stores, which llvmpipe is slow to compile.
void main() {
{%- for i in range(end=slots) %}
    uvec2 x{{ i }} = SLOT({{ i }}), y{{ i }} = uvec2(0);
{%- endfor %}
{%- for statement in statements %}
    if (gl_WorkGroupID.x == {{ loop.index0 }}u) {{ statement }}
{%- endfor %}
{%- for i in range(end=16) %}
    SLOT({{ i }}) = y{{ i }};
{%- endfor %}
}
