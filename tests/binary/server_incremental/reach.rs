//! An edit redoes only what depends on it. The log names each build that is analysed.

use serde_json::{Value, json};

use crate::support::{Client, Tree};

/// The lines of the log about builds, from when `name` is changed to `text` until a finding shows
/// that `is_awaited`.
fn builds_run(
    files: &[(&str, &str)],
    [name, text]: [&str; 2],
    is_awaited: impl Fn(&Value) -> bool,
) -> Vec<String> {
    let tree = Tree::new(files);
    let mut server = tree.command(&["server"]);
    server.env("HLSL_BINDINGS_LOG", "hlsl_bindings=debug");
    let mut client = Client::spawn_command(&tree, server);
    client.initialize(json!({}));
    client.wait_for_index(1);
    client.open("marker.hlsl", "float4 main() : SV_Target { return 0; }");
    client.map("marker.hlsl");
    assert!(client.shown().all(|(_, it)| !is_awaited(it)));
    tree.write(name, text);
    let changes = json!([{ "uri": tree.uri(name), "type": 2 }]);
    client.notify("workspace/didChangeWatchedFiles", json!({ "changes": changes }));
    client.wait_until(text, |client| client.shown().any(|(_, it)| is_awaited(it)));
    client.close_stdin();
    let log = client.wait_for_exit().1;
    let builds = log.lines().filter(|line| line.contains("entry_points="));
    let later = builds.skip_while(|line| !line.contains("marker.hlsl"));
    later.filter(|line| !line.contains("marker.hlsl")).map(str::to_owned).collect()
}

#[test]
fn an_edit_of_a_header_runs_only_the_builds_that_include_it() {
    let files = [
        (
            "hlsl-bindings.toml",
            "[[build]]\nfiles = ['a.hlsl']\nargs = ['-T', 'ps_6_0', '-DFOG={0,0+0,1}']",
        ),
        (
            "a.hlsl",
            "#if FOG\n#include \"fog.hlsli\"\n#endif\nfloat4 main() : SV_Target { return 0; }",
        ),
        ("fog.hlsli", "Texture2D fog : register(t0);"),
    ];
    let builds = builds_run(&files, ["fog.hlsli", "Texture2D fog : register(x0);"], |it| {
        it["code"] == "register-syntax"
    });
    assert!(!builds.is_empty() && builds.iter().all(|it| it.contains("FOG=1")), "{builds:#?}");
}

#[test]
fn an_edit_of_a_header_runs_only_the_builds_that_use_what_changed() {
    let header = "#define TWICE(x) (2 * (x))
        #define SAME(x) x
        #define PLACE register(t7)
        float onlyA() { return 1; } void placed() { float z PLACE; }
        SAME(float wrapped() { return 5 + 5 + 9 + 5; }) float picked() { return SAME(SAME)(6 + 6 + 0 + 6); }
        float unused() { float y = 2; return TWICE(y + y + 7); }
        struct Idle { float method() { return 3; } };
        #if 0
        float off = 4;
        #endif
        // remark
        Texture2D fog; Texture2D lut;";
    let shader =
        |sum| format!("#include \"all.hlsli\"\nfloat4 main() : SV_Target {{ return {sum}; }}");
    let (a, b) = (shader("lut.Load(0) + onlyA()"), shader("fog.Load(0) + lut.Load(0)"));
    let deep = format!("= \n{}2", "[".repeat(100));
    for (old, new, expected) in [
        ("= 2", &*deep, "ab"),
        ("z PLACE", "z :\nPLACE", "ab"),
        ("= 2", "= sin(\n5)", ""),
        ("return 3", "return 3 +\n6", ""),
        ("= 4", "= 4 +\n4", ""),
        ("remark", "two\n// remarks", ""),
        ("return 1", "return 1 +\n1", "a"),
        ("= 2", "= TWICE(\n2)", "ab"),
        ("+ 7", "+ 7 +\n8", "ab"),
        ("+ 9", "+ 9 +\n9", "ab"),
        ("+ 0", "+ 0 +\n0", "ab"),
        ("float y", "precise\nfloat y", "ab"),
        ("unused()", "unused(\nint x)", "ab"),
        ("y = 2;", "y = 2; } void other() {\n", "ab"),
    ] {
        // The two give `lut` different registers, which only a comparison of both results shows.
        let is_moved =
            |it: &Value| it["code"] == "register-unstable" && it["range"]["start"]["line"] == 12;
        let files = [("a.hlsl", &*a), ("b.hlsl", &b), ("all.hlsli", header)];
        let builds = builds_run(&files, ["all.hlsli", &header.replace(old, new)], is_moved);
        let was_run = |it: &char| builds.iter().any(|line| line.contains(&format!("{it}.hlsl")));
        assert_eq!(String::from_iter("ab".chars().filter(was_run)), expected, "{new}");
    }
}

#[test]
fn an_edit_of_arguments_counts_where_parentheses_hide_their_macro() {
    let shader = "#include \"all.hlsli\"\nfloat4 main() : SV_Target { return 0; }";
    for start in ["BEGIN", "ONE(\n#if 0\n1)\n#endif\n"] {
        let header = format!(
            "#define ONE(x) x\n#define BEGIN ONE(\n#define END )
            float idle() {{ return {start} 1 + 2 + 3 + 4); }}"
        );
        let edited = header.replace("+ 3", "+ 3, 5");
        let files = [("a.hlsl", shader), ("all.hlsli", &header)];
        let is_reported = |it: &Value| it["code"] == "source-preprocessor";
        assert!(!builds_run(&files, ["all.hlsli", &edited], is_reported).is_empty());
    }
}

#[test]
fn an_edit_of_the_host_analyses_no_shader() {
    let host = "void start(ID3D12Device* device) {
        CD3DX12_ROOT_PARAMETER only; only.InitAsConstantBufferView(0);
        CD3DX12_ROOT_SIGNATURE_DESC description(1, &only);
        ID3DBlob *blob, *pixel; ID3D12RootSignature* signature; ID3D12PipelineState* state;
        D3D12SerializeRootSignature(&description, D3D_ROOT_SIGNATURE_VERSION_1, &blob, nullptr);
        device->CreateRootSignature(0, blob->GetBufferPointer(), 0, IID_PPV_ARGS(&signature));
        D3DReadFileToBlob(L\"a.cso\", &pixel);
        D3D12_GRAPHICS_PIPELINE_STATE_DESC pipeline = {};
        pipeline.pRootSignature = signature; pipeline.PS = CD3DX12_SHADER_BYTECODE(pixel);
        device->CreateGraphicsPipelineState(&pipeline, IID_PPV_ARGS(&state));
    }";
    let shader =
        "cbuffer C : register(b0) { float4 tint; } float4 main() : SV_Target { return tint; }";
    let edited = host.replace("View(0)", "View(1)");
    let builds = builds_run(&[("a.hlsl", shader), ("app.cpp", host)], ["app.cpp", &edited], |it| {
        it["code"] == "rootsig-unbound"
    });
    assert_eq!(builds, [""; 0]);
}
