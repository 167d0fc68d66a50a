//! What must hold for any text at all. The fuzz targets and the seeded tests below both call this.

use text_size::{TextRange, TextSize};

use crate::analysis::{Cache, Detail};
use crate::data::{Comparison, Reads};
use crate::fixture::Fixture;
use crate::host::{Host, Mentions, Program, StructSketch, Tree, is_uploaded};
use crate::ide::View;
use crate::options::{Profile, RootSignatureVersion, ShaderModel};
use crate::rootsig::{RootSignature, Scope, expected_at};
use crate::rules;
use crate::source::{Cancel, Location, Shift, SourceFile};

const FLAGS: [&str; 8] = [
    "",
    "-T ps_6_0 -flegacy-macro-expansion",
    "-T lib_6_x -auto-binding-space 1",
    "-T ps_5_0",
    "\n// compiler: dxc-1.9",
    "-spirv",
    "-spirv -fspv-flatten-resource-arrays -fvk-t-shift 2147483647 all",
    "-T rootsig_1_1 -E RS",
];

/// The length of the text picks the flags.
fn fixture(text: &str) -> Fixture {
    let flags = FLAGS[text.len() % FLAGS.len()];
    // A fixture would take such a line of the text for a setting.
    let text = text.replace("// compiler: ", "// compiler ");
    Fixture::parse(&format!("// flags: {flags}\n{text}"))
}

fn assert_in_text(text: &str, range: TextRange) {
    assert!(text.get(std::ops::Range::from(range)).is_some(), "{range:?} is not in the text");
}

fn assert_in_file(location: &Location) {
    assert_in_text(location.file.text(), location.range);
}

/// A few character boundaries, spread over the text.
fn offsets(text: &str) -> impl Iterator<Item = TextSize> {
    text.char_indices().step_by(text.len() / 5 + 1).map(|(offset, _)| TextSize::new(offset as u32))
}

/// Every token and problem has a place in a file, and what is kept of a reading changes no other.
pub fn preprocess(text: &str) {
    let (fixture, passages) = (fixture(text), Default::default());
    let read = |options| {
        let (root, profile) = (fixture.root(), Profile::Library(ShaderModel::DEFAULT));
        crate::preprocess::preprocess(
            root,
            options,
            profile,
            &fixture,
            &passages,
            &Cancel::default(),
        )
        .expect("nothing cancels it")
    };
    let source = read(&fixture.options);
    let switched = vec![("A".to_owned(), "B".to_owned())];
    let other = crate::options::Options { switched, ..fixture.options.clone() };
    for options in [&other, &fixture.options] {
        read(options);
    }
    assert_eq!(read(&fixture.options).transcript(), source.transcript());
    source.tokens.iter().take(10_000).for_each(|token| assert_in_file(&source.site(token)));
    source.problems.iter().for_each(|problem| assert_in_file(&problem.location));
}

/// Every fault and suggestion lies in the text.
pub fn root_signature(text: &str) {
    for version in [RootSignatureVersion::V1_0, RootSignatureVersion::V1_2] {
        let signature = RootSignature::parse(text, version, Scope::Either);
        signature.faults.iter().for_each(|fault| assert_in_text(text, fault.range));
        for offset in offsets(text) {
            signature
                .describe(offset)
                .iter()
                .for_each(|description| assert_in_text(text, description.range));
            assert_in_text(text, expected_at(text, offset, version).replaces);
        }
    }
}

/// Every finding, hover and edit lies in a file.
pub fn analysis(text: &str) {
    let (earlier, fixture, cache) =
        (fixture(&text.replacen('1', "(2)", 1)), fixture(text), Cache::default());
    if let Some(shift) = Shift::between(earlier.root(), fixture.root()) {
        let moved = earlier.root().lexed().tokens.iter().filter_map(|it| shift.range(it.range));
        moved.for_each(|range| assert_in_text(fixture.root().text(), range));
    }
    // Each round meets what the earlier ones have kept.
    earlier.judge(&cache, Detail::Hurried);
    let [_, _, (analysis, findings)] =
        [Detail::Hurried, Detail::Rough, Detail::Exact].map(|detail| fixture.judge(&cache, detail));
    for finding in &findings {
        assert_in_file(&finding.location);
        finding.related.iter().for_each(|related| assert_in_file(&related.location));
    }
    let (view, text) = (
        View { analysis: &analysis, file: &analysis.root, entry: None, others: &[] },
        analysis.root.text(),
    );
    view.inlay_hints().iter().for_each(|hint| assert_in_text(text, TextRange::empty(hint.offset)));
    view.symbols().iter().for_each(|symbol| assert_in_text(text, symbol.range));
    view.binding_map()
        .iter()
        .flat_map(|map| &map.unplaced)
        .for_each(|resource| assert_in_file(&resource.location));
    let marked = findings
        .iter()
        .filter(|finding| finding.location.is_in(&analysis.root))
        .map(|finding| finding.location.range.start());
    for offset in offsets(text).chain(marked.take(3)) {
        view.hover(offset).iter().for_each(|hover| assert_in_text(text, hover.range));
        view.completions(offset)
            .iter()
            .for_each(|completion| assert_in_text(text, completion.replaces));
        view.references(offset).iter().for_each(assert_in_file);
        view.proposals(TextRange::empty(offset), &findings, &|_| Vec::new())
            .iter()
            .flat_map(|proposal| &proposal.candidates)
            .flat_map(|action| &action.edits)
            .for_each(|edit| assert_in_file(&edit.location));
    }
}

