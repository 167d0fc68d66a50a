//! Small shaders with the cursor marked `$0`.

mod completion;
mod fxc;
mod generate_actions;
mod hover;
mod navigation;
mod overview;
mod register_actions;
mod shared_actions;
mod signature_actions;
mod typing;
mod vulkan_actions;

use std::fs;
use std::sync::Arc;

use text_size::{TextRange, TextSize};

use super::{OtherBuild, Purpose, View};
use crate::analysis::{FileRole, Footprint};
use crate::fixture::Fixture;
use crate::project::{
    Configs, Offer, Project, Results, Snapshot, Verdicts, Workspace, edited, paths,
};
use crate::rules::{self, Finding, Severity};
use crate::source::{Cancel, SourceFile};

/// A fixture and a cursor. Without a mark, the cursor is at the start of the root.
struct Scene {
    fixture: Fixture,
    file: Arc<SourceFile>,
    offset: TextSize,
    entry: Option<&'static str>,
    others: Vec<OtherBuild>,
}

impl Scene {
    fn new(text: &str) -> Self {
        let mut fixture = Fixture::parse(text);
        let mut cursor = None;
        for file in &mut fixture.files {
            if let Some((before, after)) = file.text().split_once("$0") {
                let offset = TextSize::of(before);
                *file = SourceFile::new(file.path(), format!("{before}{after}"));
                cursor = Some((Arc::clone(file), offset));
            }
        }
        let (file, offset) =
            cursor.unwrap_or_else(|| (Arc::clone(fixture.root()), TextSize::default()));
        Self { fixture, file, offset, entry: None, others: Vec::new() }
    }

    fn picking(self, entry: &'static str) -> Self {
        Self { entry: Some(entry), ..self }
    }

    /// Adds another variant or includer.
    fn beside(mut self, other: &str) -> Self {
        let analysis = Fixture::parse(other).analyze();
        self.others.push(OtherBuild {
            root: "/other.hlsl".into(),
            footprint: Arc::new(Footprint::of(&analysis)),
            interfaces: analysis.interfaces().cloned().collect(),
        });
        self
    }

    fn ask<T>(&self, question: impl FnOnce(View<'_>, TextSize) -> T) -> T {
        let analysis = self.fixture.analyze();
        question(
            View { analysis: &analysis, file: &self.file, entry: self.entry, others: &self.others },
            self.offset,
        )
    }

    /// The actions at the cursor, and the findings in its file. They are tried on the fixture's
    /// files as a project, in which each `.hlsl` is a shader.
    fn actions(&self) -> (Vec<Offer>, Vec<Finding>) {
        let folder = tempfile::tempdir().unwrap();
        let folder = paths::canonical(folder.path());
        let on_disk = |file: &SourceFile| folder.join(file.path().file_name().unwrap());
        self.fixture.files.iter().for_each(|file| fs::write(on_disk(file), file.text()).unwrap());
        let configs =
            Configs::for_command_line(self.fixture.flags.clone(), None, folder.clone(), false);
        let project = Project::new(Workspace::Editor { folders: vec![folder.clone()] }, configs);
        let (mut results, mut shown, cancel) = (Results::default(), None, Cancel::default());
        for root in self.fixture.files.iter().map(|file| on_disk(file)) {
            if root.extension().is_some_and(|it| it == "hlsl") {
                let checked = project.check(&root, FileRole::Shader, &cancel, |_, analysis| {
                    if root == on_disk(self.fixture.root()) {
                        shown.get_or_insert(analysis);
                    }
                });
                results.set(&root, checked.ok());
            }
        }
        results.set_across(project.compare(&results.programs(), None, &crate::project::in_turn));

        let (snapshot, file) = (Snapshot::new(&project, &results), on_disk(&self.file));
        let findings = Vec::from_iter(results.findings_in(&file).into_iter().map(|it| it.finding));
        let (analysis, file) = (shown.unwrap(), project.read(&file).unwrap());
        let others = [snapshot.readers(&file), self.others.clone()].concat();
        let view = View { analysis: &analysis, file: &file, entry: self.entry, others: &others };
        let proposals =
            view.proposals(TextRange::empty(self.offset), &findings, &|it| snapshot.readers(it));
        (snapshot.offers(&proposals, &findings, &Verdicts::default(), &cancel).unwrap(), findings)
    }

    fn after(&self, action: &Offer) -> Fixture {
        let after = |file: &Arc<SourceFile>| {
            let mut files = action.edits.iter().map(|edit| &edit.location.file);
            let on_disk = files.find(|it| it.path().file_name() == file.path().file_name());
            let whole = TextRange::up_to(TextSize::of(file.text()));
            let text = edited(on_disk.unwrap_or(file), whole, &action.edits);
            SourceFile::new(file.path(), text.unwrap())
        };
        Fixture {
            files: self.fixture.files.iter().map(after).collect(),
            flags: self.fixture.flags.clone(),
            options: self.fixture.options.clone(),
        }
    }

    /// Expects exactly these actions besides suppression, each with a piece of the text that it
    /// leaves. Each must remove the finding that it mends, and bring no new error or warning.
    #[track_caller]
    fn offers(&self, expected: &[(&str, &str)]) {
        let (mut actions, findings) = self.actions();
        actions.retain(|action| !action.title.starts_with("Allow"));
        let titles: Vec<_> = actions.iter().map(|action| action.title.as_str()).collect();
        assert_eq!(
            titles,
            Vec::from_iter(expected.iter().map(|(title, _)| *title)),
            "{findings:#?}"
        );
        let before = rules::check(&self.fixture.analyze());
        let same = |a: &Finding, b: &Finding| a.rule == b.rule && a.resource == b.resource;
        for (action, (title, piece)) in actions.iter().zip(expected) {
            let fixture = self.after(action);
            let text: String = fixture.files.iter().map(|file| file.text()).collect();
            assert!(text.contains(piece), "{title} gives\n{text}");
            for left in rules::check(&fixture.analyze()) {
                let is_mended =
                    matches!(action.purpose, Purpose::Mend(index) if same(&findings[index], &left));
                let is_new =
                    left.severity > Severity::Hint && !before.iter().any(|old| same(old, &left));
                assert!(!is_mended && !is_new, "{title} leaves \"{}\" in\n{text}", left.message);
            }
        }
    }
}

#[track_caller]
fn offers(text: &str, expected: &[(&str, &str)]) {
    Scene::new(text).offers(expected);
}

/// Appends a pixel shader that reads the textures `a` and `b`.
fn using_both(declarations: &str) -> String {
    format!("{declarations}\nfloat4 main() : SV_Target {{ return a.Load(0) + b.Load(0); }}\n")
}
