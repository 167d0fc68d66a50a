//! Completion inside `register(`, `vk::binding(` and root signature strings.
//!
//! The text at the cursor is half typed and seldom parses, so the place is recognised from the
//! file's own tokens. The analysis only says what is taken.

mod annotation;
mod signature;

use text_size::{TextRange, TextSize};

use super::View;

/// How many free registers, spaces or bindings are listed.
const MAX_NUMBERS: usize = 6;

pub(crate) struct Completion {
    pub(crate) label: String,
    pub(crate) detail: Option<String>,
    pub(crate) kind: CompletionKind,
    pub(crate) replaces: TextRange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CompletionKind {
    Register,
    Keyword,
    Value,
}

impl View<'_> {
    /// Best first.
    pub(crate) fn completions(self, offset: TextSize) -> Vec<Completion> {
        self.complete_signature(offset)
            .or_else(|| self.complete_annotation(offset))
            .unwrap_or_default()
    }
}

/// The first few distinct labels, each with its detail.
fn numbers(
    offers: impl IntoIterator<Item = (String, String)>,
    replaces: TextRange,
) -> Vec<Completion> {
    let mut list = Vec::<Completion>::new();
    for (label, detail) in offers {
        if list.len() == MAX_NUMBERS {
            break;
        }
        if list.iter().all(|kept| kept.label != label) {
            list.push(Completion {
                label,
                detail: Some(detail),
                kind: CompletionKind::Register,
                replaces,
            });
        }
    }
    list
}
