//! The editor's settings, as they arrive by three routes.
//!
//! The most specific that says anything applies whole: a folder's, then the general ones, then
//! `initializationOptions`. Settings with a fault are refused, and the last good ones stay.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::project::{EditorSettings, Settings};

pub(super) const SECTION: &str = "hlslBindings";

type Keys = Map<String, Value>;

#[derive(Clone, Copy)]
pub(super) enum Route<'a> {
    Initialization,
    General,
    Folder(&'a Path),
}

/// Holds only keys that parse.
#[derive(Default)]
pub(super) struct ClientSettings {
    initial: Keys,
    general: Keys,
    by_folder: BTreeMap<PathBuf, Keys>,
    last_refused: Option<Keys>,
}

impl ClientSettings {
    /// Returns what is wrong with the section, unless that was just said for another route.
    pub(super) fn receive(&mut self, route: Route<'_>, section: Value) -> Option<String> {
        let Value::Object(mut keys) = section else { return None };
        // `server` belongs to the client, and Lua cannot tell an empty list from an empty table.
        keys.retain(|key, value| key != "server" && !is_blank(value));
        if let Some(fault) = find_fault(&keys) {
            return (self.last_refused.replace(keys.clone()) != Some(keys)).then_some(fault);
        }
        match route {
            Route::Initialization => self.initial = keys,
            Route::General => (self.general, self.last_refused) = (keys, None),
            Route::Folder(path) => _ = self.by_folder.insert(path.to_owned(), keys),
        }
        None
    }

    /// The general keys, and those of each folder that differ. Clients send the same by every
    /// route, which must not have the workspace checked three times.
    pub(super) fn in_force(&self) -> (Keys, BTreeMap<PathBuf, Keys>) {
        let general = if self.general.is_empty() { &self.initial } else { &self.general };
        let mut by_folder = self.by_folder.clone();
        by_folder.retain(|_, keys| !keys.is_empty() && keys != general);
        (general.clone(), by_folder)
    }

    pub(super) fn parsed(&self) -> EditorSettings {
        let parse = |keys: Keys| Arc::new(Settings::deserialize(keys).unwrap_or_default());
        let (general, by_folder) = self.in_force();
        let by_folder = by_folder.into_iter().map(|(path, keys)| (path, parse(keys))).collect();
        EditorSettings { general: parse(general), by_folder }
    }
}

fn is_blank(value: &Value) -> bool {
    value.is_null()
        || value.as_array().is_some_and(Vec::is_empty)
        || value.as_object().is_some_and(Map::is_empty)
}

/// JSON values have no lines, so a fault is placed by its key.
fn find_fault(keys: &Keys) -> Option<String> {
    keys.iter().find_map(|(key, value)| {
        let error = Settings::deserialize(Keys::from_iter([(key.clone(), value.clone())])).err()?;
        Some(format!("setting `{SECTION}.{key}`: {error}"))
    })
}
