//! What is shown and suggested keeps within the limits of FXC's profiles.

use super::{Scene, offers, using_both};

const PIXEL: &str = "// flags: -T ps_5_0\n";

fn labels(text: &str) -> Vec<String> {
    Scene::new(text)
        .ask(|view, offset| view.completions(offset).into_iter().map(|it| it.label).collect())
}

#[test]
fn a_resource_past_the_last_slot_moves_down() {
    offers(
        &format!(
            "{PIXEL}cbuffer A : register(b0) {{ float4 a; }}\ncbuffer $0B : register(b14) {{ float4 b; }}
            float4 main() : SV_Target {{ return a + b; }}"
        ),
        &[("Move to b1", "B : register(b1)")],
    );
}

#[test]
fn a_uav_moves_above_the_render_targets() {
    offers(
        &format!(
            "{PIXEL}RWBuffer<uint> $0o : register(u0);
            float4 main() : SV_Target1 {{ o[0] = 1; return 0; }}"
        ),
        &[("Move to u2", "o : register(u2)")],
    );
}

#[test]
fn no_slot_is_suggested_where_the_profile_has_no_more() {
    let text = "SamplerState all[16] : register(s0);\nSamplerState $0s : register(s3); Texture2D t;
        float4 main() : SV_Target { return t.Sample(all[3], 0) + t.Sample(s, 0); }";
    offers(&format!("{PIXEL}{text}"), &[]);
    offers(&format!("// flags: -T ps_5_1\n{text}"), &[("Move to s16", "s : register(s16)")]);
}

#[test]
fn completion_offers_no_space_and_no_slot_that_the_profile_lacks() {
    let with = |declarations: &str| {
        labels(&format!("{PIXEL}{declarations}\nfloat4 main() : SV_Target {{ return 0; }}"))
    };
    assert_eq!(with("RWBuffer<uint> o : register($0);"), ["u1"]);
    assert_eq!(with("SamplerState s : register(s1$06);"), ["s0"]);
    assert!(with("SamplerState all[16] : register(s0), s : register($0);").is_empty());
    assert!(with("Texture2D t : register(t0, $0);").is_empty());
}

#[test]
fn another_build_limits_only_what_it_declares() {
    let text = "Texture2D low[128] : register(t0);\nTexture2D a : register($0);";
    let older = |declarations: &str| format!("{PIXEL}{declarations}");
    let offered = |other: &str| {
        Scene::new(text).beside(&older(other)).ask(|view, offset| view.completions(offset).len())
    };
    assert_eq!(offered("Texture2D a : register(t0);"), 0);
    assert_eq!(offered("Texture2D b : register(t0);"), 2);
}

#[test]
fn hover_and_the_map_end_at_the_last_slot() {
    let scene = Scene::new(&format!(
        "{PIXEL}Texture2D $0a : register(t0);\nfloat4 main() : SV_Target {{ return a.Load(0); }}"
    ));
    let hover = scene.ask(|view, offset| view.hover(offset)).expect("a hover").markdown;
    assert!(hover.contains("**t0** · SRV · FXC") && hover.ends_with("Free: t1..t127"), "{hover}");
    let map = scene.ask(|view, _| view.binding_map()).expect("a map");
    assert_eq!(Vec::from_iter(map.lanes[0].gaps.iter().map(|it| it.last)), [Some(127)]);
}

#[test]
fn a_space_that_the_profile_lacks_is_dropped() {
    for (written, register) in [("t3, space1", "t3"), ("t3, space0", "t3"), ("t0, space1", "t1")] {
        let text = format!(
            "// flags: -T ps_5_0\nTexture2D a : register(t0);\nTexture2D $0b : register({written});"
        );
        let (title, piece) = (
            format!("Move `b` to {register}, with no space"),
            format!("b : register({register});"),
        );
        offers(&using_both(&text), &[(&title, &piece)]);
    }
}
