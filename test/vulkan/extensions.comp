#version 450
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_debug_printf : require
#extension GL_EXT_maximal_reconvergence : require
#pragma use_vulkan_memory_model
layout(local_size_x = 64) in;
layout(constant_id = 0) const uint CLUSTER = 4u;
layout(set = 0, binding = 0) devicecoherent buffer Flags { uint ready; float total; };
layout(set = 0, binding = 1) buffer Small { f16vec2 halves[64]; uint8_t bytes[64]; int16_t shorts[]; };
layout(set = 0, binding = 2, r32ui) uniform uimage2D counts;

void main() [[maximally_reconverges]] {
    uint id = gl_LocalInvocationIndex;
    vec2 pair = vec2(halves[id]);
    uint seen = atomicLoad(ready, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquire);
    seen += imageAtomicLoad(counts, ivec2(id, 0), gl_ScopeDevice, 0, 0);
    float sum = subgroupAdd(pair.x) + subgroupBroadcast(pair.y, CLUSTER - 1u) + subgroupClusteredMax(pair.y, 4u);
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, 0, 0);
    if (subgroupElect()) {
        atomicAdd(total, sum);
        debugPrintfEXT("sum \"%f\" // of %v2f in %u\n", sum, pair, gl_SubgroupID);
    }
    bytes[id] = uint8_t(seen + uint(bytes[id]));
    shorts[id] = int16_t(int(shorts[id]) - 1);
    halves[id] = f16vec2(pair * 2.0);
    atomicStore(ready, 1u, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease);
}
