use super::{Scene, using_both};

fn markdown(scene: &Scene) -> Option<String> {
    scene.ask(|view, offset| Some(view.hover(offset)?.markdown.replace("  \n", "\n")))
}

#[track_caller]
fn says(text: &str, parts: &[&str]) {
    let markdown = markdown(&Scene::new(text)).expect("a hover");
    for part in parts {
        assert!(markdown.contains(part), "no {part:?} in\n{markdown}");
    }
}

#[test]
fn a_resource_reads_the_same_on_its_name_its_register_and_its_uses() {
    let text = r#"#define RS "CBV(b0), DescriptorTable(UAV(u0), SRV(t1, numDescriptors = 8))"
        Texture2D before : register(t2), after : register(t7);
        StructuredBuffer<float3> @lights[2] : @register(@t3);
        [RootSignature(RS)] float4 main() : SV_Target { return lights@[1][0].x; }"#;
    let expected = "```hlsl\nStructuredBuffer<float3> lights[2]\n```

**t3..t4, space0** · SRV · stride 12 · DXC
Root signature `RS`: parameter 1, table offset 3
Used by `main`
Next to `before` t2, `after` t7 · Free: t0..t1, t5..t6";
    for (cursor, _) in text.match_indices('@') {
        let text = format!("{}$0{}", &text[..cursor], &text[cursor..]).replace('@', "");
        assert_eq!(markdown(&Scene::new(&text)).as_deref(), Some(expected));
    }
}

#[test]
fn a_macro_call_shows_what_it_declares() {
    says(
        "#define PAIR(name, n) Texture2D name : register(t##n); SamplerState name##Sampler : register(s##n)
        PA$0IR(albedo, 3);",
        &["Texture2D<float4> albedo", "**t3, space0**", "SamplerState albedoSampler", "**s3, space0**"],
    );
}

#[test]
fn an_implicit_register_follows_the_picked_entry_point() {
    let text =
        using_both("Texture2D a, $0b;") + "float4 VSMain() : SV_Position { return b.Load(0); }";
    says(&text, &["**t1, space0** in `main` (implicit; t0 in `VSMain`)"]);
    let picked = markdown(&Scene::new(&text).picking("VSMain")).expect("a hover");
    assert!(picked.contains("**t0, space0** in `VSMain` (implicit; t1 in `main`)"), "{picked}");
}

#[test]
fn what_is_unknown_or_unused_is_said_to_be() {
    says(&using_both("Texture2D a, $0b : register(SLOT);"), &["**Unknown register**"]);
    says(&using_both("Texture2D a, b, $0c;"), &["**No register**", "No entry point uses it"]);
}

#[test]
fn a_constant_buffer_shows_offsets_and_padding() {
    says(
        "cbuffer $0C : register(b0) { float2 a; float3 b; float c[2]; }",
        &[
            "52 bytes",
            "    0  float2 a\n    8  // 8 bytes of padding\n   16  float3 b\n   28  // 4 bytes of padding\n   32  float c[2]",
        ],
    );
}

#[test]
fn a_member_shows_its_offset_and_its_buffer() {
    let place = ["float b", "offset 4 (c0.y), 4 bytes"];
    says(
        "cbuffer C : register(b2) { float a, b; } float f() { return $0b; }",
        &[place[0], place[1], "In `C`", "**b2,"],
    );
    says(
        "struct S { float a, b; }; ConstantBuffer<S> c[2]; float f() { return c[1].$0b; }",
        &place,
    );
    says("float a, b; float f() { return $0b; }", &[place[1], "In `$Globals`"]);
}

#[test]
fn vulkan_shows_the_binding_and_the_types() {
    says(
        "// flags: -spirv -fvk-u-shift 10 all\nRWTexture2D<float> $0a : register(u1, space2);",
        &[
            "**set 2, binding 11** (from u1) · `STORAGE_IMAGE`",
            "`OpTypeImage %float 2D 2 0 0 2 R32f`",
        ],
    );
    says(
        "// flags: -spirv\nAppendStructuredBuffer<uint> $0a;",
        &["Counter: **set 0, binding 1** (implicit)"],
    );
    says(
        "// flags: -spirv\ncbuffer $0C { float a[2]; float b; }",
        &["32  float b // 20 for Direct3D"],
    );
    says(
        "[[vk::binding(3, 1)]] Texture2D $0a : register(t0);",
        &["**t0, space0**", "Vulkan: **set 1, binding 3**"],
    );
}

#[test]
fn a_range_of_a_root_signature_shows_what_it_serves() {
    says(
        &using_both(
            r#"#define RS "CBV(b0), " "DescriptorTable(UAV(u0), S$0RV(t0, numDescriptors = 2))"
            Texture2D a : register(t1), b : register(t0);
            [RootSignature(RS)]"#,
        ),
        &[
            "**SRV range** t0..t1 · parameter 1, table offset 1",
            "1 DWORD; the signature, 3 of 64",
            "Serves `b` t0, `a` t1",
            "`space = 0`",
        ],
    );
}

#[test]
fn other_text_has_no_hover() {
    for text in
        ["Texture2D a; // $0a", "Texture2D a; float $0f() { return 0; }", "static float $0a;", "$0"]
    {
        assert_eq!(markdown(&Scene::new(text)), None, "{text}");
    }
}

#[test]
fn the_name_of_a_signature_shows_its_parameters() {
    says(
        r#"#define BASE "CBV(b0, visibility = SHADER_VISIBILITY_PIXEL), StaticSampler(s0)"
        #define RS BASE ", DescriptorTable(SRV(t0, numDescriptors = 2), UAV(u0))"
        [RootSignature(R$0S)] float4 main() : SV_Target { return 0; }"#,
        &["**Root signature** `RS` · 2 parameters · 3 DWORDs of 64
0: root CBV b0 · `SHADER_VISIBILITY_PIXEL`
1: descriptor table t0..t1, u0
Static samplers: s0"],
    );
}
