mod packing;

use serde_json::{Value, json};

use super::model::Layout;
use super::{LayoutFormat, Rows, render};
use crate::fixture::Fixture;

fn printed(text: &str, format: LayoutFormat) -> String {
    render(&Layout::of(&[(None, Fixture::parse(text).analyze())]), format, Rows::All)
}

fn entries(text: &str) -> Vec<Value> {
    serde_json::from_value(
        serde_json::from_str::<Value>(&printed(text, LayoutFormat::Json)).unwrap()["entries"]
            .take(),
    )
    .unwrap()
}

fn binding(text: &str, name: &str) -> Value {
    entries(text)[0]["bindings"]
        .as_array()
        .unwrap()
        .iter()
        .find(|binding| binding["name"] == name)
        .unwrap()
        .clone()
}

/// The used bindings of the first entry point, as `name=t3/space` or `name=binding/set`.
#[track_caller]
fn check(text: &str, expected: &str) {
    let describe = |binding: &Value| match binding["class"].as_str() {
        Some(class) => format!(
            "{}={class}{}/{}",
            binding["name"].as_str().unwrap(),
            binding["register"],
            binding["space"]
        ),
        None => format!(
            "{}={}/{}",
            binding["name"].as_str().unwrap(),
            binding["binding"],
            binding["set"]
        ),
    };
    let entries = entries(text);
    let used =
        entries[0]["bindings"].as_array().unwrap().iter().filter(|binding| binding["used"] == true);
    assert_eq!(used.map(describe).collect::<Vec<_>>().join(" "), expected);
}

const MIXED: &str = "
struct Material { Buffer<float> albedo; };
tbuffer T { float t; }
Material material;
cbuffer C { float c; }
Buffer<float> idle : register(t0), pinned : register(t1), pair[2], single, elsewhere : register(space2);
float loose;
float4 main() : SV_Target { return t + material.albedo[0] + c + pinned[0] + pair[0][0] + single[0] + elsewhere[0] + loose; }";

#[test]
fn implicit_registers_take_the_lowest_gap_in_dxcs_order() {
    check(
        MIXED,
        "T=t5/0 material.albedo=t4/0 C=b1/0 pinned=t1/0 pair=t2/0 single=t0/0 elsewhere=t0/2 $Globals=b0/0",
    );
}

#[test]
fn flags_move_implicit_registers() {
    let reserved = "T=t6/0 material.albedo=t5/0 C=b1/0 pinned=t1/0 pair=t2/0 single=t4/0 elsewhere=t0/2 $Globals=b0/0";
    check(&format!("// flags: -flegacy-resource-reservation{MIXED}"), reserved);
    let moved = "T=t3/7 material.albedo=t0/0 C=b0/7 pinned=t1/0 pair=t0/7 single=t2/7 elsewhere=t0/2 $Globals=b0/0";
    check(&format!("// flags: -auto-binding-space 7{MIXED}"), moved);
}

#[test]
fn vulkan_numbers_unused_resources_and_hidden_counters_too() {
    let shader = "
[[vk::binding(0)]] Buffer<uint> idle;
RWStructuredBuffer<uint> pool;
AppendStructuredBuffer<uint> queue;
Buffer<uint> shifted : register(t1, space1);
uint loose;
[numthreads(1, 1, 1)] void main() { queue.Append(loose); pool[pool.IncrementCounter()] = shifted[0]; }";
    check(
        &format!("// flags: -spirv -fvk-t-shift 10 1{shader}"),
        "pool=1/0 queue=2/0 counter.var.queue=3/0 shifted=11/1 $Globals=4/0 counter.var.pool=5/0",
    );
}

#[test]
fn vulkan_flattens_structs_and_joins_combined_samplers() {
    let shader = "// flags: -spirv
struct Material { Texture2D maps[2]; };
Material material : register(t4);
[[vk::combinedImageSampler]] Texture2D sky : register(t0);
[[vk::combinedImageSampler]] SamplerState skySampler : register(s0);
float4 main() : SV_Target { return material.maps[1].Load(0) + sky.Sample(skySampler, 0); }";
    check(shader, "material.maps[1]=5/0 sky=0/0");
    assert_eq!(
        binding(shader, "sky")["descriptor_type"],
        "VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER"
    );
}

