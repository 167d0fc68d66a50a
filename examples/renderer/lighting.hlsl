// Lights the G-buffer. renderer.cpp feeds this shader.
cbuffer Light : register(b0)
{
    float3 direction;
    float3 color;
    float intensity;
};

Texture2D<float3> albedo : register(t0);
Texture2D<float3> normals : register(t1);
Texture2D<float> shadows : register(t2);
RWTexture2D<float4> scene : register(u0);

[numthreads(8, 8, 1)]
void Shade(uint2 pixel : SV_DispatchThreadID)
{
    float lit = saturate(dot(normals[pixel], -direction)) * shadows[pixel];
    scene[pixel] = float4(albedo[pixel] * color * intensity * lit, 1);
}
