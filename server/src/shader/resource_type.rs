//! What each resource type of HLSL is, by its name.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::types::Type;
use crate::binding::Class;
use crate::source::Symbol;

/// The numbers are DXIL's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Texture1D = 1,
    Texture2D = 2,
    Texture2DMS = 3,
    Texture3D = 4,
    TextureCube = 5,
    Texture1DArray = 6,
    Texture2DArray = 7,
    Texture2DMSArray = 8,
    TextureCubeArray = 9,
    TypedBuffer = 10,
    RawBuffer = 11,
    StructuredBuffer = 12,
    ConstantBuffer = 13,
    Sampler = 14,
    TextureBuffer = 15,
    AccelerationStructure = 16,
    FeedbackTexture2D = 17,
    FeedbackTexture2DArray = 18,
    /// Only Vulkan has the last two.
    SubpassInput,
    SubpassInputMS,
}

/// What a prefix or another name makes of a kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Flavor {
    Plain,
    Writable,
    RasterizerOrdered,
    Append,
    Consume,
    Comparison,
    /// Direct3D 9's sampler, such as `sampler2D`, which brings a texture of this kind with it.
    Sampling(Kind),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ResourceType {
    pub(crate) kind: Kind,
    pub(crate) flavor: Flavor,
    pub(crate) element: Type,
    /// The sample count of a multisampled texture, 0 if unstated, or the type of a feedback texture.
    pub(crate) parameter: u32,
    pub(crate) coherence: Option<Coherence>,
    /// It is a `vk::SampledTexture*`: a texture and its sampler in one descriptor.
    pub(crate) has_sampler: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Coherence {
    Global,
    Reorder,
}

/// Each kind's name, and the flavors that it has besides the plain one.
const KINDS: [(Kind, &str, &[Flavor]); 20] = {
    use Flavor::*;
    const WRITABLE: &[Flavor] = &[Writable, RasterizerOrdered];
    [
        (Kind::Texture1D, "Texture1D", WRITABLE),
        (Kind::Texture2D, "Texture2D", WRITABLE),
        (Kind::Texture2DMS, "Texture2DMS", &[Writable]),
        (Kind::Texture3D, "Texture3D", WRITABLE),
        (Kind::TextureCube, "TextureCube", &[]),
        (Kind::Texture1DArray, "Texture1DArray", WRITABLE),
        (Kind::Texture2DArray, "Texture2DArray", WRITABLE),
        (Kind::Texture2DMSArray, "Texture2DMSArray", &[Writable]),
        (Kind::TextureCubeArray, "TextureCubeArray", &[]),
        (Kind::TypedBuffer, "Buffer", WRITABLE),
        (Kind::RawBuffer, "ByteAddressBuffer", WRITABLE),
        (
            Kind::StructuredBuffer,
            "StructuredBuffer",
            &[Writable, RasterizerOrdered, Append, Consume],
        ),
        (Kind::ConstantBuffer, "ConstantBuffer", &[]),
        (Kind::Sampler, "SamplerState", &[Comparison]),
        (Kind::TextureBuffer, "TextureBuffer", &[]),
        (Kind::AccelerationStructure, "RaytracingAccelerationStructure", &[]),
        (Kind::FeedbackTexture2D, "FeedbackTexture2D", &[]),
        (Kind::FeedbackTexture2DArray, "FeedbackTexture2DArray", &[]),
        (Kind::SubpassInput, "SubpassInput", &[]),
        (Kind::SubpassInputMS, "SubpassInputMS", &[]),
    ]
};

/// Direct3D 9's name for each shape, as in `samplerCUBE` and `textureCUBE`.
const OLD_SHAPES: [(Kind, &str); 4] = [
    (Kind::Texture1D, "1D"),
    (Kind::Texture2D, "2D"),
    (Kind::Texture3D, "3D"),
    (Kind::TextureCube, "CUBE"),
];

impl Kind {
    /// Whether it is one of the `Texture*` types other than `TextureBuffer`.
    pub(crate) fn is_texture(self) -> bool {
        self as u8 <= Self::TextureCubeArray as u8
    }

    /// Whether its elements are vectors in a format that the view converts.
    pub(crate) fn is_typed(self) -> bool {
        self.is_texture() || self.is_subpass() || self == Self::TypedBuffer
    }

    pub(crate) fn is_multisampled(self) -> bool {
        matches!(self, Self::Texture2DMS | Self::Texture2DMSArray | Self::SubpassInputMS)
    }

    pub(crate) fn is_feedback(self) -> bool {
        matches!(self, Self::FeedbackTexture2D | Self::FeedbackTexture2DArray)
    }

    pub(crate) fn is_subpass(self) -> bool {
        matches!(self, Self::SubpassInput | Self::SubpassInputMS)
    }

    /// Whether its members are packed in rows of 16 bytes and read by name.
    pub(crate) fn is_block(self) -> bool {
        matches!(self, Self::ConstantBuffer | Self::TextureBuffer)
    }

    /// Whether an address alone can bind it.
    pub(crate) fn fits_root_descriptor(self) -> bool {
        matches!(
            self,
            Self::ConstantBuffer
                | Self::RawBuffer
                | Self::StructuredBuffer
                | Self::AccelerationStructure
        )
    }

    /// How many numbers name an element, not counting the mip level.
    pub(crate) fn coordinates(self) -> usize {
        match self {
            Self::Texture2D
            | Self::Texture2DMS
            | Self::Texture1DArray
            | Self::FeedbackTexture2D => 2,
            Self::Texture3D
            | Self::TextureCube
            | Self::Texture2DArray
            | Self::Texture2DMSArray
            | Self::FeedbackTexture2DArray => 3,
            Self::TextureCubeArray => 4,
            _ => 1,
        }
    }

    /// The coordinates without an array's layer.
    pub(crate) fn axes(self) -> usize {
        let is_layered = matches!(
            self,
            Self::Texture1DArray
                | Self::Texture2DArray
                | Self::Texture2DMSArray
                | Self::TextureCubeArray
                | Self::FeedbackTexture2DArray
        );
        self.coordinates() - usize::from(is_layered)
    }

    pub(crate) fn is_cube(self) -> bool {
        matches!(self, Self::TextureCube | Self::TextureCubeArray)
    }
}

impl ResourceType {
    pub(super) fn new(kind: Kind, flavor: Flavor) -> Self {
        Self {
            kind,
            flavor,
            element: Type::Unknown,
            parameter: 0,
            coherence: None,
            has_sampler: false,
        }
    }

    /// The type that a name such as `RWTexture2D` stands for, before its template arguments.
    pub(crate) fn named(name: Symbol) -> Option<Self> {
        static TYPES: LazyLock<FxHashMap<Symbol, ResourceType>> = LazyLock::new(|| {
            let all = KINDS.iter().flat_map(|(kind, _, flavors)| {
                flavors
                    .iter()
                    .chain(&[Flavor::Plain])
                    .map(|flavor| ResourceType::new(*kind, *flavor))
            });
            let alias = (Symbol::of("sampler"), ResourceType::new(Kind::Sampler, Flavor::Plain));
            let samplers = OLD_SHAPES
                .map(|(kind, _)| ResourceType::new(Kind::Sampler, Flavor::Sampling(kind)));
            let textures = OLD_SHAPES.map(|(kind, shape)| {
                (Symbol::of(&format!("texture{shape}")), ResourceType::new(kind, Flavor::Plain))
            });
            let named =
                all.chain(samplers).map(|resource| (Symbol::of(&resource.name()), resource));
            named.chain([alias]).chain(textures).collect()
        });
        TYPES.get(&name).copied().or_else(|| Self::sampled_texture(name))
    }

    fn sampled_texture(name: Symbol) -> Option<Self> {
        static TYPES: LazyLock<FxHashMap<Symbol, ResourceType>> = LazyLock::new(|| {
            let entry = |kind| {
                let plain = ResourceType::new(kind, Flavor::Plain);
                let sampled = ResourceType { has_sampler: true, ..plain };
                (Symbol::of(sampled.name().trim_start_matches("vk::")), sampled)
            };
            KINDS
                .iter()
                .map(|(kind, ..)| *kind)
                .filter(|kind| kind.is_texture())
                .map(entry)
                .collect()
        });
        TYPES.get(&name).copied()
    }

    /// The name without template arguments.
    pub(crate) fn name(&self) -> String {
        if self.has_sampler {
            let texture = Self::new(self.kind, self.flavor).name();
            return format!("vk::Sampled{}", texture.replace("Cube", "CUBE"));
        }
        let prefix = match self.flavor {
            Flavor::Plain => "",
            Flavor::Writable => "RW",
            Flavor::RasterizerOrdered => "RasterizerOrdered",
            Flavor::Append => "Append",
            Flavor::Consume => "Consume",
            Flavor::Comparison => return "SamplerComparisonState".to_owned(),
            Flavor::Sampling(sampled) => {
                let shapes = OLD_SHAPES.iter().filter(|(kind, _)| *kind == sampled);
                return shapes.map(|(_, shape)| format!("sampler{shape}")).collect();
            }
        };
        KINDS
            .iter()
            .filter(|(kind, ..)| *kind == self.kind)
            .map(|(_, name, _)| format!("{prefix}{name}"))
            .collect()
    }

    pub(crate) fn class(&self) -> Class {
        match self.kind {
            Kind::ConstantBuffer => Class::ConstantBuffer,
            Kind::Sampler => Class::Sampler,
            kind if kind.is_feedback() || self.flavor != Flavor::Plain => Class::UnorderedAccess,
            _ => Class::ShaderResource,
        }
    }

    pub(crate) fn can_have_counter(&self) -> bool {
        self.kind == Kind::StructuredBuffer && self.flavor != Flavor::Plain
    }
}

/// Whether the name is that of `tex2D` or another intrinsic that reads through a sampler alone.
pub(super) fn is_old_sampling(name: Symbol) -> bool {
    static NAMES: LazyLock<FxHashSet<Symbol>> = LazyLock::new(|| {
        let forms = |(_, shape)| {
            ["", "bias", "grad", "lod", "proj"].map(|form| Symbol::of(&format!("tex{shape}{form}")))
        };
        OLD_SHAPES.into_iter().flat_map(forms).collect()
    });
    NAMES.contains(&name)
}
