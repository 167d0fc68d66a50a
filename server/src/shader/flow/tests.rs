//! A resource's name is its expectation: `yes` is certainly used, `maybe` possibly, `no` not at all.
//! `proved` is certainly used once an experiment has been made, and `shown` only then.
//! `refuted` is certain by its form, and only possible after an experiment.

mod experiments;
mod folding;
mod initializers;
mod names;
mod sizes;
mod summaries;

use super::Use;
use crate::fixture::Fixture;

/// Declares each `yes1`, `maybe2` and `no3` of the text as a `Buffer<float>`, unless it does itself.
#[track_caller]
fn check(text: &str) {
    let expectation =
        |name: &str| match name.trim_end_matches(|letter: char| letter.is_ascii_digit()) {
            "yes" => Some([Use::Certain..=Use::Certain, Use::Certain..=Use::Certain]),
            "proved" => Some([Use::Possible..=Use::Certain, Use::Certain..=Use::Certain]),
            "shown" => Some([Use::Possible..=Use::Possible, Use::Certain..=Use::Certain]),
            "refuted" => Some([Use::Certain..=Use::Certain, Use::Possible..=Use::Possible]),
            "maybe" => Some([Use::Possible..=Use::Possible, Use::Possible..=Use::Possible]),
            "no" => Some([Use::No..=Use::No, Use::No..=Use::No]),
            _ => None,
        };
    let mut names: Vec<_> = text
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|name| expectation(name).is_some())
        .collect();
    names.sort_unstable();
    names.dedup();
    names.retain(|name| {
        ![format!("> {name};"), format!("cbuffer {name} ")]
            .iter()
            .any(|declared| text.contains(declared))
    });
    let (flags, code) =
        if text.starts_with("// flags") { text.split_once('\n').unwrap() } else { ("", text) };
    let declarations: String =
        names.iter().map(|name| format!("Buffer<float> {name};\n")).collect();
    let mut fixture = Fixture::parse(&format!("{flags}\n{declarations}{code}"));
    summaries::assert_misses_nothing(&fixture);
    for round in 0..2 {
        let analysis = fixture.analyze();
        let unit = &analysis.units[0];
        assert_eq!(unit.problems().collect::<Vec<_>>(), Vec::<&crate::preprocess::Problem>::new());
        for (index, resource) in unit.shader.resources.iter_enumerated() {
            let found = unit.shader.entries.raw[0].usage.of(index);
            assert!(
                expectation(&resource.name).is_none_or(|expected| expected[round].contains(&found)),
                "{} is {found:?} in round {round} of\n{text}",
                resource.name
            );
            fixture.options.contested.push(resource.name.clone());
        }
        fixture.options.contested.sort();
    }
}

#[track_caller]
fn check_body(helpers: &str, body: &str) {
    check(&format!("{helpers}\nfloat4 main(float x : X, int i : I) : SV_Target {{ {body} }}"));
}

#[test]
fn constants_disable_branches() {
    check_body(
        "static const bool OFF = false;",
        "if (OFF) return no1[0]; return 1 > 2 ? no2[0] : yes[0];",
    );
    check_body("static int neverWritten;", "if (neverWritten) return no[0]; return yes[0];");
    check_body(
        "",
        "int n = 3 / 4; while (n) x += no1[0]; for (int k = 0; k < n; k++) x += no2[0]; return x;",
    );
    check_body(
        "",
        "switch (2) { case 1: return no[0]; case 2: x += yes1[0]; default: x += yes2[0]; } return x;",
    );
    check_body("", "return (false && no1[0] > 0) + (true || no2[0] > 0) + (x > 0 && yes[0] > 0);");
    check_body("const bool uniform_ = false;", "if (uniform_) return yes1[0]; return yes2[0];");
}

#[test]
fn nothing_after_a_jump_counts() {
    check_body("", "return yes[0]; return no[0];");
    check_body("", "for (int k = 0; k < i; k++) { x += yes[k]; continue; x += no[k]; } return x;");
}

