//! A Vulkan descriptor that a shader needs, and when two of them may share a binding.

use crate::options::SetBinding;
use crate::source::Location;
use crate::target::DescriptorType;

pub(crate) struct DescriptorSummary {
    pub(crate) name: String,
    /// The text that gives the number, or else the name.
    pub(crate) site: Location,
    /// The text in a macro's definition that `site` comes from.
    pub(crate) spelling: Option<Location>,
    pub(crate) place: SetBinding,
    pub(crate) ty: DescriptorType,
    /// The HLSL type of a variable, without array dimensions.
    pub(crate) type_name: String,
    pub(crate) is_array: bool,
    /// How many descriptors its binding must have. An unbounded array needs one.
    pub(crate) count: u32,
    pub(crate) numbering: Numbering,
    pub(crate) storage_format: Option<StorageFormat>,
}

/// The format that a storage image is declared with.
pub(crate) struct StorageFormat {
    /// As SPIR-V spells it.
    pub(crate) name: &'static str,
    /// The argument of its `vk::image_format`, or else the empty place where that would go.
    pub(crate) site: Location,
    pub(crate) is_stated: bool,
}

/// How a descriptor came by its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Numbering {
    /// `vk::binding` on the declaration of this very descriptor.
    Attribute,
    /// A register on such a declaration, before any shift.
    Register { letter: char, number: u32 },
    /// A descriptor heap, whose one binding serves every type that is read from it.
    Heap,
    /// By a flag or by order, or as a counter, `$Globals` or a part of a variable.
    Derived,
}

impl DescriptorSummary {
    /// Whether the two are meant to read the one descriptor at their binding, and can.
    pub(crate) fn may_share(&self, other: &Self) -> bool {
        use DescriptorType::{SampledImage, Sampler};
        let is_deliberate =
            self.numbering == other.numbering && self.numbering != Numbering::Derived;
        // Two single variables of one type gain nothing from an alias, so that is a slip.
        let is_alias = self.is_array || other.is_array || self.type_name != other.type_name;
        let is_mutable = |it: &Self| it.is_array && it.ty.can_be_mutable();
        match (self.ty, other.ty) {
            (Sampler, SampledImage) | (SampledImage, Sampler) => {
                self.written_number() == other.written_number()
            }
            _ if self.numbering == Numbering::Heap && is_deliberate => true,
            (own, others) if own == others => is_deliberate && is_alias,
            _ => is_deliberate && is_mutable(self) && is_mutable(other),
        }
    }

    /// Says why one descriptor cannot stand for both, as the end of a sentence.
    pub(crate) fn clash_with(&self, other: &Self) -> String {
        use DescriptorType::{SampledImage, Sampler};
        match (self.ty, other.ty) {
            (Sampler, SampledImage) | (SampledImage, Sampler) => {
                "where a shift has made a combined image sampler of two that were apart".to_owned()
            }
            (own, others) if own == others => format!("so they are one {}", own.name()),
            (own, others) => {
                format!("and no descriptor is both {} and {}", own.name(), others.name())
            }
        }
    }

    fn written_number(&self) -> u32 {
        match self.numbering {
            Numbering::Register { number, .. } => number,
            Numbering::Attribute | Numbering::Heap | Numbering::Derived => self.place.binding,
        }
    }
}
