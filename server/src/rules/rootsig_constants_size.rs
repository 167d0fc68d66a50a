use super::Context;
use crate::rootsig::ClauseSource;

declare_rule! {
    /// Root constants are fewer than the buffer that they feed, so reading the rest is undefined.
    ///
    /// ```hlsl
    /// cbuffer Draw : register(b0) { float4 tint; uint material; };
    /// [RootSignature("RootConstants(num32BitConstants = 4, b0)")] // `Draw` takes 5.
    /// float4 main() : SV_Target { return tint * material; }
    /// ```
    ///
    /// Raise `num32BitConstants`, and set the new values in the host. Padding counts.
    ROOTSIG_CONSTANTS_SIZE = "rootsig-constants-size", Warning
}

pub(super) fn check(context: &mut Context<'_>) {
    let unit = context.unit;
    for found in &context.matches.clone() {
        let resource = &unit.shader.resources[found.resource];
        let Some((clause, size)) = found.clause().zip(unit.shader.buffer_size(resource)) else {
            continue;
        };
        let needed = size.div_ceil(4);
        if let ClauseSource::Constants { count, .. } = clause.source
            && u64::from(count) < needed
        {
            let message = format!(
                "{} takes {needed} constants, but {} gives it {count}",
                unit.title(found.resource),
                found.signature.title()
            );
            let flag = context.likely_flags.for_size_of_buffer(resource);
            context
                .report_at(
                    &ROOTSIG_CONSTANTS_SIZE,
                    found.signature.locate(clause.count_range.unwrap_or(clause.range)),
                    message,
                )
                .about(&resource.name)
                .unless(flag)
                .under(&found.header.name)
                .note(
                    unit.name_location(found.resource),
                    format!("`{}` is {size} bytes", resource.name),
                );
        }
    }
}
