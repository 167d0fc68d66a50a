use super::Finding;
use super::finding::Remedy;
use crate::pipeline::{DescriptorSummary, Given};

declare_rule! {
    /// A storage image is declared with another format than the view that the host writes to its
    /// binding, so its loads and stores are undefined. Without `vk::image_format`, DXC takes the
    /// format from the element's type.
    ///
    /// ```hlsl
    /// [[vk::binding(0)]] RWTexture2D<float4> canvas; // This is Rgba32f.
    /// [numthreads(8, 8, 1)] void main(uint2 id : SV_DispatchThreadID) { canvas[id] = 1; }
    /// ```
    ///
    /// ```cpp
    /// viewInfo.format = VK_FORMAT_R8G8B8A8_UNORM;
    /// ```
    ///
    /// State the format, as in `[[vk::image_format("rgba8")]]`, or build with
    /// `-fspv-use-unknown-image-format`.
    VK_IMAGE_FORMAT = "vk-image-format", Warning
}

/// The name that `vk::image_format` has for a `VkFormat`. `None` for one that SPIR-V cannot name.
fn attribute_name(format: &str) -> Option<String> {
    match format {
        "B10G11R11_UFLOAT_PACK32" => return Some("r11g11b10f".to_owned()),
        "A2B10G10R10_UNORM_PACK32" => return Some("rgb10a2".to_owned()),
        "A2B10G10R10_UINT_PACK32" => return Some("rgb10a2ui".to_owned()),
        _ => {}
    }
    let (channels, numbers) = format.split_once('_')?;
    let endings =
        [("SFLOAT", "f"), ("UNORM", ""), ("SNORM", "snorm"), ("SINT", "i"), ("UINT", "ui")];
    let (_, ending) = endings.into_iter().find(|(name, _)| *name == numbers)?;
    let bits = channels.split(char::is_alphabetic).nth(1)?;
    let is_spelled = |letters: &&str| {
        String::from_iter(letters.chars().map(|it| format!("{it}{bits}"))) == channels
    };
    Some(format!(
        "{}{bits}{ending}",
        ["R", "RG", "RGBA"].into_iter().find(is_spelled)?.to_lowercase()
    ))
}

/// `view` is a `VkFormat` without its prefix.
pub(crate) fn check_format(image: &DescriptorSummary, view: &Given<String>) -> Option<Finding> {
    let (declared, name) = (image.storage_format.as_ref()?, attribute_name(&view.value));
    let own = if declared.name == "R11fG11fB10f" { "r11g11b10f" } else { declared.name };
    if name.as_ref().is_some_and(|it| it.eq_ignore_ascii_case(own)) {
        return None;
    }
    let message = format!(
        "`{}` is declared as {}, but the host binds a view of `VK_FORMAT_{}`",
        image.name, declared.name, view.value
    );
    let mut finding = Finding::new(&VK_IMAGE_FORMAT, image.site.clone(), message);
    let name = name.unwrap_or_else(|| "unknown".to_owned());
    let text = if declared.is_stated {
        format!("\"{name}\"")
    } else {
        format!("[[vk::image_format(\"{name}\")]] ")
    };
    let remedy = Remedy {
        title: format!("Declare the format `{name}`"),
        location: declared.site.clone(),
        text,
    };
    finding.about(&image.name).note(view.site.clone(), "the view's format").remedies.push(remedy);
    Some(finding)
}
