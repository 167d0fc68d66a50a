//! Hands out the whole workspace to requests that span many shaders.

use std::path::PathBuf;
use std::sync::Arc;

use super::State;
use crate::lsp::convert::Converter;
use crate::project::{Checked, Snapshot, Verdicts};

/// The workspace at one moment.
#[derive(Clone)]
pub(in crate::lsp) struct Wide {
    pub(in crate::lsp) snapshot: Arc<Snapshot>,
    /// Those of earlier trials on the same files and results.
    pub(in crate::lsp) verdicts: Arc<Verdicts>,
    pub(in crate::lsp) converter: Arc<Converter>,
    pub(in crate::lsp) pending: Arc<Pending>,
}

/// The roots that are still to be checked.
pub(in crate::lsp) enum Pending {
    /// Some have never been, so they may read any file.
    Unknown,
    /// Their last results.
    Known(Vec<Arc<Checked>>),
}

impl Pending {
    pub(in crate::lsp) fn may_read(&self, files: &[PathBuf]) -> bool {
        let Self::Known(roots) = self else { return true };
        roots.iter().any(|it| files.iter().any(|file| *file == it.root || it.includes(file)))
    }
}

impl State {
    pub(in crate::lsp) fn wide(&mut self) -> Wide {
        if self.verdicts.0 != self.revision {
            self.verdicts = (self.revision, Arc::default());
        }
        Wide {
            snapshot: Arc::new(Snapshot::new(&self.project, &self.results)),
            verdicts: Arc::clone(&self.verdicts.1),
            converter: Arc::clone(&self.converter),
            pending: Arc::new(self.pending()),
        }
    }

    /// Whether every shader and the host have been read as they are now.
    pub(in crate::lsp) fn is_checked(&self) -> bool {
        self.is_listed && self.schedule.remaining() == 0 && self.is_host_current()
    }

    pub(in crate::lsp) fn pending(&self) -> Pending {
        let results = self.schedule.pending().map(|root| self.results.share(root));
        let known = results.collect::<Option<_>>().filter(|_| self.is_listed);
        known.map_or(Pending::Unknown, Pending::Known)
    }
}
