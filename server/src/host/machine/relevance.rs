//! Which functions can have a part in a layout or a pipeline. Only those are run, with the small
//! helpers that they call.

use super::value::{Key, Operand, Value};
use super::{FunctionRef, MAIN, Machine, PRELUDE, Purpose, ScopeRef};
use crate::host::cpp::{Item, Outline};
use crate::host::vocabulary::{
    is_api_call, is_binding_call, is_layout_field, is_shader_name, is_supply_call,
};
use crate::source::{Symbol, TokenKind, word};

/// A function of up to this many tokens is followed whatever it does.
const SMALL_FUNCTION: usize = 150;
const LARGE_FUNCTION: usize = 800;
/// A call that takes this many steps and does nothing with layouts is not followed a second time.
const MAX_IDLE_STEPS: usize = 400;
/// After this many steps that record nothing, a run follows no function a second time, unless that
/// itself has to do with layouts.
const PATIENT_STEPS: usize = 20_000;
const MAX_DATA_DEPTH: usize = 6;
const MAX_CALL_CHAIN: usize = 12;

impl Machine<'_> {
    pub(super) fn is_worth_following(
        &mut self,
        function: FunctionRef,
        object: Option<&Operand>,
        arguments: &[Operand],
    ) -> bool {
        let length = self.function(function).body.as_ref().map_or(0, |it| it.len());
        if function.unit != PRELUDE && self.is_weary_of(function) {
            return false;
        }
        let has_work = |it: &Operand| self.holds_layout_data(&self.load(it), MAX_DATA_DEPTH);
        if self.caches.idlers.contains(&function) && !arguments.iter().any(has_work) {
            return false;
        } else if function.unit == PRELUDE
            || length <= SMALL_FUNCTION
            || self.is_in_main_file(function)
        {
            return true;
        }
        let is_given_work = object.into_iter().chain(arguments).any(has_work);
        // A large step of some other file's setup is run with that file.
        let (unit, head) =
            (self.units[function.unit].clone(), self.function(function).head.clone());
        let is_own_object =
            object.and_then(Operand::place).is_some_and(|it| it.cell == 0 && it.path.is_empty());
        let is_step = unit.code.has(head, const { Symbol::of("void") })
            && (length > LARGE_FUNCTION || is_own_object && arguments.is_empty())
            && !arguments.iter().any(|it| it.ty.is_sequence());
        (is_given_work || !is_step)
            && (self.is_relevant(function, 0)
                || length <= LARGE_FUNCTION && self.keeps_descriptions(self.owner(function), 2))
    }

    fn is_weary_of(&mut self, function: FunctionRef) -> bool {
        self.idle_steps() > PATIENT_STEPS
            && self.entered.contains(&function)
            && !self.has_layout_words(function)
    }

    /// The steps since the run last recorded anything of a layout.
    pub(super) fn idle_steps(&mut self) -> usize {
        if self.run.last_news.0 != self.reading.count() || self.purpose != Purpose::Layouts {
            self.run.last_news = (self.reading.count(), self.run.steps_left);
        }
        self.run.last_news.1.saturating_sub(self.run.steps_left)
    }

    /// Makes a call, and notes the function if it only idles.
    pub(super) fn watching(
        &mut self,
        function: FunctionRef,
        call: impl FnOnce(&mut Self) -> Operand,
    ) -> Operand {
        let work = |this: &Self| (this.run.layout_work, this.reading.count());
        let (before, steps) = (work(self), self.run.steps_left);
        let result = call(self);
        if steps - self.run.steps_left > MAX_IDLE_STEPS
            && work(self) == before
            && self.purpose == Purpose::Layouts
            && !self.holds_layout_data(&self.load(&result), MAX_DATA_DEPTH)
            && !self.has_layout_words(function)
        {
            self.caches.idlers.insert(function);
        }
        result
    }

    fn holds_layout_data(&self, value: &Value, depth: usize) -> bool {
        match value {
            _ if depth == 0 => false,
            Value::Object(object) => object.members.iter().any(|(key, member)| {
                matches!(key, Key::Field(name) if is_layout_field(*name))
                    || self.holds_layout_data(member, depth - 1)
            }),
            Value::Pointer(place) => self.holds_layout_data(&self.memory.read(place), depth - 1),
            Value::Text(name) => is_shader_name(&name.text),
            Value::Layout(_)
            | Value::Compiled(_)
            | Value::Choice(_)
            | Value::Lambda(_)
            | Value::Braces(_) => true,
            _ => false,
        }
    }

    /// Whether a class has the API's descriptions among its fields, as a wrapper does.
    fn keeps_descriptions(&mut self, class: ScopeRef, depth: usize) -> bool {
        let unit = self.units[class.unit].clone();
        unit.outline.scope(class.id).members.iter().any(|member| {
            let Item::Variable { name, declaration, .. } = member else { return false };
            let ty = self.variable(class, *name, declaration).declared.ty;
            let held = ty.class().or_else(|| ty.element().class());
            held.is_some_and(|it| {
                it.unit == PRELUDE || depth > 1 && self.keeps_descriptions(it, depth - 1)
            })
        })
    }

    fn is_in_main_file(&self, function: FunctionRef) -> bool {
        let unit = &self.units[MAIN];
        function.unit == MAIN
            && unit.code.file_at(self.function(function).parameters.start).path()
                == unit.file.path()
    }

    /// Whether the body uses the graphics API's words for layouts, or calls by name what does.
    fn is_relevant(&mut self, function: FunctionRef, depth: usize) -> bool {
        if let Some(known) = self.caches.relevance.get(&function) {
            return *known;
        }
        self.caches.relevance.insert(function, false);
        let unit = self.units[function.unit].clone();
        let (code, defined) = (&unit.code, &unit.outline.functions[function.index]);
        let tokens = defined.parameters.start..defined.body.clone().unwrap_or_default().end;
        let mut is_relevant = self.has_layout_words(function);
        let calls = tokens.filter(|at| {
            code.is_name(*at)
                && matches!(code.symbol(at + 1), word::OPEN_PAREN | word::LESS | word::GREATER)
        });
        for at in calls.filter(|_| depth < MAX_CALL_CHAIN) {
            if is_relevant {
                break;
            }
            is_relevant = unit.outline.functions_named(code.symbol(at)).iter().any(|index| {
                let callee = self.definition(FunctionRef { index: *index, ..function });
                callee.is_some_and(|callee| self.is_relevant(callee, depth + 1))
            });
        }
        self.caches.relevance.insert(function, is_relevant);
        is_relevant
    }

    fn has_layout_words(&self, function: FunctionRef) -> bool {
        let (code, defined) = (&self.units[function.unit].code, self.function(function));
        let mut tokens = defined.parameters.start..defined.body.clone().unwrap_or_default().end;
        tokens.any(|at| match code.kind(at) {
            TokenKind::String => is_shader_name(code.text(at).trim_matches('"')),
            TokenKind::Name if self.purpose == Purpose::Supplies => is_supply_call(&code.text(at)),
            TokenKind::Name => {
                is_api_call(code.symbol(at))
                    || self.units[PRELUDE].outline.is_layout_word(code.symbol(at))
            }
            _ => false,
        })
    }

    /// Whether all that a function does with layouts is to call, without arguments, functions that
    /// have been run. One that restores a lost device is such.
    pub(super) fn only_repeats(&mut self, start: FunctionRef) -> bool {
        let unit = self.units[start.unit].clone();
        let body = self.function(start).body.clone().unwrap_or_default();
        !self.has_layout_words(start)
            && unit.code.tokens(body).iter().all(|token| {
                let mut callees = unit.outline.functions_named(token.symbol).iter();
                !is_binding_call(token.symbol)
                    && callees.all(|index| {
                        let callee = self.definition(FunctionRef { index: *index, ..start });
                        callee.is_none_or(|it| {
                            self.entered.contains(&it) && self.function(it).parameters.is_empty()
                                || !self.is_relevant(it, 1)
                        })
                    })
            })
    }

    /// The relevant functions of the main file. Those that no other of them calls come first.
    pub(super) fn starting_points(&mut self) -> Vec<FunctionRef> {
        let unit = self.units[MAIN].clone();
        let body = |function: &FunctionRef| {
            unit.code
                .tokens(unit.outline.functions[function.index].body.clone().unwrap_or_default())
        };
        let all = (0..unit.outline.functions.len()).map(|index| FunctionRef { unit: MAIN, index });
        let mut starts =
            Vec::from_iter(all.filter(|it| !body(it).is_empty() && self.is_in_main_file(*it)));
        starts.retain(|it| {
            self.is_relevant(*it, 0) || body(it).iter().any(|token| is_binding_call(token.symbol))
        });
        let mut called = rustc_hash::FxHashSet::default();
        for start in &starts {
            let own_name = self.function(*start).name;
            called
                .extend(body(start).iter().map(|token| token.symbol).filter(|it| *it != own_name));
        }
        starts.sort_by_key(|it| called.contains(&self.function(*it).name));
        starts
    }
}

impl Outline {
    /// For the prelude: whether it is the name of a struct, an enumerator or a nested type there.
    fn is_layout_word(&self, name: Symbol) -> bool {
        let namespace = self.items(Self::GLOBAL, word::VK).iter().filter_map(|item| match item {
            Item::Scope(id) => Some(*id),
            _ => None,
        });
        let mut items = namespace.chain([Self::GLOBAL]).flat_map(|scope| self.items(scope, name));
        name != word::VK
            && items.any(|item| matches!(item, Item::Scope(_) | Item::Enumerator { .. }))
    }
}
