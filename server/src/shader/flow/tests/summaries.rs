//! Runs on summaries against exact runs, and against runs with nothing kept.

use crate::analysis::{Analysis, Cache, Detail, FileRole, analyze};
use crate::fixture::Fixture;
use crate::source::Symbol;

pub(super) fn run(fixture: &Fixture, cache: &Cache, detail: Detail) -> Analysis {
    fixture
        .within(cache, detail, |it| analyze(fixture.root(), FileRole::Shader, &fixture.options, it))
}

/// For each entry point, the resources that it uses and the indices that vary.
fn gist(analysis: &Analysis) -> Vec<Vec<String>> {
    let of_entry = |(unit, entry): (&crate::analysis::Unit, _)| {
        let entry: &crate::shader::Entry = &unit.shader.entries[entry];
        let used =
            entry.usage.resources().into_iter().map(|it| unit.shader.resources[it].name.clone());
        used.chain(entry.varying_indices.iter().map(|it| format!("{it:?}"))).collect()
    };
    analysis
        .entries()
        .map(|(unit, entry): (_, crate::shader::EntryId)| of_entry((unit, entry)))
        .collect()
}

/// A rough run may list more, where only an exact one sees that two calls give the same value.
#[track_caller]
pub(super) fn assert_misses_nothing(fixture: &Fixture) {
    let [exact, rough] = [Detail::Exact, Detail::Rough]
        .map(|it| gist(&run(fixture, &Cache::default(), it)).concat());
    let missed = Vec::from_iter(exact.iter().filter(|it| !rough.contains(it)));
    assert!(missed.is_empty(), "{missed:?} in\n{}", fixture.root().text());
}

/// Each `@` is the first text in one version of the shader and the second in the other. The two
/// share a cache, and must differ in what they use just as they do when run exactly.
#[track_caller]
fn check_edit(code: &str, versions: [&str; 2]) {
    [Detail::Rough, Detail::Hurried].into_iter().for_each(|it| check_edit_as(code, versions, it));
}

#[track_caller]
fn check_edit_as(code: &str, versions: [&str; 2], detail: Detail) {
    let cache = Cache::default();
    let [before, after] = versions.map(|version| {
        let fixture = Fixture::parse(&format!(
            "Buffer<float> a : register(t0); Buffer<float> b : register(t1);
            Buffer<float> all[] : register(t2);
            {}
            float main(float x : X, uint i : SV_PrimitiveID) : SV_Target {{ return f(x, i); }}",
            code.replace('@', version)
        ));
        let rough = run(&fixture, &cache, detail);
        assert!(rough.is_rough(), "the run gave up on {code}");
        assert_eq!(
            gist(&rough),
            gist(&run(&fixture, &Cache::default(), Detail::Exact)),
            "{version}"
        );
        gist(&rough)
    });
    assert_ne!(before, after, "the edit changes nothing");
}

