struct Particle { float mass; float3 place; float age; float4 colour; };
RWStructuredBuffer<Particle> particles : register(u0);
StructuredBuffer<Particle> seeds : register(t1);
RWByteAddressBuffer counts : register(u2);
RWTexture2D<float4> picture : register(u3);
RWTexture2D<uint> hits : register(u4);
Buffer<float2> wind : register(t5);
groupshared uint total;
static float step = 0.5;

void age(inout Particle particle, out float left) { particle.age += step; left = 10.0 - particle.age; }

[numthreads(8, 4, 1)]
void main(uint3 id : SV_DispatchThreadID, uint place : SV_GroupIndex) {
    if (place == 0) total = 0;
    GroupMemoryBarrierWithGroupSync();
    Particle particle = particles[id.x];
    float left;
    age(particle, left);
    if (left < 0.0) particle = seeds[int(id.y - 7) % 3 + 2];
    particle.place.xy += wind[id.x];
    particles[id.x] = particle;
    uint before;
    InterlockedAdd(total, 1, before);
    InterlockedMax(hits[id.xy], before);
    AllMemoryBarrierWithGroupSync();
    counts.Store(4 * id.x, total + asuint(left) + firstbithigh(before) + countbits(f32tof16(left)));
    picture[id.xy] = particle.colour;
}
