//! Translates the settings of Visual Studio's `FxCompile` into the command that it runs.

use std::collections::BTreeMap;
use std::path::Path;

use super::command::{self, Site};
use super::reader::{Reader, path_parts, spell};
use super::{scan, unknown};

/// By their names in lower case.
pub(super) type Metadata = BTreeMap<String, String>;

/// What Visual Studio takes where no model is given.
const DEFAULT_MODEL: &str = "4.0_level_9_1";

const STAGES: [(&str, &str); 10] = [
    ("vertex", "vs"),
    ("pixel", "ps"),
    ("geometry", "gs"),
    ("hull", "hs"),
    ("domain", "ds"),
    ("compute", "cs"),
    ("mesh", "ms"),
    ("amplification", "as"),
    ("library", "lib"),
    ("effect", "fx"),
];

/// A setting that is not blank.
pub(super) fn setting<'a>(metadata: &'a Metadata, name: &str) -> Option<&'a str> {
    metadata.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
}

pub(super) fn compile(reader: &mut Reader, file: &Path, metadata: &Metadata, mut site: Site) {
    let get = |name| setting(metadata, name);
    let is_on = |name| get(name).is_some_and(|it| unknown::plain(it).eq_ignore_ascii_case("true"));
    let list = |name| {
        get(name)
            .into_iter()
            .flat_map(|it| it.split(';'))
            .map(str::trim)
            .filter(|it| !it.is_empty())
    };
    for name in ["shadertype", "shadermodel", "disableoptimizations"] {
        site.doubt_if_unsure(get(name).unwrap_or_default());
    }
    let options = scan::windows_words(get("additionaloptions").unwrap_or_default());
    let names_profile = options.iter().any(|it| it.starts_with("-T") || it.starts_with("/T"));
    if get("shadermodel").is_none() && !names_profile {
        site.doubt.get_or_insert("no shader model is given".to_owned());
    }
    let model = unknown::plain(get("shadermodel").unwrap_or(DEFAULT_MODEL)).replace('.', "_");
    let kind = unknown::plain(get("shadertype").unwrap_or_default()).to_lowercase();
    let profile = match STAGES.into_iter().find(|(name, _)| *name == kind) {
        _ if kind == "rootsignature" => Some(model.clone()),
        stage => stage.map(|(_, prefix)| format!("{prefix}_{model}")),
    };
    let file = spell(file);
    let default_object = format!("{}.cso", path_parts(&file).1);
    // A blank setting takes the default back.
    let or_default =
        |name, default| if metadata.contains_key(name) { get(name) } else { Some(default) };

    let mut words = vec![file.as_str()];
    let valued = [
        ("-T", profile.as_deref()),
        (
            "-E",
            or_default("entrypointname", "main").filter(|_| kind != "library" && kind != "effect"),
        ),
        ("-Fo", or_default("objectfileoutput", &default_object)),
        ("-Fh", get("headerfileoutput")),
        ("-Vn", get("variablename")),
    ];
    words.extend(valued.into_iter().filter_map(|(flag, value)| Some([flag, value?])).flatten());
    // The defines pass through a command line, where `\"` stands for a quote.
    let defines =
        Vec::from_iter(list("preprocessordefinitions").map(|it| it.replace("\\\"", "\"")));
    words.extend(defines.iter().flat_map(|define| ["-D", define]));
    words.extend(list("additionalincludedirectories").flat_map(|it| ["-I", it.trim_matches('"')]));
    let switches = [
        ("disableoptimizations", "-Od"),
        ("allresourcesbound", "-all_resources_bound"),
        ("enableunboundeddescriptortables", "-enable_unbounded_descriptor_tables"),
    ];
    words.extend(switches.into_iter().filter(|(name, _)| is_on(name)).map(|(_, flag)| flag));
    let words = Vec::from_iter(words.into_iter().map(str::to_owned).chain(options));
    let is_for_dxc =
        model.starts_with('6') || names_profile && words.iter().any(|it| it.contains("_6_"));
    command::compile(reader, is_for_dxc, &words, site);
}
