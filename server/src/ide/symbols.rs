//! The file's bindings, for the editor's outline.

use text_size::TextRange;

use super::View;
use super::declared::Declared;
use super::wording::set_binding;

pub(crate) struct DocumentSymbol {
    pub(crate) name: String,
    pub(crate) detail: String,
    pub(crate) range: TextRange,
    pub(crate) name_range: TextRange,
}

impl<'a> View<'a> {
    /// In the order of the text.
    pub(crate) fn symbols(self) -> Vec<DocumentSymbol> {
        let mut declaration = self.declaration_finder();
        let symbol = |declared: Declared<'a>| {
            let place = if self.is_vulkan() {
                declared.descriptor().and_then(|descriptor| descriptor.place).map(set_binding)
            } else {
                self.shown_slot(declared).map(|slot| slot.to_string())
            };
            let place = place.map(|place| format!("{place} · ")).unwrap_or_default();
            Some(DocumentSymbol {
                name: declared.name().to_owned(),
                detail: place + &declared.type_name(),
                range: declaration(declared.unit, declared.global())?,
                name_range: declared.location().range,
            })
        };
        let mut symbols: Vec<_> = self.declared_here().into_iter().filter_map(symbol).collect();
        symbols.sort_by_key(|symbol| symbol.name_range.start());
        symbols
    }
}
