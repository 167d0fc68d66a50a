use serde_json::{Value, json};

use super::{FILL, LIT, PLAIN, VULKAN, WRAPPER, changed, direct3d, vulkan};
use crate::support::{NONE, Tree};

fn pipelines(tree: &Tree) -> Value {
    serde_json::from_str(&tree.run("pipelines --format json").stdout).unwrap()
}

#[test]
fn a_signature_is_read_and_linked_through_members() {
    let tree = direct3d(PLAIN, LIT);
    assert_eq!(
        pipelines(&tree),
        json!([{
            "host": { "file": "app.cpp", "line": 16 }, "complete": true, "stopped_at": null, "api": "d3d12",
            "signature": "CBV(b0), DescriptorTable(SRV(t0, numDescriptors = 2), visibility = SHADER_VISIBILITY_PIXEL)",
            "shaders": [{ "file": "lit.hlsl", "entry": "shade", "stage": "ps" }],
        }])
    );
    assert_eq!(tree.run("check --strict").stdout, "Checked 1 file: no findings.\n");
    let builds: Value = serde_json::from_str(&tree.run("builds --format json").stdout).unwrap();
    assert_eq!((&builds[0]["model"], &builds[0]["origin"]["line"]), (&json!("5_1"), &json!(23)));
}

#[test]
fn slips_in_a_signature_are_found_on_their_argument() {
    for (old, new, expected) in [
        ("SRV, 2, 0", "SRV, 1, 0", "app.cpp:10 rootsig-unbound"),
        ("VISIBILITY_PIXEL", "VISIBILITY_VERTEX", "app.cpp:12 rootsig-visibility"),
        ("View(0)", "View(1)", "app.cpp:13 rootsig-unbound"),
        ("Table(Textures", "Table(Frame", "app.cpp:32 host-root-index"),
    ] {
        let tree = direct3d(&changed(PLAIN, old, new), LIT);
        let mut found = tree.check(".");
        found.dedup();
        assert_eq!(found, [expected]);
        assert_eq!(tree.check("app.cpp"), tree.check("."));
        assert_eq!((tree.run("check").code, tree.run("check --strict").code), (0, 1));
        assert_eq!(tree.check(". --no-config"), NONE);
    }
}

#[test]
fn root_constants_need_room_only_for_the_members_that_are_read() {
    let host = changed(PLAIN, "ConstantBufferView(0)", "Constants(6, 0)");
    let padded =
        changed(LIT, "float4 tint;", "float4 tint; float gain; float2 unused[2]; float last;");
    assert_eq!(direct3d(&host, &changed(&padded, "return", "return gain *")).check("."), NONE);
    let found = direct3d(&host, &changed(&padded, "return", "return last *")).check(".");
    assert_eq!(found, ["app.cpp:13 rootsig-constants-size"]);
}

#[test]
fn a_named_file_gets_the_findings_of_its_own_pairs() {
    let moved = changed(LIT, "t1", "t2");
    let tree = direct3d(PLAIN, &moved);
    tree.write("other.hlsl", &moved);
    assert_eq!(tree.check("lit.hlsl"), ["app.cpp:10 rootsig-unbound"]);
    assert_eq!(tree.check("other.hlsl"), NONE);
    assert!(tree.run("check").stdout.contains("No layout is known for 1 of 2 entry points"));
}

#[test]
fn a_comment_on_either_side_silences_a_finding() {
    let (moved, comment) = (changed(LIT, "t1", "t2"), " // hlsl-bindings: allow(rootsig-unbound)");
    let in_shader = changed(&moved, "t2);", &format!("t2);{comment}"));
    assert_eq!(direct3d(PLAIN, &in_shader).check("."), NONE);
    let in_host = changed(PLAIN, "2, 0);", &format!("2, 0);{comment}"));
    assert_eq!(direct3d(&in_host, &moved).check("."), NONE);
}

#[test]
fn a_layout_that_is_read_in_part_says_where_and_judges_nothing() {
    for (old, new, line) in [
        ("SRV, 2, 0", "SRV, model.textureCount(), 0", 10),
        ("    ComPtr<ID3DBlob> blob;", "    patch(parameters); ComPtr<ID3DBlob> blob;", 15),
    ] {
        let tree = direct3d(&changed(PLAIN, old, new), &changed(LIT, "b0", "b5"));
        assert_eq!(tree.check("."), NONE);
        let listed = &pipelines(&tree)[0];
        assert_eq!(
            (&listed["complete"], &listed["stopped_at"]["line"]),
            (&json!(false), &json!(line))
        );
    }
}

