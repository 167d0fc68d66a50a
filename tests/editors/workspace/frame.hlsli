#define SIGNATURE "CBV(b0), DescriptorTable(SRV(t0, numDescriptors = 8))"

cbuffer Frame : register(b0)
{
    float4 tint;
};
