//! The latest result for each root file, the include graph that they form, and the findings that
//! stand.
//!
//! Invariant: what stands depends only on which results are held, never on the order in which they
//! came. That is what makes the server agree with a fresh run.

mod checked;
mod merge;
mod shown;
mod sift;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use checked::{Checked, Variant};
pub(super) use checked::{Standing, VariantResult};
pub(crate) use merge::Reported;
pub(super) use sift::{sift, wanted};

use self::merge::{Witness, merge};
use self::shown::Spread;
use super::suppress::{SILENCED, is_about_a_comment};
use super::{Balance, Baselines, Changes, check, survive};
use crate::analysis::FileRole;
use crate::rules::{self, BUILD_EMPTY, Finding, SUPPRESSION_UNUSED, SharedCause};

/// For each file, a set of other files.
#[derive(Default)]
struct FilesByFile(FxHashMap<PathBuf, BTreeSet<PathBuf>>);

impl FilesByFile {
    fn get(&self, file: &Path) -> impl Iterator<Item = &PathBuf> + use<'_> {
        self.0.get(file).into_iter().flatten()
    }

    /// Returns whether the pair is new.
    fn link(&mut self, file: &Path, other: &Path) -> bool {
        self.0.entry(file.to_owned()).or_default().insert(other.to_owned())
    }

    fn unlink(&mut self, file: &Path, other: &Path) {
        if self.0.get_mut(file).is_some_and(|others| others.remove(other) && others.is_empty()) {
            self.0.remove(file);
        }
    }
}

/// The findings that come from comparing shaders, by file.
#[derive(Default)]
pub(crate) struct Across(BTreeMap<PathBuf, Vec<AcrossFinding>>);

impl Across {
    pub(super) fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.0.values().flatten().map(|it| &it.finding)
    }

    /// Adds a finding about a pipeline. `variant_count` is how many variants could have had it.
    pub(super) fn add(&mut self, finding: Finding, variant: &Variant, variant_count: usize) {
        let in_file = self.0.entry(finding.location.file.path().to_owned()).or_default();
        let variant = variant.clone();
        in_file.push(AcrossFinding { finding, variant, variant_count, is_of_pipeline: true });
    }

    fn of_pipelines(&self) -> impl Iterator<Item = &Finding> {
        self.0.values().flatten().filter(|it| it.is_of_pipeline).map(|it| &it.finding)
    }
}

struct AcrossFinding {
    finding: Finding,
    variant: Variant,
    variant_count: usize,
    is_of_pipeline: bool,
}

#[derive(Default)]
pub(crate) struct Results {
    shaders: BTreeMap<PathBuf, Arc<Checked>>,
    /// `shaders` again, since a search of sorted paths is slow for hundreds of includers.
    by_hash: FxHashMap<PathBuf, Arc<Checked>>,
    includers: FilesByFile,
    /// Who has findings in the file's present text.
    finders: FilesByFile,
    across: Across,
    baselines: Baselines,
    /// The files whose `allow` comments are not called idle before the next comparison, since a
    /// shader that is still to be checked may need them.
    undecided: BTreeSet<PathBuf>,
    /// The files whose own findings may have changed since [`Self::settle`].
    changed: BTreeSet<PathBuf>,
    spread: Spread,
    /// For each cause, the closed files that show it, and its number of findings.
    speakers: BTreeSet<(SharedCause, PathBuf, usize)>,
    /// The files that may show other findings than when they were last taken.
    touched: BTreeSet<PathBuf>,
}

impl Results {
    pub(crate) fn get(&self, root: &Path) -> Option<&Checked> {
        self.by_hash.get(root).map(Arc::as_ref)
    }

    pub(crate) fn share(&self, root: &Path) -> Option<Arc<Checked>> {
        self.shaders.get(root).cloned()
    }

    pub(crate) fn roots(&self) -> impl Iterator<Item = &PathBuf> {
        self.shaders.keys()
    }

