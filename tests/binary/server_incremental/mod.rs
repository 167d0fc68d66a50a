//! Incremental equals fresh: after any history, the server shows what `check` finds in a copy of
//! the workspace that has the open buffers saved.

mod reach;
mod worlds;

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use serde_json::{Value, json};

use self::worlds::{Form, LIBRARY, PROGRAM, SHADERS, World};
use crate::support::{Client, Tree};

/// The environment variable `SEEDS` asks for more.
const SEEDS: u64 = 4;
const STEPS: usize = 60;

type Text = Vec<&'static str>;

struct History<'a> {
    world: &'a World,
    random: Rng,
    tree: &'a Tree,
    client: Client<'a>,
    saved: BTreeMap<&'static str, Text>,
    open: BTreeMap<&'static str, Text>,
    configuration: &'static str,
}

impl History<'_> {
    fn pick<T: Copy>(&mut self, all: &[T]) -> T {
        all[self.random.usize(..all.len())]
    }

    fn save(&mut self, name: &'static str, text: Text) {
        self.tree.write(name, text.concat());
        self.saved.insert(name, text);
    }

    fn rewrite(&mut self, name: &'static str, form: Form) {
        let text = match form {
            Form::Loose(lines) => {
                let lines = (0..self.random.usize(1..6)).map(|_| self.pick(lines));
                ["#pragma once\n"].into_iter().chain(lines).collect()
            }
            Form::Fixed(lines) => lines.iter().map(|it| self.pick(it)).collect(),
        };
        self.save(name, text);
    }

    fn edit(&mut self, name: &'static str, form: Form, mut text: Text) {
        let (start, end, new) = match form {
            Form::Loose(lines) => {
                let start = self.random.usize(1..=text.len());
                (start, text.len().min(start + self.random.usize(0..=1)), self.pick(lines))
            }
            Form::Fixed(lines) => {
                let line =
                    self.pick(&Vec::from_iter((0..lines.len()).filter(|it| lines[*it].len() > 1)));
                (line, line + 1, self.pick(lines[line]))
            }
        };
        self.client.edit(name, (start as u32, 0), (end as u32, 0), new);
        text.splice(start..end, [new]);
        self.open.insert(name, text);
    }

    fn act(&mut self) {
        let (name, form) = self.pick(self.world.files);
        let (saved, open) = (self.saved.get(name).cloned(), self.open.get(name).cloned());
        match (self.random.usize(..11), saved, open) {
            (0, ..) => {
                self.configuration = self.pick(self.world.configurations);
                self.tree.write("hlsl-bindings.toml", self.configuration);
            }
            (10, ..) => {
                let variant = self.random.choice(["one", "vulkan", "three"]);
                let includer = self.tree.uri(self.pick(self.world.files).0);
                self.client.select(name, json!({ "variant": variant, "includer": includer }));
                let document = json!({ "textDocument": { "uri": self.tree.uri(name) } });
                self.client.send_request("hlslBindings/bindingMap", document);
            }
            (1, ..) | (_, None, _) => self.rewrite(name, form),
            (2, _, None) => {
                self.saved.remove(name);
                self.tree.remove(name);
            }
            // Editors send no project files.
            _ if name.ends_with("proj") => self.rewrite(name, form),
            (_, Some(text), None) => {
                let language = if name.contains(".hlsl") { "hlsl" } else { "cpp" };
                self.client.open_as(language, name, &text.concat());
                self.open.insert(name, text);
            }
            (2 | 3, ..) => {
                self.client.close(name);
                self.open.remove(name);
            }
            (4, _, Some(text)) => self.save(name, text),
            (_, _, Some(text)) => self.edit(name, form, text),
        }
    }

    fn fresh(&self) -> Vec<String> {
        let copy = Tree::new(&[("hlsl-bindings.toml", self.configuration), ("empty.hlsl", "")]);
        self.saved
            .iter()
            .chain(&self.open)
            .for_each(|(name, text)| copy.write(name, text.concat()));
        // An excluded file is checked while it is open, as it is when it is named.
        let named = self.open.keys().copied().filter(|it| it.contains(".hlsl"));
        let named = Vec::from_iter(named).join(" ");
        let findings = copy.findings(&format!(". {named}"));
        let root = copy.path("").display().to_string();
        sorted(findings.iter().map(|it| {
            if let Some(cause) = shared_cause(it) {
                return cause;
            }
            let place = json!([it["line"], it["column"], it["end_line"], it["end_column"]]);
            describe(it["file"].as_str().unwrap(), &place, it["severity"].as_str().unwrap(), it)
                .replace(&root, "")
        }))
    }
}

