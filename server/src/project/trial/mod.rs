//! Tries an edit on every build that it touches, before anyone sees it.
//!
//! Invariant: an edit passes only if the finding that it is for goes from every build, no finding
//! comes, and all else that a host binds stays where it was. `touched` picks the builds that must be
//! analysed again, and `harm` compares each with what it was. `safety` says which of those that pass
//! need nobody's review.

mod harm;
mod safety;
mod touched;

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use text_size::{TextRange, TextSize};

use self::harm::{Effect, Harm};
use self::touched::Touched;
use super::{Checked, Earlier, Project, Snapshot, in_turn};
use crate::analysis::STACK_BYTES;
use crate::ide::{Action, Edit, Proposal, Purpose, Rank};
use crate::rules::Finding;
use crate::source::{Cancel, Cancelled, Location, SourceFile};

/// The results after an edit, each by its index in the snapshot, and what the edit did to them.
type Rechecked = (Vec<(usize, Arc<Checked>)>, Effect);

const MOST_THREADS: usize = 8;
/// Fewer shaders are checked sooner than a thread starts.
const SHADERS_PER_THREAD: usize = 4;

/// An action that has passed.
pub(crate) struct Offer {
    pub(crate) title: String,
    pub(crate) edits: Vec<Edit>,
    pub(crate) purpose: Purpose,
    pub(crate) is_preferred: bool,
    /// It mends a finding, and cannot change what a working program binds.
    pub(crate) is_safe: bool,
}

/// The outcomes of earlier trials. They hold as long as no file and no result changes.
#[derive(Default)]
pub(crate) struct Verdicts(Mutex<FxHashMap<Question, Option<Effect>>>);

#[derive(PartialEq, Eq, Hash)]
struct Question {
    edits: Vec<(PathBuf, TextRange, String)>,
    mended: Option<(PathBuf, TextRange, String)>,
}

/// Why a trial ended early.
enum Failure {
    Harm(Harm),
    Cancelled,
}

impl From<Harm> for Failure {
    fn from(harm: Harm) -> Self {
        Self::Harm(harm)
    }
}

impl From<Cancelled> for Failure {
    fn from(Cancelled: Cancelled) -> Self {
        Self::Cancelled
    }
}

/// One action under trial.
struct Trial<'a> {
    snapshot: &'a Snapshot,
    action: &'a Action,
    mended: Option<&'a Finding>,
    cancel: &'a Cancel,
}

impl Snapshot {
    /// The best candidate of each proposal that does no harm. `findings` are those that the
    /// proposals were made for. The thread needs [`STACK_BYTES`].
    pub(crate) fn offers(
        &self,
        proposals: &[Proposal],
        findings: &[Finding],
        verdicts: &Verdicts,
        cancel: &Cancel,
    ) -> Result<Vec<Offer>, Cancelled> {
        let (mut offers, mut served) = (Vec::<Offer>::new(), BTreeSet::new());
        for Proposal { candidates, purpose, rank } in proposals {
            let index = if let Purpose::Mend(index) = *purpose { Some(index) } else { None };
            if *rank == Rank::Fallback && index.is_some_and(|index| served.contains(&index)) {
                continue;
            }
            let mended = index.and_then(|it| findings.get(it));
            let best = match purpose {
                // A comment changes nothing that the compiler sees.
                Purpose::Silence(_) => candidates.first().map(|it| (it.clone(), Effect::default())),
                _ => self.best(candidates, mended, verdicts, cancel)?,
            };
            let Some((action, effect)) = best else { continue };
            let is_preferred = *rank != Rank::Doubtful && index.is_some_and(|it| served.insert(it));
            if offers.iter().all(|offer| offer.edits != action.edits) {
                let is_safe = mended.is_some_and(|it| safety::is_safe(self, &action, &effect, it));
                let (title, purpose) = (action.title(), *purpose);
                offers.push(Offer { title, edits: action.edits, purpose, is_preferred, is_safe });
            }
        }
        Ok(offers)
    }

