//! Remembers which diagnostics the client has, and tells it when they change: by sending them, or
//! by having it pull them, never both.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use tower_lsp::lsp_types::{
    Diagnostic, DocumentDiagnosticReport, FullDocumentDiagnosticReport, PublishDiagnosticsParams,
    RelatedFullDocumentDiagnosticReport, RelatedUnchangedDocumentDiagnosticReport,
    UnchangedDocumentDiagnosticReport, WorkspaceDocumentDiagnosticReport,
    WorkspaceFullDocumentDiagnosticReport, WorkspaceUnchangedDocumentDiagnosticReport,
};
use url::Url;

use super::convert::Converter;
use super::outbox::{Outbox, Outgoing};

/// The result id of every file that has no diagnostics.
const CLEAN: &str = "clean";

pub(super) struct Publisher {
    outbox: Outbox,
    pulled: bool,
    /// The files that have diagnostics.
    files: BTreeMap<PathBuf, Published>,
    last_result_id: u64,
    refresh_due: bool,
}

struct Published {
    uri: Url,
    diagnostics: Vec<Diagnostic>,
    result_id: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Occasion {
    /// The client expects diagnostics for this version, changed or not.
    NewVersion,
    /// Something else may have changed them.
    Elsewhere,
}

impl Publisher {
    pub(super) fn new(outbox: Outbox, pulled: bool) -> Self {
        Self { outbox, pulled, files: BTreeMap::new(), last_result_id: 0, refresh_due: false }
    }

    pub(super) fn update(
        &mut self,
        path: &Path,
        diagnostics: Vec<Diagnostic>,
        occasion: Occasion,
        converter: &Converter,
    ) {
        let old = self.files.get(path);
        let Some(uri) = converter.uri(path).or_else(|| Some(old?.uri.clone())) else { return };
        let respelled = old.map(|old| old.uri.clone()).filter(|old| *old != uri);
        let same =
            old.map_or(&[][..], |old| &old.diagnostics) == diagnostics && respelled.is_none();

        if self.pulled {
            self.refresh_due |= !same && occasion == Occasion::Elsewhere;
        } else if !same || occasion == Occasion::NewVersion {
            let cleared = respelled.map(|old| PublishDiagnosticsParams::new(old, Vec::new(), None));
            let current = PublishDiagnosticsParams::new(
                uri.clone(),
                diagnostics.clone(),
                converter.version(path),
            );
            for params in cleared.into_iter().chain([current]) {
                self.outbox.send(Outgoing::Diagnostics(params));
            }
        }
        if diagnostics.is_empty() {
            self.files.remove(path);
        } else if !same {
            self.last_result_id += 1;
            let published = Published { uri, diagnostics, result_id: self.last_result_id };
            self.files.insert(path.to_owned(), published);
        }
    }

    /// Ends a batch of updates.
    pub(super) fn finish(&mut self) {
        if std::mem::take(&mut self.refresh_due) {
            self.outbox.send(Outgoing::RefreshDiagnostics);
        }
    }

    pub(super) fn document_report(
        &self,
        path: &Path,
        known: Option<&str>,
    ) -> DocumentDiagnosticReport {
        let file = self.files.get(path);
        let result_id = file.map_or_else(|| CLEAN.to_owned(), |file| file.result_id.to_string());
        if known == Some(&result_id) {
            return DocumentDiagnosticReport::Unchanged(RelatedUnchangedDocumentDiagnosticReport {
                related_documents: None,
                unchanged_document_diagnostic_report: UnchangedDocumentDiagnosticReport {
                    result_id,
                },
            });
        }
        let items = file.map(|file| file.diagnostics.clone()).unwrap_or_default();
        DocumentDiagnosticReport::Full(RelatedFullDocumentDiagnosticReport {
            related_documents: None,
            full_document_diagnostic_report: FullDocumentDiagnosticReport {
                result_id: Some(result_id),
                items,
            },
        })
    }

    /// Covers the files that have diagnostics and those that the client has a result id for, except
    /// open documents, which the client pulls one by one.
    pub(super) fn workspace_report(
        &self,
        known: &BTreeMap<PathBuf, (Url, String)>,
        converter: &Converter,
    ) -> Vec<WorkspaceDocumentDiagnosticReport> {
        let unknown = self.files.iter().filter(|(path, _)| !known.contains_key(*path));
        let unknown = unknown.map(|(path, file)| (path, &file.uri, None));
        let known = known.iter().map(|(path, (uri, id))| (path, uri, Some(id.as_str())));
        let closed = known.chain(unknown).filter(|(path, ..)| converter.version(path).is_none());
        let reports = closed.map(|(path, uri, id)| match self.document_report(path, id) {
            DocumentDiagnosticReport::Full(report) => WorkspaceFullDocumentDiagnosticReport {
                uri: uri.clone(),
                version: None,
                full_document_diagnostic_report: report.full_document_diagnostic_report,
            }
            .into(),
            DocumentDiagnosticReport::Unchanged(report) => {
                WorkspaceUnchangedDocumentDiagnosticReport {
                    uri: uri.clone(),
                    version: None,
                    unchanged_document_diagnostic_report: report
                        .unchanged_document_diagnostic_report,
                }
                .into()
            }
        });
        reports.collect()
    }
}
