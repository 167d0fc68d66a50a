//! Picks the builds on which an edit has to be tried.
//!
//! A header may have hundreds of includers. What is kept of each shows that most of them either
//! cannot feel the edit, or would feel it just as one that is tried does.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::harm::{Harm, is_instance};
use crate::ide::{Action, Edit, Reach};
use crate::pipeline::{Fit, ShaderInterface};
use crate::project::results::VariantResult;
use crate::project::snapshot::files_of;
use crate::project::{Checked, Snapshot};
use crate::rules::Finding;
use crate::source::{Symbol, Token, word};

/// Some builds of a shader in the snapshot, all by their indices.
pub(super) struct Touched {
    pub(super) shader: usize,
    pub(super) builds: Vec<usize>,
}

/// The builds that must be analysed, those with the finding first, and the others that read the edit.
pub(super) fn builds(
    snapshot: &Snapshot,
    action: &Action,
    mended: Option<&Finding>,
) -> Result<(Vec<Touched>, Vec<Touched>), Harm> {
    let (mut first, mut rest, mut tried) = (Vec::new(), Vec::new(), FxHashSet::default());
    let mut files = FxHashSet::default();
    let redefined =
        action.edits.iter().filter_map(|it| it.redefined_macro(!action.moves.is_empty()));
    let redefined = Vec::from_iter(redefined);
    for (shader, checked) in snapshot.shaders.iter().enumerate() {
        let (mut needed, mut spared, mut is_urgent) = (Vec::new(), Vec::new(), false);
        for (index, build) in checked.variants.iter().enumerate() {
            let edits = Vec::from_iter(action.edits.iter().filter(|it| reads(checked, build, it)));
            let has_finding =
                mended.is_some_and(|it| build.findings.iter().any(|own| is_instance(own, it)));
            if edits.is_empty() {
                if has_finding {
                    return Err(Harm::FindingStays);
                }
                continue;
            }
            files.extend(files_of(checked, build).filter(|_| !redefined.is_empty()));
            is_urgent |= has_finding;
            let feels = edits.into_iter().map(|edit| may_feel(build, edit, action, &mut tried));
            match feels.fold(has_finding, |any, feels| any | feels) {
                true => needed.push(index),
                false => spared.push(index),
            }
        }
        first.extend(
            (!needed.is_empty()).then_some((!is_urgent, Touched { shader, builds: needed })),
        );
        rest.extend((!spared.is_empty()).then_some(Touched { shader, builds: spared }));
    }
    // A second use may be an index or a condition, which changes no binding and is still harm.
    let files = Vec::from_iter(files.into_iter().filter_map(|it| snapshot.project.read(it).ok()));
    for name in redefined {
        if files.iter().map(|file| uses_of(name, &file.lexed().tokens)).sum::<usize>() > 1 {
            return Err(Harm::SharedMacro);
        }
    }
    first.sort_by_key(|(can_wait, _)| *can_wait);
    Ok((first.into_iter().map(|(_, touched)| touched).collect(), rest))
}

pub(super) fn joined(first: Vec<Touched>, rest: Vec<Touched>) -> Vec<Touched> {
    let mut all = BTreeMap::<_, Vec<_>>::new();
    for Touched { shader, builds } in first.into_iter().chain(rest) {
        all.entry(shader).or_default().extend(builds);
    }
    all.into_iter().map(|(shader, builds)| Touched { shader, builds }).collect()
}

pub(super) fn reads(checked: &Checked, build: &VariantResult, edit: &Edit) -> bool {
    let path = edit.location.file.path();
    checked.root == path
        || build.inputs.contains(path)
        || checked.config.files().iter().any(|file| file == path)
}

/// `tried` has the signatures that another build stands for, each with an offset that is edited.
fn may_feel(
    build: &VariantResult,
    edit: &Edit,
    action: &Action,
    tried: &mut FxHashSet<(Symbol, u32)>,
) -> bool {
    let interfaces = build.interfaces.iter();
    match edit.reach {
        Reach::SignatureUsers | Reach::Anything => true,
        // A signature that no entry point has is not kept.
        Reach::Signatures if build.interfaces.is_empty() => build.is_program,
        Reach::Signatures => interfaces.fold(false, |any, interface| {
            let signatures = interface.layout.iter().flat_map(|layout| layout.signatures());
            let holders = signatures.filter_map(|signature| {
                Some((signature.fingerprint, signature.text.offset_of(&edit.location)?.into()))
            });
            let is_special = holders
                .fold(false, |any, holder| any | tried.insert(holder) | !is_served(interface));
            any | is_special | interface.is_in_library
        }),
        Reach::Declaration(slot) => {
            let is_moved = |owner: &Option<Symbol>| {
                action.moves.iter().any(|it| Some(Symbol::of(&it.name)) == *owner)
            };
            let mut registers = build.footprint.registers.iter();
            // Any register may decide a Vulkan binding, or one that the compiler picks.
            build.footprint.bindings.iter().any(|(_, owner)| owner.is_some())
                || registers.any(|(taken, owner)| taken.overlaps(slot) && !is_moved(owner))
                || interfaces.flat_map(|it| &it.bindings).any(|it| {
                    it.resource.is_implicit || is_moved(&Some(Symbol::of(&it.resource.name)))
                })
        }
    }
}

pub(super) fn is_served(interface: &ShaderInterface) -> bool {
    let Some(layout) = &interface.layout else { return true };
    interface.bindings.iter().all(|it| matches!(layout.fit(it, interface.stage), Fit::Fed(_)))
}

/// How often a macro's value is asked for.
fn uses_of(name: Symbol, tokens: &[Token]) -> usize {
    let is_use = |pair: &&[Token]| {
        pair[1].symbol == name
            && !matches!(pair[0].symbol, word::DEFINE | word::UNDEF | word::IFDEF | word::IFNDEF)
    };
    tokens.windows(2).filter(is_use).count()
}
