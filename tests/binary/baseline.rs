//! Baselines, on the command line and in the server.

use crate::support::{Client, FAULT, MAIN, NONE, Tree, header, includer, shader};

const BASELINE: &str = "hlsl-bindings.baseline.json";

fn recorded(files: &[(&str, &str)]) -> Tree {
    let tree = Tree::new(files);
    let run = tree.run("check --write-baseline");
    assert_eq!(run.code, 0, "{run:?}");
    tree
}

#[test]
fn the_file_names_each_finding_on_a_line() {
    let twice = format!("{FAULT}{}", shader("t0"));
    let tree = recorded(&[("b/c.hlsl", &twice), ("a.hlsl", &shader("t0"))]);
    let overlap = r#""rule":"register-overlap","level":"error","about":"b, a","code":"Texture2D b : register(t0);"}"#;
    let text = tree.read(BASELINE);
    let lines = Vec::from_iter(text.lines().map(str::trim));
    assert_eq!(lines[..3], ["{", "\"version\": 1,", "\"findings\": ["]);
    assert_eq!(lines[3..5], ["a", "b/c"].map(|it| format!("{{\"file\":\"{it}.hlsl\",{overlap},")));
    assert!(lines[5].contains("register-syntax") && lines.len() == 8, "{text}");
}

#[test]
fn it_outlives_moved_lines_comments_and_line_ends_but_hides_nothing_new() {
    let tree = recorded(&[
        ("a.hlsl", &shader("t0")),
        ("empty.hlsl", "#ifdef X\nvoid main() {}\n#endif\n"),
    ]);
    let before = tree.read(BASELINE);
    let moved = shader("t0").replace('\n', " // é\r\n\r\n\t").replace(" : ", ":");
    tree.write("a.hlsl", format!("\u{feff}static int first;\n{moved}"));
    let run = tree.run("check --strict");
    assert!(run.code == 0 && run.stdout.contains("The baseline hides"), "{run:?}");
    assert_eq!(tree.check("a.hlsl --no-baseline"), ["a.hlsl:4 register-overlap"]);
    assert_eq!(tree.check("a.hlsl --no-config"), ["a.hlsl:4 register-overlap"]);

    tree.write("a.hlsl", format!("\n\n{}", shader("t0")));
    tree.run("check --write-baseline");
    assert_eq!(tree.read(BASELINE), before);
    tree.write("a.hlsl", shader("t0") + FAULT);
    tree.write("copy.hlsl", shader("t0"));
    assert_eq!(tree.check("."), ["a.hlsl:4 register-syntax", "copy.hlsl:2 register-overlap"]);
}

#[test]
fn a_finding_that_has_become_graver_or_more_frequent_shows() {
    let absent = "#include \"absent.h\"\n";
    let tree = recorded(&[("a.hlsl", &format!("{absent}{MAIN}"))]);
    assert_eq!(tree.check("."), NONE);
    tree.write("hlsl-bindings.toml", "rules.source-include = \"error\"");
    assert_eq!(tree.check("."), ["a.hlsl:1 source-include"]);
    tree.remove("hlsl-bindings.toml");
    tree.write("a.hlsl", format!("{absent}{absent}{MAIN}"));
    assert_eq!(tree.check("."), ["a.hlsl:1 source-include", "a.hlsl:2 source-include"]);
}

#[test]
fn a_new_place_of_a_folded_cause_shows() {
    let text = format!("Texture2D a : register(SLOT);\n{MAIN}");
    let tree = recorded(&[("b.hlsl", &text), ("c.hlsl", &text)]);
    tree.write("d.hlsl", &text);
    assert_eq!(tree.check("."), ["d.hlsl:1 source-preprocessor"]);
}

#[test]
fn writing_for_some_paths_keeps_the_rest_and_drops_what_is_mended() {
    let tree =
        recorded(&[("a/a.hlsl", &shader("t0")), ("b/b.hlsl", &shader("t0")), (".git/x", "")]);
    tree.write("a/a.hlsl", shader("t1"));
    assert!(tree.run("check").stdout.contains("hides 1 finding; `--write-baseline` would drop 1"));
    assert!(
        tree.run_in("a", "check --write-baseline").stdout.starts_with("Recorded 1 finding in `../")
    );
    assert_eq!(tree.run_in("b", "check").code, 0);
    tree.write("a/a.hlsl", shader("t0"));
    assert_eq!(tree.check("."), ["a/a.hlsl:2 register-overlap"]);
}

#[test]
fn a_file_that_is_no_baseline_is_neither_read_nor_overwritten() {
    let tree = Tree::new(&[("a.hlsl", &shader("t0")), ("new.json", "{\"version\": 2}")]);
    tree.write("merged.json", "{\n<<<<<<< HEAD\n");
    tree.refuses("check --baseline absent.json", "`check --write-baseline` writes it");
    tree.refuses("check --baseline new.json", "has version 2");
    tree.refuses(
        "check --baseline merged.json",
        "merged.json:2: the baseline holds a merge conflict",
    );
    tree.refuses("check --write-baseline new.json", "`--baseline FILE` names");
    for name in ["a.hlsl", "new.json"] {
        let before = tree.read(name);
        tree.refuses(&format!("check --write-baseline --baseline {name}"), "is left as it is");
        assert_eq!(tree.read(name), before);
    }
}

#[test]
fn the_server_follows_the_usual_baseline_and_a_configured_one() {
    let tree =
        Tree::new(&[("a.hlsl", &includer("a.hlsli")), ("a.hlsli", &header("t1")), ("ci/x", "")]);
    let mut client = Client::start(&tree);
    client.open_saved("a.hlsli");
    client.expect(["a.hlsl:2 register-overlap"]);
    tree.run("check --write-baseline");
    client.expect([]);
    tree.remove(BASELINE);
    client.expect(["a.hlsl:2 register-overlap"]);

    assert!(
        tree.run("check --write-baseline --baseline ci/known.json").stdout.contains("For editors")
    );
    tree.write("hlsl-bindings.toml", r"baseline = 'ci\known.json'");
    client.expect([]);
    client.open("a.hlsl", &format!("\n{}{FAULT}", includer("a.hlsli")));
    client.expect(["a.hlsl:5 register-syntax"]);
    tree.write("ci/known.json", "{\"version\": 1, \"findings\": []}");
    client.expect(["a.hlsl:3 register-overlap", "a.hlsl:5 register-syntax"]);
}

#[test]
fn a_line_can_be_deleted_by_hand_and_the_file_saved_in_any_way() {
    let tree = recorded(&[("a.hlsl", &shader("t0")), ("b.hlsl", &shader("t0"))]);
    let text = tree.read(BASELINE);
    let kept = Vec::from_iter(text.lines().filter(|line| !line.contains("b.hlsl"))).join("\r\n");
    let utf16 = format!("\u{feff}{kept}");
    tree.write(BASELINE, Vec::from_iter(utf16.encode_utf16().flat_map(u16::to_le_bytes)));
    assert_eq!(tree.check("."), ["b.hlsl:2 register-overlap"]);
    tree.write(BASELINE, "[".repeat(1_000_000));
    tree.refuses("check", "this is no baseline");
}
