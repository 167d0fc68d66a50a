use super::{Scene, offers, using_both};

#[test]
fn an_unbound_resource_moves_or_the_range_widens() {
    offers(
        &using_both(
            r#"Texture2D a : register(t0);
            Texture2D $0b : register(t2);
            [RootSignature("DescriptorTable(SRV(t0, numDescriptors = 2))")]"#,
        ),
        &[
            ("Move to t1", "register(t1)"),
            ("Widen the root signature's range to cover t2", "numDescriptors = 3"),
        ],
    );
}

#[test]
fn a_table_is_added_in_the_header_and_outside_shared_parts() {
    offers(
        r#"
//- /signatures.hlsli
#define FRAME "CBV(b0)"
#define MAIN FRAME ", StaticSampler(s0)"
#define OTHER FRAME ", CBV(b1)"
//- /main.hlsl
#include "signatures.hlsli"
Texture2D $0a : register(t4);
[RootSignature(MAIN)] float4 main() : SV_Target { return a.Load(0); }"#,
        &[(
            "Add a table for t4 to the root signature",
            r#"MAIN FRAME ", DescriptorTable(SRV(t4)), Static"#,
        )],
    );
}

#[test]
fn loose_constants_are_covered_from_any_of_them() {
    offers(
        r#"float4 first;
        float4 $0second;
        [RootSignature("")] float4 main() : SV_Target { return second; }"#,
        &[("Add a table for b0 to the root signature", "DescriptorTable(CBV(b0))")],
    );
}

#[test]
fn a_hidden_or_denied_resource_is_revealed() {
    let shader = |signature: &str| {
        format!(
            "cbuffer $0C : register(b0) {{ float4 c; }}
            [RootSignature(\"{signature}\")] float4 main() : SV_Target {{ return c; }}"
        )
    };
    offers(
        &shader("CBV(b0, visibility = SHADER_VISIBILITY_VERTEX), CBV(b1)"),
        &[
            ("Make b0 visible to all stages", "= SHADER_VISIBILITY_ALL"),
            ("Move to b1", "register(b1)"),
        ],
    );
    offers(
        &shader("RootFlags(DENY_PIXEL_SHADER_ROOT_ACCESS), CBV(b0), CBV(b1)"),
        &[("Remove `DENY_PIXEL_SHADER_ROOT_ACCESS`", "RootFlags(0)")],
    );
}

#[test]
fn a_texture_moves_off_a_root_descriptor() {
    offers(
        &using_both(
            r#"Texture2D a : register(t1);
            Texture2D $0b : register(t0);
            [RootSignature("SRV(t0), DescriptorTable(SRV(t1, numDescriptors = 2))")]"#,
        ),
        &[("Move to t2", "b : register(t2)")],
    );
}

#[test]
fn missing_flags_are_added_from_the_entry_point() {
    offers(
        r#"[RootSignature("")]
        float4 $0main() : SV_Target { Texture2D t = ResourceDescriptorHeap[0]; return t.Load(0); }"#,
        &[(
            "Add `CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED` to the root signature",
            "RootFlags(CBV_SRV_UAV",
        )],
    );
    offers(
        r#"[Root$0Signature("")] float4 main(float4 p : POSITION) : SV_Position { return p; }"#,
        &[(
            "Add `ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT` to the root signature",
            "RootFlags(ALLOW_INPUT",
        )],
    );
}

#[test]
fn root_constants_are_raised_even_through_a_macro_argument() {
    let shader = |count: &str, more: &str| {
        format!(
            r#"#define QUOTE(text) #text
            #define CONSTANTS(n) "RootConstants(num32BitConstants = " QUOTE(n) ", b0)"
            #define COUNT 2
            #define RS CONSTANTS({count})
            cbuffer C : register(b0) {{ float4 c; float $0d; }}
            [RootSignature(RS)] float4 PSMain() : SV_Target {{ return c * d {more}; }}
            [RootSignature(RS)] float4 VSMain() : SV_Position {{ return c; }}"#
        )
    };
    offers(&shader("4", ""), &[("Raise `num32BitConstants` to 5", "CONSTANTS(5)")]);
    offers(&shader("COUNT", ""), &[("Raise `num32BitConstants` to 5", "COUNT 5")]);
    offers(&shader("COUNT", "* COUNT"), &[]);
}

#[test]
fn a_root_signature_is_generated_with_the_line_endings_of_the_file() {
    let text = "cbuffer C { float4 c; }\nTexture2D a[2]; RWBuffer<float4> o; SamplerState s;
[numthreads(1, 1, 1)]\nvoid $0main() { o[0] = a[1].SampleLevel(s, c.xy, 0); }";
    let expected = r#"s;
#define MAIN_RS \
    "CBV(b0), " \
    "DescriptorTable(SRV(t0, numDescriptors = 2), UAV(u0)), " \
    "DescriptorTable(Sampler(s0))"

[RootSignature(MAIN_RS)]
[numthreads"#;
    for ending in ["\n", "\r\n"] {
        let expected = expected.replace('\n', ending);
        offers(&text.replace('\n', ending), &[("Generate a root signature for `main`", &expected)]);
    }
}

#[test]
fn the_stages_of_a_pipeline_can_share_a_generated_signature() {
    offers(
        "#define PSMAIN_RS\nTexture2D a : register(t0), b : register(t1);
        float4 VSMain(float4 p : POSITION) : SV_Position { return p + a.Load(0); } float4
        $0PSMain() : SV_Target { return b.Load(0); }",
        &[
            ("Generate a root signature for `PSMain`", "[RootSignature(PSMAIN_RS2)]"),
            (
                "Generate one root signature for all 2 graphics entry points",
                "SRV(t0, numDescriptors = 2)",
            ),
        ],
    );
}

#[test]
fn no_signature_is_generated_from_what_is_unknown() {
    offers("Texture2D a : register(SLOT);\nfloat4 $0main() : SV_Target { return a.Load(0); }", &[]);
    offers(
        "Texture2D a[N] : register(t0);\nfloat4 $0main() : SV_Target { return a[1].Load(0); }",
        &[],
    );
    offers("#include \"lost.hlsli\"\nfloat4 $0main() : SV_Target { return Shade(); }", &[]);
}

#[test]
fn a_suppression_fits_where_it_stands() {
    let allowed = |text: &str| {
        let scene = Scene::new(text);
        let (actions, _) = scene.actions();
        let action = actions.iter().find(|it| it.title.starts_with("Allow")).expect("an action");
        scene.after(action).root().text().to_owned()
    };
    assert_eq!(
        allowed("Texture2D a : register(t0);\r\n\tTexture2D $0b : register(t0);\r\n"),
        "Texture2D a : register(t0);\r\n\t// hlsl-bindings: allow(register-shared)\r\n\tTexture2D b : register(t0);\r\n"
    );
    let entry = "\n[RootSignature(RS)] float4 main() : SV_Target { return 0; }";
    let in_macro = allowed(&format!("#define RS \\\n  \"CBV($0t0)\"{entry}"));
    assert!(
        in_macro.contains("\\\n  /* hlsl-bindings: allow(rootsig-syntax) */ \\\n  \"CBV"),
        "{in_macro}"
    );
    let in_string = allowed(&format!("#define RS \"CBV(b0), \\\n  CBV($0t0)\"{entry}"));
    assert!(
        in_string.starts_with("// hlsl-bindings: allow-file(rootsig-syntax)\n#define"),
        "{in_string}"
    );
}