#[test]
fn other_spellings_read_the_same() {
    let stream = "struct { CD3DX12_PIPELINE_STATE_STREAM_ROOT_SIGNATURE layout; CD3DX12_PIPELINE_STATE_STREAM_PS shader; } stream;
        stream.layout = signature.Get(); stream.shader = { pixel->GetBufferPointer(), pixel->GetBufferSize() };
        D3D12_PIPELINE_STATE_STREAM_DESC whole = { sizeof(stream), &stream }; device->CreatePipelineState(&whole";
    let compile = r#"D3DCompileFromFile(L"lit.hlsl", nullptr, nullptr, "shade", "ps_5_1", 0, 0, &pixel, nullptr)"#;
    for host in [
        changed(PLAIN, "_countof(parameters)", "sizeof(parameters) / sizeof(parameters[0])"),
        changed(PLAIN, "_countof(parameters)", "sizeof(parameters) / sizeof(0[parameters])"),
        changed(PLAIN, "device->CreateGraphicsPipelineState(&description", stream),
        changed(PLAIN, compile, r#"pixel = build(L"lit.hlsl", "shade", Stage::Pixel)"#),
        "void label(ID3D12Object*, const char*); void label(ID3D12Object*, const wchar_t*);"
            .to_owned()
            + &changed(
                PLAIN,
                "description.PS =",
                "label(description.pRootSignature, \"lit\"); description.PS =",
            ),
        format!("#if defined(WITH_DIRECT3D)\n{PLAIN}#endif\n"),
    ] {
        let listed = &pipelines(&direct3d(&host, LIT))[0];
        assert_eq!(listed["signature"], pipelines(&direct3d(PLAIN, LIT))[0]["signature"], "{host}");
        assert_eq!(
            (&listed["complete"], &listed["shaders"][0]["entry"]),
            (&json!(true), &json!("shade")),
            "{host}"
        );
    }
}

#[test]
fn a_global_table_that_another_function_fills_is_unknown() {
    let declared = "CD3DX12_DESCRIPTOR_RANGE textures(D3D12_DESCRIPTOR_RANGE_TYPE_SRV, 2, 0);";
    let host = changed(&changed(PLAIN, declared, ""), "&textures", "textures");
    let is_complete = |global: &str| {
        pipelines(&direct3d(&format!("{global}\n{host}"), LIT))[0]["complete"] == true
    };
    let filled = "D3D12_DESCRIPTOR_RANGE textures[1] = { { D3D12_DESCRIPTOR_RANGE_TYPE_SRV, 2 } };";
    assert!(is_complete(filled));
    assert!(!is_complete("D3D12_DESCRIPTOR_RANGE textures[1] = {};"));
    assert!(!is_complete(&format!("{filled} void grow() {{ textures[0].NumDescriptors += 1; }}")));
}

#[test]
fn spirv_that_is_named_after_glsl_is_not_taken_for_the_hlsl() {
    let tree = vulkan(&changed(VULKAN, "fill.spv", "fill_cs.spv"), &changed(FILL, "(1)", "(2)"));
    assert_eq!(tree.check("."), ["app.cpp:9 host-unbound"]);
    tree.write("glsl/fill_cs.glsl", "#version 450");
    assert_eq!(tree.check("."), NONE);
}

#[test]
fn a_layout_is_placed_at_the_caller_of_its_helper() {
    let host =
        "VkPipelineLayout make(VkDevice device, const std::vector<VkPushConstantRange>& ranges) {
    VkPipelineLayoutCreateInfo info = {}; VkPipelineLayout made;
    info.pushConstantRangeCount = ranges.size(); info.pPushConstantRanges = ranges.data();
    vkCreatePipelineLayout(device, &info, nullptr, &made); return made;
}
void start(VkDevice device) {
    make(device, { { VK_SHADER_STAGE_COMPUTE_BIT, 0, 4 } });
}";
    let listed = pipelines(&vulkan(host, FILL));
    assert_eq!((listed.as_array().unwrap().len(), &listed[0]["host"]["line"]), (1, &json!(7)));
}

#[test]
fn a_name_that_two_shaders_have_links_neither() {
    let moved = changed(LIT, "t1", "t2");
    let tree = Tree::new(&[("app.cpp", PLAIN), ("a/lit.hlsl", &moved), ("b/lit.hlsl", &moved)]);
    assert_eq!(tree.check("."), NONE);

    let stated = |layout: &str| {
        let text = format!("[[pipeline]]\nlayout = \"{layout}\"\nshaders = [\"b/lit.hlsl:shade\"]");
        tree.write("hlsl-bindings.toml", text);
        tree.check(".")
    };
    assert_eq!(stated("app.cpp:signature"), ["app.cpp:10 rootsig-unbound"]);
    assert!(stated("app.cpp:signatrue")[0].ends_with("host-link"));
}

#[test]
fn a_wrapper_is_followed_through_its_body() {
    let blur = "Buffer<float> source : register(t2); RWBuffer<float> result : register(u0);
[numthreads(1, 1, 1)] void main() { result[0] = source[0]; }";
    let tree = Tree::new(&[("blur.cpp", WRAPPER), ("blur.hlsl", blur)]);
    let listed = &pipelines(&tree)[0];
    assert_eq!(
        listed["signature"],
        "DescriptorTable(SRV(t0, numDescriptors = 3)), DescriptorTable(UAV(u0, numDescriptors = 1))"
    );
    assert_eq!(listed["host"]["line"], 37);
    assert_eq!(tree.check("."), NONE);
    tree.write("blur.cpp", changed(WRAPPER, "0, 3)", "0, 2)"));
    assert_eq!(tree.check("."), ["blur.cpp:35 rootsig-unbound"]);
}

#[test]
fn a_library_is_served_by_its_global_and_local_signatures_together() {
    let host = r#"ID3D12RootSignature* make(ID3D12Device* device, UINT number, D3D12_ROOT_SIGNATURE_FLAGS flags) {
    CD3DX12_ROOT_PARAMETER parameter; parameter.InitAsUnorderedAccessView(number);
    CD3DX12_ROOT_SIGNATURE_DESC description(1, &parameter, 0, nullptr, flags);
    ID3DBlob* blob; ID3D12RootSignature* made;
    D3D12SerializeRootSignature(&description, D3D_ROOT_SIGNATURE_VERSION_1, &blob, nullptr);
    device->CreateRootSignature(0, blob->GetBufferPointer(), blob->GetBufferSize(), IID_PPV_ARGS(&made));
    return made;
}
void trace(ID3D12Device5* device) {
    CD3DX12_STATE_OBJECT_DESC state{ D3D12_STATE_OBJECT_TYPE_RAYTRACING_PIPELINE };
    D3D12_SHADER_BYTECODE code = { g_rays, sizeof(g_rays) };
    state.CreateSubobject<CD3DX12_DXIL_LIBRARY_SUBOBJECT>()->SetDXILLibrary(&code);
    state.CreateSubobject<CD3DX12_RAYTRACING_PIPELINE_CONFIG_SUBOBJECT>()->Config(1);
    auto global = make(device, 0, D3D12_ROOT_SIGNATURE_FLAG_NONE);
    auto local = make(device, 1, D3D12_ROOT_SIGNATURE_FLAG_LOCAL_ROOT_SIGNATURE);
    state.CreateSubobject<CD3DX12_GLOBAL_ROOT_SIGNATURE_SUBOBJECT>()->SetRootSignature(global);
    state.CreateSubobject<CD3DX12_LOCAL_ROOT_SIGNATURE_SUBOBJECT>()->SetRootSignature(local);
    ID3D12StateObject* object; device->CreateStateObject(state, IID_PPV_ARGS(&object));
}"#;
    let rays = r#"RWByteAddressBuffer a : register(u0); RWByteAddressBuffer b : register(u1);
[shader("raygeneration")] void start() { a.Store(0, 1); b.Store(0, 2); }"#;
    let tree = Tree::new(&[("trace.cpp", host), ("rays.hlsl", rays)]);
    assert_eq!(tree.check("."), NONE);
    tree.write("rays.hlsl", changed(rays, "u1", "u2"));
    assert!(tree.message(".").contains("u2"));
}

