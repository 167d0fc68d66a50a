//! How includes are found. Each candidate holds a fault, so a finding shows which one was read.

use crate::support::{FAULT, MAIN, NONE, Tree, header, includer};

fn including(operand: &str) -> String {
    format!("#include {operand}\n{MAIN}")
}

fn read(file: &str) -> [String; 1] {
    [format!("{file}:1 register-syntax")]
}

#[test]
fn quotes_search_the_includers_outwards_and_then_the_include_folders() {
    let tree = Tree::new(&[
        ("src/m.hlsl", &including("\"a/a.h\"")),
        ("src/a/a.h", "#include \"b/b.h\"\n"),
        ("src/a/b/b.h", "#include \"x.h\"\n"),
    ]);
    let order = ["src/a/b/x.h", "src/a/x.h", "src/x.h", "first/x.h", "second/x.h"];
    order.iter().for_each(|name| tree.write(name, FAULT));
    for name in order {
        assert_eq!(tree.check("src/m.hlsl -- -I first -I second"), read(name));
        tree.remove(name);
    }
}

#[test]
fn angle_brackets_search_the_include_folders_first() {
    let tree = Tree::new(&[("m.hlsl", &including("<x.h>")), ("x.h", FAULT), ("inc/x.h", FAULT)]);
    assert_eq!(tree.check("m.hlsl -- -I inc"), read("inc/x.h"));
    assert_eq!(tree.check("m.hlsl"), read("x.h"));
}

#[test]
fn every_spelling_of_a_header_is_one_file() {
    let spellings = r#"
#include "Inc/Common.hlsli"
#include "INC\common.HLSLI"
#include "./other/../inc/Common.hlsli"
Texture2D b : register(t1);
"#;
    let tree = Tree::new(&[
        ("m.hlsl", &format!("{spellings}{MAIN}")),
        (
            "Inc/Common.hlsli",
            &format!("#pragma once\n#ifdef SEEN\n#error twice\n#endif\n#define SEEN\n{FAULT}"),
        ),
    ]);
    assert_eq!(tree.check("m.hlsl -- -I nowhere"), ["Inc/Common.hlsli:6 register-syntax"]);
}

#[test]
fn the_include_map_takes_the_longest_prefix() {
    let map = "[include-map]\n'/Engine' = 'ue'\n'/Engine/Generated/' = 'out'\n'Packages/com.a' = 'unity\\a'";
    let tree = Tree::new(&[("hlsl-bindings.toml", map)]);
    for (operand, file) in [
        ("\"/Engine/Generated/x.ush\"", "out/x.ush"),
        ("\"/engine/Private/x.ush\"", "ue/Private/x.ush"),
        ("\"Packages/com.a/x.h\"", "unity/a/x.h"),
    ] {
        tree.write(file, FAULT);
        tree.write("m.usf", including(operand));
        assert_eq!(tree.check("m.usf"), read(file));
    }
    tree.write("m.usf", including("\"Packages/com.ab/x.h\""));
    assert_eq!(tree.check("m.usf"), ["m.usf:1 source-include"]);
}

#[test]
fn with_nothing_configured_a_unique_trailing_path_resolves() {
    let tree = Tree::new(&[
        ("game/m.hlsl", &including("\"../Lib/x.h\"")),
        ("engine/lib/x.h", FAULT),
        ("engine/otherlib/x.h", ""),
    ]);
    assert_eq!(tree.check("game/m.hlsl"), read("engine/lib/x.h"));
    assert_eq!(tree.check("game/m.hlsl -- -I game"), ["game/m.hlsl:1 source-include"]);

    tree.write("tools/lib/x.h", "");
    let message = tree.message("game/m.hlsl").replace('\\', "/");
    assert!(message.contains("engine/lib/x.h") && message.contains("tools/lib/x.h"), "{message}");
}

#[test]
fn the_workspace_is_the_configured_folder_or_else_the_git_root() {
    let tree = Tree::new(&[("game/m.hlsl", &includer("x.h")), ("engine/x.h", &header("t0"))]);
    let resolves = |flag| tree.run_in("game", &format!("check --strict m.hlsl {flag}")).code == 0;
    assert!(!resolves(""));
    tree.write("hlsl-bindings.toml", "");
    assert!(resolves("") && !resolves("--no-config"));
    tree.write(".git/HEAD", "");
    assert!(resolves("--no-config"));
}

