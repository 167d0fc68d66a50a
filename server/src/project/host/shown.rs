//! Gives the entry points that an editor shows the layouts of their host, so that hover, completion,
//! moves and the map treat those like a root signature in the shader.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{HostCode, Pick, Traits};
use crate::analysis::Analysis;
use crate::host::Api;
use crate::pipeline::{PipelineLayout, ShaderInterface};

impl HostCode {
    /// The shaders that some pipeline has.
    pub(crate) fn shaders(&self) -> impl Iterator<Item = &PathBuf> {
        self.by_shader.keys()
    }

    pub(crate) fn feeds(&self, shader: &Path) -> bool {
        self.by_shader.contains_key(shader)
    }

    pub(crate) fn lay_out(&self, analysis: &mut Analysis) {
        let traits = Traits::of(&analysis.options);
        for unit in &mut analysis.units {
            self.lay_out_build(analysis.root.path(), &traits, &mut unit.interfaces.raw);
        }
    }

    pub(in crate::project) fn lay_out_build(
        &self,
        root: &Path,
        traits: &Traits,
        interfaces: &mut [Arc<ShaderInterface>],
    ) {
        let pipelines = self.by_shader.get(root).into_iter().flatten();
        for pipeline in pipelines.map(|index| &self.pipelines[*index]) {
            let is_for_api = (pipeline.api == Api::Vulkan) == traits.is_spirv;
            let Some((host, locals)) = self.layouts_of(pipeline).filter(|_| is_for_api) else {
                continue;
            };
            if locals.iter().chain([&host]).any(|it| it.gap.is_some()) {
                continue;
            }
            let layout = match (&host.layout, locals.first().map(|it| &it.layout)) {
                (
                    PipelineLayout::Direct3d12 { global, .. },
                    Some(PipelineLayout::Direct3d12 { global: local, .. }),
                ) => PipelineLayout::Direct3d12 {
                    global: global.clone(),
                    // Of several local signatures, which one an export has is not known.
                    local: local.clone().filter(|_| locals.len() == 1),
                },
                (layout, _) => layout.clone(),
            };
            for link in pipeline.links.iter().filter(|link| link.file == root) {
                if matches!(&link.pick, Pick::Defining(it) if !traits.defines_all(it)) {
                    continue;
                }
                let meant = link.entry_points(&Vec::from_iter(interfaces.iter().map(|it| &**it)));
                let meant = BTreeSet::from_iter(meant.into_iter().map(str::to_owned));
                for it in interfaces.iter_mut().filter(|it| meant.contains(&it.entry)) {
                    let mut known = it.host_layouts.iter().map(PipelineLayout::fingerprint);
                    if link.suits(it) && known.all(|known| known != layout.fingerprint()) {
                        let interface = Arc::make_mut(it);
                        interface.layout.get_or_insert_with(|| layout.clone());
                        interface.host_layouts.push(layout.clone());
                    }
                }
            }
        }
    }
}