#[test]
fn an_edit_reaches_every_function_that_rests_on_it() {
    let reads = ["a[0]", "b[0]"];
    let f = "float f(float x, uint i)";
    for code in [
        "float h() { return @; } float g() { return h(); } F { return g(); }",
        "float g(); F { return g(); } float g() { return @; }",
        "float g(float v = @) { return v; } F { return g(); }",
        "static const float K = @; F { return K; }",
        "float h() { return @; } static const float K = h(); F { return K; }",
        "struct S { float m() { return @; } }; S make() { S s; return s; } F { return make().m(); }",
        "struct S { float m(); }; F { S s; return s.m(); } float S::m() { return @; }",
        "struct S { float operator+(float v) { return @; } }; F { S s; return s + x; }",
        "struct B { float m() { return @; } }; struct S : B {}; F { S s; return s.m(); }",
        "template<class T> float g(T t) { return t.m(); }
         struct S { float m() { return @; } }; F { S s; return g(s); }",
        "float h(float v); template<class T> float g(T t) { return h(t); }
         struct S {}; float h(S s) { return @; } F { S s; return g(s); }",
        "namespace N { float g() { return @; } } F { return N::g(); }",
        "static float kept; void put() { kept = @; } F { put(); return kept; }",
        "static float kept = @; void put() { kept = 1; } float get() { return kept; }
         F { if (x > 0) put(); return get(); }",
    ] {
        check_edit(&code.replace("F {", &format!("{f} {{")), reads);
    }
    let choose = "{ return ON ? a[0] : b[0]; }";
    for code in [
        "static const bool ON = @;",
        "enum { ON = @ };",
        "static const int ONE = @; static const int ON = ONE;",
        "struct S { float v[@ + 1]; };\n#define ON (sizeof(S) > 4)\n",
        "struct S { static const int K; }; const int S::K = @;\n#define ON S::K\n",
        "template<int N> struct S { static bool on() { return N; } }; typedef S<@> T;\n#define ON T::on()\n",
        "namespace N0 { static const int ON = 0; } namespace N1 { static const int ON = 1; }
         using namespace N@;",
    ] {
        check_edit(&format!("{code} {f} {choose}"), ["0", "1"]);
    }
    check_edit(
        &format!("float g(int v) {{ return a[0]; }} @ {f} {{ return g(x); }}"),
        ["", "float g(float v) { return b[0]; }"],
    );
    check_edit(
        &format!(
            "uint g(uint i) {{ return @; }} float h(uint i) {{ return all[g(i)][0]; }} {f} {{ return h(i); }}"
        ),
        ["WaveReadLaneFirst(i)", "i"],
    );
}

/// As [`check_edit`], but the shader may use the same. `run` names the functions that the edit runs.
#[track_caller]
fn check_runs(code: &str, versions: [&str; 2], expected: &[&str]) {
    let cache = Cache::default();
    for version in versions {
        cache.traced.summaries.runs.lock().clear();
        let fixture = Fixture::parse(&format!(
            "Buffer<float> a : register(t0); Buffer<float> b : register(t1);
            Buffer<float> all[] : register(t2);
            {}
            float main(uint i : SV_PrimitiveID) : SV_Target {{ return top(i); }}",
            code.replace('@', version)
        ));
        let exact = run(&fixture, &Cache::default(), Detail::Exact);
        assert_eq!(gist(&run(&fixture, &cache, Detail::Rough)), gist(&exact), "{version}");
    }
    let expected = Vec::from_iter(expected.iter().map(|it| Symbol::of(it)));
    assert_eq!(*cache.traced.summaries.runs.lock(), expected, "{code}");
}

#[test]
fn callers_are_run_again_only_while_a_summary_changes() {
    let chain = "float leaf(uint i) { return @; }
        float near(uint i) { return leaf(i) + a[i] + b[i]; }
        float top(uint i) { return near(i); }";
    check_runs(chain, ["a[i]", "a[i] * sin(2.0 + i)"], &["leaf"]);
    check_runs(chain, ["a[i]", "b[i]"], &["leaf", "near"]);
    check_runs(chain, ["a[i]", "all[1][i]"], &["leaf", "near", "top"]);

    let with_methods = "static float kept;
        struct S { float v[2]; float edited(uint i) { return v[0] * @ + kept; } float other() { return v[1]; } };
        template<class T> T twice(T t) { return t + t; }
        float idle(S s) { return twice(s.other()); }
        float top(uint i) { S s = { a[0], 3 }; kept = b[0]; return idle(s) + s.edited(i); }";
    check_runs(with_methods, ["2", "(3 + 4)"], &["edited"]);

    let with_template = "template<class T> T leaf(T t) { return t * @; }
        float near(uint i) { return leaf(a[i]); } float top(uint i) { return near(i); }";
    check_runs(with_template, ["2", "3"], &["near", "leaf"]);
}

