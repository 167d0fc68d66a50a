use super::cbuffer_padding_array::spread_in;
use super::data_remedy::{self, Language};
use super::layout_wording::{link, word};
use super::{Finding, Rule};
use crate::data::{
    BufferKind, Comparison, DataLayout, DataMember, Difference, Fault, Form, Packing, Reads,
};
use crate::pipeline::{BufferData, Given};
use crate::source::Location;

declare_rule! {
    /// A shader reads a member at another byte than the C++ struct that fills its buffer has it.
    ///
    /// ```hlsl
    /// cbuffer Sprite { float2 corner; float4 tint; }; // `tint` may not cross a row, so it is at 16.
    /// float4 main() : SV_Target { return tint + corner.x; }
    /// ```
    ///
    /// ```cpp
    /// struct Sprite { XMFLOAT2 corner; XMFLOAT4 tint; }; // `tint` is at 8.
    /// static_assert(sizeof(Sprite) % 8 == 0);
    /// ```
    ///
    /// Pad or reorder either side, or let `hlsl-bindings export` write the struct. If the two do not
    /// belong together, write `// hlsl-bindings: mirrors(none)` above either, or name the right one there.
    LAYOUT_OFFSET = "layout-offset", Warning
}

declare_rule! {
    /// The elements of an array or of a structured buffer, or the vectors of a matrix, are further
    /// apart in the shader than in the host, or the other way round.
    ///
    /// ```hlsl
    /// cbuffer Blur { float weights[8]; }; // Each element starts a row of 16 bytes.
    /// float4 main(uint tap : TAP) : SV_Target { return weights[tap]; }
    /// ```
    ///
    /// ```cpp
    /// struct Blur { float weights[8]; };
    /// static_assert(sizeof(Blur) % 16 == 0);
    /// ```
    ///
    /// Pack scalars into `float4`s, pad the element, or mend the `StructureByteStride`.
    LAYOUT_STRIDE = "layout-stride", Warning
}

declare_rule! {
    /// The host writes a member as one type, and the shader reads it as another. Most often it is a
    /// `bool`, which has one byte in C++ and four in HLSL.
    ///
    /// ```hlsl
    /// cbuffer Fog { bool enabled; float density; };
    /// float4 main() : SV_Target { return enabled ? density : 0; }
    /// ```
    ///
    /// ```cpp
    /// struct Fog { bool enabled; float density; }; // Three bytes of padding decide the result.
    /// static_assert(sizeof(Fog) == 8);
    /// ```
    ///
    /// Give it the same type on both sides: `int`, `uint32_t` or `BOOL` for a truth value.
    LAYOUT_TYPE = "layout-type", Warning
}

declare_rule! {
    /// A shader is built for Direct3D and for Vulkan, which lay one of its buffers out differently.
    /// No one struct of the host's can fill both.
    ///
    /// ```hlsl
    /// struct Spark { float3 origin; float3 heading; }; // `heading` is at 12, and at 16 for Vulkan.
    /// StructuredBuffer<Spark> sparks;
    /// float4 main(uint id : SV_VertexID) : SV_Position { return sparks[id].heading.xyzz; }
    /// ```
    ///
    /// ```toml
    /// [[variant]]
    /// name = "d3d12"
    /// [[variant]]
    /// name = "vulkan"
    /// args = ["-spirv"]
    /// ```
    ///
    /// Pad or reorder the members, or build with `-fvk-use-dx-layout`.
    LAYOUT_TARGET = "layout-target", Warning
}

/// A struct or a block of a shader's, and the host's struct that fills it.
#[derive(Clone, Copy)]
pub(crate) struct Mirror<'a> {
    pub(crate) buffer: &'a BufferData,
    pub(crate) reads: &'a Reads,
    pub(crate) shader: &'a DataLayout,
    pub(crate) host: &'a DataLayout,
    /// More than names tie the two together.
    pub(crate) is_certain: bool,
    /// The shader's is the whole element of a structured buffer.
    pub(crate) is_element: bool,
}

pub(crate) enum Verdict {
    Agrees,
    /// They differ, but another rule says so, or a build that we do not know may make them agree.
    Silent,
    Differs(Box<Finding>),
}

