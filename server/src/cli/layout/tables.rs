//! The layout as tables for people, in plain text or Markdown. Users' names stay plain text.

use super::model::{Binding, Certainty, Dxil, Entry, Facts, Layout, Place, RootSignature};
use crate::cli::report::printable;

struct Table {
    title: String,
    /// 2 for an entry point, 3 for the tables under it.
    level: usize,
    header: &'static [&'static str],
    rows: Vec<Vec<String>>,
}

pub(super) fn text(layout: &Layout) -> String {
    let render = |table: Table| {
        let header = table.header.iter().map(|name| (*name).to_owned()).collect();
        let rows: Vec<Vec<_>> = [header]
            .iter()
            .chain(&table.rows)
            .map(|row| row.iter().map(|cell| printable(cell).to_string()).collect())
            .collect();
        let width = |column: usize| {
            rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(60)
        };
        let (widths, indent): (Vec<_>, _) =
            ((0..table.header.len()).map(width).collect(), "  ".repeat(table.level - 2));
        let line = |row: &Vec<String>| {
            let cells: String =
                row.iter().zip(&widths).map(|(cell, width)| format!("  {cell:width$}")).collect();
            format!("{indent}{}\n", cells.trim_end())
        };
        let body = if table.rows.is_empty() {
            format!("{indent}  nothing\n")
        } else {
            rows.iter().map(line).collect()
        };
        format!("{indent}{}\n{body}", printable(&table.title))
    };
    layout.entries.iter().flat_map(tables).map(render).collect::<Vec<_>>().join("\n")
}

pub(super) fn markdown(layout: &Layout) -> String {
    let render = |table: Table| {
        let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let head = line(table.header.iter().map(|name| (*name).to_owned()).collect())
            + &"|---".repeat(table.header.len());
        let rows: String = table
            .rows
            .iter()
            .map(|row| line(row.iter().map(|cell| escape(cell)).collect()))
            .collect();
        format!("{} {}\n\n{head}|\n{rows}", "#".repeat(table.level), escape(&table.title))
    };
    layout.entries.iter().flat_map(tables).map(render).collect::<Vec<_>>().join("\n")
}

/// An underscore inside a word means nothing in Markdown, and names are full of them.
fn escape(text: &str) -> String {
    let letters: Vec<char> = printable(text).chars().collect();
    let is_alphanumeric = |index: Option<usize>| {
        index.and_then(|index| letters.get(index)).is_some_and(|letter| letter.is_alphanumeric())
    };
    let needs_escape = |index: usize| match letters[index] {
        '_' => !(is_alphanumeric(index.checked_sub(1)) && is_alphanumeric(Some(index + 1))),
        letter => "\\`*[]<>|#$&~!".contains(letter),
    };
    (0..letters.len())
        .flat_map(|index| needs_escape(index).then_some('\\').into_iter().chain([letters[index]]))
        .collect()
}

fn tables(entry: &Entry) -> Vec<Table> {
    let mut title = entry
        .name
        .as_ref()
        .zip(entry.stage)
        .map_or("no entry point".to_owned(), |(name, stage)| format!("{name} ({stage})"));
    title.extend(entry.variant.iter().map(|variant| format!(", variant {variant}")));
    let header: &[&str] = match entry.bindings.first().map(|binding| &binding.place) {
        Some(Place::Vulkan { .. }) => {
            &["Set", "Binding", "Name", "Type", "Use", "Descriptor", "SPIR-V"]
        }
        _ => &["Register", "Space", "Name", "Type", "Use", "Fed by", "Notes"],
    };
    let mut bindings: Vec<_> = entry.bindings.iter().collect();
    bindings.sort_by_key(|binding| match binding.place {
        Place::Direct3d { class, space, register, .. } => {
            ("btus".find(class), space, register.unwrap_or(u32::MAX))
        }
        Place::Vulkan { set, binding, .. } => {
            (None, set.unwrap_or(u32::MAX), binding.unwrap_or(u32::MAX))
        }
    });
    let mut tables = vec![Table {
        title,
        level: 2,
        header,
        rows: bindings.iter().map(|binding| binding_row(binding)).collect(),
    }];
    tables.extend(
        entry.root_signature.iter().map(|signature| signature_table("root signature", signature)),
    );
    tables.extend(
        entry
            .local_root_signature
            .iter()
            .map(|signature| signature_table("local root signature", signature)),
    );
    tables.extend(
        bindings
            .iter()
            .filter(|binding| binding.used || entry.name.is_none())
            .filter_map(|binding| member_table(binding)),
    );
    let rows: Vec<_> = bindings.iter().filter_map(|binding| dxil_row(binding)).collect();
    let header = &["Name", "Id", "Handle", "ResBind", "Properties", "Loads return"];
    tables.extend((!rows.is_empty()).then(|| Table {
        title: "DXIL".to_owned(),
        level: 3,
        header,
        rows,
    }));
    tables
}

