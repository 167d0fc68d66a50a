use super::check;

/// Checks the text under a profile, with a pixel shader that returns `result`.
#[track_caller]
fn check_with(profile: &str, declarations: &str, result: &str) {
    check(&format!(
        "// flags: -T {profile}\n{declarations}\nfloat4 main(float4 uv : UV, uint i : I) : SV_Target {{ return {result}; }}"
    ));
}

#[test]
fn up_to_5_0_only_used_elements_overlap() {
    let array = "Buffer<float4> a[2][2] : register(t0);\nBuffer<float4> b : register(t2);";
    check_with("ps_5_0", array, "a[0][1][0] + a[1][1][0] + b[0]");
    check_with(
        "ps_5_0",
        &format!("{array} //~ error register-overlap [t2] overlaps `a` (t2)"),
        "a[1][0][0] + b[0]",
    );
    check_with(
        "ps_5_0",
        &format!("{array} //~ warning register-overlap [t2] may use both"),
        "a[i][0][0] + b[0]",
    );
    check_with(
        "ps_5_1",
        &format!("{array} //~ error register-overlap [t2] (t0..t3)"),
        "a[0][0][0] + b[0]",
    );
}

#[test]
fn used_registers_and_all_cbuffers_must_lie_below_the_limit() {
    check_with(
        "ps_4_0",
        "cbuffer Last : register(b13) { float4 x; }
        cbuffer Unused : register(b14) { float4 y; } //~ error register-limit [b14] only b0..b13
        SamplerState unused : register(s16);
        Buffer<float4> head[4] : register(t126);
        Buffer<float4> tail[200] : register(t0); //~ error register-limit [t0] is on t150, but `ps_4_0` has only t0..t127
        RWStructuredBuffer<float4> written : register(u1); //~ error register-limit [u1] no `u` registers",
        "x + head[1][0] + tail[150][0] + written[0]",
    );
    check_with(
        "ps_4_0_level_9_1",
        "Texture2D a : register(t16); //~ error register-limit [t16] only t0..t15",
        "a.Load(0)",
    );
    check_with(
        "ps_5_0",
        "Buffer<float4> all[128] : register(t0);\nBuffer<float4> a; //~ error register-limit [a] finds no free slot",
        "a[0]",
    );
    check_with(
        "ps_5_1",
        "cbuffer C : register(b14) { float4 x; }\ntbuffer T : register(t128) { float4 y; } //~ error register-limit [t128]
        tbuffer U : register(t127[3]) { float4 z; }",
        "x + y + z",
    );
}

#[test]
fn a_limit_is_a_warning_while_the_model_is_a_guess() {
    check(
        "// flags: fxc
cbuffer C : register(b14) { float4 x; } //~ warning register-limit [b14]
RWBuffer<float4> a : register(u0); //~ warning register-render-target [u0]
float4 main() : SV_Target { return x + a[0]; }",
    );
}

#[test]
fn spaces_and_unbounded_arrays_need_5_1() {
    check_with(
        "ps_5_0",
        "Buffer<float4> a : register(t0, space0); //~ error register-limit [space0] needs shader model 5.1
        Buffer<float4> b : register(vs, t1, space1);
        Buffer<float4> overlooked : register(ps, t9, space1);
        Buffer<float4> c[] : register(t10); //~ error register-limit [c] unbounded
        SamplerState d[] { { Filter = ANISOTROPIC; }, { Filter = ANISOTROPIC; } };",
        "0",
    );
    let array = "Buffer<float4> a[] : register(t0, SPACE1);";
    check_with(
        "ps_5_1",
        &format!("{array} //~ error register-limit [a] -enable_unbounded"),
        "a[NonUniformResourceIndex(i)][0]",
    );
    check_with(
        "ps_5_1 -enable_unbounded_descriptor_tables",
        array,
        "a[NonUniformResourceIndex(i)][0]",
    );
    check_with(
        "ps_4_1",
        "struct S { Texture2D t; }; S s; //~ error register-limit [s] needs shader model 5.0",
        "0",
    );
}

#[test]
fn a_struct_of_resources_is_not_trusted_at_5_1() {
    let structs = "struct S { Texture2D a, b; };\nS unused;\nS used : register(t2);";
    let result = "used.a.Load(0) + used.b.Load(0)";
    check_with("ps_5_0", structs, result);
    check_with("ps_5_1", &format!("{structs} //~ warning register-limit [used] misplaces"), result);
}

