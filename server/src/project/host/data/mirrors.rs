//! Holds each buffer of a shader against the C++ struct that fills it.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::pair::{Candidate, Stated, Wanted, stated};
use super::shelf::Library;
use super::supplies::Supplied;
use crate::data::{BufferKind, DataLayout, Form, Packing, Reads};
use crate::host::HostStruct;
use crate::pipeline::BufferData;
use crate::rules::{Finding, HOST_LINK, Mirror, Verdict, check_mirror};
use crate::source::Location;

/// How many of the structs inside one buffer may look for a mirror of their own.
const MAX_RECORDS: usize = 64;

/// Picks the mirror among a file's structs. An inner `None` says that a comment denies the pair.
type Finder<'a> = dyn Fn(&[HostStruct]) -> Option<Option<Arc<DataLayout>>> + 'a;

/// One buffer under one build.
pub(super) struct Check<'a> {
    pub(super) library: &'a Library<'a>,
    pub(super) of: Supplied<'a>,
    pub(super) buffer: &'a BufferData,
    pub(super) reads: &'a Reads,
    /// The build's own, and then those that flags which we have not seen may give it.
    pub(super) packings: &'a [Packing],
    pub(super) are_flags_known: bool,
}

/// A struct in the buffer, or the buffer itself.
#[derive(Clone, Copy)]
struct Part<'a> {
    /// Under each packing.
    layouts: &'a [&'a DataLayout],
    /// It is all that the buffer holds, once or in an array.
    is_whole: bool,
    is_element: bool,
}

