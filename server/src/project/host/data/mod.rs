//! The data behind each binding: holds a shader's buffers against the host's structs, strides and
//! formats, and its builds for Direct3D against those for Vulkan.
//!
//! C++ is read only when a buffer may need it. `program` finds a shader's C++, `pair` the struct for a
//! buffer, `supplies` what the code hands to a binding, and `mirrors` judges a pair.

mod mirrors;
mod pair;
mod program;
mod shelf;
mod supplies;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use shelf::Shelf;

use self::mirrors::Check;
use self::program::{HostProgram, Users};
use self::shelf::Library;
use self::supplies::Supplied;
use super::{HostCode, Spread};
use crate::data::{Packing, Reads};
use crate::options::VulkanLayout;
use crate::pipeline::{BufferData, ShaderInterface};
use crate::project::results::VariantResult;
use crate::project::{BuildOrigin, Checked, FileKind, Project};
use crate::rules::{Finding, Verdict, check_targets};
use crate::source::mix;

/// How many members are hashed to tell that a buffer was met before.
const MAX_HASHED: usize = 20_000;

pub(super) struct DataCheck<'a> {
    library: Library<'a>,
}

/// For each buffer of one program under some packings, whether its mirrors agree in every member, so
/// that it does not matter which are read.
type Settled = FxHashMap<(u64, Vec<Packing>), bool>;

/// Each finding lies in the shader, and comes with the build that has it.
type Findings<'s> = Vec<(&'s VariantResult, Finding)>;

impl<'a> DataCheck<'a> {
    pub(super) fn new(project: &'a Project, code: &'a HostCode) -> Self {
        Self { library: Library::new(project, code) }
    }

    pub(super) fn is_included(&self, header: &Path) -> bool {
        self.library.is_shared(header)
    }

    /// The shaders whose buffers the structs of a C++ file may fill.
    pub(super) fn shaders_of(&self, file: &Path) -> BTreeSet<PathBuf> {
        let project = self.library.project;
        let roots = || {
            let all = project.workspace_of(file).into_iter().flat_map(|it| project.shaders_in(&it));
            all.filter(|(_, kind)| *kind == FileKind::Root).map(|(path, _)| path).collect()
        };
        self.library.shaders_of(file, &roots)
    }

