// What every pass shares: the frame's constants, the samplers and the root signature.
#ifndef COMMON_HLSLI
#define COMMON_HLSLI

#define CASCADE_COUNT 4

#define RS_FRAME "CBV(b0)"
#define RS_DRAW(count) "RootConstants(num32BitConstants = " #count ", b1)"
#define RS_SAMPLERS \
    "StaticSampler(s0, filter = FILTER_ANISOTROPIC), " \
    "StaticSampler(s1, filter = FILTER_COMPARISON_MIN_MAG_LINEAR_MIP_POINT)"

#define FORWARD_RS \
    "RootFlags(ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT), " \
    RS_FRAME ", " \
    RS_DRAW(16) ", " \
    "DescriptorTable(SRV(t0, numDescriptors = 8), visibility = SHADER_VISIBILITY_PIXEL), " \
    "DescriptorTable(SRV(t0, space = 1, numDescriptors = unbounded)), " \
    RS_SAMPLERS

#define POST_RS \
    RS_FRAME ", " \
    RS_DRAW(2) ", " \
    "DescriptorTable(SRV(t0, numDescriptors = 2), UAV(u0)), " \
    RS_SAMPLERS

cbuffer Frame : register(b0)
{
    float4x4 viewProjection;
    float4x4 toCascade[CASCADE_COUNT];
    float3 sunDirection;
    float exposure;
    float2 pixelSize;
};

SamplerState surfaceSampler : register(s0);
SamplerComparisonState shadowSampler : register(s1);

#endif
