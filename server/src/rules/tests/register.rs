use super::{check, findings};
use crate::fixture::Fixture;

#[test]
fn an_array_sized_in_a_header_reaches_the_next_binding() {
    check(
        r#"
//- /limits.hlsli
#define SPLITS 2
static const uint CASCADES = SPLITS * 2;
//- /main.hlsl
#include "limits.hlsli"
Texture2D cascades[CASCADES] : register(t0);
Texture2D albedo : register(t3); //~ error register-overlap [t3] overlaps `cascades` (t0..t3), and `main` uses both
Texture2D normals : register(t4);
float4 main() : SV_Target { return cascades[0].Load(0) + albedo.Load(0) + normals.Load(0); }
"#,
    );
}

#[test]
fn lengths_come_from_typedefs_enums_and_templates() {
    check(
        "
enum Layer { Base, Detail = 2, Count };
template<int N> struct Twice { static const int value = 2 * N; };
typedef Texture2D Pair[2];
namespace terrain { Pair layers[Count], masks[Twice<2>::value] : register(t10); }
Texture2D last : register(t17); //~ error register-overlap [t17] (t10..t17)
float4 main() : SV_Target { return terrain::masks[0][0].Load(0) + last.Load(0); }
",
    );
}

#[test]
fn every_link_of_a_chain_is_reported_once_for_all_entry_points() {
    check(
        "
Buffer<float> a[2] : register(t0);
Buffer<float> b[2] : register(t1); //~ error register-overlap [t1] `a`
Buffer<float> c : register(t2); //~ error register-overlap [t2] `b`
float all3() { return a[0][0] + b[0][0] + c[0]; }
float4 VSMain() : SV_Position { return all3(); }
float4 PSMain() : SV_Target { return all3(); }
",
    );
}

#[test]
fn a_register_from_a_macro_is_marked_on_the_argument_and_linked_to_its_partner() {
    let text = "
#define SLOT t1
#define TEXTURE(name, slot) Texture2D name : register(t##slot)
Texture2D a : register(t1);
TEXTURE(b, 1); //~ error register-overlap [1]
Texture2D c : register(SLOT); //~ error register-overlap [SLOT]
float4 main() : SV_Target { return a.Load(0) + b.Load(0) + c.Load(0); }
";
    check(text);
    let last = findings(&Fixture::parse(text)).pop().unwrap();
    let related: Vec<_> =
        last.related.iter().map(|related| (related.location.text(), &*related.message)).collect();
    assert_eq!(related, [("t1", "spelled here"), ("t1", "`a` takes t1"), ("1", "`b` takes t1")]);
}

#[test]
fn a_possible_use_makes_an_overlap_a_warning() {
    check(
        "
Buffer<float> a : register(t0);
Buffer<float> b : register(t0); //~ warning register-overlap [t0] may use both
float4 main(int i : I) : SV_Target { if (i > 5 && i < 3) return b[0]; return a[0]; }
",
    );
}

#[test]
fn a_library_is_checked_as_a_whole_unless_it_is_linked_offline() {
    let library = r#"
RWBuffer<float> a : register(u0);
RWBuffer<float> b : register(u0); //~ LEVEL register-overlap [u0] the library
[shader("raygeneration")] void first() { a[0] = 1; }
export void second() { b[0] = 1; }
"#;
    check(&format!("// flags: -T lib_6_3{}", library.replace("LEVEL", "error")));
    check(&format!("// flags: -T lib_6_x{}", library.replace("LEVEL", "warning")));
}

#[test]
fn resources_of_different_entry_points_share_silently() {
    let shader = "
Buffer<float> a : register(t0);
Buffer<float> b : register(t0);
float4 VSMain() : SV_Position { return a[0]; }
float4 PSMain() : SV_Target { return b[0]; }
";
    check(shader);
    check(&format!("// flags: -T ps_6_0 -E PSMain{shader}"));
}

#[test]
fn sharing_with_an_unused_resource_is_a_hint_when_it_comes_from_a_header() {
    check(
        r#"
//- /common.hlsli
Buffer<float> spare : register(t0);
//- /main.hlsl
#include "common.hlsli"
Buffer<float> a : register(t0); //~ hint register-shared [t0] while `spare` is unused
Buffer<float> b : register(t1);
Buffer<float> c : register(t1); //~ warning register-shared [t1] while `b` is unused
float4 main() : SV_Target { return a[0] + c[0]; }
"#,
    );
}

