//! What a build is, where it comes from, and how sure we are of it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::options::{Engine, Options, UnityProgram};
use crate::project::{Variant, paths};
use crate::source::Location;

/// One run of the compiler as a source describes it, before the configuration applies on top.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Compile {
    pub(crate) file: PathBuf,
    /// Without the file and the outputs. They may start with `dxc` or `fxc`.
    pub(crate) arguments: Vec<String>,
    /// Where relative paths among the arguments start.
    pub(crate) folder: PathBuf,
    pub(crate) origin: BuildOrigin,
    pub(crate) certainty: Certainty,
    pub(crate) outputs: Outputs,
    /// The engine whose own tool compiles it.
    pub(crate) engine: Engine,
    pub(crate) unity_program: Option<Arc<UnityProgram>>,
}

impl Compile {
    /// A certain compile with no known output, whose paths start from the file's folder.
    pub(crate) fn new(file: &Path, arguments: Vec<String>, origin: BuildOrigin) -> Self {
        Self {
            file: file.to_owned(),
            arguments,
            folder: file.parent().unwrap_or(file).to_owned(),
            origin,
            certainty: Certainty::Certain,
            outputs: Outputs::default(),
            engine: Engine::None,
            unity_program: None,
        }
    }
}

/// One compile of one shader, with all its flags.
#[derive(Clone, Debug)]
pub(crate) struct Build {
    /// Unique among the file's builds. `None` for its only one, unless that is a `[[variant]]`.
    pub(crate) name: Variant,
    /// The `[[variant]]` that applies on top.
    pub(crate) variant: Variant,
    /// The flags of all layers, as they were written.
    pub(crate) arguments: Vec<String>,
    pub(crate) options: Options,
    pub(crate) origin: BuildOrigin,
    pub(crate) certainty: Certainty,
    pub(crate) outputs: Outputs,
    /// Its source has more builds, which the limit leaves out.
    pub(crate) is_last_allowed: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum BuildOrigin {
    /// Nothing says how the file is built, so its entry points and stages are inferred.
    #[default]
    Inferred,
    CommandLine,
    /// Editor settings have no place to point at.
    Configured(Option<Location>),
    /// A log that `commands` names.
    Log(Location),
    /// A project file or a script.
    Project(Location),
    /// A pass of an effect, a pragma, or a compile call in host code.
    Text(Location),
}

impl BuildOrigin {
    /// The name of the kind in JSON.
    pub(crate) fn kind(&self) -> &'static str {
        match self {
            Self::Inferred => "inferred",
            Self::CommandLine => "command-line",
            Self::Configured(_) => "configuration",
            Self::Log(_) => "log",
            Self::Project(_) => "project",
            Self::Text(_) => "text",
        }
    }

    pub(crate) fn place(&self) -> Option<&Location> {
        match self {
            Self::Inferred | Self::CommandLine => None,
            Self::Configured(place) => place.as_ref(),
            Self::Log(place) | Self::Project(place) | Self::Text(place) => Some(place),
        }
    }

    /// The file and its line, counted from 1.
    pub(crate) fn file_and_line(&self) -> Option<(&Path, u32)> {
        let Location { file, range } = self.place()?;
        Some((file.path(), file.lines().try_line_col(range.start())?.line + 1))
    }

    /// A few words for the user, with the path as seen from `folder`.
    pub(crate) fn describe(&self, folder: &Path) -> String {
        match (self.file_and_line(), self) {
            (Some((file, line)), _) => format!("{}:{line}", paths::relative(file, folder)),
            (None, Self::CommandLine) => "the command line".to_owned(),
            (None, Self::Configured(_)) => "the editor's settings".to_owned(),
            (None, _) => self.kind().to_owned(),
        }
    }
}

/// From the surest to the least sure.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Certainty {
    #[default]
    Certain,
    /// The flags are known, but a wildcard chose the file, which may lack the entry point.
    Wildcard,
    /// The build may differ or not happen, so it leads to no error. The text completes "because".
    Doubtful(String),
}

impl Certainty {
    pub(crate) fn doubt(&self) -> Option<&str> {
        match self {
            Self::Doubtful(reason) => Some(reason),
            Self::Certain | Self::Wildcard => None,
        }
    }
}

/// The names by which host code can reach a compiled shader.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Outputs {
    /// Objects and headers, each as the end of its path that is known, with forward slashes.
    pub(crate) files: Vec<String>,
    /// The arrays that the headers define.
    pub(crate) variables: Vec<String>,
}

impl Outputs {
    pub(super) fn add(&mut self, other: &Self) {
        for (own, more) in
            [(&mut self.files, &other.files), (&mut self.variables, &other.variables)]
        {
            own.extend_from_slice(more);
            own.sort_unstable();
            own.dedup();
        }
    }
}
