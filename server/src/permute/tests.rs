//! The search is compared with trying every permutation.

use std::collections::BTreeSet;

use super::*;
use crate::analysis::{Cache, FileRole};
use crate::fixture::Fixture;
use crate::source::Cancel;

fn with_usual<T>(fixture: &Fixture, work: impl FnOnce(&Analysis, Environment<'_>) -> T) -> T {
    let environment = Environment {
        uptake: None,
        files: fixture,
        cache: &Cache::default(),
        cancel: &Cancel::default(),
        detail: crate::analysis::Detail::Rough,
    };
    work(
        &analyze(fixture.root(), FileRole::Shader, &fixture.options, environment).unwrap(),
        environment,
    )
}

fn messages(text: &str) -> Vec<String> {
    let found = with_usual(&Fixture::parse(text), findings);
    found.unwrap().into_iter().map(|finding| finding.message).collect()
}

#[test]
fn the_smallest_set_of_defines_is_named() {
    let found = messages(
        "Buffer<float> a : register(t0);
        #if LIGHTS > 1
        Buffer<float> b : register(t0);
        #endif
        float4 main() : SV_Target {
            float sum = 0;
        #ifdef FOG
            sum += a[0];
        #endif
        #if defined(NOISE) || LIGHTS > 1
            sum *= 2;
        #endif
        #if LIGHTS > 1
            sum += b[0];
        #endif
            return sum;
        }",
    );
    assert!(
        matches!(&found[..], [only] if only.starts_with("with `FOG` and `LIGHTS=2` defined, `b` (t0) overlaps `a`")),
        "{found:?}"
    );
}

#[test]
fn what_cannot_be_built_does_not_count() {
    let with = |guard: &str| {
        messages(&format!(
            "#ifdef A\nBuffer<float> a : register(t0);\n#endif\n#ifdef B\nBuffer<float> b : register(t0);\n#endif
            #if defined(A) && defined(B)\n{guard}\n#endif
            float4 main() : SV_Target {{ return 0\n#ifdef A\n+ a[0]\n#endif\n#ifdef B\n+ b[0]\n#endif\n; }}"
        ))
    };
    assert_eq!(
        ["", "#error one at most", "Buffer<float> c : register(t5;"].map(|guard| with(guard).len()),
        [1, 0, 0]
    );
}

#[test]
fn no_register_is_made_up() {
    let text = "#define AT(number) register(t##number)\n#define SRV(number) AT(number)
        Buffer<float> a : SRV(1);\n#ifdef B_SLOT\nBuffer<float> b : SRV(B_SLOT);\n#endif
        float4 main() : SV_Target { return a[0]\n#ifdef B_SLOT\n+ b[0]\n#endif\n; }";
    assert_eq!(messages(text), Vec::<String>::new());
}

#[test]
fn the_worst_case_of_a_limit_is_found_among_thirty_switches() {
    let each = |line: fn(usize) -> String| {
        String::from_iter((0..30).map(|it| format!("#ifdef S{it}\n{}\n#endif\n", line(it))))
    };
    let (declared, used) =
        (each(|it| format!("SamplerState s{it};")), each(|it| format!("+ t.Sample(s{it}, uv)")));
    let found = messages(&format!(
        "// flags: -T ps_5_0\nTexture2D t;\n{declared}float4 main(float2 uv : UV) : SV_Target {{ return 0\n{used}; }}"
    ));
    assert!(
        matches!(&found[..], [only] if only.contains("it needs 17 slots then, and 30 at worst")),
        "{found:?}"
    );
}

fn random_shader(random: &mut fastrand::Rng, switches: usize) -> String {
    let name = |random: &mut fastrand::Rng| format!("S{}", random.usize(..switches));
    let condition = |random: &mut fastrand::Rng| match random.u8(..8) {
        0 => format!("defined({}) && defined({})", name(random), name(random)),
        1 => format!("defined({}) || {}", name(random), name(random)),
        2 => format!("!defined({})", name(random)),
        3 => "1".to_owned(),
        _ => format!("defined({})", name(random)),
    };
    let (mut head, mut helper, mut body) = (String::new(), String::new(), String::new());
    for index in 0..random.usize(2..7) {
        let (declared, used) = (condition(random), condition(random));
        let [slot, other] = [(); 2].map(|()| random.u8(..6));
        head += &match random.u8(..3) {
            0 => format!(
                "#if {}\n#define SLOT{index} t{slot}\n#else\n#define SLOT{index} t{other}\n#endif\n",
                condition(random)
            ),
            _ => format!("#define SLOT{index} t{slot}\n"),
        };
        head +=
            &format!("#if {declared}\nBuffer<float> r{index} : register(SLOT{index});\n#endif\n");
        let code = if random.bool() { &mut helper } else { &mut body };
        *code += &format!("#if {declared}\n#if {used}\nsum += r{index}[0];\n#endif\n#endif\n");
    }
    let signature = ["", "[RootSignature(\"DescriptorTable(SRV(t0, numDescriptors = 5))\")]"]
        [random.usize(..2)];
    format!(
        "{head}float help() {{ float sum = 0;\n{helper}return sum; }}
        {signature} float4 main() : SV_Target {{ float sum = 0;\n#if {}\nsum += help();\n#endif\n{body}return sum; }}",
        condition(random)
    )
}

#[test]
fn the_search_finds_what_trying_every_case_finds() {
    let mut total = 0;
    for seed in 0..std::env::var("PERMUTATION_SEEDS").map_or(60, |count| count.parse().unwrap()) {
        let mut random = fastrand::Rng::with_seed(seed);
        let switches = random.usize(1..=8);
        let text = random_shader(&mut random, switches);
        with_usual(&Fixture::parse(&text), |usual, environment| {
            let subject = Subject::new(usual, environment);
            let faults = |set: u32| {
                let defines = (0..switches)
                    .filter(|it| set >> it & 1 == 1)
                    .map(|it| (format!("S{it}"), "1".to_owned()));
                let analysis = subject.analyze(&Vec::from_iter(defines)).unwrap();
                Vec::from_iter(
                    case::faults(crate::rules::check(&analysis))
                        .iter()
                        .map(|it| Fault::of(it, &analysis.units)),
                )
            };
            let sets = (1..1_u32 << switches).filter(|set| set.count_ones() as usize <= DEPTH);
            let known = faults(0);
            let expected =
                BTreeSet::from_iter(sets.flat_map(faults).filter(|it| !known.contains(it)));
            let found = findings(usual, environment).unwrap();
            let found = BTreeSet::from_iter(found.iter().map(|it| Fault::of(it, &usual.units)));
            assert_eq!(found, expected, "seed {seed}:\n{text}");
            total += found.len();
        });
    }
    assert!(total > 20);
}
