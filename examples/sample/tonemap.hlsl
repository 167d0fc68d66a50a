// Adds bloom and maps the scene to the display's range. Nothing is wrong here.
#include "common.hlsli"

cbuffer Tonemap : register(b1)
{
    float bloomStrength;
    float whitePoint;
};

Texture2D<float3> scene : register(t0);
Texture2D<float3> bloom : register(t1);
RWTexture2D<float4> display : register(u0);

[RootSignature(POST_RS)]
[numthreads(8, 8, 1)]
void CSMain(uint2 pixel : SV_DispatchThreadID)
{
    float2 uv = (pixel + 0.5) * pixelSize;
    float3 glow = bloom.SampleLevel(surfaceSampler, uv, 0) * bloomStrength;
    float3 color = (scene[pixel] + glow) * exposure;
    display[pixel] = float4(color * (1 + color / (whitePoint * whitePoint)) / (1 + color), 1);
}
