//! Code actions, hover and references where several shaders read one file.

mod projects;
mod property;

use serde_json::{Value, json};

use crate::support::{Client, Tree, includer, position_of};

fn at(text: &str, part: &str) -> Value {
    json!({ "position": position_of(text, part), "context": { "includeDeclaration": true } })
}

fn titles(client: &mut Client<'_>, name: &str, text: &str, part: &str) -> Vec<String> {
    let cursor = position_of(text, part);
    let params = json!({ "range": { "start": cursor, "end": cursor }, "context": { "diagnostics": [], "triggerKind": 2 } });
    let actions = client.ask("textDocument/codeAction", name, params);
    let titles = actions.as_array().unwrap().iter().map(|it| it["title"].as_str().unwrap());
    titles.filter(|title| !title.starts_with("Allow")).map(str::to_owned).collect()
}

#[test]
fn hover_and_references_in_a_header_see_every_includer() {
    let header = "Texture2D a;\n#ifdef SKY\nTexture2D sky;\n#endif\n";
    let idle = "#include \"x.hlsli\"\nfloat4 main() : SV_Target { return 0; }\n";
    let sky =
        "#define SKY\n#include \"x.hlsli\"\nfloat4 main() : SV_Target { return sky.Load(0); }\n";
    let user = includer("x.hlsli");
    let tree = Tree::new(&[
        ("x.hlsli", header),
        ("a.hlsl", idle),
        ("b.hlsl", &user),
        ("c.hlsl", &user),
        ("d.hlsl", sky),
    ]);
    let mut client = Client::start(&tree);
    client.open_saved("x.hlsli");
    let hover = client.ask("textDocument/hover", "x.hlsli", at(header, "a;"));
    let hover = hover["contents"]["value"].as_str().unwrap();
    assert!(hover.contains("Used by `main` in `b.hlsl`, `main` in `c.hlsl`"), "{hover}");
    assert!(hover.contains("**t0, space0** (implicit)"), "{hover}");
    let mut files = |part| {
        let places = client.ask("textDocument/references", "x.hlsli", at(header, part));
        Vec::from_iter(
            places.as_array().unwrap().iter().map(|it| tree.name(it["uri"].as_str().unwrap())),
        )
    };
    assert_eq!(files("a;"), ["x.hlsli", "b.hlsl", "c.hlsl"]);
    assert_eq!(files("sky;"), ["x.hlsli", "d.hlsl"]);
}

#[test]
fn a_fix_waits_for_the_shaders_that_it_may_harm() {
    let main =
        "#include \"slots.hlsli\"\nTexture2D a : register(t0);\nTexture2D b : register(SLOT);
        float4 main() : SV_Target { return a.Load(0) + b.Load(0); }";
    let other = main.replace("a : register(t0)", "a : register(t1)");
    let tree =
        Tree::new(&[("slots.hlsli", "#define SLOT t0\n"), ("a.hlsl", main), ("z.hlsl", &other)]);
    let mut client = Client::spawn(&tree);
    client.initialize(json!({}));
    client.open_saved("a.hlsl");
    assert_eq!(titles(&mut client, "a.hlsl", main, "SLOT"), ["Move to t1 in place of `SLOT`"]);

    client.open("z.hlsl", &other.replace("SLOT", "t0"));
    assert_eq!(titles(&mut client, "a.hlsl", main, "SLOT"), ["Move to t1 (edits `slots.hlsli`)"]);
}

#[test]
fn completion_is_asked_for_again_at_each_key_and_after_a_blank() {
    let text = "#define RS \"CBV(b0), \"\n";
    let tree = Tree::new(&[]);
    let mut client = Client::start(&tree);
    let triggers = &client.capabilities["completionProvider"]["triggerCharacters"];
    assert!(triggers.as_array().unwrap().contains(&json!(" ")));
    client.open("a.hlsl", text);
    let place = json!({ "position": position_of(text, "\"\n") });
    let list = client.ask("textDocument/completion", "a.hlsl", place);
    assert_eq!(
        (&list["isIncomplete"], &list["items"][0]["label"]),
        (&json!(true), &json!("RootFlags"))
    );
}
