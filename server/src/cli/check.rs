//! The `check` command.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use clap::{ArgGroup, Args};

use super::fix::{Fixes, Policy};
use super::manual::severity_name;
use super::report::{CheckFormat, Report, counted, printable};
use super::survey::{Request, Survey, internal_error};
use super::{BuildArguments, baseline, console, inputs, note, print, written};
use crate::project::{Balance, BaselineChoice, Reported, paths};
use crate::rules::{Finding, Severity, fold_causes};

#[derive(Args)]
#[command(group = ArgGroup::new("fixing").conflicts_with_all(["variant", "since", "write_baseline"]))]
pub(super) struct CheckArguments {
    /// Files and folders. Without any, the file among DXC's flags, or else the current folder.
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print findings.
    #[arg(long, value_enum, default_value_t)]
    format: CheckFormat,
    /// Fails on warnings too.
    #[arg(long)]
    strict: bool,
    /// Leaves hints out.
    #[arg(long)]
    hide_hints: bool,
    /// Prints how many findings each rule has, in place of the findings.
    #[arg(long)]
    statistics: bool,
    /// Reports only what the changes since this git revision can affect. REV... is where HEAD left REV.
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// Hides the findings that this file records. Without it, the nearest hlsl-bindings.baseline.json.
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Reports the findings that a baseline records too.
    #[arg(long, conflicts_with_all = ["baseline", "write_baseline"])]
    no_baseline: bool,
    /// Records today's findings in the baseline, in place of reporting them.
    #[arg(long, conflicts_with_all = ["since", "statistics"])]
    write_baseline: bool,
    /// Writes the fixes that cannot change what a working program binds, and reports what is left.
    #[arg(long, group = "fixing")]
    fix: bool,
    /// Prints what --fix would change, and writes nothing.
    #[arg(long, group = "fixing", conflicts_with_all = ["format", "statistics"])]
    diff: bool,
    /// Also makes the fixes that the host may have to follow, such as moving a register.
    #[arg(long, requires = "fixing")]
    unsafe_fixes: bool,
    /// Writes the paths that were read to this file, so that a build knows when to check again.
    #[arg(long, value_name = "FILE", conflicts_with_all = ["diff", "write_baseline"])]
    list_inputs: Option<PathBuf>,
    #[command(flatten)]
    build: BuildArguments,
}

impl CheckArguments {
    pub(super) fn run(self) -> anyhow::Result<ExitCode> {
        let is_countable = matches!(self.format, CheckFormat::Text | CheckFormat::Json);
        ensure!(!self.statistics || is_countable, "`--statistics` is printed as text or as JSON");
        if self.write_baseline {
            return self.record();
        } else if self.diff {
            return self.preview();
        } else if self.fix {
            let fixes = self.fixes()?;
            fixes.save()?;
            note(&fixes.account("Fixed"));
        }
        self.report()
    }

    fn survey(&self) -> anyhow::Result<Survey> {
        let baseline = match self.named_baseline()? {
            _ if self.no_baseline || self.write_baseline => BaselineChoice::None,
            Some(path) => BaselineChoice::Named(path),
            None => BaselineChoice::Found,
        };
        Survey::of_some(Request {
            baseline,
            ..Request::new(self.paths.clone(), self.build.clone())
        })
    }

    fn named_baseline(&self) -> anyhow::Result<Option<PathBuf>> {
        let path = self.baseline.as_ref().map(std::path::absolute).transpose();
        Ok(path.context("cannot find the baseline")?.map(|path| paths::canonical(&path)))
    }

    fn fixes(&self) -> anyhow::Result<Fixes> {
        let policy = Policy {
            allows_unsafe: self.unsafe_fixes,
            heeds_hints: !self.hide_hints,
            will_save: self.fix,
        };
        Fixes::find(self.survey()?, policy)
    }

