//! The index of the workspace, its folders, and diagnostics that are pulled.

use serde_json::{Value, json};

use crate::support::{Client, NONE, Tree, header, includer, shader};

fn start_pulling(tree: &Tree) -> Client<'_> {
    let capabilities = json!({
        "textDocument": { "diagnostic": {} },
        "workspace": { "diagnostics": { "refreshSupport": true } },
    });
    Client::start_with(tree, json!({ "capabilities": capabilities }))
}

#[test]
fn unopened_shaders_are_reported_by_the_time_progress_ends() {
    let tree = Tree::new(&[
        ("a.hlsl", &shader("t0")),
        ("b/c.fx", &shader("t0")),
        ("d.hlsl", &shader("t1")),
    ]);
    let client = Client::start(&tree);
    assert_eq!(client.briefs(), ["a.hlsl:2 register-overlap", "b/c.fx:2 register-overlap"]);
    assert_eq!(client.published["a.hlsl"].get("version"), None);
    let token = &client.received("window/workDoneProgress/create").next().unwrap()["token"];
    let begin = client.received("$/progress").next().unwrap();
    assert_eq!((&begin["token"], &begin["value"]["kind"]), (token, &json!("begin")));
}

#[test]
fn an_open_file_does_not_wait_for_the_index() {
    let tree = Tree::new(&[]);
    let padding: String = (0..100).map(|index| format!("static float f{index};\n")).collect();
    (0..300).for_each(|index| tree.write(&format!("a{index}.hlsl"), shader("t0") + &padding));
    tree.write("z.hlsl", shader("t0"));
    let mut client = Client::spawn(&tree);
    client.initialize(json!({}));
    client.open_saved("z.hlsl");
    assert_eq!(client.diagnostics("z.hlsl").len(), 1);
    assert!(client.published.len() < 301, "the last file by name came last");
    client.wait_for_index(1);
    assert_eq!(client.briefs().len(), 301);
}

#[test]
fn folders_come_and_go_and_share_their_headers() {
    let tree = Tree::new(&[
        ("game/a.hlsl", &includer("x.hlsli")),
        ("engine/x.hlsli", &header("t1")),
        ("tools/b.hlsl", &shader("t0")),
    ]);
    let folder = |name| json!({ "name": name, "uri": tree.uri(name) });
    let mut client = Client::start_with(
        &tree,
        json!({ "workspaceFolders": [folder("game"), folder("engine")] }),
    );
    client.expect(["game/a.hlsl:2 register-overlap"]);
    let event = json!({ "added": [folder("tools")], "removed": [folder("game")] });
    client.notify("workspace/didChangeWorkspaceFolders", json!({ "event": event }));
    client.expect(["tools/b.hlsl:2 register-overlap"]);
}

#[test]
fn a_client_that_pulls_is_never_pushed_to() {
    let tree = Tree::new(&[("a.hlsl", &includer("x.hlsli")), ("x.hlsli", &header("t0"))]);
    let mut client = start_pulling(&tree);
    assert_eq!(client.capabilities["diagnosticProvider"]["workspaceDiagnostics"], true);
    client.open_saved("a.hlsl");
    let clean = client.ask("textDocument/diagnostic", "a.hlsl", json!({}));
    assert_eq!(clean["items"], json!([]));
    let since = json!({ "previousResultId": clean["resultId"] });
    assert_eq!(client.ask("textDocument/diagnostic", "a.hlsl", since.clone())["kind"], "unchanged");

    client.log.clear();
    client.open("x.hlsli", &header("t1"));
    client
        .wait_until("a refresh", |it| it.received("workspace/diagnostic/refresh").next().is_some());
    assert_eq!(
        client.ask("textDocument/diagnostic", "a.hlsl", since)["items"][0]["code"],
        "register-overlap"
    );
    client.set_text("a.hlsl", &shader("t1"));
    assert_eq!(client.ask("textDocument/diagnostic", "a.hlsl", json!({}))["items"], json!([]));
    assert_eq!(Vec::from_iter(client.published.keys()), NONE);
}

#[test]
fn unopened_shaders_are_pulled_with_the_workspace() {
    let tree = Tree::new(&[("a.hlsl", &shader("t0"))]);
    let mut client = start_pulling(&tree);
    let pull = |client: &mut Client<'_>, known: &Value| {
        client.request("workspace/diagnostic", json!({ "previousResultIds": known }))["items"][0]
            .take()
    };
    let first = pull(&mut client, &json!([]));
    assert_eq!(
        (&first["uri"], &first["items"][0]["code"]),
        (&json!(tree.uri("a.hlsl")), &json!("register-overlap"))
    );
    let known = json!([{ "uri": first["uri"], "value": first["resultId"] }]);
    assert_eq!(pull(&mut client, &known)["kind"], "unchanged");

    client.log.clear();
    tree.remove("a.hlsl");
    client
        .wait_until("a refresh", |it| it.received("workspace/diagnostic/refresh").next().is_some());
    assert_eq!(pull(&mut client, &known)["items"], json!([]));
}

#[test]
fn a_client_that_cannot_be_told_to_pull_again_is_pushed_to() {
    let tree = Tree::new(&[("a.hlsl", &shader("t0"))]);
    let client = Client::start_with(
        &tree,
        json!({ "capabilities": { "textDocument": { "diagnostic": {} } } }),
    );
    assert_eq!(client.capabilities.get("diagnosticProvider"), None);
    assert_eq!(client.briefs(), ["a.hlsl:2 register-overlap"]);
}
