//! Offsets under each packing. Every number here is one that DXC gave.

use crate::cli::layout::model::{Layout, Member};
use crate::fixture::Fixture;

/// The offset of `z`, wherever it lies in the struct.
fn offset(flags: &str, buffer: &str, members: &str) -> u64 {
    fn find(members: &[Member]) -> Option<u64> {
        members.iter().find_map(|it| if it.name == "z" { it.offset } else { find(&it.members) })
    }
    let text = format!("// flags: {flags}\n{members}; {buffer} b;");
    let layout = Layout::of(&[(None, Fixture::parse(&text).analyze())]);
    let entry = &layout.entries[0];
    let pushed = entry.push_constants.first().map(|it| &it.members);
    find(pushed.unwrap_or_else(|| &entry.bindings[0].facts.as_ref().unwrap().members)).unwrap()
}

#[test]
fn each_packing_places_a_member_as_dxc_does() {
    let flags = [
        "",
        "-spirv",
        "-spirv -fvk-use-gl-layout",
        "-spirv -fvk-use-dx-layout",
        "-spirv -fvk-use-scalar-layout",
    ];
    for (members, in_constants, in_elements) in [
        ("struct S { float a; float3 z; }", [4, 4, 16, 4, 4], [4, 4, 16, 4, 4]),
        ("struct S { float3 a; float3 z; }", [16, 16, 16, 16, 12], [12, 16, 16, 12, 12]),
        ("struct S { float a[2]; float z; }", [20, 32, 32, 20, 8], [8, 8, 8, 8, 8]),
        ("struct S { float3x3 a; float z; }", [44, 48, 48, 44, 36], [36, 48, 48, 36, 36]),
        (
            "struct T { float a; }; struct S { float c; T t; float z; }",
            [20, 32, 32, 20, 8],
            [8, 8, 8, 8, 8],
        ),
        ("struct T { float a; }; struct S : T { float z; }", [4, 16, 16, 4, 4], [4, 4, 4, 4, 4]),
        ("struct S { uint a : 20; uint c : 20; uint d : 4; float z; }", [8; 5], [8; 5]),
    ] {
        let offsets = |buffer| flags.map(|flags| offset(flags, buffer, members));
        assert_eq!(
            (offsets("ConstantBuffer<S>"), offsets("StructuredBuffer<S>")),
            (in_constants, in_elements),
            "{members}"
        );
    }
}

#[test]
fn dxc_has_rules_of_its_own_for_odd_matrices_and_bases() {
    for (flags, members, expected) in [
        ("", "struct S { uint a; row_major float1x2 z; }", 16),
        ("-Zpr", "struct S { uint a; column_major float1x2 z; }", 4),
        ("-enable-16bit-types", "struct S { half a; half3x3 m; float z; }", 60),
        ("-spirv -fvk-use-dx-layout", "struct S { float a; float1x2 m; float z; }", 36),
        (
            "-spirv -fvk-use-scalar-layout",
            "struct T { double a; float c; }; struct S { T t; float z; }",
            12,
        ),
    ] {
        assert_eq!(offset(flags, "ConstantBuffer<S>", members), expected, "{members}");
    }
    let derived = "struct T { float4 a; }; struct S : T { float z; }";
    assert_eq!(offset("-spirv", "[[vk::push_constant]] S", derived), 0);
    assert_eq!(
        offset(
            "-spirv",
            "[[vk::push_constant]] S",
            "struct S { [[vk::offset(12)]] float a; float z; }"
        ),
        16
    );
}
