//! Moving resources to another space, and closing gaps, through the server.

use serde_json::{Value, json};

use crate::support::{Client, NONE, Tree, position_of, shader};

/// The refactorings for the selection from the start of one part of a file to that of another.
fn offers(tree: &Tree, name: &str, (from, to): (&str, &str), trigger: u8) -> Vec<Value> {
    let (mut client, text) = (Client::start(tree), tree.read(name));
    client.open_saved(name);
    let range = json!({ "start": position_of(&text, from), "end": position_of(&text, to) });
    let context = json!({ "diagnostics": [], "only": ["refactor"], "triggerKind": trigger });
    let actions =
        client.ask("textDocument/codeAction", name, json!({ "range": range, "context": context }));
    actions.as_array().unwrap().clone()
}

fn titles(offers: &[Value]) -> Vec<&str> {
    offers.iter().map(|it| it["title"].as_str().unwrap()).collect()
}

/// Saves the edits of the first offer with this start of a title. No warning may come of it.
#[track_caller]
fn apply(tree: &Tree, name: &str, selection: (&str, &str), title: &str) {
    let offers = offers(tree, name, selection, 1);
    let chosen = titles(&offers).iter().position(|it| it.starts_with(title));
    let chosen = &offers[chosen.unwrap_or_else(|| panic!("{:#?}", titles(&offers)))];
    for (uri, edits) in chosen["edit"]["changes"].as_object().unwrap() {
        let mut text = tree.read(&tree.name(uri));
        let offset = |at: &Value| {
            let lines = text.split_inclusive('\n').take(at["line"].as_u64().unwrap() as usize);
            lines.map(str::len).sum::<usize>() + at["character"].as_u64().unwrap() as usize
        };
        let edits = edits.as_array().unwrap().iter();
        let mut edits = Vec::from_iter(edits.map(|it| {
            (offset(&it["range"]["start"]), offset(&it["range"]["end"]), &it["newText"])
        }));
        edits.sort_by_key(|(start, end, _)| (*start, *end));
        edits
            .iter()
            .rev()
            .for_each(|(start, end, new)| text.replace_range(start..end, new.as_str().unwrap()));
        tree.write(&tree.name(uri), text);
    }
    assert_eq!(tree.check("--hide-hints"), NONE);
}

fn signed(signature: &str, declarations: &str, used: &[&str]) -> String {
    let sum = Vec::from_iter(used.iter().map(|it| format!("{it}.Load(0)"))).join(" + ");
    format!(
        "{declarations}\n[RootSignature({signature})] float4 main() : SV_Target {{ return {sum}; }}\n"
    )
}

const THREE: &str =
    "Texture2D a : register(t0);\nTexture2D b : register(t2);\nTexture2D c : register(t5);";
const TABLE: &str =
    "\"DescriptorTable(SRV(t0, numDescriptors = 8, flags = DATA_VOLATILE), UAV(u0))\"";

#[test]
fn they_wait_to_be_asked_for_and_need_a_profile_with_spaces() {
    let tree = Tree::new(&[("a.hlsl", &shader("t3"))]);
    let expected = [
        "Move `b` to space1 (the host must follow)",
        "Close the gaps in t0..t3 (the host must follow)",
    ];
    assert_eq!(titles(&offers(&tree, "a.hlsl", ("b :", "b :"), 1)), expected);
    assert_eq!(titles(&offers(&tree, "a.hlsl", ("b :", "b :"), 2)), NONE);
    tree.write("hlsl-bindings.toml", "args = ['-T', 'ps_5_0']");
    assert_eq!(titles(&offers(&tree, "a.hlsl", ("b :", "b :"), 1)), expected[1..]);
}

#[test]
fn a_range_is_cut_around_what_moves() {
    let tree = Tree::new(&[("a.hlsl", &signed(TABLE, THREE, &["a", "b", "c"]))]);
    apply(&tree, "a.hlsl", ("b :", "b :"), "Move `b` to space1 and update the root signature");
    let table = "\"DescriptorTable(SRV(t0, numDescriptors = 2, flags = DATA_VOLATILE), SRV(t2, space = 1, flags = DATA_VOLATILE), SRV(t3, numDescriptors = 5, flags = DATA_VOLATILE), UAV(u0))\"";
    assert_eq!(
        tree.read("a.hlsl"),
        signed(table, &THREE.replace("t2", "t2, space1"), &["a", "b", "c"])
    );
}

#[test]
fn a_selection_moves_with_its_twins_in_other_files() {
    let (declarations, include) = (
        "Buffer<float4> a : register(t0);\nTexture2D b : register(t1);",
        "#include \"rs.hlsli\"\n",
    );
    let tree = Tree::new(&[
        (
            "rs.hlsli",
            "#define RS \"CBV(b0), \" \\\n  \"DescriptorTable(SRV(t0, numDescriptors = 2))\"\n",
        ),
        ("a.hlsl", &(include.to_owned() + &signed("RS", declarations, &["a", "b"]))),
        ("b.hlsl", &(include.to_owned() + &signed("RS", "Texture2D b : register(t1);", &["b"]))),
        ("apart.hlsl", &shader("t1")),
    ]);
    apply(
        &tree,
        "a.hlsl",
        ("Buffer", "[Root"),
        "Move 2 resources to space1 and update the root signature (edits `b.hlsl`, `rs.hlsli`)",
    );
    assert!(tree.read("rs.hlsli").contains("SRV(t0, space = 1, numDescriptors = 2)"));
    assert!(
        tree.read("b.hlsl").contains("register(t1, space1)")
            && tree.read("apart.hlsl") == shader("t1")
    );
}

