//! Puts places and findings in the client's terms.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use tower_lsp::lsp_types::{
    self as lsp, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString,
    Range,
};
use url::Url;

use super::capabilities::Abilities;
use super::uri::{self, Folder};
use crate::project::ConfigProblem;
use crate::rules::{Finding, Severity};
use crate::source::Location;

const SOURCE: &str = env!("CARGO_PKG_NAME");

/// How the client counts columns and names files, at one moment.
#[derive(Clone)]
pub(super) struct Converter {
    pub(super) abilities: Abilities,
    pub(super) folders: Vec<Folder>,
    /// The URI and version of each open document.
    pub(super) open: BTreeMap<PathBuf, (Url, i32)>,
}

impl Converter {
    pub(super) fn uri(&self, path: &Path) -> Option<Url> {
        let open = self.open.get(path).map(|(uri, _)| uri.clone());
        open.or_else(|| uri::of_file(path, &self.folders))
    }

    pub(super) fn version(&self, path: &Path) -> Option<i32> {
        self.open.get(path).map(|&(_, version)| version)
    }

    pub(super) fn range(&self, location: &Location) -> Range {
        self.abilities.encoding.range(&location.file, location.range)
    }

    pub(super) fn location(&self, location: &Location) -> Option<lsp::Location> {
        Some(lsp::Location::new(self.uri(location.file.path())?, self.range(location)))
    }

    pub(super) fn diagnostic(&self, finding: &Finding) -> Diagnostic {
        let related = finding.related.iter().filter_map(|related| {
            let location = self.location(&related.location)?;
            Some(DiagnosticRelatedInformation { location, message: related.message.clone() })
        });
        Diagnostic {
            range: self.range(&finding.location),
            severity: Some(match finding.severity {
                Severity::Error => DiagnosticSeverity::ERROR,
                Severity::Warning => DiagnosticSeverity::WARNING,
                Severity::Hint => DiagnosticSeverity::HINT,
            }),
            code: Some(NumberOrString::String(finding.rule.name.to_owned())),
            source: Some(SOURCE.to_owned()),
            message: finding.message.clone(),
            related_information: Some(related.collect::<Vec<_>>()).filter(|it| !it.is_empty()),
            ..Diagnostic::default()
        }
    }

    /// `None` unless the problem lies in `file`.
    pub(super) fn problem_in(&self, file: &Path, problem: &ConfigProblem) -> Option<Diagnostic> {
        let location = problem.location.as_ref().filter(|it| it.file.path() == file)?;
        Some(Diagnostic {
            range: self.range(location),
            severity: Some(DiagnosticSeverity::ERROR),
            source: Some(SOURCE.to_owned()),
            message: problem.message.clone(),
            ..Diagnostic::default()
        })
    }
}
