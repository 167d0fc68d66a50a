//! The keys of `hlsl-bindings.toml` and of the editor's settings.
//!
//! Each value is checked as it is deserialised, so that the parser can say on which line a bad one
//! stands. The doc comments are what users read in the JSON schema.

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::OnceLock;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer};

use super::pattern::{Pattern, Sieve};
use crate::options::{Compiler, Engine, FlagError, Flags};
use crate::project::builds::rows::{self, MAX_BUILDS};
use crate::project::rule_named;
use crate::rules::{RULES, Severity};

/// The configuration of hlsl-bindings. Paths start from the folder of this file.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "hlsl-bindings.toml")]
pub(crate) struct Settings {
    /// The compiler's flags for every shader, as your build passes them.
    pub(super) args: Arguments,
    /// The file of findings that are not reported. Without it, the nearest hlsl-bindings.baseline.json.
    pub(super) baseline: Option<String>,
    /// The compiler that builds the shaders. Without it, a profile below 6.0 means FXC, and any other DXC.
    pub(super) compiler: Option<Compiler>,
    /// The engine whose conventions the shaders follow. Without it, the project's files tell.
    pub(super) engine: Option<Engine>,
    /// How some shaders are compiled. Each block is one row, and rows do not multiply with each other.
    pub(super) build: Vec<BuildBlock>,
    /// Build logs, or compile_commands.json files, that hold the compiler's command lines.
    pub(super) commands: Vec<String>,
    /// Files and folders that are not checked, as globs. They can still be included.
    pub(super) exclude: Vec<Pattern>,
    /// Extensions of files that are compiled, besides hlsl, fx, usf and compute.
    pub(super) extensions: Vec<Extension>,
    /// Virtual include roots, such as "/Engine", and the folders that they stand for.
    pub(super) include_map: BTreeMap<String, String>,
    /// Which of the host's layouts some shaders run under, where that cannot be read from its C++.
    pub(super) pipeline: Vec<PipelineBlock>,
    /// The level at which each rule is reported.
    #[schemars(schema_with = "levels_schema")]
    pub(super) rules: BTreeMap<RuleName, Level>,
    /// Settings for some shaders. Every block that matches applies, in order.
    pub(super) shader: Vec<ShaderBlock>,
    /// The ways in which the shaders are built. Each is checked.
    #[serde(deserialize_with = "distinct_variants")]
    pub(super) variant: Vec<VariantBlock>,
    #[serde(skip)]
    sieves: Sieves,
}

#[derive(Debug, Default)]
struct Sieves {
    build: OnceLock<Sieve>,
    exclude: OnceLock<Sieve>,
    shader: OnceLock<Sieve>,
}

/// The paths here are relative to the folder of the settings.
impl Settings {
    pub(super) fn excludes(&self, path: &str) -> bool {
        let sieve = || Sieve::new(self.exclude.iter().map(std::slice::from_ref));
        let likely = self.sieves.exclude.get_or_init(sieve).candidates(path);
        Pattern::select(likely.into_iter().map(|index| &self.exclude[index]), path)
    }

    /// The indices of the `[[shader]]` blocks that select the path, in order.
    pub(super) fn shader_blocks(&self, path: &str) -> Vec<usize> {
        let sieve = || Sieve::new(self.shader.iter().map(|it| &it.files[..]));
        let mut likely = self.sieves.shader.get_or_init(sieve).candidates(path);
        likely.retain(|index| Pattern::select(&self.shader[*index].files, path));
        likely
    }

