//! Where each resource is bound, for Direct3D 12 and for Vulkan. Nothing here judges the result.

mod associations;
mod d3d;
mod dxil;
mod signature;
mod spirv;
mod vulkan;

pub(crate) use d3d::{Placement, Request, Table, requests};
pub(crate) use dxil::{DxilView, record_ids};
pub(crate) use signature::{Signature, SignatureOrigin, Signatures};
pub(crate) use spirv::{DescriptorType, Image, SpirvType, image_format};
pub(crate) use vulkan::{Descriptor, DescriptorRole, PlacedBy, descriptors};
