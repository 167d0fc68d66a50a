//! The output formats of `check`.

use serde_json::{Value, json};

use crate::support::{MAIN, Tree, header, includer};

fn overlap_with_a_header(name: &str) -> Tree {
    let text = includer("a.hlsli").replace("Texture2D b", "/* 😀 */ Texture2D b");
    Tree::new(&[(name, &text), ("a.hlsli", &header("t1"))])
}

#[test]
fn text_shows_both_parties_and_a_summary() {
    let output = overlap_with_a_header("a.hlsl").run("check").stdout;
    assert!(output.starts_with("error[register-overlap]: "), "{output}");
    for part in
        ["--> a.hlsl:2:32", "2 | /* 😀 */ Texture2D b", " ^^", "a.hlsli:1:", "1 | Texture2D a"]
    {
        assert!(output.contains(part), "{part} in {output}");
    }
    assert!(output.ends_with(".\nChecked 2 files: 1 error.\n"), "{output}");
}

#[test]
fn json_counts_characters_from_one() {
    let finding = &overlap_with_a_header("a.hlsl").findings(".")[0];
    let keys = ["code", "severity", "file", "line", "column", "end_line", "end_column"];
    let values = Value::from_iter(keys.map(|key| finding[key].clone()));
    assert_eq!(values, json!(["register-overlap", "error", "a.hlsl", 2, 32, 2, 34]));
    let related = &finding["related"][0];
    assert_eq!((&related["file"], &related["line"]), (&json!("a.hlsli"), &json!(1)));
    assert_eq!(Tree::new(&[("a.hlsl", MAIN)]).run("check --format json").stdout, "[]\n");
}

#[test]
fn sarif_has_encoded_uris_and_describes_its_rules() {
    let output = overlap_with_a_header("é [#1].hlsl").run("check --format sarif").stdout;
    let log: Value = serde_json::from_str(&output).unwrap();
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
    assert_eq!((&log["version"], &result["level"]), (&json!("2.1.0"), &json!("error")));
    assert!(
        run["tool"]["driver"]["rules"]
            .as_array()
            .unwrap()
            .iter()
            .any(|it| it["id"] == result["ruleId"])
    );
    let expected = json!({
        "artifactLocation": { "uri": "%C3%A9%20%5B%231%5D.hlsl", "uriBaseId": "%SRCROOT%" },
        "region": { "startLine": 2, "startColumn": 32, "endLine": 2, "endColumn": 34 },
    });
    assert_eq!(result["locations"][0]["physicalLocation"], expected);
    assert_eq!(
        result["relatedLocations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "a.hlsli"
    );
}

#[test]
fn github_escapes_what_would_end_a_property() {
    let output = overlap_with_a_header("a,b%0A.hlsl").run("check --format github").stdout;
    let start = "::error title=register-overlap,file=a%2Cb%250A.hlsl,line=2,endLine=2,col=32,endColumn=34::";
    assert!(output.starts_with(start) && output.lines().count() == 1, "{output}");
}

#[test]
fn msvc_gives_absolute_paths() {
    let tree = overlap_with_a_header("a.hlsl");
    let output = tree.run("check --format msvc").stdout;
    let lines: Vec<_> = output.lines().collect();
    assert!(lines[0].starts_with(&format!(
        "{}(2,32): error register-overlap: ",
        tree.path("a.hlsl").display()
    )));
    assert!(lines[1].starts_with(&format!("{}(1,", tree.path("a.hlsli").display())), "{output}");
}

#[test]
fn msvc_gives_a_hint_a_category_that_msbuild_knows() {
    let tree = overlap_with_a_header("a.hlsl");
    tree.write("hlsl-bindings.toml", "rules.register-overlap = 'hint'");
    let run = tree.run("check --format msvc --strict");
    assert!(run.stdout.contains("(2,32): warning register-overlap: hint: `b`"), "{run:?}");
    assert_eq!(run.code, 0);
}

#[test]
fn gcc_gives_absolute_paths_and_the_rule() {
    let tree = overlap_with_a_header("a.hlsl");
    let (shader, header) = (tree.path("a.hlsl"), tree.path("a.hlsli"));
    let expected = format!(
        "{}:2:32: error: `b` (t1) overlaps `a` (t1), and `main` uses both [register-overlap]\n\
         {}:1:24: note: `a` takes t1\n",
        shader.display(),
        header.display()
    );
    assert_eq!(tree.run("check --format gcc").stdout, expected);
}

#[test]
fn the_list_of_inputs_has_what_was_read_and_where_more_may_appear() {
    let tree = Tree::new(&[
        ("game/hlsl-bindings.toml", "args = ['-I', '../sdk']"),
        ("game/shaders/a.hlsl", &includer("far.h")),
        ("game/main.cpp", "int main() {}"),
        ("game/notes.md", ""),
        ("game/flags.rsp", "-D A"),
        ("sdk/far.h", &header("t0")),
        ("sdk/unused.h", ""),
    ]);
    assert_eq!(tree.run_in("game", "check --list-inputs ../list -- @flags.rsp").code, 0);
    let list = std::fs::read_to_string(tree.path("list")).unwrap();
    let root = tree.path("").display().to_string();
    let (program, rest) = list.split_once('\n').unwrap();
    let (rest, absent) = rest.split_at(rest.find('!').unwrap());
    let hiding = tree.path("game").join("shaders").join("far.h");
    assert!(absent.contains(&format!("!{}\n", hiding.display())), "{absent}");
    assert!(program.ends_with(&format!("hlsl-bindings{}", std::env::consts::EXE_SUFFIX)));
    let expected = "game/flags.rsp game/hlsl-bindings.toml game/main.cpp game/shaders/a.hlsl \
                    sdk/far.h game/ game/shaders/ ";
    assert_eq!(rest.replace(&root, "").replace('\\', "/").replace('\n', " "), expected);
}

#[cfg(unix)]
#[test]
fn a_file_name_cannot_forge_a_line_or_drive_the_terminal() {
    let tree = overlap_with_a_header("a\n::error::forged\u{1b}[2J.hlsl");
    for format in ["text", "json", "sarif", "github", "msvc", "gcc"] {
        let output = tree.run(&format!("check --format {format}")).stdout;
        assert!(output.contains("forged"), "{output}");
        assert!(!output.contains("\n::error::forged") && !output.contains('\u{1b}'), "{output}");
    }
}
