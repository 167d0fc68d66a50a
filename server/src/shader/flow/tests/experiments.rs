//! What only an experiment proves, and what it must not.

use super::{Use, check, check_body};
use crate::analysis::{Cache, Detail};
use crate::fixture::Fixture;

#[test]
fn bits_that_are_unpacked_or_mixed_are_shown() {
    check_body(
        "Buffer<uint> shown;",
        "uint y = shown[i]; return f16tof32((y & 511) << 4 | (y >> 9) << 15) * (y | y >> 3);",
    );
    check_body("", "uint y = i; y *= y >> 3; if ((y & y >> 1) > 2) return shown[0]; return x;");
}

#[test]
fn a_condition_whose_weak_terms_cancel_decides_nothing() {
    check_body(
        "",
        "if (i - i) { for (uint k = 0; k < i; k++) x -= x / 1.0; } return x - x ? maybe[0] : 1;",
    );
}

#[test]
fn a_number_that_a_branch_pins_may_erase_its_partner() {
    check_body("Buffer<uint> maybe;", "return i != 0xffffffffu || maybe[0] <= i;");
    check_body(
        "Buffer<uint> maybe1; Buffer<uint> maybe2;",
        "if ((i ? i : i) == 0) { if (maybe1[1]) i ^= maybe2[i] & i; } return i;",
    );
}

#[test]
fn a_load_at_a_foldable_address_still_cancels_itself() {
    check_body("Buffer<uint> maybe;", "uint p = maybe[i - i]; return p - (p | p);");
}

#[test]
fn a_choice_of_a_negative_constant_may_vanish_in_an_unsigned_number() {
    check_body("", "return (uint)(maybe[i] ? x : -1.0);");
}

#[test]
fn what_cancels_is_never_shown() {
    for term in
        ["y + ~y", "(y | i) + (y & i) - y", "y % 3 + y / 3 * 3 - y", "y * 2 / 2 - y", "(y ^ i) ^ y"]
    {
        check_body("Buffer<int> maybe;", &format!("int y = maybe[i]; return yes[i] + ({term});"));
    }
    // Rounding makes these depend on `y`, but fast math does not.
    for term in
        ["(y / 3 + x) - y / 3", "y * 0.1 * 10 - y", "(y * 1e20 + x) - y * 1e20", "x * y / y"]
    {
        check_body("", &format!("float y = maybe[i]; return floor({term});"));
    }
}

#[test]
fn conditions_that_contradict_each_other_across_a_call_show_nothing() {
    let fetch = "float fetch(uint i) { if (i > 9) return maybe[i]; return 1; }";
    check_body(fetch, "float r = yes[i]; if ((uint)i < 3) r += fetch(i); return r;");
}

#[test]
fn what_is_undefined_may_erase_its_summands() {
    check_body("", "return maybe[0] + (x - x) / 0.0;");
    check_body("uint cut() { return -1.0; } Buffer<uint> maybe;", "return maybe[0] & cut();");
    check_body("Buffer<uint> maybe;", "return maybe[0] + i / 0u;");
}

#[test]
fn a_choice_between_two_foldable_values_needs_its_condition() {
    check_body("", "int n = i & i; if (shown[0] > 0) n -= i; return n;");
}

#[test]
fn a_group_shared_struct_may_lose_the_fields_that_nothing_reads() {
    check(
        "struct S { float a, b; }; groupshared S one; RWBuffer<float> output;
        [numthreads(8, 1, 1)] void main(uint i : SV_GroupIndex) {
            one.a = yes[i]; one.b = maybe[i]; GroupMemoryBarrierWithGroupSync(); output[i] = one.a;
        }",
    );
}

#[test]
fn a_counter_outlives_its_loop_until_2021() {
    let with = |year, name| {
        check(&format!(
            "// flags: -HV {year}
            static int k = 0;
            float4 main(float x : X) : SV_Target {{
                for (int k = 0; k < 2; k++) x *= x;
                return k == 2 ? {name}[0] : x;
            }}"
        ))
    };
    with(2018, "shown");
    with(2021, "no");
}

#[test]
fn only_fxc_knows_how_many_threads_a_group_has() {
    let with = |profile, name| {
        check(&format!(
            "// flags: -T {profile}
            RWBuffer<float> output; struct In {{ uint3 thread : SV_GroupThreadID; }};
            [numthreads(2 * 4, 1, 1)] void main(uint i : SV_GroupIndex, In input) {{
                if (i > 8) output[0] = {name}1[0];
                if (input.thread.x >= 8) output[1] = {name}2[0];
                if (i == 7) output[2] = yes[0];
            }}"
        ))
    };
    with("cs_5_0", "maybe");
    with("cs_6_0", "yes");
}

