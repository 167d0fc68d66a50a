//! The rules by which DXC lays data out for Vulkan.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{DataLayout, DataMember, Form, Number, round_up};
use crate::options::{Options, Release, VulkanLayout};

/// The bytes in a row of a constant buffer.
pub(crate) const ROW: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum BufferKind {
    Constants,
    /// A `tbuffer` or a `TextureBuffer`.
    TextureConstants,
    /// The element of a structured buffer.
    Element,
    PushConstants,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Packing {
    #[default]
    Direct3d,
    Vulkan(VulkanLayout),
    /// The scalar layout of DXC 1.8, which does not pad the end of a struct.
    UnpaddedScalar,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Rule {
    /// With `is_relaxed`, a vector only has to stay within its row.
    Standard {
        fills_rows: bool,
        is_relaxed: bool,
    },
    /// After Direct3D's constant buffers.
    Rows,
    /// As in C, and in Direct3D's structured buffers.
    Tight,
    Unpadded,
}

impl Packing {
    /// Those that a build for Vulkan may have, where its flags are unknown.
    pub(crate) const FOR_VULKAN: [Self; 5] = [
        Self::Vulkan(VulkanLayout::Default),
        Self::Vulkan(VulkanLayout::DirectX),
        Self::Vulkan(VulkanLayout::OpenGl),
        Self::Vulkan(VulkanLayout::Scalar),
        Self::UnpaddedScalar,
    ];

    pub(crate) fn of(options: &Options) -> Self {
        match options.toolchain.vulkan().map(|flags| flags.layout) {
            None => Self::Direct3d,
            Some(VulkanLayout::Scalar) if !options.follows(Release::V1_9_2602) => {
                Self::UnpaddedScalar
            }
            Some(layout) => Self::Vulkan(layout),
        }
    }

    /// The other API's, with no flag.
    pub(crate) fn other(self) -> Self {
        match self {
            Self::Direct3d => Self::Vulkan(VulkanLayout::Default),
            Self::Vulkan(_) | Self::UnpaddedScalar => Self::Direct3d,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Direct3d => "Direct3D",
            Self::Vulkan(_) | Self::UnpaddedScalar => "Vulkan",
        }
    }
}

impl DataLayout {
    /// Takes the data of a buffer as Direct3D packs it.
    pub(crate) fn packed(self: &Arc<Self>, kind: BufferKind, packing: Packing) -> Arc<Self> {
        use VulkanLayout::*;
        let fills_rows = kind == BufferKind::Constants;
        let rule = match (packing, kind) {
            (Packing::Direct3d, _) => return Arc::clone(self),
            (Packing::Vulkan(Default), _) => Rule::Standard { fills_rows, is_relaxed: true },
            (Packing::Vulkan(OpenGl), _) => Rule::Standard { fills_rows, is_relaxed: false },
            (Packing::Vulkan(DirectX), BufferKind::Element | BufferKind::PushConstants) => {
                Rule::Tight
            }
            (Packing::Vulkan(DirectX), _) => Rule::Rows,
            (Packing::Vulkan(Scalar), _) => Rule::Tight,
            (Packing::UnpaddedScalar, _) => Rule::Unpadded,
        };
        Packer { rule, known: FxHashMap::default() }.pack(self).0
    }
}

/// A layout and its alignment.
type Packed = (Arc<DataLayout>, u64);

struct Packer {
    rule: Rule,
    /// Structs that each hold two of the one before would otherwise take exponential time.
    known: FxHashMap<*const DataLayout, Packed>,
}

impl Packer {
    fn pack(&mut self, layout: &Arc<DataLayout>) -> Packed {
        if let Some(known) = self.known.get(&Arc::as_ptr(layout)) {
            return known.clone();
        }
        let (form, size, alignment) = match layout.form {
            Form::Vector(number, count) => self.vector(number, count),
            Form::Matrix { number, rows, columns, is_row_major, .. } => {
                self.matrix(number, rows, columns, is_row_major)
            }
            Form::Array { ref element, length, .. } => {
                let (element, alignment) = self.pack(element);
                let (stride, size, alignment) = self.repeat(element.size, alignment, length);
                (Form::Array { element, length, stride }, size, alignment)
            }
            Form::Record { ref members, is_whole } => self.record(members, is_whole),
            Form::Opaque => (Form::Opaque, layout.size, 1),
        };
        let type_name = layout.type_name.clone();
        let packed = (Arc::new(DataLayout { type_name, size, form }), alignment);
        self.known.insert(Arc::as_ptr(layout), packed.clone());
        packed
    }

    fn vector(&self, number: Number, count: u8) -> (Form, u64, u64) {
        let bytes = u64::from(number.bytes);
        let alignment = match self.rule {
            Rule::Standard { .. } => bytes * u64::from(count).next_power_of_two(),
            Rule::Rows | Rule::Tight | Rule::Unpadded => bytes,
        };
        (Form::Vector(number, count), bytes * u64::from(count), alignment)
    }

    fn matrix(
        &self,
        number: Number,
        rows: u8,
        columns: u8,
        is_row_major: bool,
    ) -> (Form, u64, u64) {
        let (count, length) = if is_row_major { (rows, columns) } else { (columns, rows) };
        if count == 1 || length == 1 && self.rule != Rule::Rows {
            return self.vector(number, rows * columns);
        }
        let (_, last, alignment) = self.vector(number, length);
        let is_wide = self.rule == Rule::Rows && last > ROW;
        let (stride, size, alignment) =
            self.repeat(last, if is_wide { 2 * ROW } else { alignment }, count.into());
        // DXC counts one row for each vector here, even for one that takes two.
        let size = if self.rule == Rule::Rows {
            ROW * u64::from(count.saturating_sub(1)) + last
        } else {
            size
        };
        (Form::Matrix { number, rows, columns, is_row_major, stride }, size, alignment)
    }

    /// The stride, the size and the alignment of an array.
    fn repeat(&self, size: u64, alignment: u64, length: u64) -> (u64, u64, u64) {
        let alignment = self.of_aggregate(alignment);
        let stride = if self.rule == Rule::Unpadded { size } else { round_up(size, alignment) };
        let whole = match self.rule {
            Rule::Rows => stride.saturating_mul(length.saturating_sub(1)).saturating_add(size),
            _ => stride.saturating_mul(length),
        };
        (stride, whole, alignment)
    }

    fn of_aggregate(&self, alignment: u64) -> u64 {
        match self.rule {
            Rule::Standard { fills_rows: true, .. } | Rule::Rows => alignment.max(ROW),
            _ => alignment,
        }
    }

    fn close(&self, end: u64, alignment: u64) -> u64 {
        match self.rule {
            Rule::Rows | Rule::Unpadded => end,
            _ => round_up(end, self.of_aggregate(alignment)),
        }
    }

    fn record(&mut self, members: &[DataMember], is_whole: bool) -> (Form, u64, u64) {
        let (mut placed, mut end, mut widest) = (Vec::<DataMember>::new(), 0, 1);
        for member in members {
            let (layout, alignment) = self.pack(&member.layout);
            let shares_integer = member.bits.as_ref().is_some_and(|bits| bits.start > 0);
            let offset = match placed.last().filter(|_| shares_integer) {
                Some(previous) => previous.offset,
                None => (member.stated.for_vulkan.or(member.stated.everywhere))
                    .unwrap_or_else(|| self.offset_after(end, &layout, alignment)),
            };
            (end, widest) = (offset.saturating_add(layout.size), widest.max(alignment));
            if member.ends_base {
                end = self.close(end, widest);
            }
            placed.push(DataMember { offset, layout, ..member.clone() });
        }
        let end = placed.iter().map(DataMember::end).fold(end, u64::max);
        let alignment = if placed.is_empty() { 1 } else { self.of_aggregate(widest) };
        (Form::Record { members: placed, is_whole }, self.close(end, widest), alignment)
    }

    fn offset_after(&self, end: u64, layout: &DataLayout, alignment: u64) -> u64 {
        let is_relaxed = matches!(self.rule, Rule::Standard { is_relaxed: true, .. } | Rule::Rows);
        let (Form::Vector(number, 2..), true) = (&layout.form, is_relaxed) else {
            return round_up(end, alignment);
        };
        let offset = round_up(end, if number.bytes <= 4 { number.bytes.into() } else { alignment });
        if offset % ROW + layout.size > ROW { round_up(offset, ROW) } else { offset }
    }
}