#[test]
fn each_vulkan_rule_has_its_slip() {
    let tree = vulkan(VULKAN, FILL);
    assert_eq!(tree.check("."), NONE);
    assert_eq!(
        pipelines(&tree)[0]["push_constants"],
        json!([{ "offset": 0, "size": 20, "stages": ["cs"] }])
    );
    for (old, new, expected) in [
        ("COMPUTE_BIT, 1, 4", "COMPUTE_BIT, 2, 4", "app.cpp:9 host-unbound"),
        ("SAMPLED_IMAGE", "STORAGE_IMAGE", "app.cpp:9 host-descriptor-type"),
        ("COMPUTE_BIT, 1, 4", "VERTEX_BIT, 1, 4", "app.cpp:9 host-stage-flags"),
        ("1, 4)", "1, 3)", "app.cpp:9 host-descriptor-count"),
        ("sizeof(Push)", "16", "app.cpp:17 host-push-constants"),
        ("sizeof(Push)", "22", "app.cpp:17 host-invalid"),
    ] {
        assert_eq!(vulkan(&changed(VULKAN, old, new), FILL).check("."), [expected]);
    }
}

#[test]
fn twin_stages_share_their_vulkan_bindings() {
    let vertex = "[[vk::binding(0)]] cbuffer View { float4 at; };\nfloat4 main() : SV_Position { return at; }";
    let pixel =
        "[[vk::binding(0)]] Texture2D sky;\nfloat4 main() : SV_Target { return sky.Load(0); }";
    let tree = Tree::new(&[
        ("sky.vert.hlsl", vertex),
        ("sky.frag.hlsl", pixel),
        ("sea.frag.hlsl", pixel),
        ("hlsl-bindings.toml", "args = [\"-spirv\"]"),
    ]);
    assert_eq!(tree.check("."), ["sky.frag.hlsl:1 pipeline-binding-conflict"]);
    assert_eq!(tree.check("sky.vert.hlsl"), tree.check("."));
}