fn number(value: Option<impl ToString>) -> String {
    value.map_or("?".to_owned(), |value| value.to_string())
}

fn binding_row(binding: &Binding) -> Vec<String> {
    let type_name = binding.facts.as_ref().map_or(String::new(), |facts| facts.type_name.clone());
    let certainty = match binding.certainty {
        Certainty::No if binding.used => "kept",
        Certainty::No => "no",
        Certainty::Possible => "possible",
        Certainty::Certain => "certain",
    };
    let ([first, second], [third, fourth]) = match &binding.place {
        Place::Direct3d {
            class,
            space,
            register,
            count,
            implicit,
            unknown,
            root_parameter,
            ..
        } => {
            let registers = match (register, count) {
                (None, _) => format!("{class}{}", if *unknown { '?' } else { '-' }),
                (Some(first), None) => {
                    format!("{class}{first}..{}", if *unknown { "?" } else { "" })
                }
                (Some(first), Some(0 | 1)) => format!("{class}{first}"),
                (Some(first), Some(count)) => {
                    format!("{class}{first}..{class}{}", u64::from(*first) + u64::from(*count) - 1)
                }
            };
            let notes: Vec<_> = implicit
                .then(|| "implicit".to_owned())
                .into_iter()
                .chain(binding.facts.iter().flat_map(notes))
                .collect();
            let feed =
                root_parameter.as_ref().map_or(String::new(), |feed| feed.description.clone());
            ([registers, space.to_string()], [feed, notes.join(", ")])
        }
        Place::Vulkan { set, binding, descriptor_type, descriptor_count, spirv } => {
            let array = match descriptor_count {
                Some(1) => String::new(),
                count => format!("[{}]", count.map_or(String::new(), |count| count.to_string())),
            };
            (
                [number(*set), number(*binding)],
                [
                    descriptor_type.trim_start_matches("VK_DESCRIPTOR_TYPE_").to_owned() + &array,
                    spirv.type_name.clone(),
                ],
            )
        }
    };
    vec![first, second, binding.name.clone(), type_name, certainty.to_owned(), third, fourth]
}

fn notes(facts: &Facts) -> Vec<String> {
    let notes = [
        facts.size.map(|size| format!("{size} bytes")),
        facts
            .stride
            .zip(facts.alignment)
            .map(|(stride, alignment)| format!("stride {stride}, alignment {alignment}")),
        facts.counter.map(|direction| format!("counter: {direction}")),
        facts.coherence.map(str::to_owned),
    ];
    notes.into_iter().flatten().collect()
}

fn signature_table(name: &str, signature: &RootSignature) -> Table {
    let mut rows = Vec::new();
    for parameter in &signature.parameters {
        let visibility =
            parameter.visibility.trim_start_matches("SHADER_VISIBILITY_").to_lowercase();
        let mut start = vec![
            parameter.index.to_string(),
            parameter.kind.clone(),
            visibility,
            parameter.cost.to_string(),
        ];
        for range in &parameter.ranges {
            let offset = range.table_offset.map_or(String::new(), |offset| offset.to_string());
            rows.push(
                [
                    std::mem::replace(&mut start, vec![String::new(); 4]),
                    vec![range.slot.to_string(), offset],
                ]
                .concat(),
            );
        }
    }
    rows.extend(signature.static_samplers.iter().map(|range| {
        ["", "static sampler", "", "0", &range.slot.to_string(), ""].map(str::to_owned).into()
    }));
    let header = &["Parameter", "Kind", "Visibility", "DWORDs", "Registers", "Table offset"];
    Table { title: format!("{name}, {} DWORDs", signature.cost), level: 3, header, rows }
}

fn member_table(binding: &Binding) -> Option<Table> {
    let members = &binding.facts.as_ref().filter(|facts| !facts.members.is_empty())?.members;
    let rows = members.iter().map(|member| {
        vec![
            number(member.offset),
            number(member.size),
            member.name.clone(),
            member.type_name.clone(),
        ]
    });
    Some(Table {
        title: format!("members of {}", binding.name),
        level: 3,
        header: &["Offset", "Size", "Name", "Type"],
        rows: rows.collect(),
    })
}

fn dxil_row(binding: &Binding) -> Option<Vec<String>> {
    let Place::Direct3d {
        dxil: Some(Dxil { id, operation, res_bind, properties, load_types, .. }),
        ..
    } = &binding.place
    else {
        return None;
    };
    Some(vec![
        binding.name.clone(),
        id.to_string(),
        (*operation).to_owned(),
        res_bind.map_or(String::new(), |[lower, upper, space, class]| {
            format!("{{{lower}, {upper}, {space}, {class}}}")
        }),
        properties.map_or(String::new(), |[first, second]| format!("{first:#x}, {second:#x}")),
        load_types.join(", "),
    ])
}
