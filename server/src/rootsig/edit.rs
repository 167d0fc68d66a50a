//! Small changes to the text that mend a mismatch with a shader.
//!
//! Each edit inserts text or replaces one token, so that it can be traced back through macros. No
//! parameter index or table offset changes, because host code depends on them. A change is offered
//! only after its result has been parsed and found sound.

use text_size::{TextRange, TextSize};

use super::FaultKind;
use super::coverage::Coverage;
use super::generate::{count_text, range_text};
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
    NewTable,
}

impl TextEdit {
    fn replace(range: TextRange, text: impl Into<String>) -> Self {
        Self { range, text: text.into() }
    }

    fn insert(offset: TextSize, text: String) -> Self {
        Self { range: TextRange::empty(offset), text }
    }
}

impl RootSignature {
    /// Widens the range that ends in or right before `slot`, or else adds a table for it.
    pub(crate) fn cover(&self, slot: Slot, stage: Stage) -> Option<(Cover, Vec<TextEdit>)> {
        if matches!(self.coverage(slot, stage), Coverage::Covered(_)) {
            return None;
        }
        let visibilities = [Some(Visibility::All), Visibility::only(stage)].into_iter().flatten();
        let tables =
            visibilities.map(|visibility| (Cover::NewTable, self.append_table(slot, visibility)));
        let widened = self.widen(slot, stage).map(|edit| (Cover::WiderRange, edit));
        widened
            .into_iter()
            .chain(tables)
            .find_map(|(cover, edit)| Some((cover, self.if_sound(vec![edit])?)))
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

    fn append_table(&self, slot: Slot, visibility: Visibility) -> TextEdit {
        let range = range_text(slot, "");
        let table = match visibility {
            Visibility::All => format!("DescriptorTable({range})"),
            one => format!("DescriptorTable({range}, visibility = {})", one.name()),
        };
        let last_parameter = self.parameters.last().map(|parameter| parameter.range);
        match last_parameter.or(self.syntax.children.last().map(|element| element.range)) {
            Some(last) => TextEdit::insert(last.end(), format!(", {table}")),
            None => TextEdit::insert(0.into(), table),
        }
    }

    /// The edits, if DXC accepts their result and they give the runtime no new cause to refuse it.
    fn if_sound(&self, edits: Vec<TextEdit>) -> Option<Vec<TextEdit>> {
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
