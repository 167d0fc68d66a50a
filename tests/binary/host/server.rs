use serde_json::{Value, json};

use super::{FILL, LIT, PLAIN, VULKAN, changed, direct3d, vulkan};
use crate::support::{Client, position_of};

pub fn ask_at(client: &mut Client<'_>, method: &str, name: &str, text: &str, part: &str) -> Value {
    let at = position_of(text, part);
    let params = json!({ "position": at, "range": { "start": at, "end": at }, "context": { "diagnostics": [], "triggerKind": 1 } });
    client.ask(&format!("textDocument/{method}"), name, params)
}

/// Each fix but the comments, as its title and the text that it writes.
pub fn fixes(client: &mut Client<'_>, name: &str, text: &str, part: &str) -> Vec<String> {
    let actions = ask_at(client, "codeAction", name, text, part);
    let brief = |it: &Value| {
        let edit = &it["edit"];
        let edits = edit["changes"].as_object().and_then(|all| all.values().next());
        let written = &edits.unwrap_or(&edit["documentChanges"][0]["edits"])[0]["newText"];
        format!("{}: {}", it["title"].as_str().unwrap(), written.as_str().unwrap())
    };
    let all = actions.as_array().unwrap().iter().filter(|it| it["kind"] == "quickfix").map(brief);
    all.filter(|it| !it.starts_with("Allow")).collect()
}

#[test]
fn findings_show_in_both_files_and_follow_unsaved_edits_in_either() {
    let tree = direct3d(PLAIN, LIT);
    let mut client = Client::start(&tree);
    client.open_saved("lit.hlsl");
    client.open_as("cpp", "app.cpp", PLAIN);
    client.set_text("app.cpp", &changed(PLAIN, "SRV, 2", "SRV, 1"));
    client.expect(["app.cpp:10 rootsig-unbound"]);
    client.expect_repeated(["lit.hlsl:3 rootsig-unbound"]);

    // The version that follows has the finding at once, so that it does not blink.
    client.set_text("app.cpp", &format!("\n{}", changed(PLAIN, "SRV, 2", "SRV, 1")));
    assert_eq!(client.diagnostics("app.cpp")[0]["range"]["start"]["line"], 10);

    client.close("app.cpp");
    client.expect([]);
    client.expect_repeated([]);
    client.set_text("lit.hlsl", &changed(LIT, "b0", "b1"));
    client.expect(["app.cpp:13 rootsig-unbound"]);
    tree.write("app.cpp", changed(PLAIN, "View(0)", "View(1)"));
    client.expect([]);
}

#[test]
fn host_code_gets_a_lens_and_nothing_that_its_own_server_gives() {
    let tree = direct3d(PLAIN, LIT);
    let mut client = Client::start(&tree);
    client.wait_for_index(1);
    client.open_as("cpp", "app.cpp", PLAIN);
    let lenses = client.ask("textDocument/codeLens", "app.cpp", json!({}));
    assert_eq!(lenses[0]["command"]["title"], "Feeds lit.hlsl:shade");
    assert_eq!(lenses[0]["range"]["start"]["line"], 15);
    for method in ["hover", "completion", "definition", "documentSymbol", "codeAction"] {
        assert_eq!(ask_at(&mut client, method, "app.cpp", PLAIN, "textures("), Value::Null);
    }
    assert_eq!(client.ask("hlslBindings/isInput", "app.cpp", json!({})), true);
}

#[test]
fn hover_completion_and_the_map_know_the_root_signature() {
    let wider = changed(PLAIN, "SRV, 2", "SRV, 3");
    let tree = direct3d(&wider, LIT);
    let mut client = Client::start(&tree);
    client.wait_for_index(1);
    let text = format!("Texture2D more : register();\n{LIT}");
    client.open("lit.hlsl", &text);
    let hover = ask_at(&mut client, "hover", "lit.hlsl", &text, "normals");
    let hover = hover["contents"]["value"].as_str().unwrap();
    assert!(hover.contains("[`app.cpp:10`](<file://") && hover.contains("parameter 1"), "{hover}");
    let first = &ask_at(&mut client, "completion", "lit.hlsl", &text, ");")["items"][0];
    assert_eq!(first["label"], "t2");
    assert!(first["detail"].as_str().unwrap().contains("parameter 1"));
    assert!(client.map("lit.hlsl").to_string().contains("app.cpp"));
}

#[test]
fn fixes_widen_a_written_range_or_move_the_resource() {
    let moved = changed(LIT, "t1", "t2");
    let tree = direct3d(PLAIN, &moved);
    let mut client = Client::start(&tree);
    client.open_saved("lit.hlsl");
    client.open_as("cpp", "app.cpp", PLAIN);
    client.expect(["app.cpp:10 rootsig-unbound"]);
    assert_eq!(
        fixes(&mut client, "lit.hlsl", &moved, "t2"),
        ["Move to t1: t1", "Widen the host's range to cover t2 (edits `app.cpp`): 3"]
    );
    assert_eq!(
        fixes(&mut client, "app.cpp", PLAIN, "2, 0"),
        ["Widen the host's range to cover t2: 3"]
    );

    let named = changed(PLAIN, "SRV, 2", "SRV, Count");
    client.set_text("app.cpp", &named);
    client.diagnostics("app.cpp");
    assert_eq!(fixes(&mut client, "lit.hlsl", &moved, "t2"), ["Move to t1: t1"]);
}

#[test]
fn vulkan_has_fixes_hover_and_a_map() {
    let hidden = changed(VULKAN, "COMPUTE_BIT, 1, 4", "VERTEX_BIT, 1, 4");
    let moved = changed(FILL, "binding(0)", "binding(3)");
    let (tree, name) = (vulkan(&hidden, &moved), "shaders/fill.hlsl");
    let mut client = Client::start(&tree);
    client.open_saved(name);
    client.open_as("cpp", "app.cpp", &hidden);
    client.expect(["app.cpp:8 host-unbound", "app.cpp:9 host-stage-flags"]);
    assert_eq!(
        fixes(&mut client, "app.cpp", &hidden, "VK_SHADER_STAGE_VERTEX"),
        [
            "Add `VK_SHADER_STAGE_COMPUTE_BIT`: VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_COMPUTE_BIT"
        ]
    );
    assert_eq!(
        fixes(&mut client, name, &moved, "result;"),
        ["Move `result` to [[vk::binding(0, 0)]]: 0"]
    );
    let hover = ask_at(&mut client, "hover", name, &moved, "levels[4]").to_string();
    assert!(hover.contains("app.cpp:9") && hover.contains("SAMPLED_IMAGE"), "{hover}");
    assert!(client.map(name).to_string().contains("STORAGE_BUFFER"));
}