#[test]
fn a_resource_that_never_changes_a_run_is_not_certain_whatever_its_form() {
    check_body(
        "Buffer<int> refuted;",
        "int n = x; [unroll] for (uint k = 0; k < 4; k++) if (refuted[1] == 1) n ^= ~i; return n;",
    );
    check_body(
        "Buffer<uint> refuted;",
        "uint n = i ^ refuted[0]; [loop] for (uint k = 0; k < n; k++) n &= 0; return n >= 9 ? n : 0;",
    );
}

#[test]
fn a_branch_that_no_run_takes_is_left_to_the_rules_of_form() {
    check_body("", "if (i == 123456) return yes[0]; return x;");
}

#[test]
fn a_choice_between_two_loops_survives_though_they_do_the_same() {
    let sum = "{ float sum = 0; for (int k = 0; k < n; k++) sum += sin(x); return sum; }";
    check_body(
        &format!(
            "Buffer<uint> yes; float one(int n, float x) {sum} float two(int n, float x) {sum}"
        ),
        "if (yes[0]) return one(i, x); else return two(i, x);",
    );
}

/// The rules of form lose a number that is packed like this.
#[track_caller]
fn check_packed(statements: &str, packed: &str) {
    check_body(
        "StructuredBuffer<uint4> words;",
        &format!("{statements} return f32tof16({packed}) >> 4 | i << 16;"),
    );
}

#[test]
fn words_that_hold_halves_are_drawn_so_that_they_erase_no_factor() {
    check_packed(
        "float k = 1;
        for (int n = 0; n < 6; n++) {
            uint4 w = words[n];
            k *= f16tof32(w.x) * f16tof32(w.y >> 16) * f16tof32(w.z >> 16) * 8;
        }",
        "k * shown[0]",
    );
}

#[test]
fn the_bound_of_a_loop_stays_small_while_other_numbers_are_large() {
    check_packed(
        "uint bits = 0;
        for (uint b = 0; b < 40; b++) {
            uint4 w = words[b];
            bits |= w.x;
            for (uint n = 0; n < w.y; n++) x += 0.5;
        }
        if (countbits(bits) < 20) return 0;",
        "shown[0] + x",
    );
}

#[test]
fn a_resource_of_zeros_shows_what_other_numbers_saturate() {
    check_packed("float3 v = float3(yes[0], yes[1], yes[2]);", "min(dot(v, v) * 1e9, 1)");
}

#[test]
fn one_narrow_guard_after_another_is_passed() {
    let guard = |it| format!("if (length(points[{it}]) > 0.6) return 0;");
    let unpack =
        "uint y = shown[i]; return f16tof32((y & 511) << 4 | (y >> 9) << 15) * (y | y >> 3);";
    check_body(
        "StructuredBuffer<float4> points; Buffer<uint> shown;",
        &(String::from_iter((0..6).map(guard)) + unpack),
    );
}

/// The shader is too long for experiments to overrule the rules of form.
#[track_caller]
fn check_cancels(resource: &str, difference: &str) {
    // The comment keeps the harness from declaring the resource itself.
    check(&format!(
        "struct Pair {{ uint a, b; }}; SamplerState s; {resource} // > maybe;
        float f0(float z) {{ return sin(z); }}
        float f1(float z) {{ return f0(f0(f0(f0(f0(f0(f0(f0(z)))))))); }}
        float f2(float z) {{ return f1(f1(f1(f1(f1(f1(f1(f1(z)))))))); }}
        float4 main(int2 p : P, float2 uv : U, int i : I, float z : Z) : SV_Target {{
            if (i == 123456) z = f2(f2(f2(f2(f2(f2(f2(f2(z))))))));
            return {difference} + z;
        }}"
    ));
}

#[test]
fn a_function_of_a_vector_may_cancel_that_of_its_component() {
    for difference in [
        "sin(maybe[i] * 2).x - sin(maybe[i].x * 2)",
        "max(maybe[i], 0).y - max(maybe[i].y, 0)",
        "((int4)maybe[i]).y - (int)maybe[i].y",
        "dot(maybe[i].xy, uv) - dot(float2(maybe[i].x, maybe[i].y), uv)",
    ] {
        check_cancels("Buffer<float4> maybe;", difference);
    }
}

