//! Small shaders with the cursor marked `$0`.

mod completion;
mod hover;
mod navigation;
mod overview;
mod register_actions;
mod signature_actions;
mod typing;
mod vulkan_actions;

use std::sync::Arc;

use text_size::{TextRange, TextSize};

use super::View;
use super::actions::Action;
use crate::analysis::Footprint;
use crate::fixture::Fixture;
use crate::rules::{self, Finding, Severity};
use crate::source::SourceFile;

/// A fixture and a cursor. Without a mark, the cursor is at the start of the root.
struct Scene {
    fixture: Fixture,
    file: Arc<SourceFile>,
    offset: TextSize,
    entry: Option<&'static str>,
    others: Vec<Arc<Footprint>>,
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
        self.others.push(Arc::new(Footprint::of(&Fixture::parse(other).analyze())));
        self
    }

    fn ask<T>(&self, question: impl FnOnce(View<'_>, TextSize) -> T) -> T {
        let analysis = self.fixture.analyze();
        question(
            View { analysis: &analysis, file: &self.file, entry: self.entry, others: &self.others },
            self.offset,
        )
    }

    /// The actions at the cursor, and the findings in its file.
    fn actions(&self) -> (Vec<Action>, Vec<Finding>) {
        self.ask(|view, offset| {
            let mut findings = rules::check(view.analysis);
            findings.retain(|finding| finding.location.is_in(view.file));
            (view.actions(TextRange::empty(offset), &findings), findings)
        })
    }

    fn after(&self, action: &Action) -> Fixture {
        let edited = |file: &Arc<SourceFile>| {
            let mut edits: Vec<_> =
                action.edits.iter().filter(|it| it.location.is_in(file)).collect();
            edits.sort_by_key(|edit| edit.location.range.start());
            let mut text = file.text().to_owned();
            for edit in edits.into_iter().rev() {
                text.replace_range(std::ops::Range::<usize>::from(edit.location.range), &edit.text);
            }
            SourceFile::new(file.path(), text)
        };
        Fixture {
            files: self.fixture.files.iter().map(edited).collect(),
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
                let is_mended = action.mends.is_some_and(|index| same(&findings[index], &left));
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