fn shown(client: &Client<'_>, tree: &Tree) -> Vec<String> {
    let root = tree.path("").display().to_string();
    sorted(client.shown().map(|(name, it)| {
        if let Some(cause) = shared_cause(it) {
            return cause;
        }
        let ends = ["start", "end"].map(|end| &it["range"][end]);
        let numbers = ends.iter().flat_map(|end| [&end["line"], &end["character"]]);
        let place = Value::from_iter(numbers.map(|number| number.as_u64().unwrap() + 1));
        let severity =
            ["", "error", "warning", "", "hint"][it["severity"].as_u64().unwrap() as usize];
        describe(name, &place, severity, it).replace(&root, "")
    }))
}

/// A cause outside the shaders is told once, and again in each open file, so it counts as one line.
fn shared_cause(finding: &Value) -> Option<String> {
    let message = finding["message"].as_str().unwrap();
    let causes = ["if your build defines", "no class is shifted"];
    let cause = causes.into_iter().find(|cause| message.contains(cause));
    let is_include = finding["code"] == "source-include";
    cause.or(is_include.then_some("include")).map(|cause| format!("cause: {cause}"))
}

fn describe(file: &str, place: &Value, severity: &str, finding: &Value) -> String {
    format!(
        "{file} {place} {severity} {} {}",
        finding["code"],
        finding["message"].as_str().unwrap()
    )
}

fn sorted(lines: impl Iterator<Item = String>) -> Vec<String> {
    let mut lines = Vec::from_iter(lines);
    lines.sort();
    lines.dedup_by(|a, b| a == b && a.starts_with("cause"));
    lines
}

#[test]
fn the_server_agrees_with_a_fresh_check_as_shaders_change() {
    play(&SHADERS);
}

#[test]
fn the_server_agrees_with_a_fresh_check_as_a_whole_program_changes() {
    play(&PROGRAM);
}

#[test]
fn the_server_agrees_with_a_fresh_check_as_shared_functions_change() {
    play(&LIBRARY);
}

fn play(world: &World) {
    let seeds = std::env::var("SEEDS").map_or(SEEDS, |count| count.parse().unwrap());
    let (mut findings_seen, mut log) = (BTreeSet::new(), String::new());
    for seed in 0..seeds {
        let tree = Tree::new(&[("empty.hlsl", "")]);
        let mut server = tree.command(&["server"]);
        server.env("HLSL_BINDINGS_LOG", "hlsl_bindings=trace");
        let mut client = Client::spawn_command(&tree, server);
        client.initialize(
            json!({ "capabilities": { "general": { "positionEncodings": ["utf-32"] } } }),
        );
        client.wait_for_index(1);
        let mut history = History {
            world,
            random: Rng::with_seed(seed),
            tree: &tree,
            client,
            saved: BTreeMap::new(),
            open: BTreeMap::new(),
            configuration: "",
        };

        for step in 0..STEPS {
            // Several acts in a row also interrupt the work that the first ones caused.
            (0..history.random.usize(1..=3)).for_each(|_| history.act());
            history.client.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
            let fresh = history.fresh();
            let History { saved, open, configuration, .. } = &history;
            let what = format!(
                "{fresh:#?}\nseed {seed}, step {step}: {configuration}\n{saved:?}\n{open:?}"
            );
            history.client.wait_until(&what, |client| shown(client, &tree) == fresh);
            findings_seen.extend(history.client.shown().map(|(_, it)| it["code"].to_string()));
        }
        history.client.close_stdin();
        log += &history.client.wait_for_exit().1;
    }
    assert!(!log.contains("panicked"), "{log}");
    for rule in world.rules {
        assert!(findings_seen.contains(&format!("{rule:?}")), "no {rule} among {findings_seen:?}");
    }
    for cache in world.caches {
        assert!(
            log.contains(&format!("{cache} is_kept=true")),
            "the cache of {cache} was never hit"
        );
    }
}
