//! What a root signature means: its flags, its parameters and the registers that they bind.

use std::collections::BTreeMap;
use std::ops::Range;

use text_size::TextRange;

use super::fault::Fault;
use super::syntax::{Element, Flag};
use super::vocabulary::{ElementKind, Key, RootFlag, Visibility};
use crate::binding::{Class, Slot, SlotIndex};
use crate::options::{RootSignatureVersion, Stage};

/// The DWORDs that the runtime allows a signature that is not local.
pub(crate) const MAX_COST: u64 = 64;

/// What the place where the text stands makes of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Scope {
    /// An attribute, `-rootsig-define` or a `GlobalRootSignature`: the local flag is an error.
    Global,
    /// A `LocalRootSignature`, with or without the flag.
    Local,
    /// `-T rootsig_1_x`: the flag decides.
    Either,
}

#[derive(Clone, Debug)]
pub(crate) struct RootSignature {
    /// In the order of the text.
    pub(crate) faults: Vec<Fault>,
    /// In the order of their indices.
    pub(crate) parameters: Vec<Parameter>,
    /// Everything that binds registers, static samplers included, in the order of the text.
    pub(crate) clauses: Vec<Clause>,
    pub(super) text: String,
    pub(super) version: RootSignatureVersion,
    pub(super) scope: Scope,
    pub(super) syntax: Element,
    pub(super) is_complete: bool,
    /// The indices of the clauses.
    pub(super) by_visibility: BTreeMap<Visibility, SlotIndex>,
}

impl RootSignature {
    /// False if a fault may have lost or altered a clause or a flag.
    pub(crate) fn is_complete(&self) -> bool {
        self.is_complete
    }

    pub(crate) fn is_local(&self) -> bool {
        match self.scope {
            Scope::Global => false,
            Scope::Local => true,
            Scope::Either => self.has_flag(RootFlag::LocalRootSignature),
        }
    }

    /// The size in DWORDs.
    pub(crate) fn cost(&self) -> u64 {
        self.parameters.iter().map(Parameter::cost).sum()
    }

    pub(crate) fn has_flag(&self, flag: RootFlag) -> bool {
        self.flag_range(flag).is_some()
    }

    pub(crate) fn denies(&self, stage: Stage) -> bool {
        self.deny_range(stage).is_some()
    }

    /// The flag that keeps `stage` from everything the signature binds.
    pub(crate) fn deny_range(&self, stage: Stage) -> Option<TextRange> {
        self.flag_range(RootFlag::denying(stage)?)
    }

    pub(super) fn flag_range(&self, flag: RootFlag) -> Option<TextRange> {
        self.flags().iter().find(|written| written.name == flag.name()).map(|written| written.range)
    }

    pub(super) fn flags(&self) -> &[Flag] {
        self.flags_element().map_or(&[], |element| element.flags(Key::RootFlags))
    }

    pub(super) fn flags_element(&self) -> Option<&Element> {
        self.syntax.children.iter().find(|element| element.kind == ElementKind::RootFlags)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Parameter {
    pub(crate) kind: ParameterKind,
    pub(crate) visibility: Visibility,
    pub(crate) range: TextRange,

    /// Indices into [`RootSignature::clauses`].
    pub(crate) clauses: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ParameterKind {
    Constants { count: u32 },
    Descriptor { class: Class },
    Table,
}

impl ParameterKind {
    pub(super) fn cost(self) -> u64 {
        match self {
            Self::Constants { count } => count.into(),
            Self::Descriptor { .. } => 2,
            Self::Table => 1,
        }
    }
}

impl Parameter {
    /// The size in DWORDs.
    pub(crate) fn cost(&self) -> u64 {
        self.kind.cost()
    }

    /// "root constants", "root CBV" or "descriptor table".
    pub(crate) fn label(&self) -> String {
        match self.kind {
            ParameterKind::Constants { .. } => ElementKind::Constants.label(),
            ParameterKind::Descriptor { class } => ElementKind::Descriptor(class).label(),
            ParameterKind::Table => ElementKind::Table.label(),
        }
    }
}

/// Root constants, a root descriptor, a range of a table or a static sampler.
#[derive(Clone, Debug)]
pub(crate) struct Clause {
    pub(crate) slot: Slot,
    pub(crate) visibility: Visibility,
    pub(crate) source: ClauseSource,
    pub(crate) range: TextRange,
    pub(crate) register_range: TextRange,
    /// The value of `numDescriptors` or `num32BitConstants`, where it is written.
    pub(crate) count_range: Option<TextRange>,
    /// The value of its own or its table's `visibility`, where it is written.
    pub(crate) visibility_range: Option<TextRange>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ClauseSource {
    Constants {
        parameter: usize,
        count: u32,
    },
    Descriptor {
        parameter: usize,
    },
    /// The offset is `None` where a fault leaves it unknown.
    Table {
        parameter: usize,
        offset: Option<u64>,
    },
    StaticSampler {
        compares: bool,
    },
}

impl Clause {
    /// The index of its parameter. A static sampler has none.
    pub(crate) fn parameter(&self) -> Option<usize> {
        match self.source {
            ClauseSource::Constants { parameter, .. }
            | ClauseSource::Descriptor { parameter }
            | ClauseSource::Table { parameter, .. } => Some(parameter),
            ClauseSource::StaticSampler { .. } => None,
        }
    }

    /// Where the host binds what lies `registers_in` after the clause's first register:
    /// "parameter 2, table offset 3".
    pub(crate) fn position(&self, registers_in: u32) -> String {
        match (self.source, self.parameter()) {
            (ClauseSource::Table { parameter, offset: Some(offset) }, _) => {
                format!("parameter {parameter}, table offset {}", offset + u64::from(registers_in))
            }
            (_, Some(parameter)) => format!("parameter {parameter}"),
            (_, None) => ElementKind::StaticSampler.label(),
        }
    }
}