    /// Replaces the result for `root`. Returns the files that gained or lost it as an includer.
    pub(crate) fn set(&mut self, root: &Path, new: Option<Checked>) -> Vec<PathBuf> {
        self.set_shared(root, new.map(Arc::new).as_ref())
    }

    pub(crate) fn set_shared(&mut self, root: &Path, new: Option<&Arc<Checked>>) -> Vec<PathBuf> {
        let old = match new {
            Some(new) => {
                self.by_hash.insert(root.into(), Arc::clone(new));
                self.shaders.insert(root.to_owned(), Arc::clone(new))
            }
            None => {
                self.by_hash.remove(root);
                self.shaders.remove(root)
            }
        };
        let (old, new) = (old.as_deref(), new.map(Arc::as_ref));
        self.relink_findings(root, old, new);
        for file in old.into_iter().chain(new).flat_map(Checked::commented_files) {
            if self.undecided.insert(file.to_owned()) {
                self.changed.insert(file.to_owned());
            }
        }

        let mut regrouped = Vec::new();
        for file in only_in(old, new) {
            self.includers.unlink(file, root);
            regrouped.push(file.clone());
        }
        for file in only_in(new, old) {
            self.includers.link(file, root);
            regrouped.push(file.clone());
        }
        // Whether their own findings stand depends on who includes them, and on what that is.
        let mut doubted: Vec<_> = regrouped.iter().collect();
        if old.map(Checked::is_program) != new.map(Checked::is_program) {
            doubted.extend(new.into_iter().flat_map(Checked::included_files));
        }
        if !regrouped.is_empty() {
            self.changed.extend(new.into_iter().flat_map(files_with_findings));
        }
        let doubted = doubted.into_iter().filter_map(|file| self.shaders.get(file));
        self.changed.extend(doubted.flat_map(|checked| files_with_findings(checked)));
        regrouped
    }

    fn relink_findings(&mut self, root: &Path, old: Option<&Checked>, new: Option<&Checked>) {
        let files = |it: Option<&Checked>| it.map(files_with_findings).unwrap_or_default();
        let (old_files, new_files) = (files(old), files(new));
        for file in old_files.difference(&new_files) {
            self.finders.unlink(file, root);
            self.changed.insert(file.clone());
        }
        for file in new_files {
            let is_new = self.finders.link(&file, root);
            if is_new || !old.zip(new).is_some_and(|(old, new)| agree_on(&file, old, new)) {
                self.changed.insert(file);
            }
        }
    }

    /// The roots whose results `changes` put out of date.
    pub(crate) fn affected_by(&self, changes: &Changes) -> BTreeSet<PathBuf> {
        if changes.is_structural() {
            let affected = self.shaders.values().filter(|it| it.is_affected_by(changes));
            return affected.map(|checked| checked.root.clone()).collect();
        }
        let roots = changes.files.iter().filter(|file| self.shaders.contains_key(*file));
        let includers = changes.files.iter().flat_map(|file| self.includers.get(file));
        roots.chain(includers).cloned().collect()
    }

    /// Withdraws the findings in a file whose text has changed, since their places no longer hold.
    /// Returns the roots that had some.
    pub(crate) fn withdraw(&mut self, file: &Path) -> BTreeSet<PathBuf> {
        if let Some(findings) = self.across.0.get_mut(file) {
            findings.clear();
        }
        self.finders.0.remove(file).unwrap_or_default()
    }

