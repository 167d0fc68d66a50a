//! Declares functions, makes instances of templates, and chooses among overloads.
//!
//! Where DXC's choice is not plain, every overload that it might be is returned.

use std::sync::Arc;

use super::records::Deduction;
use super::{Argument, Entity, Program, ScopeId, Site};
use crate::shader::types::{Numeric, Type};
use crate::source::{Symbol, Tokens};
use crate::syntax::{self, Qualifiers, Scalar, Statement, TypeSpecifier, Unparsed};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::shader) struct FunctionId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
/// What it costs to pass an argument. Each step outweighs any number of those before it.
const SAME_FAMILY: u64 = 1;
const OTHER_FAMILY: u64 = 1 << 8;
const SPLAT: u64 = 1 << 16;
const TRUNCATION: u64 = 1 << 24;

/// The parameters, of which `(void)` has none.
fn parameters(function: &syntax::Function) -> &[syntax::Parameter] {
    match &function.parameters[..] {
        [only] if matches!(&only.specifiers.specifier, TypeSpecifier::Named(name) if name.path.plain() == Some(VOID)) => {
            &[]
        }
        all => all,
    }
}

impl<'a> Program<'a> {
    pub(super) fn declare_function(
        &mut self,
        function: &'a syntax::Function,
        site: Site,
        owner: Option<Type>,
    ) {
        let Some(scope) = self.lookup_scopes(site.scope, &function.name) else { return };
        let (name, site) = (function.name.last.name, Site { scope, block: None, ..site });
        self.note_declared(Some(name));
        let overloads = match self.own(scope, name) {
            Some(Entity::Functions(overloads)) => overloads as usize,
            _ => {
                self.bind(scope, name, Entity::Functions(self.overloads.len() as u32));
                self.overloads.push(Vec::new());
                self.overloads.len() - 1
            }
        };
        for index in (0..self.overloads[overloads].len()).rev().take(super::MAX_DEPTH) {
            let id = self.overloads[overloads][index];
            let (other, other_site) = self.definition(id);
            if (other.body.is_none() || function.body.is_none())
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
    fn definition(&self, id: FunctionId) -> (&'a syntax::Function, Site) {
        let parts = &self.functions[id.0 as usize].parts;
        *parts.iter().find(|(function, _)| function.body.is_some()).unwrap_or(&parts[0])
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
        let is_free = |function: &Function<'_>| {
            self.scopes[function.parts[0].1.scope.0 as usize].is_namespace
        };
        (0..)
            .zip(&self.functions)
            .filter(|(_, function)| is_free(function))
            .map(|(number, _)| FunctionId(number))
            .collect()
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
                .map(|argument| argument.unwrap_or(Argument::Type(Type::Unknown)))
                .collect(),
        );
        if let Some(instance) = self.instance_numbers.get(&key) {
            return *instance;
        }
        if !template.is_empty() {
            site.scope = self.bind_arguments(&deduction, site.scope).0;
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

    /// The overloads that the call may mean, and whether they take the arguments as they are.
    pub(in crate::shader) fn choose(
        &mut self,
        overloads: u32,
        given: &[Argument],
        types: &[Type],
    ) -> (Vec<InstanceId>, bool) {
        let mut fitting: Vec<((u64, u8), InstanceId)> = Vec::new();
        let count = self.overloads(overloads).len();
        for index in 0..count {
            let id = self.overloads(overloads)[index];
            let (function, site) = self.definition(id);
            let specialized_for = self.arguments(&function.name.last, site.scope);
            if parameters(function).len() < types.len()
                || !given.is_empty() && !specialized_for.is_empty() && specialized_for != given
            {
                continue;
            }
            let instance = self.instantiate_function(id, given, types);
            let (passed, omitted) = self.instance(instance).parameters.split_at(types.len());
            let cost: Option<u64> = passed
                .iter()
                .zip(types)
                .map(|(parameter, ty)| self.passing_cost(*ty, parameter.ty))
                .sum();
            // Of equal fits, a plain function goes before a specialisation, and that before a template.
            let generality = function
                .specifiers
                .template
                .as_ref()
                .map_or(if given.is_empty() { 0 } else { 3 }, |template| {
                    1 + u8::from(!template.is_empty())
                });
            if let Some(cost) =
                cost.filter(|_| omitted.iter().all(|parameter| parameter.default.is_some()))
            {
                fitting.push(((cost, generality), instance));
            }
        }
        let has_unknown = |instance: &InstanceId| {
            self.instance(*instance)
                .parameters
                .iter()
                .any(|parameter| parameter.ty == Type::Unknown)
        };
        let undecidable = types.contains(&Type::Unknown)
            || fitting.iter().any(|(_, instance)| has_unknown(instance));
        let best = fitting.iter().map(|(rank, _)| *rank).min();
        fitting.retain(|(rank, _)| undecidable || Some(*rank) == best);
        (
            fitting.into_iter().map(|(_, instance)| instance).collect(),
            best.is_some_and(|(cost, _)| cost == 0),
        )
    }

    fn passing_cost(&self, from: Type, to: Type) -> Option<u64> {
        match (from, to) {
            (Type::Numeric(from), Type::Numeric(to)) => numeric_cost(from, to),
            _ if from == to || from == Type::Unknown || to == Type::Unknown => Some(0),
            (Type::Array(_), Type::Array(_)) => {
                self.passing_cost(self.types.array(from)?.0, self.types.array(to)?.0)
            }
            (Type::Resource(_), Type::Resource(_)) => {
                let (from, to) = (self.types.resource(from)?, self.types.resource(to)?);
                let same_kind = from.kind == to.kind && from.flavor == to.flavor;
                same_kind.then(|| {
                    if from.element.settled() == to.element.settled() { 0 } else { TRUNCATION }
                })
            }
            // A `ConstantBuffer<S>` converts to its `S`.
            (Type::Resource(_), _) => self
                .types
                .resource(from)
                .filter(|from| from.kind.is_block() && from.element == to)
                .map(|_| SAME_FAMILY),
            _ => {
                let bases =
                    std::iter::successors(Some(from), |derived| self.types.record(*derived)?.base);
                bases.take(super::MAX_DEPTH).position(|base| base == to).map(|steps| steps as u64)
            }
        }
    }
}

fn numeric_cost(from: Numeric, to: Numeric) -> Option<u64> {
    let shape = match (from.shape.components(), to.shape.components()) {
        _ if from.shape == to.shape => 0,
        (given, wanted) if given == wanted => OTHER_FAMILY,
        (1, _) => SPLAT,
        (given, wanted) => (given > wanted).then_some(TRUNCATION)?,
    };
    let family = |scalar: Scalar| (scalar.is_float(), scalar == Scalar::Bool);
    let scalar = match Type::Numeric(from).settled().as_numeric()?.scalar {
        scalar if scalar == to.scalar => 0,
        scalar if family(scalar) == family(to.scalar) => SAME_FAMILY,
        _ => OTHER_FAMILY,
    };
    Some(shape + scalar)
}
