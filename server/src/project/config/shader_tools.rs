//! Reads `shadertoolsconfig.json`, the configuration of HLSL Tools for Visual Studio.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;
use text_size::{TextRange, TextSize};

use super::{ConfigProblem, IncludeRoot};
use crate::options::Flags;
use crate::source::{Location, SourceFile};

pub(super) const FILE_NAME: &str = "shadertoolsconfig.json";

/// The file belongs to another tool, so keys that mean nothing to us are let through.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct ShaderTools {
    /// Files in the folders above do not apply.
    pub(super) root: bool,
    #[serde(rename = "hlsl.preprocessorDefinitions")]
    defines: BTreeMap<String, Value>,
    #[serde(rename = "hlsl.additionalIncludeDirectories")]
    include_folders: Vec<String>,
    #[serde(rename = "hlsl.virtualDirectoryMappings")]
    virtual_folders: BTreeMap<String, String>,
}

impl ShaderTools {
    pub(super) fn parse(file: &Arc<SourceFile>) -> Result<Self, ConfigProblem> {
        let problem = |message: String, offset: usize| {
            let range = TextRange::empty(TextSize::try_from(offset).unwrap_or_default());
            ConfigProblem { message, location: Some(Location::new(file, range)) }
        };
        let parsed: Option<Self> =
            jsonc_parser::parse_to_serde_value(file.text(), &Default::default())
                .map_err(|error| problem(error.kind().to_string(), error.range().start))?;
        let parsed = parsed.unwrap_or_default();
        let arguments: Vec<_> = parsed.define_flags().collect();
        Flags::default()
            .read(&arguments, Path::new(""))
            .map_err(|it| problem(it.to_string(), 0))?;
        Ok(parsed)
    }

    pub(super) fn define_flags(&self) -> impl Iterator<Item = String> {
        self.defines.iter().map(|(name, value)| match value {
            Value::String(text) => format!("-D{name}={text}"),
            Value::Null => format!("-D{name}="),
            other => format!("-D{name}={other}"),
        })
    }

    pub(super) fn include_flags(&self, folder: &Path) -> impl Iterator<Item = String> {
        self.include_folders
            .iter()
            .map(|path| format!("-I{}", folder.join(path.replace('\\', "/")).display()))
    }

    pub(super) fn include_map(&self, folder: &Path) -> impl Iterator<Item = IncludeRoot> {
        self.virtual_folders.iter().map(|(prefix, path)| IncludeRoot::new(prefix, folder, path))
    }
}
