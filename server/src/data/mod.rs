//! Where data lies, byte by byte, in a form that HLSL and C++ share.
//!
//! Invariant: a layout lists only what is known. A struct with a member of unknown size ends before
//! that member, and says that it is not whole.
//!
//! `packing` lays a shader's data out for Vulkan, `matching` pairs the members of two structs by
//! name, and `difference` finds the first byte on which two layouts disagree.

mod difference;
mod matching;
mod packing;
mod rows;

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;

pub(crate) use difference::{Comparison, Difference, Fault};
pub(crate) use matching::{Likeness, MemberName, Pairs};
pub(crate) use packing::{BufferKind, Packing, ROW};
pub(crate) use rows::Row;

use crate::source::{Location, Mover, Placed, Symbol, mix, placed};

pub(crate) struct DataLayout {
    /// As its language spells it.
    pub(crate) type_name: String,
    /// The bytes that the next member cannot have.
    pub(crate) size: u64,
    pub(crate) form: Form,
}

#[derive(Clone)]
pub(crate) enum Form {
    /// A scalar or a vector.
    Vector(Number, u8),
    /// `stride` parts its rows if it is stored by rows, and else its columns.
    Matrix {
        number: Number,
        rows: u8,
        columns: u8,
        is_row_major: bool,
        stride: u64,
    },
    Array {
        element: Arc<DataLayout>,
        length: u64,
        stride: u64,
    },
    /// The members of bases and of nameless structs count as its own. Those of a union overlap.
    Record {
        members: Vec<DataMember>,
        is_whole: bool,
    },
    /// Bytes that may hold anything: a pointer, a handle, a SIMD register.
    Opaque,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Number {
    pub(crate) kind: NumberKind,
    pub(crate) bytes: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NumberKind {
    Boolean,
    Signed,
    Unsigned,
    Float,
}

#[derive(Clone)]
pub(crate) struct DataMember {
    pub(crate) name: String,
    /// From the start of the struct that it is in. A bit field has that of its integer.
    pub(crate) offset: u64,
    pub(crate) layout: Arc<DataLayout>,
    pub(crate) bits: Option<Range<u8>>,
    /// Its name.
    pub(crate) site: Location,
    /// Its declaration with the `;`, if that is typed out and declares nothing else.
    pub(crate) declaration: Option<Location>,
    /// What [`Reads`] knows it by.
    pub(crate) key: Symbol,
    pub(crate) stated: StatedOffset,
    /// It is the last member of a base.
    pub(crate) ends_base: bool,
}

placed!(DataLayout { form; type_name, size });
placed!(DataMember { layout, site, declaration; name, offset, bits, key, stated, ends_base });

impl Placed for Form {
    fn moved(&self, mover: &mut Mover<'_>) -> Option<Self> {
        Some(match *self {
            Self::Array { ref element, length, stride } => {
                Self::Array { element: element.moved(mover)?, length, stride }
            }
            Self::Record { ref members, is_whole } => {
                Self::Record { members: members.moved(mover)?, is_whole }
            }
            Self::Vector(..) | Self::Matrix { .. } | Self::Opaque => self.clone(),
        })
    }
}

/// The offsets that are written on a member in HLSL.
#[derive(Clone, Copy, Default)]
pub(crate) struct StatedOffset {
    /// By `packoffset` or `register(cN)`.
    pub(crate) everywhere: Option<u64>,
    pub(crate) for_vulkan: Option<u64>,
}

/// The members of buffers and structs that some entry point of a unit reads or writes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reads {
    listed: FxHashSet<Symbol>,
    is_all: bool,
}

impl Reads {
    /// `owner` is the name of a struct. A member of a block has none.
    pub(crate) fn key(owner: Option<Symbol>, member: Symbol) -> Symbol {
        owner.map_or(member, |owner| Symbol::from_bits(mix(owner.bits(), member.bits())))
    }

    /// Every member but padding.
    pub(crate) fn all() -> Self {
        Self { is_all: true, ..Self::default() }
    }

    pub(crate) fn add(&mut self, key: Symbol) {
        self.listed.insert(key);
    }

    pub(crate) fn extend(&mut self, other: &Self) {
        self.listed.extend(&other.listed);
    }

