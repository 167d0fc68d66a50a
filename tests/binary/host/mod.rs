//! Shaders against the C++ that feeds them.

mod command_line;
mod data;
mod data_fixes;
mod export;
mod server;
mod supplies;

use crate::support::Tree;

const PLAIN: &str = include_str!("plain.cpp");
const WRAPPER: &str = include_str!("wrapper.cpp");
const VULKAN: &str = include_str!("vulkan.cpp");

const LIT: &str = "cbuffer Frame : register(b0) { float4 tint; };
Texture2D albedo : register(t0);
Texture2D normals : register(t1);
float4 shade() : SV_Target { return tint * albedo.Load(0) + normals.Load(0); }";

const FILL: &str = "struct Push { float4 tint; uint level; };
[[vk::push_constant]] Push push;
[[vk::binding(0)]] RWStructuredBuffer<float4> result;
[[vk::binding(1)]] Texture2D levels[4];
[numthreads(1, 1, 1)] void main() { result[0] = push.tint * levels[push.level].Load(0); }";

#[track_caller]
fn changed(text: &str, old: &str, new: &str) -> String {
    assert_eq!(text.matches(old).count(), 1, "{old}");
    text.replace(old, new)
}

fn direct3d(host: &str, shader: &str) -> Tree {
    Tree::new(&[("app.cpp", host), ("lit.hlsl", shader)])
}

fn vulkan(host: &str, shader: &str) -> Tree {
    Tree::new(&[("app.cpp", host), ("shaders/fill.hlsl", shader)])
}