#[test]
fn wrong_letters_are_errors_unless_dxc_lets_them_through() {
    check(
        "
Buffer<float> a : register(s0); //~ error register-wrong-class [s0] needs a `t` register
tbuffer B : register(b1) { float x; } //~ error register-wrong-class [b1] `tbuffer`
static float c : register(t2); //~ error register-wrong-class [t2] no resource
Texture2D d : register(s3); //~ warning register-wrong-class [s3] binds it to t3
SamplerState e : register(t4); //~ warning register-wrong-class [t4] binds it to s4
RaytracingAccelerationStructure f : register(u5); //~ warning register-wrong-class [u5]
enum Mode { Fast } mode : register(t7); //~ warning register-wrong-class [t7]
Texture2D g : register(T6);
",
    );
}

#[test]
fn malformed_annotations_are_errors() {
    check(
        "
#define SLOT 3
#define TEXTURE(name, slot) Texture2D name : register(t##slot)
Texture2D a : register(x0); //~ error register-syntax [x0]
Texture2D b : register(t0x10); //~ error register-syntax [t0x10] decimal
Texture2D c : register(t 3); //~ error register-syntax [3]
Texture2D d : register(); //~ error register-syntax [)]
Texture2D e : register(t3, SPACE1); //~ error register-syntax [SPACE1]
Texture2D f : register(t4294967296); //~ error register-syntax [t4294967296] above the last
Texture2D g : register(t1) : register(t2); //~ error register-syntax [t2] contradicts
TEXTURE(h, SLOT); //~ error register-syntax [SLOT] pastes the name `SLOT`
cbuffer I : register(ps, b0) { float x; } //~ error register-syntax [ps]
float j : register(c0, space1); //~ error register-syntax [space1]
struct K { Texture2D k : register(t9); }; //~ error register-syntax [register]
",
    );
}

