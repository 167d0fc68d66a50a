//! Says in which files a finding is shown. It belongs to every file that it links, and a cause
//! with many findings is told once.
//!
//! Invariant: once settled, what is shown depends only on the findings that stand.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::merge::{Reported, merge};
use super::{FilesByFile, Results};
use crate::project::paths;
use crate::rules::{Finding, Related, Severity, SharedCause, fold_causes};
use crate::source::Location;

/// How many of the findings that one place is a party to are linked from there.
const MAX_LINKS: usize = 10;

/// What the findings of each file mean for other files.
#[derive(Default)]
pub(super) struct Spread {
    links: Links,
    causes: BTreeMap<SharedCause, BTreeMap<PathBuf, Tally>>,
}

#[derive(Default)]
struct Links {
    /// For a file, the other files that its findings link.
    from: FilesByFile,
    /// For a file, the other files whose findings link it.
    to: FilesByFile,
}

/// The findings of one cause in one file.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Tally {
    gravest: Severity,
    count: usize,
}

impl Spread {
    /// Returns the files that `home` linked before, or does now.
    fn relink(&mut self, home: &Path, linked: BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
        let mut all = self.links.from.0.remove(home).unwrap_or_default();
        all.iter().for_each(|file| self.links.to.unlink(file, home));
        for file in linked {
            self.links.from.link(home, &file);
            self.links.to.link(&file, home);
            all.insert(file);
        }
        all
    }

    fn recount(&mut self, file: &Path, findings: &[Reported]) {
        self.causes.retain(|_, files| {
            files.remove(file);
            !files.is_empty()
        });
        for Reported { finding, .. } in findings {
            let Some(cause) = &finding.cause else { continue };
            let tally = self.causes.entry(cause.clone()).or_default().entry(file.to_owned());
            let tally = tally.or_insert(Tally { gravest: finding.severity, count: 0 });
            (tally.gravest, tally.count) = (tally.gravest.max(finding.severity), tally.count + 1);
        }
    }

    /// The files that show each cause while they are closed, and how many findings it has.
    fn speakers(&self) -> BTreeSet<(SharedCause, PathBuf, usize)> {
        let mut speakers = BTreeSet::new();
        for (cause, files) in &self.causes {
            let total = files.values().map(|tally| tally.count).sum();
            let speaker = |file: &PathBuf| (cause.clone(), file.clone(), total);
            if cause.folds(total) {
                let gravest = files.iter().min_by_key(|(_, tally)| Reverse(tally.gravest));
                speakers.extend(gravest.map(|(file, _)| speaker(file)));
            } else {
                speakers.extend(files.keys().map(speaker));
            }
        }
        speakers
    }
}

impl Results {
    /// Works out what the changes since the last call mean for the files that they link.
    pub(crate) fn settle(&mut self) {
        let changed = std::mem::take(&mut self.changed);
        for file in &changed {
            let related = self.witnesses_in(file).flat_map(|it| &it.finding.related);
            let linked = BTreeSet::from_iter(related.map(|it| it.location.file.path()));
            let linked = linked.into_iter().filter(|it| it != file).map(Path::to_owned).collect();
            self.touched.extend(self.spread.relink(file, linked));
            let caused = merge(self.witnesses_in(file).filter(|it| it.finding.cause.is_some()));
            self.spread.recount(file, &caused);
        }
        if !changed.is_empty() {
            let speakers = self.spread.speakers();
            let moved = speakers.symmetric_difference(&self.speakers);
            self.touched.extend(moved.map(|(_, file, _)| file.clone()));
            self.speakers = speakers;
        }
        self.touched.extend(changed);
    }

    /// All the findings in `files`, those elsewhere that link one of `parties`, and those about the
    /// pipelines that were compared.
    pub(crate) fn findings_about(
        &self,
        files: &BTreeSet<PathBuf>,
        parties: &BTreeSet<PathBuf>,
    ) -> Vec<Reported> {
        fold_causes(self.unfolded_about(files, parties), |_| None)
    }

