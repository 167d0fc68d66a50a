//! Applies intrinsic functions, mostly by taking them apart into operators as DXC does.

use super::bounds::{Bounds, Cover, Mixture};
use super::call::Arguments;
use super::draws::Purpose;
use super::expression::scalar_type;
use super::graph::{Edge, Origin};
use super::identity::Salt;
use super::intrinsic_table::Intrinsic;
use super::value::{Known, ScalarValue, Typed, Value};
use super::{Flow, concrete};
use crate::shader::fold;
use crate::shader::types::Type;
use crate::source::{Symbol, mix};
use crate::syntax::BinaryOperator::{
    self, Add, Divide, Greater, GreaterEqual, Less, Multiply, Subtract,
};
use crate::syntax::{Scalar, Shape};

fn constant(value: f64) -> Typed {
    Typed::whole(ScalarValue::constant(value), Type::scalar(Scalar::LiteralInt))
}

fn common_type(operands: &[&Typed]) -> Scalar {
    operands
        .iter()
        .map(|operand| scalar_type(operand))
        .reduce(fold::common)
        .unwrap_or(Scalar::Float)
}

fn as_float(ty: Scalar) -> Scalar {
    if ty.is_float() { ty } else { Scalar::Float }
}

impl Flow<'_, '_> {
    pub(super) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        name: Symbol,
        arguments: Arguments<'_>,
    ) -> Typed {
        let key = name.bits();
        match (intrinsic, arguments.values) {
            (Intrinsic::Map { fold, bounds, result }, [operand]) => {
                let keeps_integers = name == const { Symbol::of("abs") } || fold.is_none();
                let ty = result.unwrap_or(if keeps_integers {
                    scalar_type(operand)
                } else {
                    as_float(scalar_type(operand))
                });
                self.each_component([operand], ty, |this, [scalar]| {
                    this.mapped(scalar, fold, bounds, [scalar_type(operand), ty], key)
                })
            }
            (Intrinsic::Reinterpret(to), [operand]) => {
                self.each_component([operand], to, |this, [scalar]| {
                    this.reinterpreted(scalar, scalar_type(operand), to)
                })
            }
            (Intrinsic::Sign, [operand]) => {
                let [above, below] =
                    [Greater, Less].map(|side| self.operate(side, operand, &constant(0.0)));
                self.each_component([operand, &above, &below], Scalar::Int, |this, scalars| {
                    this.sign(scalars)
                })
            }
            (Intrinsic::Zip(fold), [a, b]) => self.zipped([a, b], fold, key),
            (Intrinsic::Zip(fold), [a, b, c]) => self.zipped([a, b, c], fold, key),
            (Intrinsic::Reflect, [incoming, normal]) => {
                let along = self.dot(incoming, normal);
                let twice = self.operate(Multiply, &along, &constant(2.0));
                let turn = self.operate(Multiply, &twice, normal);
                self.operate(Subtract, incoming, &turn)
            }
            (Intrinsic::Power, [base, exponent]) => self.power(base, exponent, key),
            (Intrinsic::Identity, [operand]) => operand.clone(),
            (Intrinsic::Operator(operator), [a, b]) => self.operate(operator, a, b),
            (Intrinsic::Reduce(operator), [operand]) => self.reduce(operator, operand),
            (Intrinsic::Minimum, [a, b]) => self.extreme(a, b, false),
            (Intrinsic::Maximum, [a, b]) => self.extreme(a, b, true),
            (Intrinsic::Clamp, [operand, low, high]) => self.clamp(operand, low, high),
            (Intrinsic::Saturate, [operand]) => self.clamp(operand, &constant(0.0), &constant(1.0)),
            (Intrinsic::Lerp, [a, b, amount]) => self.lerp(a, b, amount),
            (Intrinsic::MultiplyAdd, [a, b, c]) => {
                let product = self.operate(Multiply, a, b);
                self.operate(Add, &product, c)
            }
            (Intrinsic::Step, [edge, operand]) => {
                let reached = self.operate(GreaterEqual, operand, edge);
                self.each_component(
                    [&reached],
                    as_float(common_type(&[edge, operand])),
                    |this, [scalar]| this.convert_scalar(scalar, Scalar::Bool, Scalar::Float),
                )
            }
            (Intrinsic::Select, [condition, then, otherwise]) => {
                self.select(condition, then, otherwise)
            }
            (Intrinsic::Dot, [a, b]) => self.dot(a, b),
            (Intrinsic::Cross, [a, b]) => self.cross(a, b),
            (Intrinsic::Length, [operand]) => self.length(operand),
            (Intrinsic::Distance, [a, b]) => {
                let difference = self.operate(Subtract, a, b);
                self.length(&difference)
            }
            (Intrinsic::Normalize, [operand]) => {
                let length = self.length(operand);
                self.operate(Divide, operand, &length)
            }
            (Intrinsic::Multiply, [a, b]) => self.multiply(a, b),
            (Intrinsic::Transpose, [matrix]) => transposed(matrix),
            (Intrinsic::Split | Intrinsic::Reinterpret(_), [operand, ..]) => {
                self.split(operand, key, arguments)
            }
            (Intrinsic::Atomic(inputs), [_, ..]) => self.atomic(inputs, arguments),
            (Intrinsic::Blend(result), _) => self.blend(result, key, arguments.values),
            (Intrinsic::Wave(result), values) => {
                let (edge, identity) = self.combine(ScalarValue::varying(Edge::NONE, key), values);
                if self.names.options.toolchain.keeps_wave_calls() {
                    self.possible_effect(edge);
                }
                let mut result = self.blend(result, key, values);
                if self.is_experiment() {
                    let mut part = |index: usize| {
                        let own = Vec::from_iter(
                            values.iter().map(|it| it.component(index.min(it.width() - 1))),
                        );
                        let identity = own
                            .iter()
                            .fold(mix(key, index as u64), |all, it| mix(all, it.identity));
                        let is_known = own.iter().all(|it| it.as_constant().is_some());
                        let input = self.graph.unknown(Origin::Load, Edge::NONE, identity);
                        if is_known { input } else { ScalarValue::FOLDABLE }
                    };
                    return Typed {
                        value: Value::from_components(result.width(), &mut part),
                        ..result
                    };
                }
                if result.value.first().known != Known::Foldable
                    && values.iter().all(|value| matches!(value.value, Value::Whole(_)))
                {
                    return result;
                }
                // Each component travels on its own, so only some may be needed.
                result.value =
                    Value::Whole(self.graph.unknown(Origin::Load, edge.weak(), identity));
                result
            }
            (Intrinsic::Effect { writes_last }, values) => {
                let (edge, identity) = self.combine(ScalarValue::varying(Edge::NONE, key), values);
                let call = self.graph.unknown(Origin::Load, edge, identity);
                self.effect(call.edge);
                self.record(key, values);
                let identity = mix(identity, self.moment());
                let result = self.graph.unknown(Origin::Load, Edge::NONE, identity);
                if let Some((target, payload)) =
                    arguments.written.last().zip(values.last()).filter(|_| writes_last)
                {
                    self.assign_to(target, &Typed::whole(result, payload.ty));
                }
                Typed::whole(result, Type::scalar(Scalar::Bool))
            }
            (Intrinsic::Barrier, _) => {
                self.share_memory();
                self.intrinsic(Intrinsic::Effect { writes_last: false }, name, arguments)
            }
            (Intrinsic::Terminate, _) => {
                // The payload still leaves the shader, but an experiment ends here.
                self.note_gap();
                self.discard();
                self.leave_function(None);
                Typed::UNKNOWN
            }
            _ => self.unknown_call(Edge::NONE, arguments),
        }
    }

    /// The result of a call that DXC keeps, with all its operands, unless they are all constant.
    fn called(&mut self, operands: &[ScalarValue], key: u64, on_integers: bool) -> ScalarValue {
        let edge = operands.iter().fold(Edge::NONE, |all, operand| {
            let edge = self.graph.edge_of(*operand);
            self.graph.union(all, edge)
        });
        let mut varying = operands
            .iter()
            .filter(|one| one.known.is_varying())
            .filter_map(|one| one.known.bounds());
        let is_defined = operands.iter().all(|operand| operand.known != Known::Undefined);
        if !is_defined || !operands.is_empty() && varying.clone().next().is_none() {
            return ScalarValue::foldable(edge);
        }
        let identity = operands.iter().fold(key, |hash, operand| mix(hash, operand.identity));
        // A branch can make such operands constant, so their terms must stay in sight.
        if !operands.is_empty()
            && varying.all(|one| on_integers || one.is_integral || one.is_narrow())
        {
            return ScalarValue::varying(self.graph.lossy(edge), identity)
                .within(Bounds::ANY.stepped_if(true));
        }
        self.graph.unknown(Origin::Function, edge, identity)
    }

    /// A function of one number, from the first type to the second, whose results have `bounds`.
    fn mapped(
        &mut self,
        scalar: ScalarValue,
        fold: Option<fn(f64) -> f64>,
        bounds: Bounds,
        [from, to]: [Scalar; 2],
        key: u64,
    ) -> ScalarValue {
        if let Some(value) = scalar.as_constant() {
            if let Some(run) = &mut self.run {
                if key == const { Symbol::of("f16tof32").bits() } {
                    run.drawer.learn(scalar, Purpose::Halves);
                }
                return concrete::map(key, fold, value, to).made_from([scalar]);
            }
            return ScalarValue::folded(fold.and_then(|fold| fold::convert(fold(value), to)));
        }
        let result = self.called(&[scalar], key, !from.is_float());
        // As bounds of integers, those from 0 to infinity would wrap round to all values.
        let is_positive =
            !to.is_float() && !to.is_unsigned() && bounds.low == 0.0 && bounds.high.is_infinite();
        let bounds = if is_positive { Bounds::between(0.0, i32::MAX.into()) } else { bounds };
        match result.known {
            Known::Varying(any) => {
                result.within(bounds.stepped_if(any.is_stepped || bounds.is_stepped))
            }
            _ => result,
        }
    }

    /// `asuint` and its kin. They undo each other, so the result has its operand's terms.
    fn reinterpreted(&mut self, scalar: ScalarValue, from: Scalar, to: Scalar) -> ScalarValue {
        match scalar.known {
            _ if from.is_float() == to.is_float() => self.convert_scalar(scalar, from, to),
            Known::Constant(value) if self.run.is_some() => self.same_bits(value, from, to),
            Known::Constant(value) => ScalarValue::folded((value == 0.0).then_some(0.0)),
            Known::Varying(bounds) => {
                let is_any = !bounds.is_narrow() && (from.is_float() || bounds.is_wide());
                let range = if is_any {
                    Bounds::ANY.stepped_if(bounds.is_stepped)
                } else {
                    Bounds::UNKNOWN
                };
                let identity = scalar.identity ^ Salt::Bits.mix(0) >> 4;
                ScalarValue { edge: scalar.edge.negated(), identity, ..scalar }
                    .within(range.mixed(bounds.mixture))
            }
            _ => ScalarValue::foldable(scalar.edge),
        }
    }

    /// DXC makes `sign` of the two comparisons with 0, so it varies only if one of those does.
    fn sign(&mut self, [operand, above, below]: [ScalarValue; 3]) -> ScalarValue {
        match (above.known, below.known) {
            (Known::Constant(above), Known::Constant(below)) => {
                ScalarValue::constant(above - below)
            }
            (Known::Varying(_), Known::Varying(_)) => {
                let identity = Salt::Sign.mix(operand.identity);
                ScalarValue::varying(above.edge, identity).within(Bounds::ends(-1.0, 1.0))
            }
            (Known::Varying(_), _) => above,
            _ => ScalarValue::foldable(operand.edge),
        }
    }

    fn zipped<const N: usize>(
        &mut self,
        operands: [&Typed; N],
        fold: Option<fn(&[f64]) -> f64>,
        key: u64,
    ) -> Typed {
        let ty = as_float(common_type(&operands));
        self.each_component(operands, ty, |this, scalars| {
            match fold
                .zip(scalars.iter().map(|scalar| scalar.as_constant()).collect::<Option<Vec<_>>>())
            {
                Some((fold, constants)) => ScalarValue::folded(fold::convert(fold(&constants), ty)),
                None if N == 2 && fold.is_some() && scalars[0].as_constant() == Some(0.0) => {
                    ScalarValue::foldable(this.called(&scalars, key, false).edge)
                }
                None => this.called(&scalars, key, false),
            }
        })
    }

    fn power(&mut self, base: &Typed, exponent: &Typed, key: u64) -> Typed {
        let ty = as_float(common_type(&[base, exponent]));
        self.each_component([base, exponent], ty, |this, [base, exponent]| {
            match (base.known, exponent.known) {
                (Known::Constant(base), Known::Constant(exponent)) => {
                    let base = if this.is_experiment() { base.abs() } else { base };
                    ScalarValue::folded(fold::convert(base.powf(exponent), ty))
                }
                (Known::Constant(0.0 | 1.0) | Known::Foldable, _)
                | (_, Known::Constant(0.0) | Known::Foldable) => {
                    ScalarValue::foldable(this.graph.union(base.edge, exponent.edge))
                }
                _ => this.called(&[base, exponent], key, false),
            }
        })
    }

    fn blend(&mut self, result: Option<(Scalar, Shape)>, key: u64, values: &[Typed]) -> Typed {
        let mut scalars = Vec::new();
        for value in values {
            value.value.for_each(&mut |scalar| scalars.push(scalar));
        }
        let first = values.first().map_or(Type::Unknown, |first| first.ty);
        let mut mixed = self.called(&scalars, key, false);
        // Where the result has another shape than the arguments, each part of it may need only some.
        let is_even = result.is_none()
            && values.iter().all(|value| value.width() == 1 || value.width() == values[0].width());
        if !is_even && scalars.len() > 1 && mixed.known.is_varying() {
            mixed = self.graph.unknown(Origin::Function, mixed.edge.weak(), mixed.identity);
        }
        Typed::whole(mixed, result.map_or(first, |(scalar, shape)| Type::numeric(scalar, shape)))
    }

    fn extreme(&mut self, a: &Typed, b: &Typed, greatest: bool) -> Typed {
        let (ty, pick) = (common_type(&[a, b]), if greatest { f64::max } else { f64::min });
        self.each_component([a, b], ty, |this, [a, b]| {
            if let (Some(a), Some(b)) = (a.as_constant(), b.as_constant()) {
                // An experiment keeps the bits that a float would lose, so that sums still cancel.
                let ty = if this.is_experiment() && ty.is_float() { Scalar::Double } else { ty };
                return ScalarValue::folded(
                    fold::convert(a, ty)
                        .zip(fold::convert(b, ty))
                        .map(|(a, b)| if greatest { a.max(b) } else { a.min(b) }),
                );
            }
            let result = this.called(&[a, b], u64::from(greatest), !ty.is_float());
            let Known::Varying(any) = result.known else { return result };
            let [first, second] = [a, b].map(|operand| {
                let bounds = operand.known.bounds().filter(|bounds| bounds.cover != Cover::Unknown);
                bounds.unwrap_or(Bounds::ANY).as_type(ty)
            });
            let bounds =
                Bounds::between(pick(first.low, second.low), pick(first.high, second.high));
            let is_known = ty.is_float() || a.known.bounds().and(b.known.bounds()).is_some();
            if bounds.low < bounds.high && is_known {
                let mixture =
                    if any.is_stepped { first.mixture.max(second.mixture) } else { Mixture::Even };
                result.within(bounds.stepped_if(any.is_stepped).mixed(mixture))
            } else {
                ScalarValue::foldable(result.edge)
            }
        })
    }

    fn clamp(&mut self, operand: &Typed, low: &Typed, high: &Typed) -> Typed {
        // FXC sees that `clamp(x, low, x)` is `x`.
        let is_idle = operand.value.first().identity == high.value.first().identity;
        let low = Typed {
            value: low.value.map(&mut |it| if is_idle { it.weak() } else { it }),
            ty: low.ty,
        };
        let raised = self.extreme(operand, &low, true);
        self.extreme(&raised, high, false)
    }

    fn lerp(&mut self, a: &Typed, b: &Typed, amount: &Typed) -> Typed {
        let (ty, types) = (as_float(common_type(&[a, b, amount])), [a, b, amount].map(scalar_type));
        self.each_component([a, b, amount], ty, |this, [a, b, amount]| {
            let [a, b, amount] = [0, 1, 2].map(|at| match [a, b, amount][at] {
                scalar if scalar.known.is_varying() => this.convert_scalar(scalar, types[at], ty),
                scalar => scalar,
            });
            let varies_freely = amount.known.bounds().is_some_and(|bounds| !bounds.is_stepped);
            if varies_freely || a.as_constant().is_some() {
                let difference = this.binary(Subtract, b, a, ty);
                let step = this.binary(Multiply, difference, amount, ty);
                return this.binary(Add, a, step, ty);
            }
            // At 1 the first operand cancels out, which this form of the same sum shows.
            let rest = this.binary(Subtract, ScalarValue::constant(1.0), amount, ty);
            let (first, second) =
                (this.binary(Multiply, a, rest, ty), this.binary(Multiply, b, amount, ty));
            let sum = this.binary(Add, first, second, ty);
            match rest.as_constant() {
                Some(0.0) if a.edge != Edge::NONE && sum.known.is_varying() => {
                    ScalarValue { edge: this.graph.union(sum.edge, a.edge.weak()), ..sum }
                }
                Some(0.0) if a.edge != Edge::NONE => {
                    ScalarValue::foldable(this.graph.union(sum.edge, a.edge))
                }
                _ => sum,
            }
        })
    }

    fn reduce(&mut self, operator: BinaryOperator, operand: &Typed) -> Typed {
        let from = scalar_type(operand);
        let ty = if operator.is_logical() { Scalar::Bool } else { from };
        let result = match (&operand.value, operand.ty) {
            (Value::Whole(scalar), _)
                if self.graph.is_rough && scalar.known.is_varying() && operand.width() > 1 =>
            {
                let whole = self.convert_scalar(*scalar, from, ty);
                let identity = Salt::Reduction.mix(mix(whole.identity, operator as u64));
                match whole.known {
                    Known::Varying(_) => {
                        ScalarValue::varying(whole.edge, identity).within(Bounds::TRUTH)
                    }
                    _ => whole,
                }
            }
            (value @ (Value::Parts(_) | Value::Every(_)), Type::Unknown) => {
                self.forget_value(value)
            }
            _ => (1..operand.width()).fold(
                self.convert_scalar(operand.component(0), from, ty),
                |all, index| {
                    let next = self.convert_scalar(operand.component(index), from, ty);
                    self.binary(operator, all, next, ty)
                },
            ),
        };
        Typed::whole(result, Type::scalar(ty))
    }

    fn dot(&mut self, a: &Typed, b: &Typed) -> Typed {
        let (ty, is_whole) = (common_type(&[a, b]), self.stays_whole(a) && self.stays_whole(b));
        let width = [a, b].map(Typed::width).into_iter().filter(|width| *width > 1).min();
        let is_known = a.ty != Type::Unknown && b.ty != Type::Unknown;
        let Some(width) = width.filter(|_| is_known && !self.is_experiment()) else {
            let product = self.operate(Multiply, a, b);
            return self.reduce(Add, &product);
        };
        let pairs = (0..width).map(|index| [a, b].map(|one| one.component(index)));
        let mut operands = Vec::new();
        for pair in pairs.clone().take(if is_whole { 1 } else { width }) {
            let pair = if is_whole { [a, b].map(|one| one.value.first()) } else { pair };
            // DXC keeps the operation whole, so a factor of 0 may or may not drop the other.
            let may_vanish = pair
                .iter()
                .any(|one| one.known.bounds().is_none() || one.as_constant() == Some(0.0));
            operands.extend(
                pair.map(|one| if may_vanish { ScalarValue::foldable(one.edge) } else { one }),
            );
        }
        let constant =
            pairs.map(|[a, b]| Some(a.as_constant()? * b.as_constant()?)).sum::<Option<f64>>();
        let result = match constant {
            Some(sum) => ScalarValue::folded(fold::convert(sum, ty)),
            None => self.called(&operands, Salt::Dot.mix(width as u64), !ty.is_float()),
        };
        Typed::whole(result, Type::scalar(ty))
    }

    fn length(&mut self, operand: &Typed) -> Typed {
        let square = self.dot(operand, operand);
        let ty = as_float(scalar_type(&square));
        let bounds = Bounds::between(0.0, f64::INFINITY);
        let root = self.mapped(
            square.value.first(),
            Some(f64::sqrt),
            bounds,
            [ty; 2],
            Salt::Length.mix(0),
        );
        Typed::whole(root, Type::scalar(ty))
    }

    fn cross(&mut self, a: &Typed, b: &Typed) -> Typed {
        let rotated = |vector: &Typed, by: usize| Typed {
            value: Value::from_components(3, |index| {
                vector.value.component(
                    (index + by) % 3,
                    vector.ty.as_numeric().map_or(3, |_| vector.width()),
                )
            }),
            ty: Type::numeric(scalar_type(vector), Shape::Vector(3)),
        };
        let edges = [a, b].map(|vector| self.gather(&vector.value));
        let varies = |vector: &Typed| {
            (0..3).all(|index| {
                vector.component(index).known.bounds().is_some_and(|bounds| !bounds.is_stepped)
            })
        };
        // The products cancel only for parallel vectors, which have the same terms.
        if varies(a)
            && varies(b)
            && [[0, 1], [1, 0]].iter().all(|[one, other]| {
                self.graph.has_private_term(edges[*one], [edges[*other], Edge::NONE])
            })
        {
            let [a1, a2, b1, b2] =
                [(a, 1), (a, 2), (b, 1), (b, 2)].map(|(vector, by)| rotated(vector, by));
            let ty = as_float(common_type(&[a, b]));
            return self.each_component([&a1, &b2, &a2, &b1], ty, |this, scalars| {
                this.called(&scalars, Salt::Cross.mix(0), false)
            });
        }
        let (first, second) = (
            self.operate(Multiply, &rotated(a, 1), &rotated(b, 2)),
            self.operate(Multiply, &rotated(a, 2), &rotated(b, 1)),
        );
        self.operate(Subtract, &first, &second)
    }

    /// `mul`: a vector is a row on the left and a column on the right.
    fn multiply(&mut self, a: &Typed, b: &Typed) -> Typed {
        let shapes = [a, b].map(|operand| operand.ty.as_numeric().map(|numeric| numeric.shape));
        let (rows, inner, columns, shape) = match shapes {
            [Some(Shape::Vector(_)), Some(Shape::Vector(_))] => return self.dot(a, b),
            [Some(Shape::Vector(length)), Some(Shape::Matrix { rows, columns })] => {
                (1, length.min(rows), columns, Shape::Vector(columns))
            }
            [Some(Shape::Matrix { rows, columns }), Some(Shape::Vector(length))] => {
                (rows, length.min(columns), 1, Shape::Vector(rows))
            }
            [
                Some(Shape::Matrix { rows, columns: left }),
                Some(Shape::Matrix { rows: right, columns }),
            ] => (rows, left.min(right), columns, Shape::Matrix { rows, columns }),
            _ => return self.operate(Multiply, a, b),
        };
        let (scalar, [rows, inner, columns]) =
            (common_type(&[a, b]), [rows, inner, columns].map(usize::from));
        let are_whole = [a, b].map(|operand| self.stays_whole(operand));
        let line = |operand: &Typed, is_whole: bool, start: usize, stride: usize| Typed {
            value: match &operand.value {
                Value::Whole(whole) if is_whole && operand.width() > inner => {
                    Value::Whole(ScalarValue {
                        identity: mix(whole.identity, start as u64),
                        ..*whole
                    })
                }
                Value::Whole(_) if is_whole => operand.value.clone(),
                _ => {
                    Value::from_components(inner, |index| operand.component(start + index * stride))
                }
            },
            ty: Type::numeric(scalar, Shape::Vector(inner as u8)),
        };
        // Where the operand that tells the results apart is all alike, so are they.
        let count = if (rows == 1 || are_whole[0]) && (columns == 1 || are_whole[1]) {
            1
        } else {
            rows * columns
        };
        let value = Value::from_components(count, |index| {
            self.dot(
                &line(a, are_whole[0], index / columns * (a.width() / rows), 1),
                &line(b, are_whole[1], index % columns, columns),
            )
            .value
            .first()
        });
        Typed { value, ty: Type::numeric(scalar, shape) }
    }

    fn split(&mut self, operand: &Typed, key: u64, arguments: Arguments<'_>) -> Typed {
        let ty = as_float(scalar_type(operand));
        let folds: [fn(f64) -> f64; 2] = [f64::sin, f64::cos];
        let fold = |index: usize| {
            folds
                .get(index.checked_sub(1)?)
                .copied()
                .filter(|_| key == const { Symbol::of("sincos").bits() })
        };
        let part = |this: &mut Self, index: usize| {
            this.each_component([operand], ty, |this, [scalar]| {
                this.mapped(scalar, fold(index), Bounds::ANY, [ty; 2], mix(key, index as u64))
            })
        };
        for (index, target) in arguments.written.iter().enumerate().skip(1) {
            let value = part(self, index);
            self.assign_to(target, &value);
        }
        part(self, 0)
    }

    fn atomic(&mut self, inputs: usize, arguments: Arguments<'_>) -> Typed {
        let operands = &arguments.values[..inputs.min(arguments.values.len())];
        let moment = ScalarValue::varying(Edge::NONE, self.moment());
        let (edge, identity) = self.combine(moment, operands);
        let result = self.graph.unknown(Origin::Load, edge, identity);
        let result = ScalarValue { edge: self.unless_unknown(result.edge, operands), ..result };
        let result = Typed::whole(result, arguments.values[0].ty);
        let Some(target) = arguments.written.first() else { return Typed::UNKNOWN };
        let place = self.place(target);
        self.write(&place, &result);
        if !Self::is_memory(&place) {
            self.possible_effect(edge);
        }
        if let Some(original) = arguments.written.get(inputs) {
            self.assign_to(original, &result);
        }
        Typed::UNKNOWN
    }
}

fn transposed(matrix: &Typed) -> Typed {
    let Some(Shape::Matrix { rows, columns }) = matrix.ty.as_numeric().map(|numeric| numeric.shape)
    else {
        return matrix.clone();
    };
    let value = match &matrix.value {
        Value::Whole(scalar) if !scalar.known.is_varying() => matrix.value.clone(),
        _ => Value::from_components(matrix.width(), |index| {
            matrix.component(
                index % usize::from(rows) * usize::from(columns) + index / usize::from(rows),
            )
        }),
    };
    Typed {
        value,
        ty: Type::numeric(scalar_type(matrix), Shape::Matrix { rows: columns, columns: rows }),
    }
}
