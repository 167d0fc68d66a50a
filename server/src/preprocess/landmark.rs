//! The names that matter wherever they stand in a unit, even in code that nothing reaches.

use crate::source::{Symbol, word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Landmark {
    Register,
    PackOffset,
    Precise,
    Vulkan,
    ResourceHeap,
    SamplerHeap,
    Pass,
    /// `compile` or `CompileShader`, as in an effect.
    Compile,
}

const SPELLINGS: [(Symbol, Landmark); 9] = [
    (word::REGISTER, Landmark::Register),
    (word::PACKOFFSET, Landmark::PackOffset),
    (word::PRECISE, Landmark::Precise),
    (word::VK, Landmark::Vulkan),
    (Symbol::of("ResourceDescriptorHeap"), Landmark::ResourceHeap),
    (Symbol::of("SamplerDescriptorHeap"), Landmark::SamplerHeap),
    (word::PASS, Landmark::Pass),
    (Symbol::of("compile"), Landmark::Compile),
    (Symbol::of("CompileShader"), Landmark::Compile),
];

const FILTER_SIZE: usize = 4096;

impl Landmark {
    pub(crate) fn of(name: Symbol) -> Option<Self> {
        SPELLINGS.iter().find(|(spelling, _)| *spelling == name).map(|(_, landmark)| *landmark)
    }

    /// A quick test that nearly all other tokens fail.
    pub(super) fn may_be(name: Symbol) -> bool {
        static FILTER: [bool; FILTER_SIZE] = {
            let (mut filter, mut index) = ([false; FILTER_SIZE], 0);
            while index < SPELLINGS.len() {
                filter[SPELLINGS[index].0.bits() as usize % FILTER_SIZE] = true;
                index += 1;
            }
            filter
        };
        FILTER[name.bits() as usize % FILTER_SIZE]
    }
}
