//! Small changes to the text that mend a mismatch with a shader.
//!
//! Each edit inserts text or replaces one token, so that it can be traced back through macros. No
//! parameter index or table offset changes, because host code depends on them. A change is offered
//! only after its result has been parsed and found sound.

use text_size::{TextRange, TextSize};

use super::FaultKind;
use super::coverage::Coverage;
use super::generate::{count_text, range_text, table_text};
use super::model::{ClauseSource, MAX_COST, RootSignature};
use super::syntax::Flag;
use super::vocabulary::{Key, RootFlag, Visibility};
use crate::binding::Slot;
use crate::options::Stage;

/// The edits of one change do not overlap, and come in the order of the text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct TextEdit {
    pub(crate) range: TextRange,
    pub(crate) text: String,
}

/// How a signature is made to cover a slot, the smaller change first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cover {
    WiderRange,
    /// After the last parameter.
    NewTable,
    /// After all the text, so that it can stand in a literal of its own.
    TableAtEnd,
}

impl Cover {
    pub(crate) const ALL: [Self; 3] = [Self::WiderRange, Self::NewTable, Self::TableAtEnd];
}

impl TextEdit {
    pub(super) fn replace(range: TextRange, text: impl Into<String>) -> Self {
        Self { range, text: text.into() }
    }

    pub(super) fn insert(offset: TextSize, text: String) -> Self {
        Self { range: TextRange::empty(offset), text }
    }
}

impl RootSignature {
    /// Widens the range that ends in or right before `slot`, or adds a table for it.
    pub(crate) fn cover(&self, slot: Slot, stage: Stage, how: Cover) -> Option<TextEdit> {
        if matches!(self.coverage(slot, stage), Coverage::Covered(_)) {
            return None;
        }
        let visibilities = [Some(Visibility::All), Visibility::only(stage)].into_iter().flatten();
        let tables = visibilities.map(|visibility| table_text(&range_text(slot, ""), visibility));
        let edits = match how {
            Cover::WiderRange => Vec::from_iter(self.widen(slot, stage)),
            Cover::NewTable => tables.map(|table| self.after_parameters(table)).collect(),
            Cover::TableAtEnd => tables.map(|table| self.at_end(table)).collect(),
        };
        edits.into_iter().find_map(|edit| self.if_sound(vec![edit])?.pop())
    }

    /// Replaces a root descriptor by a table for `slot`, which keeps the parameter's index.
    pub(crate) fn make_table(&self, clause: usize, slot: Slot) -> Option<TextEdit> {
        let clause = self.clauses.get(clause)?;
        let ClauseSource::Descriptor { .. } = clause.source else { return None };
        let flags =
            self.syntax.child_at(clause.register_range.start())?.argument(Key::DescriptorFlags);
        let flags = flags.map(|flags| format!(", {}", &self.text[flags.range])).unwrap_or_default();
        let table = table_text(&range_text(slot, &flags), clause.visibility);
        self.if_sound(vec![TextEdit::replace(clause.range, table)])?.pop()
    }

    /// The filter and the first address mode of a clause that is a static sampler.
    pub(crate) fn sampling(&self, clause: usize) -> Option<(&'static str, &'static str)> {
        let clause = self.clauses.get(clause).filter(|clause| clause.parameter().is_none())?;
        let sampler = self.syntax.child_at(clause.register_range.start())?;
        Some((sampler.name(Key::Filter), sampler.name(Key::AddressU)))
    }

    /// Shows the clause to all stages, since the one that sees it now may need it too.
    pub(crate) fn make_visible(&self, clause: usize, stage: Stage) -> Option<Vec<TextEdit>> {
        let clause = self.clauses.get(clause).filter(|clause| !clause.visibility.sees(stage))?;
        self.if_sound(vec![TextEdit::replace(clause.visibility_range?, Visibility::All.name())])
    }

    pub(crate) fn remove_deny(&self, stage: Stage) -> Option<Vec<TextEdit>> {
        let deny = RootFlag::denying(stage).filter(|&flag| self.has_flag(flag))?.name();
        let flags = self.flags();
        let first_kept = flags.iter().position(|flag| flag.name != deny);
        let mut edits = Vec::new();
        for (index, &Flag { name, range, bar }) in flags.iter().enumerate() {
            if name == deny || first_kept == Some(index) {
                edits.extend(bar.map(|bar| TextEdit::replace(bar, "")));
            }
            if name == deny {
                let becomes_zero = first_kept.is_none() && index == 0;
                edits.push(TextEdit::replace(range, if becomes_zero { "0" } else { "" }));
            }
        }
        self.if_sound(edits)
    }