    /// The first that passes and shifts nothing, or else the first that passes.
    fn best(
        &self,
        candidates: &[Action],
        mended: Option<&Finding>,
        verdicts: &Verdicts,
        cancel: &Cancel,
    ) -> Result<Option<(Action, Effect)>, Cancelled> {
        let mut second_best = None;
        for action in candidates {
            match (Trial { snapshot: self, action, mended, cancel }).verdict(verdicts)? {
                Some(effect) if effect.shifts.is_empty() => {
                    return Ok(Some((action.clone(), effect)));
                }
                Some(effect) if second_best.is_none() => {
                    let mut action = action.clone();
                    action.notes.push(harm::describe(&effect.shifts));
                    second_best = Some((action, effect));
                }
                _ => {}
            }
        }
        Ok(second_best)
    }
}

impl Trial<'_> {
    /// `None` if the action does harm.
    fn verdict(&self, verdicts: &Verdicts) -> Result<Option<Effect>, Cancelled> {
        let key = |place: &Location, text: &str| {
            (place.file.path().to_owned(), place.range, text.to_owned())
        };
        let question = Question {
            edits: self.action.edits.iter().map(|it| key(&it.location, &it.text)).collect(),
            mended: self.mended.map(|it| key(&it.location, &it.message)),
        };
        if let Some(known) = verdicts.0.lock().get(&question) {
            return Ok(known.clone());
        }
        let verdict = match self.run() {
            Ok(effect) => Some(effect),
            Err(Failure::Cancelled) => return Err(Cancelled),
            Err(Failure::Harm(harm)) => {
                tracing::debug!("\"{}\" is not offered: {harm}", self.action.title());
                None
            }
        };
        verdicts.0.lock().insert(question, verdict.clone());
        Ok(verdict)
    }

    fn run(&self) -> Result<Effect, Failure> {
        let project = self.edited_project()?;
        let (first, rest) = touched::builds(self.snapshot, self.action, self.mended)?;
        let (mut checked, effect) = self.check_all(&project, &first)?;
        // Comparing shaders that have the edit with others that were spared it can mislead.
        if self.compare_across(&project, &checked).is_err() {
            let all = touched::joined(first, rest);
            checked = self.check_all(&project, &all)?.0;
            self.compare_across(&project, &checked)?;
        }
        Ok(effect)
    }

    fn edited_project(&self) -> Result<Project, Failure> {
        let mut project = self.snapshot.project.clone();
        let mut files = Vec::from_iter(self.action.edits.iter().map(|edit| &edit.location.file));
        files.sort_by_key(|file| file.path());
        files.dedup_by_key(|file| file.path());
        for file in files {
            let is_current = project.read(file.path()).is_ok_and(|now| now.text() == file.text());
            let whole = TextRange::up_to(TextSize::of(file.text()));
            let text = edited(file, whole, &self.action.edits).filter(|_| is_current);
            let text = text.ok_or(Harm::EditsClash)?;
            project.set_buffer(file.path(), Some(SourceFile::new(file.path(), text)));
        }
        if self.action.edits.iter().any(|it| project.host.reads(it.location.file.path())) {
            let folders = &self.snapshot.host_folders;
            project.set_host(project.read_host(folders, None, false, &in_turn, self.cancel)?);
        }
        Ok(project)
    }

    /// The first shader is the likeliest to fail, so it is checked before any thread starts.
    fn check_all(&self, project: &Project, touched: &[Touched]) -> Result<Rechecked, Failure> {
        let (queue, done) =
            (Mutex::new(touched.iter()), Mutex::new((Vec::new(), Effect::default())));
        let step = || -> Result<bool, Failure> {
            let Some(next) = queue.lock().next() else { return Ok(false) };
            let outcome = self.check(project, next);
            let (checked, effect) = outcome.inspect_err(|_| *queue.lock() = [].iter())?;
            let mut done = done.lock();
            done.0.push((next.shader, Arc::new(checked)));
            done.1.add(effect);
            Ok(true)
        };
        let drain = || -> Result<(), Failure> {
            while step()? {}
            Ok(())
        };
        step()?;
        let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let threads = cores.min(MOST_THREADS).min(touched.len() / SHADERS_PER_THREAD);
        thread::scope(|scope| {
            let spawn =
                |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, drain);
            let others = Vec::from_iter((1..threads).map(spawn).map_while(Result::ok));
            let joined = others.into_iter().map(|it| it.join().unwrap_or(Err(Harm::Failed.into())));
            drain().and(joined.fold(Ok(()), Result::and))
        })?;
        Ok(done.into_inner())
    }

    fn check(&self, project: &Project, touched: &Touched) -> Result<(Checked, Effect), Failure> {
        let before = &self.snapshot.shaders[touched.shader];
        let earlier =
            Earlier { checked: Arc::clone(before), since: crate::project::Since::Nothing };
        let mut check = project.begin_check(&before.root, before.role, Some(&earlier));
        check.edit_configured_signatures(|at| edited(&at.file, at.range, &self.action.edits));
        // An edit can bring a build that was not there, as a first `vk::binding` may.
        let mut builds = BTreeSet::from_iter(check.due_builds(&None));
        builds.extend(
            touched.builds.iter().map(|it| check.nearest_build(&before.variants[*it].variant)),
        );
        let permuted = before.permutations.as_ref().filter(|it| !it.findings.is_empty());
        builds.extend(permuted.map(|_| check.permutations_index()));
        for &build in &builds {
            check.run(build, self.cancel)?;
        }
        let (after, mut effect) = (check.finish(), Effect::default());
        for new in builds.iter().filter_map(|build| after.variants.get(*build)) {
            match before.variants.iter().find(|old| old.variant == new.variant) {
                Some(old) => effect.add(harm::compare(old, new, self.action, self.mended)?),
                None => harm::compare_findings(before.findings(), &new.findings, self.mended)?,
            }
        }
        if let Some((old, new)) = permuted.zip(after.permutations.as_ref()) {
            harm::compare_findings(&old.findings, &new.findings, self.mended)?;
        }
        Ok((after, effect))
    }

    fn compare_across(
        &self,
        project: &Project,
        checked: &[(usize, Arc<Checked>)],
    ) -> Result<(), Harm> {
        let mut shaders = self.snapshot.shaders.clone();
        let across = |project: &Project, shaders: &[Arc<Checked>]| {
            let programs = Vec::from_iter(shaders.iter().filter(|it| it.is_program()).cloned());
            (
                project.compare(&programs, None, &in_turn),
                project.host.count_unchecked(&programs, |_| true).0,
            )
        };
        let (before, were_unchecked) = across(&self.snapshot.project, &shaders);
        checked.iter().for_each(|(index, new)| shaders[*index] = Arc::clone(new));
        let (after, unchecked) = across(project, &shaders);
        if unchecked > were_unchecked {
            return Err(Harm::HostUnread);
        }
        harm::compare_findings(before.findings(), after.findings(), self.mended)
    }
}

/// A part of a file once the edits inside that part are made. `None` if two of them overlap.
pub(crate) fn edited(file: &SourceFile, part: TextRange, edits: &[Edit]) -> Option<String> {
    let is_inside = |it: &&Edit| it.location.is_in(file) && part.contains_range(it.location.range);
    let mut edits = Vec::from_iter(edits.iter().filter(is_inside));
    edits.sort_by_key(|edit| (edit.location.range.start(), edit.location.range.end()));
    let (mut text, mut copied) = (String::new(), usize::from(part.start()));
    for Edit { location, text: new, .. } in edits {
        text.extend([file.text().get(copied..location.range.start().into())?, new]);
        copied = location.range.end().into();
    }
    Some(text + file.text().get(copied..part.end().into())?)
}
