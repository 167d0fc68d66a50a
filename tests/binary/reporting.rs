//! What a team sets to shape a report: levels and variants for some files, counts, and what GitHub needs.

use serde_json::{Value, json};

use crate::support::{FAULT, MAIN, Tree, header, includer, shader};

#[test]
fn a_block_sets_levels_for_its_shaders_and_its_files() {
    let configuration = "
        rules.register-overlap = 'off'
        [[shader]]
        files = ['strict']
        rules.register-overlap = 'warning'
        [[shader]]
        files = ['vendor']
        rules.register-syntax = 'off'";
    let tree = Tree::new(&[
        ("hlsl-bindings.toml", configuration),
        ("lax.hlsl", &format!("#include \"vendor/v.hlsli\"\n{}", shader("t0"))),
        ("strict/a.hlsl", "#include \"../body.hlsli\""),
        ("body.hlsli", &shader("t0")),
        ("vendor/v.hlsli", FAULT),
    ]);
    assert_eq!(tree.check("."), ["body.hlsli:2 register-overlap"]);
    assert_eq!(tree.findings(".")[0]["severity"], "warning");
}

#[test]
fn a_variant_with_files_is_only_for_those() {
    let configuration =
        "[[variant]]\nname = 'clash'\nfiles = ['a.hlsl', 'gone']\nargs = ['-DR=t0']";
    let text = format!("#ifndef R\n#define R t1\n#endif\n{}{FAULT}", shader("R"));
    let tree =
        Tree::new(&[("hlsl-bindings.toml", configuration), ("a.hlsl", &text), ("b.hlsl", &text)]);
    let expected = [
        "a.hlsl:5 register-overlap",
        "a.hlsl:7 register-syntax",
        "b.hlsl:7 register-syntax",
        "hlsl-bindings.toml:3 build-glob",
    ];
    assert_eq!(tree.check("."), expected);
}

#[test]
fn statistics_count_by_rule_and_hints_can_be_hidden() {
    let hinted = format!("// hlsl-bindings: allow-file(rootsig-cost)\n{MAIN}");
    let tree =
        Tree::new(&[("a.hlsl", &shader("t0")), ("b.hlsl", &shader("t0")), ("c.hlsl", &hinted)]);
    let run = tree.run("check --statistics");
    assert!(
        run.stdout.starts_with("2  error    register-overlap\n1  hint     suppression-unused\n"),
        "{run:?}"
    );
    assert_eq!(run.code, 1);
    let expected = json!({ "code": "register-overlap", "severity": "error", "count": 2 });
    assert_eq!(tree.findings("--statistics --hide-hints"), [expected]);
    tree.refuses("check --statistics --format sarif", "as text or as JSON");
}

#[test]
fn sarif_links_related_places_and_keeps_fingerprints_when_lines_move() {
    let tree = Tree::new(&[("a.hlsl", &(includer("a.hlsli") + FAULT)), ("a.hlsli", &header("t1"))]);
    let run = || {
        serde_json::from_str::<Value>(&tree.run("check --format sarif").stdout).unwrap()["runs"][0]
            .take()
    };
    let prints = |run: &Value| {
        [0, 1].map(|it| {
            run["results"][it]["partialFingerprints"]["primaryLocationLineHash"]
                .as_str()
                .unwrap()
                .to_owned()
        })
    };
    let before = run();
    let (result, related) = (&before["results"][0], &before["results"][0]["relatedLocations"][0]);
    let link = format!("[{}]({})", related["message"]["text"].as_str().unwrap(), related["id"]);
    assert!(result["message"]["text"].as_str().unwrap().ends_with(&link), "{result}");
    for rule in before["tool"]["driver"]["rules"].as_array().unwrap() {
        assert!(
            (1..=1000).contains(&rule["fullDescription"]["text"].as_str().unwrap().len()),
            "{rule}"
        );
    }
    tree.write("a.hlsl", format!("\n// more\n{}\n{FAULT}", includer("a.hlsli")));
    assert_eq!(prints(&run()), prints(&before));
    assert_ne!(prints(&before)[0], prints(&before)[1]);
}

#[test]
fn github_is_told_of_annotations_that_it_will_not_show() {
    let tree = Tree::new(&[]);
    let first_line = |count| {
        (0..count).for_each(|index| tree.write(&format!("{index}.hlsl"), shader("t0")));
        tree.run("check --format github").stdout.lines().next().unwrap().to_owned()
    };
    assert!(first_line(10).starts_with("::error "));
    assert!(first_line(11).starts_with("::notice title=hlsl-bindings::There are 11 errors, "));
}

#[test]
fn completions_know_the_commands_and_their_options() {
    let tree = Tree::new(&[]);
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = tree.run(&format!("completions {shell}")).stdout;
        assert!(script.contains("pipelines") && script.contains("unsafe-fixes"), "{shell}");
    }
    let script = tree.run("completions bash").stdout;
    for state in script.lines().filter_map(|it| it.trim().strip_prefix("cmd=\"hlsl")) {
        assert!(script.contains(&format!(" hlsl{})", state.trim_end_matches('"'))), "{state}");
    }
    tree.refuses("completions cmd", "powershell");
}
