//! The `diff` command.

use serde_json::Value;

use super::committed;
use crate::support::{MAIN, NONE, Tree, USES_BOTH, header, includer, shader};

/// Each as `name property: old > new in files`.
fn changes(tree: &Tree, arguments: &str) -> Vec<String> {
    let run = tree.run(&format!("diff HEAD --format json {arguments}"));
    let all: Value = serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run:?}"));
    let brief = |change: &Value| {
        let text = |key: &str| change[key].as_str().unwrap_or("-");
        let files =
            change["shaders"].as_array().unwrap().iter().map(|it| it["file"].as_str().unwrap());
        let (files, implicit) = (
            Vec::from_iter(files).join(" "),
            if change["implicit"] == true { " (implicit)" } else { "" },
        );
        format!(
            "{} {}{implicit}: {} > {} in {files}",
            text("name"),
            text("property"),
            text("old"),
            text("new")
        )
    };
    let changes = Vec::from_iter(all["changes"].as_array().unwrap().iter().map(brief));
    assert_eq!(run.code, i32::from(!changes.is_empty()));
    changes
}

#[test]
fn a_move_in_a_header_is_one_change_and_other_edits_are_none() {
    let user = includer("x.hlsli");
    let tree = committed(&[("x.hlsli", &header("t0")), ("a.hlsl", &user), ("b.hlsl", &user)]);
    tree.write("a.hlsl", format!("// more\n{}", user.replace(" + ", " * ")));
    assert_eq!(changes(&tree, ""), NONE);
    tree.write("x.hlsli", header("t4, space1"));
    assert_eq!(changes(&tree, ""), ["a place: t0 > t4, space1 in a.hlsl b.hlsl"]);
    assert_eq!(changes(&tree, "b.hlsl"), ["a place: t0 > t4, space1 in b.hlsl"]);
    assert_eq!(changes(&tree, "x.hlsli"), changes(&tree, ""));
    assert_eq!(tree.read("x.hlsli"), header("t4, space1"));
}

#[test]
fn implicit_registers_that_move_are_told() {
    let text = format!("Texture2D first, a, b;\n{USES_BOTH}");
    let tree = committed(&[("a.hlsl", &text)]);
    tree.write("a.hlsl", text.replace("return", "return first.Load(0) +"));
    let moved = [
        "a place (implicit): t0 > t1",
        "b place (implicit): t1 > t2",
        "first place (implicit): - > t0",
    ];
    assert_eq!(changes(&tree, ""), moved.map(|it| format!("{it} in a.hlsl")));
}

#[test]
fn offsets_and_sizes_are_told() {
    let text = "cbuffer Frame : register(b0) { float3 eye; float time; }\nfloat4 main() : SV_Target { return time; }";
    let tree = committed(&[("a.hlsl", text)]);
    tree.write("a.hlsl", text.replace("float time", "float2 jitter; float time"));
    let moved =
        ["Frame size: 16 > 28", "Frame.jitter offset: - > 16", "Frame.time offset: 12 > 24"];
    assert_eq!(changes(&tree, ""), moved.map(|it| format!("{it} in a.hlsl")));
}

#[test]
fn so_are_those_in_structured_buffers_and_under_vulkan() {
    let text =
        "struct Light { float3 at; float reach; };\nStructuredBuffer<Light> lights : register(t0);
        float4 main() : SV_Target { return lights[0].reach; }";
    let tree = committed(&[("a.hlsl", text)]);
    tree.write("a.hlsl", text.replace("float3 at", "float2 at"));
    for flags in ["", "-- -spirv"] {
        let moved = "lights.reach offset: 12 > 8 in a.hlsl".to_owned();
        assert!(changes(&tree, flags).contains(&moved), "{:?}", changes(&tree, flags));
    }
}

#[test]
fn layouts_are_told_in_shaders_and_in_the_host() {
    let signed = |signature: &str| format!("[RootSignature(\"{signature}\")] {MAIN}");
    let host = include_str!("../host/plain.cpp");
    let tree = committed(&[
        ("a.hlsl", &signed("CBV(b0), SRV(t0)")),
        ("app.cpp", host),
        ("lit.hlsl", &MAIN.replace("main", "shade")),
    ]);
    tree.write("a.hlsl", signed("CBV( b0 ),SRV(t0)"));
    tree.write("app.cpp", format!("\n{host}"));
    assert_eq!(changes(&tree, ""), NONE);
    tree.write("a.hlsl", signed("CBV(b0), SRV(t1)"));
    tree.write("app.cpp", host.replace("BufferView(0)", "BufferView(3)"));
    let expected = [
        "app.cpp:16 parameter 0: CBV(b0) > CBV(b3) in lit.hlsl",
        "root signature parameter 1: SRV(t0) > SRV(t1) in a.hlsl",
    ];
    assert_eq!(changes(&tree, ""), expected);
}

#[test]
fn builds_and_files_that_came_or_went_are_read_as_they_were() {
    let script = |register| format!("dxc -T ps_6_0 -D R={register} a.hlsl\n");
    let tree = committed(&[
        (".gitignore", "generated.h\n"),
        ("generated.h", &header("t0")),
        ("a.hlsl", &includer("generated.h").replace("t1", "R")),
        ("build.bat", &script("t1")),
        ("old/gone.hlsl", &includer("X.hlsli")),
        ("old/x.hlsli", &header("t7")),
    ]);
    std::fs::remove_dir_all(tree.path("old")).unwrap();
    tree.write("build.bat", script("t2"));
    tree.write("new.hlsl", shader("t3"));
    let expected = [
        "main bindings: - > a at t0; b at t3 in new.hlsl",
        "main bindings: a at t7; b at t1 > - in old/gone.hlsl",
        "b place: t1 > t2 in a.hlsl",
    ];
    assert_eq!(changes(&tree, ""), expected);
}

#[test]
fn what_was_not_analysed_is_said() {
    let text =
        |register| format!("#include \"absent.h\"\n#if 0\n{}#endif\n{MAIN}", header(register));
    let tree = committed(&[("a.hlsl", &text("t0"))]);
    tree.write("a.hlsl", text("t1"));
    assert_eq!(changes(&tree, ""), ["(switched off) place: t0 > t1 in a.hlsl"]);
    assert!(
        tree.run("diff HEAD")
            .stdout
            .contains("Read only in part, so more may have changed: `a.hlsl`")
    );
}

#[test]
fn markdown_keeps_names_as_text_and_fits_a_comment() {
    let name = "@team [x](y) `&amp;.hlsl";
    let members = String::from_iter((0..2000).map(|index| format!("float4 member_{index};")));
    let text = |first: &str| {
        format!(
            "cbuffer Big {{ {first}{members} }}\nfloat4 main() : SV_Target {{ return member_0; }}"
        )
    };
    let tree = committed(&[(name, &text(""))]);
    tree.write(name, text("float4 first;"));
    let markdown = tree.run("diff HEAD --format markdown").stdout;
    assert!(
        markdown
            .contains(&format!("| `Big.member_0` | `offset` | `0` | `16` | `` {name}:main `` |")),
        "{markdown}"
    );
    assert!(markdown.len() < 65_536 && markdown.trim_end().ends_with(" more."));
}
