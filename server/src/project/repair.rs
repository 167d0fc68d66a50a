//! Finds the fix that an editor would prefer for a finding, with no editor at hand.

use std::sync::Arc;

use super::{Checked, Offer, Reported, Snapshot, Variant, Verdicts};
use crate::ide::{Proposal, Purpose, View, host_proposals};
use crate::rules::Finding;
use crate::source::Cancel;

/// How many builds a finding about several shaders is looked for in.
const MAX_CONTEXTS: usize = 8;

impl Snapshot {
    /// A finding in C++ that cannot be mended there may be mended in the shader that it links.
    pub(crate) fn repair(&self, reported: &Reported) -> Option<Offer> {
        let home = &reported.finding;
        let linked = (0..home.related.len()).filter(|_| reported.origin.is_none()).map(|index| {
            let mut finding = home.clone();
            std::mem::swap(&mut finding.location, &mut finding.related[index].location);
            finding
        });
        [home.clone()].into_iter().chain(linked).find_map(|finding| {
            let (findings, verdicts) = ([finding], Verdicts::default());
            let proposals = self.proposals(&findings, reported);
            let offers = self.offers(&proposals, &findings, &verdicts, &Cancel::default()).ok()?;
            offers.into_iter().find(|offer| offer.is_preferred)
        })
    }

    fn proposals(&self, findings: &[Finding; 1], reported: &Reported) -> Vec<Proposal> {
        let place = &findings[0].location;
        let readers = self.shaders.iter().flat_map(|checked| {
            checked.readers_of(place.file.path()).map(move |build| (checked, &build.variant))
        });
        let has_it = |(checked, variant): &(&Arc<Checked>, &Variant)| {
            reported.origin.as_ref().is_none_or(|(root, variants)| {
                *root == checked.root && (variants.contains(variant) || variants.contains(&None))
            })
        };
        let mends = |mut proposals: Vec<Proposal>| {
            proposals.retain(|it| matches!(it.purpose, Purpose::Mend(_)));
            proposals
        };
        let in_shaders = readers.filter(has_it).take(MAX_CONTEXTS);
        let mut in_shaders =
            in_shaders.filter_map(|(it, variant)| self.proposals_in(it, variant, findings));
        in_shaders
            .find_map(|all| Some(mends(all)).filter(|it| !it.is_empty()))
            .unwrap_or_else(|| mends(host_proposals(&place.file, place.range, findings)))
    }

    fn proposals_in(
        &self,
        checked: &Checked,
        variant: &Variant,
        findings: &[Finding; 1],
    ) -> Option<Vec<Proposal>> {
        let [Finding { location, switched, .. }] = findings;
        let mut check = self.project.begin_check(&checked.root, checked.role, None);
        let mut analysis = check.run(check.nearest_build(variant), &Cancel::default()).ok()??;
        if !switched.is_empty() {
            analysis = self.project.switch(&analysis, variant, switched.clone())?;
        }
        self.project.host.lay_out(&mut analysis);
        let others = self.readers(&location.file);
        let view = View { analysis: &analysis, file: &location.file, entry: None, others: &others };
        Some(view.proposals(location.range, findings, &|file| self.readers(file)))
    }
}
