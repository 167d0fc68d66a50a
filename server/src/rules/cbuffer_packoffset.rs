use super::Context;
use crate::data::ROW;
use crate::options::VulkanLayout::{DirectX, Scalar};
use crate::options::{Toolchain, VulkanOptions};
use crate::shader::{Global, Member, Origin, Resource, Role, Type, Unreadable};
use crate::syntax::Shape;
use crate::target::Binder;

declare_rule! {
    /// Members of a constant buffer are placed on each other or across a row, or a `packoffset` is
    /// malformed.
    ///
    /// ```hlsl
    /// cbuffer Light { float3 direction : packoffset(c0); float2 range : packoffset(c0.w); };
    /// ```
    ///
    /// A row is 16 bytes. A vector must fit in its row, where DXC counts four components whatever
    /// their size, and an array, a struct or a matrix must start one. Loose constants that overlap by
    /// `register(cN)` are an error only with `-spirv`. An overlap that DXC misses is a warning, as is
    /// placing some members but not others. So is one that `-enable-16bit-types` might end, unless a
    /// profile is given. FXC rejects any overlap in a buffer that is used, and a block with only some
    /// members placed.
    CBUFFER_PACKOFFSET = "cbuffer-packoffset", Error
}

const COMPONENTS_IN_ROW: u64 = 4;

pub(super) fn check(context: &mut Context<'_>) {
    let shader = &context.unit.shader;
    for global in &shader.globals {
        if let Some((token, message)) =
            misplaced(global, context.analysis.options.toolchain.compiler_name())
        {
            let is_checked = match context.unit.fxc() {
                Some(target) => target.binder != Binder::Other && global.role != Role::Static,
                None => !matches!(global.role, Role::Static | Role::Typedef),
            };
            context
                .report(&CBUFFER_PACKOFFSET, token, message)
                .error_if(!global.doubtful && is_checked);
        }
    }
    if let Some(target) = context.unit.fxc() {
        return super::fxc::buffers::check_offsets(context, target);
    }
    for buffer in
        shader.resources.iter().filter(|buffer| buffer.members.iter().any(|member| member.placed))
    {
        check_overlaps(context, buffer);
        let is_unplaced = |member: &&Member| {
            buffer.origin == Origin::Block && shader.globals[member.global].packoffset.is_none()
        };
        if let Some(global) =
            buffer.members.iter().find(is_unplaced).map(|member| &shader.globals[member.global])
        {
            let message = format!(
                "`{}` has no `packoffset` while other members do, so it goes after them all",
                global.name
            );
            context.report(&CBUFFER_PACKOFFSET, global.name_token, message).error_if(false);
        }
    }
}

fn misplaced(global: &Global, compiler: &str) -> Option<(usize, String)> {
    let (annotation, name) = (global.packoffset.as_ref()?, &global.name);
    let component = match &annotation.value {
        _ if !matches!(global.role, Role::InBlock(_)) => {
            return Some((
                annotation.tokens.start,
                "only a member of a `cbuffer` can have a `packoffset`".to_owned(),
            ));
        }
        Err(Unreadable::Malformed { token, message }) => return Some((*token, message.clone())),
        Err(Unreadable::Undefined { .. }) => return None,
        Ok(offset) => Some(u64::from(offset.component)).filter(|component| *component > 0)?,
    };
    let message = match global.ty {
        Type::Numeric(numeric) if !matches!(numeric.shape, Shape::Matrix { .. }) => {
            // DXC counts components here and not bytes, so a `double` may cross and a `half` must fit.
            let (count, room) = (numeric.shape.components() as u64, COMPONENTS_IN_ROW - component);
            (count > room).then(|| format!("`{name}` has {count} components, but {compiler} allows only {room} from here to the end of the row"))?
        }
        Type::Numeric(_) | Type::Array(_) | Type::Record(_) => {
            format!("`{name}` must start a row, so its offset cannot name a component")
        }
        _ => return None,
    };
    Some((annotation.tokens.end - 2, message))
}

