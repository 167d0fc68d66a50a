//! What can be wrong with a root signature.

use text_size::TextRange;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FaultKind {
    /// The text is not in the language.
    Syntax,
    /// A value, a combination of flags or a table is not allowed.
    Invalid,
    /// Two clauses that one stage sees share a register.
    Overlap,
    /// DXC accepts it, but the runtime does not.
    Runtime,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Fault {
    pub(crate) kind: FaultKind,
    /// The text to change.
    pub(crate) range: TextRange,
    pub(crate) message: String,
    pub(crate) related: Option<(TextRange, String)>,
}

impl Fault {
    pub(super) fn new(kind: FaultKind, range: TextRange, message: impl Into<String>) -> Self {
        Self { kind, range, message: message.into(), related: None }
    }

    pub(super) fn with_related(self, range: TextRange, message: impl Into<String>) -> Self {
        Self { related: Some((range, message.into())), ..self }
    }
}

/// The user's text between backticks, cut short and without what would end the quotation.
pub(super) fn quoted(text: &str) -> String {
    const LONGEST: usize = 64;
    match text.chars().next() {
        Some('`') => "a backtick".to_owned(),
        Some(first) if first.is_control() => format!("`{}`", first.escape_default()),
        _ if text.chars().nth(LONGEST).is_some() => format!("`{text:.LONGEST$}...`"),
        _ => format!("`{text}`"),
    }
}

/// How to mend a `word` that is none of `names`: the one that was probably meant, or the choice.
pub(super) fn advice(word: &str, names: &[&str]) -> String {
    correction(word, names).unwrap_or_else(|| choice(names))
}

pub(super) fn correction(word: &str, names: &[&str]) -> Option<String> {
    nearest(word, names).map(|name| format!("did you mean `{name}`?"))
}

pub(super) fn choice(names: &[&str]) -> String {
    const LONGEST_LIST: usize = 8;
    match names {
        [only] => format!("write `{only}`"),
        [most @ .., last] if names.len() <= LONGEST_LIST => {
            format!("write `{}` or `{last}`", most.join("`, `"))
        }
        _ => format!("write a name such as `{}`", names.first().unwrap_or(&"")),
    }
}

fn nearest<'a>(word: &str, names: &[&'a str]) -> Option<&'a str> {
    const LONGEST_WORD: usize = 100;
    if word.len() > LONGEST_WORD {
        return None;
    }
    let word = word.to_ascii_uppercase();
    let scored = names.iter().filter_map(|&name| {
        let upper = name.to_ascii_uppercase();
        // People leave out a prefix (`PIXEL`), or paste that of the C API (`D3D12_...`).
        let differs_by_prefix =
            upper.ends_with(&format!("_{word}")) || word.ends_with(&format!("_{upper}"));
        let distance = if differs_by_prefix { 0 } else { strsim::osa_distance(&word, &upper) };
        (distance <= (word.len() / 3).min(4)).then_some((distance, name))
    });
    scored
        .min_by_key(|&(distance, name)| (distance, name.len().abs_diff(word.len())))
        .map(|it| it.1)
}
