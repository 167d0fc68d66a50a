use super::Context;
use crate::data::Packing;
use crate::options::VulkanOptions;

declare_rule! {
    /// Push constants are larger than the 128 bytes that every Vulkan device must offer.
    ///
    /// ```hlsl
    /// struct Draw { float4x4 world; float4x4 previousWorld; uint material; };
    /// [[vk::push_constant]] Draw draw;
    /// ```
    ///
    /// ```sh
    /// hlsl-bindings check example.hlsl -- -spirv
    /// ```
    ///
    /// Move data into a buffer, or check `maxPushConstantsSize` and silence this. Vulkan 1.4 raises
    /// the minimum to 256 bytes.
    VK_PUSH_CONSTANT_SIZE = "vk-push-constant-size", Warning
}

const GUARANTEED_BYTES: u64 = 128;

pub(super) fn check(context: &mut Context<'_>, _: &VulkanOptions) {
    let (shader, packing) = (&context.unit.shader, Packing::of(&context.analysis.options));
    for (global, block) in shader.push_constants() {
        let size = context.unit.pushed_data(global, block).and_then(|it| it.end(packing));
        if let Some(size) = size.filter(|size| *size > GUARANTEED_BYTES) {
            let message = format!(
                "the push constants `{}` take {size} bytes, but devices need only offer {GUARANTEED_BYTES} (256 from Vulkan 1.4)",
                global.name
            );
            let flag = context.unit.likely_flags.for_size_of(&context.unit.shader, block);
            context.report(&VK_PUSH_CONSTANT_SIZE, global.name_token, message).unless(flag);
        }
    }
}
