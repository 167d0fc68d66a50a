//! Which files `check` and `layout` read, in which context, and what they exit with.

use std::process::Stdio;

use serde_json::Value;

use crate::support::{FAULT, MAIN, NONE, Tree, USES_BOTH, header, includer, shader};

#[test]
fn the_exit_code_follows_the_gravest_finding() {
    let warning = format!("#include \"absent.hlsli\"\n{MAIN}");
    let tree = Tree::new(&[
        ("ok.hlsl", &shader("t1")),
        ("warning.hlsl", &warning),
        ("error.hlsl", &shader("t0")),
    ]);
    let codes = |flag| {
        ["ok", "warning", "error"].map(|it| tree.run(&format!("check {it}.hlsl {flag}")).code)
    };
    assert_eq!(codes(""), [0, 0, 1]);
    assert_eq!(codes("--strict"), [0, 1, 1]);
}

#[test]
fn folders_are_walked_for_root_extensions_in_a_stable_order() {
    let names = ["a/z.HLSL", "b.fx", "c.compute", "d.usf"];
    let tree = Tree::new(&[("notes.txt", FAULT), ("engine.h", FAULT), (".cache/e.hlsl", FAULT)]);
    names.iter().rev().for_each(|name| tree.write(name, shader("t0")));
    let expected = names.map(|name| format!("{name}:2 register-overlap"));
    assert_eq!(tree.check(""), expected);
    assert_eq!(tree.check("d.usf c.compute . a"), expected);
    assert!(tree.run("check").stdout.ends_with("Checked 4 files: 4 errors.\n"));
}

#[test]
fn gitignore_chooses_roots_but_hides_no_include_and_no_named_file() {
    let tree = Tree::new(&[
        (".gitignore", "build/\n"),
        ("build/copy.hlsl", &shader("t0")),
        ("build/generated.hlsli", &header("t1")),
        ("a.hlsl", &includer("generated.hlsli")),
    ]);
    assert_eq!(tree.check("."), ["a.hlsl:2 register-overlap"]);
    assert_eq!(tree.check("build/copy.hlsl"), ["build/copy.hlsl:2 register-overlap"]);
}

#[test]
fn a_named_file_is_read_whatever_its_extension() {
    let tree = Tree::new(&[("a.frag", &shader("t0")), ("b.hlsli", &shader("t0"))]);
    assert_eq!(tree.check("a.frag"), ["a.frag:2 register-overlap"]);
    assert_eq!(tree.run("check b.hlsli -- -T ps_6_0").code, 1);
}

#[test]
fn a_header_is_checked_inside_its_includers_and_reported_once() {
    let first = format!("Texture2D b : register(t0);\n#include \"../inc/common.h\"\n{USES_BOTH}");
    let tree = Tree::new(&[
        ("inc/common.h", &header("t0")),
        ("src/one.hlsl", &first),
        ("src/two.hlsl", &format!("{first}{FAULT}")),
    ]);
    assert_eq!(tree.check("inc/common.h"), ["inc/common.h:1 register-overlap"]);
    let message = tree.message("inc/common.h");
    assert!(message.ends_with("(included from `../src/one.hlsl` and 1 more)"), "{message}");
    assert_eq!(
        tree.check("src"),
        ["inc/common.h:1 register-overlap", "src/two.hlsl:4 register-syntax"]
    );
}

#[test]
fn the_gravest_severity_wins_and_names_its_includer() {
    let tree = Tree::new(&[
        ("both.hlsli", "Texture2D a : register(t0);\nTexture2D b : register(t0);\n"),
        ("strict/hlsl-bindings.toml", "rules.register-overlap = 'error'"),
        ("hlsl-bindings.toml", "rules.register-overlap = 'warning'"),
    ]);
    tree.write("mild.hlsl", format!("#include \"both.hlsli\"\n{USES_BOTH}"));
    tree.write("strict/user.hlsl", format!("#include \"../both.hlsli\"\n{USES_BOTH}"));
    assert_eq!(tree.findings(".")[0]["severity"], "error");
    assert!(tree.message(".").ends_with("(included from `strict/user.hlsl`)"));
}

#[test]
fn a_lone_header_gets_only_the_rules_that_need_no_context() {
    let needs_context = "Texture2D c[COUNT] : register(SLOT);\n";
    let tree = Tree::new(&[("lone.hlsli", &format!("{FAULT}{needs_context}")), ("lone.h", FAULT)]);
    assert_eq!(tree.check("."), ["lone.hlsli:1 register-syntax"]);
    assert_eq!(tree.check("lone.h"), ["lone.h:1 register-syntax"]);
}