    pub(crate) fn includers(&self, file: &Path) -> impl Iterator<Item = &Checked> + use<'_> {
        self.includers.get(file).filter_map(|root| self.get(root))
    }

    /// Whether a root file, rather than a lone header, includes `file`.
    pub(crate) fn is_in_a_shader(&self, file: &Path) -> bool {
        self.includers(file).any(|includer| includer.role == FileRole::Shader)
    }

    /// A file with no entry point is reported through its includers, if it has any.
    pub(crate) fn is_reported(&self, checked: &Checked) -> bool {
        let gives_context = |includer: &Checked| {
            let outranks =
                includer.role == FileRole::Shader && checked.role == FileRole::LoneHeader;
            includer.is_program() || outranks || !checked.includes(&includer.root)
        };
        checked.is_program() || !self.includers(&checked.root).any(gives_context)
    }

    /// The units that stand and read `file`: its own first, then those of its includers.
    pub(crate) fn contexts<'a>(
        &'a self,
        file: &'a Path,
    ) -> impl Iterator<Item = (&'a Checked, &'a Variant, &'a VariantResult)> {
        let shaders = self.get(file).into_iter().chain(self.includers(file));
        shaders.flat_map(move |checked| self.contexts_in(checked, file))
    }

    /// Those of [`Self::contexts`] that belong to one root.
    pub(crate) fn contexts_in<'a>(
        &'a self,
        checked: &'a Checked,
        file: &'a Path,
    ) -> impl Iterator<Item = (&'a Checked, &'a Variant, &'a VariantResult)> {
        let readers = self.is_reported(checked).then(|| checked.readers_of(file));
        readers.into_iter().flatten().map(move |it| (checked, &it.variant, it))
    }

    /// The findings whose main place is in `file`.
    pub(crate) fn findings_in(&self, file: &Path) -> Vec<Reported> {
        merge(self.witnesses_in(file))
    }

    pub(crate) fn baselines(&self) -> &Baselines {
        &self.baselines
    }

    pub(crate) fn set_baselines(&mut self, baselines: Baselines) {
        self.changed.extend(self.baselines.files().into_iter().chain(baselines.files()));
        self.baselines = baselines;
    }

    /// How the findings in `file` compare with its baseline.
    pub(crate) fn balance_in(&self, file: &Path) -> Balance {
        let findings = Vec::from_iter(self.standing_in(file).iter().map(|it| it.finding));
        self.baselines.compare(file, &findings).1
    }

    /// Those that stand, and that no baseline hides.
    fn witnesses_in<'a>(&'a self, file: &'a Path) -> impl Iterator<Item = Witness<'a>> {
        let standing = self.standing_in(file);
        let findings = Vec::from_iter(standing.iter().map(|it| it.finding));
        let (hidden, _) = self.baselines.compare(file, &findings);
        standing.into_iter().zip(hidden).filter_map(|(it, is_hidden)| (!is_hidden).then_some(it))
    }

    fn standing_in<'a>(&'a self, file: &'a Path) -> Vec<Witness<'a>> {
        let mut all = Vec::from_iter(self.claims_in(file));
        let notes = all.iter().filter(|it| it.finding.rule.name == SILENCED.name);
        let needed = FxHashSet::from_iter(notes.map(|it| it.finding.location.range));
        let is_decided = !self.undecided.contains(file);
        let is_idle = |it: &Finding| {
            it.rule == &SUPPRESSION_UNUSED && is_decided && !needed.contains(&it.location.range)
        };
        all.retain(|it| !is_about_a_comment(it.finding) || is_idle(it.finding));
        all
    }

    fn claims_in<'a>(&'a self, file: &'a Path) -> impl Iterator<Item = Witness<'a>> {
        let shaders = self.finders.get(file).filter_map(|root| self.get(root));
        let own = shaders.filter(|checked| self.is_reported(checked)).flat_map(move |checked| {
            let (variant_count, is_program) = (checked.current_builds(), checked.is_program());
            // A file that one build leaves empty was still analysed, if another has an entry point.
            let stands = move |(_, it): &(_, &Finding)| !(is_program && it.rule == &BUILD_EMPTY);
            located_in(file, checked).filter(stands).map(move |(variant, finding)| Witness {
                finding,
                shader: Some(checked),
                variant,
                variant_count,
            })
        });
        let across = self.across.0.get(file).into_iter().flatten().map(|it| Witness {
            finding: &it.finding,
            shader: None,
            variant: &it.variant,
            variant_count: it.variant_count,
        });
        own.chain(across)
    }

    /// Says that `file` was not checked, if the analysis of a shader around it panicked.
    pub(crate) fn failure_around(&self, file: &Path) -> Option<Finding> {
        let has_failed = |it: &&Checked| it.has_failed() && it.readers_of(file).any(|it| it.failed);
        Some(check::failure_around(file, &self.includers(file).find(has_failed)?.root))
    }

    pub(crate) fn touch(&mut self, file: &Path) {
        self.changed.insert(file.to_owned());
    }

    pub(crate) fn take_touched(&mut self) -> BTreeSet<PathBuf> {
        self.settle();
        std::mem::take(&mut self.touched)
    }

    /// The input of a comparison.
    pub(crate) fn programs(&self) -> Vec<Arc<Checked>> {
        self.shaders.values().filter(|checked| checked.is_program()).cloned().collect()
    }

    /// Whether comparing shaders found something in `file`, were it in an earlier text.
    pub(crate) fn had_findings_across(&self, file: &Path) -> bool {
        self.across.0.contains_key(file)
    }

    pub(crate) fn set_across(&mut self, across: Across) {
        let old = std::mem::replace(&mut self.across, across);
        self.changed.extend(old.0.into_keys().chain(self.across.0.keys().cloned()));
        self.changed.append(&mut self.undecided);
    }
}

