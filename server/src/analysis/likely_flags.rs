//! The flags that a shader's text suggests and that change a verdict.
//!
//! Without a profile, nobody has said how the shader is compiled, so an absent flag proves nothing.

use crate::options::{LikelyFlag, Options, Toolchain};
use crate::preprocess::{Landmark, Preprocessed};
use crate::shader::{Resource, Shader, Type};
use crate::source::word;

#[derive(Clone, Copy)]
pub(crate) struct LikelyFlags {
    /// For a fault that only Direct3D has.
    pub(crate) target: Option<LikelyFlag>,
    width_is_open: bool,
}

impl LikelyFlags {
    pub(super) fn new(source: &Preprocessed, shader: &Shader, options: &Options) -> Self {
        let is_open = options.profile.is_none();
        let could_be_spirv = match options.toolchain {
            Toolchain::Dxil => true,
            Toolchain::Spirv(_) | Toolchain::Fxc => false,
        };
        Self {
            target: (is_open && could_be_spirv && mentions_vulkan(source, shader))
                .then_some(LikelyFlag::Spirv),
            width_is_open: is_open
                && options.toolchain != Toolchain::Fxc
                && !options.native_16_bit_types,
        }
    }

    /// For a fault that a type would not have if it were smaller.
    pub(crate) fn for_size_of(self, shader: &Shader, ty: Type) -> Option<LikelyFlag> {
        let may_shrink = self.width_is_open && shader.types.contents(ty).has_half;
        may_shrink.then_some(LikelyFlag::Enable16BitTypes)
    }

    /// For a fault that a buffer would not have if its members, or its element, were smaller.
    pub(crate) fn for_size_of_buffer(
        self,
        shader: &Shader,
        buffer: &Resource,
    ) -> Option<LikelyFlag> {
        let members = buffer.members.iter().map(|member| shader.globals[member.global].ty);
        members.chain([buffer.ty.element]).find_map(|ty| self.for_size_of(shader, ty))
    }
}

/// Whether the text uses anything that only Vulkan has: a name in `vk::`, or an input attachment.
fn mentions_vulkan(source: &Preprocessed, shader: &Shader) -> bool {
    let is_scope = |at: usize| source.tokens.get(at + 1).is_some_and(|it| it.symbol == word::SCOPE);
    source.tokens.places_of(Landmark::Vulkan).any(is_scope)
        || shader.resources.iter().any(|resource| resource.ty.kind.is_subpass())
}