    /// The same, with every finding of a cause that has many.
    pub(crate) fn unfolded_about(
        &self,
        files: &BTreeSet<PathBuf>,
        parties: &BTreeSet<PathBuf>,
    ) -> Vec<Reported> {
        let homes = parties.iter().flat_map(|party| self.spread.links.to.get(party));
        let mut homes = BTreeSet::from_iter(homes.chain(files).map(PathBuf::as_path));
        homes.extend(self.across.of_pipelines().map(|it| it.location.file.path()));
        let of_pipelines = BTreeSet::from_iter(self.across.of_pipelines().map(std::ptr::from_ref));
        let findings = homes.into_iter().flat_map(|home| {
            let links_a_party = |finding: &Finding| {
                finding.related.iter().any(|it| parties.contains(it.location.file.path()))
                    || of_pipelines.contains(&std::ptr::from_ref(finding))
            };
            let is_whole = files.contains(home);
            merge(self.witnesses_in(home).filter(|it| is_whole || links_a_party(it.finding)))
        });
        findings.collect()
    }

    /// Whether a comparison found something in `file` or linked it, were it in an earlier text.
    pub(crate) fn is_party_across(&self, file: &Path) -> bool {
        let mut homes = self.spread.links.to.get(file).map(PathBuf::as_path).chain([file]);
        homes.any(|home| self.had_findings_across(home))
    }

    /// A cause that has many findings shows in only one of the files that nobody is looking at.
    pub(crate) fn findings_in_closed(&self, file: &Path) -> Vec<Reported> {
        let total = |cause: &SharedCause| {
            let first = (cause.clone(), file.to_owned(), 0);
            let (of, speaker, total) = self.speakers.range(first..).next()?;
            (of == cause && speaker == file).then_some(*total)
        };
        let mut findings = self.findings_in(file);
        findings.retain(|it| it.finding.cause.as_ref().is_none_or(|cause| total(cause).is_some()));
        fold_causes(findings, total)
    }

    /// An open file also shows the findings of other files, on the text that they link in it.
    pub(crate) fn findings_in_open(&self, file: &Path) -> Vec<Reported> {
        let party = |finding: &Finding| {
            let related = finding.related.iter().find(|it| it.location.file.path() == file);
            related.map(|it| it.location.clone())
        };
        let mut by_place = BTreeMap::<_, (Location, Vec<_>)>::new();
        for home in self.spread.links.to.get(file) {
            for reported in merge(self.witnesses_in(home).filter(|it| party(it.finding).is_some()))
            {
                let Some(place) = party(&reported.finding) else { continue };
                let key = (place.range.start(), place.range.end(), reported.finding.rule.name);
                by_place.entry(key).or_insert((place, Vec::new())).1.push(reported);
            }
        }
        let mut findings = self.findings_in(file);
        findings.extend(by_place.into_values().filter_map(|(place, all)| mirror(place, all)));
        fold_causes(findings, |_| None)
    }
}

/// The gravest of the findings that link `place`, shown there.
fn mirror(place: Location, mut all: Vec<Reported>) -> Option<Reported> {
    all.sort_by_key(|reported| Reverse(reported.finding.severity));
    let homes = all.iter().take(MAX_LINKS).map(|reported| Related {
        location: reported.finding.location.clone(),
        message: "reported here".to_owned(),
        resource: None,
    });
    let (mut homes, others) = (Vec::from_iter(homes), all.len().saturating_sub(1));
    let mut gravest = all.into_iter().next()?;
    let finding = &mut gravest.finding;
    let folder = place.file.path().parent().unwrap_or(Path::new(""));
    let home = paths::relative(finding.location.file.path(), folder);
    finding.message += &match others {
        0 => format!(" (in `{home}`)"),
        _ => format!(" (in `{home}`, and {others} more like it)"),
    };
    homes[0].resource.clone_from(&finding.resource);
    homes.extend(finding.related.drain(..).filter(|related| related.location != place));
    (finding.location, finding.related) = (place, homes);
    Some(gravest)
}
