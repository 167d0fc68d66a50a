//! `allow` comments that silence nothing.

use crate::support::{Client, MAIN, NONE, Tree, includer, shader};

const ALLOW: &str = "// hlsl-bindings: allow(register-overlap)";

fn allowing_header() -> String {
    format!("Texture2D a : register(t1); {ALLOW}\n")
}

#[test]
fn the_example_of_the_rule_shows_it() {
    let tree = Tree::new(&[]);
    let page = tree.run("explain suppression-unused").stdout.replace('\r', "");
    tree.write("a.hlsl", page.split("```hlsl\n").nth(1).unwrap().split("```").next().unwrap());
    assert_eq!(tree.check("."), ["a.hlsl:1 suppression-unused"]);
    assert_eq!(tree.run("check --strict").code, 0);
}

#[test]
fn one_includer_or_variant_that_needs_it_is_enough() {
    let idle = format!("#include \"x.hlsli\"\n{MAIN}");
    let tree = Tree::new(&[("x.hlsli", &allowing_header()), ("a.hlsl", &idle)]);
    assert_eq!(tree.check("."), ["x.hlsli:1 suppression-unused"]);
    tree.write("other/b.hlsl", includer("../x.hlsli"));
    assert_eq!([tree.check("."), tree.check("a.hlsl x.hlsli"), tree.check("a.hlsl")], [NONE; 3]);

    let variants =
        "[[variant]]\nname = 'a'\nargs = ['-DR=t0']\n[[variant]]\nname = 'b'\nargs = ['-DR=t1']";
    let text = shader("R").replace("R);", &format!("R); {ALLOW}"));
    let tree = Tree::new(&[("a.hlsl", &text), ("hlsl-bindings.toml", variants)]);
    assert_eq!([tree.check("."), tree.check("--variant b")], [NONE; 2]);
}

#[test]
fn a_comment_on_code_that_was_not_judged_is_left_alone() {
    let comment = format!("Texture2D a; {ALLOW}\n");
    let tree = Tree::new(&[
        ("off.hlsl", &format!("#if 0\n{comment}#endif\n{MAIN}")),
        ("partial.hlsl", &format!("#include \"absent.h\"\n{comment}{MAIN}")),
        ("lone.hlsli", &comment),
    ]);
    assert_eq!(tree.check("."), ["partial.hlsl:1 source-include"]);
}

#[test]
fn a_comment_in_the_host_is_needed_as_long_as_its_finding_stands() {
    let host = include_str!("host/plain.cpp")
        .replace("2, 0);", "2, 0); // hlsl-bindings: allow(rootsig-unbound)");
    let lit = |register| {
        format!(
            "Texture2D a : register({register});\nfloat4 shade() : SV_Target {{ return a.Load(0); }}"
        )
    };
    let tree = Tree::new(&[("app.cpp", &host), ("lit.hlsl", &lit("t2"))]);
    assert_eq!(tree.check("."), NONE);
    tree.write("lit.hlsl", lit("t1"));
    assert_eq!(tree.check("."), ["app.cpp:10 suppression-unused"]);
}

#[test]
fn fixing_removes_the_idle_rule_or_the_whole_comment() {
    let both = "// hlsl-bindings: allow(rootsig-unused, register-overlap) aliased";
    let text = shader("t0").replace("b : register(t0);", &format!("b : register(t0); {both}"));
    let idle = format!("  {ALLOW} once needed\r\nint x; {ALLOW}\r\n");
    let tree = Tree::new(&[("a.hlsl", &(idle + &text))]);
    assert_eq!(tree.run("check --fix").code, 0);
    let expected = format!("int x;\r\n{}", text.replace("rootsig-unused, ", ""));
    assert_eq!(tree.read("a.hlsl"), expected);
}

#[test]
fn the_server_follows_the_includers() {
    let tree = Tree::new(&[("x.hlsli", &allowing_header()), ("a.hlsl", &includer("x.hlsli"))]);
    let mut client = Client::start(&tree);
    client.expect([]);
    client.open("a.hlsl", &includer("x.hlsli").replace("t1", "t2"));
    client.expect(["x.hlsli:1 suppression-unused"]);
    client.close("a.hlsl");
    client.expect([]);
}
