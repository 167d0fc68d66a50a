//! Follows calls into the project's own functions, and forgets what the others may change.

use std::rc::Rc;

use super::names::Found;
use super::overload::Prototype;
use super::types::{Declared, Type};
use super::value::{Held, Operand, Place, Value};
use super::{Closure, Frame, FunctionRef, Local, Machine, PRELUDE};
use crate::host::cpp::{Expression, ExpressionKind, Parameter};
use crate::source::{Tokens, word};

const MAX_CALL_DEPTH: usize = 32;

impl Machine<'_> {
    pub(super) fn call(
        &mut self,
        callee: &Expression,
        arguments: &[Expression],
        at: &Tokens,
    ) -> Operand {
        let unit = self.unit();
        let code = &unit.code;
        let (object, name) = match &callee.kind {
            ExpressionKind::Member { object, is_arrow, name } => {
                (Some((self.evaluate(object), *is_arrow)), name)
            }
            ExpressionKind::Atom if code.symbol(callee.tokens.start) != word::OPEN_BRACKET => {
                (None, &callee.tokens)
            }
            _ => {
                let callee = self.evaluate(callee);
                let arguments = Vec::from_iter(arguments.iter().map(|it| self.evaluate(it)));
                return self.call_value("", &callee, &arguments, at);
            }
        };
        let mut arguments = Vec::from_iter(arguments.iter().map(|it| self.evaluate(it)));
        let Some(last) = code.path(name.clone()).0.pop() else { return self.unknown(at) };
        let text = code.text(last.name);
        let type_arguments = code.split(last.arguments.clone());
        self.run.type_arguments =
            type_arguments.iter().map(|it| self.read_type(it.clone()).ty).collect();
        let method = object.is_some().then_some(&callee.tokens);
        if let Some(result) = (self.call_supply(&text, method, &arguments, at))
            .or_else(|| self.call_direct3d(&text, method, &arguments, at))
        {
            return result;
        }
        let first_frame = self.frame_count;
        let result = match &object {
            Some((object, is_arrow)) => self.call_method(object, *is_arrow, name, &arguments, at),
            None => match self.find(name) {
                Found::Variable(callee) => self.call_value(&text, &callee, &arguments, at),
                Found::Functions(functions) => {
                    let functions = self.overriders(functions, name);
                    self.call_overloads(&functions, self.frame().this.clone(), &arguments, at)
                }
                Found::Type(ty) => self.make(ty, &arguments, at),
                Found::Nothing if text.ends_with("_cast") && arguments.len() == 1 => {
                    return self.cast(last.arguments, arguments[0].clone());
                }
                Found::Nothing => match self.library_type(code, &last) {
                    Some(ty) => self.make(ty, &arguments, at),
                    None => self
                        .call_library(&text, &arguments, at)
                        .unwrap_or_else(|| self.call_foreign(&text, None, &arguments, at)),
                },
            },
        };
        arguments.extend(object.map(|(object, _)| Operand { is_const: true, ..object }));
        self.carry_shader(result, &arguments, first_frame, at)
    }

    pub(super) fn make(&mut self, ty: Type, arguments: &[Operand], at: &Tokens) -> Operand {
        let object = self.temporary(ty, at);
        self.construct(&object, arguments, at);
        object
    }

    /// A virtual method that is called by its bare name is that of the object's own class.
    fn overriders(&mut self, functions: Vec<FunctionRef>, name: &Tokens) -> Vec<FunctionRef> {
        let class = self.frame().this.as_ref().and_then(|this| this.ty.class());
        let is_virtual = functions.iter().any(|it| self.function(*it).is_virtual);
        let Some(class) = class.filter(|_| is_virtual && name.len() == 1) else { return functions };
        let items = self.members(class, self.function(functions[0]).name);
        match self.meaning(&items, None, name) {
            Found::Functions(overriders) => overriders,
            _ => functions,
        }
    }

    fn call_method(
        &mut self,
        object: &Operand,
        is_arrow: bool,
        name: &Tokens,
        arguments: &[Operand],
        at: &Tokens,
    ) -> Operand {
        let unit = self.unit();
        let (text, symbol) = (unit.code.text(name.start), unit.code.symbol(name.start));
        let type_arguments = self.run.type_arguments.clone();
        let object = &if is_arrow { self.follow_arrow(object, at) } else { object.clone() };
        let items = object.ty.class().map(|class| self.members(class, symbol)).unwrap_or_default();
        match self.meaning(&items, Some(object.clone()), at) {
            Found::Functions(functions) => {
                let is_exact = |place: &Place| self.memory.cells[place.cell].ty.class().is_some();
                let is_virtual = functions.iter().any(|it| self.function(*it).is_virtual);
                if is_virtual && is_arrow && !object.place().is_some_and(is_exact) {
                    let chosen = self.choose_overload(&functions, arguments);
                    return self.skip_call(chosen, Some(object), arguments, at);
                }
                self.run.type_arguments = type_arguments;
                self.call_overloads(&functions, Some(object.clone()), arguments, at)
            }
            Found::Variable(callee) => self.call_value(&text, &callee, arguments, at),
            _ => self
                .call_library_method(object, &text, arguments, at)
                .unwrap_or_else(|| self.call_foreign(&text, Some(object), arguments, at)),
        }
    }

    fn call_value(
        &mut self,
        name: &str,
        callee: &Operand,
        arguments: &[Operand],
        at: &Tokens,
    ) -> Operand {
        match self.load(callee) {
            Value::Lambda(closure) => self.call_lambda(&closure, arguments, at),
            _ => self
                .operator(callee, word::OPEN_PAREN, arguments, at)
                .unwrap_or_else(|| self.call_foreign(name, None, arguments, at)),
        }
    }

    pub(super) fn call_overloads(
        &mut self,
        functions: &[FunctionRef],
        object: Option<Operand>,
        arguments: &[Operand],
        at: &Tokens,
    ) -> Operand {
        let type_arguments = std::mem::take(&mut self.run.type_arguments);
        match self.choose_overload(functions, arguments) {
            Some(chosen) => {
                self.run.type_arguments = type_arguments;
                self.invoke(chosen, object, arguments, at)
            }
            None => {
                let object = object.filter(|_| {
                    functions
                        .iter()
                        .any(|it| self.takes_object(*it) && !self.function(*it).is_const)
                });
                object.iter().for_each(|object| self.forget(object, at));
                for function in functions {
                    let prototype = self.prototype(*function);
                    self.forget_arguments(Some(&prototype), arguments, at);
                }
                self.skip_call(None, None, &[], at)
            }
        }
    }

    fn takes_object(&self, function: FunctionRef) -> bool {
        let head = self.function(function).head.clone();
        self.scope(self.owner(function)).kind != crate::host::cpp::ScopeKind::Namespace
            && !self.units[function.unit].code.has(head, word::STATIC)
    }

    pub(super) fn invoke(
        &mut self,
        declared: FunctionRef,
        object: Option<Operand>,
        arguments: &[Operand],
        at: &Tokens,
    ) -> Operand {
        let type_arguments = std::mem::take(&mut self.run.type_arguments);
        let mut object = object.filter(|_| self.takes_object(declared));
        if let Some(Operand { held: held @ Held::Value(_), .. }) = &mut object
            && let Held::Value(value) = held.clone()
        {
            *held = Held::Place(self.memory.allocate(value, Type::Unknown));
        }
        let prototype = self.prototype(declared);
        let is_running =
            |it: &FunctionRef| self.frames.iter().any(|frame| frame.function == Some(*it));
        let may_enter =
            !prototype.is_variadic && self.frames.len() < MAX_CALL_DEPTH && !is_running(&declared);
        let defined = may_enter.then(|| self.definition(declared)).flatten();
        let is_running =
            |it: &FunctionRef| self.frames.iter().any(|frame| frame.function == Some(*it));
        let Some(defined) = defined
            .filter(|it| !is_running(it))
            .filter(|it| self.is_worth_following(*it, object.as_ref(), arguments))
        else {
            return self.skip_call(Some(declared), object.as_ref(), arguments, at);
        };
        let mut arguments = arguments.to_vec();
        for (parameter, _) in prototype.parameters.iter().skip(arguments.len()) {
            let mut frame = self.new_frame(self.owner(declared), at);
            frame.is_transparent = true;
            let default = parameter.default.clone().unwrap_or_default();
            arguments.push(self.in_frame(frame, |this| this.evaluate_tokens(&default)));
        }
        self.watching(defined, |this| this.enter(defined, object, &arguments, &type_arguments, at))
    }

    /// Runs a function's body. Parameters without an argument are unknown.
    pub(super) fn enter(
        &mut self,
        defined: FunctionRef,
        this: Option<Operand>,
        arguments: &[Operand],
        types: &[Type],
        at: &Tokens,
    ) -> Operand {
        let (unit, owner, prototype) =
            (self.units[defined.unit].clone(), self.owner(defined), self.prototype(defined));
        let function = &unit.outline.functions[defined.index];
        let is_transparent = defined.unit == PRELUDE;
        let frame =
            Frame { this, function: Some(defined), is_transparent, ..self.new_frame(owner, at) };
        self.entered.insert(defined);
        self.in_frame(frame, |this| {
            this.declare_template_parameters(&function.template, types);
            this.frame_mut().result = this.read_type(function.head.clone());
            this.frame_mut().statement = function.parameters.clone();
            this.bind_parameters(&prototype.parameters, arguments);
            if let Some(object) =
                this.frame().this.clone().filter(|_| this.scope(owner).name == Some(function.name))
            {
                this.initialize_members(
                    owner,
                    &object,
                    &unit.code.split(function.initializers.clone()),
                    &function.parameters,
                );
            }
            this.run_body(function.body.clone().unwrap_or_default())
        })
    }

    pub(super) fn declare_template_parameters(&mut self, list: &Tokens, types: &[Type]) {
        let unit = self.unit();
        for (index, part) in unit.code.split(list.clone()).into_iter().enumerate() {
            let name =
                unit.code.symbol(unit.code.find(part.clone(), word::ASSIGN).saturating_sub(1));
            let local = match unit.code.symbol(part.start) {
                word::TYPENAME | word::CLASS => {
                    Local::Type(types.get(index).cloned().unwrap_or_default())
                }
                _ => Local::Variable(Value::UNKNOWN.into()),
            };
            self.declare(name, local);
        }
    }

    fn bind_parameters(&mut self, parameters: &[(Parameter, Declared)], arguments: &[Operand]) {
        let unit = self.unit();
        for (index, (parameter, declared)) in parameters.iter().enumerate() {
            let argument =
                arguments.get(index).cloned().unwrap_or_else(|| self.unknown(&parameter.ty));
            if let Some(length) =
                parameter.length.filter(|at| declared.is_reference && unit.code.is_name(*at))
            {
                self.declare(
                    unit.code.symbol(length),
                    Local::Variable(self.count(&argument, &parameter.ty)),
                );
            }
            let bound = self.bind(declared, &argument, &parameter.ty);
            if let Some(name) = parameter.name {
                self.declare(name, Local::Variable(bound));
            }
        }
    }

    /// A new variable that starts from `source`, or a reference to it.
    pub(super) fn bind(&mut self, declared: &Declared, source: &Operand, at: &Tokens) -> Operand {
        let is_const = declared.is_const;
        if declared.is_reference
            && source.place().is_some()
            && !self.needs_conversion(source, &declared.ty)
        {
            // A class of the project may override methods, and a sequence knows its length.
            let is_api = declared.ty.class().is_some_and(|it| it.unit == PRELUDE);
            let keeps_type = source.ty.class().is_some() && !is_api || source.ty.is_sequence();
            let ty = if keeps_type { source.ty.clone() } else { declared.ty.or(&source.ty) };
            return Operand { ty, is_const, ..source.clone() };
        }
        let ty = match (&declared.ty, &source.ty) {
            // The project's name for a type of an SDK says less than what is put into it.
            (Type::Foreign(_), Type::Class(class)) if class.unit == PRELUDE => source.ty.clone(),
            _ => self.type_after(&declared.ty, &source.ty),
        };
        let variable = self.temporary(ty, at);
        self.initialize_from(&variable, source, at);
        Operand { is_const, ..variable }
    }

    fn run_body(&mut self, body: Tokens) -> Operand {
        let goes_on = self.block(body);
        let returns = std::mem::take(&mut self.frame_mut().returns);
        let mut result: Option<Operand> = None;
        let mut is_reached = goes_on;
        for (state, operand) in returns {
            let mut meeting = self.memory.state.meeting(&state);
            is_reached = self.meet(is_reached, [state]);
            result = Some(match result {
                Some(earlier)
                    if earlier.place().is_none() || earlier.place() != operand.place() =>
                {
                    let joined = self.load(&earlier).join(&self.load(&operand), &mut meeting);
                    Operand::of(joined, earlier.ty.or(&operand.ty))
                }
                _ => operand,
            });
        }
        result.unwrap_or(Value::UNKNOWN.into())
    }

    pub(super) fn leave_with(&mut self, result: Operand) {
        let declared = self.frame().result.clone();
        let result = match declared.is_reference && !self.needs_conversion(&result, &declared.ty) {
            true => {
                Operand { ty: result.ty.or(&declared.ty), is_const: declared.is_const, ..result }
            }
            false => Operand::of(
                self.convert(&result, &declared.ty),
                self.type_after(&declared.ty, &result.ty),
            ),
        };
        let state = self.memory.state.clone();
        self.frame_mut().returns.push((state, result));
    }

    fn call_lambda(
        &mut self,
        closure: &Rc<Closure>,
        arguments: &[Operand],
        at: &Tokens,
    ) -> Operand {
        if self.frames.len() >= MAX_CALL_DEPTH {
            return self.skip_call(None, None, &[], at);
        }
        let Closure { tokens, scope, locals, usings, this } = (**closure).clone();
        let frame = Frame { locals, usings, this, ..self.new_frame(scope, at) };
        self.in_frame(frame, |this| {
            let unit = this.unit();
            let (code, open) = (&unit.code, unit.code.after(tokens.start));
            let brace = code.find(tokens.clone(), word::OPEN_BRACE);
            let list = if code.symbol(open) == word::OPEN_PAREN { code.inside(open) } else { 0..0 };
            let parameters = Vec::from_iter(
                code.parameters(list).into_iter().map(|it| this.typed_parameter(it)),
            );
            let arrow = code.find(tokens.start..brace, crate::host::cpp::keyword::ARROW);
            if arrow < brace {
                this.frame_mut().result = this.read_type(arrow + 1..brace);
            }
            this.bind_parameters(&parameters, arguments);
            this.run_body(code.inside(brace))
        })
    }

    /// A function of the project that is not followed may change whatever it is allowed to.
    fn skip_call(
        &mut self,
        declared: Option<FunctionRef>,
        object: Option<&Operand>,
        arguments: &[Operand],
        at: &Tokens,
    ) -> Operand {
        let prototype = declared.map(|it| self.prototype(it));
        self.forget_arguments(prototype.as_deref(), arguments, at);
        self.lose_signatures_of(at);
        let Some(declared) = declared else { return self.unknown(at) };
        if let Some(object) = object.filter(|_| !self.function(declared).is_const) {
            object.place().iter().for_each(|place| self.forget_numbers(place, at));
        }
        let head = self.function(declared).head.clone();
        let ty = self.within(self.owner(declared), |this| this.read_type(head).ty);
        self.temporary(ty, at)
    }

    fn forget_arguments(
        &mut self,
        prototype: Option<&Prototype>,
        arguments: &[Operand],
        at: &Tokens,
    ) {
        for (index, argument) in arguments.iter().enumerate() {
            match prototype.and_then(|it| it.parameters.get(index)).map(|(_, it)| it) {
                Some(parameter) if parameter.is_const => self.may_run(argument, at),
                Some(parameter) if !parameter.is_reference => self.forget_pointee(argument, at),
                None if prototype.is_some() => {}
                _ => self.forget(argument, at),
            }
        }
    }

    /// Also in all that the object points to.
    fn forget_numbers(&mut self, object: &Place, at: &Tokens) {
        let (origin, mut places, mut next) = (self.here(at), vec![object.clone()], 0);
        while let Some(place) = places.get(next).cloned() {
            let mut cells = Vec::new();
            let left = self.memory.read(&place).without_numbers(&origin, &mut cells);
            self.memory.write(&place, left);
            for cell in cells {
                if places.iter().all(|known| known.cell != cell) {
                    places.push(Place { cell, path: Vec::new() });
                }
            }
            next += 1;
        }
    }

    /// A lambda that is handed to code that we do not see may be run any number of times.
    fn may_run(&mut self, argument: &Operand, at: &Tokens) {
        if let Value::Lambda(closure) = self.load(argument) {
            let skipped = self.memory.state.clone();
            self.call_lambda(&closure, &[], at);
            self.join(&skipped);
        }
    }

    fn forget_pointee(&mut self, argument: &Operand, at: &Tokens) {
        self.may_run(argument, at);
        let pointer = self.convert(argument, &Type::Unknown);
        if let Value::Pointer(place) = &pointer
            && !argument.is_const
        {
            // Objects are handed around for many reasons, and keep the handles that they hold.
            let is_object = argument.ty.element().class().is_some_and(|it| it.unit != PRELUDE);
            if is_object && place.shifted(None).is_none() {
                return self.forget_numbers(place, at);
            }
            self.forget(&pointer.into(), at);
        }
    }

    /// A function that the project does not declare: one of an SDK, or of a header that is missing.
    pub(super) fn call_foreign(
        &mut self,
        name: &str,
        object: Option<&Operand>,
        arguments: &[Operand],
        at: &Tokens,
    ) -> Operand {
        if let Some(result) = self.call_vulkan(name, arguments, at) {
            return result;
        }
        if name.starts_with("CD3DX12_PIPELINE_")
            && let [first, ..] = arguments
        {
            return first.clone();
        }
        let takes_constants = name.starts_with("vkCmd") || name.starts_with("vkDestroy");
        for argument in arguments.iter().filter(|_| !takes_constants) {
            self.forget_pointee(argument, at);
            if matches!(argument.ty, Type::List(..) | Type::Map(_) | Type::Class(_)) {
                let left = self.load(argument).without_numbers(&self.here(at), &mut Vec::new());
                if !argument.is_const {
                    self.store(argument, left);
                }
            }
        }
        self.lose_signatures_of(at);
        if let Some(object) = object.filter(|it| !it.is_const) {
            let left = self.load(object).without_numbers(&self.here(at), &mut Vec::new());
            if !left.is_same(&self.load(object)) {
                self.store(object, left);
            }
        }
        self.unknown(at)
    }
}
