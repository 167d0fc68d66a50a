//! Which inputs of an entry point, and which intrinsics, differ between lanes.

use std::collections::BTreeMap;

use super::Walker;
use super::spread::{Degree, Key, Level, Spread};
use crate::options::Stage;
use crate::shader::entry::Candidate;
use crate::shader::names::InstanceId;
use crate::shader::types::Type;
use crate::source::{Symbol, Token, word};

/// The fewest lanes that a wave has on desktop hardware.
const NARROW_WAVE: f64 = 32.0;
/// A signature has at most 32 rows.
const MAX_INPUTS: usize = 256;
const NO_INTERPOLATION: Symbol = Symbol::of("nointerpolation");

const INTRINSICS: [(&str, Degree); 8] = [
    ("WaveGetLaneIndex", Degree::Surely),
    ("WavePrefixSum", Degree::Surely),
    ("WavePrefixCountBits", Degree::Surely),
    ("DispatchRaysIndex", Degree::Surely),
    ("PrimitiveIndex", Degree::Surely),
    ("InstanceID", Degree::Perhaps),
    ("InstanceIndex", Degree::Perhaps),
    ("GeometryIndex", Degree::Perhaps),
];

/// The first inputs of every walk, so that a level means the same in each.
pub(super) fn of_intrinsics() -> Vec<String> {
    INTRINSICS.iter().map(|(name, _)| format!("`{name}()`")).collect()
}

/// What all inputs of one entry point have in common.
#[derive(Clone, Copy)]
struct Signature {
    stage: Stage,
    group: [Option<f64>; 3],
}

impl Walker<'_, '_> {
    pub(super) fn arguments(
        &mut self,
        candidate: &Candidate,
        instance: InstanceId,
        group: [Option<f64>; 3],
    ) -> Vec<Spread> {
        let parts = self.names.declarations_of(candidate.function);
        let Some((function, base)) = parts.into_iter().find(|(it, _)| it.body.is_some()) else {
            return Vec::new();
        };
        let signature = Signature { stage: candidate.declaration.stage, group };
        let (parameters, mut room) = (self.names.instance(instance).parameters.clone(), MAX_INPUTS);
        let both = parameters.iter().zip(&function.parameters);
        let input = both.map(|(parameter, syntax)| {
            let declarator = syntax.declarator.as_ref().filter(|_| parameter.is_input)?;
            let semantic = declarator.annotations.iter().find(|it| it.tokens.len() == 1);
            let semantic = semantic.map(|it| base + it.tokens.start);
            Some(self.input(
                signature,
                parameter.ty,
                base + declarator.name_token,
                semantic,
                &mut room,
            ))
        });
        input.map(Option::unwrap_or_default).collect()
    }

    fn input(
        &mut self,
        signature: Signature,
        ty: Type,
        name: usize,
        semantic: Option<usize>,
        room: &mut usize,
    ) -> Spread {
        let (types, source) = (&self.names.types, self.names.source);
        let element = types.innermost(ty).0;
        *room = room.saturating_sub(1);
        let ends = |it: &&Token| {
            matches!(it.symbol, word::SEMICOLON | word::OPEN_BRACE | word::OPEN_PAREN | word::COMMA)
        };
        let mut qualifiers = source.tokens.before(name).take_while(|it| !ends(it));
        let is_flat = qualifiers.any(|it| it.symbol == NO_INTERPOLATION);
        let Some(numeric) = element.as_numeric() else {
            let mut listed = BTreeMap::new();
            for field in types.fields(element).to_vec() {
                if *room > 0 {
                    let semantic = semantic.or(field.semantic);
                    let part = self.input(signature, field.ty, field.name_token, semantic, room);
                    listed.insert(Key::Field(field.name), part);
                }
            }
            let record = Spread::of_parts(Vec::from_iter(listed), Level::default());
            return if is_flat { record.map(&Level::doubted) } else { record };
        };
        let Some(semantic) = semantic.map(|token| source.text_at(token)) else {
            return Spread::default();
        };
        let input = self.name_input(format!("`{}` ({semantic})", source.text_at(name)));
        let level = |degree, is_thread| Level { degree, input, is_thread, ..Level::default() };
        let [x, y, z] = signature.group;
        let degree = match semantic.to_ascii_uppercase().trim_end_matches(char::is_numeric) {
            "SV_DISPATCHTHREADID" | "SV_GROUPTHREADID" => {
                let axes = [(x, Some(1.0)), (y, x), (z, x.zip(y).map(|(x, y)| x * y))];
                let axes =
                    axes.map(|(size, before)| Spread::Even(level(along(size, before), true)));
                let count = numeric.shape.components();
                let listed = (0..).map(Key::Position).zip(axes.clone()).take(count).collect();
                return if count == 1 {
                    axes[0].clone()
                } else {
                    Spread::of_parts(listed, Level::default())
                };
            }
            "SV_GROUPINDEX" => {
                return Spread::Even(level(
                    along([x, y, z].into_iter().product(), Some(1.0)),
                    true,
                ));
            }
            "SV_GROUPID" | "SV_VIEWID" | "SV_STARTVERTEXLOCATION" | "SV_STARTINSTANCELOCATION" => {
                Degree::Uniform
            }
            "SV_POSITION"
            | "SV_VERTEXID"
            | "SV_PRIMITIVEID"
            | "SV_SAMPLEINDEX"
            | "SV_BARYCENTRICS"
            | "SV_DOMAINLOCATION"
            | "SV_OUTPUTCONTROLPOINTID" => Degree::Surely,
            // The pixel stage interpolates only floats, and a vertex's integer is often its instance's.
            other if other.starts_with("SV_") || is_flat || !numeric.scalar.is_float() => {
                Degree::Perhaps
            }
            _ if signature.stage.is_graphics() => Degree::Surely,
            _ => Degree::Perhaps,
        };
        Spread::Even(level(degree, false))
    }

    /// The level of an intrinsic that differs between lanes whatever it is given.
    pub(super) fn lane_intrinsic(name: Symbol) -> Option<Level> {
        let input = INTRINSICS.iter().position(|(text, _)| Symbol::of(text) == name)?;
        Some(Level { degree: INTRINSICS[input].1, input, ..Level::default() })
    }

    fn name_input(&mut self, name: String) -> usize {
        self.inputs.iter().position(|it| *it == name).unwrap_or_else(|| {
            self.inputs.push(name);
            self.inputs.len() - 1
        })
    }
}

/// How a thread's number varies along an axis of this size, with so many threads to each step.
fn along(size: Option<f64>, before: Option<f64>) -> Degree {
    match (size, before) {
        (Some(..=1.0), _) => Degree::Uniform,
        (Some(_), Some(..NARROW_WAVE)) => Degree::Surely,
        _ => Degree::Perhaps,
    }
}
