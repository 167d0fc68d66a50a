//! Keeps what the text between two includes gives, for every unit that reads it under the same macros.
//!
//! A passage runs from some point of a file to the next directive that does more than define or test
//! macros. Includes are therefore always followed anew, and no token is kept twice. Units
//! share its tokens and its macro calls without a copy.
//!
//! Invariant: replaying a passage leaves the preprocessor just as reading it would.

use std::cell::Cell;
use std::mem::take;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::directives::Conditional;
use super::ledger::{Mark, Numbers, Page};
use super::list::Run;
use super::macros::{Definition, Macro};
use super::version::VersionQuestions;
use super::{MAX_WORK, Preprocessor, USUAL_TOKENS};
use crate::source::{Symbol, Table, Tokens, mix};

/// A shorter passage is read as fast as it is found. The texts of tests are all shorter.
const FEWEST_TOKENS: usize = if cfg!(any(test, feature = "fuzzing")) { 1 } else { 128 };
/// For how many sets of macros one passage is kept.
const VARIANTS: u64 = 6;

#[derive(Default)]
pub(crate) struct PassageCache {
    passages: Table<Passage>,
    /// The places that have been read before. A text that is read only once is not worth keeping.
    seen: Table<()>,
    numbers: Numbers,
}

struct Passage {
    /// The macros that it asked for, in order. Conditions mostly come first, and so fail first.
    asked: Box<[(Symbol, Option<Asked>)]>,
    /// Its other names, which were no macros.
    plain: Box<[Symbol]>,
    tokens: Arc<Run>,
    digest: u64,
    page: Arc<Page>,
    inactive: Box<[Tokens]>,
    entered: Box<[usize]>,
    questions: Questions,
    /// What it leaves each name that it defines or undefines.
    defined: Box<[(Symbol, Option<Definition>)]>,
    /// The file's open conditionals at its end, and the token and the directive that follow it.
    conditionals: Box<[Conditional]>,
    end: (usize, usize),
    work: usize,
}

/// A macro as a passage found it.
#[derive(Clone, Copy)]
struct Asked {
    spelling: u64,
    /// Where it was defined, if its tokens may have come out: the file, and the place there.
    origin: Option<(u16, u64)>,
}

/// The lengths of the output's lists, and the work done.
#[derive(Clone, Copy)]
struct Counts {
    tokens: usize,
    ledger: Mark,
    inactive: usize,
    entered: usize,
    work: usize,
}

/// What a text has asked that another build may answer differently.
#[derive(Default)]
struct Questions {
    missed: FxHashSet<Symbol>,
    reads_stage: bool,
    of_version: VersionQuestions,
}

/// A passage that is being read.
pub(super) struct Recording {
    key: u64,
    before: Counts,
    /// Those of the text before it.
    questions: Questions,
    asked: Vec<(Symbol, Option<Rc<Macro>>)>,
    touched: FxHashMap<Symbol, Touch>,
    /// It has done something that depends on more than macros.
    is_spoilt: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Touch {
    pub(super) is_put_out: bool,
    pub(super) is_changed: bool,
}

impl Preprocessor<'_> {
    /// Notes that the text depends on what a name means now, which it may be about to change.
    pub(super) fn touch(&mut self, name: Symbol, touch: Touch) {
        let Some(Recording { asked, touched, .. }) = &mut self.recording else { return };
        let known = touched.entry(name).or_insert_with(|| {
            asked.push((name, self.macros.get(name).cloned()));
            Touch::default()
        });
        // The tokens of a definition that the passage has made itself are its own.
        known.is_put_out |= touch.is_put_out && !known.is_changed;
        known.is_changed |= touch.is_changed;
    }

    pub(super) fn spoil_passage(&mut self) {
        self.recording.iter_mut().for_each(|it| it.is_spoilt = true);
    }

    fn counts(&self) -> Counts {
        let output = &self.output;
        Counts {
            tokens: output.tokens.len(),
            ledger: output.ledger.mark(),
            inactive: output.inactive.len(),
            entered: output.entered.len(),
            work: self.work,
        }
    }

    fn take_questions(&mut self) -> Questions {
        Questions {
            missed: take(&mut self.output.missed),
            reads_stage: take(&mut self.output.reads_stage),
            of_version: take(&mut self.output.version_questions),
        }
    }

    fn add_questions(&mut self, questions: &Questions) {
        self.output.missed.extend(&questions.missed);
        self.output.reads_stage |= questions.reads_stage;
        self.output.version_questions.add(questions.of_version);
    }

    /// Replays the passage that starts here, or else starts to record it.
    pub(super) fn begin_passage(&mut self) {
        let (Some(cache), Some(file), Some(cursor)) =
            (self.passages, self.includers.last(), self.cursors.last())
        else {
            return;
        };
        if cursor.end.saturating_sub(cursor.token) < FEWEST_TOKENS || self.may_be_wrong() {
            return;
        }
        let dialect = u64::from(self.is_fxc()) * 2 + u64::from(self.options.legacy_macro_expansion);
        let key = [cursor.token as u64, cursor.end as u64, cursor.file.into(), dialect]
            .into_iter()
            .fold(file.digest(), mix);
        if cache.seen.find(key).is_none() {
            cache.seen.keep(key, (), 16, USUAL_TOKENS);
            return;
        }
        let mut known = (0..VARIANTS).filter_map(|variant| cache.passages.find(mix(key, variant)));
        let found = known.find(|it| self.holds(it) && self.output.ledger.adopt(&it.page));
        tracing::trace!(is_kept = found.is_some(), "header");
        if let Some(passage) = found {
            return self.replay(&passage);
        }
        let (before, questions) = (self.counts(), self.take_questions());
        let (asked, touched) = Default::default();
        self.recording =
            Some(Recording { key, before, questions, asked, touched, is_spoilt: false });
    }

