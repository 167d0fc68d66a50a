//! What only Windows has: its spellings of a path, its shell, its code pages and its locks.

use std::fs::File;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::process::CommandExt;
use std::process::{Command, Output};

use serde_json::json;

use crate::support::{Client, Tree, header, includer, shader};

const OVERLAP: [&str; 1] = ["Shaders/Sky.hlsl:2 register-overlap"];

/// `CREATE_NO_WINDOW`: a console of its own, which is how MSBuild starts a tool.
const HIDDEN_CONSOLE: u32 = 0x0800_0000;

fn project() -> Tree {
    Tree::new(&[
        ("Shaders/Sky.hlsl", &includer(r"..\include\COMMON.hlsli")),
        ("Include/Common.hlsli", &header("t1")),
    ])
}

/// The tree's folder, as in `C:\Temp\shaders`.
fn root(tree: &Tree) -> String {
    tree.path("").display().to_string().trim_end_matches('\\').to_owned()
}

/// The tree's folder through the share that Windows has for each drive, without the leading `\\`.
fn shared_root(tree: &Tree) -> String {
    format!(r"127.0.0.1\{}", root(tree).replacen(':', "$", 1))
}

fn msvc_lines(tree: &Tree, path: &str) -> Vec<String> {
    let output = tree.command(&["check", "--format", "msvc", path]).output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{path}: {output:?}");
    String::from_utf8(output.stdout).unwrap().lines().map(str::to_owned).collect()
}

/// Runs a batch file, in which `%PROGRAM%` is the binary.
fn run_batch(tree: &Tree, lines: &str) -> Output {
    tree.write("run.cmd", format!("@echo off\n{lines}\n").replace('\n', "\r\n"));
    let mut command = Command::new("cmd.exe");
    command.args(["/d", "/c", "run.cmd"]).current_dir(tree.path(""));
    command.env("PROGRAM", dunce::canonicalize(env!("CARGO_BIN_EXE_hlsl-bindings")).unwrap());
    command.creation_flags(HIDDEN_CONSOLE).output().unwrap()
}

#[test]
fn every_spelling_of_a_path_names_one_file() {
    let tree = project();
    let root = root(&tree);
    let expected = msvc_lines(&tree, ".");
    assert!(expected[0].starts_with(&format!(r"{root}\Shaders\Sky.hlsl(2,")), "{expected:?}");
    assert!(expected[1].starts_with(&format!(r"{root}\Include\Common.hlsli(1,")), "{expected:?}");
    for path in [
        r".\Shaders\",
        r"SHADERS\sky.HLSL",
        r"include\..\shaders/Sky.hlsl",
        r"include\common.hlsli",
        &root.to_lowercase(),
        &root.replace('\\', "/"),
        &root[2..],
        &format!("{}Shaders", &root[..2]),
        &format!(r"\\?\{root}\Shaders\Sky.hlsl"),
    ] {
        assert_eq!(msvc_lines(&tree, path), expected, "{path}");
    }
    assert_eq!(tree.check(r"Shaders\Sky.hlsl shaders\SKY.hlsl"), OVERLAP);
}

#[test]
fn a_share_is_read_and_printed_with_no_verbatim_prefix() {
    let tree = project();
    for prefix in [r"\\", r"\\?\UNC\"] {
        let lines = msvc_lines(&tree, &format!("{prefix}{}", shared_root(&tree)));
        assert!(lines[0].contains(r"\Shaders\Sky.hlsl(2,24): error register-overlap"), "{lines:?}");
        assert!(!lines.concat().contains('?'), "{lines:?}");
    }
}

#[test]
fn a_path_of_over_260_characters_stays_inside_its_project() {
    let folder = "a folder with a long name/".repeat(11);
    let name = format!("{folder}a.hlsl");
    let tree = Tree::new(&[
        ("hlsl-bindings.toml", "[[shader]]\nfiles = ['a folder*/**']\nargs = ['-DSLOT=t1']"),
        (&name, &includer("a.hlsli")),
        (&format!("{folder}a.hlsli"), &header("SLOT")),
    ]);
    assert_eq!(tree.check("."), [format!("{name}:2 register-overlap")]);
    assert!(msvc_lines(&tree, &name).iter().all(|line| line.starts_with(&root(&tree))));
}

#[test]
fn pragma_once_holds_for_a_header_in_any_letter_case() {
    let text = format!("#include \"COMMON.hlsli\"\n{}", includer("common.HLSLI"));
    let once = format!("#pragma once\n{}", header("t1"));
    let tree = Tree::new(&[("a.hlsl", &text), ("Common.hlsli", &once)]);
    assert_eq!(tree.check("."), ["a.hlsl:3 register-overlap"]);
}

