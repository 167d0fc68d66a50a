//! What the code is seen to hand to a binding.

use super::changed;
use crate::support::{NONE, Tree};

const SHADER: &str = "struct Item { float4 color; uint next; };
StructuredBuffer<Item> items : register(t1);
cbuffer Pick : register(b0) { float gain; uint first; };
float4 main() : SV_Target { return gain * items[first].color; }";

const DIRECT3D_11: &str = "struct Settings { float a; unsigned b; };
class Pass {
    ComPtr<ID3D11Buffer> list, constants; ComPtr<ID3D11ShaderResourceView> view; ComPtr<ID3D11PixelShader> shader;
    void create(ID3D11Device* device) {
        auto code = read(\"list.cso\");
        device->CreatePixelShader(code.data(), code.size(), nullptr, &shader);
        D3D11_BUFFER_DESC desc = {};
        device->CreateBuffer(&desc, nullptr, &constants);
        desc.MiscFlags = D3D11_RESOURCE_MISC_BUFFER_STRUCTURED; desc.StructureByteStride = 20;
        device->CreateBuffer(&desc, nullptr, &list);
        device->CreateShaderResourceView(list.Get(), nullptr, &view);
    }
    void draw(ID3D11DeviceContext* context, Settings settings) {
        context->UpdateSubresource(constants.Get(), 0, nullptr, &settings, 0, 0);
        context->PSSetShaderResources(1, 1, view.GetAddressOf());
        context->PSSetConstantBuffers(0, 1, constants.GetAddressOf());
        context->PSSetShader(shader.Get(), nullptr, 0);
        context->Draw(3, 0);
    }
};";

fn check(host: &str) -> Vec<String> {
    Tree::new(&[
        ("app.cpp", host),
        ("list.hlsl", SHADER),
        ("other.hlsl", "float main() : SV_Target { return 0; }"),
    ])
    .check(".")
}

#[test]
fn a_stride_is_held_against_the_shader_that_draws_with_it() {
    let stale = changed(DIRECT3D_11, "= 20", "= 16");
    assert_eq!(check(DIRECT3D_11), NONE);
    assert_eq!(check(&stale), ["app.cpp:9 layout-stride"]);
    assert_eq!(check(&changed(&stale, "Resources(1,", "Resources(2,")), NONE);
    assert_eq!(check(&changed(&stale, "list.cso", "other.cso")), NONE);
    assert_eq!(check(&changed(&stale, "context->Draw", "apply(context); context->Draw")), NONE);
}

#[test]
fn an_upload_pairs_a_struct_whatever_its_names() {
    let swapped = changed(DIRECT3D_11, "float a; unsigned b;", "unsigned b; float a;");
    assert_eq!(check(&swapped), ["app.cpp:1 layout-type"]);
    let mapped = "D3D11_MAPPED_SUBRESOURCE m; context->Map(constants.Get(), 0, 4, 0, &m); *(Settings*)m.pData = settings;";
    let update = "context->UpdateSubresource(constants.Get(), 0, nullptr, &settings, 0, 0);";
    assert_eq!(check(&changed(&swapped, update, mapped)), ["app.cpp:1 layout-type"]);
    assert_eq!(check(&changed(&swapped, update, "")), NONE);
}

#[test]
fn root_constants_pair_the_struct_that_is_copied_into_them() {
    let host = changed(super::PLAIN, "ConstantBufferView(0)", "Constants(4, 0)");
    let table = "list->SetGraphicsRootDescriptorTable(";
    let host = changed(
        &host,
        table,
        &format!("list->SetGraphicsRoot32BitConstants(Frame, 4, &color, 0); {table}"),
    );
    let check = |ty: &str| {
        super::direct3d(&format!("struct Rgba {{ {ty} r, g, b, a; }} color;\n{host}"), super::LIT)
            .check(".")
    };
    assert_eq!(check("float"), NONE);
    assert_eq!(check("int"), ["app.cpp:1 layout-type"]);
}

#[test]
fn a_storage_image_needs_the_format_of_every_view_that_may_reach_it() {
    let shader = "[[vk::binding(2)]] RWTexture2D<float4> canvas;\n[numthreads(1, 1, 1)] void main() { canvas[uint2(0, 0)] = 1; }";
    let host = "void bind(VkDevice device, VkFormat given) {
    VkImageViewCreateInfo info = {}; info.format = VK_FORMAT_R16G16B16A16_SFLOAT;
    VkDescriptorImageInfo image = {}; vkCreateImageView(device, &info, nullptr, &image.imageView);
    VkWriteDescriptorSet write = {}; write.dstBinding = 2; write.pImageInfo = &image;
    write.descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
    vkUpdateDescriptorSets(device, 1, &write, 0, nullptr); /* more */ }";
    let check = |host: &str, shader: &str| {
        Tree::new(&[("app.cpp", host), ("fill.hlsl", shader)]).check(". -- -spirv")
    };
    assert_eq!(check(host, shader), ["fill.hlsl:1 vk-image-format"]);
    assert_eq!(check(host, &format!("[[vk::image_format(\"rgba16f\")]] {shader}")), NONE);
    assert_eq!(check(&changed(host, "R16G16B16A16", "R32G32B32A32"), shader), NONE);
    assert_eq!(check(&changed(host, "VK_FORMAT_R16G16B16A16_SFLOAT", "given"), shader), NONE);
    assert_eq!(
        check(
            &changed(host, "/* more */", "vkUpdateDescriptorSets(device, count, more, 0, 0);"),
            shader
        ),
        NONE
    );
}
