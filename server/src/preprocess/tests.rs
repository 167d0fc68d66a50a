use crate::analysis::Cache;
use crate::fixture::Fixture;

#[track_caller]
fn check(text: &str, expected: &str) {
    let analysis = Fixture::parse(text).analyze();
    let source = &analysis.units[0].source;
    assert_eq!(source.problems, []);
    assert_eq!(
        source.tokens.iter().map(|token| source.text(token)).collect::<Vec<_>>().join(" "),
        expected
    );
}

#[test]
fn macros_are_rescanned_but_never_inside_themselves() {
    check("#define A B + A\n#define B C\nA", "C + A");
    check("#define F(x) x * G\n#define G(x) F(x)\nF(2)(9)", "2 * 9 * G");
    check("#define ID(x) x\n#define SELF ID(SELF)\nID(SELF) ID", "SELF ID");
}

#[test]
fn arguments_are_expanded_unless_pasted_or_quoted() {
    let macros =
        "#define N 3\n#define CAT(a, b) a##b\n#define JOIN(a, b) CAT(a, b)\n#define QUOTE(x) #x\n";
    check(
        &format!("{macros}CAT(t, N) JOIN(t, N) CAT(, N) CAT(,) QUOTE(N  + \"a\\n\")"),
        r#"tN t3 3 "N + \"a\\n\"""#,
    );
    check(&format!("// flags: -flegacy-macro-expansion\n{macros}CAT(t, N) QUOTE(N)"), "t3 \"N\"");
}

#[test]
fn variadic_arguments_may_be_empty() {
    check(
        "#define F(a, ...) f(a, ##__VA_ARGS__) g(__VA_ARGS__)\nF(1) F(1, 2, (3, 4))",
        "f ( 1 ) g ( ) f ( 1 , 2 , ( 3 , 4 ) ) g ( 2 , ( 3 , 4 ) )",
    );
    check("#define F(...) [__VA_ARGS__]\n#define G(rest...) rest\nF() G(1, 2)", "[ ] 1 , 2");
}

#[test]
fn a_call_may_span_directives() {
    check("#define F(a, b) b a\nF(1,\n#if 0\n2\n#else\n3\n#endif\n)", "3 1");
}

#[test]
fn conditions_follow_c() {
    for condition in [
        "2 + 3 * 4 == 14 && 7 / 2 == 3 && (1 << 4) == 0x10 && 010 == 8",
        "-1 < 0 && -1 > 0u",
        "(0 ? 1 : 2) == 2 && !UNDEFINED && true && 'A' == 65",
        "defined X && defined(X) && !defined Y && IS_DEFINED",
        "1 || 1 / 0",
        "__has_include(\"main.hlsl\") && !__has_include(<absent.h>)",
    ] {
        check(
            &format!(
                "#define X\n#define IS_DEFINED defined(X)\n#if 0\nno\n#elif {condition}\nyes\n#else\nno\n#endif"
            ),
            "yes",
        );
    }
}

#[test]
fn skipped_text_may_be_anything() {
    check("#if 0\n#if (\ndon't \"stop\n#bogus\n#endif\n#endif\nafter", "after");
}

#[test]
fn lines_continue_inside_tokens_and_comments() {
    check("#define LONG a \\\r\n b\nLO\\\nNG // gone \\\nstill gone\n/* and\nthis */ c", "a b c");
}

#[test]
fn guards_once_and_computed_includes_work() {
    check(
        "//- /main.hlsl\n#define NAME \"a.h\"\n#include NAME\n#include \"a.h\"\n#include <b.h>\n#include \"b.h\"\n#include \"c.h\"\n#include \"c.h\"
//- /a.h\n#pragma once\na\n//- /b.h\n#ifndef B\n#define B\nb\n#endif\n//- /c.h\nc",
        "a b c c",
    );
}