    /// The findings of each shader. Those of one program take turns on one thread, so that the
    /// result does not depend on timing.
    pub(super) fn check<'s>(
        &self,
        shaders: &[&'s Checked],
        spread: Spread<'_>,
    ) -> Vec<Findings<'s>> {
        let has_data = |it: &Arc<ShaderInterface>| {
            it.buffers().next().is_some()
                || it.descriptors.iter().any(|it| it.storage_format.is_some())
        };
        let mut programs = FxHashMap::<Users, Vec<&Checked>>::default();
        for shader in shaders.iter().filter(|_| !self.library.code.scan.index.is_empty()) {
            if shader.variants.iter().flat_map(|it| &it.interfaces).any(has_data) {
                programs.entry(self.library.users(&shader.root)).or_default().push(shader);
            }
        }
        let by_first = BTreeMap::from_iter(programs.iter().map(|it| (it.1[0].root.clone(), it)));
        let found = Mutex::new(FxHashMap::default());
        spread(&Vec::from_iter(by_first.keys().cloned()), &|first| {
            let (users, shaders) = by_first[first];
            let (program, mut settled) = (self.library.program(users.clone()), Settled::default());
            for shader in shaders {
                let findings = self.against_host(shader, &program, &mut settled);
                found.lock().insert(&shader.root, findings);
            }
        });
        let mut found = found.into_inner();
        let findings = shaders.iter().map(|shader| {
            [self.between_targets(shader), found.remove(&shader.root).unwrap_or_default()].concat()
        });
        findings.collect()
    }

    fn against_host<'s>(
        &self,
        shader: &'s Checked,
        program: &HostProgram,
        settled: &mut Settled,
    ) -> Findings<'s> {
        let (mut findings, mut seen) = (Vec::new(), FxHashSet::default());
        for build in &shader.variants {
            for interface in &build.interfaces {
                let (of, mut found) = (Supplied { shader, interface, program }, Vec::new());
                for buffer in interface.buffers().filter(|it| seen.insert(Arc::as_ptr(&it.layout)))
                {
                    found.extend(self.check_buffer(of, build, buffer, settled));
                }
                found.extend(match build.traits.is_spirv {
                    true => self.library.check_formats(of),
                    false => self.library.check_strides(of),
                });
                findings.extend(found.into_iter().map(|it| (build, it)));
            }
        }
        findings
    }

    fn check_buffer(
        &self,
        of: Supplied<'_>,
        build: &VariantResult,
        buffer: &BufferData,
        settled: &mut Settled,
    ) -> Vec<Finding> {
        let packings = self.packings(of, build);
        let are_flags_known = !matches!(build.origin, BuildOrigin::Inferred | BuildOrigin::Text(_));
        let verdicts = |reads: &Reads| {
            Check {
                library: &self.library,
                of,
                buffer,
                reads,
                packings: &packings,
                are_flags_known,
            }
            .verdicts()
        };
        if let Some(digest) = buffer.layout.digest(&mut { MAX_HASHED }) {
            let site = mix(
                Arc::as_ptr(&buffer.site.file).addr() as u64,
                u32::from(buffer.site.range.start()).into(),
            );
            let key = (mix(digest, site), packings.clone());
            let agree = || {
                let all = verdicts(&Reads::all());
                !all.is_empty() && all.iter().all(|it| matches!(it, Verdict::Agrees))
            };
            if *settled.entry(key).or_insert_with(agree) {
                return Vec::new();
            }
        }
        let differing = verdicts(&of.interface.reads).into_iter();
        differing
            .filter_map(|it| if let Verdict::Differs(finding) = it { Some(*finding) } else { None })
            .collect()
    }

    /// The build's own, and then those that flags which we have not seen may give it.
    fn packings(&self, of: Supplied<'_>, build: &VariantResult) -> Vec<Packing> {
        let is_vulkan_host = || {
            of.program
                .own_files()
                .any(|it| ["vkC", "vk::", "VK_"].iter().any(|word| it.file.text().contains(word)))
        };
        let own = build.traits.packing;
        let mut all = vec![own];
        let is_guessed = own == Packing::Direct3d && build.origin == BuildOrigin::Inferred;
        if is_guessed && (of.interface.likely_target.is_some() || is_vulkan_host()) {
            all.push(own.other());
        }
        if all.contains(&Packing::Vulkan(VulkanLayout::Default)) && self.may_have_layout_flag() {
            all.extend(Packing::FOR_VULKAN);
        } else if own == Packing::UnpaddedScalar {
            all.push(Packing::Vulkan(VulkanLayout::Scalar));
        }
        all
    }

    fn may_have_layout_flag(&self) -> bool {
        self.library.code.scan.with(|it| it.packs_tightly).next().is_some()
    }

    /// Only builds that the project states count, since a guessed one may not exist.
    fn between_targets<'s>(&self, shader: &'s Checked) -> Findings<'s> {
        let stated = shader
            .variants
            .iter()
            .filter(|it| it.origin != BuildOrigin::Inferred || it.group.is_some());
        let (vulkan, direct3d): (Vec<_>, Vec<_>) = stated.partition(|it| it.traits.is_spirv);
        let (mut findings, mut seen) = (Vec::new(), FxHashSet::default());
        for build in vulkan.into_iter().filter(|_| !direct3d.is_empty()) {
            let packing = build.traits.packing;
            if packing == Packing::Vulkan(VulkanLayout::Default) && self.may_have_layout_flag() {
                continue;
            }
            for interface in &build.interfaces {
                for buffer in interface.buffers().filter(|it| seen.insert(Arc::as_ptr(&it.layout)))
                {
                    let twins =
                        direct3d.iter().flat_map(|it| &it.interfaces).flat_map(|it| it.buffers());
                    let digest = |it: &BufferData| it.layout.digest(&mut { MAX_HASHED });
                    let own = digest(buffer);
                    let twin =
                        twins.filter(|it| it.name == buffer.name).find(|it| digest(it) == own);
                    let finding = twin
                        .and_then(|twin| check_targets([twin, buffer], packing, &interface.reads));
                    findings.extend(finding.map(|it| (build, it)));
                }
            }
        }
        findings
    }
}
