//! What a host relies on in an entry point, as named values that can be compared.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::Value;

use crate::analysis::{Analysis, Footprint};
use crate::cli::layout;
use crate::project::Variant;
use crate::project::atlas::Part;

/// The keys of `layout`'s JSON that say how data is laid out. The first stands for a new member.
const MEMBER_KEYS: [&str; 5] = ["offset", "type", "size", "stride", "bits"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Kind {
    Entry,
    Binding,
    Data,
    Layout,
}

#[derive(Default)]
pub(super) struct Subject {
    pub(super) properties: Vec<(String, String)>,
    /// The compiler picks its register.
    pub(super) is_implicit: bool,
    /// The subject that it is a part of, and comes and goes with.
    pub(super) owner: Option<(Kind, String)>,
}

pub(super) type Facts = BTreeMap<(Kind, String), Subject>;

/// An entry point in one build.
pub(super) struct Entry {
    pub(super) name: Option<String>,
    pub(super) build: Variant,
    pub(super) stage: Option<String>,
    pub(super) is_vulkan: bool,
    pub(super) defines: Vec<(String, String)>,
    pub(super) facts: Facts,
}

/// One file under all of its builds.
#[derive(Default)]
pub(super) struct Shader {
    pub(super) entries: Vec<Entry>,
    /// The registers and bindings that only text behind a false `#if` spells.
    pub(super) switched_off: BTreeSet<String>,
    pub(super) is_partial: bool,
}

impl Shader {
    pub(super) fn add(&mut self, build: Variant, analysis: Analysis) {
        let footprint = Footprint::of(&analysis);
        self.is_partial |= footprint.is_partial;
        let registers = footprint.registers.iter().filter(|(_, owner)| owner.is_none());
        let bindings = footprint.bindings.iter().filter(|(_, owner)| owner.is_none());
        self.switched_off.extend(registers.map(|(slot, _)| slot.to_string()));
        self.switched_off
            .extend(bindings.map(|(it, _)| format!("set {}, binding {}", it.set, it.binding)));

        let one = [(build, analysis)];
        let (json, [(build, analysis)]) = (layout::json(&one), &one);
        for entry in items(&json["entries"]) {
            let (name, mut facts) = (text(&entry["name"]), Facts::new());
            // With no entry point, nothing is used yet, but the file says where things are.
            let bindings =
                items(&entry["bindings"]).filter(|it| it["used"] == true || name.is_none());
            bindings.for_each(|binding| add_binding(&mut facts, binding));
            items(&entry["push_constants"])
                .for_each(|block| add_resource(&mut facts, block, "push constants".to_owned()));

            let interface = analysis.interfaces().find(|it| Some(&it.entry) == name.as_ref());
            let own = interface.iter().flat_map(|it| &it.layout).flat_map(|it| it.signatures());
            let alone =
                analysis.units.iter().filter(|_| name.is_none()).flat_map(|it| it.signatures());
            for signature in own.chain(alone) {
                let title = if signature.parsed.is_local() {
                    "local root signature"
                } else {
                    "root signature"
                };
                facts.insert(
                    (Kind::Layout, title.to_owned()),
                    Subject::of(Part::of_signature(signature)),
                );
            }
            let (is_vulkan, defines) =
                (analysis.options.toolchain.vulkan().is_some(), analysis.options.defines.clone());
            self.entries.push(Entry {
                name,
                build: build.clone(),
                stage: text(&entry["stage"]),
                is_vulkan,
                defines,
                facts,
            });
        }
    }
}

impl Subject {
    pub(super) fn of(parts: Vec<Part>) -> Self {
        Self {
            properties: parts.into_iter().map(|it| (it.label, it.text)).collect(),
            ..Self::default()
        }
    }
}

fn add_binding(facts: &mut Facts, binding: &Value) {
    let number = |key: &str| text(&binding[key]).unwrap_or_else(|| "?".to_owned());
    let place = match binding["class"].as_str() {
        Some(class) if binding["space"] == 0 => format!("{class}{}", number("register")),
        Some(class) => format!("{class}{}, space{}", number("register"), number("space")),
        None => format!("set {}, binding {}", number("set"), number("binding")),
    };
    add_resource(facts, binding, place);
}

fn add_resource(facts: &mut Facts, resource: &Value, place: String) {
    let name = text(&resource["name"]).unwrap_or_default();
    let count = resource.get("count").or(resource.get("descriptor_count"));
    let count = count.map(|it| text(it).unwrap_or_else(|| "unbounded".to_owned()));
    let feed = resource.get("root_parameter").map(|feed| {
        match ["index", "table_offset"].map(|it| text(&feed[it])) {
            [Some(index), Some(offset)] => format!("parameter {index}, table offset {offset}"),
            [Some(index), None] => format!("parameter {index}"),
            [None, _] => "static sampler".to_owned(),
        }
    });
    let properties = [
        ("place", Some(place)),
        ("type", text(&resource["type"])),
        ("descriptor type", text(&resource["descriptor_type"])),
        ("count", count),
        ("counter", text(&resource["counter"]).map(|_| "used".to_owned())),
        ("fed by", feed),
    ];
    let properties =
        properties.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?)));
    let (key, is_implicit) = ((Kind::Binding, name.clone()), resource["implicit"] == true);
    facts.insert(
        key.clone(),
        Subject { properties: properties.collect(), is_implicit, owner: None },
    );
    add_data(facts, resource, name, &["size", "stride"], key);
}

fn add_data(facts: &mut Facts, data: &Value, name: String, keys: &[&str], owner: (Kind, String)) {
    let key = (Kind::Data, name);
    for member in items(&data["members"]) {
        let name = format!("{}.{}", key.1, text(&member["name"]).unwrap_or_default());
        add_data(facts, member, name, &MEMBER_KEYS, key.clone());
    }
    let properties = keys.iter().filter_map(|&key| {
        Some((key.to_owned(), text(data.get(key)?).unwrap_or_else(|| "?".to_owned())))
    });
    facts.insert(
        key,
        Subject { properties: properties.collect(), is_implicit: false, owner: Some(owner) },
    );
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        other => Some(other.to_string()),
    }
}
