//! Applies every action that the server offers in generated projects, and has the command line say
//! what became of them.

use std::collections::BTreeMap;
use std::thread;

use serde_json::{Value, json};

use super::projects::{Files, SHADERS, generate};
use crate::support::{Client, Tree};

/// `FIX_PROJECTS` asks for more of them.
fn project_count() -> u64 {
    std::env::var("FIX_PROJECTS").map_or(24, |count| count.parse().unwrap())
}

/// What the command line says of a project.
struct Report {
    findings: Vec<Value>,
    /// Each entry point of each shader and variant.
    entries: Vec<Value>,
}

fn tree_of(files: &Files) -> Tree {
    Tree::new(&Vec::from_iter(files.iter().map(|(name, text)| (&**name, &**text))))
}

fn report(tree: &Tree) -> Report {
    let entries = SHADERS.into_iter().flat_map(|shader| {
        let layout = tree.run(&format!("layout {shader} --format json")).stdout;
        serde_json::from_str::<Value>(&layout).unwrap()["entries"].as_array().unwrap().clone()
    });
    let mut findings = tree.findings(".");
    // A move may leave a parameter to no resource.
    findings.retain(|finding| finding["code"] != "rootsig-unused");
    Report { findings, entries: entries.collect() }
}

/// The distinct actions on any line that declares something, suppression aside.
fn offered(tree: &Tree, files: &Files) -> Vec<Value> {
    let (mut client, mut actions) = (Client::start(tree), BTreeMap::new());
    for (name, text) in files.iter().filter(|(name, _)| name.contains(".hlsl")) {
        client.open(name, text);
        let lines = text.lines().enumerate();
        for (line, _) in
            lines.filter(|(_, text)| !text.starts_with([' ', '}']) && !text.starts_with("#e"))
        {
            let range = json!({ "start": { "line": line, "character": 0 }, "end": { "line": line, "character": 999 } });
            let params =
                json!({ "range": range, "context": { "diagnostics": [], "triggerKind": 2 } });
            let answer = client.ask("textDocument/codeAction", name, params);
            let answer = answer.as_array().into_iter().flatten();
            for action in answer.filter(|it| !it["title"].as_str().unwrap().starts_with("Allow")) {
                actions.insert(action["edit"].to_string(), action.clone());
            }
        }
    }
    actions.into_values().collect()
}

fn apply(tree: &Tree, files: &Files, action: &Value) -> Files {
    let mut files = files.clone();
    for (uri, edits) in action["edit"]["changes"].as_object().unwrap() {
        let text = files.get_mut(&tree.name(uri)).unwrap();
        let offset = |position: &Value| {
            let above =
                text.split_inclusive('\n').take(position["line"].as_u64().unwrap() as usize);
            above.map(str::len).sum::<usize>() + position["character"].as_u64().unwrap() as usize
        };
        let mut edits = Vec::from_iter(edits.as_array().unwrap().iter().map(|edit| {
            let range = offset(&edit["range"]["start"])..offset(&edit["range"]["end"]);
            (range, edit["newText"].as_str().unwrap())
        }));
        edits.sort_by_key(|(range, _)| range.start);
        edits.into_iter().rev().for_each(|(range, new)| text.replace_range(range, new));
    }
    files
}

/// A finding's rule and the first resource that it names.
fn subject(finding: &Value) -> (String, String) {
    let mut names = finding["message"].as_str().unwrap().split('`').skip(1).step_by(2);
    let is_resource = |name: &&str| ["fog", "a0", "a1", "b0", "b1"].contains(name);
    (finding["code"].to_string(), names.find(is_resource).unwrap_or_default().to_owned())
}

