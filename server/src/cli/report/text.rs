//! `--format text`: each finding with excerpts of the source, as rustc shows them.

use annotate_snippets::{Annotation, AnnotationKind, Level, Renderer, Snippet};
use text_size::TextRange;

use super::{Report, printable};
use crate::rules::{Finding, Severity};
use crate::source::Location;

/// Places further apart than this many lines get an excerpt each.
const NEARBY_LINES: u32 = 100;

pub(super) fn render(report: Report<'_>) -> String {
    let renderer = Renderer::styled();
    report.findings.iter().map(|finding| render_one(report, finding, &renderer) + "\n\n").collect()
}

/// A place to underline. The finding's own has no label.
type Mark<'a> = (&'a Location, Option<&'a str>);

fn render_one(report: Report<'_>, finding: &Finding, renderer: &Renderer) -> String {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Hint => Level::HELP.with_name("hint"),
    };
    let mut excerpts: Vec<Vec<Mark<'_>>> = vec![vec![(&finding.location, None)]];
    for related in &finding.related {
        let mark = (&related.location, Some(related.message.as_str()));
        let line = report.place(mark.0).line;
        let is_near = |other: &Location| {
            mark.0.is_in(&other.file) && report.place(other).line.abs_diff(line) <= NEARBY_LINES
        };
        match excerpts.iter_mut().find(|marks| is_near(marks[0].0)) {
            Some(marks) => marks.push(mark),
            None => excerpts.push(vec![mark]),
        }
    }
    let title = level.primary_title(printable(&finding.message)).id(finding.rule.name);
    renderer.render(&[title.elements(excerpts.iter().map(|marks| excerpt(report, marks)))])
}

/// Holds only the lines that the marks span, so that its cost does not grow with the file.
fn excerpt<'a>(report: Report<'_>, marks: &[Mark<'a>]) -> Snippet<'a, Annotation<'a>> {
    let first = marks[0].0;
    let text = first.file.text();
    let span = marks.iter().map(|mark| mark.0.range).fold(first.range, TextRange::cover);
    let (start, end) = (usize::from(span.start()), usize::from(span.end()));
    let start = text[..start].rfind('\n').map_or(0, |at| at + 1);
    let end = text[end..].find('\n').map_or(text.len(), |at| end + at + 1);

    let annotations = marks.iter().map(|&(location, label)| {
        let kind = if label.is_some() { AnnotationKind::Context } else { AnnotationKind::Primary };
        let range = std::ops::Range::<usize>::from(location.range);
        kind.span(range.start - start..range.end - start).label(label.map(printable))
    });
    let place = report.place(&Location::new(&first.file, span));
    Snippet::source(&text[start..end])
        .path(printable(&place.file))
        .line_start(place.line as usize)
        .annotations(annotations)
}