#[test]
fn headers_that_only_include_each_other_are_still_checked() {
    let tree = Tree::new(&[
        ("a.hlsli", &format!("#pragma once\n#include \"b.hlsli\"\n{FAULT}")),
        ("b.hlsli", "#pragma once\n#include \"a.hlsli\"\n"),
    ]);
    assert_eq!(tree.check("."), ["a.hlsli:3 register-syntax"]);
}

#[test]
fn an_included_file_with_a_root_extension_is_not_blamed_for_missing_context() {
    let tree = Tree::new(&[("lib/part.hlsl", "#ifndef SLOT\n#error define SLOT\n#endif\n")]);
    assert_eq!(tree.check("lib"), ["lib/part.hlsl:2 source-preprocessor"]);
    tree.write("a.hlsl", format!("#define SLOT t0\n#include \"lib/part.hlsl\"\n{MAIN}"));
    for arguments in [".", "lib", "lib/part.hlsl"] {
        assert_eq!(tree.check(arguments), NONE, "{arguments}");
    }
}

#[test]
fn comments_silence_findings_at_their_place() {
    let tree = Tree::new(&[
        (
            "line.hlsl",
            &format!(
                "{}// hlsl-bindings: allow(register-syntax)\n{MAIN}",
                FAULT.replace('\n', " ")
            ),
        ),
        (
            "next.hlsl",
            &format!("// hlsl-bindings: allow(vk-invalid, register-syntax)\n{FAULT}{MAIN}"),
        ),
        ("file.hlsl", &format!("{FAULT}{MAIN}// hlsl-bindings: allow-file(register-syntax)")),
        ("other.hlsl", &format!("// hlsl-bindings: allow(register-overlap)\n{FAULT}{MAIN}")),
        (
            "user.hlsl",
            &format!("// hlsl-bindings: allow-file(register-syntax)\n#include \"h.hlsli\"\n{MAIN}"),
        ),
        ("h.hlsli", FAULT),
    ]);
    assert_eq!(
        tree.check("--hide-hints"),
        ["h.hlsli:1 register-syntax", "other.hlsl:2 register-syntax"]
    );
}

#[test]
fn layout_shows_a_header_inside_its_includer() {
    let tree = Tree::new(&[("a.hlsl", &includer("a.hlsli")), ("a.hlsli", &header("t7"))]);
    for file in ["a.hlsl", "a.hlsli"] {
        let run = tree.run(&format!("layout {file} --format json"));
        let entry = &serde_json::from_str::<Value>(&run.stdout).unwrap()["entries"][0];
        let a = entry["bindings"].as_array().unwrap().iter().find(|it| it["name"] == "a").unwrap();
        assert_eq!((run.code, &entry["name"], &a["register"]), (0, &"main".into(), &7.into()));
    }
}

#[test]
fn explain_lists_and_describes_rules() {
    let tree = Tree::new(&[]);
    assert!(tree.run("explain").stdout.lines().any(|line| line.starts_with("rootsig-unbound ")));
    let page = tree.run("explain register-overlap").stdout;
    assert!(page.starts_with("# register-overlap\n") && page.contains("\n```hlsl"), "{page}");
    tree.refuses("explain register-overlaps", "did you mean `register-overlap`?");
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let tree = Tree::new(&[("a.hlsl", &shader("t0"))]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = tree.command(&["check"]).stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(1), Vec::new()));
}

#[test]
fn a_file_among_the_flags_is_checked_when_no_path_is_named() {
    let tree = Tree::new(&[("a.hlsl", &shader("t0")), ("b.frag", &shader("t0"))]);
    tree.write("c.hlsl", shader("t0"));
    assert_eq!(tree.check("-- bin/dxc.exe -Zi a.hlsl -Fo a.cso"), ["a.hlsl:2 register-overlap"]);
    assert_eq!(tree.check("-- b.frag"), ["b.frag:2 register-overlap"]);
    assert_eq!(tree.check("c.hlsl -- a.hlsl"), ["c.hlsl:2 register-overlap"]);
}

#[test]
fn layout_says_on_stderr_why_its_table_may_be_wrong() {
    let tree = Tree::new(&[("a.hlsl", &shader("t0")), ("b.hlsl", &includer("absent.h"))]);
    assert_eq!(tree.run("layout a.hlsl").stderr, "");
    for (arguments, doubt) in [("b.hlsl", "`absent.h` is not found"), ("a.hlsl -- -E No", "`No`")] {
        let run = tree.run(&format!("layout --format json {arguments}"));
        assert!(run.code == 0 && run.stderr.contains(doubt), "{run:?}");
        serde_json::from_str::<serde_json::Value>(&run.stdout).unwrap();
    }
}

#[test]
fn explain_prints_the_section_that_a_rule_links_to() {
    let page = Tree::new(&[]).run("explain vk-invalid").stdout;
    assert!(page.contains("\n## What DXC rejects\n") && !page.contains(".md"), "{page}");
}
