//! Works out how much each expression differs between lanes.

use super::Walker;
use super::spread::{Degree, Key, Level, Spread};
use crate::shader::flow::intrinsic_table::{Intrinsic, intrinsic};
use crate::source::{Symbol, word};
use crate::syntax::{BinaryOperator, Expression, Path, Swizzle, UnaryOperator, builtin_numeric};

const MARK: Symbol = Symbol::of("NonUniformResourceIndex");
const FIRST_LANE: Symbol = Symbol::of("WaveIsFirstLane");
const TRACE: Symbol = Symbol::of("TraceRayInline");
const SUBSCRIPT: Symbol = Symbol::of("operator[]");

fn joined(values: &[Spread]) -> Level {
    values.iter().map(Spread::whole).fold(Level::default(), Level::join)
}

fn position(index: &Expression) -> Option<Key> {
    if let Expression::Literal(it) = index { Some(Key::Position(it.value as u32)) } else { None }
}

fn components(swizzle: &Swizzle) -> impl Iterator<Item = Key> {
    swizzle.components().iter().map(|it| Key::Position((*it).into()))
}

/// A name such as `a` or `xy` is a swizzle, unless the value has a field of that name.
fn member(value: &Spread, name: Symbol, swizzle: Option<&Swizzle>) -> Spread {
    let Some(swizzle) = swizzle.filter(|_| value.listed(Key::Field(name)).is_none()) else {
        return value.part(Key::Field(name));
    };
    let mut parts = Vec::from_iter(components(swizzle).map(|key| value.part(key)));
    match value {
        Spread::Parts(_) if parts.len() > 1 => {
            Spread::of_parts((0..).map(Key::Position).zip(parts).collect(), Level::default())
        }
        _ => parts.pop().unwrap_or_default(),
    }
}

fn operate(operator: BinaryOperator, [left, right]: [&Spread; 2], code: &Expression) -> Spread {
    use BinaryOperator::*;
    let keeps_low_bits = matches!(code, Expression::Literal(it) if it.value as u32 % 2 == 1);
    let coarsens = matches!(operator, Divide | ShiftRight)
        || operator == BitAnd && !keeps_low_bits
        || operator.is_comparison();
    left.zip(right, &|a, b| {
        let level = a.join(b);
        let narrows_if = match operator {
            Equal | NotEqual if level.degree != Degree::Uniform => Some(operator == Equal),
            And | Or => {
                [a, b].iter().find_map(|it| it.narrows_if.filter(|it| *it == (operator == And)))
            }
            _ => None,
        };
        Level { narrows_if, ..if coarsens && level.is_thread { level.doubted() } else { level } }
    })
}

impl Walker<'_, '_> {
    pub(super) fn evaluate(&mut self, expression: &Expression) -> Spread {
        self.deeper(|this| this.value_of(expression))
    }

    fn evaluate_all(&mut self, expressions: &[Expression]) -> Vec<Spread> {
        expressions.iter().map(|it| self.evaluate(it)).collect()
    }