/// Every layout that is read from C++, and every finding about one, lies in a file.
pub fn host(text: &str) {
    let (file, cancel) = (SourceFile::new("/host.cpp", text), Cancel::default());
    let tree = Tree::default();
    let program = Program::new(&tree, &|_| None, &cancel);
    let readings = [program.read(&file), program.read_supplies(&file)];
    let host = Host::assemble(&readings.map(|it| it.expect("nothing cancels it").into()));
    let structs = program.structs(&file, file.path()).expect("nothing cancels it").all;
    let reads = Reads::all();
    for pair in structs.windows(2) {
        let difference = Comparison::new(&reads, true).first([&pair[0].layout, &pair[1].layout]);
        difference.inspect(|it| assert_in_file(&it.member.site));
    }
    StructSketch::all_in(&file)
        .iter()
        .take(8)
        .for_each(|it| _ = is_uploaded(it, std::slice::from_ref(&file)));
    assert!(Mentions::of(text).includes.iter().all(|name| !name.contains('\n')));
    let of_layouts = host.layouts().flat_map(|(_, layout)| {
        layout.gap.iter().chain([&layout.site]).for_each(assert_in_file);
        rules::host::check_layout(layout)
    });
    let of_commands = host.commands.iter();
    let of_commands =
        of_commands.flat_map(|(id, it)| rules::host::check_command(host.layout(*id), it));
    of_layouts.chain(of_commands).for_each(|finding| assert_in_file(&finding.location));
}

#[cfg(test)]
mod tests {
    const PIECES: [&str; 24] = [
        "(",
        ")",
        "{",
        "}",
        "[",
        "]",
        "<",
        ">>",
        ";",
        ",",
        ":",
        "::",
        "#",
        "##",
        "\"",
        "\\\n",
        "\n#if ",
        "\n#define A(x) ",
        "/*",
        "é",
        "🌊",
        " register",
        " struct ",
        "4294967295",
    ];

    /// Copies of a text, each damaged in a few places.
    fn damaged(text: &str, seed: u64) -> impl Iterator<Item = String> {
        let mut random = fastrand::Rng::with_seed(seed);
        std::iter::repeat_with(move || {
            let mut letters: Vec<char> = text.chars().collect();
            for _ in 0..random.usize(1..4) {
                let start = random.usize(..=letters.len());
                let end = (start + random.usize(..6)).min(letters.len());
                letters.splice(start..end, PIECES[random.usize(..PIECES.len())].chars());
            }
            letters.into_iter().collect()
        })
    }

    fn damaged_examples() -> impl Iterator<Item = String> {
        let examples = crate::rules::RULES
            .iter()
            .filter_map(|rule| rule.documentation.split("```").nth(1)?.strip_prefix("hlsl\n"));
        let examples = examples.filter(|example| !example.contains("__FILE__"));
        examples.zip(0..).flat_map(|(example, seed)| damaged(example, seed).take(40))
    }

    #[test]
    fn damaged_host_code_keeps_the_invariants() {
        let programs = [
            include_str!("../../tests/binary/host/wrapper.cpp"),
            include_str!("../../tests/binary/host/vulkan.cpp"),
            "#pragma pack(push, 2)\n template <class T, int N> struct V { T v[N]; }; typedef V<float, 3> A;
             struct alignas(16) B { A a; union { int i : 3, : 0; XMFLOAT3 f[2]; }; };
             struct C : B { __declspec(align(8)) bool a; struct { B b; } in; };",
        ];
        for program in programs {
            damaged(program, 0).take(150).for_each(|text| super::host(&text));
        }
    }

    #[test]
    fn damaged_shaders_keep_the_invariants() {
        for text in damaged_examples() {
            super::preprocess(&text);
            super::analysis(&text);
            text.split('"').for_each(super::root_signature);
        }
    }
}