#[test]
fn wildcards_are_expanded_unless_they_are_quoted() {
    let tree = project();
    tree.write("Shaders/[old].hlsl", shader("t0"));
    tree.write("other.hlsl", shader("t0"));
    let both = ["Shaders/Sky.hlsl:2 register-overlap", "Shaders/[old].hlsl:2 register-overlap"];
    assert_eq!(tree.check(r"shaders\*.HLSL"), both);
    assert_eq!(tree.check(r"Shaders/S??.hlsl"), OVERLAP);
    assert_eq!(tree.check(r"Shaders\[old].hlsl"), both[1..]);
    assert_eq!(run_batch(&tree, r#""%PROGRAM%" check Shaders\*.hlsl"#).status.code(), Some(1));
    assert_eq!(run_batch(&tree, r#""%PROGRAM%" check "Shaders\*.hlsl""#).status.code(), Some(2));
}

#[test]
fn msvc_lines_are_in_the_code_page_of_the_console_and_json_is_not() {
    let tree = Tree::new(&[("é◙ж.hlsl", &shader("t0"))]);
    let utf_8 = "é◙ж.hlsl".as_bytes();
    for (code_page, format, name) in [
        (850, "msvc", &b"\\\x82??.hlsl(2,24): error"[..]),
        (866, "msvc", b"\\??\xa6.hlsl(2,24): error"),
        (65001, "msvc", utf_8),
        (850, "json", utf_8),
    ] {
        let lines = format!("chcp {code_page} >nul\n\"%PROGRAM%\" check --format {format}");
        let output = run_batch(&tree, &lines).stdout;
        let found = output.windows(name.len()).any(|it| it == name);
        assert!(found, "{code_page}: {}", output.escape_ascii());
    }
}

#[test]
fn a_locked_file_is_reported_and_read_once_it_is_free() {
    let tree = project();
    let lock = File::options().write(true).share_mode(0).open(tree.path("Shaders/Sky.hlsl"));
    assert_eq!(tree.check("."), ["Shaders/Sky.hlsl:1 build-unread"]);
    let mut client = Client::start(&tree);
    drop(lock.unwrap());
    client.expect(OVERLAP);
}

#[test]
fn a_fix_passes_over_a_file_that_is_open_elsewhere() {
    let (faulty, fixed) = (shader("u1"), shader("t1"));
    // The other program lets us read; read and write, as `fopen` does; or also delete.
    for share_mode in [1, 3, 7] {
        let tree = Tree::new(&[("a.hlsl", &faulty), ("b.hlsl", &faulty), ("c.hlsl", &faulty)]);
        let texts = || ["a.hlsl", "b.hlsl", "c.hlsl"].map(|name| tree.read(name));
        let open = File::options().read(true).share_mode(share_mode).open(tree.path("b.hlsl"));
        let run = tree.run("check --fix");
        assert!(run.code == 1 && run.stderr.contains("b.hlsl"), "{share_mode}: {run:?}");
        assert_eq!(texts(), [&*fixed, &faulty, &fixed]);
        assert_eq!(std::fs::read_dir(tree.path("")).unwrap().count(), 3);

        drop(open.unwrap());
        assert_eq!(tree.run("check --fix").code, 0);
        assert_eq!(texts(), [&*fixed; 3]);
    }
}

#[test]
fn the_server_answers_in_the_spelling_of_its_client() {
    let tree = project();
    let root = root(&tree).replace('\\', "/");
    let (drive, rest) = (root[..1].to_lowercase(), &root[2..]);
    for folder in [
        format!("file:///{drive}%3A{rest}"),
        format!("file:///{}", root.to_uppercase()),
        format!("file://{}", shared_root(&tree).replace('\\', "/")),
    ] {
        let mut client = Client::start_with(&tree, json!({ "rootUri": folder }));
        let count = |client: &Client<'_>| {
            let published = client.received("textDocument/publishDiagnostics");
            let last =
                published.filter(|it| it["uri"] == format!("{folder}/Shaders/Sky.hlsl")).last();
            last.map(|it| it["diagnostics"].as_array().unwrap().len())
        };
        client.wait_until(&folder, |client| count(client) == Some(1));
        client.open(&format!("{folder}/include/COMMON.hlsli"), &header("t0"));
        client.wait_until(&folder, |client| count(client) == Some(0));
    }
}
