//! The `init` command: prints the configuration that a project lacks, and writes nothing.
//!
//! A header that is found may include further ones, and any `-I` ends the search of the workspace. So
//! the project is checked again with each proposal, until that stops growing.

mod proposal;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use self::proposal::{Proposal, Questions, comments, from_folder};
use super::report::printable;
use super::survey::{Request, Survey};
use super::{BuildArguments, note, print};
use crate::project::{CONFIG_FILE_NAME, Checked, Lack, Overlay, paths, source_file};
use crate::rules::{BUILD_EMPTY, Finding, Severity};

/// How deep a chain of missing headers is followed.
const MAX_ROUNDS: usize = 8;

/// The configuration that the lines are for.
struct Target {
    folder: PathBuf,
    /// `None` if it does not exist yet.
    text: Option<String>,
    /// All of its shaders are looked at.
    is_whole: bool,
}

pub(super) fn run(folder: &Path) -> anyhow::Result<()> {
    ensure!(!folder.is_file(), "`init` takes a folder, not a file");
    let mut survey = Survey::of_shaders(vec![folder.to_owned()], BuildArguments::default())?;
    let before = count(&mut survey)?;
    let target = Target::of(&survey, &paths::canonical(&survey.current_folder.join(folder)));
    let (mut proposal, mut questions) = (Proposal::default(), Questions::new());
    let inherited = target.inherited(&survey);
    for _ in 0..MAX_ROUNDS {
        let mut grown = if proposal.is_empty() { inherited.clone() } else { proposal.clone() };
        let known = grown.clone();
        questions = target.learn(&mut survey, &mut grown);
        if grown == known {
            break;
        }
        proposal = grown;
        survey = target.try_out(&proposal, &survey)?;
    }
    let spread = proposal.spread();
    if spread != proposal && includes(&target.try_out(&spread, &survey)?) == includes(&survey) {
        proposal = spread;
    }

    let name = paths::relative(&target.folder.join(CONFIG_FILE_NAME), &survey.current_folder);
    let lines = proposal.include_map() + &proposal.blocks(target.is_whole) + &comments(&questions);
    let caveat = proposal.stride.map(
        |_| "# The shifts only keep the classes apart: put your build's own in their place.\n",
    );
    let lines = caveat.unwrap_or_default().to_owned() + &lines;
    if lines.is_empty() {
        note("No configuration is missing.\n");
        return Ok(());
    }
    print(&format!("{}\n", lines.trim_end()))?;
    let mut advice =
        format!("{} `{name}`.", if target.text.is_some() { "Add this to" } else { "Save this as" });
    if !proposal.is_empty() {
        let after = count(&mut survey)?;
        advice +=
            &format!(" With it, the places with errors or warnings go from {before} to {after}.");
    }
    note(&(printable(&advice) + "\n"));
    Ok(())
}

/// The places with an error or a warning.
fn count(survey: &mut Survey) -> anyhow::Result<usize> {
    survey.check_targets()?;
    Ok(survey.unfolded().iter().filter(|it| it.finding.severity > Severity::Hint).count())
}

/// Each shader with each file that it reads.
fn includes(survey: &Survey) -> BTreeSet<(&PathBuf, &PathBuf)> {
    let shaders = survey.results().roots().filter_map(|root| survey.results().get(root));
    shaders.flat_map(|it| it.included_files().map(|file| (&it.root, file))).collect()
}

impl Target {
    fn of(survey: &Survey, named: &Path) -> Self {
        let read = |folder: &Path| survey.project().read(&folder.join(CONFIG_FILE_NAME)).ok();
        let found =
            named.ancestors().find_map(|folder| Some((folder, read(folder)?.text().to_owned())));
        let (folder, text) = found.unzip();
        let folder = folder.unwrap_or(named);
        Self { folder: folder.to_owned(), text, is_whole: folder == named }
    }

