// The forward pass. Its three mistakes are marked.
#include "common.hlsli"

// Mistake: `material` made this 17 DWORDs; the root has 16.
cbuffer Draw : register(b1)
{
    float4x4 world;
    uint material;
};

// Mistake: a fourth cascade ran the array into t3.
Texture2D<float> cascades[CASCADE_COUNT] : register(t0);
Texture2D<float> occlusion : register(t3);
Texture2D<float3> lightmap : register(t4);

// Mistake: the root signature's table ends at t7.
TextureCube<float3> sky : register(t8);

Texture2D materials[] : register(t0, space1);

struct Surface
{
    float4 position : SV_Position;
    float3 worldPosition : POSITION;
    float3 normal : NORMAL;
    float2 uv : TEXCOORD;
};

[RootSignature(FORWARD_RS)]
Surface VSMain(float3 position : POSITION, float3 normal : NORMAL, float2 uv : TEXCOORD)
{
    Surface surface;
    surface.worldPosition = mul(world, float4(position, 1)).xyz;
    surface.position = mul(viewProjection, float4(surface.worldPosition, 1));
    surface.normal = mul((float3x3)world, normal);
    surface.uv = uv;
    return surface;
}

float Sunlight(float3 position)
{
    float light = 1;
    for (uint i = 0; i < CASCADE_COUNT; ++i)
    {
        float3 at = mul(toCascade[i], float4(position, 1)).xyz;
        light *= cascades[i].SampleCmpLevelZero(shadowSampler, at.xy, at.z);
    }
    return light;
}

[RootSignature(FORWARD_RS)]
float4 PSMain(Surface surface) : SV_Target
{
    float3 normal = normalize(surface.normal);
    float4 albedo = materials[material].Sample(surfaceSampler, surface.uv);
    float3 ambient = sky.Sample(surfaceSampler, normal) * occlusion[uint2(surface.position.xy)];
    float direct = saturate(dot(normal, sunDirection)) * Sunlight(surface.worldPosition);
    return float4(albedo.rgb * (ambient + direct), albedo.a);
}