#[test]
fn uavs_lie_above_the_outputs() {
    check(
        "// flags: -T ps_5_0
RWBuffer<uint> low : register(u1); //~ error register-render-target [u1] below u3
RWBuffer<uint> both[2] : register(u2);
RWBuffer<uint> high : register(u8); //~ hint register-feature-level [u8] 11_1
float4 main() : SV_Target2 { low[0] = both[1][0] = high[0] = 1; return 0; }",
    );
    check(
        "// flags: -T ps_5_0
RWBuffer<uint> a; //~ error register-render-target [a] below u1
float main() : SV_Depth { a[0] = 1; return 0; }",
    );
    check(
        "// flags: -T vs_5_0
RWBuffer<uint> a : register(u0); //~ hint register-feature-level [u0] vertex shader
float4 main() : SV_Position { a[0] = 1; return 0; }",
    );
}

#[test]
fn some_wrong_letters_pass_up_to_5_0() {
    check_with(
        "ps_5_0",
        "Buffer<float4> a : register(u0); //~ error register-wrong-class [u0]
        Texture2D b : register(s1); //~ warning register-wrong-class [s1] FXC ignores s1
        Texture2D c[2] : register(u1); //~ warning register-wrong-class [u1] FXC ignores u1
        SamplerState unused : register(t5); //~ warning register-wrong-class [t5] once it is used
        SamplerState used : register(t6); //~ error register-wrong-class [t6] uses the sampler
        SamplerState both : register(s7) : register(t7);
        float4 d : register(t0); //~ warning register-ignored [t0] does nothing
        bool e : register(b0); //~ hint register-ignored [b0]",
        "b.Sample(used, uv.xy)",
    );
    check_with("ps_5_1", "Texture2D b : register(s1); //~ error register-wrong-class [s1]", "0");
}

#[test]
fn annotations_follow_fxcs_grammar() {
    check_with(
        "ps_5_0",
        "Buffer<float4> a : register(PS, t1); //~ error register-syntax [PS] no stage or profile
        Buffer<float4> b : register(t2) : register(t3); //~ error register-syntax [t3] contradicts
        Buffer<float4> c : register(hs, t4) : register(t5);
        Buffer<float4> d : register(ps, t6) : register(t7); //~ error register-syntax [t7] contradicts
        Buffer<float4> e : register(t0x10); //~ warning register-ignored [t0x10] as t0
        cbuffer F : register(ps, b0) {} //~ error register-syntax [ps] cannot name a profile
        cbuffer G : register(b1) : register(b1) {} //~ error register-syntax [b1] only one
        cbuffer H : register(b2[1]) {} //~ warning register-ignored [b2] drops the subscript
        void f(float p : register(c0)) { float x : register(c1); } //~ error register-syntax [register] local",
        "0",
    );
    check_with(
        "ps_5_1",
        "Buffer<float4> a : register(space1); //~ error register-syntax [space1] needs a register
        Buffer<float4> b : register(t3x); //~ error register-syntax [t3x]
        Buffer<float4> c : register(vs, t1) : register(ps, t2); //~ warning register-ignored [t2] gets t1",
        "0",
    );
}

#[test]
fn members_are_all_placed_and_apart() {
    check_with(
        "ps_5_0",
        "cbuffer Gaps { float a[2] : packoffset(c0); float b : packoffset(c0.y); float2x2 m : packoffset(c1[1]); float n : packoffset(c2.z); }
        cbuffer Used { float4 c[2] : packoffset(c0); float d : packoffset(c1.y); } //~ error cbuffer-packoffset [c1] at byte 20
        cbuffer Unused { float e : packoffset(c0); float f : packoffset(c0); } //~ warning cbuffer-packoffset [c0]
        cbuffer Mixed { float g : packoffset(c0); float h; } //~ error cbuffer-packoffset [h] all members placed or none
        cbuffer Holder { float j; Texture2D k : register(t0); } //~ error cbuffer-packoffset [t0] outside the block
        cbuffer Far { float l : packoffset(c4096); } //~ error cbuffer-packoffset [c4096] past the last row
        float o : register(c0); float p : register(vs, c0);
        float q : register(c0); //~ error cbuffer-packoffset [c0] overlaps `o`",
        "b + d + o",
    );
}

