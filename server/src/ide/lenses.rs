//! The line above each entry point: how much it binds, and what its root signature costs.

use text_size::TextRange;

use super::View;
use super::declared::EntryPoint;
use super::wording::counted;
use crate::rootsig::MAX_COST;

pub(crate) struct Lens {
    pub(crate) range: TextRange,
    pub(crate) title: String,
    pub(crate) entry: String,
}

impl View<'_> {
    /// In the order of the text.
    pub(crate) fn lenses(self) -> Vec<Lens> {
        let lens = |entry: EntryPoint<'_>| {
            let mut title = counted(entry.bindings().count() as u64, "resource");
            if let Some(signature) = entry.global_signature().filter(|it| it.parsed.is_complete()) {
                title +=
                    &format!(" · root signature {} of {MAX_COST} DWORDs", signature.parsed.cost());
            }
            // A lens may not span lines.
            let range = TextRange::empty(self.heading(entry)?.start());
            Some(Lens { range, title, entry: entry.name().to_owned() })
        };
        let mut lenses: Vec<_> = self.entry_points().filter_map(lens).collect();
        lenses.sort_by_key(|lens| lens.range.start());
        lenses
    }
}
