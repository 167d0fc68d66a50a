//! Finds the C++ struct that fills a buffer: by a comment, a shared header, an upload, or names.
//!
//! Invariant: where several structs are about as likely, the buffer differs only if it differs from
//! all of them.

use std::path::Path;
use std::sync::Arc;

use super::program::HostProgram;
use super::shelf::{HostFile, Library, Sketched};
use crate::data::{DataLayout, Likeness, MemberName, Pairs};
use crate::host::{HostFileKind, StructSketch, best, is_uploaded, shared_head};
use crate::source::Location;

pub(super) const MARK: &str = "hlsl-bindings: mirrors(";
/// How many of the structs that are about as likely are read.
const MAX_RIVALS: usize = 8;

/// What a comment says of a buffer or a struct.
pub(super) enum Stated<'a> {
    Nothing,
    NoPair,
    /// With the place of the name.
    Pair(&'a str, Location),
}

/// Reads the comment on the line of a declaration, or on those just above it.
pub(super) fn stated(site: &Location) -> Stated<'_> {
    let (text, at) = (site.file.text(), usize::from(site.range.start()));
    let Some((before, after)) = text.split_at_checked(at) else { return Stated::Nothing };
    let mut start = before.rfind('\n').map_or(0, |it| it + 1);
    for line in text[..start].split_inclusive('\n').rev() {
        if !line.trim_start().starts_with(['/', '*']) {
            break;
        }
        start -= line.len();
    }
    let near = &text[start..at + after.find('\n').unwrap_or(after.len())];
    let Some(first) = near.find(MARK).map(|it| start + it + MARK.len()) else {
        return Stated::Nothing;
    };
    let list = text[first..].split([')', '\n']).next().unwrap_or_default();
    let range = text_size::TextRange::at((first as u32).into(), (list.len() as u32).into());
    match list.trim() {
        "none" => Stated::NoPair,
        name => Stated::Pair(name, Location::new(&site.file, range)),
    }
}

/// A struct that may fill a buffer.
pub(super) struct Candidate {
    pub(super) file: Arc<HostFile>,
    index: usize,
    /// How many members go together, in halves, and whether its file is the shader's own.
    score: (usize, bool),
}

impl Candidate {
    pub(super) fn sketch(&self) -> &StructSketch {
        &self.file.structs()[self.index].sketch
    }

    pub(super) fn brace(&self) -> Location {
        Location::new(&self.file.file, self.sketch().brace)
    }
}

/// What is looked for.
pub(super) struct Wanted<'a> {
    pub(super) shader: &'a Path,
    /// The names of the buffer and of its struct.
    pub(super) names: Vec<&'a str>,
    pub(super) record: &'a DataLayout,
    /// It is a member of a buffer among others, so that only a namesake counts.
    pub(super) is_inner: bool,
}

impl Wanted<'_> {
    fn is_likely(&self, pairs: &Pairs, is_namesake: bool, is_linked: bool, is_own: bool) -> bool {
        let ([own, others], halves, same) =
            (pairs.counts, pairs.halves(), pairs.count(Likeness::Same));
        if is_namesake {
            return same >= 1 && halves >= own.min(others);
        }
        let has_most =
            3 * halves >= 4 * own && 2 * halves >= others && same >= if is_linked { 2 } else { 3 };
        let is_alike =
            same >= 1 && halves >= 3 && 5 * halves >= 4 * own && 3 * halves >= 2 * others;
        !self.is_inner && (has_most || is_alike && is_linked && is_own && pairs.keep_order())
    }
}

