//! The signs of an entry point that show without a parse. In a header, its helpers have none of them.

use crate::preprocess::Preprocessed;
use crate::source::{Token, word};

pub(crate) fn has_entry_name(name: &str) -> bool {
    name.starts_with("main")
        || name.contains("Main")
        || name.ends_with("_main")
        || ["VS", "PS"].iter().any(|stage| name.starts_with(stage) || name.ends_with(stage))
}

/// Whether the function with this first token and name has an attribute, `export`, or a telling name.
pub(crate) fn stands_out(source: &Preprocessed, first: &Token, name: &Token) -> bool {
    matches!(first.symbol, word::OPEN_BRACKET | word::EXPORT) || has_entry_name(&source.text(name))
}