#[test]
fn the_feature_level_that_the_host_asks_for_limits_uavs() {
    let host = r#"void start() {
    D3D_FEATURE_LEVEL levels[] = { D3D_FEATURE_LEVEL_11_0 };
    D3D11CreateDevice(nullptr, D3D_DRIVER_TYPE_HARDWARE, nullptr, 0, levels, 1, D3D11_SDK_VERSION, &device, nullptr, &context);
    ID3DBlob* code; D3DCompileFromFile(L"fill.hlsl", nullptr, nullptr, "main", "cs_5_0", 0, 0, &code, nullptr);
}"#;
    let shader = "RWBuffer<uint> a : register(u8); [numthreads(1, 1, 1)] void main() { a[0] = 1; }";
    let severity = |host: &str| {
        Tree::new(&[("a.cpp", host), ("fill.hlsl", shader)]).findings(".")[0]["severity"].clone()
    };
    assert_eq!(severity(host), "warning");
    assert_eq!(severity(&changed(host, "11_0", "11_1")), "hint");
}

#[test]
fn neither_an_owner_by_reference_nor_endless_other_work_hides_a_layout() {
    let owner = "struct Context; struct Heap { Context& owner; }; struct Context { Heap heap; };";
    let levels = (1..30).map(|it| format!("void work{it}() {{ work{0}(); work{0}(); }}", it - 1));
    let work = "int done; void work0() { done = 1; }".to_owned() + &String::from_iter(levels);
    for (declarations, statement) in [(owner, "Context context;"), (&work, "work29();")] {
        let busy = format!("{statement} ComPtr<ID3DBlob> blob;");
        let host = format!("{declarations}{}", changed(PLAIN, "ComPtr<ID3DBlob> blob;", &busy));
        assert_eq!(
            pipelines(&direct3d(&host, LIT)),
            pipelines(&direct3d(PLAIN, LIT)),
            "{statement}"
        );
    }
}

#[test]
fn the_shader_of_another_sample_is_not_taken_for_a_namesake() {
    let faulty = changed(FILL, "(1)", "(2)");
    for script in ["", "dxc -spirv -T cs_6_0 shaders/water/hlsl/fill.hlsl -Fo out/water/fill.spv"] {
        let tree = Tree::new(&[
            ("samples/fire/fire.cpp", VULKAN),
            ("samples/water/water.cpp", ""),
            ("shaders/water/hlsl/fill.hlsl", &faulty),
            ("build.sh", script),
        ]);
        assert_eq!(tree.check("."), ["samples/fire/fire.cpp:9 host-unbound"]);
        tree.write("shaders/fire/glsl/fill.comp", "#version 450");
        assert_eq!(tree.check("."), NONE);
        tree.write("samples/water/water.cpp", VULKAN);
        assert_eq!(tree.check("."), ["samples/water/water.cpp:9 host-unbound"]);
    }
}