impl Library<'_> {
    fn candidates<'f>(
        &self,
        files: impl Iterator<Item = &'f Arc<HostFile>>,
        program: &HostProgram,
        halves: impl Fn(&Sketched) -> Option<usize>,
    ) -> Vec<Candidate> {
        let mut all = Vec::new();
        for file in files {
            all.extend(file.structs().iter().enumerate().filter_map(|(index, it)| {
                let score = (halves(it)?, program.is_own(file.file.path()));
                Some(Candidate { file: Arc::clone(file), index, score })
            }));
        }
        all
    }

    /// The structs that a comment ties to the buffer. `name` is that in the shader's comment.
    pub(super) fn stated_structs(
        &self,
        wanted: &Wanted<'_>,
        name: Option<&str>,
        program: &HostProgram,
    ) -> Vec<Candidate> {
        let is_meant = |it: &Sketched| match (name, stated(&it.sketch.start)) {
            (Some(name), _) => name.rsplit("::").next() == Some(&it.sketch.name),
            (None, Stated::Pair(buffer, _)) => wanted.names.contains(&buffer),
            (None, _) => false,
        };
        let may_hold = |it: &&Arc<HostFile>| name.is_some() || it.has_comment;
        let own = self.candidates(program.files.iter().filter(may_hold), program, |it| {
            is_meant(it).then_some(0)
        });
        if !own.is_empty() {
            return own;
        }
        let names = name.map_or(wanted.names.clone(), |it| Vec::from_iter(it.rsplit("::").take(1)));
        let others = names.into_iter().flat_map(|it| self.naming(it));
        let others = best(others, |it| shared_head(it, wanted.shader));
        let files = Vec::from_iter(others.into_iter().filter_map(|it| self.file(it)));
        self.candidates(files.iter().filter(may_hold), program, |it| is_meant(it).then_some(0))
    }

    /// The structs whose names say that they fill the buffer, likeliest first.
    pub(super) fn named_structs(
        &self,
        wanted: &Wanted<'_>,
        program: &HostProgram,
    ) -> Vec<Candidate> {
        let (members, is_linked) = (wanted.record.member_names(), program.users.are_linked);
        let keys = Vec::from_iter(members.iter().filter_map(MemberName::key));
        let own_names = Vec::from_iter(wanted.names.iter().map(|it| MemberName::new(it)));
        let halves = |Sketched { sketch, keys: others }: &Sketched, needs_name: bool| {
            keys.iter().any(|it| others.binary_search(it).is_ok()).then_some(())?;
            let name = MemberName::new(&sketch.name);
            let is_namesake = own_names.iter().any(|it| it.is_same(&name));
            (is_namesake || !needs_name).then_some(())?;
            let pairs = Pairs::new(&members, &sketch.members);
            let is_free = || matches!(stated(&sketch.start), Stated::Nothing);
            (wanted.is_likely(
                &pairs,
                is_namesake,
                is_linked,
                program.is_own(sketch.start.file.path()),
            ) && is_free())
            .then(|| pairs.halves())
        };
        let mut all =
            self.candidates(program.files.iter(), program, |it| halves(it, wanted.is_inner));
        for name in &wanted.names {
            let files = self.definers(name, program, wanted.shader);
            all.extend(self.candidates(files.iter(), program, |it| halves(it, true)));
        }
        all.sort_by_key(|it| std::cmp::Reverse(it.score));
        let Some((halves, is_own)) = all.first().map(|it| it.score) else { return all };
        all.retain(|it| it.score.0 + 1 >= halves && it.score.1 >= is_own);
        if all.len() > MAX_RIVALS {
            all.clear();
        }
        all
    }

    pub(super) fn is_uploaded(&self, candidate: &Candidate, program: &HostProgram) -> bool {
        let mut files = Vec::from_iter(program.own_files().map(|it| Arc::clone(&it.file)));
        files.push(Arc::clone(&candidate.file.file));
        files.extend(
            self.includers(candidate.file.file.path()).iter().map(|it| Arc::clone(&it.file)),
        );
        is_uploaded(candidate.sketch(), &files)
    }

    /// A source in which to read a header whose meaning may depend on what comes before it.
    pub(super) fn context_of(&self, header: &Path, program: &HostProgram) -> Option<Arc<HostFile>> {
        let is_source = HostFileKind::of(header) == Some(HostFileKind::Source);
        let mut sources = if is_source { Vec::new() } else { self.sources_around(header) };
        sources.sort_by_key(|it| !program.is_own(it.file.path()));
        sources.into_iter().next()
    }

    /// Whether C++ includes a file that a shader has a struct from.
    pub(super) fn is_shared(&self, header: &Path) -> bool {
        !self.sources_around(header).is_empty()
    }
}
