use text_size::TextSize;

use super::*;

const SIGNATURE: &str = "RootFlags(DENY_HULL_SHADER_ROOT_ACCESS), \
    RootConstants(b0, num32BitConstants = 5), \
    StaticSampler(s0, filter = FILTER_COMPARISON_ANISOTROPIC), \
    UAV(u0, visibility = SHADER_VISIBILITY_PIXEL), \
    DescriptorTable(SRV(t0, numDescriptors = 2), SRV(t2, numDescriptors = 3), SRV(t9, offset = 20))";

#[test]
fn parameters_have_an_index_and_a_cost() {
    let signature = parse(SIGNATURE);
    let parameters: Vec<_> =
        signature.parameters.iter().map(|it| format!("{} {}", it.label(), it.cost())).collect();
    assert_eq!(parameters, ["root constants 5", "root UAV 2", "descriptor table 1"]);
    assert_eq!(signature.cost(), 8);
    assert_eq!(signature.clauses[1].source, ClauseSource::StaticSampler { compares: true });
    assert_eq!(signature.clauses[2].position(0), "parameter 1");
    assert_eq!(signature.clauses[4].position(1), "parameter 2, table offset 3");
    assert_eq!(signature.clauses[5].position(0), "parameter 2, table offset 20");
}

#[test]
fn a_deny_flag_names_one_stage() {
    let signature = parse(SIGNATURE);
    assert_eq!(
        &SIGNATURE[signature.deny_range(Stage::Hull).unwrap()],
        "DENY_HULL_SHADER_ROOT_ACCESS"
    );
    assert!(!signature.denies(Stage::Pixel) && !signature.denies(Stage::Compute));
}

#[test]
fn one_visible_clause_must_cover_a_resource() {
    let signature = parse(SIGNATURE);
    let in_pixel = |slot| signature.coverage(slot, Stage::Pixel);
    assert_eq!(in_pixel(slot('t', 3, 2)), Coverage::Covered(4));
    assert_eq!(in_pixel(slot('t', 4, UNBOUNDED)), Coverage::Covered(4));
    assert_eq!(in_pixel(slot('t', 1, 2)), Coverage::Unbound { nearest: Some(3) });
    assert_eq!(in_pixel(slot('t', 8, 1)), Coverage::Unbound { nearest: Some(5) });
    assert_eq!(in_pixel(Slot { space: 1, ..slot('t', 0, 1) }), Coverage::Unbound { nearest: None });
    assert_eq!(in_pixel(slot('u', 0, 1)), Coverage::Covered(2));
    assert_eq!(signature.coverage(slot('u', 0, 1), Stage::Compute), Coverage::Hidden(2));
}

#[test]
fn descriptions_are_of_the_innermost_element() {
    let signature = parse(SIGNATURE);
    let describe = |word| {
        signature.describe(TextSize::try_from(SIGNATURE.find(word).unwrap()).unwrap()).unwrap()
    };
    let range = describe("t9");
    assert_eq!(&SIGNATURE[range.range], "SRV(t9, offset = 20)");
    assert_eq!((range.parameter, range.cost, range.clauses), (Some(2), 1, 5..6));
    assert_eq!(range.defaults, [("numDescriptors", "1"), ("space", "0"), ("flags", "0")]);
    assert_eq!(describe("DescriptorTable").clauses, 3..6);
    assert_eq!(describe("s0").parameter, None);
}

/// What is offered at the `$`, joined by spaces.
fn offered(marked: &str) -> String {
    let offset = TextSize::try_from(marked.find('$').unwrap()).unwrap();
    let expected = expected_at(&marked.replace('$', ""), offset, RootSignatureVersion::V1_1);
    let register = expected.register.map(|class| format!("{}N", class.letter()));
    [Vec::from_iter(register.as_deref()), expected.keywords, expected.values].concat().join(" ")
}

#[test]
fn completion_offers_what_is_not_yet_given() {
    assert_eq!(
        offered("$, RootFlags(0)"),
        "RootConstants CBV SRV UAV DescriptorTable StaticSampler"
    );
    assert_eq!(offered("CBV($"), "bN space visibility flags");
    assert_eq!(offered("CBV(b0, sp$ace = 1, flags = 0), SRV(t0, space = 1)"), "space visibility");
    assert_eq!(offered("DescriptorTable(Sampler(s0), $"), "Sampler visibility");
    assert_eq!(offered("DescriptorTable(SRV(t0, space = 1, $"), "numDescriptors offset flags");
    assert_eq!(offered("CBV(b0, RootConstants(b1, $"), "num32BitConstants space visibility");
    assert_eq!(offered("CBV(b0) $"), "");
    assert_eq!(offered("Unknown($"), "");
}

#[test]
fn completion_offers_the_values_that_fit() {
    assert_eq!(offered("DescriptorTable(SRV(t0, numDescriptors = un$"), "unbounded");
    assert_eq!(
        offered("DescriptorTable(SRV(t0, flags = DATA_STATIC | $"),
        "DESCRIPTORS_STATIC_KEEPING_BUFFER_BOUNDS_CHECKS"
    );
    assert!(
        offered("RootFlags(ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT | $")
            .starts_with("ALLOW_STREAM_OUTPUT")
    );
    assert_eq!(offered("StaticSampler(s0, flags = $"), "");
}

#[test]
fn completion_replaces_the_whole_word() {
    let text = "CBV(b0, visib)";
    assert_eq!(&text[expected_at(text, 10.into(), RootSignatureVersion::V1_1).replaces], "visib");
}