    fn holds(&self, passage: &Passage) -> bool {
        let is_as_asked =
            |(name, then): &(Symbol, Option<Asked>)| match (then, self.macros.get(*name)) {
                (Some(then), Some(now)) => {
                    then.spelling == now.spelling
                        && then.origin.is_none_or(|it| it == (now.name.file, now.place))
                }
                (then, now) => then.is_none() && now.is_none(),
            };
        passage.asked.iter().all(is_as_asked)
            && !passage.plain.iter().any(|name| self.macros.contains(*name))
            && self.work + passage.work <= MAX_WORK
    }

    fn replay(&mut self, passage: &Passage) {
        let Some(cursor) = self.cursors.last_mut() else { return };
        let (output, file) = (&mut self.output, cursor.file);
        let start = output.tokens.len();
        output.tokens.append(Arc::clone(&passage.tokens));
        output.passages.push((start..output.tokens.len(), passage.digest));
        output.inactive.extend(passage.inactive.iter().map(|it| (file, it.clone())));
        output.entered.extend(passage.entered.iter().map(|it| (file, *it)));
        (cursor.token, cursor.directive) = passage.end;
        self.conditionals.truncate(cursor.outer_conditionals);
        self.conditionals.extend_from_slice(&passage.conditionals);
        self.add_questions(&passage.questions);
        for (name, definition) in &passage.defined {
            match definition.clone() {
                Some(definition) => self.macros.insert(Rc::new(Macro {
                    definition,
                    doubtful: false,
                    expanding: Cell::new(false),
                })),
                None => self.macros.remove(*name),
            }
        }
        self.work += passage.work;
    }

    /// Keeps the passage that ends here, if it was recorded.
    pub(super) fn end_passage(&mut self) {
        let Some(mut recording) = self.recording.take() else { return };
        let questions = self.take_questions();
        self.output.missed = take(&mut recording.questions.missed);
        self.add_questions(&recording.questions);
        self.add_questions(&questions);
        let (Some(cache), Some(cursor)) = (self.passages, self.cursors.last()) else { return };
        let Recording { key, before, asked, touched, is_spoilt, .. } = recording;
        let work = self.work - before.work;
        if is_spoilt || work < FEWEST_TOKENS || self.halted || self.may_be_wrong() {
            return;
        }
        let mut tokens = self.output.tokens.split_off(before.tokens);
        let page = self.output.ledger.share_since(before.ledger, &mut tokens, &cache.numbers);
        let run = Run::new(tokens);
        self.output.tokens.append(Arc::clone(&run));
        let Some(page) = page else { return };
        let (output, touch) = (&self.output, |name| touched.get(name).copied().unwrap_or_default());
        let tokens = &run.tokens;
        let names = tokens.iter().filter(|it| it.is_name()).map(|it| it.symbol);
        let plain = FxHashSet::from_iter(names).into_iter().filter(|it| !touched.contains_key(it));
        let as_asked = |(name, found): &(Symbol, Option<Rc<Macro>>)| {
            let asked = found.as_ref().map(|it| Asked {
                spelling: it.definition.spelling,
                origin: Some((it.definition.name.file, it.definition.place)).filter(|_| {
                    it.body.is_some() && touched.get(name).is_some_and(|it| it.is_put_out)
                }),
            });
            (*name, asked)
        };
        let changed = asked.iter().map(|(name, _)| name).filter(|name| touch(*name).is_changed);
        let passage = Passage {
            asked: asked.iter().map(as_asked).collect(),
            plain: plain.collect(),
            tokens: Arc::clone(&run),
            digest: tokens.iter().fold(0, |all, it| mix(all, it.symbol.bits() ^ it.gap as u64)),
            page,
            inactive: output.inactive[before.inactive..].iter().map(|it| it.1.clone()).collect(),
            entered: output.entered[before.entered..].iter().map(|it| it.1).collect(),
            questions,
            defined: changed
                .map(|name| (*name, self.macros.get(*name).map(|it| it.definition.clone())))
                .collect(),
            conditionals: self.conditionals[cursor.outer_conditionals..].into(),
            end: (cursor.token, cursor.directive),
            work,
        };
        self.output.passages.push((before.tokens..output.tokens.len(), passage.digest));
        let mut slots = (0..VARIANTS).map(|variant| mix(key, variant));
        let free = slots.find(|slot| !cache.passages.has(*slot));
        let weight = tokens.len().max(passage.asked.len()) / 2;
        // The first variants stay, since they are mostly those of the builds, and not of permutations.
        cache.passages.keep(free.unwrap_or(mix(key, VARIANTS - 1)), passage, weight, USUAL_TOKENS);
    }
}