#[test]
fn dropped_and_overwritten_values_do_not_count() {
    check_body(
        "",
        "no1[0]; float a = no2[0]; a = yes[0]; if (no3[0] > 0) {} return a + sizeof(no4[0]);",
    );
    check_body("", "float3 v = float3(yes1[0], no1[0], no2[0]); v.z = yes2[0]; return v.x + v.z;");
    check_body("struct S { float a, b; };", "S s = { no[0], yes[0] }; S copy = s; return copy.b;");
    check_body("", "float a[2] = { no[0], yes[0] }; return a[1];");
    check_body("", "float2 v = float3(yes1[0], yes2[0], no[0]); return v.x + v.y;");
}

#[test]
fn conditions_count_when_something_hangs_on_them() {
    check_body("", "if (yes1[0] > 0) x = 1; if (yes2[0] > 0) discard; clip(yes3[0]); return x;");
    check_body("", "if (no[0] > 0) return 1; return 1;");
    check_body(
        "",
        "for (int k = 0; k < yes[0]; k++) x *= x; for (int m = 0; m < no[0]; m++) {} return x;",
    );
}

#[test]
fn values_flow_through_later_rounds_of_a_loop() {
    check_body(
        "",
        "float a = 0, b = 0; for (int k = 0; k < i; k++) { a += b; b = proved[k]; } return a;",
    );
    check_body(
        "",
        "float a = 0, b = 0; for (int k = 0; k < 1; k++) { a += b; b = no[k]; } return a;",
    );
    check_body(
        "",
        "bool found = false; for (int k = 0; k < i; k++) { if (false) found = true; } return found ? no[0] : 0;",
    );
    check_body("", "if (i > 0) for (int k = 0; k < i; k++) x += yes[k]; return x;");
}

#[test]
fn arguments_and_results_are_followed_through_calls() {
    check_body(
        "float pick(bool second) { return second ? no[0] : yes[0]; }",
        "return pick(false);",
    );
    check_body(
        "float first(float a, Buffer<float> b, float c = 0) { return a * (1 + c); }",
        "return first(yes[0], no);",
    );
    check_body(
        "void both(out float a, out float b) { a = yes[0]; b = no[0]; }",
        "float a, b; both(a, b); return a;",
    );
    check_body("float load(Buffer<float> any) { return any[0]; }", "load(no); return load(yes);");
    check_body(
        "float later(float a); float later(float a) { return a + yes[0]; }",
        "return later(x);",
    );
}

#[test]
fn aliases_lead_back_to_the_resource() {
    check_body(
        "static Buffer<float> read = yes, unread = no;",
        "Buffer<float> local = read; return local[0];",
    );
    check_body(
        "static float a, b; void fill() { a = yes[0]; b = no[0]; } float read() { return a; }",
        "fill(); return read();",
    );
    check_body("", "{ float no = x; x += no; } return x;");
}

#[test]
fn side_effects_count_wherever_they_stand() {
    check_body(
        "RWStructuredBuffer<uint> yes1; static uint unread = yes1.IncrementCounter();",
        "return 0;",
    );
    check_body(
        "RWBuffer<uint> yes1; RWBuffer<uint> no1; RWBuffer<uint> yes3;",
        "yes1[0] = yes2[0]; no1[0]; InterlockedAdd(yes3[0], 1); return 0;",
    );
    check_body(
        "struct Heap { RWBuffer<float> operator[](uint k) { return ResourceDescriptorHeap[k]; } }; static const Heap heap;",
        "heap[i][0] = yes[0]; return 0;",
    );
}

