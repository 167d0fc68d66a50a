//! Keeping documents in step with the editor, and publishing their diagnostics.

use serde_json::{Value, json};

use crate::support::{Client, FAULT, MAIN, NONE, Tree, header, includer, shader};

fn range(line: u32, start: u32, end: u32) -> Value {
    json!({ "start": { "line": line, "character": start }, "end": { "line": line, "character": end } })
}

#[test]
fn every_version_is_published_with_its_related_places() {
    let tree = Tree::new(&[("a.hlsl", &shader("t3"))]);
    let mut client = Client::start(&tree);
    client.open_saved("a.hlsl");
    assert_eq!(client.diagnostics("a.hlsl"), NONE);

    client.edit("a.hlsl", (1, 24), (1, 25), "0");
    let diagnostics = client.diagnostics("a.hlsl");
    let [overlap] = diagnostics.as_slice() else { panic!("{diagnostics:?}") };
    assert_eq!((&overlap["code"], &overlap["severity"]), (&json!("register-overlap"), &json!(1)));
    assert_eq!(overlap["range"], range(1, 23, 25));
    let related = &overlap["relatedInformation"][0]["location"];
    assert_eq!(
        (&related["uri"], &related["range"]["start"]["line"]),
        (&json!(tree.uri("a.hlsl")), &json!(0))
    );

    for changes_nothing in ["// note", ""] {
        client.edit("a.hlsl", (3, 0), (3, 0), changes_nothing);
        assert_eq!(client.diagnostics("a.hlsl"), diagnostics);
    }
    client.close("a.hlsl");
    client.expect([]);
}

#[test]
fn edits_beside_wide_characters_land_in_each_encoding() {
    let tree = Tree::new(&[]);
    for (encoding, width) in [("utf-8", 10), ("utf-16", 4), ("utf-32", 3)] {
        let capabilities = json!({ "general": { "positionEncodings": ["utf-7", encoding] } });
        let mut client = Client::start_with(&tree, json!({ "capabilities": capabilities }));
        assert_eq!(client.capabilities["positionEncoding"], encoding);
        client.open("a.hlsl", &shader("t3").replace("Texture2D b", "/*😀漢字*/Texture2D b"));
        let register = 27 + width;
        client.edit("a.hlsl", (1, register + 1), (1, register + 2), "0");
        assert_eq!(client.diagnostics("a.hlsl")[0]["range"], range(1, register, register + 2));
    }
}

#[test]
fn every_kind_of_line_end_counts_alike() {
    let tree = Tree::new(&[]);
    let mut client = Client::start(&tree);
    for (name, line_end) in [("cr.hlsl", "\r"), ("crlf.hlsl", "\r\n")] {
        client.open(name, &format!("// note\n{}", shader("t3")).replace('\n', line_end));
        client.edit(name, (2, 24), (2, 25), "0");
        assert_eq!(client.diagnostics(name)[0]["range"], range(2, 23, 25));
    }
}

#[test]
fn a_burst_of_edits_keeps_its_order() {
    let tree = Tree::new(&[]);
    let mut client = Client::start(&tree);
    client.open("a.hlsl", "");
    let (mut line, mut column) = (0, 0);
    for character in format!("{}{}", "// padding\n".repeat(50), shader("t0")).chars() {
        client.edit("a.hlsl", (line, column), (line, column), &character.to_string());
        (line, column) = if character == '\n' { (line + 1, 0) } else { (line, column + 1) };
    }
    client.diagnostics("a.hlsl");
    assert_eq!(client.briefs(), ["a.hlsl:52 register-overlap"]);
    let versions =
        client.received("textDocument/publishDiagnostics").map(|it| it["version"].as_u64());
    assert!(versions.is_sorted());
}

#[test]
fn changes_in_one_message_build_on_each_other() {
    let tree = Tree::new(&[]);
    let mut client = Client::start(&tree);
    client.open("a.hlsl", &shader("t3"));
    let changes = [(range(0, 0, 0), "\n"), (range(2, 24, 25), "0")];
    client.change("a.hlsl", &changes.map(|(range, text)| json!({ "range": range, "text": text })));
    client.expect(["a.hlsl:3 register-overlap"]);
}

#[test]
fn a_document_with_no_file_works_and_includes_from_the_workspace() {
    let tree = Tree::new(&[("a.hlsli", &header("t1"))]);
    let mut client = Client::start(&tree);
    client.open("untitled:Untitled-1", &includer("a.hlsli"));
    client.expect(["untitled:Untitled-1:2 register-overlap"]);
    client.close("untitled:Untitled-1");
    client.expect([]);
}

#[test]
fn a_server_with_no_workspace_checks_what_is_opened() {
    let tree = Tree::new(&[
        ("a.hlsl", &includer("a.hlsli")),
        ("a.hlsli", &header("t1")),
        ("b.hlsl", FAULT),
    ]);
    let mut client = Client::start_with(&tree, json!({ "rootUri": null }));
    client.open_saved("a.hlsl");
    client.expect(["a.hlsl:2 register-overlap"]);
    client.close("a.hlsl");
    client.expect([]);
}

#[test]
fn the_spelling_of_a_uri_is_echoed_and_names_the_same_file() {
    let tree = Tree::new(&[("a.hlsl", &includer("é x.hlsli")), ("é x.hlsli", &header("t0"))]);
    let spelled = tree.uri("é x.hlsli").replace("%C3%A9%20x", "%c3%a9%20%78");
    let mut client = Client::start(&tree);
    client.open(&spelled, &header("t1"));
    client.expect(["a.hlsl:2 register-overlap"]);
    assert_eq!(client.published["é x.hlsli"]["uri"], spelled);
    assert_eq!(
        client.published["a.hlsl"]["diagnostics"][0]["relatedInformation"][0]["location"]["uri"],
        spelled
    );
}

#[cfg(unix)]
#[test]
fn a_workspace_behind_a_link_is_spelled_through_it() {
    let tree = Tree::new(&[("real/a.hlsl", &shader("t0"))]);
    std::os::unix::fs::symlink("real", tree.path("link")).unwrap();
    let mut client = Client::start_with(&tree, json!({ "rootUri": tree.uri("link") }));
    client.expect(["link/a.hlsl:2 register-overlap"]);
    client.open("link/a.hlsl", &shader("t1"));
    client.expect([]);
}

#[test]
fn typing_a_declaration_raises_no_error_on_other_lines() {
    let tree = Tree::new(&[]);
    let mut client = Client::start(&tree);
    let signature = "[RootSignature(\"DescriptorTable(SRV(t0, numDescriptors = 2)), CBV(b0)\")]";
    for (name, typed) in [
        ("a.hlsl", "Texture2D<float4> c[4] : register(t10, space1);"),
        ("b.hlsl", "cbuffer Frame : register(b0) { float4 tint; };"),
        ("c.hlsl", signature),
    ] {
        client.open(name, &shader("t1").replace("float4 main", "\nfloat4 main"));
        for (column, character) in (0..).zip(typed.chars()) {
            client.edit(name, (2, column), (2, column), &character.to_string());
            let mut errors = client.diagnostics(name);
            errors.retain(|it| it["severity"] == 1 && it["range"]["start"]["line"] != 2);
            assert_eq!(errors, NONE, "after {}", &typed[..=column as usize]);
        }
    }
    client.set_text("c.hlsl", MAIN);
    client.expect([]);
}
