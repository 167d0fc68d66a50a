//! The `diff` command: what the changes since a revision did to bindings, offsets and layouts.
//!
//! `facts` takes from an analysis what a host relies on, `compare` finds the differences, and
//! `render` prints them.

mod compare;
mod facts;
mod render;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;

use self::compare::{Changes, Hosted, User};
use self::facts::{Shader, Subject};
use self::render::Outcome;
use super::survey::{Request, Survey, internal_error};
use super::{BuildArguments, LayoutFormat, parallel, print};
use crate::analysis::FileRole;
use crate::project::atlas::Part;
use crate::project::{Listed, paths};
use crate::source::Cancel;

pub(super) fn run(
    revision: &str,
    named: Vec<PathBuf>,
    format: LayoutFormat,
    build: BuildArguments,
) -> anyhow::Result<ExitCode> {
    let mut now = Survey::of_some(Request::for_bindings(named, build))?;
    now.check_targets()?;
    let then = now.earlier(revision)?.survey?;
    let mut outcome = Outcome { revision, changes: Changes::default(), partial: BTreeSet::new() };

    let (focus, mut roots) = (now.focus(), now.roots_apart_from(Some(&then)));
    let wanted = BTreeSet::from_iter(focus.shaders.iter().cloned().chain(then.focus().shaders));
    roots.retain(|root| wanted.contains(root) || focus.holds(root));
    let read_both =
        |root: &PathBuf| anyhow::Ok((root.clone(), read(&then, root)?, read(&now, root)?));
    for both in parallel::map(&Vec::from_iter(roots), read_both) {
        let (root, old, new) = both?;
        let name = paths::relative(&root, &now.current_folder);
        outcome.partial.extend((old.is_partial || new.is_partial).then(|| name.clone()));
        outcome.changes.compare_shader(&name, old, new);
    }

    let (mut old, mut new) = (hosted(&then), hosted(&now));
    for file in BTreeSet::from_iter(old.keys().chain(new.keys()).cloned()) {
        let [old, new] = [&mut old, &mut new].map(|all| all.remove(&file).unwrap_or_default());
        outcome.changes.compare_layouts(old, new);
    }
    print(&match format {
        LayoutFormat::Text => outcome.text(),
        LayoutFormat::Json => outcome.json()?,
        LayoutFormat::Markdown => outcome.markdown(),
    })?;
    Ok(ExitCode::from(u8::from(!outcome.changes.0.is_empty())))
}

/// Nothing, if the file is not a shader of the survey.
fn read(survey: &Survey, root: &Path) -> anyhow::Result<Shader> {
    let (mut shader, results) = (Shader::default(), survey.results());
    if let Some(known) = results.get(root).filter(|it| results.is_reported(it)) {
        let add = |build, analysis| shader.add(build, analysis);
        let checked = survey.project().check(root, known.role, &Cancel::default(), add).ok();
        checked.filter(|it| !it.has_failed()).with_context(|| internal_error(root))?;
        // A header that nothing includes is expected to lack something.
        shader.is_partial =
            (shader.is_partial || known.is_unread()) && known.role == FileRole::Shader;
    }
    Ok(shader)
}

/// The host's layouts, by their files.
fn hosted(survey: &Survey) -> BTreeMap<String, Vec<Hosted>> {
    let (mut all, name) =
        (BTreeMap::<_, Vec<_>>::new(), |it: &Path| paths::relative(it, &survey.current_folder));
    for Listed { layout, members, .. } in survey.pipelines() {
        let Some(layout) = layout else { continue };
        let (file, start) = (&layout.site.file, layout.site.range.start());
        let line = file.lines().try_line_col(start).map_or(0, |it| it.line) + 1;
        let mut subject = Subject::of(Part::of_layout(&layout.layout));
        subject
            .properties
            .extend(layout.gap.iter().map(|_| ("read".to_owned(), "in part".to_owned())));
        let users = members.into_iter().map(|it| User {
            file: name(&it.file),
            entry: it.entry,
            build: None,
        });
        let hosted = Hosted {
            name: format!("{}:{line}", name(file.path())),
            subject,
            users: users.collect(),
        };
        all.entry(name(file.path())).or_default().push(hosted);
    }
    all
}
