//! Declares functions, and makes instances of templates.

use std::sync::Arc;

use super::records::Deduction;
use super::{Argument, Binding, Entity, Names, ScopeId, Site};
use crate::shader::types::Type;
use crate::source::{Symbol, Tokens};
use crate::syntax::{self, Qualifiers, Statement, TypeSpecifier, Unparsed};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::shader) struct FunctionId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::shader) struct InstanceId(u32);

pub(super) struct Function<'a> {
    /// Its prototypes and its definition, in order.
    parts: Vec<(&'a syntax::Function, Site)>,
    owner: Option<Type>,
}

/// A function with every type resolved: a plain one, or a template with its arguments.
pub(in crate::shader) struct Instance {
    pub(in crate::shader) function: FunctionId,
    pub(in crate::shader) scope: ScopeId,
    /// Those of the template, with the defaults filled in.
    pub(super) arguments: Vec<Argument>,
    /// The type of `this`.
    pub(in crate::shader) owner: Option<Type>,
    pub(in crate::shader) parameters: Vec<Parameter>,
    pub(in crate::shader) result: Type,
    pub(in crate::shader) body: Option<Tokens>,
    parsed: Option<Arc<Result<Statement, Unparsed>>>,
}

#[derive(Clone)]
pub(in crate::shader) struct Parameter {
    pub(in crate::shader) name: Option<Symbol>,
    pub(in crate::shader) ty: Type,
    pub(in crate::shader) is_input: bool,
    pub(in crate::shader) is_output: bool,
    pub(in crate::shader) default: Option<Tokens>,
}

const VOID: Symbol = Symbol::of("void");

/// The parameters, of which `(void)` has none.
pub(super) fn parameters(function: &syntax::Function) -> &[syntax::Parameter] {
    match &function.parameters[..] {
        [only] if matches!(&only.specifiers.specifier, TypeSpecifier::Named(name) if name.path.plain() == Some(VOID)) => {
            &[]
        }
        all => all,
    }
}

pub(super) fn is_specialization(function: &syntax::Function) -> bool {
    function.specifiers.template.as_ref().is_some_and(Vec::is_empty)
}

impl<'a> Names<'a> {
    pub(super) fn declare_function(
        &mut self,
        function: &'a syntax::Function,
        site: Site,
        owner: Option<Type>,
    ) {
        let Some(scope) = self.lookup_scopes(site.scope, &function.name) else { return };
        let (name, site) = (function.name.last.name, Site { scope, block: None, ..site });
        self.with_functions.extend(self.declaring);
        function.name.scopes.iter().for_each(|owner| self.note_outside_member(owner.name));
        let overloads = self.overloads_in(scope, name);
        for index in (0..self.overloads[overloads].len()).rev().take(super::MAX_DEPTH) {
            let id = self.overloads[overloads][index];
            let (other, other_site) = self.definition(id);
            if (other.body.is_none() || function.body.is_none())
                && is_specialization(other) == is_specialization(function)
                && self.arguments(&other.name.last, other_site.scope)
                    == self.arguments(&function.name.last, site.scope)
                && self.same_parameters((other, other_site), (function, site))
            {
                self.instance_numbers.remove(&(id, Vec::new()));
                return self.functions[id.0 as usize].parts.push((function, site));
            }
        }
        self.overloads[overloads].push(FunctionId(self.functions.len() as u32));
        let owner = owner.filter(|_| !function.specifiers.qualifiers.has(Qualifiers::STATIC));
        self.functions.push(Function { parts: vec![(function, site)], owner });
    }

    /// The number of the scope's own set of functions with this name, which may be new.
    fn overloads_in(&mut self, scope: ScopeId, name: Symbol) -> usize {
        let overloads = match self.own(scope, name) {
            Some(Binding { entity: Entity::Functions(overloads), .. }) => overloads,
            _ => {
                self.overloads.push(Vec::new());
                self.overloads.len() as u32 - 1
            }
        };
        self.bind(scope, name, Entity::Functions(overloads));
        overloads as usize
    }

    /// `using N::f;` adds to the functions that the scope has under that name.
    pub(super) fn adopt_overloads(&mut self, scope: ScopeId, name: Symbol, adopted: u32) {
        let (own, mut more) = (self.overloads_in(scope, name), self.overloads(adopted).to_vec());
        more.retain(|id| !self.overloads[own].contains(id));
        self.overloads[own].extend(more);
    }

