//! Looks harder at the uses that decide a finding: first by an exact run, and then by experiments.

use super::{Finding, INDEX_NONUNIFORM, Severity, check};
use crate::analysis::{Analysis, Environment, analyze};
use crate::options::Options;
use crate::source::Cancelled;

/// The findings, and an analysis that is exact wherever they or other shaders need that.
///
/// In a rough analysis every use passes for certain, so it misses no finding that the exact one has.
pub(crate) fn confirm(
    analysis: Analysis,
    environment: Environment<'_>,
) -> Result<(Analysis, Vec<Finding>), Cancelled> {
    let findings = check(&analysis);
    let is_plain = |it: &Finding| {
        it.rule == &INDEX_NONUNIFORM
            || it.severity == Severity::Hint && it.rule.severity != Severity::Error
    };
    if !analysis.is_rough() || findings.iter().all(is_plain) && !has_implicit_register(&analysis) {
        return Ok((analysis, findings));
    }
    let exact = analyze(&analysis.root, analysis.role, &analysis.options, environment.exact())?;
    let findings = check(&exact);
    Ok((exact, findings))
}

/// Such a register depends on the order and the certainty of the other uses.
fn has_implicit_register(analysis: &Analysis) -> bool {
    analysis.units.iter().any(|unit| unit.uses_implicit_register())
        || analysis.other_versions.iter().any(has_implicit_register)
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