fn assert_harmless(before: &Report, after: &Report, action: &Value, context: &str) {
    let title = action["title"].as_str().unwrap();
    let mended = action["diagnostics"].get(0).map(subject);
    for finding in &after.findings {
        let was_there = before.findings.iter().any(|old| {
            subject(old) == subject(finding)
                && (old["severity"] == "error" || finding["severity"] != "error")
        });
        assert!(was_there, "{finding} is new{context}");
        // Another shader may have a finding of its own about the same resource.
        let is_same_pair = |shown: &Value| {
            let pair =
                |it: &Value| it["message"].as_str().unwrap().split(',').next().map(str::to_owned);
            !finding["code"].as_str().unwrap().starts_with("register-")
                || pair(shown) == pair(finding)
        };
        let stays = mended == Some(subject(finding)) && is_same_pair(&action["diagnostics"][0]);
        assert!(!stays, "{finding} stays{context}");
    }

    assert_eq!(before.entries.len(), after.entries.len(), "{context}");
    let mut moved = Vec::new();
    for (old, new) in before.entries.iter().zip(&after.entries) {
        let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
        let parameters = |entry: &Value| list(&entry["root_signature"]["parameters"]);
        for (index, parameter) in parameters(old).iter().enumerate() {
            let starts = |parameter: &Value| {
                let ranges = list(&parameter["ranges"]).into_iter();
                Vec::from_iter(ranges.map(|it| {
                    json!([
                        it["class"],
                        it["space"],
                        it["register"],
                        it["table_offset"].as_u64().unwrap_or(0)
                    ])
                }))
            };
            assert_eq!(
                starts(parameter),
                starts(&parameters(new)[index]),
                "parameter {index}{context}"
            );
        }
        for (was, is) in list(&old["bindings"]).iter().zip(list(&new["bindings"])) {
            let name = was["name"].as_str().unwrap();
            let is_told = title.contains(&format!("implicit register of `{name}`"));
            if (&was["register"], &was["space"]) != (&is["register"], &is["space"])
                && was["used"] == true
                && !is_told
                && !moved.iter().any(|it| it == name)
            {
                moved.push(name.to_owned());
            }
        }
    }
    let may_move = ["Move", "Change"].iter().any(|verb| title.starts_with(verb))
        || title.starts_with("Pin") && mended.is_some();
    assert!(moved.len() <= usize::from(may_move), "{moved:?} moved{context}");
}

/// Returns the errors, those with a fix, and the refactorings.
fn try_project(seed: u64) -> [usize; 3] {
    let files = generate(seed);
    let tree = tree_of(&files);
    let (before, actions) = (report(&tree), offered(&tree, &files));
    for action in &actions {
        let edited = apply(&tree, &files, action);
        let context = format!("\nseed {seed}, {}\n{files:#?}\n{edited:#?}", action["title"]);
        assert_harmless(&before, &report(&tree_of(&edited)), action, &context);
        for uri in action["edit"]["changes"].as_object().unwrap().keys() {
            assert!(edited[&tree.name(uri)] != files[&tree.name(uri)], "{context}");
        }
    }
    let errors = Vec::from_iter(before.findings.iter().filter(|it| it["severity"] == "error"));
    let has_fix = |error: &&&Value| {
        actions
            .iter()
            .any(|action| action["diagnostics"].get(0).map(subject) == Some(subject(error)))
    };
    let refactorings = actions.iter().filter(|action| action["kind"] != "quickfix");
    [errors.len(), errors.iter().filter(has_fix).count(), refactorings.count()]
}

#[test]
fn no_offered_action_does_harm_and_most_errors_have_one() {
    let counts = thread::scope(|scope| {
        let part = |part| {
            scope.spawn(move || Vec::from_iter((part..project_count()).step_by(4).map(try_project)))
        };
        let threads = Vec::from_iter((0..4).map(part));
        Vec::from_iter(threads.into_iter().flat_map(|thread| thread.join().unwrap()))
    });
    let [errors, fixed, refactorings] =
        [0, 1, 2].map(|at| counts.iter().map(|it| it[at]).sum::<usize>());
    assert!(
        errors >= 30 && fixed * 10 >= errors * 9 && refactorings >= 5,
        "{fixed} of {errors} errors have a fix; {refactorings} refactorings"
    );
}