#[test]
fn what_a_define_could_mend_is_unknown_and_no_error() {
    check("
#define PASTE(a, b) a##b
#define TEXTURE(name, slot) Texture2D name : register(PASTE(t, slot))
Texture2D a : register(MY_SLOT); //~ warning source-preprocessor [MY_SLOT] `MY_SLOT` is not defined
Texture2D b : BIND_AT(3); //~ warning source-preprocessor [BIND_AT] `BIND_AT` is not defined
Texture2D c : register(t1, MY_SPACE); //~ warning source-preprocessor [MY_SPACE]
Texture2D g : register(t9 SPACE(1)); //~ warning source-preprocessor [SPACE]
TEXTURE(d, tile); //~ warning source-preprocessor [tile] `tile` is not defined
Texture2D e[COUNT] : register(t5); //~ warning source-preprocessor [COUNT] length of `e`
Texture2D f : register(t5); //~ warning register-overlap [t5]
float4 main() : SV_Target { return a.Load(0) + b.Load(0) + c.Load(0) + d.Load(0) + e[0].Load(0) + f.Load(0); }
");
}

#[test]
fn annotations_that_bind_nothing_are_warnings() {
    check("
Texture2D a : register(t8[4]); //~ warning register-ignored [4] t8 itself
Texture2D b : register(ps, t1) : register(vs, t2); //~ warning register-ignored [t1] gets t2
static Texture2D c : register(t3); //~ warning register-ignored [t3]
cbuffer D { float d : register(c1); } //~ warning register-ignored [c1] packoffset
struct S { float x; };
S e : register(b2); //~ warning register-ignored [b2] byte 32
float4 main() : SV_Target { Texture2D f : register(t9); return 0; } //~ warning register-ignored [register]
");
}

#[test]
fn running_past_the_last_register_is_an_error_before_shader_model_6_6() {
    let shader = "
Texture2D a[4] : register(t4294967294); //~ LEVEL register-exhausted [t4294967294]
float4 main() : SV_Target { return a[0].Load(0); }
";
    check(&format!("// flags: -T ps_6_5{}", shader.replace("LEVEL", "error")));
    check(&shader.replace("LEVEL", "warning"));
}

#[test]
fn legacy_reservation_forbids_unbounded_arrays_other_than_constant_buffers() {
    check(
        "
// flags: -flegacy-resource-reservation
struct S { float x; };
ConstantBuffer<S> a[] : register(b0);
Texture2D b[] : register(t0); //~ error register-exhausted [t0]
float4 main() : SV_Target { return a[0].x; }
",
    );
}

#[test]
fn implicit_registers_that_the_host_cannot_rely_on_are_warnings() {
    check(
        "
Buffer<float> first;
Buffer<float> second; //~ warning register-unstable [second] gets t1 in `VSMain` but t0 in `PSMain`
float4 VSMain() : SV_Position { return first[0] + second[0]; }
float4 PSMain() : SV_Target { return second[0]; }
",
    );
    check(
        r#"
RWBuffer<float> hits; //~ warning register-unstable [hits] library
[shader("raygeneration")] void launch() { hits[0] = 1; }
"#,
    );
}

#[test]
fn stages_clash_on_an_implicit_register_only_through_a_range_that_both_see() {
    let stages = "
[RootSignature(RS)] float4 VSMain() : SV_Position { return corners[0]; }
[RootSignature(RS)] float4 PSMain() : SV_Target { return palette[0]; }
";
    check(&format!(
        r#"
#define RS "SRV(t0)"
StructuredBuffer<float4> corners;
StructuredBuffer<float4> palette; //~ warning register-unstable [palette] where `VSMain` reads `corners`{stages}"#
    ));
    check(&format!(
        r#"
#define RS "SRV(t0, visibility = SHADER_VISIBILITY_VERTEX), SRV(t0, visibility = SHADER_VISIBILITY_PIXEL)"
StructuredBuffer<float4> corners, palette;{stages}"#
    ));
}

#[test]
fn moving_a_counter_both_ways_is_an_error_where_dxc_notices() {
    let shader = "
RWStructuredBuffer<uint> pool : register(u0); //~ LEVEL counter-direction [pool]
void release(RWStructuredBuffer<uint> any) { any.DecrementCounter(); }
[numthreads(1, 1, 1)] void main() { pool.IncrementCounter(); release(pool); }
";
    check(&format!("// flags: -T cs_6_5{}", shader.replace("LEVEL", "error")));
    check(&shader.replace("LEVEL", "warning"));
}

#[test]
fn text_that_depends_on_the_stage_is_read_once_for_each() {
    check(
        "
#if __SHADER_TARGET_STAGE == __SHADER_STAGE_VERTEX
Buffer<float> a : register(t0), b : register(t1);
#else
Buffer<float> a : register(t0), b : register(t0); //~ error register-overlap [t0] `PSMain`
#endif
float4 VSMain() : SV_Position { return a[0] + b[0]; }
float4 PSMain() : SV_Target { return a[0] + b[0]; }
",
    );
}

#[test]
fn the_unused_members_of_a_struct_hold_their_registers() {
    check("
struct Terrain { Texture2D<float4> layer[4]; };
Terrain terrain : register(t8);
Texture2D<float4> noise[2] : register(t9); //~ warning register-shared [t9] while `terrain.layer.1` is unused
float4 main() : SV_Target { return terrain.layer[0].Load(0) + noise[0].Load(0); }
");
}

#[test]
fn a_register_in_a_block_is_harmless_where_the_offset_agrees() {
    check(
        "
cbuffer Old : register(b0) {
    float4x4 world : register(c0); //~ hint register-ignored [c0]
    float3 eye : register(c4); //~ hint register-ignored [c4]
    float time : register(c5); //~ warning register-ignored [c5]
};
",
    );
}

#[test]
fn an_overlap_is_an_error_only_where_both_uses_must_survive() {
    let with = |severity: &str, code: &str| {
        check(&format!(
            "Buffer<uint> a : register(t0);
            Buffer<uint> b : register(t0); //~ {severity} register-overlap [t0]
            uint fetch(uint i) {{ if (i > 9) return a[i]; return 1; }}
            uint main(uint i : I) : SV_Target {{ {code} }}"
        ))
    };
    with("warning", "uint y = a[i]; return b[i] + (y + ~y);");
    with("warning", "uint r = b[i]; if (i < 3) r += fetch(i); return r;");
    with("error", "uint y = a[i]; return b[i] + (y | y >> 1);");
    with("error", "uint r = b[i]; if (i < 12) r += fetch(i); return r;");
}

#[test]
fn a_register_is_shared_though_only_an_exact_run_sees_that_one_resource_is_unused() {
    check(
        "Texture2D a : register(t0);
        Texture2D b : register(t0); //~ warning register-shared [t0] `b` is unused
        float4 VSMain(float4 at : POSITION) : SV_Position { return at + a.Load(0); }
        cbuffer C : register(b0) { float c; } float first() { return sin(c); } float second() { return sin(c); }
        float4 PSOther() : SV_Target { return b.Load(0).x > 0 ? first() : second(); }",
    );
}