#[test]
fn descriptor_heaps_take_the_lowest_free_bindings_of_set_0() {
    let shader = "Texture2D a : register(t0);
float4 main() : SV_Target { Texture2D t = ResourceDescriptorHeap[0]; SamplerState s = SamplerDescriptorHeap[0]; return t.Sample(s, 0); }";
    check(
        &format!("// flags: -spirv\n{shader}"),
        "ResourceDescriptorHeap=1/0 SamplerDescriptorHeap=2/0",
    );
    check(
        &format!("// flags: -spirv -fvk-bind-resource-heap 4 2\n{shader}"),
        "ResourceDescriptorHeap=4/2 SamplerDescriptorHeap=1/0",
    );
}

#[test]
fn the_counters_of_the_resource_heap_come_last() {
    let shader = |result| {
        format!(
            "// flags: -spirv
Texture2D a : register(t0);
uint count(RWStructuredBuffer<uint> buffer) {{ return buffer.IncrementCounter(); }}
uint main(uint i : I) : SV_Target {{ RWStructuredBuffer<uint> b = ResourceDescriptorHeap[i]; return {result}; }}"
        )
    };
    check(&shader("b[0]"), "ResourceDescriptorHeap=1/0");
    check(&shader("count(b)"), "counter.var.ResourceDescriptorHeap=2/0");
    check(
        &shader("b[b.IncrementCounter()]").replace("-spirv", "-spirv -fvk-bind-counter-heap 7 3"),
        "ResourceDescriptorHeap=1/0 counter.var.ResourceDescriptorHeap=7/3",
    );
}

#[test]
fn the_counter_heap_keeps_implicit_resources_off_its_binding() {
    let shader = "Texture2D a; float4 main() : SV_Target { return a.Load(0); }";
    check(&format!("// flags: -spirv -fvk-bind-counter-heap 0 0\n{shader}"), "a=1/0");
}

#[test]
fn spirv_types_follow_the_texel_and_the_target() {
    for (declaration, expected) in [
        ("Texture2DMSArray<int2> r", "OpTypeImage %int 2D 2 1 1 1 Unknown"),
        ("Buffer<half4> r", "OpTypeImage %float Buffer 2 0 0 1 Rgba16f"),
        ("RWTexture3D<float3> r", "OpTypeImage %float 3D 2 0 0 2 Unknown"),
        (
            "[[vk::image_format(\"rgba8\")]] RWTexture1D<float4> r",
            "OpTypeImage %float 1D 2 0 0 2 Rgba8",
        ),
        ("ByteAddressBuffer r", "StorageBuffer Block NonWritable"),
    ] {
        assert_eq!(
            binding(&format!("// flags: -spirv -fspv-target-env=vulkan1.2\n{declaration};"), "r")["spirv"]
                ["type"],
            expected
        );
    }
}

#[test]
fn members_are_packed_in_rows() {
    for (members, expected) in [
        ("float a; float3 b; float2 c; float3 d;", json!([0, 4, 16, 32])),
        ("float a; float b[2]; float c;", json!([0, 16, 36])),
        ("float3x2 a; float b; row_major float3x2 c; float d;", json!([0, 28, 32, 72])),
        ("float a; double b; min16float c; float d;", json!([0, 8, 16, 32])),
        ("struct { float a; min16float b; } s; float c;", json!([0, 8])),
        ("struct { float a; } s; float b; static float c; float d;", json!([0, 4, 8])),
    ] {
        let offsets: Vec<_> = binding(&format!("cbuffer C {{ {members} }}"), "C")["members"]
            .as_array()
            .unwrap()
            .iter()
            .map(|member| member["offset"].clone())
            .collect();
        assert_eq!(json!(offsets), expected, "{members}");
    }
}