#[test]
fn flags_and_dxc_define_macros() {
    let names = "A B F(2) __SHADER_TARGET_STAGE __SHADER_TARGET_MINOR __HLSL_VERSION __spirv__ __LINE__ __COUNTER__ __COUNTER__";
    check(
        &format!("// flags: -T cs_6_2 -HV 2018 -spirv -D A -DB= -DF(x)=x\n{names}"),
        "1 2 5 2 2018 1 2 0 1",
    );
}

#[test]
fn pushed_macros_come_back() {
    check(
        "#define A 1\n#pragma push_macro(\"A\")\n#undef A\nA\n#pragma pop_macro(\"A\")\nA",
        "A 1",
    );
}

#[test]
fn each_token_knows_its_site_and_its_spelling() {
    let analysis = Fixture::parse(
        "#define SLOT 3\n#define CAT(a, b) a##b\n#define AT(n) at CAT(t, n)\nAT(SLOT) AT(7)",
    )
    .analyze();
    let source = &analysis.units[0].source;
    let describe = |token| {
        let spelled = source.spelling(source.pieces(token).last().unwrap()).unwrap();
        format!("{} at {} from {}", source.text(token), source.site(token).text(), spelled.text())
    };
    let described: Vec<_> = source.tokens.iter().map(describe).collect();
    assert_eq!(
        described,
        ["at at AT(SLOT) from at", "t3 at SLOT from 3", "at at AT(7) from at", "t7 at 7 from 7"]
    );
}

#[test]
fn line_directives_renumber_their_own_file() {
    check(
        "//- /main.hlsl\n#define N 100\n#line N \"x\"\n__LINE__\n#include \"a.h\"\n__LINE__\n//- /a.h\n__LINE__",
        "100 1 102",
    );
}

#[test]
fn what_hangs_on_a_question_to_the_compiler_is_doubtful() {
    let text = "sure\n#if __has_attribute(noinline)\n#define A\n#else\n#define B b\n#endif\n\
                sure B sure\n#ifndef A\n#if 1\na\n#endif\n#endif\nsure";
    let analysis = Fixture::parse(text).analyze();
    let source = &analysis.units[0].source;
    let doubtful =
        (0..source.tokens.len()).filter(|index| source.is_doubtful(&(*index..index + 1)));
    assert_eq!(doubtful.map(|index| source.text_at(index)).collect::<Vec<_>>(), ["b", "a"]);
}

#[test]
fn fxc_has_its_own_macros_and_arithmetic() {
    let fxc = |text: &str, expected| check(&format!("// flags: -T ps_5_1\n{text}"), expected);
    fxc(
        "DIRECT3D D3DX_VERSION __HLSL_VERSION __COUNTER__ __LINE__",
        "0xa2f __HLSL_VERSION __COUNTER__ 2",
    );
    fxc("#define N 3\n#define CAT(a, b) a##b\n#define QUOTE(x) #x\nCAT(t, N) QUOTE(N)", "t3 \"3\"");
    fxc(
        "#if -1 < 0 || true || defined(__LINE__) || 0xffffffff + 1 || -1 != 0xffffffff\nno\n#endif",
        "",
    );
    fxc("#define A 1\n#pragma push_macro(\"A\")\n#undef A\n#pragma pop_macro(\"A\")\nA", "A");
}

#[test]
fn fxc_reads_a_header_again_despite_once_if_its_macros_changed() {
    check(
        "// flags: -T ps_5_0\n//- /main.hlsl\n#define N a\n#include \"a.h\"\n#include \"a.h\"\n#undef N\n#define N b\n#include \"a.h\"
//- /a.h\n#pragma once\n#include \"a.h\"\nN",
        "a b",
    );
}