#[test]
fn group_shared_memory_is_certain_only_when_it_is_read() {
    check("groupshared float read[4], unread[4]; RWBuffer<float> yes1;
           [numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) { read[i] = yes2[0]; unread[i] = maybe[0]; yes1[i] = read[3 - i]; }");
}

#[test]
fn any_member_keeps_its_whole_block() {
    check_body(
        "cbuffer yes { float a, b; } cbuffer no { float c; static const float d = 2; }",
        "return a * d;",
    );
}

#[test]
fn ray_tracing_uses_all_of_a_ray() {
    check(
        r#"RaytracingAccelerationStructure scene; struct Payload { float a; };
        [shader("raygeneration")] void main() {
            RayDesc ray = { yes1[0].xxx, 0, float3(0, 0, 1), yes2[0] }; Payload payload = { yes3[0] };
            TraceRay(scene, RAY_FLAG_NONE, ~0, 0, 1, 0, ray, payload);
        }"#,
    );
}

#[test]
fn a_hull_shader_includes_its_patch_constant_function() {
    check(
        r#"struct Factors { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; };
        Factors factors() { return (Factors)yes1[0]; }
        [domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")] [outputcontrolpoints(3)] [patchconstantfunc("factors")]
        float4 main() : POSITION { return yes2[0]; }"#,
    );
}

#[test]
fn an_undefined_macro_may_drop_its_arguments_or_return() {
    check_body(
        "RWBuffer<float> maybe1;",
        "DEBUG(maybe1[0] = 1); clip(yes[0]); LEAVE; return maybe2[0];",
    );
}

#[test]
fn outputs_leave_where_dxc_stores_them() {
    check("void main(out float4 color : SV_Target) { color = maybe[0]; color = yes[0]; }");
    check(
        r#"struct Data { float a; };
        [shader("anyhit")] void main(inout Data payload, Data hit) { payload.a = yes[0]; IgnoreHit(); payload.a = no[0]; }"#,
    );
}

#[test]
fn chains_of_tests_on_one_value_stay_certain() {
    check_body(
        "",
        "if (i == 0) return yes1[0]; else if (i == 1) return yes2[0]; else if (i > 1 && i < 9) return yes3[0]; return 0;",
    );
    check_body("", "if (((i * 2) & 0x49) == 0) return yes[0]; return 0;");
    check_body(
        "static const float W[] = { 1, 2 };",
        "for (uint k = 0; k < sizeof(W) / sizeof(W[0]); k++) x += yes[k] * W[k]; return x;",
    );
}

#[test]
fn statement_attributes_casts_and_awkward_names_parse() {
    check_body(
        "typedef float Real;",
        "float sample = 1.0.x, line = (Real)-1, point = (x) - 1; unsigned int n = 2;
         [unroll(2)] [fastopt] while (n-- > 0) [branch] if (x < i) UNDEFINED_BRANCH if (x < i && i > (n)) sample += yes1[0];
         vector<float, 2> v = (float2)(yes2[0]); struct { int unused; } local;
         return sample + v.x;",
    );
}

#[test]
fn a_remembered_run_is_used_only_while_it_holds() {
    let shader = |before: &str, flag: &str, after: &str| {
        format!("{before} static const bool ON = {flag}; Buffer<float> a, b; float f(float x) {{ return ON ? a[0] : b[0]; }} {after}
                 float4 main(int i : I) : SV_Target {{ return f(i); }}")
    };
    let cache = crate::shader::Cache::default();
    for (text, expected) in [
        (shader("", "true", ""), "a"),
        (shader("Buffer<float> first;", "true", ""), "a"),
        (shader("", "false", ""), "b"),
        (shader("", "false", "float f(int i) { return a[0]; }"), "a"),
    ] {
        let analysis = Fixture::parse(&text).analyze_with(&cache);
        let shader = &analysis.units[0].shader;
        let used: Vec<_> = shader.entries.raw[0]
            .usage
            .resources()
            .into_iter()
            .map(|index| &shader.resources[index].name)
            .collect();
        assert_eq!(used, [expected], "{text}");
    }
}