#[test]
fn a_folder_of_that_name_does_not_hide_a_file_further_on() {
    let tree = Tree::new(&[("m.hlsl", &including("\"x\"")), ("x/y", ""), ("inc/x", "")]);
    assert_eq!(tree.check("m.hlsl -- -I inc"), NONE);
}

#[cfg(unix)]
#[test]
fn a_header_behind_a_link_is_the_same_file() {
    let tree = Tree::new(&[
        ("a.hlsl", &including("\"real/x.hlsli\"")),
        ("b.hlsl", &including("\"link/x.hlsli\"")),
        ("real/x.hlsli", FAULT),
    ]);
    std::os::unix::fs::symlink("real", tree.path("link")).unwrap();
    assert_eq!(tree.check("."), read("real/x.hlsli"));
}

#[test]
fn a_search_folder_that_does_not_exist_is_named() {
    let tree = Tree::new(&[("m.hlsl", &including("\"/Lib/x.h\"")), ("inc/y.h", "")]);
    let message = tree.message("m.hlsl -- -I INC");
    assert!(message.contains("add its folder") && message.contains("workspace is not searched"));
    assert!(tree.message("m.hlsl -- -I inc -I icn").contains("there is no folder `icn` ("));
    tree.write("hlsl-bindings.toml", "[include-map]\n'/Lib' = 'lbi'\n'/Other' = 'other'");
    assert!(tree.message("m.hlsl").contains("there is no folder `lbi` ("));
}

#[test]
fn of_several_matches_only_one_in_a_folder_above_the_shader_is_chosen() {
    let shader = "samples/one/shaders/m.hlsl";
    let tree = Tree::new(&[(shader, &including("\"x.h\""))]);
    for folder in ["a", "b", "c", "d", "samples/two"] {
        tree.write(&format!("{folder}/x.h"), FAULT);
    }
    let message = tree.message(shader);
    assert!(message.contains(" `samples/two/x.h`, `a/x.h`, `b/x.h` and 2 more;"), "{message}");
    tree.write("samples/one/x.h", FAULT);
    assert_eq!(tree.check(shader), read("samples/one/x.h"));
    tree.write("samples/one/vulkan/x.h", FAULT);
    assert_eq!(tree.check(shader), [format!("{shader}:1 source-include")]);
}

#[test]
fn a_long_search_path_is_searched_in_order() {
    let folders = Vec::from_iter((0..50).map(|number| format!("-Iinc/{number}"))).join(" ");
    let order = ["inc/3/.Gen/X.h", "inc/20/.gen/x.h", "inc/49/.gen/x.h"];
    let tree = Tree::new(&[("m.hlsl", &including("<.gen/x.h>")), ("inc/1/.gen/other.h", "")]);
    order.iter().for_each(|name| tree.write(name, FAULT));
    for name in order {
        assert_eq!(tree.check(&format!("m.hlsl -- {folders}")), read(name));
        tree.remove(name);
    }
    tree.write("m.hlsl", including("<../y.h>"));
    tree.write("inc/y.h", FAULT);
    assert_eq!(tree.check(&format!("m.hlsl -- {folders}")), read("inc/y.h"));
}

#[test]
fn of_many_namesakes_the_nearest_are_listed() {
    let tree = Tree::new(&[("p5/src/m.hlsl", &including("\"x.h\"")), ("p5/z/x.h", "")]);
    (0..10).for_each(|number| tree.write(&format!("p{number}/inc/x.h"), ""));
    let message = tree.message("p5/src/m.hlsl");
    assert!(message.contains("`p5/inc/x.h`, `p5/z/x.h`, `p0/inc/x.h` and 8 more"), "{message}");
}

#[test]
fn an_include_does_not_lead_to_another_network_share() {
    for operand in [r#""//localhost/none/x.h""#, r"<\\localhost\none\x.h>"] {
        let message = Tree::new(&[("m.hlsl", &including(operand))]).message("m.hlsl");
        assert!(message.contains("another network share"), "{message}");
    }
}