impl Verdict {
    /// Takes the verdicts under all that may be so, and differs only if each of them does.
    pub(crate) fn of_all(verdicts: impl IntoIterator<Item = Self>) -> Self {
        let mut all = None;
        for verdict in verdicts {
            match verdict {
                Self::Agrees => return verdict,
                Self::Silent => all = Some(verdict),
                Self::Differs(_) => all = all.or(Some(verdict)),
            }
        }
        all.unwrap_or(Self::Silent)
    }
}

/// Whether an `#if` stands between the start of a struct and one of its members.
fn is_conditional(record: &DataLayout, member: &DataMember) -> bool {
    let Some(first) = record.members().iter().find(|it| it.site.is_in(&member.site.file)) else {
        return false;
    };
    let range = usize::from(first.site.range.start())..member.site.range.end().into();
    let lines = member.site.file.text().get(range).unwrap_or_default().lines();
    let directives = lines.filter_map(|it| it.trim_start().strip_prefix('#'));
    directives
        .into_iter()
        .any(|it| it.trim_start().starts_with("if") && !it.contains("__cplusplus"))
}

/// Whether `-Zpr` or a define on the command line could move the member.
fn rests_on_flags(record: &DataLayout, member: &DataMember) -> bool {
    record.members().iter().filter(|it| it.offset <= member.offset).any(|earlier| {
        let text = earlier.declaration.as_ref().map_or("", Location::text);
        let is_oblong = matches!(earlier.layout.innermost().form, Form::Matrix { rows, columns, .. } if rows != columns);
        let has_named_length = text.rsplit(&earlier.name).take(1).flat_map(|it| it.split('[').skip(1)).any(|it| it.trim_start().starts_with(char::is_alphabetic));
        is_oblong && !text.contains("_major") || has_named_length && earlier.offset < member.offset
    })
}

fn about(rule: &'static Rule, buffer: &BufferData, site: &Location, message: String) -> Finding {
    let mut finding = Finding::new(rule, site.clone(), message);
    finding.resource = Some(buffer.name.clone());
    finding.subject.restriction = Some(rule.name);
    finding
}

/// The finding lies in the shader, and links the C++ first. With `are_flags_known`, no flag that
/// we have not seen can change the shader's layout.
pub(crate) fn check_mirror(mirror: Mirror<'_>, are_flags_known: bool) -> Verdict {
    const SIDES: [&str; 2] = ["in HLSL", "in C++"];
    let Mirror { buffer, reads, shader, host, .. } = mirror;
    let Some(difference) = Comparison::new(reads, mirror.is_certain).first([shader, host]) else {
        return check_element(mirror).map_or(Verdict::Agrees, |it| Verdict::Differs(Box::new(it)));
    };
    let (Difference { member, partner, .. }, [own, other]) = (&difference, difference.records);
    let is_spread = spread_in(own, reads).is_some_and(|it| it.padding.offset < member.offset);
    if is_spread && buffer.kind == BufferKind::Constants
        || buffer.is_width_in_doubt
        || !mirror.is_certain && difference.is_excerpt()
        || is_conditional(own, member)
        || partner.is_some_and(|it| is_conditional(other, it))
        || !are_flags_known && rests_on_flags(own, member)
    {
        return Verdict::Silent;
    }
    let (rule, message) = word(&difference, SIDES, buffer.kind != BufferKind::Element);
    let mut finding = about(rule, buffer, &member.site, message);
    link(&mut finding, &difference, SIDES);
    let is_shared = partner.is_some_and(|it| it.site == member.site);
    finding.remedies = match difference.fault {
        Fault::NarrowBool => Vec::from_iter(partner.and_then(data_remedy::widen)),
        Fault::Offset if is_shared => {
            let pad = |own, other| data_remedy::pad(own, other, Language::Both, None);
            pad(other, own)
                .or_else(|| pad(own, other))
                .into_iter()
                .chain(data_remedy::fill_rows(own))
                .collect()
        }
        Fault::Offset => {
            let sides = [(other, own, Language::Cpp), (own, other, Language::Hlsl)];
            let orders =
                sides.map(|(own, other, language)| data_remedy::reorder(own, other, language));
            let pads =
                sides.map(|(own, other, language)| data_remedy::pad(own, other, language, None));
            orders.into_iter().chain(pads).flatten().collect()
        }
        Fault::Stride([stride, _]) => {
            let padded =
                partner.map(|it| [&*it.layout, &*member.layout].map(DataLayout::innermost));
            let language = if is_shared { Language::Both } else { Language::Cpp };
            Vec::from_iter(
                padded
                    .and_then(|[own, other]| data_remedy::pad(own, other, language, Some(stride))),
            )
        }
        Fault::Unwritten | Fault::Number(_) => Vec::new(),
    };
    Verdict::Differs(Box::new(finding))
}

