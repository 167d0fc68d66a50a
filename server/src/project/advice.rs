//! Works out from the findings what a shader's flags lack.
//!
//! Invariant: a folder is suggested only if the header is there, and no other is as near. A define's
//! value cannot be known, so it is only named.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use super::files::Reach;
use super::{Checked, Project, paths};
use crate::rules::{BUILD_EMPTY, Finding, SharedCause};
use crate::source::Location;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Lack {
    IncludeFolder(PathBuf),
    /// A virtual root, and the folder that it stands for.
    IncludeRoot(String, PathBuf),
    /// A header that no folder of the workspace is known to give.
    Header(String),
    Define(String),
    /// The condition that hides a whole shader.
    Condition(String),
    Shifts {
        stride: u32,
    },
}

impl Project {
    pub(crate) fn lack(&self, shader: &Path, finding: &Finding) -> Option<Lack> {
        if finding.rule == &BUILD_EMPTY {
            let mut places =
                finding.related.iter().map(|it| &it.location).chain([&finding.location]);
            let condition = places.find(|it| it.text().starts_with('#'))?;
            return Some(Lack::Condition(
                Vec::from_iter(condition.text().split_whitespace()).join(" "),
            ));
        }
        Some(match finding.cause.as_ref()? {
            SharedCause::Define(name) => Lack::Define(name.clone()),
            SharedCause::Shifts { stride } => Lack::Shifts { stride: *stride },
            SharedCause::Include(_) => self.way_to(shader, &finding.location),
        })
    }

    fn way_to(&self, shader: &Path, include: &Location) -> Lack {
        let name = include.text().trim_matches(['"', '<', '>']).replace('\\', "/");
        let parts = Vec::from_iter(name.split('/').filter(|part| !part.is_empty()));
        let is_plain = Path::new(&name)
            .components()
            .all(|it| matches!(it, Component::Normal(_) | Component::RootDir));
        let is_virtual = name.starts_with('/') || name.starts_with("Packages/");
        let dropped = if is_virtual { 1..parts.len() } else { 0..1 };
        let found = dropped.filter(|_| is_plain).find_map(|dropped| {
            let folder = self.folder_with(&PathBuf::from_iter(&parts[dropped..]), shader)?;
            let root = format!(
                "{}{}",
                if name.starts_with('/') { "/" } else { "" },
                parts[..dropped].join("/")
            );
            Some(if is_virtual {
                Lack::IncludeRoot(root, folder)
            } else {
                Lack::IncludeFolder(folder)
            })
        });
        found.unwrap_or(Lack::Header(name))
    }

    /// The folder that holds `tail` and is nearer to the shader than any other that does.
    fn folder_with(&self, tail: &Path, shader: &Path) -> Option<PathBuf> {
        let workspace = self.workspace_of(shader);
        let mut found = [Reach::Sources, Reach::Everything].into_iter().map(|reach| {
            BTreeSet::from_iter(
                workspace
                    .iter()
                    .flat_map(|it| self.disk.listing(it, reach).ending_in(tail).to_vec()),
            )
        });
        let mut by_nearness = BTreeMap::<_, Vec<_>>::new();
        for file in found.find(|files| !files.is_empty())? {
            let shared = file.iter().zip(shader).take_while(|(a, b)| a == b).count();
            by_nearness.entry(shared).or_default().push(file);
        }
        let [only] = &*by_nearness.pop_last()?.1 else { return None };
        only.ancestors().nth(tail.iter().count()).map(Path::to_owned)
    }
}

impl Checked {
    /// The `hlsl-bindings.toml` that applies.
    pub(crate) fn configuration_folder(&self) -> Option<&Path> {
        self.config.file_folder()
    }

    /// The flags from `shadertoolsconfig.json`, which an `hlsl-bindings.toml` in `folder` would set aside.
    pub(crate) fn inherited_flags(&self, folder: &Path) -> Vec<String> {
        let respell = |flag: &String| match flag.strip_prefix("-I") {
            Some(path) => {
                format!("-I{}", paths::relative(&paths::normalize(Path::new(path)), folder))
            }
            None => flag.clone(),
        };
        self.config.inherited().iter().map(respell).collect()
    }

    /// Likewise its virtual include roots.
    pub(crate) fn inherited_roots(&self) -> Vec<Lack> {
        let roots =
            self.config.include_map().iter().filter(|_| self.config.file_folder().is_none());
        roots
            .map(|it| Lack::IncludeRoot(it.prefix().to_owned(), paths::normalize(it.folder())))
            .collect()
    }
}
