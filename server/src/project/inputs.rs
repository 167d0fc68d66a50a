//! What the work so far rests on: while none of it changes, the same work gives the same findings.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::Project;
use super::builds::is_project_file;
use crate::host::HostFileKind;

impl Project {
    /// These include all C++ and project files that were listed, since any may come to matter.
    pub(crate) fn files_read(&self) -> BTreeSet<PathBuf> {
        let listings = self.disk.listings();
        let listed = listings.iter().flat_map(|it| it.files());
        let listed = listed.filter(|it| HostFileKind::of(it).is_some() || is_project_file(it));
        let deciding = listings.iter().flat_map(|it| it.deciding_paths());
        let paths = self.disk.paths_read().into_iter().chain(listed.chain(deciding).cloned());
        paths.filter(|path| path.is_file()).collect()
    }

    /// What was looked for in vain, such as a header that is yet to be generated.
    pub(crate) fn absent_paths(&self) -> BTreeSet<PathBuf> {
        let paths = self.disk.paths_read().into_iter().chain(self.disk.lookups.missed());
        paths.filter(|path| !path.exists()).collect()
    }

    /// The folders that were listed, and those in which an include would appear.
    pub(crate) fn searched_folders(&self) -> BTreeSet<PathBuf> {
        let listings = self.disk.listings();
        let deciding = listings.iter().flat_map(|it| it.deciding_paths());
        let missed = self.disk.lookups.missed();
        let nearest = missed.iter().filter_map(|path| path.ancestors().find(|it| it.is_dir()));
        deciding.filter(|path| path.is_dir()).cloned().chain(nearest.map(Into::into)).collect()
    }
}