    /// Adds the others to the largest, which stays shared if they add nothing.
    pub(crate) fn union<'r>(all: impl Iterator<Item = &'r Arc<Self>> + Clone) -> Arc<Self> {
        let mut union = all.clone().max_by_key(|it| it.len()).cloned().unwrap_or_default();
        for other in all {
            if !Arc::ptr_eq(other, &union) && !other.listed.is_subset(&union.listed) {
                Arc::make_mut(&mut union).extend(other);
            }
        }
        union
    }

    pub(crate) fn len(&self) -> usize {
        self.listed.len()
    }

    pub(crate) fn has(&self, member: &DataMember) -> bool {
        self.is_all && !member.is_padding() || self.listed.contains(&member.key)
    }
}

impl DataLayout {
    pub(crate) fn members(&self) -> &[DataMember] {
        if let Form::Record { members, .. } = &self.form { members } else { &[] }
    }

    pub(crate) fn is_whole(&self) -> bool {
        !matches!(self.form, Form::Record { is_whole: false, .. })
    }

    /// The element of an array of any rank. Anything else is its own element.
    pub(crate) fn innermost(&self) -> &Self {
        let mut layout = self;
        while let Form::Array { element, .. } = &layout.form {
            layout = element;
        }
        layout
    }

    /// The length and the stride of an array, or of the vectors that a matrix is stored as.
    pub(crate) fn steps(&self) -> Option<(u64, u64)> {
        match self.form {
            Form::Array { length, stride, .. } => Some((length, stride)),
            Form::Matrix { rows, columns, is_row_major, stride, .. } => {
                Some((if is_row_major { rows } else { columns }.into(), stride))
            }
            _ => None,
        }
    }

    /// A hash that is equal for the same declarations, laid out alike. `room` bounds the members that
    /// it looks at.
    pub(crate) fn digest(&self, room: &mut usize) -> Option<u64> {
        let (element, mut hash) =
            (self.innermost(), mix(self.size, Symbol::of(&self.type_name).bits()));
        *room = room.checked_sub(element.members().len())?;
        for DataMember { offset, site, layout, .. } in element.members() {
            let place =
                [Arc::as_ptr(&site.file).addr() as u64, u32::from(site.range.start()).into()];
            hash = [*offset, layout.digest(room)?].into_iter().chain(place).fold(hash, mix);
        }
        Some(hash)
    }

    /// The same struct with its first member at 0. `None` if it is there already.
    pub(crate) fn without_lead(&self) -> Option<Arc<Self>> {
        let lead = self.members().iter().map(|it| it.offset).min().filter(|it| *it > 0)?;
        let members =
            self.members().iter().map(|it| DataMember { offset: it.offset - lead, ..it.clone() });
        let form = Form::Record { members: members.collect(), is_whole: self.is_whole() };
        Some(Arc::new(Self {
            type_name: self.type_name.clone(),
            size: self.size.saturating_sub(lead),
            form,
        }))
    }

    /// The type of all its numbers, unless it holds a struct.
    pub(crate) fn number(&self) -> Option<Number> {
        match self.innermost().form {
            Form::Vector(number, _) | Form::Matrix { number, .. } => Some(number),
            _ => None,
        }
    }
}

impl DataMember {
    pub(crate) fn end(&self) -> u64 {
        self.offset.saturating_add(self.layout.size)
    }

    /// Whether its name says that it only fills a gap.
    pub(crate) fn is_padding(&self) -> bool {
        matching::is_padding(&self.name)
    }

    /// For padding that is an array of scalars, the row's start that it would fill up to in C++.
    /// `start` is the end of the member before it.
    pub(crate) fn meant_to_fill(&self, start: u64) -> Option<u64> {
        let Form::Array { element, length, stride } = &self.layout.form else { return None };
        let end = start.checked_add(element.size.checked_mul(*length)?)?;
        let is_spread = matches!(element.form, Form::Vector(_, 1..=2)) && *stride > element.size;
        (is_spread && self.is_padding() && end % ROW == 0 && end < self.end()).then_some(end)
    }
}

pub(crate) fn round_up(offset: u64, multiple: u64) -> u64 {
    offset.checked_next_multiple_of(multiple).unwrap_or(u64::MAX)
}
