//! What a rule is, and what it reports.

use std::ops::{Deref, DerefMut};

use rustc_hash::{FxHashMap, FxHashSet};
use text_size::TextSize;

use super::SharedCause;
use crate::options::LikelyFlag;
use crate::rootsig::RootFlag;
use crate::source::{Location, Symbol};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Severity {
    /// Harmless today.
    Hint,
    /// It compiles but misbehaves, or it is an error that we cannot prove.
    Warning,
    /// DXC rejects it with these flags.
    Error,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Rule {
    pub(crate) name: &'static str,
    /// The highest severity that its findings have unless the user sets one.
    pub(crate) severity: Severity,
    /// Its page, in Markdown. Each line starts with the space that follows `///`.
    pub(crate) documentation: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Finding {
    pub(crate) rule: &'static Rule,
    pub(crate) severity: Severity,
    /// Plain text on one line, with names between backticks.
    pub(crate) message: String,
    pub(crate) location: Location,
    pub(crate) related: Vec<Related>,
    pub(crate) subject: Subject,
    /// The resource and the entry point that it is about, by name, so that a fix can be made from
    /// any analysis of the same file.
    pub(crate) resource: Option<String>,
    pub(crate) entry: Option<String>,
    pub(crate) cause: Option<SharedCause>,
    /// The defines of the permutation in which it shows.
    pub(crate) switched: Vec<(String, String)>,
    /// Edits that may each mend it, best first.
    pub(crate) remedies: Vec<Remedy>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Remedy {
    pub(crate) title: String,
    pub(crate) location: Location,
    pub(crate) text: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Related {
    pub(crate) location: Location,
    pub(crate) message: String,
    /// The other resource of a pair, if this is its place.
    pub(crate) resource: Option<String>,
}

/// What tells a fault from another of the same rule at the same place, whatever the entry point,
/// includer or variant.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Subject {
    pub(super) resource: Option<String>,
    /// The other resource of a pair.
    pub(crate) other: Option<String>,
    /// The fingerprint of the root signature that the resource is held against.
    pub(super) signature: Option<Symbol>,
    /// The root flag that is missing.
    pub(crate) flag: Option<RootFlag>,
    /// The entry point that a root flag shuts out.
    pub(super) denied_entry: Option<String>,
    /// The restriction that a declaration breaks, however many resources it holds.
    pub(super) restriction: Option<&'static str>,
}

/// Findings in one file that have equal keys are one fault, and are reported once.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Key<'a> {
    start: TextSize,
    end: TextSize,
    rule: &'static str,
    subject: &'a Subject,
    /// Only where the subject is empty.
    message: Option<&'a str>,
}

impl Finding {
    pub(crate) fn new(rule: &'static Rule, location: Location, message: String) -> Self {
        Self {
            rule,
            severity: rule.severity,
            message,
            location,
            related: Vec::new(),
            subject: Subject::default(),
            resource: None,
            entry: None,
            cause: None,
            switched: Vec::new(),
            remedies: Vec::new(),
        }
    }

    pub(crate) fn places(&self) -> impl Iterator<Item = &Location> {
        let others = self.related.iter().map(|it| &it.location);
        [&self.location]
            .into_iter()
            .chain(others)
            .chain(self.remedies.iter().map(|it| &it.location))
    }

    /// Keys sort by place.
    pub(crate) fn key(&self) -> Key<'_> {
        let Self { rule, location, subject, message, .. } = self;
        Key {
            start: location.range.start(),
            end: location.range.end(),
            rule: rule.name,
            subject,
            message: (*subject == Subject::default()).then_some(message),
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

    /// Makes an error a warning that names the flag, if one that was not given might end the fault.
    pub(super) fn unless(&mut self, flag: Option<LikelyFlag>) -> &mut Self {
        self.message += match flag {
            None => return self,
            Some(LikelyFlag::Spirv) => {
                "; if this shader is only for Vulkan, add `-spirv` to its flags"
            }
            Some(LikelyFlag::Enable16BitTypes) => {
                "; if `half` is meant to have 16 bits, add `-enable-16bit-types` to the flags"
            }
        };
        self.at_most(Severity::Warning)
    }

    pub(super) fn note(&mut self, location: Location, message: impl Into<String>) -> &mut Self {
        self.related.push(Related { location, message: message.into(), resource: None });
        self
    }

    /// Links the text in a macro's definition that the finding's place comes from.
    pub(super) fn spelled_at(&mut self, spelling: Option<Location>) -> &mut Self {
        match spelling {
            Some(spelling) => self.note(spelling, "spelled here"),
            None => self,
        }
    }

    pub(super) fn about(&mut self, resource: &str) -> &mut Self {
        self.resource = Some(resource.to_owned());
        self.subject.resource = Some(resource.to_owned());
        self
    }

    /// Names and links the other resource of a pair.
    pub(super) fn against(
        &mut self,
        other: &str,
        location: Location,
        message: String,
    ) -> &mut Self {
        self.subject.other = Some(other.to_owned());
        self.related.push(Related { location, message, resource: Some(other.to_owned()) });
        self
    }

    pub(super) fn caused_by(&mut self, cause: Option<SharedCause>) -> &mut Self {
        self.message.extend(cause.iter().map(SharedCause::advice));
        self.cause = cause;
        self
    }

    /// Makes the related place with this index the main one, and links the main one in its stead.
    pub(crate) fn move_to_related(&mut self, index: usize, label: &str) {
        let related = &mut self.related[index];
        std::mem::swap(&mut self.location, &mut related.location);
        label.clone_into(&mut related.message);
        if related.resource.is_some() {
            std::mem::swap(&mut self.resource, &mut related.resource);
            std::mem::swap(&mut self.subject.resource, &mut self.subject.other);
        }
    }

    pub(super) fn lacking(&mut self, flag: RootFlag) -> &mut Self {
        self.subject.flag = Some(flag);
        self
    }

    pub(super) fn under(&mut self, entry: &str) -> &mut Self {
        self.entry = Some(entry.to_owned());
        self
    }
}

/// What the rules have reported so far, in order.
#[derive(Default)]
pub(super) struct Findings(Vec<Finding>);

impl Findings {
    /// Past this many, counting those that repeat under each entry point, rules stop looking.
    pub(super) const LIMIT: usize = 50_000;

    pub(super) fn is_full(&self) -> bool {
        self.0.len() >= Self::LIMIT
    }

    pub(super) fn add(
        &mut self,
        rule: &'static Rule,
        location: Location,
        message: String,
    ) -> &mut Finding {
        let index = self.0.len();
        self.0.push(Finding::new(rule, location, message));
        &mut self.0[index]
    }

    pub(super) fn push(&mut self, finding: Finding) {
        self.0.push(finding);
    }

    pub(super) fn extend(&mut self, mut more: Self) {
        self.0.append(&mut more.0);
    }

    /// Keeps the first of the most severe findings for each fault.
    pub(super) fn each_once(self) -> Vec<Finding> {
        let mut gravest = FxHashMap::default();
        for (index, finding) in self.iter().enumerate() {
            let kept =
                gravest.entry((finding.location.file.path(), finding.key())).or_insert(index);
            if self[*kept].severity < finding.severity {
                *kept = index;
            }
        }
        let kept: FxHashSet<_> = gravest.into_values().collect();
        let numbered = self.0.into_iter().enumerate();
        numbered.filter_map(|(index, finding)| kept.contains(&index).then_some(finding)).collect()
    }
}

impl Deref for Findings {
    type Target = [Finding];

    fn deref(&self) -> &[Finding] {
        &self.0
    }
}

impl DerefMut for Findings {
    fn deref_mut(&mut self) -> &mut [Finding] {
        &mut self.0
    }
}
