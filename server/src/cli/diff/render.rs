//! Prints the changes: a table for each kind, or JSON.

use std::collections::BTreeSet;

use serde::Serialize;

use super::compare::{Change, Changes, User};
use super::facts::Kind;
use crate::cli::report::{counted, printable, printable_json};
use crate::cli::table::{Table, code, listed, shader_name};

/// GitHub takes comments of 65,536 characters.
const MAX_MARKDOWN_BYTES: usize = 60_000;
const TITLES: [(Kind, &str); 4] = [
    (Kind::Binding, "Bindings"),
    (Kind::Data, "Data"),
    (Kind::Layout, "Layouts"),
    (Kind::Entry, "Entry points"),
];

pub(super) struct Outcome<'a> {
    pub(super) revision: &'a str,
    pub(super) changes: Changes,
    /// The changed shaders that were read only in part, on either side.
    pub(super) partial: BTreeSet<String>,
}

impl Outcome<'_> {
    pub(super) fn json(&self) -> serde_json::Result<String> {
        #[derive(Serialize)]
        struct Row<'a> {
            #[serde(flatten)]
            change: &'a Change,
            shaders: &'a BTreeSet<User>,
        }

        let changes =
            Vec::from_iter(self.changes.0.iter().map(|(change, shaders)| Row { change, shaders }));
        let all = serde_json::json!({ "changes": serde_json::to_value(changes)?, "partial": self.partial });
        Ok(printable_json(&format!("{all:#}\n")))
    }

    pub(super) fn text(&self) -> String {
        String::from_iter(self.tables().iter().map(Table::text))
            + &self.summary(|it| format!("`{}`", printable(it)))
    }

    pub(super) fn markdown(&self) -> String {
        let tables = self.tables();
        let share = MAX_MARKDOWN_BYTES / tables.len().max(1);
        self.summary(code) + "\n" + &String::from_iter(tables.iter().map(|it| it.markdown(share)))
    }

    fn tables(&self) -> Vec<Table<5>> {
        let row = |(change, users): (&Change, &BTreeSet<User>)| {
            let users = users
                .iter()
                .map(|it| shader_name(&it.file, it.entry.as_deref(), it.build.as_deref()));
            let property =
                format!("{}{}", change.property, if change.implicit { " (implicit)" } else { "" });
            let [old, new] =
                [&change.old, &change.new].map(|it| it.as_deref().unwrap_or("-").to_owned());
            [change.name.clone(), property, old, new, listed(users)]
        };
        let tables = TITLES.map(|(kind, title)| Table {
            title: title.to_owned(),
            headings: ["Name", "What", "Before", "After", "Shaders"],
            rows: self.changes.0.iter().filter(|(it, _)| it.kind == kind).map(row).collect(),
        });
        tables.into_iter().filter(|table| !table.rows.is_empty()).collect()
    }

    fn summary(&self, quote: fn(&str) -> String) -> String {
        let files = BTreeSet::from_iter(self.changes.0.values().flatten().map(|user| &user.file));
        let mut text = match (self.changes.0.len(), quote(self.revision)) {
            (0, revision) => {
                format!("No binding, offset or layout has changed since {revision}.\n")
            }
            (count, revision) => format!(
                "{} since {revision}, in {}.\n",
                counted(count, "change"),
                counted(files.len(), "shader")
            ),
        };
        if !self.partial.is_empty() {
            let names = listed(self.partial.iter().map(|it| quote(it)));
            text += &format!(
                "Read only in part, so more may have changed: {names}. `check` says why.\n"
            );
        }
        text
    }
}