#[test]
fn the_dxil_view_has_the_handle_and_its_properties() {
    for (declaration, statement, words) in [
        ("Texture2DMS<float4, 4> r", "return r.Load(0, 0);", [0x3, 0x40409]),
        ("RWBuffer<uint2> r", "r[0] = 0;", [0x100a, 0x205]),
        (
            "struct S { float a; double b; float c; }; StructuredBuffer<S> r",
            "return r[0].a;",
            [0x30c, 24],
        ),
        ("AppendStructuredBuffer<float4> r", "r.Append(0);", [0x900c, 16]),
    ] {
        let shader =
            format!("{declaration}; float4 main() : SV_Target {{ {statement} return 0; }}");
        assert_eq!(binding(&shader, "r")["dxil"]["properties"], json!(words), "{declaration}");
    }
    let shader = "// flags: -T ps_6_0\nTexture2D r[4] : register(t3, space2); float4 main() : SV_Target { return r[2].Load(0); }";
    let dxil = &binding(shader, "r")["dxil"];
    assert_eq!(
        [&dxil["operation"], &dxil["res_bind"], &dxil["load_types"]],
        [&json!("createHandle"), &json!([3, 6, 2, 0]), &json!(["ResRet.f32"])]
    );
}

#[test]
fn entry_points_and_stages_are_inferred() {
    let shader = r#"
struct Varyings { float4 position : SV_Position; };
Varyings helper(float4 position) { return (Varyings)0; }
Varyings project(float4 position : POSITION) { return helper(position); }
void DepthPS(Varyings input) {}
[maxvertexcount(1)] void spread(point Varyings input[1], inout PointStream<Varyings> stream) {}
[numthreads(1, 1, 1)] void cull() {}
[shader("miss")] void sky(inout Varyings payload) {}"#;
    let found: Vec<_> = entries(shader)
        .iter()
        .map(|entry| {
            format!("{} {}", entry["name"].as_str().unwrap(), entry["stage"].as_str().unwrap())
        })
        .collect();
    assert_eq!(found, ["project vs", "DepthPS ps", "spread gs", "cull cs", "sky miss"]);
    assert_eq!(entries("Texture2D a;")[0]["name"], Value::Null);
}

#[test]
fn tables_say_what_feeds_each_resource_and_keep_names_plain() {
    let shader = r#"Texture2D<float> _a_ : register(t3);
[RootSignature("CBV(b0), DescriptorTable(UAV(u0), SRV(t1, numDescriptors = 4))")] float4 main() : SV_Target { return _a_.Load(0); }"#;
    let text = printed(shader, LayoutFormat::Text);
    assert!(
        text.contains(
            "t3        0      _a_   Texture2D<float>  certain  parameter 1, table offset 3"
        ),
        "{text}"
    );
    assert!(text.contains("root signature, 3 DWORDs"), "{text}");
    assert!(
        printed(shader, LayoutFormat::Markdown)
            .contains(r"| t3 | 0 | \_a\_ | Texture2D\<float\> |")
    );
}

#[test]
fn a_sampled_texture_takes_a_binding_and_no_automatic_shift() {
    let shader = "// flags: -spirv -fvk-t-shift 10 0 -fvk-auto-shift-bindings
vk::SampledTextureCUBEArray<float4> probes;
RWBuffer<float> result;
[numthreads(1, 1, 1)] void main() { result[0] = probes.SampleLevel(0, 0).x; }";
    check(shader, "probes=0/0 result=1/0");
    let probes = binding(shader, "probes");
    assert_eq!(probes["descriptor_type"], "VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER");
    assert!(probes.to_string().contains("OpTypeSampledImage of OpTypeImage %float Cube 0 1 0 1"));
}

#[test]
fn later_releases_keep_arrays_beside_a_struct_of_resources_but_count_their_elements() {
    let shader = "struct Material { Texture2D albedo; };
Material material;
Texture2D layers[3], last;
float4 main() : SV_Target { return layers[1].Load(0) + last.Load(0); }";
    check(&format!("// flags: -spirv\n{shader}"), "layers[1]=2/0 last=4/0");
    check(&format!("// flags: -spirv\n// compiler: dxc-1.9\n{shader}"), "layers=1/0 last=4/0");
    check(&format!("// flags: -spirv -T ps_6_9\n{shader}"), "layers=1/0 last=4/0");
}

#[test]
fn an_image_format_can_be_unknown_from_1_9_on() {
    let format = |setting| {
        let image = r#"[[vk::image_format("unknown")]] RWTexture2D<float> image;"#;
        binding(&format!("// flags: -spirv\n// compiler: {setting}\n{image}"), "image").to_string()
    };
    assert!(format("dxc-1.8").contains("2 R32f") && format("dxc-1.9").contains("2 Unknown"));
}

