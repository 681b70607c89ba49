// Two entry points that share constant buffers with HLSL's packing.
struct Light { float range; float3 colour; float4 place; };
cbuffer Scene : register(b0) {
    float4x4 view;
    row_major float4x3 world;
    float exposure;
    float3 eye;
    float weights[3];
    Light lights[2];
    bool isLit;
};
Texture2D<float4> albedo : register(t1);
Texture2D<float> depths : register(t2);
Texture2DArray<float> cascades : register(t3);
SamplerState smooth_ : register(s4);
SamplerComparisonState nearer : register(s5);

struct Vertex { float4 place : SV_Position; float2 uv : TEXCOORD0; nointerpolation uint layer : LAYER; };

Vertex vertex(float3 position : POSITION, float2 uv : TEXCOORD0, uint number : SV_VertexID, uint copy : SV_InstanceID) {
    Vertex result;
    result.place = mul(view, float4(mul(float4(position, 1.0), world), 1.0));
    result.uv = uv * weights[number % 3];
    result.layer = copy;
    return result;
}

float mix(float a, float b) { return a * 0.25 + b; }

float4 pixel(Vertex input, bool isFront : SV_IsFrontFace) : SV_Target {
    float4 colour = albedo.Sample(smooth_, input.uv, int2(1, -1));
    clip(colour.a - 0.5);
    uint width, height;
    albedo.GetDimensions(width, height);
    colour += albedo.Load(int3(input.place.xy, 0)) / width;
    float seen = depths.SampleCmp(nearer, input.uv, input.place.z);
    seen *= cascades.SampleCmpLevelZero(nearer, float3(input.uv, input.layer), input.place.z);
    for (int i = 0; i < 2 && isLit; i++) {
        colour.rgb += lights[i].colour * saturate(lights[i].range - distance(eye, lights[i].place.xyz));
    }
    return lerp(colour, fmod(colour, 0.3), mix(seen, exposure)) * (isFront ? 1.0 : 0.5);
}
