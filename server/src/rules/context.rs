//! What a rule is given, and how it reports.

use super::{Finding, Related, Rule, Severity};
use crate::analysis::{Analysis, Unit};
use crate::binding::Slot;
use crate::rootsig::{Clause, Coverage, FaultKind};
use crate::shader::Header;
use crate::source::Location;
use crate::target::{Signature, Table};

pub(super) struct Context<'a> {
    pub(super) analysis: &'a Analysis,
    pub(super) unit: &'a Unit,
    pub(super) findings: Vec<Finding>,
    /// Each used resource of each entry point that has a readable root signature.
    pub(super) matches: Vec<Match<'a>>,
}

/// A used resource, held against the global root signature of an entry point.
#[derive(Clone, Copy)]
pub(super) struct Match<'a> {
    pub(super) entry: usize,
    pub(super) header: &'a Header,
    pub(super) table: &'a Table,
    pub(super) signature: &'a Signature,
    pub(super) resource: usize,
    pub(super) slot: Slot,
    pub(super) coverage: Coverage,
    /// DXC is sure to make this very comparison.
    pub(super) proven: bool,
}

impl<'a> Match<'a> {
    /// The clause that feeds the resource.
    pub(super) fn clause(&self) -> Option<&'a Clause> {
        if let Coverage::Covered(clause) = self.coverage {
            self.signature.parsed.clauses.get(clause)
        } else {
            None
        }
    }
}

impl<'a> Context<'a> {
    pub(super) fn new(analysis: &'a Analysis, unit: &'a Unit) -> Self {
        let mut matches = Vec::new();
        for (entry, applied) in unit.signatures.applied.iter().enumerate() {
            let signature =
                unit.signature_of(entry).filter(|signature| signature.parsed.is_complete());
            let Some((signature, table)) = signature.zip(unit.table_of(entry)) else { continue };
            let (header, usage) =
                (&unit.shader.entries[entry].header, &unit.shader.entries[entry].usage);
            for (resource, slot) in usage
                .resources()
                .into_iter()
                .filter_map(|resource| Some((resource, table.slot(resource)?)))
            {
                let coverage = signature.parsed.coverage(slot, header.stage);
                let proven = applied.enforced && signature.sure && table.is_proven(resource);
                matches.push(Match {
                    entry,
                    header,
                    table,
                    signature,
                    resource,
                    slot,
                    coverage,
                    proven,
                });
            }
        }
        Self { analysis, unit, findings: Vec::new(), matches }
    }

    pub(super) fn report_at(
        &mut self,
        rule: &'static Rule,
        location: Location,
        message: String,
    ) -> &mut Finding {
        let index = self.findings.len();
        self.findings.push(Finding::new(rule, location, message));
        &mut self.findings[index]
    }

    /// Reports on the text that stands for a token, and links the macros that spell it.
    pub(super) fn report(
        &mut self,
        rule: &'static Rule,
        token: usize,
        message: String,
    ) -> &mut Finding {
        let source = &self.unit.source;
        let site = source.site_at(token);
        let spelled = source
            .tokens
            .get(token)
            .and_then(|token| source.spelling(source.pieces(token).last()?));
        let finding = self.report_at(rule, site, message);
        match spelled.filter(|spelled| *spelled != finding.location) {
            Some(spelled) => finding.note(spelled, "spelled here"),
            None => finding,
        }
    }

    /// Reports on a resource's register. The same fault under another entry point is the same finding.
    pub(super) fn report_resource(
        &mut self,
        rule: &'static Rule,
        resource: usize,
        mut message: String,
    ) -> &mut Finding {
        let unit = self.unit;
        if self.analysis.options.profile.is_none()
            && unit.shader.global_of(resource).is_placed_for_vulkan()
        {
            message += "; if this shader is only for Vulkan, add `-spirv` to its flags";
        }
        self.report(rule, unit.register_token(resource), message)
            .about(&unit.shader.resources[resource].name)
    }

    /// Reports on a resource's register, as a fault of one entry point's root signature.
    pub(super) fn report_match(
        &mut self,
        rule: &'static Rule,
        found: &Match<'_>,
        message: String,
    ) -> &mut Finding {
        let finding = self
            .report_resource(rule, found.resource, message)
            .error_if(found.proven)
            .under(&found.header.name);
        finding.subject += &found.signature.text.text;
        finding
    }

    /// Reports the faults of one kind that the root signatures have by themselves.
    pub(super) fn report_faults(&mut self, rule: &'static Rule, kind: FaultKind) {
        let signatures = &self.unit.signatures;
        for (index, signature) in signatures.all.iter().enumerate() {
            let is_checked = signature.sure
                && (kind == FaultKind::Syntax || !signatures.replaced.contains(&index));
            for fault in signature.parsed.faults.iter().filter(|fault| fault.kind == kind) {
                let finding = self
                    .report_at(rule, signature.locate(fault.range), fault.message.clone())
                    .error_if(is_checked);
                if let Some((range, message)) = &fault.related {
                    finding.note(signature.locate(*range), message);
                }
                if !finding.location.is_in(&signature.site.file) {
                    finding.note(signature.site.clone(), "used as a root signature here");
                }
            }
        }
    }

    /// How a message names those who use a table's resources: "`main`" or "the library".
    pub(super) fn users(&self, table: &Table) -> String {
        match table.entries[..] {
            [only] => format!("`{}`", self.unit.shader.entries[only].header.name),
            _ => "the library".to_owned(),
        }
    }
}

impl Finding {
    pub(crate) fn new(rule: &'static Rule, location: Location, message: String) -> Self {
        let subject = message.clone();
        Self {
            rule,
            severity: rule.severity,
            message,
            location,
            related: Vec::new(),
            subject,
            resource: None,
            entry: None,
        }
    }

    /// Makes an error a warning unless DXC is known to reject this.
    pub(super) fn error_if(&mut self, proven: bool) -> &mut Self {
        self.at_most(if proven { Severity::Error } else { Severity::Warning })
    }

    pub(super) fn at_most(&mut self, severity: Severity) -> &mut Self {
        self.severity = self.severity.min(severity);
        self
    }

    pub(super) fn note(&mut self, location: Location, message: impl Into<String>) -> &mut Self {
        self.related.push(Related { location, message: message.into() });
        self
    }

    pub(super) fn about(&mut self, resource: &str) -> &mut Self {
        (self.subject, self.resource) = (resource.to_owned(), Some(resource.to_owned()));
        self
    }

    pub(super) fn under(&mut self, entry: &str) -> &mut Self {
        self.entry = Some(entry.to_owned());
        self
    }

    /// Links the other resource of a pair, by its register.
    pub(super) fn against(&mut self, unit: &Unit, other: usize, slot: Slot) -> &mut Self {
        let (source, token) = (&unit.source, unit.register_token(other));
        let name = &unit.shader.resources[other].name;
        self.subject = format!("{} {name}", self.subject);
        self.note(source.site_at(token), format!("`{name}` takes {slot}"))
    }
}
