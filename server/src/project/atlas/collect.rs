//! Fills the map from the results of all shaders and the host's layouts.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use text_size::{TextRange, TextSize};

use super::declared::Declaration;
use super::{Atlas, Claim, Feeder, Lane, LaneId, Layout, Part, Shader, Site, Span, Spot};
use crate::analysis::FileRole;
use crate::binding::{Occupancy, RegisterRange};
use crate::host::HostLayout;
use crate::pipeline::{Fit, PipelineLayout, SetLayouts, ShaderInterface};
use crate::project::results::VariantResult;
use crate::project::{Checked, Listed, Snapshot};
use crate::rootsig::MAX_COST;
use crate::source::Location;
use crate::target::{Signature, SignatureOrigin};

type PlaceKey = (PathBuf, TextSize);

struct Collector<'a> {
    atlas: Atlas,
    name_of: &'a dyn Fn(&Path) -> String,
    claims: BTreeMap<(Spot, String, PlaceKey), Claim>,
    /// Each with whether only a switched-off branch spells it.
    taken: BTreeSet<(Spot, bool)>,
    /// The index of each layout, by where it is written and what it offers.
    layouts: FxHashMap<(PlaceKey, u64), usize>,
    /// The shared lists and footprints that have been gone through.
    seen: FxHashSet<*const ()>,
}

impl Snapshot {
    /// The map of the `wanted` shaders, and of the layouts that are wanted or that they run under.
    pub(crate) fn atlas(
        &self,
        wanted: impl Fn(&Path) -> bool,
        name_of: &dyn Fn(&Path) -> String,
    ) -> Atlas {
        let mut collector = Collector {
            atlas: Atlas::default(),
            name_of,
            claims: BTreeMap::new(),
            taken: BTreeSet::new(),
            layouts: FxHashMap::default(),
            seen: FxHashSet::default(),
        };
        let mut entries = BTreeMap::<_, Vec<_>>::new();
        for checked in self.shaders.iter().filter(|it| wanted(&it.root)) {
            for build in &checked.variants {
                collector.add_build(checked, build);
                for interface in build.kept(checked, self.project.host()).interfaces {
                    let index = collector.add_entry(checked, build, &interface);
                    entries
                        .entry((&checked.root, interface.entry.clone()))
                        .or_default()
                        .push(index);
                }
            }
        }
        let programs = Vec::from_iter(self.shaders.iter().filter(|it| it.is_program()).cloned());
        for Listed { layout, members, .. } in self.project.host().list(&programs) {
            let shaders =
                members.iter().filter_map(|it| entries.get(&(&it.file, it.entry.clone()?)));
            let shaders = Vec::from_iter(shaders.flatten().copied());
            if let Some(layout) =
                layout.filter(|it| !shaders.is_empty() || wanted(it.site.file.path()))
            {
                collector.add_host_layout(layout, &shaders);
            }
        }
        collector.finish()
    }
}

