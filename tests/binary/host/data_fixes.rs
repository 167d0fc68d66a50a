//! The findings about data in an editor: they follow edits, and each fix ends its finding.

use serde_json::json;

use super::changed;
use super::data::{HOST, SHADER, sprite};
use super::server::{ask_at, fixes};
use crate::support::{Client, Tree};

#[test]
fn findings_follow_edits_of_a_header_that_no_layout_needs() {
    let (header, source) = HOST.split_once("void").unwrap();
    let tree = sprite(&format!("#include \"sprite.h\"\nvoid{source}"), SHADER);
    tree.write("sprite.h", header);
    let mut client = Client::start(&tree);
    client.open_saved("sprite.hlsl");
    client.open_as("cpp", "sprite.h", header);
    client.set_text("sprite.h", &changed(header, "2 corner", "3 corner"));
    client.expect(["sprite.h:3 layout-offset"]);
    client.expect_repeated(["sprite.hlsl:3 layout-offset"]);
    assert_eq!(client.ask("hlslBindings/isInput", "sprite.h", json!({})), true);
    client.close("sprite.h");
    client.expect([]);
    tree.write("sprite.h", changed(header, "XMFLOAT2 size;", ""));
    client.expect(["sprite.h:4 layout-offset"]);
}

#[test]
fn either_side_can_be_padded_or_reordered() {
    let shader = changed(&changed(SHADER, "    float2 size;\n", ""), " + size.x", "");
    for (host, shader, part, line, expected) in [
        (
            changed(HOST, "    XMFLOAT2 size;\n", ""),
            &*shader,
            "tint",
            3,
            &["Insert padding in C++: float padding0[2];\n    "][..],
        ),
        (
            changed(HOST, "XMFLOAT4 tint", "XMFLOAT4 spare; XMFLOAT4 tint"),
            SHADER,
            "tint",
            4,
            &["Insert padding in HLSL (edits `sprite.hlsl`): float4 padding0;\n    "],
        ),
        (
            changed(HOST, "corner;\n    XMFLOAT2 size", "size;\n    XMFLOAT2 corner"),
            SHADER,
            "corner",
            3,
            &[
                "Reorder the members in C++: XMFLOAT2 corner;\n    XMFLOAT2 size;",
                "Reorder the members in HLSL (edits `sprite.hlsl`): float2 size;\n    float2 corner;",
            ],
        ),
    ] {
        let tree = sprite(&host, shader);
        let mut client = Client::start(&tree);
        client.open_as("cpp", "app.cpp", &host);
        client.expect([&*format!("app.cpp:{line} layout-offset")]);
        assert_eq!(fixes(&mut client, "app.cpp", &host, part), expected);
    }
}

#[test]
fn a_bool_is_widened() {
    let shader =
        "cbuffer Fog { bool on; float far; }; float main() : SV_Target { return on * far; }";
    let host = "struct Fog { bool on = true; float far; }; int n = sizeof(Fog);";
    let tree = sprite(host, shader);
    let mut client = Client::start(&tree);
    client.open_as("cpp", "app.cpp", host);
    client.expect(["app.cpp:1 layout-type"]);
    assert_eq!(
        fixes(&mut client, "app.cpp", host, "on ="),
        ["Declare `on` as an `int`: int on = true;"]
    );
}

#[test]
fn faults_within_a_shader_have_fixes() {
    let both = "[[variant]]\nname = 'a'\n[[variant]]\nname = 'b'\nargs = ['-spirv']";
    for (shader, configuration, rule, part, expected) in [
        (
            "Texture2D t[]; float4 main(float u : U) : SV_Target { return t[u * 2].Load(0); }",
            "",
            "index-nonuniform",
            "u * 2",
            "Wrap the index in `NonUniformResourceIndex`: NonUniformResourceIndex(u * 2)",
        ),
        (
            "cbuffer C { float a; float pad[3]; float4 c; }; float4 main() : SV_Target { return a * c; }",
            "",
            "cbuffer-padding-array",
            "pad",
            "Write the padding as a vector: float3 pad;",
        ),
        (
            "struct S { float3 a; float3 c; float d; float e; }; StructuredBuffer<S> s; float3 main() : SV_Target { return s[0].c; }",
            both,
            "layout-target",
            "c;",
            "Reorder the members so that they fill rows: float d; float3 c;",
        ),
    ] {
        let tree = Tree::new(&[("a.hlsl", shader), ("hlsl-bindings.toml", configuration)]);
        let mut client = Client::start(&tree);
        client.open_saved("a.hlsl");
        client.expect([&*format!("a.hlsl:1 {rule}")]);
        assert_eq!(fixes(&mut client, "a.hlsl", shader, part)[0], expected);
    }
}

#[test]
fn hover_shows_inner_members_and_the_other_targets_offsets() {
    let shader = "struct Ray { float3 from; float3 to; }; struct Path { uint id; Ray ray; };
StructuredBuffer<Path> paths; float3 main() : SV_Target { return paths[0].ray.to; }";
    let tree = Tree::new(&[("a.hlsl", shader)]);
    let mut client = Client::start(&tree);
    client.open_saved("a.hlsl");
    let hover = ask_at(&mut client, "hover", "a.hlsl", shader, "paths;");
    let table = "    0  uint id\n    4  Ray ray // 16 for Vulkan\n    4    float3 from // 16 for Vulkan\n   16    float3 to // 32 for Vulkan";
    assert!(hover["contents"]["value"].as_str().unwrap().contains(table), "{hover}");
    let text = tree.run("layout a.hlsl -- -spirv").stdout;
    let rows =
        Vec::from_iter(text.lines().map(|it| Vec::from_iter(it.split_whitespace()).join(" ")));
    assert_eq!(
        rows[rows.len() - 5..],
        [
            "4 12 (padding)",
            "16 32 ray Ray 4",
            "16 12 ray.from float3 4",
            "28 4 (padding)",
            "32 12 ray.to float3 16"
        ]
    );
}
