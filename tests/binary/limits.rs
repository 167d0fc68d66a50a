//! Input far past what any engine has: a limit is named, or it is simply checked.

use crate::support::{Client, MAIN, Tree, shader};

fn levels(count: usize, level: impl Fn(usize, usize) -> String) -> String {
    (1..=count).map(|number| level(number, number - 1) + "\n").collect()
}

fn nested(open: &str, close: &str, depth: usize) -> String {
    format!("{}1{}", open.repeat(depth), close.repeat(depth))
}

#[track_caller]
fn names_a_limit(text: &str, limit: &str) {
    let findings = Tree::new(&[("a.hlsl", text)]).findings("a.hlsl");
    let is_named = |it: &serde_json::Value| {
        it["code"] == "source-limit" && it["message"].as_str().unwrap().contains(limit)
    };
    assert!(findings.iter().any(is_named), "{:#?}", &findings[..findings.len().min(3)]);
}

#[test]
fn macros_that_double_at_each_level() {
    let macros = levels(60, |level, below| format!("#define M{level} M{below} M{below}"));
    names_a_limit(&format!("{macros}M60"), "4000000 tokens");
    let pastes = levels(60, |level, below| format!("#define P{level}(x) P{below}(x##x)"));
    names_a_limit(&format!("{pastes}P60(a)"), "4000000 tokens");
}

#[test]
fn plain_text_counts_towards_the_limit_of_tokens() {
    names_a_limit(&";".repeat(4_100_000), "longer than the limit of 4000000 tokens");
    let half = ";".repeat(2_100_000);
    let tree =
        Tree::new(&[("a.hlsl", &format!("#include \"b.hlsli\"\n{half}")), ("b.hlsli", &half)]);
    assert_eq!(tree.check("--no-config a.hlsl"), ["a.hlsl:2 source-limit"]);
    names_a_limit(&"void f();".repeat(210_000), "200000 declarations");
}

#[test]
fn declarations_and_statements_that_double() {
    let macros = levels(20, |level, below| format!("#define M{level} M{below} M{below}"));
    let main = |body: &str| format!("float4 main(float x : X) : SV_Target {{ {body} return x; }}");
    names_a_limit(&format!("#define M0 x += 1;\n{macros}{}", main("M18")), "800000 tokens");
    names_a_limit(&format!("#define M0 float x;\n{macros}M18"), "400000 tokens");
    names_a_limit(&format!("#define M0 float x;\n{macros}cbuffer All {{ M18 }}"), "400000 tokens");
}

#[test]
fn structs_that_double_at_each_level() {
    let structs = levels(60, |level, below| format!("struct S{level} {{ S{below} a, b; }};"));
    names_a_limit(&format!("struct S0 {{ Texture2D t; }};\n{structs}S60 all;\n{MAIN}"), "100000");
    let copies = "float4 main() : SV_Target { S60 copy = all; copy.a.b.a = all.b.b.b; return ((S0)copy).x; }";
    let tree = Tree::new(&[(
        "a.hlsl",
        &format!("struct S0 {{ float x; }};\n{structs}static S60 all;\n{copies}"),
    )]);
    assert_eq!(tree.check("a.hlsl"), [""; 0]);
}

#[test]
fn values_that_double_at_each_level_leave_the_rest_checked() {
    let structs = levels(60, |level, below| {
        format!(
            "struct S{level} {{ S{below} a, b; }};\nS{level} make{level}(float x) {{ S{level} s; s.a = make{below}(x); s.b = s.a; return s; }}"
        )
    });
    let first = "struct S0 { float x; };\nS0 make0(float x) { return (S0)x; }";
    let buffers = "Buffer<float> a : register(t0), b : register(t0);";
    let main = "float4 main(float x : X) : SV_Target { make60(x); return a[0] + b[0]; }";
    let tree = Tree::new(&[("a.hlsl", &format!("{buffers}\n{first}\n{structs}{main}"))]);
    assert_eq!(tree.check("a.hlsl"), ["a.hlsl:1 register-overlap"]);
}

