//! The lines of configuration that `init` has worked out so far, and their text.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::Value;

use crate::cli::report::{printable, printable_json};
use crate::cli::table::listed;
use crate::project::paths;

/// Paths are as seen from the configuration's folder.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Proposal {
    /// For every shader, the flags that it is to get. Each flag comes with its values.
    pub(super) flags: BTreeMap<String, Vec<Vec<String>>>,
    pub(super) include_map: BTreeMap<String, String>,
    /// How far apart Vulkan's shifts are. Stages that run together need the same.
    pub(super) stride: Option<u32>,
}

/// What only the user can settle, with the shaders that it is about.
pub(super) type Questions = BTreeMap<String, BTreeSet<String>>;

impl Proposal {
    pub(super) fn add(&mut self, shader: &str, flag: Vec<String>) {
        let flags = self.flags.entry(shader.to_owned()).or_default();
        flags.extend((!flags.contains(&flag)).then_some(flag));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.include_map.is_empty() && self.flags.values().all(Vec::is_empty)
    }

    /// With each include folder given to all shaders in the folder around those that need it, which
    /// takes fewer lines to say.
    pub(super) fn spread(&self) -> Self {
        let mut scopes = Vec::<(&Vec<String>, &str)>::new();
        for (shader, flags) in &self.flags {
            for flag in flags.iter().filter(|flag| flag.first().is_some_and(|it| it == "-I")) {
                match scopes.iter_mut().find(|(known, _)| *known == flag) {
                    Some((_, scope)) => {
                        *scope = folders_of(scope)
                            .filter(|it| shader.starts_with(it))
                            .last()
                            .unwrap_or("");
                    }
                    None => scopes.push((flag, folders_of(shader).last().unwrap_or(""))),
                }
            }
        }
        let mut spread = self.clone();
        for (shader, flags) in &mut spread.flags {
            flags.retain(|flag| scopes.iter().all(|(known, _)| *known != flag));
            let own = scopes.iter().filter(|(_, scope)| shader.starts_with(scope));
            flags.extend(own.map(|(flag, _)| (*flag).clone()));
        }
        spread
    }

    /// Blocks alone, which can follow any other text. `is_whole` says that `flags` has every shader
    /// that the file applies to, so that a glob may stand for them.
    pub(super) fn blocks(&self, is_whole: bool) -> String {
        let mut groups = BTreeMap::<_, BTreeSet<&str>>::new();
        for (shader, flags) in self.flags.iter().filter(|(_, flags)| !flags.is_empty()) {
            groups.entry(flags.concat()).or_default().insert(shader);
        }
        let block = |(arguments, shaders): (Vec<String>, BTreeSet<&str>)| {
            let globs = shaders
                .iter()
                .map(|it| if is_whole { self.widest(it, &shaders) } else { glob(it) });
            format!(
                "[[shader]]\nfiles = {}\nargs = {}\n\n",
                list(BTreeSet::from_iter(globs)),
                list(arguments)
            )
        };
        groups.into_iter().map(block).collect()
    }

    /// A glob for the highest folder around a shader in which all shaders are of its group.
    fn widest(&self, shader: &str, group: &BTreeSet<&str>) -> String {
        let is_of_group = |folder: &&str| {
            let later = self.flags.range(folder.to_string()..).map(|(it, _)| it.as_str());
            later.take_while(|it| it.starts_with(*folder)).all(|it| group.contains(it))
        };
        match folders_of(shader).find(is_of_group) {
            Some("") => "**".to_owned(),
            Some(folder) => glob(folder) + "**",
            None => glob(shader),
        }
    }

    pub(super) fn include_map(&self) -> String {
        let rows = self
            .include_map
            .iter()
            .map(|(root, folder)| format!("{} = {}\n", string(root), string(folder)));
        if self.include_map.is_empty() {
            String::new()
        } else {
            format!("[include-map]\n{}\n", String::from_iter(rows))
        }
    }
}

pub(super) fn comments(questions: &Questions) -> String {
    let line = |(question, shaders): (&String, &BTreeSet<String>)| {
        printable(&format!("# {question} (for {})", listed(shaders.iter().cloned()))) + "\n"
    };
    questions.iter().map(line).collect()
}

pub(super) fn from_folder(path: &Path, folder: &Path) -> String {
    Some(paths::relative(path, folder))
        .filter(|it| !it.is_empty())
        .unwrap_or_else(|| ".".to_owned())
}

/// From the top down, each with its last slash.
fn folders_of(path: &str) -> impl Iterator<Item = &str> {
    [""].into_iter().chain(path.match_indices('/').map(|(at, _)| &path[..=at]))
}

/// Matches this very path, and not its name in other folders.
fn glob(path: &str) -> String {
    let anchor = if path.contains('/') && !path.starts_with('!') { "" } else { "/" };
    format!("{anchor}{}", globset::escape(path))
}

/// A string of JSON is one of TOML too.
fn string(text: &str) -> String {
    printable_json(&Value::from(text).to_string())
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    const WIDTH: usize = 90;
    let items = Vec::from_iter(items.into_iter().map(|it| string(&it)));
    let line = format!("[{}]", items.join(", "));
    if line.len() <= WIDTH { line } else { format!("[\n  {},\n]", items.join(",\n  ")) }
}
