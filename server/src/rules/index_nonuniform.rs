use super::finding::Remedy;
use super::{Context, Severity};
use crate::options::ShaderModel;
use crate::shader::VaryingIndex;

declare_rule! {
    /// An index into an array of resources, or into a descriptor heap, differs between the lanes
    /// of a wave and lacks `NonUniformResourceIndex`. Some GPUs then use one lane's index for all.
    ///
    /// ```hlsl
    /// Texture2D tiles[16];
    /// float4 main(float2 uv : UV) : SV_Target { return tiles[uint(uv.x * 16)].Load(0); }
    /// ```
    ///
    /// Wrap the index in `NonUniformResourceIndex`. It is a hint where the index may be the same
    /// for a whole draw or wave, as a `nointerpolation` input or an instance's number may.
    INDEX_NONUNIFORM = "index-nonuniform", Warning
}

pub(super) fn check(context: &mut Context<'_>) {
    let (unit, source) = (context.unit, &context.unit.source);
    // Before 5.1, FXC unrolls every such index or rejects it.
    if unit.fxc().is_some_and(|target| target.model < ShaderModel::new(5, 1)) {
        return;
    }
    for entry in &unit.shader.entries {
        for VaryingIndex { array, index, is_sure, input } in &entry.varying_indices {
            let name = source.text_at(*array);
            let message = match is_sure {
                true => format!(
                    "this index into `{name}` depends on {input}, so it differs between lanes and needs `NonUniformResourceIndex`"
                ),
                false => format!(
                    "this index into `{name}` depends on {input}; unless all lanes of a wave agree on it, it needs `NonUniformResourceIndex`"
                ),
            };
            let location = source.site_of(index.clone());
            let brackets = [index.start - 1, index.end].map(|at| &source.tokens[at]);
            let remedy = brackets.iter().all(|it| source.is_typed(it)).then(|| Remedy {
                title: "Wrap the index in `NonUniformResourceIndex`".to_owned(),
                text: format!("NonUniformResourceIndex({})", location.text()),
                location: location.clone(),
            });
            let finding = context.report_at(&INDEX_NONUNIFORM, location, message);
            finding.subject.other = Some(name.into_owned());
            finding.remedies.extend(remedy);
            finding
                .spelled_at(source.spelling_elsewhere(index.start - 1))
                .under(&entry.declaration.name)
                .at_most(if *is_sure { Severity::Warning } else { Severity::Hint });
        }
    }
}