#[test]
fn only_the_first_member_makes_a_buffer_too_large() {
    check_with(
        "ps_5_0",
        "cbuffer First { float4 a[4097]; } //~ error cbuffer-size [First]
        cbuffer Second { float4 b; float4 c[4097]; } //~ warning cbuffer-size [Second]",
        "b",
    );
}

#[test]
fn each_element_has_a_counter() {
    let array = "globallycoherent RWStructuredBuffer<uint> a[2] : register(u1);";
    check_with("ps_5_0", array, "a[0].IncrementCounter() + a[1].DecrementCounter()");
    check_with(
        "ps_5_0",
        &format!("{array} //~ error counter-direction [a]"),
        "a[1].IncrementCounter() + a[1].DecrementCounter()",
    );
}

#[test]
fn root_signatures_start_at_5_0_and_cover_used_elements() {
    let shader = |profile: &str, signature: &str, marks: [&str; 2]| {
        check(&format!(
            "// flags: -T {profile}\nBuffer<float4> a[4] : register(t0); {}\n[RootSignature(\"{signature}\")] {}\nfloat4 main() : SV_Target {{ return a[1][0]; }}",
            marks[0], marks[1]
        ));
    };
    shader("ps_5_0", "DescriptorTable(SRV(t1))", ["", ""]);
    shader("ps_5_1 -Vd", "DescriptorTable(SRV(t1))", ["//~ error rootsig-unbound [t0]", ""]);
    shader(
        "ps_4_0",
        "DescriptorTable(SRV(t1))",
        ["", "//~ error rootsig-invalid [\"DescriptorTable(SRV(t1))\"] 5.0 or later"],
    );
    shader(
        "ps_5_0",
        "RootFlags(SAMPLER_HEAP_DIRECTLY_INDEXED), DescriptorTable(SRV(t1))",
        ["", "//~ error rootsig-syntax [SAMPLER_HEAP_DIRECTLY_INDEXED] needs DXC"],
    );
}

#[test]
fn textures_behind_samplers_must_keep_their_numbers() {
    let samplers = |marks: [&str; 2]| {
        format!(
            "sampler2D a : register(s0); {}\nsampler2D b : register(s1); {}",
            marks[0], marks[1]
        )
    };
    check_with("ps_4_0 -Gec", &samplers(["", ""]), "tex2D(a, uv.xy) * tex2D(b, uv.xy)");
    let marks = [
        "//~ warning register-sampler-texture [s0] gets t1",
        "//~ warning register-sampler-texture [s1] add `: register(t1)`",
    ];
    check_with("ps_4_0 -Gec", &samplers(marks), "tex2D(b, uv.xy) * tex2D(a, uv.xy)");
}

#[test]
fn an_effect_is_bound_by_name_and_judged_by_its_passes() {
    check(
        "float4 tint <string UIName = \"Tint\";> = 1;
Texture2D first; Texture2D second;
Texture2D left : register(t4); Texture2D right : register(t4);
SamplerState far : register(s16); //~ error register-limit [s16] `ps_4_0`
float4 Both() : SV_Target { return first.Load(0) + second.Sample(far, 0) + tint; }
float4 One(uniform bool is_left) : SV_Target { return second.Load(0) + (is_left ? left.Load(0) : right.Load(0)); }
technique10 A { pass { SetPixelShader(CompileShader(ps_4_0, Both())); } }
technique10 B { pass { SetPixelShader(CompileShader(ps_4_0, One(true))); } pass { SetPixelShader(CompileShader(ps_4_0, One(false))); } }",
    );
    check(
        "technique10 A { pass { SetPixelShader(CompileShader(ps_4_0, Nope())); } } //~ warning source-syntax [Nope] not defined",
    );
}

#[test]
fn direct3d_9_gets_no_error() {
    check(
        "// flags: -T ps_3_0
//- /main.hlsl
//~ hint source-profile [] Direct3D 9
cbuffer C : register(b14) { float4 x : register(c3); }
sampler2D a : register(s0);
sampler2D b : register(s0); //~ warning register-overlap [s0]
float4 main(float2 uv : TEXCOORD) : COLOR { return x + tex2D(a, uv) + tex2D(b, uv); }",
    );
}