#[test]
fn an_index_is_followed_through_callers_that_are_not_run_again() {
    let code = "uint leaf(uint i) { return @; }
        float near(uint i) { return all[leaf(i)][0]; } float top(uint i) { return near(i); }";
    check_runs(code, ["NonUniformResourceIndex(i + 1)", "i + 1"], &["leaf"]);
    check_runs(code, ["i + 1", "NonUniformResourceIndex(i + 1)"], &["leaf"]);
}

#[test]
fn a_summary_is_for_one_shape_of_arguments() {
    let pick = "float pick(bool on) { return on ? a[0] : b[0]; }";
    check_edit(
        &format!("{pick} float f(float x, uint i) {{ return pick(@); }}"),
        ["true", "false"],
    );
    check_edit(
        "static bool on; float pick() { return on ? a[0] : b[0]; }
         float f(float x, uint i) { on = @; return pick(); }",
        ["true", "false"],
    );
    check_edit(
        "struct S { float p, q; }; void set(inout S s) { s.@ = 1; }
         float f(float x, uint i) { S s = { x, x }; if (a[0] > 0) set(s); return s.p; }",
        ["p", "q"],
    );
    check_edit(
        "float map(float c) { return @; } float f(float x, uint i) { if (a[0] > 0) x = map(x); return x; }",
        ["c", "2 * c"],
    );
}

#[test]
fn nothing_is_kept_of_code_that_is_followed_by_its_names() {
    let shader = |more: &str| {
        Fixture::parse(&format!(
            "float f(float x) {{ return late(x); }} {more}
            float main(float x : X) : SV_Target {{ return f(x); }}"
        ))
    };
    let cache = Cache::default();
    run(&shader(""), &cache, Detail::Rough);
    assert_eq!(gist(&run(&shader("Texture2D late;"), &cache, Detail::Rough)), [["late"]]);
}

#[test]
fn a_keystroke_that_leaves_code_half_typed_needs_no_exact_run() {
    for code in [
        "F { return @ + ; }",
        "float g() { return @; } F { return g( + ; }",
        "float g(); float h() { return g() + ; } F { return h(); } float g() { return @; }",
        "static float kept; void put() { kept = ; @; } F { put(); return kept; }",
        "struct S { float m(); }; float g(S s) { return s.m() + ; }
         F { S s; return g(s); } float S::m() { return @; }",
        "struct S { static const float K; }; const float S::K = @; F { return S::K + ; }",
        "template<class T> float g(T t) { return t.m() + ; }
         struct S { float m() { return @; } }; F { S s; return g(s); }",
        "template<class T> struct W { float g() { T t; return t.m() + ; } };
         struct S { float m() { return @; } }; F { W<S> w; return w.g(); }",
        "float g(float x) { if (x > 0) { return @;\n}\nF { return g(x); }",
        "Texture2D typed : reg(;\nF { return @; }",
        "Texture2D typ\nF { return @; }",
        "F { late; return @ + ; } Buffer<float> late : register(t0, space1);",
    ] {
        let code = code.replace("F {", "float f(float x, uint i) {");
        check_edit_as(&code, ["a[0]", "b[0]"], Detail::Hurried);
    }
    let cache = Cache::default();
    for factor in 0..3 {
        let fixture = Fixture::parse(&format!(
            "float leaf() {{ return 1 + ; }} float near() {{ return leaf(); }}
            float main() : SV_Target {{ return near() * {factor}; }}"
        ));
        let (hurried, findings) = fixture.judge(&cache, Detail::Hurried);
        let (patient, expected) = fixture.judge(&cache, Detail::Rough);
        assert_eq!([hurried.is_rough(), patient.is_rough()], [true, false]);
        assert_eq!((findings.len(), &findings[0].location), (1, &expected[0].location));
    }
}

