#include "frame.hlsli"

Texture2D cascades[4] : register(t0);
Texture2D albedo : register(t2);

[RootSignature(SIGNATURE)]
float4 PSMain() : SV_Target
{
    return cascades[2].Load(0) + albedo.Load(0) * tint;
}

[RootSignature(SIGNATURE)]
float4 VSMain() : SV_Position
{
    return tint;
}
