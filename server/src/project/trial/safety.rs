//! Says which fixes cannot change what a working program binds.
//!
//! Invariant: a fix is safe only if it is listed here. Any move is unsafe, since the host may feed
//! the old register even where the shader does not compile today.

use super::harm::{Effect, Reshaping};
use super::touched::{is_served, reads};
use crate::ide::{Action, Edit};
use crate::project::Snapshot;
use crate::project::results::VariantResult;
use crate::rules::{self, Finding, Severity};

pub(super) fn is_safe(
    snapshot: &Snapshot,
    action: &Action,
    effect: &Effect,
    mended: &Finding,
) -> bool {
    let mut readers = snapshot.shaders.iter().flat_map(|checked| {
        let reads_an_edit =
            |build: &&VariantResult| action.edits.iter().any(|it| reads(checked, build, it));
        checked.variants.iter().filter(reads_an_edit)
    });
    let is_remedy = |edit: &Edit| mended.remedies.iter().any(|it| it.location == edit.location);
    if mended.rule == &rules::SUPPRESSION_UNUSED || mended.rule == &rules::INDEX_NONUNIFORM {
        true
    } else if !effect.shifts.is_empty() || action.edits.iter().any(is_remedy) {
        false
    } else if mended.rule == &rules::REGISTER_WRONG_CLASS {
        action.edits.iter().all(changes_a_letter) && readers.all(is_rejected)
    } else if mended.rule.name.starts_with("rootsig-") && action.moves.is_empty() {
        match effect.on_signatures {
            Reshaping::None => true,
            // A table that grows needs more descriptors from everyone who runs under it.
            Reshaping::Growth => {
                readers.all(|it| is_rejected(it) && !has_a_pipeline_of_its_own(it))
            }
            Reshaping::NewKind => false,
        }
    } else {
        false
    }
}

/// Whether the edit keeps the register's number and space.
fn changes_a_letter(edit: &Edit) -> bool {
    let (old, new) = (edit.location.text(), &edit.text);
    old.starts_with(char::is_alphabetic) && old.get(1..) == new.get(1..)
}

fn is_rejected(build: &VariantResult) -> bool {
    build.findings.iter().any(|it| it.severity.min(it.rule.severity) == Severity::Error)
}

/// Whether an entry point that its signature serves may run without those that it does not.
fn has_a_pipeline_of_its_own(build: &VariantResult) -> bool {
    let (served, unserved): (Vec<_>, Vec<_>) =
        build.interfaces.iter().filter(|it| it.layout.is_some()).partition(|it| is_served(it));
    served.iter().any(|served| {
        !served.stage.is_graphics()
            || unserved.iter().any(|it| it.stage == served.stage || !it.stage.is_graphics())
    })
}
