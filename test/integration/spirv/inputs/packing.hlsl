// Members that lie where none of GLSL's layouts would put them.
struct Light { float range; float3 colour; float2 cone; };
cbuffer Given : register(b0) {
    float lead;
    float3 eye;
    row_major float4x3 world;
    float afterRows;
    column_major float3x2 turn;
    float afterColumns;
    float2 steps[3];
    float afterArray;
    Light lights[2];
};
struct Result { float first; float3 place; float last; float4 colour; };
RWStructuredBuffer<Result> results : register(u1);

[numthreads(3, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
    Light light = lights[id.x & 1];
    Result result = results[id.x + 8];
    result.first += eye[id.x % 3] + lead + afterRows * afterColumns + afterArray;
    result.place.yz = mul(float4(eye, 1.0), world).xz + mul(light.colour, turn) + steps[id.x % 3];
    result.last = world[id.x & 3].y + turn[1].x + world[2].z;
    result.colour += float4(light.cone, light.range, light.colour.z);
    results[id.x] = result;
}
