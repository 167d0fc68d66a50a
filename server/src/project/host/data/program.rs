//! Finds the C++ of the program that a shader is part of, and the other way round.
//!
//! One workspace may hold many programs whose structs have the same names. So a shader's C++ is that
//! which names it, with its headers. Only if none does is it the C++ of the nearest folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::shelf::{HostFile, Library};
use crate::host::{HostFileKind, best, shared_head, stem_of};
use crate::project::paths;

/// A folder with more C++ than this is too large to stand for one program.
const MAX_NEIGHBORS: usize = 64;
const MAX_FILES: usize = 1000;
const MAX_INCLUDERS: usize = 16;
/// How many headers may lie between a header and the source that includes it.
const MAX_DISTANCE: usize = 4;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Users {
    pub(super) files: Vec<PathBuf>,
    /// They name the shader, and are not only near it.
    pub(super) are_linked: bool,
}

pub(super) struct HostProgram {
    pub(super) users: Users,
    /// The users first, and then all that they include.
    pub(super) files: Vec<Arc<HostFile>>,
}

impl HostProgram {
    pub(super) fn own_files(&self) -> impl Iterator<Item = &HostFile> {
        self.files.iter().map(|it| &**it).filter(|it| self.is_own(it.file.path()))
    }

    /// Whether the file is a user, or the header of one.
    pub(super) fn is_own(&self, file: &Path) -> bool {
        self.users.files.iter().any(|it| it.file_stem() == file.file_stem())
    }
}

impl Library<'_> {
    /// The files that have a name, as far as the index or an open buffer may know it.
    pub(super) fn naming(&self, name: &str) -> BTreeSet<&Path> {
        let open = self.project.buffers().map(|it| it.path());
        let open = open.filter(|it| self.code.scan.index.keys_of(it).is_some());
        self.code.scan.index.naming(name).map(PathBuf::as_path).chain(open).collect()
    }

    pub(super) fn users(&self, shader: &Path) -> Users {
        let names_it = |path: &&Path| self.file(path).is_some_and(|it| it.shaders.contains(shader));
        let candidates = self.naming(&stem_of(&paths::folded_name(shader)));
        let files = BTreeSet::from_iter(candidates.into_iter().filter(names_it));
        let pipelines = self.code.by_shader.get(shader).into_iter().flatten();
        let origins = pipelines.map(|index| self.code.pipelines[*index].origin.as_path());
        // Which pipelines were read depends on what was asked for, so they count only as a last resort.
        let files = if files.is_empty() {
            origins.filter(|it| HostFileKind::of(it).is_some()).collect()
        } else {
            files
        };
        if !files.is_empty() {
            return Users {
                files: files.into_iter().map(Path::to_owned).collect(),
                are_linked: true,
            };
        }
        let mut files =
            Vec::from_iter(self.code.scan.index.around(shader).take(MAX_NEIGHBORS + 1).cloned());
        if files.len() > MAX_NEIGHBORS {
            files.clear();
        }
        files.retain(|it| self.serves_no_shader(it));
        Users { files, are_linked: false }
    }

    /// Whether neither the file nor the source that is named after it names a shader.
    pub(super) fn serves_no_shader(&self, file: &Path) -> bool {
        let namesakes = self.code.scan.tree.namesakes(&paths::folded_name(file)).iter();
        let mut near =
            namesakes.filter(|it| it.parent() == file.parent() && HostFileKind::of(it).is_some());
        near.all(|it| self.file(it).is_none_or(|it| it.shaders.is_empty()))
    }

    pub(super) fn program(&self, users: Users) -> HostProgram {
        let mut seen = FxHashSet::from_iter(users.files.iter().cloned());
        let mut files = Vec::from_iter(users.files.iter().filter_map(|it| self.file(it)));
        let mut next = 0;
        while let Some(file) = files.get(next).filter(|_| files.len() < MAX_FILES).cloned() {
            let new = file.includes.iter().filter(|it| seen.insert((*it).clone()));
            files.extend(new.filter_map(|it| self.file(it)));
            next += 1;
        }
        HostProgram { users, files }
    }

    /// The nearest files that include a header themselves.
    pub(super) fn includers(&self, header: &Path) -> Vec<Arc<HostFile>> {
        let mut candidates = Vec::from_iter(self.naming(&stem_of(&paths::folded_name(header))));
        candidates.sort_by_key(|it| {
            (std::cmp::Reverse(shared_head(it, header)), it.file_stem() != header.file_stem())
        });
        let files = candidates.into_iter().take(MAX_FILES).filter_map(|it| self.file(it));
        files.filter(|it| it.includes.iter().any(|it| it == header)).take(MAX_INCLUDERS).collect()
    }

    /// The sources that include a header through as few others as any.
    pub(super) fn sources_around(&self, header: &Path) -> Vec<Arc<HostFile>> {
        let mut ring = self.includers(header);
        for _ in 0..MAX_DISTANCE {
            if ring.iter().any(|it| it.is_source()) {
                break;
            }
            ring = ring
                .iter()
                .flat_map(|it| self.includers(it.file.path()))
                .take(MAX_INCLUDERS)
                .collect();
        }
        ring.retain(|it| it.is_source());
        ring
    }

    /// The files outside a program that may define one of its structs by this name: those in its
    /// folders, or else the nearest that belong to no other shader.
    pub(super) fn definers(
        &self,
        name: &str,
        program: &HostProgram,
        shader: &Path,
    ) -> Vec<Arc<HostFile>> {
        let users = &program.users;
        let is_outside = |path: &&Path| program.files.iter().all(|it| it.file.path() != *path);
        let is_beside = |path: &Path| {
            users.files.iter().filter_map(|it| it.parent()).any(|it| path.starts_with(it))
        };
        let near = self.naming(name).into_iter().filter(|it| !users.are_linked || is_beside(it));
        let near = best(near, |it| shared_head(it, shader)).into_iter().take(MAX_NEIGHBORS);
        near.filter(is_outside)
            .filter(|it| self.serves_no_shader(it))
            .filter_map(|it| self.file(it))
            .collect()
    }

    /// The shaders whose buffers the structs of a file may fill.
    pub(super) fn shaders_of(
        &self,
        file: &Path,
        roots: &dyn Fn() -> Vec<PathBuf>,
    ) -> BTreeSet<PathBuf> {
        let Some(own) = self.file(file) else { return BTreeSet::new() };
        let (mut ring, mut seen, mut shaders) =
            (vec![Arc::clone(&own)], FxHashSet::default(), BTreeSet::new());
        for _ in 0..=if own.structs().is_empty() { 0 } else { MAX_DISTANCE } {
            ring.retain(|it| seen.insert(it.file.path().to_owned()));
            shaders.extend(ring.iter().flat_map(|it| &it.shaders).cloned());
            ring = ring
                .iter()
                .filter(|it| !it.is_source())
                .flat_map(|it| self.includers(it.file.path()))
                .collect();
        }
        let is_near = |shader: &PathBuf| {
            let users = self.users(shader);
            !users.are_linked && users.files.iter().any(|it| it == file)
        };
        let defines = |shader: &PathBuf| {
            let mut names =
                own.structs().iter().map(|it| &it.sketch.name).filter(|it| !it.is_empty());
            self.project.read(shader).is_ok_and(|text| names.any(|name| text.text().contains(name)))
        };
        if shaders.is_empty() {
            shaders.extend(roots().into_iter().filter(|it| defines(it) || is_near(it)));
        }
        shaders
    }
}
