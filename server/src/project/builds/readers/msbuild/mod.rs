//! Reads Visual Studio projects: `FxCompile` items, and the commands of custom steps and events.

mod condition;
mod evaluation;
mod xml;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::command::Site;
use super::fx_compile::{self, setting};
use super::reader::{Reader, folder_of};
use super::{batch, unknown};
use crate::source::SourceFile;
use evaluation::{Documents, Evaluation, Item};

/// The model that Visual Studio writes into every configuration when a shader is added.
const MODEL_OF_NEW_ITEMS: &str = "4.0";

pub(super) fn read(reader: &mut Reader, project: &Arc<SourceFile>) {
    let mut documents = Documents::new();
    let Some(root) = evaluation::parse(reader, &mut documents, project) else { return };
    let items = root.children.iter().flat_map(|group| &group.children);
    let listed =
        items.filter(|it| it.name == "projectconfiguration").map(|it| it.attribute("include"));
    let mut configurations = Vec::from_iter(listed);
    if configurations.is_empty() {
        configurations.push(None);
    }

    let folder = folder_of(project);
    let (mut shaders, mut turned_off) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
    for configuration in configurations {
        let evaluated = Evaluation::run(reader, &mut documents, project, configuration);
        let site =
            |place| Site { folder: folder.to_owned(), place, doubt: evaluated.doubt.clone() };
        for item in evaluated.items {
            let excluded = setting(&item.metadata, "excludedfrombuild").unwrap_or_default();
            let mut site = site(item.place.clone());
            site.doubt_if_unsure(excluded);
            site.doubt_if_unsure(&item.identity);
            if item.is_doubtful {
                site.doubt.get_or_insert(unknown::UNDECIDED.to_owned());
            }
            match (item.kind.as_str(), setting(&item.metadata, "command")) {
                _ if excluded.eq_ignore_ascii_case("true") => {
                    let is_usual = configuration.is_some_and(|it| it.ends_with("|x64"));
                    turned_off.extend(is_usual.then(|| item.identity.clone()));
                }
                ("fxcompile", _) => {
                    shaders.entry(item.identity.clone()).or_default().push((item, site))
                }
                ("custombuild", Some(command)) => batch::run_text(reader, command, &site),
                _ => {}
            }
        }
        for event in ["prebuildevent", "postbuildevent", "custombuildstep"] {
            if let Some(command) =
                evaluated.definitions.get(event).and_then(|it| setting(it, "command"))
            {
                batch::run_text(reader, command, &site(root.place.clone()));
            }
        }
    }
    for (identity, mut uses) in shaders {
        // A shader that is compiled at run time is turned off only where someone builds.
        uses.retain(|(item, _)| !turned_off.contains(&identity) || !is_as_added(item));
        let Some(found) = reader.locate(folder, &identity) else { continue };
        let is_there = found.base == folder || found.is_guess;
        for (item, site) in maintained(uses).into_iter().filter(|_| is_there) {
            fx_compile::compile(reader, &found.path, &item.metadata, site);
        }
    }
}

fn has_own_entry(item: &Item) -> bool {
    setting(&item.metadata, "entrypointname").is_some_and(|it| it != "main")
}

fn is_as_added(item: &Item) -> bool {
    !has_own_entry(item)
        && setting(&item.metadata, "shadermodel").is_some_and(|it| it == MODEL_OF_NEW_ITEMS)
}

/// Settings are often changed only in the configurations that someone builds. So one that still has
/// the initial model or entry point, where another does not, is left out, and any other with a
/// lower model than the rest is in doubt.
fn maintained(mut uses: Vec<(Item, Site)>) -> Vec<(Item, Site)> {
    let model = |item: &Item| setting(&item.metadata, "shadermodel").map(unknown::plain);
    if uses.iter().any(|(item, _)| has_own_entry(item)) {
        uses.retain(|(item, _)| has_own_entry(item));
    }
    let highest = uses.iter().map(|(item, _)| model(item)).max().flatten();
    uses.retain(|(item, _)| {
        model(item) == highest || model(item).is_some_and(|it| it != MODEL_OF_NEW_ITEMS)
    });
    for (_, site) in uses.iter_mut().filter(|(item, _)| model(item) != highest) {
        site.doubt.get_or_insert("another configuration has a later shader model".to_owned());
    }
    uses
}