impl Collector<'_> {
    fn name(&mut self, path: &Path) -> String {
        let name = (self.name_of)(path);
        self.atlas.files.entry(name.clone()).or_insert_with(|| path.to_owned());
        name
    }

    fn site(&mut self, Location { file, range }: &Location) -> Site {
        let line = file.lines().try_line_col(range.start()).map_or(0, |it| it.line) + 1;
        Site { file: self.name(file.path()), line }
    }

    fn claim(&mut self, spot: Spot, name: &str, type_name: &str, place: &Location) -> &mut Claim {
        let key = (spot, name.to_owned(), key_of(place));
        let site =
            self.claims.get(&key).map(|it| it.site.clone()).unwrap_or_else(|| self.site(place));
        self.claims.entry(key).or_insert_with(|| Claim {
            span: spot.range.into(),
            name: name.to_owned(),
            type_name: type_name.to_owned(),
            site,
            implicit: false,
            used_by: BTreeSet::new(),
            fed_by: BTreeSet::new(),
        })
    }

    fn add_build(&mut self, checked: &Checked, build: &VariantResult) {
        // A header that nothing includes is expected to lack something.
        let is_partial = build.footprint.is_partial && checked.role == FileRole::Shader;
        if is_partial || build.failed || checked.is_unread() {
            let name = self.name(&checked.root);
            self.atlas.partial.insert(name);
        }
        for list in &build.declarations {
            if self.seen.insert(Arc::as_ptr(list).cast()) {
                for Declaration { name, type_name, site, spot } in list.iter() {
                    spot.map(|spot| self.claim(spot, name, type_name, site));
                }
            }
        }
        if self.seen.insert(Arc::as_ptr(&build.footprint).cast()) {
            let registers =
                build.footprint.registers.iter().map(|(it, owner)| ((*it).into(), owner));
            let bindings = build.footprint.bindings.iter().map(|(it, owner)| ((*it).into(), owner));
            self.taken
                .extend(registers.chain(bindings).map(|(spot, owner)| (spot, owner.is_none())));
        }
    }

    fn add_entry(
        &mut self,
        checked: &Checked,
        build: &VariantResult,
        interface: &ShaderInterface,
    ) -> usize {
        let (index, stage) = (self.atlas.shaders.len(), interface.stage);
        let is_in_root = interface.site.file.path() == checked.root;
        let site = if is_in_root {
            self.site(&interface.site)
        } else {
            Site { file: self.name(&checked.root), line: 1 }
        };
        let (entry, name) = (interface.entry.clone(), build.variant.clone());
        self.atlas.shaders.push(Shader { site, entry, stage: stage.name(), build: name });

        let layouts = Vec::from_iter(interface.layout.iter().chain(&interface.host_layouts));
        for layout in &layouts {
            for layout in self.indices(layout) {
                self.atlas.layouts[layout].shaders.insert(index);
            }
        }
        for (binding, slot) in interface.bindings.iter().filter_map(|it| Some((it, it.slot()?))) {
            let feeders = layouts.iter().filter_map(|layout| {
                let Fit::Fed(feed) = layout.fit(binding, stage) else { return None };
                Some(Feeder {
                    layout: self.signature(feed.signature),
                    position: feed.position(slot),
                })
            });
            let (feeders, resource) = (Vec::from_iter(feeders), &binding.resource);
            let claim =
                self.claim(slot.into(), &resource.name, &resource.type_name, &resource.name_site);
            claim.implicit |= resource.is_implicit;
            claim.used_by.insert(index);
            claim.fed_by.extend(feeders);
        }
        for descriptor in &interface.descriptors {
            let (spot, place) = (Spot::from(descriptor.place), descriptor.place);
            let feeders = layouts.iter().filter_map(|layout| {
                let PipelineLayout::Vulkan(sets) = layout else { return None };
                let mut offered = sets.bindings();
                let (_, offer) = offered
                    .find(|(set, it)| (*set, it.number.value) == (place.set, place.binding))?;
                Some(Feeder { layout: self.sets(sets), position: offer.ty.value.name.to_owned() })
            });
            let feeders = Vec::from_iter(feeders);
            let mut declared = build.declarations.iter().flat_map(|list| list.iter());
            let declared = declared.find(|it| it.spot == Some(spot) && it.name == descriptor.name);
            let site = declared.map_or(&descriptor.site, |it| &it.site);
            let claim = self.claim(spot, &descriptor.name, &descriptor.type_name, site);
            claim.used_by.insert(index);
            claim.fed_by.extend(feeders);
        }
        index
    }

    fn add_host_layout(&mut self, host: &HostLayout, shaders: &[usize]) {
        let site = self.site(&host.site);
        for index in self.indices(&host.layout) {
            let layout = &mut self.atlas.layouts[index];
            layout.complete &= host.gap.is_none();
            layout.site = site.clone();
            // Those of a whole layout are known already, and build by build.
            if layout.shaders.is_empty() {
                layout.shaders.extend(shaders);
            }
        }
    }

    fn indices(&mut self, layout: &PipelineLayout) -> Vec<usize> {
        match layout {
            PipelineLayout::Vulkan(sets) => vec![self.sets(sets)],
            PipelineLayout::Direct3d12 { .. } => {
                layout.signatures().map(|it| self.signature(it)).collect()
            }
        }
    }

    fn signature(&mut self, signature: &Signature) -> usize {
        let (parsed, is_in_host) = (&signature.parsed, signature.origin == SignatureOrigin::Code);
        // Many attributes name one macro, which is where the signature is written.
        let place = if is_in_host {
            signature.site.clone()
        } else {
            signature.locate(TextRange::default())
        };
        self.layout(&place, signature.fingerprint.bits(), |site| Layout {
            name: signature.name.clone().unwrap_or_else(|| {
                if parsed.is_local() { "local root signature" } else { "root signature" }.to_owned()
            }),
            api: "d3d12",
            site,
            complete: parsed.is_complete(),
            cost: Some(parsed.cost()),
            limit: (!parsed.is_local()).then_some(MAX_COST),
            parts: Part::of_signature(signature),
            shaders: BTreeSet::new(),
        })
    }

    fn sets(&mut self, sets: &Arc<SetLayouts>) -> usize {
        self.layout(&sets.site, PipelineLayout::Vulkan(Arc::clone(sets)).fingerprint(), |site| {
            Layout {
                name: "pipeline layout".to_owned(),
                api: "vulkan",
                site,
                complete: true,
                cost: None,
                limit: None,
                parts: Part::of_sets(sets),
                shaders: BTreeSet::new(),
            }
        })
    }

    fn layout(&mut self, place: &Location, hash: u64, new: impl FnOnce(Site) -> Layout) -> usize {
        let next = self.atlas.layouts.len();
        let index = *self.layouts.entry((key_of(place), hash)).or_insert(next);
        if index == next {
            let site = self.site(place);
            self.atlas.layouts.push(new(site));
        }
        index
    }

    fn finish(self) -> Atlas {
        let mut lanes = BTreeMap::<LaneId, (Vec<Claim>, Occupancy)>::new();
        for ((spot, ..), claim) in self.claims {
            let (claims, taken) = lanes.entry(spot.lane).or_default();
            claims.push(claim);
            taken.insert(spot.range);
        }
        for (spot, _) in self.taken.iter().filter(|(_, is_off)| *is_off) {
            lanes.entry(spot.lane).or_default();
        }
        let lane = |(lane, (slots, mut taken)): (LaneId, (Vec<Claim>, Occupancy))| {
            let first = (Spot { lane, range: RegisterRange::single(0) }, false);
            let mut switched_off = Vec::new();
            for (spot, is_off) in self.taken.range(first..).take_while(|(it, _)| it.lane == lane) {
                switched_off.extend(is_off.then(|| Span::from(spot.range)));
                taken.insert(spot.range);
            }
            let free = taken.free().map(Span::from).collect();
            Lane { class: lane.letter(), space: lane.space(), slots, switched_off, free }
        };
        Atlas { lanes: lanes.into_iter().map(lane).collect(), ..self.atlas }
    }
}

fn key_of(place: &Location) -> PlaceKey {
    (place.file.path().to_owned(), place.range.start())
}
