//! C++ structs against the buffers that they fill.

use super::changed;
use crate::support::{NONE, Tree};

pub const SHADER: &str = "cbuffer Sprite : register(b0) {
    float2 corner;
    float2 size;
    float4 tint;
};
float4 main() : SV_Target { return tint + corner.x + size.x; }";

pub const HOST: &str = "struct Sprite {
    XMFLOAT2 corner;
    XMFLOAT2 size;
    XMFLOAT4 tint;
};
void draw() { load(\"sprite.cso\"); upload(sizeof(Sprite)); }";

pub fn sprite(host: &str, shader: &str) -> Tree {
    Tree::new(&[("app.cpp", host), ("sprite.hlsl", shader)])
}

/// The message for a buffer of these members, all read, and a namesake of those.
fn verdict(hlsl: &str, cpp: &str) -> String {
    let names =
        hlsl.split(';').filter_map(|it| it.split(['[', ':']).next()?.split_whitespace().last());
    let reads = String::from_iter(
        names.filter(|it| !it.starts_with("unread")).map(|it| format!("r += (float){it};")),
    );
    let shader = format!(
        "cbuffer Data {{ {hlsl} }}; float main() : SV_Target {{ float r = 0; {reads} return r; }}"
    );
    let found = sprite(&format!("struct Data {{ {cpp} }}; int n = sizeof(Data);"), &shader)
        .findings(". -- -T ps_6_0");
    String::from_iter(found.iter().map(|it| it["message"].as_str().unwrap()))
}

#[test]
fn the_first_difference_is_told_with_its_cause() {
    for (hlsl, cpp, expected) in [
        (
            "float2 at; float4 tint;",
            "XMFLOAT2 at; XMFLOAT4 tint;",
            "`tint` is at byte 8 in C++, but at 16 in HLSL, where it may not cross a row",
        ),
        (
            "float gain; float4x4 world;",
            "float gain; XMFLOAT4X4 world;",
            "`world` is at byte 4 in C++, but at 16 in HLSL, where it starts a new row",
        ),
        (
            "float gain; float3 at;",
            "float gain; XMVECTOR at;",
            "`at` is at byte 16 in C++, but at 4 in HLSL: in C++, `at` is aligned to more bytes",
        ),
        (
            "float3 at; float gain;",
            "XMFLOAT4 at; float gain;",
            "`gain` is at byte 16 in C++, but at 12 in HLSL: `at` takes 16 bytes in C++, and 12 in HLSL",
        ),
        (
            "float low; float high;",
            "float low; float blend; float high;",
            "`high` is at byte 8 in C++, but at 4 in HLSL: `blend` comes before it only in C++",
        ),
        (
            "float low; float high;",
            "float high; float low;",
            "`low` is at byte 4 in C++, but at 0 in HLSL: the members are in another order",
        ),
        (
            "float4 at; float taps[4];",
            "XMFLOAT4 at; float taps[4];",
            "the elements of `taps` are 4 bytes apart in C++, but 16 in HLSL, where each starts a new row",
        ),
        (
            "float3x3 turn;",
            "XMFLOAT3X3 turn;",
            "the vectors of `turn` are 12 bytes apart in C++, but 16 in HLSL, where each starts a new row",
        ),
        (
            "bool on; float gain;",
            "bool on; float gain;",
            "`on` is a `bool` of one byte in C++, but the shader reads the padding after it too",
        ),
        (
            "float count; float gain;",
            "int count; float gain;",
            "`count` is a 32-bit integer in C++, but a 32-bit float in HLSL",
        ),
    ] {
        assert_eq!(verdict(hlsl, cpp), expected);
    }
}

#[test]
fn loose_mirrors_that_work_are_quiet() {
    for (hlsl, cpp) in [
        ("float2 size; float gain;", "float width, height; float gain;"),
        ("float3 color; float power; float gain;", "XMVECTOR color; float gain;"),
        ("float3x3 turn; float4 at;", "XMVECTOR turn[3]; XMFLOAT4 at;"),
        ("float4 taps[2]; float gain;", "float taps[8]; float gain;"),
        ("float gain; float4 unread;", "float gain; XMFLOAT4 unread;"),
        ("float gain; float4 at;", "float gain; int pad[3]; XMFLOAT4 at; float more[50];"),
        ("bool on; float gain;", "bool on; char pad[3] = {}; float gain;"),
        (
            "uint flags; float gain;",
            "union { uint32_t flags; struct { uint32_t a : 1; }; }; float gain;",
        ),
        (
            "float2 scale; float2 shift; float gain; float last;",
            "XMFLOAT4 transform; float gain; float last; float scale;",
        ),
        ("uint first; uint count;", "XMFLOAT4X4 world; XMFLOAT4 a, b; uint32_t first, count;"),
        ("float gain; float4 at;", "float gain;\n#ifdef WIDE\nfloat pad[3];\n#endif\nXMFLOAT4 at;"),
    ] {
        assert_eq!(verdict(hlsl, cpp), "", "{hlsl}");
    }
}

#[test]
fn a_finding_stands_in_the_cpp_and_comes_for_either_file() {
    let tree = sprite(&changed(HOST, "XMFLOAT2 corner", "XMFLOAT3 corner"), SHADER);
    for named in [".", "app.cpp", "sprite.hlsl"] {
        assert_eq!(tree.check(named), ["app.cpp:3 layout-offset"]);
    }
    let related = tree.findings(".")[0]["related"].clone();
    let places = related
        .as_array()
        .unwrap()
        .iter()
        .map(|it| format!("{}:{}", it["file"].as_str().unwrap(), it["line"]));
    assert_eq!(Vec::from_iter(places), ["sprite.hlsl:3", "sprite.hlsl:2", "app.cpp:2"]);
    assert_eq!(tree.check(". --no-config"), NONE);
    tree.write(
        "sprite.hlsl",
        changed(SHADER, "size;", "size; // hlsl-bindings: allow(layout-offset)"),
    );
    assert_eq!(tree.check("."), NONE);
}

#[test]
fn a_named_header_is_host_code() {
    let (header, source) = HOST.split_once("void").unwrap();
    let tree = sprite(&format!("#include \"sprite.h\"\nvoid{source}"), SHADER);
    tree.write(
        "sprite.h",
        format!("#include <DirectXMath.h>\n{}", changed(header, "XMFLOAT2 size;", "")),
    );
    assert_eq!(tree.check("sprite.h"), ["sprite.h:5 layout-offset"]);
}

#[test]
fn only_the_shaders_own_program_and_its_uploaded_structs_count() {
    let wrong = changed(HOST, "XMFLOAT2 corner", "XMFLOAT3 corner");
    let tree = Tree::new(&[
        ("a/app.cpp", HOST),
        ("a/sprite.hlsl", SHADER),
        ("b/app.cpp", &wrong),
        ("b/sprite.hlsl", SHADER),
    ]);
    assert_eq!(tree.check("."), ["b/app.cpp:3 layout-offset"]);
    assert_eq!(sprite(&changed(&wrong, "sizeof(Sprite)", "0"), SHADER).check("."), NONE);
    // The struct of that name fills another shader, and this one has the members.
    let both = format!(
        "struct Sprite {{ float gain; XMFLOAT4 tint; }}; int n = sizeof(Sprite);\n{}",
        HOST.replace("Sprite", "Quad")
    );
    assert_eq!(sprite(&both, SHADER).check("."), NONE);
    assert_eq!(
        sprite(&changed(&both, "XMFLOAT2 corner", "XMFLOAT3 corner"), SHADER).check("."),
        ["app.cpp:4 layout-offset"]
    );
}

#[test]
fn a_comment_states_or_denies_a_pair() {
    let wrong = changed(HOST, "XMFLOAT2 corner", "XMFLOAT3 corner");
    let says = |name: &str, text: &str| format!("// hlsl-bindings: mirrors({name})\n{text}");
    assert_eq!(sprite(&says("none", &wrong), SHADER).check("."), NONE);
    assert_eq!(sprite(&wrong, &says("none", SHADER)).check("."), NONE);
    let unlike = "struct Quad { float x, y; int w, h; float r, g, b, a; };";
    assert_eq!(sprite(unlike, SHADER).check("."), NONE);
    assert_eq!(sprite(unlike, &says("Quad", SHADER)).check("."), ["app.cpp:1 layout-type"]);
    assert_eq!(sprite(&says("Sprite", unlike), SHADER).check("."), ["app.cpp:2 layout-type"]);
    assert_eq!(sprite(unlike, &says("Qaud", SHADER)).check("."), ["sprite.hlsl:1 host-link"]);
}

#[test]
fn a_shared_header_is_read_as_each_language() {
    let header = "#ifdef __cplusplus\n#define BLOCK struct\n#else\n#define BLOCK cbuffer\n#endif
struct Lamp { float3 at; float range; float3 color; };
BLOCK Frame { float4 sky; Lamp lamps[2]; };";
    let tree = Tree::new(&[
        ("frame.hlsli", header),
        ("app.cpp", "typedef XMFLOAT3 float3; typedef XMFLOAT4 float4;\n#include \"frame.hlsli\""),
        (
            "lit.hlsl",
            "#include \"frame.hlsli\"\nfloat main(uint i : I) : SV_Target { return lamps[i].range; }",
        ),
    ]);
    assert_eq!(tree.check("."), ["frame.hlsli:7 layout-stride"]);
    tree.write("frame.hlsli", changed(header, "color;", "color; float pad;"));
    assert_eq!(tree.check("."), NONE);
}

#[test]
fn a_structured_buffer_needs_the_same_size_and_vulkan_has_its_own() {
    let shader = "struct Node { float4 color; float depth; }; StructuredBuffer<Node> nodes;
float4 main(uint i : I) : SV_Target { return nodes[i].color; }";
    let tree =
        sprite("struct Node { XMFLOAT4 color; float depth; }; int n = sizeof(Node);", shader);
    assert_eq!(tree.check("."), NONE);
    assert_eq!(
        tree.message(". -- -spirv"),
        "an element of `nodes` takes 20 bytes in C++, but 32 in HLSL"
    );
    assert_eq!(tree.check(". -- -spirv -fvk-use-dx-layout"), NONE);
}

#[test]
fn push_constants_at_a_stated_offset_are_pushed_from_there() {
    let shader = "struct Push { [[vk::offset(16)]] float low; float high; }; [[vk::push_constant]] Push push;
float main() : SV_Target { return push.low + push.high; }";
    let host = "struct Push { float low; float high; }; int n = sizeof(Push);";
    assert_eq!(sprite(host, shader).check(". -- -spirv"), NONE);
    assert_eq!(
        sprite(&changed(host, "low;", "low, mid;"), shader).check(". -- -spirv"),
        ["app.cpp:1 layout-offset"]
    );
}

#[test]
fn the_examples_of_the_rules_show_them() {
    for rule in ["layout-offset", "layout-stride", "layout-type", "layout-target"] {
        let page = include_str!("../../../docs/rules.md").replace('\r', "");
        let page =
            page.split(&format!("## {rule}\n")).nth(1).unwrap().split("\n## ").next().unwrap();
        let block = |language: &str| {
            page.split(&format!("```{language}\n"))
                .nth(1)
                .map_or("", |it| it.split("```").next().unwrap())
        };
        let tree = sprite(block("cpp"), block("hlsl"));
        tree.write("hlsl-bindings.toml", block("toml"));
        assert_eq!(Vec::from_iter(tree.findings(".").iter().map(|it| it["code"].clone())), [rule]);
        if rule == "layout-target" {
            tree.write(
                "hlsl-bindings.toml",
                changed(block("toml"), "\"-spirv\"", "\"-spirv\", \"-fvk-use-dx-layout\""),
            );
            assert_eq!(tree.check("."), NONE);
        }
    }
}
