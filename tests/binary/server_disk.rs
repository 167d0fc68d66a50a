//! Changes on disk, of which this client never tells the server.

use std::fs::File;
use std::time::{Duration, UNIX_EPOCH};

use crate::support::{Client, MAIN, Tree, header, includer, shader};

#[test]
fn shaders_are_created_changed_renamed_and_deleted() {
    let tree = Tree::new(&[]);
    let mut client = Client::start(&tree);
    tree.write("new/deep/a.hlsl", shader("t0"));
    client.expect(["new/deep/a.hlsl:2 register-overlap"]);
    tree.write("new/deep/a.hlsl", shader("t1"));
    client.expect([]);
    tree.write("new/deep/a.hlsl", shader("t0"));
    tree.rename("new", "old");
    client.expect(["old/deep/a.hlsl:2 register-overlap"]);
    tree.remove("old/deep/a.hlsl");
    client.expect([]);
}

#[test]
fn a_header_appears_is_hidden_and_goes() {
    let tree = Tree::new(&[("src/a.hlsl", &format!("#include \"x.h\"\n{MAIN}"))]);
    let mut client = Client::start(&tree);
    client.open_saved("src/a.hlsl");
    client.expect(["src/a.hlsl:1 source-include"]);
    tree.write("lib/x.h", "");
    client.expect([]);
    tree.write("src/X.H", "#error nearer\n");
    client.expect(["src/X.H:1 source-preprocessor"]);
    tree.remove("lib/x.h");
    tree.remove("src/X.H");
    client.expect(["src/a.hlsl:1 source-include"]);
}

#[test]
fn a_long_search_path_is_watched() {
    let folders = Vec::from_iter((0..50).map(|number| format!("-I../sdk/{number}")));
    let tree = Tree::new(&[
        ("game/hlsl-bindings.toml", &format!("args = {folders:?}")),
        ("game/a.hlsl", &format!("#include <lib/x.h>\n{MAIN}")),
        ("sdk/9/other.h", ""),
    ]);
    let mut client = Client::start_with(&tree, serde_json::json!({ "rootUri": tree.uri("game") }));
    client.expect(["game/a.hlsl:1 source-include"]);
    for folder in ["sdk/40", "sdk/9"] {
        tree.write(&format!("{folder}/lib/x.h"), "#error here\n");
        client.expect([&*format!("{folder}/lib/x.h:1 source-preprocessor")]);
    }
    client.open("sdk/2/lib/x.h", "#error unsaved\n");
    client.expect(["sdk/2/lib/x.h:1 source-preprocessor"]);
}

#[test]
fn an_include_folder_outside_the_workspace_is_watched() {
    let tree = Tree::new(&[
        ("game/hlsl-bindings.toml", "args = ['-I../sdk/include']"),
        ("game/a.hlsl", &format!("#include <x.h>\n{MAIN}")),
    ]);
    let mut client = Client::start_with(&tree, serde_json::json!({ "rootUri": tree.uri("game") }));
    client.expect(["game/a.hlsl:1 source-include"]);
    tree.write("sdk/include/x.h", "");
    client.expect([]);
}

#[test]
fn a_branch_switch_changes_many_files_at_once() {
    let tree = Tree::new(&[("x.hlsli", &header("t0")), ("gone.hlsl", &shader("t0"))]);
    tree.write("kept.hlsl", includer("x.hlsli"));
    let mut client = Client::start(&tree);
    client.expect(["gone.hlsl:2 register-overlap"]);
    tree.remove("gone.hlsl");
    tree.remove("x.hlsli");
    tree.write("inc/x.hlsli", header("SLOT"));
    tree.write("added.hlsl", shader("t0"));
    tree.write("hlsl-bindings.toml", "args = ['-Iinc', '-DSLOT=t1']");
    client.expect(["added.hlsl:2 register-overlap", "kept.hlsl:2 register-overlap"]);
}

#[test]
fn an_open_buffer_outranks_the_disk_until_it_is_closed() {
    let tree = Tree::new(&[("a.hlsl", &shader("t1"))]);
    let mut client = Client::start(&tree);
    client.open_saved("a.hlsl");
    client.diagnostics("a.hlsl");
    tree.write("a.hlsl", shader("t0"));
    tree.write("b.hlsl", shader("t0"));
    client.expect(["b.hlsl:2 register-overlap"]);
    client.close("a.hlsl");
    client.expect(["a.hlsl:2 register-overlap", "b.hlsl:2 register-overlap"]);
}

#[test]
fn gitignore_is_followed() {
    let tree = Tree::new(&[
        (".gitignore", "a.hlsl"),
        ("a.hlsl", &shader("t0")),
        ("b.hlsl", &shader("t0")),
    ]);
    let mut client = Client::start(&tree);
    client.expect(["b.hlsl:2 register-overlap"]);
    tree.write(".gitignore", "b.hlsl");
    client.expect(["a.hlsl:2 register-overlap"]);
}

#[test]
fn a_header_that_was_last_read_from_its_buffer_is_still_watched() {
    let tree = Tree::new(&[("a.hlsl", &includer("x.h")), ("x.h", &header("t0"))]);
    tree.write("b.hlsl", shader("t1"));
    let mut client = Client::start(&tree);
    client.open("x.h", &header("t1"));
    client.expect(["a.hlsl:2 register-overlap"]);
    // Each change to `b.hlsl` shows that a sweep has run.
    tree.write("x.h", header("t1"));
    tree.write("b.hlsl", shader("t0"));
    client.expect(["a.hlsl:2 register-overlap", "b.hlsl:2 register-overlap"]);
    client.close("x.h");
    tree.write("b.hlsl", shader("t1"));
    client.expect(["a.hlsl:2 register-overlap"]);
    tree.write("x.h", header("t0"));
    client.expect([]);
}

#[test]
fn a_replacement_with_the_same_time_and_length_is_read() {
    let tree = Tree::new(&[]);
    let unpack = |register| {
        tree.write("unpacked", shader(register));
        let file = File::options().write(true).open(tree.path("unpacked")).unwrap();
        file.set_modified(UNIX_EPOCH + Duration::from_secs(1 << 30)).unwrap();
        drop(file);
        tree.rename("unpacked", "a.hlsl");
    };
    unpack("t0");
    let mut client = Client::start(&tree);
    client.expect(["a.hlsl:2 register-overlap"]);
    unpack("t1");
    client.expect([]);
}
