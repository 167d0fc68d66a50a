//! Moves the places in an interface.

use super::{
    BufferData, DescriptorSummary, PipelineLayout, PushBlock, ResourceSummary, ShaderInterface,
    StorageFormat, UsedBinding,
};
use crate::source::{Mover, Placed, placed};

placed!(ShaderInterface {
    site, bindings, descriptors, push_constants, layout, host_layouts;
    entry, stage, stage_is_guess, reads, unshifted_span, needed_flags, is_enforced, is_in_library,
    likely_target, implicit_names
});
placed!(UsedBinding { resource; place, usage, counter, proven });
placed!(ResourceSummary {
    name_site, site, spelling, data;
    name, title, type_name, kind, compares, is_unbounded, is_implicit, bytes, holds_array, members,
    likely_width
});
placed!(PushBlock { site, data; name, members });
placed!(BufferData { site, layout; name, kind, is_width_in_doubt });
placed!(DescriptorSummary {
    site, spelling, storage_format;
    name, place, ty, type_name, is_array, count, numbering
});
placed!(StorageFormat { site; name, is_stated });

impl Placed for PipelineLayout {
    fn moved(&self, mover: &mut Mover<'_>) -> Option<Self> {
        Some(match self {
            Self::Direct3d12 { global, local } => {
                Self::Direct3d12 { global: global.moved(mover)?, local: local.moved(mover)? }
            }
            // Only a host has these, and its layouts are not kept with a shader.
            Self::Vulkan(_) => return None,
        })
    }
}
