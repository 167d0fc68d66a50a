use super::{check, findings};
use crate::analysis::Cache;
use crate::fixture::Fixture;

const PIXEL: &str = "Texture2D t[64]; Buffer<uint> list; cbuffer C { uint fixed; };
struct In { float4 at : SV_Position; float2 uv : UV; nointerpolation float flat : FLAT; uint id : ID; };
struct Pair { uint a; uint same; uint get() { return a; } void set(uint value) { a = value; } };
uint second(uint a, uint b) { return b; }
void copy(uint from, out uint to) { to = from; }
static uint kept;
float4 main(In i) : SV_Target { uint v = i.uv.x * 8; BODY }";

const COMPUTE: &str = "Texture2D t[]; RWBuffer<float4> o; groupshared uint shared_one;
[numthreads(SIZE)] void main(uint3 id : SV_DispatchThreadID, uint3 group : SV_GroupID, uint n : SV_GroupIndex) { BODY }";

/// The severities of the findings, or nothing.
fn verdict(text: &str) -> String {
    let found = findings(&Fixture::parse(text));
    assert!(found.iter().all(|it| it.rule.name == "index-nonuniform"), "{found:#?}");
    String::from_iter(found.iter().map(|it| format!("{:?}", it.severity)))
}

#[test]
fn an_index_is_followed_through_variables_calls_and_loads() {
    for (code, index, expected) in [
        ("", "v", "Warning"),
        ("", "i.at.x", "Warning"),
        ("", "list[v]", "Warning"),
        ("", "list.Load(NonUniformResourceIndex(v))", "Warning"),
        ("", "second(fixed, v)", "Warning"),
        ("uint k; copy(v, k);", "k", "Warning"),
        ("Pair p; p.a = v; p.same = fixed;", "p.get()", "Warning"),
        ("Pair p; p.same = fixed; p.set(v);", "p.a", "Warning"),
        ("kept = v;", "kept", "Warning"),
        ("uint k = fixed; if (i.uv.y > 0.5) k = 3;", "k", "Warning"),
        ("", "i.uv.y > 0.5 ? 1 : fixed", "Warning"),
        (
            "uint k = 0, late = 0; for (uint n = 0; n < fixed; ++n) { k = late; late = v; }",
            "k",
            "Warning",
        ),
        ("", "i.id", "Hint"),
        ("", "i.flat", "Hint"),
        ("", "list[i.id]", "Hint"),
        ("", "fixed", ""),
        ("", "list[fixed]", ""),
        ("", "NonUniformResourceIndex(v)", ""),
        ("uint k = NonUniformResourceIndex(v);", "k + 1", ""),
        ("", "WaveReadLaneFirst(v)", ""),
        ("", "WaveActiveMin(v)", ""),
        ("", "second(v, fixed)", ""),
        ("uint2 both = uint2(v, fixed);", "both.y", ""),
        ("Pair p; p.same = fixed; p.set(v);", "p.same", ""),
        ("Pair p; p.same = fixed; p.a = 0; if (v > 2) p.a = 1;", "p.same", ""),
        ("v = fixed;", "v", ""),
        ("uint k = fixed; if (false) k = v;", "k", ""),
        ("", "v * 0", ""),
    ] {
        let body = format!("{code} return t[{index}].Load(0) + list[fixed];");
        assert_eq!(verdict(&PIXEL.replace("BODY", &body)), expected, "{body}");
    }
}

#[test]
fn lanes_that_are_left_together_may_agree() {
    for (body, expected) in [
        ("if (v > 3) { uint k = fixed; return t[k].Load(0); } return 0;", ""),
        ("float4 r = 0; for (uint n = 0; n < v; ++n) r += t[n].Load(0); return r;", ""),
        ("for (;;) { if (v == WaveReadLaneFirst(v)) return t[v].Load(0); }", ""),
        ("if (v != fixed) return 0; return t[v].Load(0);", ""),
        ("if (v != fixed) return t[v].Load(0); return 0;", "Warning"),
        ("if (WaveIsFirstLane()) return t[v].Load(0); return 0;", "Hint"),
    ] {
        assert_eq!(verdict(&PIXEL.replace("BODY", body)), expected, "{body}");
    }
}

#[test]
fn a_threads_number_varies_only_along_the_axes_that_a_wave_spans() {
    for (size, index, expected) in [
        ("8, 8, 1", "id.x", "Warning"),
        ("8, 8, 1", "id.y % 4", "Warning"),
        ("8, 8, 1", "n & 3", "Warning"),
        ("8, 8, 1", "WaveGetLaneIndex()", "Warning"),
        ("8, 8, 1", "id.x / 8", "Hint"),
        ("64, 2, 1", "id.y", "Hint"),
        ("8, 8, 1", "id.z", ""),
        ("8, 8, 1", "group.x", ""),
        ("1, 1, 1", "id.x", ""),
        ("8, 8, 1", "shared_one", ""),
    ] {
        let body = format!(
            "shared_one = n; GroupMemoryBarrierWithGroupSync(); o[n] = t[{index}].Load(0);"
        );
        assert_eq!(
            verdict(&COMPUTE.replace("SIZE", size).replace("BODY", &body)),
            expected,
            "{size}: {index}"
        );
    }
}

#[test]
fn the_very_index_is_marked() {
    check(
        "
Texture2D grid[4][4] : register(t0); RWBuffer<float4> o[4] : register(u0); cbuffer C { uint row; float4 rows[4]; };
float4 fetch(uint k) {
    float4 first = grid[row][0].Load(0) + rows[k];
    return first + grid[row][k + 1].Load(0); //~ warning index-nonuniform [k + 1] `grid` depends on `id` (SV_VertexID)
}
float4 main(uint id : SV_VertexID) : SV_Position {
    Texture2D far = ResourceDescriptorHeap[id]; //~ warning index-nonuniform [id] `ResourceDescriptorHeap`
    o[id][0] = 1; //~ warning index-nonuniform [id] `o`
    return fetch(id) + far.Load(0);
}",
    );
}

#[test]
fn a_remembered_run_finds_its_index_after_the_text_has_moved() {
    let (text, cache) = (PIXEL.replace("BODY", "return t[v].Load(0);"), Cache::default());
    for before in ["", "float unrelated(uint v) { return v; }\n"] {
        let found =
            crate::rules::check(&Fixture::parse(&format!("{before}{text}")).analyze_with(&cache));
        assert_eq!(Vec::from_iter(found.iter().map(|it| it.location.text())), ["v"]);
        assert_eq!(found[0].remedies[0].text, "NonUniformResourceIndex(v)");
    }
}