    pub(crate) fn add_flag(&self, flag: RootFlag) -> Option<Vec<TextEdit>> {
        if self.has_flag(flag) {
            return None;
        }
        let name = flag.name();
        let edit = match (self.flags().last(), self.flags_element(), self.syntax.children.first()) {
            (Some(last), ..) => TextEdit::insert(last.range.end(), format!(" | {name}")),
            (None, Some(zero), _) => TextEdit::replace(zero.value_range(Key::RootFlags), name),
            (None, None, Some(first)) => {
                TextEdit::insert(first.range.start(), format!("RootFlags({name}), "))
            }
            (None, None, None) => TextEdit::insert(0.into(), format!("RootFlags({name})")),
        };
        self.if_sound(vec![edit])
    }

    pub(crate) fn set_constant_count(&self, clause: usize, count: u32) -> Option<Vec<TextEdit>> {
        let clause = self.clauses.get(clause)?;
        let ClauseSource::Constants { .. } = clause.source else { return None };
        self.if_sound(vec![TextEdit::replace(clause.count_range?, count.to_string())])
    }

    fn widen(&self, slot: Slot, stage: Stage) -> Option<TextEdit> {
        let lower = slot.range.lower();
        let clause = self.clauses.iter().rfind(|clause| {
            let range = clause.slot.range;
            clause.visibility.sees(stage)
                && clause.slot.shares_lane(slot)
                && (range.lower()..=range.upper().saturating_add(1)).contains(&lower)
        })?;
        let ClauseSource::Table { parameter, offset: Some(offset) } = clause.source else {
            return None;
        };
        let count = match slot.range.count().get() {
            Some(_) => Some((slot.range.upper() - clause.slot.range.lower()).checked_add(1)?),
            None => None,
        };
        // The new descriptors may neither push a later range along nor lie on top of one.
        let end =
            |offset: u64, count: Option<u32>| count.map_or(u64::MAX, |it| offset + u64::from(it));
        let added = end(offset, clause.slot.range.count().get())..end(offset, count);
        let is_in_the_way =
            self.clauses[self.parameters[parameter].clauses.clone()].iter().any(|other| {
                matches!(other.source, ClauseSource::Table { offset: Some(start), .. }
                if start < added.end && added.start < end(start, other.slot.range.count().get()))
            });
        if is_in_the_way {
            return None;
        }
        let count = count_text(count);
        Some(match clause.count_range {
            Some(range) => TextEdit::replace(range, count),
            None => {
                TextEdit::insert(clause.register_range.end(), format!(", numDescriptors = {count}"))
            }
        })
    }

    fn at_end(&self, table: String) -> TextEdit {
        let needs_comma = self.text.trim_end().chars().next_back().is_some_and(|last| last != ',');
        let text = if needs_comma { format!(", {table}") } else { table };
        TextEdit::insert(TextSize::of(&self.text), text)
    }

    fn after_parameters(&self, table: String) -> TextEdit {
        let last_parameter = self.parameters.last().map(|parameter| parameter.range);
        match last_parameter.or(self.syntax.children.last().map(|element| element.range)) {
            Some(last) => TextEdit::insert(last.end(), format!(", {table}")),
            None => TextEdit::insert(0.into(), table),
        }
    }

    /// The edits, if DXC accepts their result and they give the runtime no new cause to refuse it.
    pub(super) fn if_sound(&self, edits: Vec<TextEdit>) -> Option<Vec<TextEdit>> {
        if !self.is_complete {
            return None;
        }
        let result = Self::parse(&apply(&self.text, &edits), self.version, self.scope);
        let runtime_faults = |signature: &Self| {
            signature.faults.iter().filter(|fault| fault.kind == FaultKind::Runtime).count()
        };
        let compiles = runtime_faults(&result) == result.faults.len();
        let outgrows_limit =
            !result.is_local() && self.cost() <= MAX_COST && result.cost() > MAX_COST;
        (compiles && runtime_faults(&result) <= runtime_faults(self) && !outgrows_limit)
            .then_some(edits)
    }
}

pub(super) fn apply(text: &str, edits: &[TextEdit]) -> String {
    let mut result = String::new();
    let mut copied = TextSize::default();
    for edit in edits {
        result.extend([&text[TextRange::new(copied, edit.range.start())], &edit.text]);
        copied = edit.range.end();
    }
    result + &text[usize::from(copied)..]
}