    fn same_parameters(
        &mut self,
        first: (&'a syntax::Function, Site),
        second: (&'a syntax::Function, Site),
    ) -> bool {
        let mut types = |(function, site): (&'a syntax::Function, Site)| -> Vec<_> {
            parameters(function)
                .iter()
                .map(|parameter| self.parameter_type(parameter, site))
                .collect()
        };
        parameters(first.0).len() == parameters(second.0).len() && types(first) == types(second)
    }

    fn parameter_type(&mut self, parameter: &'a syntax::Parameter, site: Site) -> Type {
        let base = self.specified_type(&parameter.specifiers, site);
        parameter.declarator.as_ref().map_or(base, |declarator| {
            self.with_dimensions(base, &declarator.dimensions, site.scope)
        })
    }

    /// The part with the body, or else the first.
    pub(super) fn definition(&self, id: FunctionId) -> (&'a syntax::Function, Site) {
        let parts = &self.functions[id.0 as usize].parts;
        *parts.iter().find(|(function, _)| function.body.is_some()).unwrap_or(&parts[0])
    }

    /// Where it is first declared.
    pub(super) fn home(&self, id: FunctionId) -> ScopeId {
        self.functions[id.0 as usize].parts[0].1.scope
    }

    /// Its prototypes and its definition, each with the first token of its item.
    pub(in crate::shader) fn declarations_of(
        &self,
        id: FunctionId,
    ) -> Vec<(&'a syntax::Function, usize)> {
        self.functions[id.0 as usize]
            .parts
            .iter()
            .map(|(function, site)| (*function, site.base))
            .collect()
    }

    pub(in crate::shader) fn overloads(&self, overloads: u32) -> &[FunctionId] {
        &self.overloads[overloads as usize]
    }

    /// The functions that belong to no struct, of those declared so far.
    pub(in crate::shader) fn free_functions(&self) -> Vec<FunctionId> {
        let all = (0..self.functions.len() as u32).map(FunctionId);
        all.filter(|id| self.is_namespace(self.home(*id))).collect()
    }

    /// The function of an item whose body starts at this token.
    pub(super) fn function_at(&mut self, item: usize, body: usize) -> Option<FunctionId> {
        if let Some(name) = self.outline.items[item].name {
            self.own(self.item_scopes[item], name);
        }
        (0..self.functions.len() as u32).map(FunctionId).rfind(|id| {
            let (function, site) = self.definition(*id);
            function.body.as_ref().is_some_and(|it| site.base + it.start == body)
        })
    }

    pub(in crate::shader) fn instance(&self, id: InstanceId) -> &Instance {
        &self.instances[id.0 as usize]
    }

    pub(in crate::shader) fn body(
        &mut self,
        id: InstanceId,
    ) -> Option<Arc<Result<Statement, Unparsed>>> {
        let instance = &mut self.instances[id.0 as usize];
        let tokens = instance.body.clone()?;
        Some(Arc::clone(instance.parsed.get_or_insert_with(|| self.outline.body(tokens))))
    }

    /// The function as it is called with these template arguments and argument types.
    pub(in crate::shader) fn instantiate_function(
        &mut self,
        id: FunctionId,
        given: &[Argument],
        types: &[Type],
    ) -> InstanceId {
        let (function, mut site) = self.definition(id);
        let template = function.specifiers.template.as_deref().unwrap_or_default();
        let mut deduction = Deduction::new(template, given);
        for (parameter, ty) in
            parameters(function).iter().zip(types).filter(|_| !template.is_empty())
        {
            if let TypeSpecifier::Named(name) = &parameter.specifiers.specifier {
                let dimensions = parameter
                    .declarator
                    .as_ref()
                    .map_or(&[][..], |declarator| &declarator.dimensions);
                self.deduce(name, dimensions, *ty, &mut deduction);
            }
        }
        let key = (
            id,
            deduction
                .arguments
                .iter()
                .map(|argument| argument.unwrap_or(Argument::UNKNOWN))
                .collect(),
        );
        if let Some(instance) = self.instance_numbers.get(&key) {
            return *instance;
        }
        let mut arguments = Vec::new();
        if !template.is_empty() {
            (site.scope, arguments) = self.bind_arguments(&deduction, site.scope);
        }
        let resolved = parameters(function)
            .iter()
            .enumerate()
            .map(|(index, parameter)| self.parameter(id, index, parameter, site))
            .collect();
        let result = self.specified_type(&function.specifiers, site);
        let (owner, body) = (
            self.functions[id.0 as usize].owner,
            function.body.as_ref().map(|body| site.tokens(body)),
        );
        self.instances.push(Instance {
            function: id,
            scope: site.scope,
            arguments,
            owner,
            parameters: resolved,
            result,
            body,
            parsed: None,
        });
        let instance = InstanceId(self.instances.len() as u32 - 1);
        self.instance_numbers.insert(key, instance);
        instance
    }

    /// A specialisation may not repeat the default arguments of its template.
    pub(super) fn inherit_defaults(&mut self, special: InstanceId, general: InstanceId) {
        let inherited = self.instance(general).parameters.clone();
        for (own, inherited) in
            self.instances[special.0 as usize].parameters.iter_mut().zip(inherited)
        {
            own.default = inherited.default;
        }
    }

    fn parameter(
        &mut self,
        id: FunctionId,
        index: usize,
        parameter: &'a syntax::Parameter,
        site: Site,
    ) -> Parameter {
        let default = |(function, site): &(&syntax::Function, Site)| {
            Some(site.tokens(function.parameters.get(index)?.declarator.as_ref()?.value.as_ref()?))
        };
        let is_output = parameter.specifiers.qualifiers.has(Qualifiers::OUT);
        Parameter {
            name: parameter.declarator.as_ref().map(|declarator| declarator.name.last.name),
            default: self.functions[id.0 as usize].parts.iter().find_map(default),
            ty: self.parameter_type(parameter, site),
            is_input: !is_output || parameter.specifiers.qualifiers.has(Qualifiers::IN),
            is_output,
        }
    }
}
