//! What is kept of a root file once it has been checked.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::analysis::{FileRole, Footprint, Uptake};
use crate::ide::OtherBuild;
use crate::pipeline::ShaderInterface;
use crate::project::atlas::Declarations;
use crate::project::config::Config;
use crate::project::files::Lease;
use crate::project::host::Traits;
use crate::project::includes::Inputs;
use crate::project::suppress::is_about_a_comment;
use crate::project::{BuildOrigin, Changes};
use crate::rules::Finding;

/// A variant's name, or `None` when no variant is configured.
pub(crate) type Variant = Option<String>;

/// The little that is worth keeping of a root file that is not open.
pub(crate) struct Checked {
    pub(crate) root: PathBuf,
    pub(crate) role: FileRole,
    pub(in crate::project) config: Arc<Config>,
    /// One result for each build.
    pub(in crate::project) variants: Vec<VariantResult>,
    /// What shows only in permutations of the builds.
    pub(in crate::project) permutations: Option<VariantResult>,
    /// The inputs of all builds, each once.
    inputs: Vec<Arc<Inputs>>,
    _root_lease: Lease,
}

/// One root file under the flags of one variant.
#[derive(Clone, Default)]
pub(crate) struct VariantResult {
    /// The build's name.
    pub(in crate::project) variant: Variant,
    /// The `[[variant]]` of the build. Shaders are compared within one.
    pub(in crate::project) group: Variant,
    pub(crate) origin: BuildOrigin,
    pub(in crate::project) findings: Vec<Finding>,
    pub(in crate::project) footprint: Arc<Footprint>,
    pub(in crate::project) declarations: Declarations,
    pub(in crate::project) interfaces: Vec<Arc<ShaderInterface>>,
    pub(in crate::project) traits: Arc<Traits>,
    pub(in crate::project) inputs: Arc<Inputs>,
    /// The build has an entry point, or is compiled as a root signature.
    pub(in crate::project) is_program: bool,
    /// Its interfaces do not say how certain their uses are.
    pub(in crate::project) is_rough: bool,
    /// The root could not be read, and the only finding says why.
    pub(in crate::project) is_unread: bool,
    /// The analysis panicked, and the only finding says so.
    pub(in crate::project) failed: bool,
    pub(in crate::project) standing: Standing,
    /// Only the server keeps it, and only while nothing but included files has changed.
    pub(in crate::project) uptake: Option<Arc<Uptake>>,
    /// The included files that have changed since it was current.
    pub(in crate::project) edited: BTreeSet<PathBuf>,
}

/// Whether a build has been run since the last change to what it reads.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::project) enum Standing {
    #[default]
    Current,
    Due,
    /// The build is due, and had findings in a text that has changed.
    Missed,
}

impl VariantResult {
    pub(crate) fn kept(&self, checked: &Checked, host: &crate::project::HostCode) -> OtherBuild {
        let mut interfaces = self.interfaces.clone();
        host.lay_out_build(&checked.root, &self.traits, &mut interfaces);
        OtherBuild {
            root: checked.root.clone(),
            footprint: Arc::clone(&self.footprint),
            interfaces,
        }
    }
}

impl Checked {
    pub(in crate::project) fn new(
        root: &Path,
        role: FileRole,
        config: Arc<Config>,
        variants: Vec<VariantResult>,
        permutations: Option<VariantResult>,
        _root_lease: Lease,
    ) -> Self {
        let mut seen = FxHashSet::default();
        let inputs = variants.iter().map(|result| &result.inputs);
        let inputs = inputs.filter(|it| seen.insert(Arc::as_ptr(it))).cloned().collect();
        Self { root: root.to_owned(), role, config, variants, permutations, inputs, _root_lease }
    }

    pub(crate) fn is_rough(&self) -> bool {
        self.variants.iter().any(|result| result.is_rough)
    }

    /// Whether a build that is due has had a finding withdrawn.
    pub(crate) fn has_missed_builds(&self) -> bool {
        self.results().any(|result| result.standing == Standing::Missed)
    }

    pub(crate) fn has_due_builds(&self) -> bool {
        self.results().any(|result| result.standing != Standing::Current)
    }

    pub(super) fn results(&self) -> impl Iterator<Item = &VariantResult> {
        self.variants.iter().chain(&self.permutations)
    }

    pub(super) fn current_builds(&self) -> usize {
        self.variants.iter().filter(|result| result.standing == Standing::Current).count()
    }

    /// `wanted` if there is such a build, or else the first.
    pub(crate) fn nearest_variant<'a>(&'a self, wanted: &'a Variant) -> &'a Variant {
        let mut variants = self.variants.iter().map(|result| &result.variant);
        variants.clone().find(|&it| it == wanted).or_else(|| variants.next()).unwrap_or(wanted)
    }

    /// The results of the builds that read `file`.
    pub(in crate::project) fn readers_of<'a>(
        &'a self,
        file: &Path,
    ) -> impl Iterator<Item = &'a VariantResult> + use<'a> {
        let is_root = self.root.as_os_str() == file.as_os_str();
        let inputs = Vec::from_iter(self.inputs.iter().filter(|inputs| inputs.contains(file)));
        let reads =
            move |it: &&VariantResult| inputs.iter().any(|own| Arc::ptr_eq(own, &it.inputs));
        self.variants.iter().filter(move |result| is_root || reads(result))
    }

    pub(crate) fn includes(&self, file: &Path) -> bool {
        self.inputs.iter().any(|inputs| inputs.contains(file))
    }

    pub(crate) fn is_affected_by(&self, changes: &Changes) -> bool {
        changes.files.contains(&self.root)
            || changes.rebuilds(&self.root)
            || self.inputs.iter().any(|inputs| inputs.are_affected_by(changes))
            || self.permutations.iter().any(|it| it.inputs.are_affected_by(changes))
    }

    /// Whether the file is reported on its own even if another file includes it.
    pub(crate) fn is_program(&self) -> bool {
        self.role == FileRole::Shader && self.variants.iter().any(|result| result.is_program)
    }

    /// Whether the root itself could not be read.
    pub(crate) fn is_unread(&self) -> bool {
        self.variants.iter().any(|result| result.is_unread)
    }

    /// Whether an analysis panicked, so that findings are missing.
    pub(crate) fn has_failed(&self) -> bool {
        self.results().any(|result| result.failed)
    }

    pub(crate) fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.records().filter(|it| !is_about_a_comment(it))
    }

    /// The files with `allow` comments that a build has something to say about.
    pub(crate) fn commented_files(&self) -> impl Iterator<Item = &Path> {
        self.records().filter(|it| is_about_a_comment(it)).map(|it| it.location.file.path())
    }

    /// The findings, and what the builds say about `allow` comments.
    pub(super) fn records(&self) -> impl Iterator<Item = &Finding> {
        self.results().flat_map(|result| &result.findings)
    }

    pub(crate) fn included_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.inputs.iter().flat_map(|inputs| inputs.files())
    }
}