#[test]
fn a_table_of_fxc_says_so_and_has_no_dxil() {
    let shader = |profile| {
        format!(
            "// flags: -T {profile}\nBuffer<float> a; float main() : SV_Target {{ return a[0]; }}"
        )
    };
    let [old, new] = ["ps_5_0", "ps_6_0"].map(|it| printed(&shader(it), LayoutFormat::Text));
    assert!(old.starts_with("main (ps), FXC at 5_0\n") && !old.contains("DXIL"), "{old}");
    assert!(new.contains("DXIL") && !new.contains("FXC"), "{new}");
    let entry = &entries(&shader("ps_5_0"))[0];
    assert_eq!([&entry["compiler"], &entry["model"]], ["fxc", "5_0"]);
}

#[test]
fn later_releases_keep_an_array_in_a_struct_on_one_binding() {
    let shader = "// flags: -spirv
// compiler: dxc-1.9
struct Material { Texture2D maps[3]; Texture2D mask; };
Material materials[2];
float4 main() : SV_Target { return materials[1].maps[2].Load(0) + materials[1].mask.Load(0); }";
    check(shader, "materials[1].maps=4/0 materials[1].mask=7/0");
    assert_eq!(binding(shader, "materials[1].maps")["descriptor_count"], 3);
}

#[test]
fn the_counters_of_a_flattened_array_reserve_one_binding() {
    let shader = |buffer, method| {
        format!(
            "// flags: -spirv -fspv-flatten-resource-arrays
{buffer}StructuredBuffer<uint> b[3];
Buffer<uint> last;
uint main() : SV_Target {{ return last[b[2].{method}()]; }}"
        )
    };
    check(&shader("RW", "IncrementCounter"), "last=3/0 counter.var.b[2]=6/0");
    check(&shader("Consume", "Consume"), "b[2]=2/0 counter.var.b[2]=5/0 last=4/0");
}

#[test]
fn a_long_vector_has_a_stride() {
    let weights = binding("// flags: -T ps_6_9\nStructuredBuffer<vector<float, 9> > w;", "w");
    assert_eq!(weights["type"], "StructuredBuffer<vector<float, 9>>");
    assert_eq!(weights["stride"], 36);
}

#[test]
fn a_bindless_shader_lists_its_heap_accesses() {
    let text = "float4 main(uint i : I) : SV_Target {
        Texture2D<float4> albedo = ResourceDescriptorHeap[i];
        SamplerState unused = SamplerDescriptorHeap[0];
        return albedo.Load(0);
    }";
    let access = |heap, line, ty, level| json!({"heap": heap, "file": "main.hlsl", "line": line, "type": ty, "use": level});
    assert_eq!(
        entries(text)[0]["heap_accesses"],
        json!([
            access("ResourceDescriptorHeap", 2, "Texture2D<float4>", "certain"),
            access("SamplerDescriptorHeap", 3, "SamplerState", "no"),
        ])
    );
    assert!(printed(text, LayoutFormat::Text).contains("ResourceDescriptorHeap[]"));
}

#[test]
fn some_flags_keep_resources_alive() {
    let with = |flags: &str| {
        format!(
            "// flags: -T ps_6_0 {flags}
            Buffer<float> never; Buffer<float> dead; Buffer<float> zero; Buffer<float> used;
            float4 main() : SV_Target {{ float unread = dead[0]; return zero[0] * 0 + used[0]; }}"
        )
    };
    let all = "never=0/0 dead=1/0 zero=2/0 used=3/0";
    for (flags, expected) in [
        ("-precise-output sv_target", "zero=t0/0 used=t1/0"),
        ("-precise-output OTHER", "used=t0/0"),
        ("-spirv -fspv-preserve-interface -fspv-target-env=vulkan1.3", all),
        ("-spirv -fspv-preserve-interface -fspv-target-env=vulkan1.1", "used=3/0"),
        ("-spirv -Oconfig=--loop-unroll", all),
        ("-spirv -Oconfig=-O", "used=3/0"),
        ("-spirv -fspv-debug=vulkan-with-source", "dead=1/0 used=3/0"),
        ("-spirv -fspv-debug=line", "used=3/0"),
    ] {
        check(&with(flags), expected);
    }
}
