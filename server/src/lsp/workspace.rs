//! Requests about the whole workspace: its symbols, and its map. Both wait until every shader has
//! been checked, since a slot that is missing from the answer would look free.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{SymbolInformation, SymbolKind};

use super::state::Wide;
use super::widely::{POLL, on_own_thread};
use super::workers::Workers;

pub(super) async fn symbols(
    workers: &Workers,
    query: String,
) -> Result<Option<Vec<SymbolInformation>>> {
    let Wide { snapshot, converter, .. } = checked(workers).await;
    on_own_thread(Box::new(move |_| {
        #[expect(deprecated, reason = "the type can only be built with its field `deprecated`")]
        let symbols = snapshot.search(&query).into_iter().filter_map(|found| {
            Some(SymbolInformation {
                location: converter.location(&found.site)?,
                name: found.label,
                kind: SymbolKind::VARIABLE,
                container_name: Some(found.type_name),
                tags: None,
                deprecated: None,
            })
        });
        Ok(Some(symbols.collect()))
    }))
    .await
}

pub(super) async fn map(workers: &Workers) -> Result<Option<Value>> {
    let Wide { snapshot, converter, .. } = checked(workers).await;
    on_own_thread(Box::new(move |_| {
        let atlas = snapshot.atlas(|_| true, &|path| converter.short_name(path));
        let uris = atlas.files.iter().filter_map(|(name, path)| Some((name, converter.uri(path)?)));
        Ok(atlas.page().ok().map(|html| json!({ "html": html, "uris": BTreeMap::from_iter(uris) })))
    }))
    .await
}

async fn checked(workers: &Workers) -> Wide {
    while !workers.state().is_checked() {
        tokio::time::sleep(POLL).await;
    }
    workers.state().wide()
}