#[test]
fn one_read_in_two_spellings_may_cancel() {
    let texture = "Texture2D<float4>";
    for (ty, one, other) in [
        (texture, "[p]", ".Load(int3(p, 0))"),
        (texture, "[p]", "[int2(p.x, p.y)]"),
        (texture, "[p]", "[(uint2)p]"),
        (texture, "[uv]", "[(uint2)uv]"),
        (texture, ".Load(float3(uv, 0))", ".Load(int3(uv, 0))"),
        (texture, ".mips[i][p]", ".Load(int3(p, i))"),
        (texture, ".Sample(s, uv)", ".Sample(s, uv, 0)"),
        (texture, ".SampleLevel(s, uv, i)", ".SampleLevel(s, uv, (float)i)"),
        (texture, ".SampleBias(s, uv, 20)", ".SampleBias(s, uv, 30)"),
        (texture, ".Gather(s, uv, p)", ".GatherRed(s, uv, p, p, p, p)"),
        (texture, ".Sample(s, 0.5)", ".Sample(s, float2(0.5, 0.5))"),
        (texture, ".Load(i)", ".Load(int3(i, i, i))"),
        (texture, "[1]", ".Load(int3(1, 1, 0))"),
        (texture, ".Sample(s, uv, 1)", ".Sample(s, uv, float2(1.5, 1.5))"),
        (texture, ".SampleGrad(s, uv, uv.xyxy, 1)", ".SampleGrad(s, uv, uv, float2(1, 1))"),
        (texture, ".Sample(s, uv, float2(-1, -1))", ".Sample(s, uv, int2(-1, -1))"),
        (texture, ".Load(float3(uv - 5, 0))", ".Load(int3(uv - 5, 0))"),
        ("ByteAddressBuffer", ".Load<Pair>(z).b", ".Load((uint)z + 4)"),
        (texture, ".Gather(s, uv, 1)", ".Gather(s, uv, int2(1, 1))"),
        (
            "Texture2DArray<float4>",
            ".CalculateLevelOfDetail(s, uv)",
            ".CalculateLevelOfDetail(s, uv.xyx)",
        ),
        ("ByteAddressBuffer", ".Load<Pair>(0xfffffffc).b", ".Load(0)"),
        ("ByteAddressBuffer", ".Load<uint[2]>(0)[1]", ".Load(4)"),
        ("ByteAddressBuffer", ".Load<float4x4>(0)._21", ".Load<float4x4>(16)._11"),
        ("ByteAddressBuffer", ".Load<double4>(0).z", ".Load<double2>(16).x"),
        ("Texture2DMS<float4>", ".sample[1][p]", ".Load(p, 1)"),
        ("Buffer<float4>", "[-1]", "[0xffffffff]"),
        ("ByteAddressBuffer", ".Load(4)", ".Load<Pair>(0).b"),
        ("ByteAddressBuffer", ".Load<Pair>(4).a", ".Load<Pair>(0).b"),
    ] {
        check_cancels(&format!("{ty} maybe;"), &format!("maybe{one} - maybe{other}"));
    }
    check_cancels("ByteAddressBuffer maybe;", "maybe.Load<bool>(i) - (maybe.Load(i) != 0)");
    check_cancels("Buffer<float> maybe[4];", "maybe[uv.x][0] - maybe[(uint)uv.x][0]");
    check_body("Texture2D<float> yes;", "return yes[int2(i, 0)] - yes.Load(int3(i, 0, 1));");
}

#[test]
fn the_sign_of_a_zero_shows_nothing() {
    check_body("", "float y = maybe[0]; return atan2(0 - y, -1) - atan2(-y, -1);");
}

#[test]
fn a_hurried_search_leaves_a_doubt_and_is_not_kept_for_a_patient_one() {
    let mut fixture = Fixture::parse(
        "Buffer<float> rare;
        float main(float x : X, int i : I) : SV_Target {
            for (int k = 0; k < 100; k++) x = sin(x);
            if (i == 123456) return rare[0];
            return x;
        }",
    );
    fixture.options.contested.push("rare".to_owned());
    let cache = Cache::default();
    let found = [Detail::Hurried, Detail::Rough, Detail::Hurried].map(|detail| {
        let analysis = super::summaries::run(&fixture, &cache, detail);
        let usage = &analysis.units[0].shader.entries.raw[0].usage;
        (usage.of(usage.resources()[0]), analysis.is_rough())
    });
    assert_eq!(found, [(Use::Possible, true), (Use::Certain, false), (Use::Certain, false)]);
}

#[test]
fn a_read_that_cancels_where_a_branch_pins_its_address_is_refuted() {
    check_body(
        "Buffer<uint> refuted;
        uint f(uint i) { uint r = 1; if (i > 0) { if ((i ^ i) <= r) return 5; } else r -= refuted[0]; return r + refuted[i]; }",
        "return f(i) + (i == 1 ? yes[0] : 0);",
    );
}