/// Compares the shaders that share a configuration and a variant.
pub(super) fn check_across(programs: &[Arc<Checked>]) -> Across {
    let mut groups = BTreeMap::new();
    for checked in programs {
        for result in &checked.variants {
            let key = (checked.config.folder(), &result.group);
            groups.entry(key).or_insert((checked, Vec::new())).1.push(&result.interfaces[..]);
        }
    }
    let mut across = Across::default();
    for ((folder, variant), (first, shaders)) in groups {
        let findings =
            survive(folder.display(), || rules::check_across(&shaders)).unwrap_or_default();
        for finding in sift::wanted(findings, &first.config.for_any_shader()) {
            let in_file = across.0.entry(finding.location.file.path().to_owned()).or_default();
            let variant_count = first.variants.chunk_by(|a, b| a.group == b.group).count();
            let variant = variant.clone();
            in_file.push(AcrossFinding { finding, variant, variant_count, is_of_pipeline: false });
        }
    }
    across
}

/// The files that `one` includes and `other` does not.
fn only_in<'a>(one: Option<&'a Checked>, other: Option<&Checked>) -> Vec<&'a PathBuf> {
    let files = one.into_iter().flat_map(Checked::included_files);
    files.filter(|file| !other.is_some_and(|other| other.includes(file))).collect()
}

fn files_with_findings(checked: &Checked) -> BTreeSet<PathBuf> {
    let mut files: Vec<_> = checked.records().map(|finding| &finding.location.file).collect();
    files.dedup_by(|a, b| Arc::ptr_eq(a, b));
    files.into_iter().map(|file| file.path().to_owned()).collect()
}

fn located_in<'a>(
    file: &'a Path,
    checked: &'a Checked,
) -> impl Iterator<Item = (&'a Variant, &'a Finding)> {
    let all =
        checked.results().flat_map(|result| result.findings.iter().map(|it| (&result.variant, it)));
    all.filter(move |(_, finding)| finding.location.file.path().as_os_str() == file.as_os_str())
}

/// Whether both results would be reported alike in `file`, down to the lines of related places.
fn agree_on(file: &Path, old: &Checked, new: &Checked) -> bool {
    let texts = |checked| {
        let related = located_in(file, checked).flat_map(|(_, finding)| &finding.related);
        related.map(|related| Arc::as_ptr(&related.location.file))
    };
    (old.current_builds(), old.is_program()) == (new.current_builds(), new.is_program())
        && located_in(file, old).eq(located_in(file, new))
        && texts(old).eq(texts(new))
}