    fn value_of(&mut self, expression: &Expression) -> Spread {
        match expression {
            Expression::Literal(_) | Expression::Unknown => Spread::default(),
            Expression::Name(path) => self.variable(path),
            Expression::Unary(operator, operand) => {
                let flips = *operator == UnaryOperator::Not;
                let flipped =
                    |it: Level| Level { narrows_if: it.narrows_if.map(|it| it != flips), ..it };
                self.evaluate(operand).map(&flipped)
            }
            Expression::Cast(_, operand) | Expression::Postfix(_, operand) => {
                self.evaluate(operand)
            }
            Expression::Binary(operator, sides) => {
                let [left, right] = [0, 1].map(|side| self.evaluate(&sides[side]));
                operate(*operator, [&left, &right], &sides[1])
            }
            Expression::Assign(operator, sides) => {
                let (mut value, old) = (self.evaluate(&sides[1]), self.evaluate(&sides[0]));
                if let Some(operator) = operator {
                    value = operate(*operator, [&old, &value], &sides[1]);
                }
                let value = self.stamped(&value);
                self.write(&sides[0], value.clone());
                value
            }
            Expression::Conditional(parts) => {
                let mut value = Spread::default();
                let condition = self.branch(&parts[0], |this, holds| {
                    value =
                        this.evaluate(&parts[if holds { 1 } else { 2 }]).zip(&value, &Level::join);
                });
                value.map(&|it| it.join(condition.loaded()))
            }
            Expression::Comma(parts) => self.evaluate_all(&parts[..]).pop().unwrap_or_default(),
            Expression::List(items) => Spread::Mixed(joined(&self.evaluate_all(items))),
            Expression::Member(base, name, swizzle) => {
                member(&self.evaluate(base), *name, swizzle.as_ref())
            }
            Expression::Index(parts) => self.element(parts),
            Expression::Call(path, arguments) => {
                let (values, this) =
                    (self.evaluate_all(arguments), Expression::Name(Path::of(word::THIS)));
                let called = self.call(path.last.name, (&this, None), arguments, &values);
                called.unwrap_or_else(|| self.builtin(path, &values))
            }
            Expression::Method(object, name, arguments) => {
                let (receiver, mut values) = (self.evaluate(object), self.evaluate_all(arguments));
                self.call(name.name, (object, Some(&receiver)), arguments, &values).unwrap_or_else(
                    || {
                        values.push(receiver);
                        let loaded = Spread::Even(joined(&values).loaded());
                        if name.name == TRACE {
                            self.write(object, loaded.clone());
                        }
                        loaded
                    },
                )
            }
        }
    }

    fn element(&mut self, [array, index]: &[Expression; 2]) -> Spread {
        let (base, values) = (self.evaluate(array), [self.evaluate(index)]);
        let level = values[0].whole();
        if self.trail.picks_descriptor(self.function, index) {
            self.report(index, level);
        }
        let called =
            self.call(SUBSCRIPT, (array, Some(&base)), std::slice::from_ref(index), &values);
        called.unwrap_or_else(|| match position(index).and_then(|key| base.listed(key)) {
            Some(part) => part.clone(),
            None => Spread::Even(base.any_part().join(level.loaded())),
        })
    }

    /// `None` unless it calls a function of the unit.
    fn call(
        &mut self,
        name: Symbol,
        (object, receiver): (&Expression, Option<&Spread>),
        written: &[Expression],
        values: &[Spread],
    ) -> Option<Spread> {
        let Some(callee) = self.trail.callee(self.function, name, written)? else {
            return Some(Spread::default());
        };
        let is_method = callee.fields.is_some();
        let receiver = match receiver {
            _ if !is_method => Spread::default(),
            Some(receiver) => receiver.clone(),
            None => self.evaluate(object),
        };
        let (result, left) = self.invoke(callee, &receiver, values);
        let parameters = callee.parameters.iter().map(|(_, is_output)| *is_output);
        let is_written = Vec::from_iter([is_method].into_iter().chain(parameters));
        let targets = [(object, &receiver)].into_iter().chain(written.iter().zip(values));
        for (((target, before), after), _) in targets.zip(left).zip(is_written).filter(|it| it.1) {
            // A part that the callee has not written has no stamp, and keeps the caller's.
            self.writes += 1;
            let stamp =
                |old: Level, new: Level| if new.stamp == 0 { old.stamp } else { self.writes };
            let after = before.zip(&after, &|old, new| Level { stamp: stamp(old, new), ..new });
            self.write(target, after);
        }
        Some(result)
    }

