//! The parameters of the methods that read a resource, which DXC converts their arguments to.

use smallvec::{SmallVec, smallvec};

use super::methods::Method;
use crate::shader::resource_type::{Flavor, Kind, ResourceType};
use crate::source::Symbol;
use crate::syntax::Scalar;

/// A width and a type. `None` is for a sampler.
pub(super) type Parameter = Option<(usize, Scalar)>;

const PLAIN_GATHERS: [&str; 6] =
    ["Gather", "GatherRed", "GatherGreen", "GatherBlue", "GatherAlpha", "GatherRaw"];

/// All inputs of a load or a sample, and those of a gather before its offsets. Other methods get none.
pub(super) fn parameters(
    method: Method,
    name: Symbol,
    resource: ResourceType,
) -> SmallVec<[Parameter; 8]> {
    let kind = resource.kind;
    let (place, axes) = (kind.coordinates(), kind.axes());
    let (number, gradient) = (Some((1, Scalar::Float)), Some((axes, Scalar::Float)));
    let offset = Some((axes, Scalar::Int));
    let is = |names: &[&str]| names.iter().any(|it| name == Symbol::of(it));
    let numbers: &[Parameter] = match method {
        Method::Load(_) if kind == Kind::RawBuffer => return smallvec![Some((1, Scalar::Uint))],
        Method::Load(_) => {
            let is_read_only = kind.is_texture() && resource.flavor == Flavor::Plain;
            let has_level = is_read_only && !kind.is_multisampled();
            let mut all: SmallVec<_> =
                smallvec![Some((place + usize::from(has_level), Scalar::Int))];
            all.extend(kind.is_multisampled().then_some(Some((1, Scalar::Int))));
            all.extend(is_read_only.then_some(offset));
            return all;
        }
        Method::Compare if is(&["CalculateLevelOfDetail", "CalculateLevelOfDetailUnclamped"]) => {
            return smallvec![None, gradient];
        }
        Method::Sample if is(&["Sample"]) => &[],
        Method::Gather if is(&PLAIN_GATHERS) => &[],
        Method::Sample if is(&["SampleGrad"]) => &[gradient; 2],
        Method::Compare if is(&["SampleCmpGrad"]) => &[number, gradient, gradient],
        Method::Compare if is(&["SampleCmpLevel", "SampleCmpBias"]) => &[number; 2],
        Method::Sample | Method::Compare | Method::Gather => &[number],
        _ => return SmallVec::new(),
    };
    let mut all: SmallVec<_> = smallvec![None, Some((place, Scalar::Float))];
    all.extend_from_slice(numbers);
    if method != Method::Gather {
        let has_clamp = !is(&["SampleLevel", "SampleCmpLevel", "SampleCmpLevelZero"]);
        all.extend((!kind.is_cube()).then_some(offset));
        all.extend(has_clamp.then_some(number));
    }
    all
}

/// How many of a call's `count` arguments are read. The rest are written, as a status is.
pub(super) fn input_count(method: Method, kind: Kind, parameters: usize, count: usize) -> usize {
    match method {
        Method::Dimensions => {
            let sizes = kind.coordinates() - usize::from(kind.is_cube());
            usize::from(kind.is_texture() && count == sizes + 2)
        }
        Method::Atomic(inputs) => count.min(inputs),
        // A status follows one offset, or four.
        Method::Gather if !kind.is_cube() => {
            count.min(parameters + if count > parameters + 2 { 4 } else { 1 })
        }
        Method::Load(_) | Method::Sample | Method::Compare | Method::Gather => {
            count.min(parameters)
        }
        _ => count,
    }
}