    /// The shaders that no nearer configuration has, each with its name.
    fn shaders<'a>(&self, survey: &'a Survey) -> impl Iterator<Item = (String, &'a Checked)> {
        let results = survey.results();
        let all = survey.roots().into_iter().filter_map(|root| results.get(&root));
        let own =
            all.filter(|it| it.configuration_folder().is_none_or(|it| self.folder.starts_with(it)));
        own.filter(|it| results.is_reported(it))
            .map(|it| (paths::relative(&it.root, &self.folder), it))
    }

    /// What a new file has to repeat, since it sets `shadertoolsconfig.json` aside.
    fn inherited(&self, survey: &Survey) -> Proposal {
        let mut proposal = Proposal::default();
        for (name, checked) in self.shaders(survey) {
            proposal.flags.insert(name.clone(), vec![checked.inherited_flags(&self.folder)]);
            checked
                .inherited_roots()
                .into_iter()
                .for_each(|it| _ = self.supply(it, &name, &mut proposal));
        }
        proposal.flags.values_mut().for_each(|flags| flags.retain(|flag| !flag.is_empty()));
        proposal
    }

    fn learn(&self, survey: &mut Survey, proposal: &mut Proposal) -> Questions {
        let mut questions = Questions::new();
        let across = Vec::from_iter(survey.unfolded().into_iter().filter(|it| it.origin.is_none()));
        for (name, checked) in self.shaders(survey) {
            let is_party = |finding: &&Finding| {
                let mut places =
                    finding.related.iter().map(|it| &it.location).chain([&finding.location]);
                places.any(|place| place.file.path() == checked.root)
            };
            let findings =
                checked.findings().chain(across.iter().map(|it| &it.finding).filter(is_party));
            let findings = findings.filter(|it| it.severity > Severity::Hint);
            let findings = findings.filter(|it| !(it.rule == &BUILD_EMPTY && checked.is_program()));
            for lack in findings.filter_map(|it| survey.project().lack(&checked.root, it)) {
                if let Some(question) = self.supply(lack, &name, proposal) {
                    questions.entry(question).or_default().insert(name.clone());
                }
            }
        }
        questions
    }

    /// Returns a question if the proposal cannot settle the lack.
    fn supply(&self, lack: Lack, shader: &str, proposal: &mut Proposal) -> Option<String> {
        match lack {
            Lack::IncludeFolder(folder) => {
                proposal.add(shader, vec!["-I".to_owned(), from_folder(&folder, &self.folder)]);
            }
            Lack::IncludeRoot(root, folder) => {
                proposal
                    .include_map
                    .entry(root)
                    .or_insert_with(|| from_folder(&folder, &self.folder));
            }
            Lack::Shifts { stride } => {
                let stride = *proposal.stride.get_or_insert(stride);
                for (class, step) in ['t', 'u', 's'].into_iter().zip(1..) {
                    let amount = stride.saturating_mul(step).to_string();
                    proposal
                        .add(shader, vec![format!("-fvk-{class}-shift"), amount, "all".to_owned()]);
                }
            }
            Lack::Header(name) => {
                return Some(format!("Add \"-I\" and the folder that has {name} to `args`"));
            }
            Lack::Define(name) => {
                return Some(format!("Add \"-D{name}=...\" with your build's value to `args`"));
            }
            Lack::Condition(line) => {
                return Some(format!("Add the defines that decide `{line}` to `args`"));
            }
        }
        None
    }

    /// A survey like the one given, with the proposal in force.
    fn try_out(&self, proposal: &Proposal, like: &Survey) -> anyhow::Result<Survey> {
        let text = format!(
            "{}\n{}",
            self.text.as_deref().unwrap_or_default(),
            proposal.blocks(self.is_whole)
        );
        let mut table: toml::Table =
            text.parse().context("cannot add blocks to the configuration")?;
        let roots = table.entry("include-map").or_insert(toml::Table::new().into()).as_table_mut();
        let more = proposal
            .include_map
            .iter()
            .map(|(root, folder)| (root.clone(), folder.as_str().into()));
        roots.context("`include-map` is no table")?.extend(more);
        let path = self.folder.join(CONFIG_FILE_NAME);
        let overlay = Overlay([(path.clone(), Ok(source_file(&path, &table.to_string())))].into());
        let mut survey = Survey::of(Request { overlay, ..like.request().clone() })?;
        survey.check_targets().map(|()| survey)
    }
}
