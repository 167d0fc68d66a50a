//! The layout as tables for people, in plain text or Markdown. Users' names stay plain text.

use super::members;
use super::model::{
    Binding, Certainty, Dxil, Entry, Facts, HeapAccess, Layout, Member, Place, Range, RootSignature,
};
use crate::cli::report::printable;

struct Table {
    title: String,
    /// 2 for an entry point, 3 for the tables under it.
    level: usize,
    header: &'static [&'static str],
    rows: Vec<Vec<String>>,
}

/// Which of the declared resources and of the root signature's ranges get a row.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::cli) enum Rows {
    Used,
    All,
}

pub(super) fn text(layout: &Layout, shown: Rows) -> String {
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
    let context = context(layout).map(|line| printable(&line) + "\n");
    let tables = layout.entries.iter().flat_map(|entry| tables(entry, shown)).map(render);
    Vec::from_iter(context.into_iter().chain(tables)).join("\n")
}

pub(super) fn markdown(layout: &Layout, shown: Rows) -> String {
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
    let context = context(layout).map(|line| escape(&line) + "\n");
    let tables = layout.entries.iter().flat_map(|entry| tables(entry, shown)).map(render);
    Vec::from_iter(context.into_iter().chain(tables)).join("\n")
}

fn context(layout: &Layout) -> Option<String> {
    let includer = layout.includer.as_ref()?;
    Some(match layout.includers.len() {
        0 | 1 => format!("As included from {includer}"),
        count => {
            format!("As included from {includer}, one of {count} shaders; --includer picks another")
        }
    })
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

fn tables(entry: &Entry, shown: Rows) -> Vec<Table> {
    let mut title = entry
        .name
        .as_ref()
        .zip(entry.stage)
        .map_or("no entry point".to_owned(), |(name, stage)| format!("{name} ({stage})"));
    // FXC numbers by other rules in each model, so its tables say which one they follow.
    if entry.compiler == "fxc" {
        let model = entry.model.as_ref().map(|model| format!(" at {model}"));
        title += &format!(", FXC{}", model.unwrap_or_default());
    }
    title.extend(entry.variant.iter().map(|variant| format!(", variant {variant}")));
    // With no entry point nothing is used, so leaving that out would leave nothing.
    let shows_all = shown == Rows::All || entry.name.is_none();
    let mut bindings = Vec::from_iter(entry.bindings.iter().filter(|it| shows_all || it.used));
    let unused = entry.bindings.len() - bindings.len();
    title.extend((unused > 0).then(|| format!("; --all adds {unused} unused")));
    let is_shown = |range: &Range| shows_all || bindings.iter().any(|it| feeds(range, it));
    let signatures = [
        ("root signature", &entry.root_signature),
        ("local root signature", &entry.local_root_signature),
    ];
    let signatures =
        signatures.map(|(name, it)| Some(signature_table(name, it.as_ref()?, is_shown)));
    let is_vulkan = !entry.push_constants.is_empty()
        || entry.bindings.iter().any(|binding| matches!(binding.place, Place::Vulkan { .. }));
    let header: &[&str] = if is_vulkan {
        &["Set", "Binding", "Name", "Type", "Use", "Descriptor", "SPIR-V"]
    } else {
        &["Register", "Space", "Name", "Type", "Use", "Fed by", "Notes"]
    };
    bindings.sort_by_key(|binding| match binding.place {
        Place::Direct3d { class, space, register, .. } => {
            ("btus".find(class), space, register.unwrap_or(u32::MAX))
        }
        Place::Vulkan { set, binding, .. } => {
            (None, set.unwrap_or(u32::MAX), binding.unwrap_or(u32::MAX))
        }
    });
    let mut rows = Vec::from_iter(bindings.iter().map(|binding| binding_row(binding)));
    rows.extend(entry.push_constants.iter().map(|block| {
        let size = format!("push constants, {} bytes", number(block.size));
        ["-", "-", &block.name, &block.type_name, "", &size, ""].map(str::to_owned).into()
    }));
    let accesses =
        entry.heap_accesses.iter().filter(|it| shows_all || it.certainty != Certainty::No);
    rows.extend(accesses.map(|access| heap_row(access, is_vulkan)));
    let mut tables = vec![Table { title, level: 2, header, rows }];
    tables.extend(signatures.into_iter().flatten());
    tables.extend(
        bindings
            .iter()
            .filter(|binding| binding.used || entry.name.is_none())
            .filter_map(|it| member_table(&it.name, &it.facts.as_ref()?.members, is_vulkan)),
    );
    let pushed = entry.push_constants.iter();
    tables.extend(pushed.filter_map(|it| member_table(&it.name, &it.members, is_vulkan)));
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

fn heap_row(access: &HeapAccess, is_vulkan: bool) -> Vec<String> {
    let (name, place) = (format!("{}[]", access.heap), format!("{}:{}", access.file, access.line));
    let type_name = access.type_name.as_deref().unwrap_or("?");
    let [before, after] = if is_vulkan { [&*place, ""] } else { ["", &*place] };
    ["-", "-", &name, type_name, use_name(access.certainty), before, after]
        .map(str::to_owned)
        .into()
}

fn use_name(certainty: Certainty) -> &'static str {
    match certainty {
        Certainty::No => "no",
        Certainty::Possible => "possible",
        Certainty::Certain => "certain",
    }
}

fn binding_row(binding: &Binding) -> Vec<String> {
    let type_name = binding.facts.as_ref().map_or(String::new(), |facts| facts.type_name.clone());
    let certainty = match binding.certainty {
        Certainty::No if binding.used => "kept",
        certainty => use_name(certainty),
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
        facts.stride.map(|stride| format!("stride {stride}")),
        facts.alignment.map(|alignment| format!("alignment {alignment}")),
        facts.counter.map(|direction| format!("counter: {direction}")),
        facts.coherence.map(str::to_owned),
    ];
    notes.into_iter().flatten().collect()
}

fn feeds(range: &Range, binding: &Binding) -> bool {
    let Place::Direct3d { class, space, register: Some(register), .. } = binding.place else {
        return false;
    };
    let registers = range.slot.range.lower()..=range.slot.range.upper();
    (class, space) == (range.class, range.space) && registers.contains(&register)
}

fn signature_table(
    name: &str,
    signature: &RootSignature,
    is_shown: impl Fn(&Range) -> bool,
) -> Table {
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
        for range in parameter.ranges.iter().filter(|range| is_shown(range)) {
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
    rows.extend(signature.static_samplers.iter().filter(|range| is_shown(range)).map(|range| {
        ["", "static sampler", "", "0", &range.slot.to_string(), ""].map(str::to_owned).into()
    }));
    let header = &["Parameter", "Kind", "Visibility", "DWORDs", "Registers", "Table offset"];
    let ranges = signature.parameters.iter().map(|parameter| parameter.ranges.len());
    let unused = ranges.sum::<usize>() + signature.static_samplers.len() - rows.len();
    let mut title = format!("{name}, {} DWORDs", signature.cost);
    title.extend((unused > 0).then(|| format!("; --all adds {unused} unused")));
    Table { title, level: 3, header, rows }
}

fn member_table(name: &str, members: &[Member], is_vulkan: bool) -> Option<Table> {
    let rows = members::rows(members, "", 0);
    let header: &[&str] = match is_vulkan {
        _ if rows.iter().all(|[.., other]| other.is_empty()) => &["Offset", "Size", "Name", "Type"],
        true => &["Offset", "Size", "Name", "Type", "For Direct3D"],
        false => &["Offset", "Size", "Name", "Type", "For Vulkan"],
    };
    let rows = Vec::from_iter(rows.iter().map(|row| row[..header.len()].to_vec()));
    (!rows.is_empty()).then(|| Table {
        title: format!("members of {name}"),
        level: 3,
        header,
        rows,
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