/// A member whose offset is written on it, and its bytes.
#[derive(Clone, Copy)]
struct Extent<'a> {
    global: &'a Global,
    start: u64,
    end: u64,
    /// The end if it had no padding at all.
    unpadded_end: u64,
    /// What it certainly reaches even if it is made of 16-bit numbers.
    narrow_end: u64,
}

impl<'a> Extent<'a> {
    fn of(context: &Context<'a>, member: &Member) -> Option<Self> {
        let (shader, start) = (&context.unit.shader, member.offset.filter(|_| member.placed)?);
        let global = &shader.globals[member.global];
        let measure = shader.types.measure(global.ty).filter(|measure| measure.size > 0)?;
        let is_aggregate = global.ty.as_numeric().is_none_or(|numeric| {
            matches!(numeric.shape, Shape::Matrix { rows: 2.., columns: 2.. })
        });
        let size = match &context.analysis.options.toolchain {
            Toolchain::Spirv(VulkanOptions { layout: DirectX | Scalar, .. }) => measure.stride,
            // Vulkan's default layout pads the tail of an array, a struct or a matrix.
            Toolchain::Spirv(_) if is_aggregate => measure.size.checked_next_multiple_of(ROW)?,
            Toolchain::Dxil | Toolchain::Spirv(_) | Toolchain::Fxc => measure.size,
        };
        let unpadded = if measure.alignment == 4 || !is_aggregate { measure.stride } else { 0 };
        Some(Self {
            global,
            start,
            end: start.saturating_add(size),
            unpadded_end: start.saturating_add(unpadded),
            narrow_end: start.saturating_add(if is_aggregate { 1 } else { measure.stride / 2 }),
        })
    }

    fn token(self) -> usize {
        let register = || {
            self.global
                .readable_registers()
                .filter_map(|register| register.slot)
                .next_back()
                .map(|slot| slot.token)
        };
        self.global
            .packoffset
            .as_ref()
            .map(|annotation| annotation.tokens.start + 2)
            .or_else(register)
            .unwrap_or(self.global.name_token)
    }
}

fn check_overlaps(context: &mut Context<'_>, buffer: &Resource) {
    let is_vulkan = match context.analysis.options.toolchain {
        Toolchain::Dxil | Toolchain::Fxc => false,
        Toolchain::Spirv(_) => true,
    };
    let mut extents: Vec<_> =
        buffer.members.iter().filter_map(|member| Extent::of(context, member)).collect();
    // For Vulkan, DXC wants the members of a block in the order of their offsets.
    if !(is_vulkan && buffer.origin == Origin::Block) {
        extents.sort_by_key(|extent| extent.start);
    }
    let mut furthest: Option<Extent<'_>> = None;
    for extent in extents {
        if let Some(other) = furthest.filter(|other| extent.start < other.end) {
            let [earlier, later] = if other.global.name_token < extent.global.name_token {
                [other, extent]
            } else {
                [extent, other]
            };
            let (name, other_name) = (&later.global.name, &earlier.global.name);
            let message = match extent.end <= other.start {
                true => format!(
                    "`{name}` is placed before `{other_name}`, so for Vulkan it must be declared before it too"
                ),
                false => format!(
                    "`{name}` overlaps `{other_name}` at byte {} of `{}`",
                    extent.start.max(other.start),
                    buffer.name
                ),
            };
            // For Direct3D, DXC misses equal offsets and measures members without their padding.
            let is_noticed = buffer.origin == Origin::Block
                && other.start < extent.start
                && extent.start < other.unpadded_end;
            let place = context.unit.source.site_at(earlier.token());
            let flag = context.unit.likely_flags.for_size_of(&context.unit.shader, other.global.ty);
            context
                .report(&CBUFFER_PACKOFFSET, later.token(), message)
                .unless(flag.filter(|_| other.narrow_end <= extent.start))
                .error_if(
                    (is_noticed || is_vulkan) && !earlier.global.doubtful && !later.global.doubtful,
                )
                .note(place, format!("`{other_name}` is placed here"));
        }
        furthest = furthest.filter(|other| other.end >= extent.end).or(Some(extent));
    }
}