#[test]
fn templates_that_never_end() {
    names_a_limit(
        &format!("template<int N> struct S {{ S<2 * N> a; S<2 * N + 1> b; }};\nS<1> all;\n{MAIN}"),
        "limit",
    );
}

#[test]
fn calls_that_double_at_each_level_end_at_a_limit_that_is_named() {
    let calls = levels(60, |level, below| {
        format!("float f{level}(uint n) {{ return f{below}(2 * n) + f{below}(2 * n + 1); }}")
    });
    let first = "Buffer<float> a : register(t0), b : register(t0);\nfloat f0(uint n) { return a[n] + b[n]; }";
    let tree = Tree::new(&[(
        "a.hlsl",
        &format!("{first}\n{calls}float4 main() : SV_Target {{ return f60(1); }}"),
    )]);
    assert_eq!(tree.check("a.hlsl"), ["a.hlsl:1 register-overlap", "a.hlsl:63 source-limit"]);
}

#[test]
fn a_file_that_includes_itself_twice() {
    names_a_limit("#include \"a.hlsl\"\n#include \"a.hlsl\"\n", "200");
}

#[test]
fn deep_nesting() {
    names_a_limit(
        &format!("float4 main() : SV_Target {{ return {}; }}", nested("(", ")", 200_000)),
        "256",
    );
    names_a_limit(&format!("#if {}\n#endif", nested("(", ")", 200_000)), "256");
    names_a_limit(&format!("#define F(x) x\n{}", nested("F(", ")", 200_000)), "limit");
    names_a_limit(&nested("namespace n { ", " }", 100_000), "256");
    names_a_limit(
        &format!("float4 main() : SV_Target {{ return {}; }}", nested("1 + ", "", 5_000)),
        "1000",
    );
    let calls = levels(5_000, |level, below| format!("float f{level}() {{ return f{below}(); }}"));
    names_a_limit(
        &format!(
            "float f0() {{ return 0; }}\n{calls}float4 main() : SV_Target {{ return f5000(); }}"
        ),
        "levels",
    );
}

#[test]
fn thousands_of_resources_on_one_register() {
    let declarations =
        levels(20_000, |number, _| format!("Buffer<float> b{number} : register(t0);"));
    let uses = levels(20_000, |number, _| format!("sum += b{number}[0];"));
    names_a_limit(
        &format!("{declarations}float4 main() : SV_Target {{ float sum = 0; {uses} return sum; }}"),
        "1000",
    );
}

#[test]
fn hundreds_of_entry_points_that_each_reach_hundreds_of_unbound_textures() {
    let textures =
        levels(300, |number, _| format!("Buffer<float> b{number} : register(t{number});"));
    let uses = levels(300, |number, _| format!("sum += b{number}[0];"));
    let entries = levels(300, |number, _| {
        format!(
            "[shader(\"pixel\")] [RootSignature(\"CBV(b{number})\")] float e{number}() : SV_Target {{ return all(); }}"
        )
    });
    let all = format!("float all() {{ float sum = 0; {uses} return sum; }}");
    names_a_limit(&format!("{textures}{all}{entries}").replace("all()", "total()"), "findings");
}

#[test]
fn a_log_with_thousands_of_builds_of_one_shader() {
    let log = levels(4097, |number, _| format!("dxc -T ps_6_0 -D N={number} a.hlsl"));
    let files =
        [("a.hlsl", MAIN), ("build.log", &log), ("hlsl-bindings.toml", "commands = ['build.log']")];
    let findings = Tree::new(&files).findings("a.hlsl");
    let [only] = &findings[..] else { panic!("{findings:#?}") };
    assert_eq!(only["code"], "source-limit");
    assert!(only["message"].as_str().unwrap().contains("limit of 4096"), "{only}");
}

#[test]
fn the_server_carries_on_past_a_limit() {
    let tree = Tree::new(&[]);
    let mut client = Client::start(&tree);
    client.open("a.hlsl", "#include \"a.hlsl\"\n#include \"a.hlsl\"\n");
    client.expect(["a.hlsl:1 source-limit"]);
    client.set_text("a.hlsl", &shader("t0"));
    client.expect(["a.hlsl:2 register-overlap"]);
}
