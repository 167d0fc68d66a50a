//! Holds an entry point against a root signature of the host's, by the `rootsig-*` rules.

use std::sync::Arc;

use super::host::Offer;
use super::{Finding, Findings, ROOTSIG_SAMPLER, check_pairing, host_remedy};
use crate::binding::{Class, Slot};
use crate::pipeline::{Fit, PipelineLayout, ShaderInterface, UsedBinding};
use crate::rootsig::Clause;
use crate::target::Signature;

/// How many clauses are linked as those that may have been meant.
const MAX_SUSPECTS: usize = 3;

pub(super) fn check(offer: Offer<'_>, interface: &ShaderInterface, findings: &mut Findings) {
    let PipelineLayout::Direct3d12 { global, .. } = &offer.layout.layout else { return };
    let with_local = |local: Option<&Arc<Signature>>| PipelineLayout::Direct3d12 {
        global: global.clone(),
        local: local.cloned(),
    };
    let of_host = offer.locals.iter().filter_map(|it| match &it.layout {
        PipelineLayout::Direct3d12 { global, .. } => global.as_ref(),
        PipelineLayout::Vulkan(_) => None,
    });
    let own = match &interface.layout {
        Some(PipelineLayout::Direct3d12 { local, .. }) => local.as_ref(),
        _ => None,
    };
    let mut layouts = Vec::from_iter(of_host.chain(own).map(Some).map(with_local));
    if layouts.is_empty() {
        layouts.push(with_local(None));
    }
    // Which local signature an export has is not read, so what any of them serves is let through.
    let is_fed = |binding: &UsedBinding| {
        layouts
            .iter()
            .any(|it| matches!(it.fit(binding, interface.stage), Fit::Fed(_) | Fit::Unknown))
    };
    let mut rest = interface.clone();
    rest.bindings.retain(|binding| !is_fed(binding));
    let mut found = Findings::default();
    check_pairing(&rest, &layouts[0], false, &mut found);
    let lacks_filters =
        offer.locals.iter().chain([&offer.layout]).any(|it| it.remarks.lacks_filters);
    for mut finding in found.each_once() {
        if finding.rule == &ROOTSIG_SAMPLER && lacks_filters {
            continue;
        }
        let binding =
            rest.bindings.iter().find(|it| finding.resource.as_ref() == Some(&it.resource.name));
        let is_unbound =
            |it: &&UsedBinding| matches!(layouts[0].fit(it, interface.stage), Fit::Unbound { .. });
        if let Some(slot) = binding.filter(is_unbound).and_then(UsedBinding::slot) {
            link_suspects(&mut finding, offer, interface, slot);
        }
        finding.remedies.extend(binding.and_then(|it| {
            let fit = layouts[0].fit(it, interface.stage);
            host_remedy::serve(global.as_ref()?, fit, it.slot()?, interface.stage)
        }));
        if finding.related.is_empty() {
            finding.note(interface.site.clone(), "the entry point");
        }
        findings.push(finding);
    }
}

/// Links the C++ in which a slip would leave the slot unbound: a count that is short, and clauses
/// that differ from the slot in one thing.
fn link_suspects(finding: &mut Finding, offer: Offer<'_>, interface: &ShaderInterface, slot: Slot) {
    let is_read = |clause: &Clause| {
        interface.bindings.iter().filter_map(UsedBinding::slot).any(|it| it.overlaps(clause.slot))
    };
    let distance = |clause: &Clause| {
        let (own, other) = (slot.range, clause.slot.range);
        let gap = own.lower().max(other.lower()).saturating_sub(own.upper().min(other.upper()));
        match (clause.slot.class == slot.class, clause.slot.space == slot.space) {
            (true, true) if gap <= 1 || !is_read(clause) => Some(gap),
            (true, false) | (false, true) if gap == 0 && !is_read(clause) => Some(0),
            _ => None,
        }
    };
    let hosts = [offer.layout].into_iter().chain(offer.locals.iter().copied());
    let signatures = hosts.filter_map(|it| it.layout.global_signature());
    let mut suspects = Vec::from_iter(signatures.flat_map(|signature| {
        let seen = signature.parsed.clauses.iter().filter(|it| it.visibility.sees(interface.stage));
        seen.filter_map(move |clause| Some((distance(clause)?, signature, clause)))
    }));
    suspects.sort_by_key(|(distance, _, clause)| (is_read(clause), *distance));
    let mut notes = Vec::new();
    let remarks = &offer.layout.remarks;
    notes.extend(
        remarks
            .short_parameters
            .clone()
            .map(|it| (it, "this count leaves parameters out".to_owned())),
    );
    let samplers = remarks.short_samplers.clone().filter(|_| slot.class == Class::Sampler);
    notes.extend(samplers.map(|it| (it, "the count of static samplers".to_owned())));
    for (_, signature, clause) in suspects.into_iter().take(MAX_SUSPECTS) {
        let unread = format!(", which `{}` does not read", interface.entry);
        let note =
            format!("this covers {}{}", clause.slot, if is_read(clause) { "" } else { &unread });
        notes.push((signature.locate(clause.range), note));
        let count =
            clause.count_range.filter(|_| clause.slot.shares_lane(slot) && clause.slot < slot);
        notes
            .extend(count.map(|it| {
                (signature.locate(it), format!("this count ends it at {}", clause.slot))
            }));
    }
    for (place, note) in notes {
        let line = |it: &crate::source::Location| it.file.lines().line_col(it.range.start()).line;
        if !finding
            .related
            .iter()
            .any(|it| it.location.is_in(&place.file) && line(&it.location) == line(&place))
        {
            finding.note(place, note);
        }
    }
}
