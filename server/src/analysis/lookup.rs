//! Questions that an editor asks of a unit once for each resource.
//!
//! Each has an index, which its first use builds. So a keystroke pays for none of them.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};
use text_size::TextRange;
use typed_index_collections::TiVec;

use super::Unit;
use crate::binding::Class;
use crate::shader::ResourceId;
use crate::source::{Symbol, Token};
use crate::target::{Descriptor, DescriptorRole};

#[derive(Default)]
pub(super) struct Indices {
    descriptors: OnceLock<TiVec<ResourceId, Descriptors>>,
    resources: OnceLock<FxHashMap<Declaration, ResourceId>>,
    /// The file and range of each spelling that reaches the compiler more than once.
    repeated: OnceLock<FxHashSet<(u16, TextRange)>>,
}

/// Indices into the unit's descriptors.
#[derive(Clone, Copy, Default)]
struct Descriptors {
    own: Option<usize>,
    counter: Option<usize>,
}

/// What a resource is known by in every unit that reads its file.
#[derive(PartialEq, Eq, Hash)]
struct Declaration {
    name: Symbol,
    /// A sampler and the texture behind it differ only in this.
    class: Class,
    file: Symbol,
    range: TextRange,
}

impl Unit {
    /// A texture and a sampler that are combined each give the descriptor that they share.
    pub(crate) fn descriptor_of(&self, resource: ResourceId) -> Option<&Descriptor> {
        self.descriptors.get(self.descriptors_of(resource).own?)
    }

    pub(crate) fn counter_of(&self, resource: ResourceId) -> Option<&Descriptor> {
        self.descriptors.get(self.descriptors_of(resource).counter?)
    }

    fn descriptors_of(&self, resource: ResourceId) -> Descriptors {
        let index = self.indices.descriptors.get_or_init(|| {
            let mut index = TiVec::from(vec![Descriptors::default(); self.shader.resources.len()]);
            for (position, descriptor) in self.descriptors.iter().enumerate().rev() {
                match descriptor.role {
                    DescriptorRole::Resource(first) => (0..descriptor.parts)
                        .for_each(|part| index[first.plus(part)].own = Some(position)),
                    DescriptorRole::Combined { texture, sampler } => {
                        index[texture].own = Some(position);
                        index[sampler].own = Some(position);
                    }
                    DescriptorRole::Counter(buffer) => index[buffer].counter = Some(position),
                    DescriptorRole::Heap(_) => {}
                }
            }
            index
        });
        index[resource]
    }

    /// The resource that the same text declares here as in another unit.
    pub(crate) fn counterpart(&self, other: &Unit, resource: ResourceId) -> Option<ResourceId> {
        let index = self.indices.resources.get_or_init(|| {
            self.shader.resources.keys().rev().map(|own| (self.declaration(own), own)).collect()
        });
        index.get(&other.declaration(resource)).copied()
    }

    fn declaration(&self, resource: ResourceId) -> Declaration {
        let location = self.name_location(resource);
        Declaration {
            name: Symbol::of(&self.shader.resources[resource].name),
            class: self.shader.resources[resource].ty.class(),
            file: Symbol::of(&location.file.path().to_string_lossy()),
            range: location.range,
        }
    }

    /// Whether several tokens are this spelling, or were pasted from it.
    pub(crate) fn is_repeated(&self, spelled: &Token) -> bool {
        let place = |token: &Token| (token.file, token.range);
        let repeated = self.indices.repeated.get_or_init(|| {
            let mut places = Vec::with_capacity(self.source.tokens.len());
            for token in self.source.tokens.iter() {
                if self.source.is_typed(token) {
                    places.push(place(token));
                } else {
                    places.extend(self.source.pieces(token).iter().map(place));
                }
            }
            // They come in long rising runs, which the stable sort only has to merge.
            places.sort_by_key(|(file, range)| (*file, range.start()));
            places.windows(2).filter(|pair| pair[0] == pair[1]).map(|pair| pair[0]).collect()
        });
        repeated.contains(&place(spelled))
    }
}
