use super::check;

#[test]
fn misplaced_members_are_errors() {
    check(
        "
cbuffer A {
    float2 a : packoffset(c0.w); //~ error cbuffer-packoffset [w] 2 components, but DXC allows only 1
    float b[2] : packoffset(c2.y); //~ error cbuffer-packoffset [y] must start a row
    float c : packoffset(c5.q); //~ error cbuffer-packoffset [q]
    float2 g : packoffset(c8.xy); //~ error cbuffer-packoffset [xy] write `.x`
    float4 d : packoffset(c6);
    float e : packoffset(c6.w); //~ error cbuffer-packoffset [c6] overlaps `d` at byte 108
}
float f : packoffset(c0); //~ error cbuffer-packoffset [packoffset]
",
    );
}

#[test]
fn the_tail_of_an_array_is_free() {
    check("cbuffer A { float a[2] : packoffset(c0); float b : packoffset(c1.y); }");
}

#[test]
fn overlaps_that_dxc_misses_are_warnings() {
    check(
        "
cbuffer A {
    float2x3 a : packoffset(c0);
    float b : packoffset(c2); //~ warning cbuffer-packoffset [c2] overlaps `a`
    float c : packoffset(c4);
    float d : packoffset(c4); //~ warning cbuffer-packoffset [c4] overlaps `c`
}
",
    );
}

#[test]
fn loose_constants_that_overlap_are_an_error_only_for_vulkan() {
    let shader = "
float4 a[2] : register(c0);
float4 b : register(c1); //~ LEVEL cbuffer-packoffset [c1]
";
    check(&shader.replace("LEVEL", "warning"));
    check(&format!("// flags: -spirv{}", shader.replace("LEVEL", "error")));
}

#[test]
fn sizes_are_limited_only_for_used_buffers() {
    check(
        "
struct Large { float4 rows[129]; };
cbuffer Exact { float4 exact[4096]; }
cbuffer Idle { float4 idle[4097]; }
StructuredBuffer<Large> large; //~ error cbuffer-size [large] 2064 bytes
float4 main(uint i : I) : SV_Target { return exact[i] + large[i].rows[i]; }
",
    );
}

#[test]
fn a_specialization_constant_keeps_its_value() {
    check(
        "
[[vk::constant_id(0)]] const float gain = 2;
const float bias = 1; //~ warning cbuffer-loose-const [bias]
static const float scale = 3;
",
    );
}

#[test]
fn vulkan_pads_tails_wants_rising_offsets_and_ignores_other_letters() {
    check(
        "
// flags: -spirv
cbuffer A { float a[2] : packoffset(c0); float b : packoffset(c1.y); } //~ error cbuffer-packoffset [c1] overlaps
cbuffer B { float c : packoffset(c1); float d : packoffset(c0); } //~ error cbuffer-packoffset [c0] before
float4 e : register(c0);
int4 f : register(i0); //~ warning register-ignored [i0]
",
    );
    check(
        "// flags: -spirv -fvk-use-scalar-layout\ncbuffer A { float a[4] : packoffset(c0); float b : packoffset(c1); }",
    );
}

#[test]
fn without_a_profile_the_size_of_half_proves_nothing() {
    let shader = "
cbuffer A { half2 a : packoffset(c0.x); half2 b : packoffset(c0.y); } //~ LEVEL cbuffer-packoffset [c0] ADVICE
cbuffer B { half4 c : packoffset(c0.x); half d : packoffset(c0.y); } //~ error cbuffer-packoffset [c0]
cbuffer C { float2 e : packoffset(c0.x); half f : packoffset(c0.y); } //~ error cbuffer-packoffset [c0]
cbuffer D { float16_t4 g : packoffset(c0.z); } //~ error cbuffer-packoffset [z] 4 components
struct Inner { min16float weights[1000]; };
struct Outer { Inner inner; };
StructuredBuffer<Outer> large; //~ LEVEL cbuffer-size [large] ADVICE
float4 main() : SV_Target { return large[0].inner.weights[0]; }
";
    check(&shader.replace("LEVEL", "warning").replace("ADVICE", "add `-enable-16bit-types`"));
    check(&format!(
        "// flags: -T ps_6_6{}",
        shader.replace("LEVEL", "error").replace("ADVICE", "")
    ));
    check(&format!("// flags: -enable-16bit-types{}", shader.replace("~ LEVEL", "")));
}

#[test]
fn padding_that_is_a_scalar_array_counts_only_before_a_member_that_is_read() {
    check(
        "
struct Lamp { float2 at; uint pad[2]; float4 color; }; //~ warning cbuffer-padding-array [pad] moves `color` to byte 48
cbuffer A { Lamp lamp; float width; float padding[3]; float4 unread; };
cbuffer B { float gain; float weights[3]; float4 tint; float tail_padding[12]; };
float4 main() : SV_Target { return lamp.color * width * gain * tint; }",
    );
}
