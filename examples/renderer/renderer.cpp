// The lighting pass of a Direct3D 12 renderer. It compiles, and so does lighting.hlsl.
// Its two mistakes lie between the two files, and are marked.
#include <DirectXMath.h>
#include <d3d12.h>
#include <d3dcompiler.h>
#include <wrl/client.h>

using DirectX::XMFLOAT3;
using Microsoft::WRL::ComPtr;

// Mistake: HLSL lets no vector straddle 16 bytes, so the shader reads `color` from byte 16.
struct Light
{
    XMFLOAT3 direction;
    XMFLOAT3 color;
    float intensity;
};

class LightingPass
{
public:
    void Create(ID3D12Device* device);
    void Record(ID3D12GraphicsCommandList* list, const Light& light, D3D12_GPU_DESCRIPTOR_HANDLE textures);

private:
    enum Parameter { LightConstants, Textures, ParameterCount };

    ComPtr<ID3D12RootSignature> signature;
    ComPtr<ID3D12PipelineState> pipeline;
};

void LightingPass::Create(ID3D12Device* device)
{
    // Mistake: the shader has gained a third texture.
    const D3D12_DESCRIPTOR_RANGE ranges[] = {
        {D3D12_DESCRIPTOR_RANGE_TYPE_SRV, 2, 0, 0, D3D12_DESCRIPTOR_RANGE_OFFSET_APPEND},
        {D3D12_DESCRIPTOR_RANGE_TYPE_UAV, 1, 0, 0, D3D12_DESCRIPTOR_RANGE_OFFSET_APPEND},
    };
    D3D12_ROOT_PARAMETER parameters[ParameterCount] = {};
    parameters[LightConstants].ParameterType = D3D12_ROOT_PARAMETER_TYPE_32BIT_CONSTANTS;
    parameters[LightConstants].Constants = {0, 0, 8};
    parameters[Textures].ParameterType = D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE;
    parameters[Textures].DescriptorTable = {_countof(ranges), ranges};

    const D3D12_ROOT_SIGNATURE_DESC layout = {ParameterCount, parameters};
    ComPtr<ID3DBlob> blob;
    D3D12SerializeRootSignature(&layout, D3D_ROOT_SIGNATURE_VERSION_1, &blob, nullptr);
    device->CreateRootSignature(0, blob->GetBufferPointer(), blob->GetBufferSize(), IID_PPV_ARGS(&signature));

    ComPtr<ID3DBlob> shader;
    D3DCompileFromFile(L"lighting.hlsl", nullptr, nullptr, "Shade", "cs_5_1", 0, 0, &shader, nullptr);

    D3D12_COMPUTE_PIPELINE_STATE_DESC description = {};
    description.pRootSignature = signature.Get();
    description.CS = {shader->GetBufferPointer(), shader->GetBufferSize()};
    device->CreateComputePipelineState(&description, IID_PPV_ARGS(&pipeline));
}

void LightingPass::Record(ID3D12GraphicsCommandList* list, const Light& light, D3D12_GPU_DESCRIPTOR_HANDLE textures)
{
    list->SetComputeRootSignature(signature.Get());
    list->SetPipelineState(pipeline.Get());
    list->SetComputeRoot32BitConstants(LightConstants, sizeof(light) / 4, &light, 0);
    list->SetComputeRootDescriptorTable(Textures, textures);
    list->Dispatch(1920 / 8, 1080 / 8, 1);
}
