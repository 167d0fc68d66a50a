//! The `map` command: who declares, uses and feeds each slot of a whole project.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::bail;
use clap::ValueEnum;

use super::report::{counted, printable, printable_json};
use super::survey::{Request, Survey, internal_error};
use super::table::{Table, code, listed, shader_name};
use super::{BuildArguments, print};
use crate::project::atlas::{Atlas, Claim, Feeder, Lane, Layout, Site, Span};
use crate::project::paths;

#[derive(Clone, Copy, Default, ValueEnum)]
pub(super) enum MapFormat {
    #[default]
    Text,
    Json,
    Markdown,
    /// One page with a picture, search and links
    Html,
}

pub(super) fn run(
    named: Vec<PathBuf>,
    format: MapFormat,
    build: BuildArguments,
) -> anyhow::Result<()> {
    let mut survey = Survey::of_some(Request::for_bindings(named, build))?;
    survey.check_targets()?;
    if let Some(path) = survey.failure() {
        bail!(internal_error(path));
    }
    let (focus, folder) = (survey.focus(), &survey.current_folder);
    let under_named = survey
        .pipelines()
        .into_iter()
        .filter(|it| it.layout.is_some_and(|it| focus.holds(it.site.file.path())));
    let members = under_named.flat_map(|it| it.members).map(|member| member.file);
    let shaders = BTreeSet::from_iter(members.chain(focus.shaders.iter().cloned()));
    let atlas = survey
        .snapshot()
        .atlas(|it| shaders.contains(it) || focus.holds(it), &|it| paths::relative(it, folder));
    print(&match format {
        MapFormat::Json => printable_json(&serde_json::to_string_pretty(&atlas)?) + "\n",
        MapFormat::Html => printable_json(&atlas.page()?),
        MapFormat::Text => {
            let tables = atlas.lanes.iter().map(|it| lane_table(&atlas, it).text());
            String::from_iter(tables.chain(layout_table(&atlas).map(|it| it.text())))
                + &summary(&atlas, printable)
        }
        MapFormat::Markdown => {
            let tables = atlas.lanes.iter().map(|it| lane_table(&atlas, it).markdown(usize::MAX));
            let layouts = layout_table(&atlas).map(|it| it.markdown(usize::MAX));
            String::from_iter(tables.chain(layouts)) + &summary(&atlas, code)
        }
    })
}

fn lane_table(atlas: &Atlas, lane: &Lane) -> Table<6> {
    let letter = String::from_iter(lane.class);
    let span = |span: Span| match span {
        Span { first, last: None } => format!("{letter}{first}.."),
        Span { first, last: Some(last) } if last > first => {
            format!("{letter}{first}..{letter}{last}")
        }
        Span { first, .. } => format!("{letter}{first}"),
    };
    let claim = |claim: &Claim| {
        let feeder =
            |it: &Feeder| format!("{} ({})", place(&atlas.layouts[it.layout].site), it.position);
        let cells = [
            span(claim.span) + if claim.implicit { " (implicit)" } else { "" },
            claim.name.clone(),
            claim.type_name.clone(),
            place(&claim.site),
            shaders(atlas, &claim.used_by),
            listed(claim.fed_by.iter().map(feeder)),
        ];
        (claim.span.first, cells)
    };
    let bare = |words: &'static str| {
        move |it: &Span| {
            let mut cells = <[String; 6]>::default();
            (cells[0], cells[1]) = (span(*it), words.to_owned());
            (it.first, cells)
        }
    };
    let is_claimed = |span: &&Span| lane.slots.iter().any(|it| it.span.first == span.first);
    let mut rows = Vec::from_iter(lane.slots.iter().map(claim));
    rows.extend(lane.switched_off.iter().filter(|it| !is_claimed(it)).map(bare("(switched off)")));
    rows.extend(lane.free.iter().map(bare("(free)")));
    rows.sort_by_key(|(first, _)| *first);
    let (title, heading) = match lane.class {
        Some(class) => (format!("space{}, {class} registers", lane.space), "Register"),
        None => (format!("set {}", lane.space), "Binding"),
    };
    let headings = [heading, "Name", "Type", "Declared in", "Used by", "Fed by"];
    Table { title, headings, rows: rows.into_iter().map(|(_, cells)| cells).collect() }
}

fn layout_table(atlas: &Atlas) -> Option<Table<4>> {
    let row = |layout: &Layout| {
        let cost = match (layout.complete, layout.cost, layout.limit) {
            (false, ..) => "read in part".to_owned(),
            (true, Some(cost), Some(limit)) => format!("{cost} of {limit} DWORDs"),
            (true, Some(cost), None) => format!("{cost} DWORDs"),
            (true, None, _) => String::new(),
        };
        [place(&layout.site), layout.name.clone(), cost, shaders(atlas, &layout.shaders)]
    };
    let rows = Vec::from_iter(atlas.layouts.iter().map(row));
    let headings = ["Written in", "Name", "Cost", "Shaders"];
    (!rows.is_empty()).then(|| Table { title: "Layouts".to_owned(), headings, rows })
}

fn place(Site { file, line }: &Site) -> String {
    format!("{file}:{line}")
}

fn shaders(atlas: &Atlas, indices: &BTreeSet<usize>) -> String {
    let shaders = indices.iter().map(|&index| &atlas.shaders[index]);
    listed(shaders.map(|it| shader_name(&it.site.file, Some(&it.entry), it.build.as_deref())))
}

fn summary(atlas: &Atlas, quote: fn(&str) -> String) -> String {
    let slots = atlas.lanes.iter().map(|lane| lane.slots.len()).sum();
    let (slots, layouts) = (counted(slots, "declaration"), counted(atlas.layouts.len(), "layout"));
    let mut text =
        format!("Mapped {slots}, {} and {layouts}.\n", counted(atlas.shaders.len(), "entry point"));
    if !atlas.partial.is_empty() {
        let names = listed(atlas.partial.iter().map(|it| quote(it)));
        text += &format!(
            "Read only in part, so what is called free may not be: {names}. `check` says why.\n"
        );
    }
    text
}
