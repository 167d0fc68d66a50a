//! Finds the first member that a shader reads where the other party does not put it.
//!
//! Invariant: sizes, padding and unread members never count by themselves, so a loose mirror that
//! works has no difference.

use std::cell::Cell;

use super::{DataLayout, DataMember, Form, Likeness, MemberName, Number, NumberKind, Pairs, Reads};

/// The members and elements that one comparison may look at.
const MAX_STEPS: usize = 100_000;

pub(crate) struct Comparison<'a> {
    reads: &'a Reads,
    /// The two are known to be one buffer, so that types count where names do not pair.
    is_certain: bool,
    steps: Cell<usize>,
}

/// Everything that comes in twos has the shader's first.
pub(crate) struct Difference<'a> {
    /// As the shader spells it, such as `lights[0].range`.
    pub(crate) path: String,
    pub(crate) fault: Fault,
    pub(crate) member: &'a DataMember,
    /// The other party's member of that name, or else the one at or before its byte.
    pub(crate) partner: Option<&'a DataMember>,
    /// The structs that the two are in, and where those start in the buffer.
    pub(crate) records: [&'a DataLayout; 2],
    pub(crate) start: u64,
    /// The last pair before it that is at one offset, and the first after that which is not.
    pub(crate) last_agreeing: Option<[&'a DataMember; 2]>,
    pub(crate) first_moved: Option<[&'a DataMember; 2]>,
    /// Between those, the first member on each side that the other side lacks.
    pub(crate) extra: [Option<&'a DataMember>; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    Offset,
    Stride([u64; 2]),
    /// The other party has nothing at its bytes.
    Unwritten,
    NarrowBool,
    Number([Number; 2]),
}

/// What a layout has at one byte.
#[derive(Clone, Copy, PartialEq)]
enum Contents {
    Start(Number),
    Gap,
    Unknown,
}

impl DataLayout {
    pub(crate) fn member_names(&self) -> Vec<MemberName> {
        self.members().iter().map(|it| MemberName::new(&it.name)).collect()
    }
}

impl Pairs {
    pub(crate) fn of(shader: &DataLayout, other: &DataLayout) -> Self {
        Self::new(&shader.member_names(), &other.member_names())
    }
}

impl<'a> Comparison<'a> {
    pub(crate) fn new(reads: &'a Reads, is_certain: bool) -> Self {
        Self { reads, is_certain, steps: Cell::new(0) }
    }

    fn step(&self) -> bool {
        self.steps.replace(self.steps.get() + 1) < MAX_STEPS
    }

    pub(crate) fn first<'l>(&self, records: [&'l DataLayout; 2]) -> Option<Difference<'l>> {
        self.within(records, "", 0)
    }

    fn within<'l>(
        &self,
        records: [&'l DataLayout; 2],
        path: &str,
        start: u64,
    ) -> Option<Difference<'l>> {
        let [own, others] = records.map(DataLayout::members);
        self.steps.set(self.steps.get() + own.len() + others.len());
        let pairs = self.step().then(|| Pairs::of(records[0], records[1]))?;
        let mut order = Vec::from_iter(0..own.len());
        order.sort_by_key(|index| own[*index].offset);
        for (position, &index) in order.iter().enumerate() {
            let member = &own[index];
            if !self.reads.has(member) || member.layout.size == 0 || !self.step() {
                continue;
            }
            let path = format!("{path}{}", member.name);
            // The member that it goes with may be among those that are unknown.
            let is_sure = |it: &(usize, Likeness)| it.1 == Likeness::Same || records[1].is_whole();
            let named = pairs.partners[index]
                .filter(is_sure)
                .map(|(other, likeness)| (&others[other], likeness));
            let is_paired = |other| pairs.partners.iter().flatten().any(|it| it.0 == other);
            let holders = (0..others.len()).filter(|it| holds(&others[*it], member.offset));
            let mut free =
                holders.clone().filter(|it| !is_paired(*it) && !others[*it].is_padding());
            // A name can mean two things, as it does where all that follows is in its place.
            let is_homonym = |partner: &DataMember| {
                let mut later =
                    order[position..].iter().filter_map(|it| Some((*it, pairs.partners[*it]?.0)));
                partner.layout.size != member.layout.size
                    && later.any(|(own_index, other)| own[own_index].offset == others[other].offset)
            };
            let named = named.filter(|(it, _)| {
                it.offset == member.offset || free.clone().next().is_none() || !is_homonym(it)
            });
            let (fault, partner) = match named {
                Some((partner, Likeness::Same)) if partner.offset != member.offset => {
                    (Fault::Offset, Some(partner))
                }
                Some((partner, _)) if !holds(partner, member.offset) && free.next().is_none() => {
                    (Fault::Offset, Some(partner))
                }
                _ => {
                    let at_start =
                        holders.map(|it| &others[it]).find(|it| it.offset == member.offset);
                    let twin = named.map(|it| it.0).filter(|it| it.offset == member.offset);
                    let is_named = twin.is_some()
                        && named.is_some_and(|it| it.1 == Likeness::Same)
                        && pairs.count(Likeness::Same) > 1;
                    let twin = twin.or(at_start);
                    let inner = twin.and_then(|twin| self.inside([member, twin], &path, start));
                    if inner.is_some() {
                        return inner;
                    }
                    let stride = twin.and_then(|twin| stride_fault([&member.layout, &twin.layout]));
                    let Some(fault) =
                        stride.or_else(|| self.number_fault(member, records[1], is_named))
                    else {
                        continue;
                    };
                    (fault, twin.or_else(|| others.iter().rfind(|it| it.offset <= member.offset)))
                }
            };
            let mut difference = Difference {
                path,
                fault,
                member,
                partner,
                records,
                start,
                last_agreeing: None,
                first_moved: None,
                extra: [None; 2],
            };
            if matches!(fault, Fault::Offset | Fault::Unwritten) {
                difference.find_cause(&order[..=position], &pairs);
            }
            return Some(difference);
        }
        None
    }

    /// Compares two structs at one offset, or the first elements of two arrays of them.
    fn inside<'l>(
        &self,
        both: [&'l DataMember; 2],
        path: &str,
        start: u64,
    ) -> Option<Difference<'l>> {
        let records = both.map(|it| it.layout.innermost());
        let index = if matches!(both[0].layout.form, Form::Array { .. }) { "[0]" } else { "" };
        let are_records = records.iter().all(|it| !it.members().is_empty());
        let start = start.saturating_add(both[0].offset);
        are_records.then(|| self.within(records, &format!("{path}{index}."), start))?
    }

    /// Looks at the bytes where the member's first number is.
    fn number_fault(
        &self,
        member: &DataMember,
        other: &DataLayout,
        is_named: bool,
    ) -> Option<Fault> {
        let own = member.layout.number()?;
        let at = |byte: u64| self.contents(other, member.offset.saturating_add(byte));
        match at(0) {
            Contents::Gap => Some(Fault::Unwritten),
            Contents::Start(Number { kind: NumberKind::Boolean, bytes: 1 }) if own.bytes > 1 => {
                // Bytes that are declared after it may be cleared, and bools may be meant as flags.
                let is_filled = (1..own.bytes.into()).all(|byte| at(byte) != Contents::Gap);
                (!is_filled).then_some(Fault::NarrowBool)
            }
            Contents::Start(theirs) if is_named || self.is_certain => {
                let is_float = |it: Number| it.kind == NumberKind::Float;
                // An integer may hold packed numbers, and any number serves as a truth value.
                let is_misread = match (is_float(own), is_float(theirs)) {
                    (true, true) => own.bytes != theirs.bytes,
                    (true, false) => own.bytes == 4 && theirs.bytes == 4,
                    (false, true) => own.kind != NumberKind::Boolean && own.bytes == theirs.bytes,
                    (false, false) => false,
                };
                is_misread.then_some(Fault::Number([own, theirs]))
            }
            Contents::Start(_) | Contents::Unknown => None,
        }
    }

    fn contents(&self, layout: &DataLayout, byte: u64) -> Contents {
        let within = |number: Number, byte: u64| match byte % u64::from(number.bytes.max(1)) {
            0 => Contents::Start(number),
            _ => Contents::Unknown,
        };
        match &layout.form {
            // What follows a struct may be uploaded apart.
            _ if byte >= layout.size || !self.step() => Contents::Unknown,
            Form::Vector(number, _) | Form::Matrix { number, .. } => within(*number, byte),
            Form::Array { element, stride, .. } => self.contents(element, byte % (*stride).max(1)),
            Form::Record { members, .. } => {
                self.steps.set(self.steps.get() + members.len() / 8);
                let mut holders = members.iter().filter(|it| holds(it, byte));
                match (holders.next(), holders.next()) {
                    (None, _) => Contents::Gap,
                    (Some(only), None) if !only.is_padding() => {
                        self.contents(&only.layout, byte - only.offset)
                    }
                    _ => Contents::Unknown,
                }
            }
            Form::Opaque => Contents::Unknown,
        }
    }
}

