//! Finds the globs of `[[shader]]`, `[[build]]` and `[[variant]]` blocks that match no file.

use parking_lot::Mutex;

use super::file::ConfigFile;
use super::pattern::Sieve;
use crate::project::files::{Disk, Lease, Reach};
use crate::project::paths;
use crate::rules::{BUILD_GLOB, Finding};

/// The last answer for one file, and what keeps its folder watched.
#[derive(Default)]
pub(super) struct IdleGlobs(Mutex<Option<(Vec<Finding>, Option<Lease>)>>);

impl std::fmt::Debug for IdleGlobs {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("IdleGlobs")
    }
}

impl ConfigFile {
    pub(super) fn idle_globs(&self, disk: &Disk) -> Vec<Finding> {
        self.idle_globs.0.lock().get_or_insert_with(|| self.find_idle_globs(disk)).0.clone()
    }

    /// Looks again, if anyone has asked before. Returns whether the answer changed.
    pub(super) fn recount_globs(&self, disk: &Disk) -> bool {
        let mut known = self.idle_globs.0.lock();
        let Some((before, _)) = known.take() else { return false };
        known.insert(self.find_idle_globs(disk)).0 != before
    }

    fn find_idle_globs(&self, disk: &Disk) -> (Vec<Finding>, Option<Lease>) {
        let folder = self.folder();
        let mut idle = Vec::from_iter(self.globs().filter(|(pattern, _)| !pattern.is_negated));
        // A plain path needs no walk of the tree.
        idle.retain(|(_, place)| {
            !folder.join(place.text().trim_matches(['"', '\'', '/'])).exists()
        });
        if idle.is_empty() {
            return (Vec::new(), None);
        }
        let lease = disk.leases.take(folder);
        // An ignored file is still checked when it is named, so it counts too.
        for reach in [Reach::Sources, Reach::Everything] {
            if !idle.is_empty() {
                let sieve =
                    Sieve::new(idle.iter().map(|(pattern, _)| std::slice::from_ref(*pattern)));
                let mut is_idle = vec![true; idle.len()];
                for path in disk.listing(folder, reach).files() {
                    let path = paths::relative(path, folder);
                    for index in sieve.candidates(&path) {
                        is_idle[index] = is_idle[index] && !idle[index].0.matches(&path);
                    }
                }
                idle = idle
                    .into_iter()
                    .zip(is_idle)
                    .filter_map(|(it, is_idle)| is_idle.then_some(it))
                    .collect();
            }
        }
        let report = |(_, place): (_, crate::source::Location)| {
            let message = format!(
                "{} matches no file, so its block applies to nothing; a glob starts from the folder of this file",
                place.text().replace(['"', '\''], "`")
            );
            Finding::new(&BUILD_GLOB, place, message)
        };
        (idle.into_iter().map(report).collect(), Some(lease))
    }
}