impl Check<'_> {
    /// One for each struct that has a mirror.
    pub(super) fn verdicts(&self) -> Vec<Verdict> {
        let mut packed = Vec::from_iter(self.packings.iter().map(|it| self.buffer.packed(*it)));
        // Push constants that start at a stated offset are pushed from a struct that starts there.
        let is_pushed = |_: &_| self.buffer.kind == BufferKind::PushConstants;
        packed.splice(
            0..0,
            Vec::from_iter(packed.iter().filter(is_pushed).filter_map(|it| it.without_lead())),
        );
        let mut open = vec![(
            Vec::from_iter(packed.iter().map(|it| &**it)),
            true,
            self.buffer.kind == BufferKind::Element,
        )];
        let (mut verdicts, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some((layouts, is_whole, is_element)) =
            open.pop().filter(|_| seen.len() <= MAX_RECORDS)
        {
            let members = layouts[0].members();
            let wraps = matches!(members, [only] if !only.layout.innermost().members().is_empty());
            let is_array = wraps && matches!(members[0].layout.form, Form::Array { .. });
            let part = Part { layouts: &layouts, is_whole, is_element };
            if let Some(verdict) =
                (!members.is_empty() && (!wraps || is_array)).then(|| self.verdict(part)).flatten()
            {
                verdicts.push(verdict);
                continue;
            }
            for (index, member) in members.iter().enumerate().filter(|(_, it)| self.reads.has(it)) {
                let inner = layouts
                    .iter()
                    .filter_map(|it| Some(it.members().get(index)?.layout.innermost()));
                let record = member.layout.innermost();
                if !record.members().is_empty() && seen.insert(std::ptr::from_ref(record)) {
                    open.push((
                        inner.collect(),
                        is_whole && wraps && !is_array,
                        is_element && wraps && !is_array,
                    ));
                }
            }
        }
        verdicts
    }

    /// `None` if nothing mirrors the part.
    fn verdict(&self, part: Part<'_>) -> Option<Verdict> {
        let (library, program, record) = (self.library, self.of.program, part.layouts[0]);
        let mut names = vec![&*record.type_name];
        names
            .extend(Some(&*self.buffer.name).filter(|it| part.is_whole && *it != record.type_name));
        let wanted =
            Wanted { shader: &self.of.shader.root, names, record, is_inner: !part.is_whole };
        let comment = match stated(&self.buffer.site) {
            Stated::NoPair => return Some(Verdict::Agrees),
            Stated::Pair(name, place) if part.is_whole => Some((name, place)),
            _ => None,
        };
        let meant = library.stated_structs(&wanted, comment.as_ref().map(|it| it.0), program);
        if let Some((name, place)) = comment.filter(|_| meant.is_empty()) {
            let message =
                format!("no C++ struct named `{name}` was found for `{}`", self.buffer.name);
            return Some(Verdict::Differs(Box::new(Finding::new(&HOST_LINK, place, message))));
        } else if !meant.is_empty() {
            return Some(Verdict::of_all(
                meant.iter().map(|it| self.against_brace(part, &it.brace(), true)),
            ));
        }
        let last = &record.members().last()?.site;
        if library.is_shared(last.file.path()) {
            let is_twin = |it: &HostStruct| it.layout.members().iter().any(|it| it.site == *last);
            let is_denied = |it: &HostStruct| matches!(stated(&it.brace), Stated::NoPair);
            let find = |all: &[HostStruct]| {
                let twin = all
                    .iter()
                    .filter(|it| is_twin(it))
                    .min_by_key(|it| it.layout.members().len())?;
                Some(if is_denied(twin) { None } else { Some(Arc::clone(&twin.layout)) })
            };
            if let Some(verdict) = self.against(part, last.file.path(), &find, true) {
                return Some(verdict);
            }
        }
        let named = library.named_structs(&wanted, program);
        let verdicts = Vec::from_iter(named.iter().filter_map(|it| self.against_named(part, it)));
        let by_name = (!verdicts.is_empty()).then(|| Verdict::of_all(verdicts));
        if !part.is_whole || matches!(by_name, Some(Verdict::Agrees)) {
            return by_name;
        }
        let uploaded =
            library.upload(self.of, self.buffer).filter(|it| !matches!(stated(it), Stated::NoPair));
        uploaded.map(|brace| self.against_brace(part, &brace, true)).or(by_name)
    }

    /// A struct whose bytes are never handed on is only the model for one that is.
    fn against_named(&self, part: Part<'_>, candidate: &Candidate) -> Option<Verdict> {
        let verdict = self.against_brace(part, &candidate.brace(), false);
        let is_model = !matches!(verdict, Verdict::Agrees)
            && !self.library.is_uploaded(candidate, self.of.program);
        (!is_model).then_some(verdict)
    }

    fn against_brace(&self, part: Part<'_>, brace: &Location, is_certain: bool) -> Verdict {
        let find = |all: &[HostStruct]| {
            all.iter().find(|it| it.brace == *brace).map(|it| Some(Arc::clone(&it.layout)))
        };
        self.against(part, brace.file.path(), &find, is_certain).unwrap_or(Verdict::Silent)
    }

    /// Reads a header by itself, and unless that settles it, in a source that includes it.
    fn against(
        &self,
        part: Part<'_>,
        file: &Path,
        find: &Finder<'_>,
        is_certain: bool,
    ) -> Option<Verdict> {
        let judge = |root: &Path| {
            let Some(host) = find(&self.library.structs(root, file)?.all)? else {
                return Some((Verdict::Agrees, true));
            };
            let verdicts = part.layouts.iter().map(|shader| {
                let (buffer, reads, is_element) = (self.buffer, self.reads, part.is_element);
                check_mirror(
                    Mirror { buffer, reads, shader, host: &host, is_certain, is_element },
                    self.are_flags_known,
                )
            });
            Some((Verdict::of_all(verdicts), host.is_whole()))
        };
        let aligns = self.library.code.scan.with(|it| it.aligns_vectors).next().is_some();
        match judge(file) {
            Some((Verdict::Agrees, true)) if !aligns => Some(Verdict::Agrees),
            alone => {
                let context = self.library.context_of(file, self.of.program);
                context.and_then(|it| judge(it.file.path())).or(alone).map(|(verdict, _)| verdict)
            }
        }
    }
}