#[test]
fn the_limit_of_depth_counts_the_calls_that_are_kept() {
    let chain = String::from_iter(
        (1..1500).map(|it| format!("float f{it}(float x) {{ return f{}(x); }}", it - 1)),
    );
    let shader = |top: usize| {
        Fixture::parse(&format!(
            "float f0(float x) {{ return x; }} {chain} float main(float x : X) : SV_Target {{ return f{top}(x); }}"
        ))
    };
    let cache = Cache::default();
    let problems =
        [750, 1499].map(|top| run(&shader(top), &cache, Detail::Rough).units[0].problems().count());
    assert_eq!(problems, [0, 1]);
}

/// A function of `x`, `s` and the functions before it.
fn function(random: &mut fastrand::Rng, number: usize) -> String {
    fn value(random: &mut fastrand::Rng, callees: usize, depth: usize) -> String {
        let next = |random: &mut fastrand::Rng| value(random, callees, depth - 1);
        match random.usize(..if depth == 0 { 7 } else { 14 }) {
            0 => random.u8(..3).to_string(),
            1 | 2 => ["x", "y"][random.usize(..2)].to_owned(),
            3 => format!("s.{}", ["p", "q.x", "q.y"][random.usize(..3)]),
            4 => "kept".to_owned(),
            5 | 6 => format!("r{}[0]", random.usize(..24)),
            7 => format!("({} * {})", next(random), next(random)),
            8 => format!("({} + {})", next(random), next(random)),
            9 => format!("({} ? {} : {})", next(random), next(random), next(random)),
            10 => format!("all[{}][0]", next(random)),
            _ if callees > 0 => format!("f{}({}, s)", random.usize(..callees), next(random)),
            _ => format!("sin({})", next(random)),
        }
    }
    let statements = String::from_iter((0..random.usize(1..4)).map(|_| {
        let target = ["x", "y", "s.p", "s.q.y", "kept", "written[0]"][random.usize(..6)];
        let action = match random.u8(..6) {
            0 => format!("return {};", value(random, number, 1)),
            _ => format!("{target} = {};", value(random, number, 2)),
        };
        match random.u8(..5) {
            0 | 1 => format!("if ({}) {action}", value(random, number, 1)),
            2 => format!("for (int n = 0; n < {}; ++n) {action}", value(random, number, 0)),
            _ => action,
        }
    }));
    let result = value(random, number, 2);
    format!(
        "float f{number}(float x, inout S s) {{ float y = 0; {statements} return {result}; }}\n"
    )
}

#[test]
fn what_is_kept_never_shows_in_a_result() {
    const FUNCTIONS: usize = 6;
    let seeds = std::env::var("SEEDS").map_or(20, |it| it.parse().unwrap());
    let resources =
        String::from_iter((0..24).map(|it| format!("Buffer<float> r{it} : register(t{it});")));
    for seed in 0..seeds {
        let (mut random, cache) = (fastrand::Rng::with_seed(seed), Cache::default());
        let mut functions = Vec::from_iter((0..FUNCTIONS).map(|it| function(&mut random, it)));
        for _ in 0..8 {
            let edited = random.usize(..FUNCTIONS);
            // Half of the edits mostly leave the summary as it is.
            functions[edited] = match random.bool() {
                true => function(&mut random, edited),
                false => functions[edited].replacen("return ", "return 2 * ", 1),
            };
            let fixture = Fixture::parse(&format!(
                "{resources} Buffer<float> all[] : register(t24); RWBuffer<float> written : register(u0);
                struct S {{ float p; float2 q; }}; static float kept;\n{}
                float main(float x : X) : SV_Target {{ S s = (S)0; return f{}(x, s) + s.p; }}",
                functions.concat(),
                FUNCTIONS - 1
            ));
            let detail = if seed % 2 == 0 { Detail::Rough } else { Detail::Hurried };
            let [kept, fresh] = [&cache, &Cache::default()].map(|it| run(&fixture, it, detail));
            assert!(kept.is_rough());
            assert_eq!(gist(&kept), gist(&fresh), "seed {seed}:\n{}", functions.concat());
            assert_misses_nothing(&fixture);
        }
    }
}
