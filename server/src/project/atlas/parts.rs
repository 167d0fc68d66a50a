//! A layout in words, part by part, in the same terms wherever it is written.

use std::sync::LazyLock;

use regex_lite::Regex;
use serde::Serialize;
use text_size::TextRange;

use crate::pipeline::{PipelineLayout, SetLayouts, StageFlags};
use crate::target::Signature;

#[derive(Clone, PartialEq, Serialize)]
pub(crate) struct Part {
    /// Such as "parameter 2". No two parts of a sound layout have the same.
    pub(crate) label: String,
    pub(crate) text: String,
    /// Of a root parameter, in DWORDs.
    pub(crate) cost: Option<u64>,
}

impl Part {
    pub(crate) fn of_layout(layout: &PipelineLayout) -> Vec<Self> {
        match layout {
            PipelineLayout::Vulkan(sets) => Self::of_sets(sets),
            PipelineLayout::Direct3d12 { .. } => {
                layout.signatures().flat_map(Self::of_signature).collect()
            }
        }
    }

    pub(crate) fn of_signature(signature: &Signature) -> Vec<Self> {
        static FLAGS: LazyLock<Option<Regex>> =
            LazyLock::new(|| Regex::new(r"(?i)RootFlags\s*\([^)]*\)").ok());
        let (text, parsed) = (&signature.text.text, &signature.parsed);
        let written =
            |range: TextRange| tidy(text.get(std::ops::Range::from(range)).unwrap_or_default());
        let flags = FLAGS.iter().filter_map(|it| it.find(text));
        let flags =
            flags.map(|it| Self { label: "flags".to_owned(), text: tidy(it.as_str()), cost: None });
        let parameters = parsed.parameters.iter().enumerate().map(|(index, it)| Self {
            label: format!("parameter {index}"),
            text: written(it.range),
            cost: Some(it.cost()),
        });
        let samplers = parsed.clauses.iter().filter(|clause| clause.parameter().is_none());
        let samplers = samplers.map(|it| Self {
            label: format!("static sampler {}", it.slot),
            text: written(it.range),
            cost: None,
        });
        flags.chain(parameters).chain(samplers).collect()
    }

    pub(super) fn of_sets(layout: &SetLayouts) -> Vec<Self> {
        let stages =
            |flags: StageFlags| Vec::from_iter(flags.stages().map(|it| it.name())).join(", ");
        let bindings = layout.bindings().map(|(set, it)| {
            let count =
                if it.count.value == 1 { String::new() } else { format!("[{}]", it.count.value) };
            let text = format!("{}{count} for {}", it.ty.value.name, stages(it.stages.value));
            (format!("set {set}, binding {}", it.number.value), text)
        });
        let ranges = layout.push_constants.iter().enumerate().map(|(index, it)| {
            let text = format!("bytes {:?} for {}", it.bytes(), stages(it.stages.value));
            (format!("push constant range {index}"), text)
        });
        bindings.chain(ranges).map(|(label, text)| Self { label, text, cost: None }).collect()
    }
}

/// Spaces a part of a root signature in one way.
fn tidy(text: &str) -> String {
    let packed = text.replace(char::is_whitespace, "");
    packed.replace(',', ", ").replace('=', " = ").replace('|', " | ")
}
