//! `export`, whose output real compilers must accept with all its assertions.

use super::{LIT, PLAIN, direct3d};
use crate::support::Tree;

const SHADER: &str = r#"struct Lamp { float3 at; double power; float fade; };
cbuffer Frame : register(b1) {
    float2 jitter; float3 sun; bool near; Lamp lamps[2]; float type; float taps[3]; float after; float3x3 turn; float last;
};
struct Flags { uint low : 3; uint high : 5; Lamp Lamp_; half small[2][2]; };
StructuredBuffer<Flags> flags : register(t2, space1);
float loose;
[RootSignature("CBV(b0), CBV(b1), DescriptorTable(SRV(t0, space = 1, numDescriptors = 4))")]
float4 main() : SV_Target { return loose * last * flags[0].low; }"#;

#[test]
fn registers_root_parameters_and_padding_are_written_out() {
    let run = Tree::new(&[("sky.hlsl", SHADER)]).run("export sky.hlsl --language cpp");
    for line in [
        "namespace sky_shader {",
        "    std::uint8_t padding_at_8[8];",
        "    std::uint32_t near_; // bool",
        "    float taps_last;",
        "static_assert(offsetof(Frame, after) == 132, \"offset of after\");",
        "namespace flags { constexpr std::uint32_t space = 1u, slot = 2u, count = 1u, root_parameter = 2u, table_offset = 2u; }",
    ] {
        assert!(run.stdout.lines().any(|it| it == line), "{line}\n{}", run.stdout);
    }
    let hosted = direct3d(PLAIN, LIT).run("export lit.hlsl --language rust").stdout;
    let normals = "pub mod normals { pub const SPACE: u32 = 0; pub const SLOT: u32 = 1; pub const COUNT: u32 = 1; \
                   pub const ROOT_PARAMETER: u32 = 1; pub const TABLE_OFFSET: u32 = 1; }";
    assert!(hosted.contains(normals), "{hosted}");
}

#[test]
fn a_used_buffer_of_unknown_layout_is_refused() {
    let tree = Tree::new(&[(
        "a.hlsl",
        "cbuffer C { float a[COUNT]; float b; }; float main() : SV_Target { return b; }",
    )]);
    tree.refuses("export a.hlsl --language cpp", "the layout of `C` is unknown");
}

#[cfg(unix)]
#[test]
fn compilers_accept_the_output_for_each_target() {
    let tree = Tree::new(&[("a \"b\n.hlsl", SHADER)]);
    for (language, file, compiler) in [
        ("cpp", "out.cpp", "c++ -std=c++11 -fsyntax-only out.cpp"),
        (
            "rust",
            "out.rs",
            "rustc --edition 2024 --crate-type lib --emit metadata -D warnings out.rs",
        ),
    ] {
        for flags in
            [&[][..], &["-spirv"], &["-spirv", "-fvk-use-scalar-layout"], &["-enable-16bit-types"]]
        {
            let arguments =
                [&["export", "a \"b\n.hlsl", "--language", language, "--"], flags].concat();
            let output = tree.command(&arguments).output().unwrap();
            assert!(output.status.success() && output.stdout.len() > 1000, "{output:?}");
            tree.write(file, output.stdout);
            let words = Vec::from_iter(compiler.split(' '));
            let compiled = std::process::Command::new(words[0])
                .args(&words[1..])
                .current_dir(tree.path(""))
                .output()
                .unwrap();
            assert!(
                compiled.status.success(),
                "{flags:?}: {}",
                String::from_utf8_lossy(&compiled.stderr)
            );
        }
    }
}