fn check_element(Mirror { buffer, shader, host, is_element, .. }: Mirror<'_>) -> Option<Finding> {
    let [own, other] = [shader.members().last()?, host.members().last()?];
    let is_known = shader.is_whole() && host.is_whole() && !buffer.is_width_in_doubt;
    if !is_element
        || !is_known
        || shader.size == host.size
        || is_conditional(shader, own)
        || is_conditional(host, other)
    {
        return None;
    }
    let message = format!(
        "an element of `{}` takes {} bytes in C++, but {} in HLSL",
        buffer.name, host.size, shader.size
    );
    let mut finding = about(&LAYOUT_STRIDE, buffer, &own.site, message);
    if other.site != own.site {
        finding.note(other.site.clone(), format!("`{}` is the last member in C++", other.name));
    }
    let language = |own| {
        if other.site == shader.members()[shader.members().len() - 1].site {
            Language::Both
        } else {
            own
        }
    };
    finding.note(buffer.site.clone(), "the buffer").remedies.extend(
        match host.size < shader.size {
            true => data_remedy::pad(host, shader, language(Language::Cpp), Some(shader.size)),
            false => data_remedy::pad(shader, host, language(Language::Hlsl), Some(host.size)),
        },
    );
    Some(finding)
}

/// Holds a structured buffer against the `StructureByteStride` that the host gives it.
pub(crate) fn check_stride(buffer: &BufferData, stride: &Given<u32>) -> Option<Finding> {
    let size = Some(buffer.layout.size).filter(|it| *it != u64::from(stride.value))?;
    let message = format!(
        "the host gives `{}` a stride of {} bytes, but its element takes {size}",
        buffer.name, stride.value
    );
    let mut finding = about(&LAYOUT_STRIDE, buffer, &buffer.site, message);
    finding.note(stride.site.clone(), "the buffer's `StructureByteStride`");
    (buffer.layout.is_whole() && !buffer.is_width_in_doubt).then_some(finding)
}

/// `buffers` is one buffer in a build for Direct3D and in one for Vulkan.
pub(crate) fn check_targets(
    buffers: [&BufferData; 2],
    packing: Packing,
    reads: &Reads,
) -> Option<Finding> {
    const SIDES: [&str; 2] = ["for Vulkan", "for Direct3D"];
    let (direct3d, buffer, vulkan) = (&*buffers[0].layout, buffers[1], buffers[1].packed(packing));
    let is_element = buffer.kind == BufferKind::Element;
    let (mut finding, [own, other]) = match Comparison::new(reads, false).first([&vulkan, direct3d])
    {
        Some(difference) => {
            let is_same_text =
                difference.partner.is_some_and(|it| it.site == difference.member.site);
            let message = word(&difference, SIDES, true).1;
            let mut finding = about(&LAYOUT_TARGET, buffer, &difference.member.site, message);
            link(&mut finding, &difference, SIDES);
            (Some(finding).filter(|_| is_same_text)?, difference.records)
        }
        None if is_element && vulkan.size != direct3d.size && vulkan.is_whole() => {
            let message = format!(
                "an element of `{}` takes {} bytes for Direct3D, but {} for Vulkan",
                buffer.name, direct3d.size, vulkan.size
            );
            let site = vulkan.members().last().map_or(&buffer.site, |it| &it.site);
            (about(&LAYOUT_TARGET, buffer, site, message), [&*vulkan, direct3d])
        }
        None => return None,
    };
    let pad = data_remedy::pad(other, own, Language::Both, is_element.then_some(own.size));
    finding.remedies.extend(data_remedy::fill_rows(other).into_iter().chain(pad));
    finding.note(buffer.site.clone(), "the buffer");
    Some(finding).filter(|_| !is_conditional_anywhere(&vulkan))
}

/// Code that lays a struct out for each target by itself is meant to differ.
fn is_conditional_anywhere(record: &DataLayout) -> bool {
    record.members().last().is_some_and(|last| is_conditional(record, last))
}
