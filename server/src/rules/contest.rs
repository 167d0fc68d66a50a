//! Looks harder at the uses that decide a finding: first by an exact run, and then by experiments.

use super::{
    CBUFFER_LOOSE_CONST, CBUFFER_PADDING_ARRAY, Finding, INDEX_NONUNIFORM, REGISTER_IGNORED,
    REGISTER_SHARED, SOURCE_SYNTAX, Severity, check,
};
use crate::analysis::{Analysis, Detail, Environment, Unit, analyze};
use crate::options::Options;
use crate::source::Cancelled;
use crate::target::Signature;

/// The findings, and an analysis that is exact wherever they or other shaders need that.
///
/// A rough analysis has every use that the exact one has, as a certain one. So it shows every fault
/// of a use, if too gravely, and can hide only what is said of an unused resource.
pub(crate) fn confirm(
    analysis: Analysis,
    environment: Environment<'_>,
) -> Result<(Analysis, Vec<Finding>), Cancelled> {
    let findings = check(&analysis);
    // On a keystroke half-typed code is no reason to wait, since an exact run follows.
    let is_typing =
        |it: &Finding| environment.detail == Detail::Hurried && it.rule == &SOURCE_SYNTAX;
    let stands = |it: &Finding| is_settled(it) || is_typing(it);
    if !analysis.is_rough() || findings.iter().all(stands) && !needs_more(&analysis) {
        return Ok((analysis, findings));
    }
    let exact = analyze(&analysis.root, analysis.role, &analysis.options, environment.exact())?;
    let findings = check(&exact);
    Ok((exact, findings))
}

/// Whether the finding stands as it is, however certain the uses are.
fn is_settled(finding: &Finding) -> bool {
    let hints = [&REGISTER_SHARED, &REGISTER_IGNORED, &CBUFFER_PADDING_ARRAY, &CBUFFER_LOOSE_CONST];
    finding.rule == &INDEX_NONUNIFORM
        || finding.severity == Severity::Hint && hints.contains(&finding.rule)
}

/// An implicit register depends on the order and the certainty of the other uses. A shared register
/// and a parameter of the shader's own root signature get a finding if their resource is unused.
fn needs_more(analysis: &Analysis) -> bool {
    let has_own_signature = |unit: &Unit| {
        let is_own = |it: &Signature| {
            it.parsed.parameters.iter().any(|one| it.locate(one.range).is_in(&analysis.root))
        };
        unit.signatures().any(is_own)
    };
    let needs = |unit: &Unit| {
        unit.uses_implicit_register() || unit.uses_a_register_twice() || has_own_signature(unit)
    };
    analysis.units.iter().any(needs) || analysis.other_versions.iter().any(needs_more)
}

/// Like [`confirm`], and experiments have settled the uses that decide whether a finding is an error.
pub(crate) fn judge(
    analysis: Analysis,
    environment: Environment<'_>,
) -> Result<(Analysis, Vec<Finding>), Cancelled> {
    let (analysis, findings) = confirm(analysis, environment)?;
    let contested = contested(&analysis, &findings);
    if contested.is_empty() {
        return Ok((analysis, findings));
    }
    let options = Options { contested, ..analysis.options.clone() };
    let analysis = analyze(&analysis.root, analysis.role, &options, environment)?;
    let findings = check(&analysis);
    Ok((analysis, findings))
}

/// Sorted, and each name once.
fn contested(analysis: &Analysis, findings: &[Finding]) -> Vec<String> {
    let grave = findings.iter().filter(|it| it.rule.severity == Severity::Error);
    let grave = grave.filter(|it| it.severity != Severity::Hint);
    let parties = grave.flat_map(|it| [&it.resource, &it.subject.other]);
    let parties = rustc_hash::FxHashSet::from_iter(parties.flatten());
    let mut names = Vec::new();
    for (unit, entry) in analysis.entries().filter(|_| !parties.is_empty()) {
        let usage = &unit.shader.entries[entry].usage;
        let open = usage.resources().into_iter().filter(|id| usage.is_open_to_experiment(*id));
        let open = open.map(|id| &unit.shader.resources[id].name);
        names.extend(open.filter(|name| parties.contains(name)));
    }
    names.sort_unstable();
    names.dedup();
    names.into_iter().cloned().collect()
}
