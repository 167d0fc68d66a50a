//! The `map` command, and the same map and the workspace's symbols in the server.

use serde_json::{Value, json};

use crate::support::{Client, MAIN, Tree, includer};

const HEADER: &str = r#"#define RS "CBV(b0), DescriptorTable(SRV(t0, numDescriptors = 4))"
Texture2D a : register(t0);
Texture2D cascades[3] : register(t4);
#if 0
Texture2D old : register(t8);
#endif
"#;

fn project() -> Tree {
    let signed = includer("x.hlsli").replace("float4", "[RootSignature(RS)] float4");
    let lit = "Texture2D lamp;\nfloat4 shade() : SV_Target { return lamp.Load(0); }";
    let vulkan = format!("[[vk::binding(2, 1)]] Texture2D mask;\n{MAIN}");
    Tree::new(&[
        ("x.hlsli", HEADER),
        ("a.hlsl", &signed),
        ("b.hlsl", &signed),
        ("host/app.cpp", include_str!("host/plain.cpp")),
        ("host/lit.hlsl", lit),
        ("vulkan.hlsl", &vulkan),
    ])
}

fn map(tree: &Tree, arguments: &str) -> Value {
    serde_json::from_str(&tree.run(&format!("map --format json {arguments}")).stdout).unwrap()
}

#[test]
fn each_slot_has_its_declarations_users_and_layouts() {
    let map = map(&project(), "");
    let lane = &map["lanes"][0];
    let slots = lane["slots"].as_array().unwrap().iter();
    let slots = Value::from_iter(
        slots.map(|it| json!([it["first"], it["last"], it["name"], it["file"], it["used_by"]])),
    );
    let expected = json!([
        [0, 0, "a", "x.hlsli", [0, 1]],
        [0, 0, "lamp", "host/lit.hlsl", [2]],
        [1, 1, "b", "a.hlsl", [0]],
        [1, 1, "b", "b.hlsl", [1]],
        [4, 6, "cascades", "x.hlsli", []],
    ]);
    assert_eq!((&lane["class"], slots), (&json!("t"), expected));
    let free =
        json!([{ "first": 2, "last": 3 }, { "first": 7, "last": 7 }, { "first": 9, "last": null }]);
    assert_eq!(
        (&lane["free"], &lane["switched_off"]),
        (&free, &json!([{ "first": 8, "last": 8 }]))
    );
    assert_eq!(
        lane["slots"][1]["fed_by"],
        json!([{ "layout": 1, "position": "parameter 1, table offset 0" }])
    );
    assert_eq!(lane["slots"][1]["implicit"], true);

    let layouts = map["layouts"].as_array().unwrap().iter();
    let layouts = Value::from_iter(
        layouts.map(|it| json!([it["name"], it["file"], it["line"], it["cost"], it["shaders"]])),
    );
    assert_eq!(
        layouts,
        json!([["RS", "x.hlsli", 1, 3, [0, 1]], ["root signature", "host/app.cpp", 16, 3, [2]]])
    );
    let set = &map["lanes"][1];
    assert_eq!(json!([set["class"], set["space"], set["slots"][0]["first"]]), json!([null, 1, 2]));
}

#[test]
fn paths_narrow_it_and_what_was_read_in_part_is_said() {
    let tree = project();
    tree.write("partial.hlsl", format!("#include \"absent.h\"\n{MAIN}"));
    assert_eq!(map(&tree, "")["partial"], json!(["partial.hlsl"]));
    for path in ["host", "host/app.cpp", "host/lit.hlsl"] {
        let map = map(&tree, path);
        assert_eq!(
            ["shaders", "layouts", "partial"].map(|it| map[it].as_array().unwrap().len()),
            [1, 1, 0],
            "{path}"
        );
    }
    let text = tree.run("map").stdout;
    let words = |line: &str| Vec::from_iter(line.split_whitespace()).join(" ");
    for row in [
        "t2..t3 (free)",
        "t1 b Texture2D<float4> a.hlsl:2 a.hlsl:main x.hlsli:1 (parameter 1, table offset 1)",
        "x.hlsli:1 RS 3 of 64 DWORDs a.hlsl:main, b.hlsl:main",
    ] {
        assert!(text.lines().any(|line| words(line) == row), "{row} in {text}");
    }
    assert!(text.contains("what is called free may not be: partial.hlsl"));
    assert!(tree.run("map --format markdown").stdout.contains("| `t4..t6` | `cascades` |"));
}

#[test]
fn the_server_gives_the_page_of_the_command() {
    let tree = project();
    let mut client = Client::spawn(&tree);
    client.initialize(json!({}));
    let answer = client.request("hlslBindings/projectMap", json!({}));
    assert_eq!(answer["html"], tree.run("map --format html").stdout);
    assert_eq!(answer["uris"]["host/app.cpp"], tree.uri("host/app.cpp"));
}

#[test]
fn workspace_symbols_are_found_by_name_or_by_place() {
    let tree = project();
    let mut client = Client::start(&tree);
    let find = |client: &mut Client<'_>, query: &str| {
        let symbols = client.request("workspace/symbol", json!({ "query": query }));
        let brief = |it: &Value| {
            format!(
                "{} in {}",
                it["name"].as_str().unwrap(),
                tree.name(it["location"]["uri"].as_str().unwrap())
            )
        };
        Vec::from_iter(symbols.as_array().unwrap().iter().map(brief))
    };
    assert_eq!(
        find(&mut client, "t0"),
        ["a: t0, space0 in x.hlsli", "lamp: t0, space0 in host/lit.hlsl"]
    );
    assert_eq!(find(&mut client, "T5"), ["cascades: t5 of t4..t6, space0 in x.hlsli"]);
    assert_eq!(find(&mut client, "cscd"), ["cascades: t4..t6, space0 in x.hlsli"]);
    assert_eq!(find(&mut client, "set 1 binding 2"), ["mask: set 1, binding 2 in vulkan.hlsl"]);
    assert!(find(&mut client, "t0, space1").is_empty());
    client.open("x.hlsli", &HEADER.replace("register(t0)", "register(t0, space1)"));
    assert_eq!(find(&mut client, "t0, space1"), ["a: t0, space1 in x.hlsli"]);
}
