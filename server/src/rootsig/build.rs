//! Works out parameters, table offsets and clauses from the tree, and reports those that have no
//! place or share one.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use text_size::TextRange;

use super::fault::{Fault, FaultKind};
use super::model::{Clause, ClauseSource, Parameter, ParameterKind, RootSignature, Scope};
use super::syntax::Element;
use super::vocabulary::{ElementKind, Key};
use super::{parser, validate};
use crate::binding::{Claim, Count, Overlap, RegisterRange, Slot, SlotIndex, first_overlaps};
use crate::options::RootSignatureVersion;

/// One past the last offset of a table.
pub(super) const TABLE_END: u64 = 1 << u32::BITS;

impl RootSignature {
    pub(crate) fn parse(text: &str, version: RootSignatureVersion, scope: Scope) -> Self {
        let (syntax, faults) = parser::parse(text);
        let mut builder = Builder { faults, ..Builder::default() };
        syntax.children.iter().for_each(|element| builder.element(element));
        builder.report_overlaps();

        let mut by_visibility = BTreeMap::<_, SlotIndex>::new();
        for (index, clause) in builder.clauses.iter().enumerate() {
            by_visibility.entry(clause.visibility).or_default().insert(clause.slot, index);
        }
        let flag_lists =
            syntax.children.iter().filter(|child| child.kind == ElementKind::RootFlags);
        let mut signature = Self {
            is_complete: syntax.is_intact() && !builder.lost_clause && flag_lists.count() <= 1,
            faults: builder.faults,
            parameters: builder.parameters,
            clauses: builder.clauses,
            text: text.to_owned(),
            version,
            scope,
            syntax,
            by_visibility,
        };
        signature.faults.extend(validate::faults(&signature));
        signature.faults.sort_by_key(|fault| fault.range.start());
        signature
    }
}

#[derive(Default)]
struct Builder {
    faults: Vec<Fault>,
    parameters: Vec<Parameter>,
    clauses: Vec<Clause>,
    /// The clauses whose registers and visibility are beyond doubt.
    certain: Vec<usize>,
    lost_clause: bool,
}

impl Builder {
    fn element(&mut self, element: &Element) {
        let (parameter, first_clause) = (self.parameters.len(), self.clauses.len());
        let kind = match element.kind {
            ElementKind::Constants => {
                let count = element.integer(Key::ConstantCount).unwrap_or(0);
                self.clause(
                    element,
                    element,
                    Count::ONE,
                    ClauseSource::Constants { parameter, count },
                );
                ParameterKind::Constants { count }
            }
            ElementKind::Descriptor(class) => {
                self.clause(element, element, Count::ONE, ClauseSource::Descriptor { parameter });
                ParameterKind::Descriptor { class }
            }
            ElementKind::Table => {
                self.table(element, parameter);
                ParameterKind::Table
            }
            ElementKind::StaticSampler => {
                let compares = element.name(Key::Filter).starts_with("FILTER_COMPARISON_");
                self.clause(element, element, Count::ONE, ClauseSource::StaticSampler { compares });
                return;
            }
            ElementKind::Signature | ElementKind::RootFlags | ElementKind::Range(_) => return,
        };
        self.parameters.push(Parameter {
            kind,
            visibility: element.visibility(),
            range: element.range,

            clauses: first_clause..self.clauses.len(),
        });
    }

    fn table(&mut self, table: &Element, parameter: usize) {
        let mut next = Some(0).filter(|_| table.is_placed());
        for range in &table.children {
            let offset = self.offset(range, next);
            let count = self.count(range);
            next = offset.zip(count).map(|(offset, count)| {
                count.get().map_or(TABLE_END, |count| offset + u64::from(count))
            });
            if next.take_if(|end| *end > TABLE_END).is_some() {
                let message = "the range runs past the last offset of a table; lower \
                               `numDescriptors` or `offset`";
                self.invalid(range.value_range(Key::DescriptorCount), message);
            }
            if let Some(count) = count {
                self.clause(range, table, count, ClauseSource::Table { parameter, offset });
            }
        }
    }

    /// Where a range starts in its table, given where the one before it ends.
    fn offset(&mut self, range: &Element, previous_end: Option<u64>) -> Option<u64> {
        match range.integer(Key::Offset) {
            _ if !range.is_placed() => None,
            None | Some(u32::MAX) if previous_end == Some(TABLE_END) => {
                let message = "nothing can be appended after a range that is unbounded or reaches \
                               the end of the table; give this one an `offset` or its own table";
                self.invalid(range.range, message);
                None
            }
            None | Some(u32::MAX) => previous_end,
            Some(offset) => Some(offset.into()),
        }
    }

    fn count(&mut self, range: &Element) -> Option<Count> {
        let count = match range.integer(Key::DescriptorCount).unwrap_or(1) {
            u32::MAX => Some(Count::Unbounded),
            count => NonZeroU32::new(count).map(Count::Bounded),
        };
        if let (None, Some(argument)) = (count, range.argument(Key::DescriptorCount)) {
            self.lost_clause = true;
            self.invalid(
                argument.range,
                "a range cannot be empty; write at least 1, or `unbounded`",
            );
        }
        count
    }

    /// Adds the clause of `element`, whose visibility `owner` gives.
    fn clause(&mut self, element: &Element, owner: &Element, count: Count, source: ClauseSource) {
        let (Some(class), Some((lower, register_range))) = (element.kind.class(), element.register)
        else {
            return;
        };
        let Some(range) = RegisterRange::new(lower, count) else {
            self.lost_clause = true;
            let message = "the range runs past the last register; lower `numDescriptors`, or write \
                           `unbounded`";
            return self.invalid(element.value_range(Key::DescriptorCount), message);
        };
        if element.is_placed() && owner.is_placed() {
            self.certain.push(self.clauses.len());
        }
        let count = element.argument(Key::DescriptorCount).or(element.argument(Key::ConstantCount));
        self.clauses.push(Clause {
            slot: Slot { class, space: element.integer(Key::Space).unwrap_or(0), range },
            visibility: owner.visibility(),
            source,
            range: element.range,
            register_range,
            count_range: count.map(|argument| argument.value_range),
            visibility_range: owner.argument(Key::Visibility).map(|argument| argument.value_range),
        });
    }

    fn report_overlaps(&mut self) {
        let clauses: Vec<_> = self.certain.iter().map(|&index| &self.clauses[index]).collect();
        let claim =
            |clause: &&Clause| Claim { slot: clause.slot, audience: clause.visibility.audience() };
        let claims: Vec<_> = clauses.iter().map(claim).collect();
        for Overlap { earlier, later } in first_overlaps(&claims) {
            let (earlier, later) = (clauses[earlier], clauses[later]);
            let owner = earlier.parameter().map(|index| format!("parameter {index}"));
            let message = format!(
                "`{}` overlaps `{}` of {}; move one to another register or space",
                later.slot,
                earlier.slot,
                owner.as_deref().unwrap_or("a static sampler"),
            );
            let fault = Fault::new(FaultKind::Overlap, later.register_range, message);
            let related = format!("`{}` is first bound here", earlier.slot);
            self.faults.push(fault.with_related(earlier.register_range, related));
        }
    }

    fn invalid(&mut self, range: TextRange, message: &str) {
        self.faults.push(Fault::new(FaultKind::Invalid, range, message));
    }
}
