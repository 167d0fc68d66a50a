//! The ranges of a compute shader's thread numbers, by which FXC drops branches.

use super::Flow;
use super::bounds::Bounds;
use super::value::{ScalarValue, Typed, Value};
use crate::shader::entry::ThreadGroup;
use crate::shader::types::Type;
use crate::syntax::Scalar;

/// How many groups Direct3D 11 dispatches along each axis at most.
const MAX_GROUPS: f64 = 65535.0;

impl Flow<'_, '_> {
    pub(super) fn group_size(&mut self, group: &ThreadGroup) -> [Option<f64>; 3] {
        [0, 1, 2].map(|axis| {
            let tokens = group.size.get(axis)?.clone();
            self.evaluate_tokens(tokens, Type::scalar(Scalar::Uint)).first().as_constant()
        })
    }

    pub(super) fn bound_by_group(&mut self, arguments: &mut [Typed], group: &ThreadGroup) {
        let size = self.group_size(group);
        for (argument, semantic) in arguments.iter_mut().zip(&group.semantics) {
            argument.value = match (self.names.types.fields(argument.ty), *semantic) {
                ([], semantic) => self.bounded(argument, semantic, size),
                (fields, _) => {
                    let fields = Vec::from_iter(fields.iter().map(|it| (it.ty, it.semantic)));
                    let field = |(index, (ty, semantic))| {
                        self.bounded(
                            &Typed { value: argument.value.part(index), ty },
                            semantic,
                            size,
                        )
                    };
                    Value::Parts(fields.into_iter().enumerate().map(field).collect())
                }
            };
        }
    }

    fn bounded(&mut self, input: &Typed, semantic: Option<usize>, size: [Option<f64>; 3]) -> Value {
        let name = semantic.map(|token| self.names.source.text_at(token).to_ascii_uppercase());
        let counts = match name.as_deref() {
            Some("SV_GROUPTHREADID") => size,
            Some("SV_GROUPINDEX") => [size.into_iter().product(); 3],
            Some("SV_GROUPID") => [Some(MAX_GROUPS); 3],
            _ => return input.value.clone(),
        };
        Value::from_components(input.width(), |axis| {
            let number = self.made_up(input.component(axis), Scalar::Uint);
            match (counts.get(axis).copied().flatten(), number.as_constant()) {
                (Some(count), Some(drawn)) if count >= 1.0 => ScalarValue::constant(drawn % count),
                (Some(1.0), _) => ScalarValue::constant(0.0),
                (Some(count), None) => {
                    number.within(Bounds::between(0.0, count - 1.0).stepped_if(true))
                }
                _ => ScalarValue::FOLDABLE,
            }
        })
    }
}