/// `$` stands for a macro's name and `@` for a line.
const LINES: [&str; 22] = [
    "#define $ 1",
    "#define $ $ + 2",
    "#define $(a) a##$ #a $",
    "#define $(a) Texture2D t##a : register(t##a);",
    "#undef $",
    "float $;",
    "$(3)",
    "float f() { return $ + $(1); }",
    "struct S { float a; };",
    "$",
    "static const int k = __LINE__ + __COUNTER__;",
    "#pragma pack_matrix(row_major)",
    "#pragma push_macro(\"A\")",
    "#pragma pop_macro(\"A\")",
    "#if __SHADER_TARGET_STAGE || __DXC_VERSION_MINOR\n#endif",
    "#include \"one.h\"",
    "#include \"two.h\"",
    "#ifdef $\n@\n@\n#else\n@\n#endif",
    "#if defined($) && $ > 1\n@\n#elif !defined $\n@\n#endif",
    "#ifndef $\n@\n@\n@\n#endif",
    "namespace N {\n@\n@\n}",
    "cbuffer C {\n@\n}",
];

fn lines(random: &mut fastrand::Rng, count: usize, depth: usize) -> String {
    let mut text = String::new();
    for _ in 0..count {
        for letter in LINES[random.usize(..if depth == 0 { 17 } else { LINES.len() })].chars() {
            match letter {
                '$' => text.push(random.char('A'..='E')),
                '@' => text += &lines(random, 1, depth - 1),
                other => text.push(other),
            }
        }
        text.push('\n');
    }
    text
}

#[test]
fn a_header_that_other_shaders_have_read_gives_what_it_would_give_alone() {
    let mut replayed = 0;
    for seed in 0..std::env::var("SEEDS").map_or(50, |it| it.parse().unwrap()) {
        let (mut random, cache) = (fastrand::Rng::with_seed(seed), Cache::default());
        let [one, two] =
            [(); 2].map(|()| lines(&mut random, 6, 2).replace("#include \"one.h\"", ""));
        let headers = format!("//- /one.h\n{one}//- /two.h\n#pragma once\n{two}");
        for _ in 0..8 {
            let (before, after) = (lines(&mut random, 2, 1), lines(&mut random, 2, 1));
            let flags = ["", "-DA=2", "-DB -DA=2", "-T ps_5_0"][random.usize(..4)];
            let text = format!("// flags: {flags}\n{before}#include \"one.h\"\n{after}{headers}");
            let fixture = Fixture::parse(&text);
            let [shared, alone] = [&cache, &Cache::default()].map(|it| fixture.analyze_with(it));
            let [shared, alone] = [&shared.units[0], &alone.units[0]];
            assert_eq!(shared.source.transcript(), alone.source.transcript(), "{text}");
            let declared = |it: &crate::shader::Shader| {
                let globals = it.globals.iter().map(|it| (it.name.clone(), it.tokens.clone()));
                (Vec::from_iter(globals), it.problems.clone())
            };
            assert_eq!(declared(&shared.shader), declared(&alone.shader), "{text}");
            replayed += usize::from(shared.source.passages.len() > 1);
        }
    }
    assert!(replayed > 30, "only {replayed} units had a kept passage");
}

#[test]
fn units_share_a_header_whatever_they_have_read_before_it() {
    let cache = Cache::default();
    let units = ["", "", "#include \"other.h\"", "#define N(x) x##1\nint N(a);"].map(|before| {
        let text = format!(
            "{before}\n#include \"one.h\"
//- /other.h\n#define M int\nM other;
//- /one.h\n#define NAME(x) x##2\nint NAME(last);"
        );
        Fixture::parse(&text).analyze_with(&cache)
    });
    let addresses = units.each_ref().map(|it| {
        let source = &it.units[0].source;
        let name = &source.tokens[source.tokens.len() - 2];
        assert_eq!(
            (&*source.text(name), source.call(name).unwrap().text()),
            ("last2", "NAME(last)")
        );
        std::ptr::from_ref(name)
    });
    // A header is kept from its second reading on.
    assert_eq!(addresses[2..], [addresses[1]; 2]);
}