    fn preview(&self) -> anyhow::Result<ExitCode> {
        let fixes = self.fixes()?;
        let diff = fixes.diff();
        // A pipe gets the exact text, which must not steer a terminal.
        let tamed = || diff.lines().map(|it| printable(&it.replace('\t', "    ")) + "\n").collect();
        let mut stdout = io::stdout().lock();
        let text = if stdout.is_terminal() { tamed() } else { diff.clone() };
        written(stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()))?;
        note(&fixes.account("Would fix"));
        Ok(ExitCode::from(u8::from(!fixes.is_empty())))
    }

    fn record(&self) -> anyhow::Result<ExitCode> {
        let is_meant_as_baseline =
            |it: &&PathBuf| !it.exists() || it.extension().is_some_and(|it| it == "json");
        if let Some(path) =
            self.paths.iter().find(is_meant_as_baseline).filter(|_| self.baseline.is_none())
        {
            bail!(
                "`{}` is no shader; `--baseline FILE` names the baseline to write",
                path.display()
            );
        }
        let mut survey = self.survey()?;
        let findings = Vec::from_iter(self.findings(&mut survey)?.into_iter().map(|it| it.finding));
        if let Some(path) = survey.failure() {
            bail!(internal_error(path));
        }
        print(&baseline::write(&survey, &findings, self.named_baseline()?)?)?;
        Ok(ExitCode::SUCCESS)
    }

    /// Causes are not folded yet.
    fn findings(&self, survey: &mut Survey) -> anyhow::Result<Vec<Reported>> {
        survey.check_targets()?;
        let mut findings = survey.unfolded();
        findings.retain(|it| !self.hide_hints || it.finding.severity > Severity::Hint);
        survey.confirm_idle_comments(&mut findings);
        Ok(findings)
    }

    fn report(&self) -> anyhow::Result<ExitCode> {
        let mut survey = self.survey()?;
        let (mut findings, mut remarks) = (self.findings(&mut survey)?, String::new());
        if let Some(revision) = &self.since {
            let count = survey.keep_affected(&mut findings, survey.earlier(revision)?);
            let (revision, shaders) = (printable(revision), counted(count, "shader"));
            remarks = format!(
                "The changes since `{revision}` reach {shaders}; older findings elsewhere are left out.\n"
            );
        }
        let findings =
            Vec::from_iter(fold_causes(findings, |_| None).into_iter().map(|it| it.finding));
        let report = Report { findings: &findings, folder: &survey.current_folder };
        let text = if self.statistics {
            report.statistics(self.format)
        } else {
            report.render(self.format)
        };
        if self.format == CheckFormat::Msvc { console::print(&text) } else { print(&text) }?;
        if let Some(list) = &self.list_inputs {
            inputs::write(survey.project(), &inputs::response_files(&self.build.flags), list)?;
        }
        let summary = remarks + &on_baseline(&survey.balance()) + &summary(&survey, &findings);
        match self.format {
            CheckFormat::Text => print(&summary)?,
            CheckFormat::Json | CheckFormat::Sarif => {}
            CheckFormat::Github | CheckFormat::Msvc | CheckFormat::Gcc => note(&summary),
        }
        if let Some(path) = survey.failure() {
            bail!(internal_error(path));
        }
        // Freeing every file piece by piece would only delay the exit.
        std::mem::forget(survey);

        let failing = if self.strict { Severity::Warning } else { Severity::Error };
        Ok(ExitCode::from(u8::from(findings.iter().any(|finding| finding.severity >= failing))))
    }
}

fn on_baseline(&Balance { hidden, gone }: &Balance) -> String {
    let hides = format!("The baseline hides {}", counted(hidden as usize, "finding"));
    match (hidden, gone) {
        (0, 0) => String::new(),
        (_, 0) => format!("{hides}.\n"),
        _ => format!("{hides}; `--write-baseline` would drop {gone} that no longer occur.\n"),
    }
}

fn summary(survey: &Survey, findings: &[Finding]) -> String {
    let totals = [Severity::Error, Severity::Warning, Severity::Hint].map(|severity| {
        let count = findings.iter().filter(|finding| finding.severity == severity).count();
        (count > 0).then(|| counted(count, severity_name(severity)))
    });
    let totals: Vec<_> = totals.into_iter().flatten().collect();
    let totals = if totals.is_empty() { "no findings".to_owned() } else { totals.join(", ") };
    let passed_over = match survey.passed_over {
        0 => String::new(),
        1 => " Passed over 1 file that is no shader.".to_owned(),
        count => format!(" Passed over {count} files that are no shaders."),
    };
    let unchecked = match survey.unchecked_entry_points() {
        (0, _) => String::new(),
        (count, all) => format!(
            "No layout is known for {count} of {}; see `hlsl-bindings pipelines`.\n",
            counted(all, "entry point")
        ),
    };
    format!("{unchecked}Checked {}: {totals}.{passed_over}\n", counted(survey.file_count(), "file"))
}
