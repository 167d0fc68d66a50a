//! Bad arguments, broken HLSL, and things on disk that are no shaders.

use std::fs::File;

use crate::support::{MAIN, Tree, shader};

const OVER_THE_LIMIT: u64 = (16 << 20) + 1;

#[test]
fn bad_arguments_are_refused_in_one_line() {
    let tree = Tree::new(&[("a.hlsl", MAIN), ("docs/readme.txt", ""), ("a.out", "DXBC\0\0\u{1}")]);
    tree.refuses("check a.hlsl absent.hlsl", "cannot read `absent.hlsl`");
    tree.refuses("layout absent.hlsl", "cannot read `absent.hlsl`");
    tree.refuses("check a.hlsl -T ps_6_0", "`-T`; DXC's flags go after `--`");
    tree.refuses("layout a.hlsl -spirv", "`-spirv`; DXC's flags go after `--`");
    tree.refuses("check a.hlsl /T ps_6_0", "DXC's flags go after `--`");
    tree.refuses("check -- -T ps_6_0 --strict", "`--strict` goes before `--`");
    tree.refuses("layout a.hlsl -- --format=json", "`--format` goes before `--`");
    tree.refuses("check -strict", "did you mean `--strict`?");
    tree.refuses("check *.fx", "a wildcard must match a file");
    tree.refuses("check --format xml", "possible values: text, json");
    tree.refuses("layout .", "takes a file");
    tree.refuses("check docs", "no shader in `docs`");
    tree.refuses("check a.out", "it is binary");
    tree.refuses("check a.hlsl -- -D", "`-D` needs a value");
    tree.refuses("layout a.hlsl -- -T ps6", "`-T` takes a profile");
    tree.refuses("check a.hlsl -- -fvk-b-shift 1 0", "needs `-spirv`");
}

#[test]
fn broken_hlsl_gives_a_warning_and_hides_nothing() {
    for broken in
        ["#include", "#include \"", "#define", "#if", "#endif", "struct { ) ;", "float f(;"]
    {
        let tree = Tree::new(&[("a.hlsl", &format!("{}{broken}\n", shader("t0")))]);
        let findings = tree.check(".");
        assert_eq!(findings[0], "a.hlsl:2 register-overlap", "{broken}");
        assert!(findings.len() > 1, "{broken}");
        assert!(findings[1..].iter().all(|it| it.contains(" source-")), "{broken}: {findings:?}");
        assert!(tree.run("check").stdout.contains("1 error, "), "{broken}");
    }
}

#[test]
fn odd_but_valid_input_is_quiet() {
    let variadic =
        "#define TEXTURE(name, ...) Texture2D name __VA_ARGS__;\nTEXTURE(a)\nTEXTURE(b,)\n";
    let tree = Tree::new(&[("a.hlsl", &format!("{variadic}EMPTY\n{MAIN}")), ("empty.hlsl", "")]);
    assert_eq!(
        tree.run("check --strict -- -D EMPTY= -D FLAG").stdout,
        "No layout is known for 1 of 1 entry point; see `hlsl-bindings pipelines`.\nChecked 2 files: no findings.\n"
    );
}

/// Includes `name` after an overlap, and expects both the overlap and a warning with `reason`.
#[track_caller]
fn include_is_refused(tree: &Tree, name: &str, rule: &str, reason: &str) {
    tree.write("a.hlsl", format!("{}#include \"{name}\"\n", shader("t0")));
    assert_eq!(
        tree.check("a.hlsl"),
        ["a.hlsl:2 register-overlap".to_owned(), format!("a.hlsl:4 {rule}")]
    );
    let message = tree.findings("a.hlsl")[1]["message"].to_string();
    assert!(message.contains(reason), "{message}");
}

#[test]
fn an_include_that_is_no_text_file_is_a_warning() {
    let tree = Tree::new(&[("folder/x", ""), ("blob.h", "\0\u{1}\0\u{2}")]);
    File::create(tree.path("huge.h")).unwrap().set_len(OVER_THE_LIMIT).unwrap();
    include_is_refused(&tree, "folder", "source-include", "it is a folder");
    include_is_refused(&tree, "blob.h", "source-include", "it is binary");
    include_is_refused(&tree, "huge.h", "source-limit", "16");
    include_is_refused(&tree, &"deep/".repeat(50_000), "source-include", "deep/");
}

#[test]
fn a_root_that_cannot_be_read_does_not_stop_the_others() {
    let tree = Tree::new(&[("a.hlsl", &shader("t0")), ("blob.fx", "\0\u{1}\0\u{2}")]);
    File::create(tree.path("huge.hlsl")).unwrap().set_len(OVER_THE_LIMIT).unwrap();
    let expected =
        ["a.hlsl:2 register-overlap", "blob.fx:1 build-unread", "huge.hlsl:1 source-limit"];
    assert_eq!(tree.check("."), expected);
    assert!(tree.run("check huge.hlsl").stdout.contains("over the limit of 16 MiB"));
}

#[cfg(unix)]
#[test]
fn pipes_and_loops_of_links_do_not_block() {
    use std::os::unix::fs::symlink;

    let tree = Tree::new(&[]);
    let made = std::process::Command::new("mkfifo").arg(tree.path("pipe.hlsl")).status();
    assert!(made.unwrap().success());
    for (link, target) in [("ping.hlsl", "pong.hlsl"), ("pong.hlsl", "ping.hlsl"), ("again", ".")] {
        symlink(target, tree.path(link)).unwrap();
    }
    include_is_refused(&tree, "pipe.hlsl", "source-include", "it is not a regular file");
    include_is_refused(&tree, "ping.hlsl", "source-include", "symbolic links");
    tree.refuses("check pipe.hlsl", "it is not a regular file");
    // Each link of the loop has a warning of its own.
    assert!(tree.run("check").stdout.ends_with("Checked 1 file: 1 error, 3 warnings.\n"));
}
