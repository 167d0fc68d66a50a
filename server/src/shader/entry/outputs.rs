//! How many render targets a pixel shader declares. Up to shader model 5.0 its UAVs come after them.

use crate::data::ROW;
use crate::shader::names::Names;
use crate::shader::types::{Length, Type};

/// A signature has at most 32 rows, so a type with more parts than this is none.
const MAX_PARTS: usize = 1024;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PixelOutputs {
    /// The highest render target's number plus one, whether it is written or not.
    pub(crate) render_targets: u32,
    /// There is an output that is no render target, such as the depth.
    pub(crate) has_other: bool,
}

impl PixelOutputs {
    /// Adds a result or a parameter, whose own semantic may be the token `semantic`.
    pub(super) fn add(&mut self, names: &Names<'_>, ty: Type, semantic: Option<usize>) {
        let mut open = vec![(ty, semantic)];
        for _ in 0..MAX_PARTS {
            match open.pop() {
                Some((ty, Some(token))) => {
                    self.add_named(&names.source.text_at(token), rows(names, ty, &mut 0))
                }
                Some((ty, None)) => {
                    open.extend(names.types.fields(ty).iter().map(|it| (it.ty, it.semantic)))
                }
                None => break,
            }
        }
    }

    fn add_named(&mut self, semantic: &str, rows: u32) {
        let name = semantic.trim_end_matches(|digit: char| digit.is_ascii_digit());
        if ["SV_Target", "COLOR"].iter().any(|target| name.eq_ignore_ascii_case(target)) {
            let first: u32 = semantic[name.len()..].parse().unwrap_or(0);
            self.render_targets = self.render_targets.max(first.saturating_add(rows));
        } else {
            self.has_other = true;
        }
    }
}

/// Each vector of the type takes a target of its own. What is unknown takes at least one.
fn rows(names: &Names<'_>, ty: Type, visited: &mut usize) -> u32 {
    *visited += 1;
    let types = &names.types;
    let (element, length) = types.innermost(ty);
    let each = match element {
        Type::Record(_) if *visited < MAX_PARTS => types
            .fields(element)
            .iter()
            .map(|field| rows(names, field.ty, visited))
            .fold(0, u32::saturating_add),
        Type::Numeric(_) => {
            types.measure(element).map_or(1, |measure| measure.size.div_ceil(ROW) as u32)
        }
        _ => 1,
    };
    each.saturating_mul(if let Length::Known(length) = length { length } else { 1 })
}