    /// An intrinsic or a constructor. Any other name may be a macro that marks its argument.
    fn builtin(&mut self, path: &Path, values: &[Spread]) -> Spread {
        let name = path.last.name;
        let in_step = || values.iter().fold(Spread::default(), |all, it| all.zip(it, &Level::join));
        match (name, intrinsic(path), builtin_numeric(name)) {
            (MARK, ..) => in_step().map(&|it| Level { is_marked: true, ..it }),
            (FIRST_LANE, ..) => Spread::Even(Level { narrows_if: Some(true), ..Level::default() }),
            (_, Some(Intrinsic::Wave(_) | Intrinsic::Blend(_)), _) => {
                let is_shared = matches!(intrinsic(path), Some(Intrinsic::Wave(_)));
                let own =
                    || if is_shared { Spread::default() } else { Spread::Mixed(joined(values)) };
                Self::lane_intrinsic(name).map_or_else(own, Spread::Even)
            }
            (_, Some(Intrinsic::Reduce(_)), _) => {
                let narrows_if =
                    values.first().and_then(|it| it.part(Key::Position(0)).whole().narrows_if);
                Spread::Even(Level { narrows_if, ..joined(values) })
            }
            (_, Some(Intrinsic::Dot | Intrinsic::Length | Intrinsic::Distance), _)
            | (_, Some(Intrinsic::Multiply | Intrinsic::Cross | Intrinsic::Normalize), _) => {
                Spread::Even(joined(values))
            }
            (_, Some(_), _) => in_step(),
            (.., Some(_)) if values.len() == 1 => in_step(),
            (.., Some((_, shape))) if shape.components() == values.len() => {
                let listed = (0..).map(Key::Position).zip(values.iter().cloned());
                Spread::of_parts(listed.collect(), Level::default())
            }
            (.., Some(_)) => Spread::Mixed(joined(values)),
            (.., None) => Spread::default(),
        }
    }

    pub(super) fn stamped(&mut self, value: &Spread) -> Spread {
        self.writes += 1;
        self.steps += value.size() / 4;
        value.map(&|it| Level { stamp: self.writes, ..it })
    }

    fn local(&self, path: &Path) -> Option<usize> {
        let name = path.plain()?;
        self.state.locals.iter().rposition(|(known, _)| *known == name)
    }

    fn is_field(&self, path: &Path) -> bool {
        self.function.fields.iter().flatten().any(|it| Some(*it) == path.plain())
    }

    fn variable(&self, path: &Path) -> Spread {
        let name = path.last.name;
        match (self.local(path), self.state.locals.first()) {
            (Some(slot), _) => self.state.locals[slot].1.clone(),
            (None, Some((_, this))) if self.is_field(path) => this.part(Key::Field(name)),
            _ => self.statics.get(&name).cloned().unwrap_or_default(),
        }
    }

    /// What is written to shared memory or to a buffer is the same for all lanes that read it.
    pub(super) fn write(&mut self, target: &Expression, value: Spread) {
        self.steps += value.size() / 4;
        match target {
            Expression::Name(path) => {
                let name = path.last.name;
                if let Some(slot) = self.local(path) {
                    self.state.locals[slot].1 = value;
                } else if self.is_field(path) {
                    let this = self.state.locals.first_mut().map(|(_, this)| this);
                    this.into_iter()
                        .for_each(|it| *it = it.with_part(Key::Field(name), value.clone()));
                } else if self.trail.names_static(self.function, name) {
                    self.statics.insert(name, value);
                    self.static_writes += 1;
                }
            }
            Expression::Member(base, name, swizzle) => {
                let (old, field) = (self.evaluate(base), Key::Field(*name));
                let is_field = self.trail.names_field(self.function, *name);
                let new = match swizzle.filter(|_| !is_field) {
                    Some(swizzle) if swizzle.components().len() > 1 => {
                        let parts = components(&swizzle).zip((0..).map(Key::Position));
                        parts.fold(old, |all, (key, own)| all.with_part(key, value.part(own)))
                    }
                    Some(swizzle) => {
                        components(&swizzle).fold(old, |all, key| all.with_part(key, value.clone()))
                    }
                    None => old.with_part(field, value),
                };
                self.write(base, new);
            }
            Expression::Index(parts) => {
                let old = self.evaluate(&parts[0]);
                let new = match position(&parts[1]) {
                    Some(key) => old.with_part(key, value),
                    None => Spread::Even(old.whole().join(value.whole()).doubted()),
                };
                self.write(&parts[0], new);
            }
            _ => {}
        }
    }
}