    /// The same for `[[build]]`.
    pub(super) fn build_blocks(&self, path: &str) -> Vec<usize> {
        let sieve = || Sieve::new(self.build.iter().map(|it| &it.files[..]));
        let mut likely = self.sieves.build.get_or_init(sieve).candidates(path);
        likely.retain(|index| Pattern::select(&self.build[*index].files, path));
        likely
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct ShaderBlock {
    /// The shaders that this block applies to, as globs.
    pub(super) files: Vec<Pattern>,
    /// The compiler's flags for these shaders.
    #[serde(default)]
    pub(super) args: Arguments,
    /// The root signature that the host builds for these shaders, in HLSL's syntax.
    pub(super) root_signature: Option<String>,
    /// The level of each rule in these shaders and files.
    #[serde(default)]
    #[schemars(schema_with = "levels_schema")]
    pub(super) rules: BTreeMap<RuleName, Level>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct BuildBlock {
    /// The shaders that are built so, as globs.
    pub(super) files: Vec<Pattern>,
    /// The compiler's flags. A list such as {0,1} in one makes a build for each of its values.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    pub(super) args: Row,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::project) struct PipelineBlock {
    /// The C++ file that makes the layout, a colon, and the variable that holds it or its line.
    pub(in crate::project) layout: String,
    /// Shader files, each perhaps with a colon and an entry point.
    pub(in crate::project) shaders: Vec<String>,
}

/// The arguments of each build in a row.
#[derive(Debug, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub(super) struct Row(pub(super) Vec<Arguments>);

impl Default for Row {
    fn default() -> Self {
        Self(vec![Arguments::default()])
    }
}

impl TryFrom<Vec<String>> for Row {
    type Error = String;

    fn try_from(arguments: Vec<String>) -> Result<Self, String> {
        let too_many = || format!("these lists make more builds than the limit of {MAX_BUILDS}");
        let builds =
            rows::multiply(&arguments).ok_or_else(too_many)?.into_iter().map(Arguments::try_from);
        builds.collect::<Result<_, _>>().map(Self).map_err(|error| error.to_string())
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct VariantBlock {
    /// What findings call this variant.
    pub(super) name: String,
    /// The shaders that are built in this variant, as globs. Without any, all are.
    #[serde(default)]
    pub(super) files: Vec<Pattern>,
    /// The compiler's flags for this variant.
    #[serde(default)]
    pub(super) args: Arguments,
}

fn distinct_variants<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<VariantBlock>, D::Error> {
    let variants = Vec::<VariantBlock>::deserialize(input)?;
    let mut names = std::collections::BTreeSet::new();
    if let Some(VariantBlock { name, .. }) = variants.iter().find(|it| !names.insert(&it.name)) {
        return Err(serde::de::Error::custom(format!("two variants are named `{name}`")));
    }
    Ok(variants)
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<String>")]
#[schemars(inline)]
pub(super) struct Arguments(pub(super) Vec<String>);

impl TryFrom<Vec<String>> for Arguments {
    type Error = FlagError;

    fn try_from(arguments: Vec<String>) -> Result<Self, FlagError> {
        Flags::default().read(&arguments, Path::new(""))?;
        Ok(Self(arguments))
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline)]
pub(super) struct Extension(pub(super) String);

impl TryFrom<String> for Extension {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let extension = written.trim_start_matches('*').trim_start_matches('.');
        if extension.is_empty() || extension.contains(['.', '*', '/', '\\', ',', ' ']) {
            return Err(format!("`{written}` is not one extension, such as `frag`"));
        }
        Ok(Self(extension.to_lowercase()))
    }
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct RuleName(pub(super) String);

impl Borrow<str> for RuleName {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for RuleName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        rule_named(&name).map(|_| Self(name))
    }
}

#[derive(Clone, Copy, Debug, JsonSchema)]
#[schemars(rename_all = "lowercase")]
pub(super) enum Level {
    Off,
    Hint,
    Warning,
    Error,
}

/// Derived, it would speak of an "unknown variant", and a variant is something else here.
impl<'de> Deserialize<'de> for Level {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        match String::deserialize(input)?.as_str() {
            "off" => Ok(Self::Off),
            "hint" => Ok(Self::Hint),
            "warning" => Ok(Self::Warning),
            "error" => Ok(Self::Error),
            other => Err(serde::de::Error::custom(format!(
                "`{other}` is not a level: write `off`, `hint`, `warning` or `error`"
            ))),
        }
    }
}

impl Level {
    pub(super) fn severity(self) -> Option<Severity> {
        match self {
            Self::Off => None,
            Self::Hint => Some(Severity::Hint),
            Self::Warning => Some(Severity::Warning),
            Self::Error => Some(Severity::Error),
        }
    }
}

fn levels_schema(generator: &mut SchemaGenerator) -> Schema {
    let level = generator.subschema_for::<Level>();
    let rules: BTreeMap<_, _> = RULES.iter().map(|rule| (rule.name, &level)).collect();
    json_schema!({ "type": "object", "properties": rules, "additionalProperties": false })
}

#[cfg(test)]
mod tests {
    use schemars::generate::SchemaSettings;

    use super::*;

    #[test]
    fn the_committed_schema_is_fresh() {
        let schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<Settings>();
        let text = serde_json::to_string_pretty(&schema).unwrap() + "\n";
        crate::generated::assert_fresh("editors/vscode/hlsl-bindings.schema.json", &text);
    }
}
