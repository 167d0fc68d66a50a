//! Each test is the smallest shader that shows a behaviour, with the expectation on the line:
//!
//! ```text
//! Texture2D b : register(t0); //~ error register-overlap [t0] part of the message
//! ```
//!
//! The brackets hold the marked text. A finding without a mark fails the test too.

mod build;
mod cbuffer;
mod fxc;
mod index;
mod register;
mod release;
mod rootsig;
mod source;
mod typing;
mod vulkan;

use super::{Finding, RULES};
use crate::analysis::{Cache, Detail};
use crate::fixture::Fixture;

/// Also holds every rule to the promise that starting with a rough analysis changes no finding.
fn findings(fixture: &Fixture) -> Vec<Finding> {
    let [exact, rough] =
        [Detail::Exact, Detail::Rough].map(|it| fixture.judge(&Cache::default(), it).1);
    let gist = |all: &[Finding]| {
        Vec::from_iter(all.iter().map(|it| (it.severity, it.location.clone(), it.message.clone())))
    };
    assert_eq!(gist(&exact), gist(&rough), "a rough analysis gives other findings");
    exact
}

#[track_caller]
fn check(text: &str) {
    let fixture = Fixture::parse(text);
    let mut expected = Vec::new();
    for file in &fixture.files {
        for (line, text) in file.text().lines().enumerate() {
            expected.extend(
                text.split("//~ ").skip(1).map(|mark| (file.path(), line as u32, mark.trim())),
            );
        }
    }
    let mut unexpected = Vec::new();
    for Finding { rule, severity, message, location, .. } in findings(&fixture) {
        let line = location.file.lines().line_col(location.range.start()).line;
        let head = format!(
            "{} {} [{}]",
            format!("{severity:?}").to_lowercase(),
            rule.name,
            location.text()
        );
        let fits =
            |mark: &str| mark.strip_prefix(&head).is_some_and(|part| message.contains(part.trim()));
        match expected.iter().position(|(path, marked, mark)| {
            *path == location.file.path() && *marked == line && fits(mark)
        }) {
            Some(index) => _ = expected.remove(index),
            None => unexpected.push(format!("line {line}: {head} {message}")),
        }
    }
    assert!(
        unexpected.is_empty() && expected.is_empty(),
        "not marked: {unexpected:#?}\nnot found: {expected:#?}"
    );
}

#[test]
fn the_example_of_each_rule_shows_that_rule_alone_at_its_level() {
    // The examples that need more than one build are run with a project around them.
    let needs_project = ["host-", "layout-", "vk-image-format", "suppression-"];
    for &rule in
        RULES.iter().filter(|rule| !needs_project.iter().any(|it| rule.name.starts_with(it)))
    {
        let page = rule.documentation.replace("\n ", "\n");
        let block = |start: &str| page.split(start).nth(1)?.split("```").next();
        let flags = block("```sh\nhlsl-bindings check example.hlsl -- ").unwrap_or("\n");
        // Only a fault that involves more than a shader has none that could show it.
        let Some(shader) = block("```hlsl\n") else {
            let families = ["build-", "engine-", "host-"];
            assert!(
                families.iter().any(|it| rule.name.starts_with(it)),
                "{} has no example",
                rule.name
            );
            continue;
        };
        let example = format!("// flags: {flags}{shader}");
        let mut found = findings(&Fixture::parse(&example));
        found.retain(|finding| finding.rule == rule || finding.rule.name != "rootsig-unused");
        let is_shown =
            |finding: &Finding| finding.rule == rule && finding.severity == rule.severity;
        assert!(!found.is_empty() && found.iter().all(is_shown), "{}: {found:#?}", rule.name);
    }
}
