use super::{Scene, offers, using_both};

#[test]
fn a_conflict_gets_a_free_binding() {
    offers(
        "// flags: -spirv
        cbuffer C : register(b0, space1) { float4 c; }
        Texture2D unused : register(t1, space1);
        Texture2D $0a : register(t0, space1);
        float4 main() : SV_Target { return a.Load(0) + c; }",
        &[("Move to [[vk::binding(2, 1)]]", "  [[vk::binding(2, 1)]] Texture2D a")],
    );
}

#[test]
fn a_written_binding_is_renumbered_also_without_the_flag() {
    offers(
        "#define AT(n) [[vk::binding(n)]]
        AT(0) cbuffer C : register(b0) { float4 c; }
        AT(0) Texture2D $0a : register(t0);
        float4 main() : SV_Target { return a.Load(0) + c; }",
        &[("Move to [[vk::binding(1, 0)]]", "AT(1) Texture2D a")],
    );
}

#[test]
fn an_attribute_goes_before_the_macro_call_that_declares() {
    offers(
        "// flags: -spirv
        #define DECLARE(type, name, slot) type name : register(slot)
        DECLARE(RWBuffer<float4>, o, u0);
        DECLARE(Texture2D, $0a, t0);
        float4 main() : SV_Target { return a.Load(0) + o[0]; }",
        &[("Move to [[vk::binding(1, 0)]]", "[[vk::binding(1, 0)]] DECLARE(Texture2D, a")],
    );
}

#[test]
fn an_attribute_that_would_move_siblings_too_is_not_written() {
    offers(
        "// flags: -spirv
        cbuffer C : register(b0) { float4 c; }
        Texture2D $0a : register(t0), b : register(t1);
        float4 main() : SV_Target { return a.Load(0) + b.Load(0) + c; }",
        &[("Move `C` to [[vk::binding(2, 0)]]", "[[vk::binding(2, 0)]] cbuffer C")],
    );
}

#[test]
fn a_counter_is_moved_or_pinned() {
    let shader = |attributes: &str| {
        format!(
            "// flags: -spirv
            [[vk::binding(0)]] Texture2D a;
            {attributes} AppendStructuredBuffer<float4> $0o;
            [numthreads(1, 1, 1)] void main() {{ o.Append(a.Load(0)); }}"
        )
    };
    offers(
        &shader("[[vk::binding(1), vk::counter_binding(0)]]"),
        &[("Move the counter of `o` to [[vk::counter_binding(2)]]", "vk::counter_binding(2)]]")],
    );
    offers(
        &shader("[[vk::binding(3)]]"),
        &[(
            "Pin the counter to [[vk::counter_binding(1)]]",
            "[[vk::counter_binding(1)]] [[vk::binding(3)]]",
        )],
    );
}

#[test]
fn an_implicit_binding_is_pinned_unless_it_differs_elsewhere() {
    let scene = Scene::new(&using_both("// flags: -spirv\nTexture2D a;\nTexture2D $0b;"));
    scene.offers(&[("Pin to [[vk::binding(1, 0)]]", "[[vk::binding(1, 0)]] Texture2D b;")]);
    scene.beside("// flags: -spirv\nTexture2D b;").offers(&[]);
}
