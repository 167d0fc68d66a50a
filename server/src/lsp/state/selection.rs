//! What the user has picked, and so the build through which each document is shown.

use std::path::Path;

use serde::{Deserialize, Deserializer};
use tower_lsp::lsp_types::TextDocumentIdentifier;
use url::Url;

use super::State;
use crate::lsp::document::Document;
use crate::lsp::recent::Context;
use crate::project::{Checked, Variant};

/// The parameters of `hlslBindings/select`. A key that is left out keeps its choice.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(in crate::lsp) struct Selection {
    text_document: Option<TextDocumentIdentifier>,
    #[serde(deserialize_with = "given")]
    entry: Option<Option<String>>,
    #[serde(deserialize_with = "given")]
    includer: Option<Option<Url>>,
    #[serde(deserialize_with = "given")]
    variant: Option<Variant>,
}

fn given<'de, T: Deserialize<'de>, D: Deserializer<'de>>(value: D) -> Result<Option<T>, D::Error> {
    T::deserialize(value).map(Some)
}

impl State {
    pub(in crate::lsp) fn select(&mut self, selection: Selection) {
        let Selection { text_document, entry, includer, variant } = selection;
        let includer = includer.map(|uri| uri.map(|uri| self.documents.path_of(&uri)));
        let path = text_document.map(|document| self.documents.path_of(&document.uri));
        if let Some(document) = path.and_then(|path| self.documents.get_mut(&path)) {
            document.selected_entry = entry.unwrap_or(document.selected_entry.take());
            document.selected_includer = includer.unwrap_or(document.selected_includer.take());
        }
        self.selected_variant = variant.unwrap_or(self.selected_variant.take());
        self.reporting.views_changed = true;
        self.flush();
    }

    /// Prefers the document's own unit, then the includer that was picked, then one that has the
    /// selected variant, an open one first. `None` for C++ that no shader includes.
    pub(in crate::lsp) fn context_of(&self, document: &Document) -> Option<Context> {
        let path = document.file.path();
        let result = |root: &Path| self.results.get(root);
        let within = |checked: &Checked| self.context_within(checked, path);
        let picked = [path].into_iter().chain(document.selected_includer.as_deref());
        if let Some(context) = picked.filter_map(result).find_map(within) {
            return Some(context);
        }
        let open = self.results.includers(path).filter(|it| self.documents.contains(&it.root));
        let mut candidates = open.chain(self.results.includers(path)).filter_map(within);
        let Some(first) = candidates.next() else {
            let selected = &self.selected_variant;
            let variant =
                result(path).map_or(selected, |own| own.nearest_variant(selected)).clone();
            return self.is_hlsl(document).then(|| Context { root: path.to_owned(), variant });
        };
        if self.selected_variant.is_none() || first.variant == self.selected_variant {
            return Some(first);
        }
        Some(candidates.find(|it| it.variant == self.selected_variant).unwrap_or(first))
    }

    /// The selected variant of one root if that reads `file`, or else the first that does.
    fn context_within(&self, checked: &Checked, file: &Path) -> Option<Context> {
        let variants = || self.results.contexts_in(checked, file).map(|(_, variant, _)| variant);
        let selected = variants().find(|&variant| *variant == self.selected_variant);
        let variant = selected.or_else(|| variants().next())?;
        Some(Context { root: checked.root.clone(), variant: variant.clone() })
    }
}