fn holds(member: &DataMember, byte: u64) -> bool {
    (member.offset..member.end()).contains(&byte)
}

/// Arrays of unlike lengths are left alone: `float[8]` may well fill a `float4[2]`.
fn stride_fault(both: [&DataLayout; 2]) -> Option<Fault> {
    let ((own_length, own), (length, other)) = both[0].steps().zip(both[1].steps())?;
    let are_records = both.iter().all(|it| match &it.form {
        Form::Array { element, .. } => !element.members().is_empty() && element.is_whole(),
        _ => false,
    });
    if own_length != length && !are_records {
        return None;
    }
    if let [Form::Array { element: a, .. }, Form::Array { element: b, .. }] =
        both.map(|it| &it.form)
        && let Some(inner) = stride_fault([a, b])
    {
        return Some(inner);
    }
    (own != other && own_length.min(length) > 1).then_some(Fault::Stride([own, other]))
}

impl Difference<'_> {
    /// Whether the shader's members are a small run from the middle of the other struct, which may be
    /// uploaded by itself.
    pub(crate) fn is_excerpt(&self) -> bool {
        let pairs = Pairs::of(self.records[0], self.records[1]);
        let starts_later =
            self.first_moved.is_some_and(|[own, other]| own.offset == 0 && other.offset > 0);
        starts_later && self.start == 0 && 3 * pairs.counts[0] < 2 * pairs.counts[1]
    }

    /// `order` lists the shader's members up to the one that differs.
    fn find_cause(&mut self, order: &[usize], pairs: &Pairs) {
        let [own, others] = self.records.map(DataLayout::members);
        let (mut from, mut to) = ([0, 0], [order.len(), others.len()]);
        for (position, &index) in order.iter().enumerate().rev() {
            let Some((other, _)) = pairs.partners[index] else { continue };
            let pair = [&own[index], &others[other]];
            if pair[0].offset == pair[1].offset {
                (self.last_agreeing, from) = (Some(pair), [position + 1, other + 1]);
                break;
            }
            (self.first_moved, to) = (Some(pair), [position, other]);
        }
        let own_between = order.get(from[0]..to[0]).unwrap_or_default().iter().map(|it| &own[*it]);
        let mut own_between = own_between.peekable();
        let mut between = others.get(from[1]..to[1]).unwrap_or_default().iter().peekable();
        // Members of other names that take the same bytes are not to blame.
        while let Some((a, b)) = own_between.peek().zip(between.peek())
            && (a.offset, a.end()) == (b.offset, b.end())
        {
            self.last_agreeing = Some([a, b]);
            own_between.next();
            between.next();
        }
        self.extra = [own_between.next(), between.next()];
    }
}
