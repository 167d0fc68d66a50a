//! Edits of the host's C++ that mend a finding.
//!
//! Invariant: only a value that is written out is changed. A name or a sum may stand for more.

use super::finding::Remedy;
use crate::binding::Slot;
use crate::options::Stage;
use crate::pipeline::{Fit, Given, StageFlags};
use crate::preprocess::integer_literal;
use crate::rootsig::Cover;
use crate::source::Location;
use crate::target::Signature;

fn remedy(title: String, location: &Location, text: String) -> Remedy {
    Remedy { title, location: location.clone(), text }
}

fn is_literal(place: &Location, value: u64) -> bool {
    integer_literal(place.text()) == Some(value)
}

pub(super) fn raise_count(count: &Given<u32>, needed: u32) -> Option<Remedy> {
    let title = format!("Raise `descriptorCount` to {needed}");
    is_literal(&count.site, count.value.into())
        .then(|| remedy(title, &count.site, needed.to_string()))
}

/// Follows the spelling of the flags that are there, which is C's or Vulkan-Hpp's.
pub(super) fn add_stage(stages: &Given<StageFlags>, stage: Stage) -> Option<Remedy> {
    const HPP: &str = "vk::ShaderStageFlagBits::e";
    let (written, name) = (stages.site.text(), StageFlags::name_of(stage));
    let all_start_with = |prefix: &str| {
        written.split('|').all(|flag| {
            let rest = flag.trim().strip_prefix(prefix);
            rest.is_some_and(|it| it.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_'))
        })
    };
    let flag = if all_start_with("VK_SHADER_STAGE_") {
        name
    } else if all_start_with(HPP) {
        let words = name.split('_').skip(3).filter(|word| *word != "BIT");
        let words = words.map(|word| match word {
            "EXT" | "KHR" => word.to_owned(),
            _ => word[..1].to_owned() + &word[1..].to_lowercase(),
        });
        words.fold(HPP.to_owned(), |all, word| all + &word)
    } else {
        return None;
    };
    Some(remedy(format!("Add `{flag}`"), &stages.site, format!("{written} | {flag}")))
}

/// Widens the range that ends before a slot, or shows the one that has it to all stages.
pub(super) fn serve(
    signature: &Signature,
    fit: Fit<'_>,
    slot: Slot,
    stage: Stage,
) -> Option<Remedy> {
    match fit {
        Fit::Unbound { .. } => {
            let edit = signature.parsed.cover(slot, stage, Cover::WiderRange)?;
            let count = signature.text.text.get(std::ops::Range::from(edit.range))?.parse().ok()?;
            let place = signature.locate(edit.range);
            let title = format!("Widen the host's range to cover {slot}");
            (is_literal(&place, count) && edit.text.parse::<u32>().is_ok())
                .then(|| remedy(title, &place, edit.text))
        }
        Fit::Hidden(feed) => {
            let place = feed.signature.locate(feed.clause().visibility_range?);
            let rest = place.text().strip_prefix("D3D12_SHADER_VISIBILITY_")?;
            let title = format!("Make {} visible to all stages in the host", feed.clause().slot);
            let is_name = rest.bytes().all(|it| it.is_ascii_uppercase());
            is_name.then(|| remedy(title, &place, "D3D12_SHADER_VISIBILITY_ALL".to_owned()))
        }
        _ => None,
    }
}