#[test]
fn a_register_that_another_shader_needs_stays_in_the_table() {
    let user = |name| {
        format!(
            "#include \"rs.hlsli\"\n{}",
            signed("RS", &format!("Texture2D {name} : register(t2);"), &[name])
        )
    };
    let tree = Tree::new(&[
        ("rs.hlsli", &format!("#define RS {TABLE}")),
        ("a.hlsl", &user("a")),
        ("b.hlsl", &user("b")),
    ]);
    apply(
        &tree,
        "a.hlsl",
        ("a :", "a :"),
        "Move `a` to space1 and update the root signature (the old registers stay",
    );
    assert!(
        tree.read("rs.hlsli")
            .ends_with("UAV(u0), SRV(t2, space = 1, offset = 2, flags = DATA_VOLATILE))\"")
    );
}

#[test]
fn the_hosts_signature_follows_too() {
    let host = include_str!("host/plain.cpp");
    let lit = "cbuffer Frame : register(b0) { float4 tint; }\nfloat4 shade() : SV_Target { return tint; }";
    let tree = Tree::new(&[("app.cpp", host), ("lit.hlsl", lit)]);
    apply(
        &tree,
        "lit.hlsl",
        ("Frame", "Frame"),
        "Move `Frame` to space1 and update the root signature",
    );
    assert_eq!(tree.read("app.cpp"), host.replace("BufferView(0)", "BufferView(0, 1)"));
    apply(&tree, "lit.hlsl", ("Frame", "Frame"), "Move `Frame` to space2 and update");
    assert_eq!(tree.read("app.cpp"), host.replace("BufferView(0)", "BufferView(0, 2)"));
}

#[test]
fn vulkans_bindings_move_between_sets_and_close_up() {
    let text = |a: &str, b: &str| {
        shader("t1")
            .replace("Texture2D a", &format!("[[vk::binding({a})]] Texture2D a"))
            .replace("Texture2D b", &format!("[[vk::binding({b})]] Texture2D b"))
    };
    let tree =
        Tree::new(&[("a.hlsl", &text("1", "4, 0")), ("hlsl-bindings.toml", "args = ['-spirv']")]);
    apply(&tree, "a.hlsl", ("b :", "b :"), "Close the gaps in bindings 1..4 of set 0");
    apply(&tree, "a.hlsl", ("[[", "float4"), "Move 2 resources to set 1");
    assert_eq!(tree.read("a.hlsl"), text("1, 1", "2, 1"));
}

#[test]
fn closing_random_gaps_keeps_every_parameter_and_table_offset() {
    for seed in 0..std::env::var("GAP_PROJECTS").map_or(8, |it| it.parse().unwrap()) {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut declarations, mut next, mut starts) = (String::new(), random.u32(..2), vec![0]);
        for (index, name) in ["a", "b", "c"].into_iter().enumerate() {
            let length = random.u32(1..3);
            declarations += &format!("Texture2D {name}[{length}] : register(t{next});\n");
            next += length + random.u32(u32::from(index == 0)..3);
            starts.extend(random.bool().then_some(next));
        }
        starts.push(next + 2);
        let ranges = starts
            .windows(2)
            .map(|it| format!("SRV(t{}, numDescriptors = {})", it[0], it[1] - it[0]));
        let joint = [", ", "), DescriptorTable("][random.usize(..2)];
        let signature =
            format!("\"DescriptorTable({}, UAV(u0))\"", Vec::from_iter(ranges).join(joint));
        let tree =
            Tree::new(&[("a.hlsl", &signed(&signature, &declarations, &["a[0]", "b[0]", "c[0]"]))]);
        let entry = || {
            serde_json::from_str::<Value>(&tree.run("layout a.hlsl --format json").stdout).unwrap()
                ["entries"][0]
                .take()
        };
        let feeds =
            |entry: &Value| [0, 1, 2].map(|it| entry["bindings"][it]["root_parameter"].clone());
        let last_offset = |entry: &Value| {
            let table = entry["root_signature"]["parameters"].as_array().unwrap().last().unwrap();
            table["ranges"].as_array().unwrap().last().unwrap()["table_offset"].clone()
        };
        let before = entry();
        apply(&tree, "a.hlsl", ("b[", "b["), "Close the gaps");
        let after = entry();
        assert_eq!(
            (feeds(&after), last_offset(&after)),
            (feeds(&before), last_offset(&before)),
            "{seed}"
        );
        let number = |index: usize, key: &str| after["bindings"][index][key].as_u64().unwrap();
        assert!(
            (0..2).all(
                |it| number(it, "register") + number(it, "count") == number(it + 1, "register")
            ),
            "{seed}"
        );
    }
}
