//! Declares structs, and makes structs and aliases from templates.

use rustc_hash::FxHashMap;

use super::{Argument, Binding, Entity, Names, ScopeId, Site};
use crate::preprocess::ProblemKind;
use crate::shader::global::Role;
use crate::shader::types::{Field, Length, Type};
use crate::source::{Symbol, Tokens};
use crate::syntax::{
    Declaration, Declarator, Expression, Literal, Qualifiers, Record, Scalar, Specifiers,
    TemplateArgument, TemplateParameter, TypeName,
};

/// How many structs one unit may declare or make from templates.
const MAX_RECORDS: usize = 50_000;
/// How many fields a struct may take over from its bases.
const MAX_INHERITED_FIELDS: usize = 4096;

pub(super) struct RecordScope {
    scope: ScopeId,
    tokens: Tokens,
    made_from: Option<(u32, Vec<Argument>)>,
}

pub(super) struct Template<'a> {
    /// The first is the template itself; the rest specialise it.
    forms: Vec<Form<'a>>,
    instances: FxHashMap<Vec<Argument>, Type>,
}

#[derive(Clone, Copy)]
struct Form<'a> {
    parameters: &'a [TemplateParameter],
    specifiers: &'a Specifiers,
    /// `None` for an alias.
    record: Option<&'a Record>,
    site: Site,
}

/// What is known so far of each parameter of a template.
pub(super) struct Deduction<'a> {
    pub(super) parameters: &'a [TemplateParameter],
    pub(super) arguments: Vec<Option<Argument>>,
}

impl<'a> Deduction<'a> {
    pub(super) fn new(parameters: &'a [TemplateParameter], given: &[Argument]) -> Self {
        Self {
            parameters,
            arguments: (0..parameters.len()).map(|index| given.get(index).copied()).collect(),
        }
    }

    fn learn(&mut self, name: Option<Symbol>, argument: Argument) {
        if let Some(index) =
            self.parameters.iter().position(|parameter| parameter.name == name && name.is_some())
        {
            self.arguments[index].get_or_insert(argument);
        }
    }
}

impl<'a> Names<'a> {
    pub(in crate::shader) fn record_scope(&self, ty: Type) -> Option<ScopeId> {
        self.record_entry(ty).map(|record| record.scope)
    }

    pub(in crate::shader) fn record_tokens(&self, ty: Type) -> Option<Tokens> {
        self.record_entry(ty).map(|record| record.tokens.clone())
    }

    pub(in crate::shader) fn template_tokens(&self, template: u32) -> Vec<Tokens> {
        self.templates[template as usize]
            .forms
            .iter()
            .map(|form| form.site.tokens(&form.specifiers.tokens))
            .collect()
    }

    pub(super) fn template_of(&self, ty: Type) -> Option<(u32, &[Argument])> {
        self.record_entry(ty)?
            .made_from
            .as_ref()
            .map(|(template, arguments)| (*template, &arguments[..]))
    }

    /// The type, then its first base, and so on.
    pub(super) fn lineage(&self, ty: Type) -> impl Iterator<Item = Type> {
        std::iter::successors(Some(ty), |derived| self.types.record(*derived)?.base)
            .take(super::MAX_DEPTH)
    }

    fn record_entry(&self, ty: Type) -> Option<&RecordScope> {
        if let Type::Record(number) = ty { self.records.get(number as usize) } else { None }
    }

    pub(super) fn declare_record(
        &mut self,
        record: &'a Record,
        specifiers: &'a Specifiers,
        site: Site,
    ) -> Type {
        let name = record.name.as_ref().map(|name| name.last.name);
        if let (Some(parameters), Some(name)) = (&specifiers.template, name) {
            self.add_form(name, Form { parameters, specifiers, record: Some(record), site });
            return Type::Unknown;
        }
        if record.members.is_none() {
            let named = record.name.as_ref().and_then(|name| self.resolve_path(name, site.scope));
            if let Some(ty) = named {
                return ty;
            }
        }
        // A struct that was only named so far is completed, so that earlier mentions see its members.
        let named_before = name.and_then(|name| match self.bound(site.scope, name) {
            Some(Entity::Type(ty))
                if self.record_tokens(ty).is_some_and(|tokens| tokens.is_empty()) =>
            {
                Some(ty)
            }
            _ => None,
        });
        let ty = named_before.unwrap_or_else(|| self.start_record(record, site, None));
        if let Some(name) = name {
            self.bind(site.scope, name, Entity::Type(ty));
        }
        self.define_record(ty, record, specifiers, site);
        ty
    }

    fn start_record(
        &mut self,
        record: &Record,
        site: Site,
        made_from: Option<(u32, Vec<Argument>)>,
    ) -> Type {
        let name_token = site.base + record.name_token;
        if self.records.len() == MAX_RECORDS {
            self.outline.report(
                ProblemKind::Limit,
                name_token,
                format!("this shader has more structs than the limit of {MAX_RECORDS}"),
            );
            return Type::Unknown;
        }
        Type::Record(self.new_record(
            self.source.text_at(name_token).into_owned(),
            site.scope,
            made_from,
        ))
    }

    pub(super) fn new_record(
        &mut self,
        name: String,
        parent: ScopeId,
        made_from: Option<(u32, Vec<Argument>)>,
    ) -> u32 {
        let scope = self.new_scope(parent);
        self.records.push(RecordScope { scope, tokens: 0..0, made_from });
        self.types.start_record(name)
    }

    fn define_record(&mut self, ty: Type, record: &'a Record, specifiers: &Specifiers, site: Site) {
        let (Type::Record(number), Some(members), Some(scope)) =
            (ty, &record.members, self.record_scope(ty))
        else {
            return;
        };
        let tokens = site.tokens(&specifiers.tokens);
        let mut damaged = specifiers.damaged || site.repaired || self.source.is_doubtful(&tokens);
        self.records[number as usize].tokens = tokens;
        let (mut fields, mut first_base) = (Vec::new(), None);
        for path in &record.bases {
            let base = self.resolve_path(path, site.scope).filter(|base| {
                *base != ty && fields.len() + self.types.fields(*base).len() <= MAX_INHERITED_FIELDS
            });
            match base.zip(base.and_then(|base| self.record_scope(base))) {
                Some((base, base_scope)) => {
                    fields.extend_from_slice(self.types.fields(base));
                    fields.last_mut().into_iter().for_each(|last| last.ends_base = true);
                    self.import(scope, base_scope);
                    first_base.get_or_insert(base);
                }
                None => damaged = true,
            }
        }
        let site = Site { scope: scope.seen_from(site.scope), block: None, ..site };
        let owner = Symbol::of(&self.types.name(ty));
        for member in members {
            match member {
                Declaration::Variables(specifiers, declarators)
                    if !specifiers.qualifiers.has(Qualifiers::STATIC) =>
                {
                    let base = self.specified_type(specifiers, site);
                    fields.extend(
                        declarators.iter().map(|declarator| {
                            self.field(owner, base, specifiers, declarator, site)
                        }),
                    );
                }
                Declaration::Function(function) => self.declare_function(function, site, Some(ty)),
                other => self.declare(other, site),
            }
        }
        self.types.finish_record(number, fields, first_base, damaged);
    }

    fn field(
        &mut self,
        owner: Symbol,
        base: Type,
        specifiers: &Specifiers,
        declarator: &Declarator,
        site: Site,
    ) -> Field {
        let ty = self.declared_type(base, declarator, site);
        self.record_if_annotated(Role::Field, ty, specifiers, declarator, site);
        let name_token = site.base + declarator.name_token;
        let (name, semantic, bits) = (declarator.name.last.name, None, None);
        let mut field = Field { name, name_token, ty, semantic, bits, ends_base: false, owner };
        for annotation in &declarator.annotations {
            let tokens = site.tokens(&annotation.tokens);
            if !self.source.tokens[tokens.start].is_name() {
                field.bits = self.bit_width(tokens, site.scope);
                field.ty = if field.bits.is_some() { ty } else { Type::Unknown };
            } else if tokens.len() == 1 {
                field.semantic.get_or_insert(tokens.start);
            }
        }
        field
    }

    fn bit_width(&mut self, tokens: Tokens, scope: ScopeId) -> Option<u32> {
        let width = self.outline.expression(tokens);
        let Literal { value, .. } = self.constant((*width).as_ref().ok()?, scope)?;
        (0.0..=64.0).contains(&value).then_some(value as u32)
    }

    pub(super) fn declare_alias_template(
        &mut self,
        name: Symbol,
        parameters: &'a [TemplateParameter],
        specifiers: &'a Specifiers,
        site: Site,
    ) {
        self.add_form(name, Form { parameters, specifiers, record: None, site });
    }

    fn add_form(&mut self, name: Symbol, form: Form<'a>) {
        self.note_declared(Some(name));
        let Some(Binding { entity: Entity::Template(template), .. }) =
            self.own(form.site.scope, name)
        else {
            self.bind(form.site.scope, name, Entity::Template(self.templates.len() as u32));
            return self
                .templates
                .push(Template { forms: vec![form], instances: FxHashMap::default() });
        };
        let forms = &mut self.templates[template as usize].forms;
        if form.pattern().is_some() {
            forms.push(form);
        } else if form.record.is_some_and(|record| record.members.is_some()) {
            forms[0] = form;
        }
    }

    pub(super) fn instantiate(&mut self, template: u32, given: Vec<Argument>) -> Type {
        let primary = self.templates[template as usize].forms[0];
        if let Some(ty) = self.templates[template as usize].instances.get(&given) {
            return *ty;
        }
        // A template that needs itself with the same arguments finds this.
        self.templates[template as usize].instances.insert(given.clone(), Type::Unknown);
        let ty = self.nested(primary.site.base, |this| {
            let (scope, arguments) = this
                .bind_arguments(&Deduction::new(primary.parameters, &given), primary.site.scope);
            if arguments.len() > given.len() {
                return this.instantiate(template, arguments);
            }
            let is_specialized = this.templates[template as usize].forms.len() > 1;
            if is_specialized && arguments.contains(&Argument::UNKNOWN) {
                return Type::Unknown;
            }
            let (form, scope) =
                this.specialization(template, &arguments).unwrap_or((primary, scope));
            let site = Site { scope, ..form.site };
            let Some(record) = form.record else {
                return this.specified_type(form.specifiers, site);
            };
            let ty = this.start_record(record, site, Some((template, arguments.clone())));
            this.templates[template as usize].instances.insert(arguments, ty);
            if let Some(name) = &record.name {
                this.bind(scope, name.last.name, Entity::Type(ty));
            }
            this.define_record(ty, record, form.specifiers, site);
            ty
        });
        let ty = ty.unwrap_or(Type::Unknown);
        self.templates[template as usize].instances.insert(given, ty);
        ty
    }

    /// The matching specialisation with the fewest parameters, and the scope that binds them.
    fn specialization(
        &mut self,
        template: u32,
        arguments: &[Argument],
    ) -> Option<(Form<'a>, ScopeId)> {
        let mut forms = self.templates[template as usize].forms[1..].to_vec();
        forms.sort_by_key(|form| form.parameters.len());
        forms.into_iter().find_map(|form| {
            let (pattern, mut deduction) = (form.pattern()?, Deduction::new(form.parameters, &[]));
            self.deduce_all(pattern, arguments, &mut deduction);
            let scope = self.bind_arguments(&deduction, form.site.scope).0;
            pattern
                .iter()
                .zip(arguments)
                .all(|(written, argument)| self.argument(written, scope) == *argument)
                .then_some((form, scope))
        })
    }

    /// A scope in which each parameter stands for its argument, or else its default.
    pub(super) fn bind_arguments(
        &mut self,
        deduction: &Deduction<'_>,
        parent: ScopeId,
    ) -> (ScopeId, Vec<Argument>) {
        let scope = self.new_scope(parent);
        let bind = |(parameter, known): (&TemplateParameter, &Option<Argument>)| {
            let argument = known
                .or_else(|| Some(self.argument(parameter.default.as_ref()?, scope)))
                .unwrap_or(Argument::UNKNOWN);
            let entity = match argument {
                Argument::Type(ty) => Entity::Type(ty),
                Argument::Value(value) => Entity::Constant(Some(Literal {
                    value: value as f64,
                    scalar: Scalar::LiteralInt,
                })),
            };
            if let Some(name) = parameter.name {
                self.bind(scope, name, entity);
            }
            argument
        };
        let arguments =
            Vec::from_iter(deduction.parameters.iter().zip(&deduction.arguments).map(bind));
        self.note_arguments(scope, &arguments);
        (scope, arguments)
    }

    fn deduce_all(
        &self,
        written: &[TemplateArgument],
        actual: &[Argument],
        deduction: &mut Deduction<'_>,
    ) {
        for pair in written.iter().zip(actual) {
            match pair {
                (TemplateArgument::Type(name), Argument::Type(ty)) => {
                    self.deduce(name, &[], *ty, deduction)
                }
                (TemplateArgument::Type(name), value) => deduction.learn(name.path.plain(), *value),
                (TemplateArgument::Value(_), _) => {}
            }
        }
    }

    /// Learns what the template's parameters must be for `written` with `dimensions` to be `actual`.
    pub(super) fn deduce(
        &self,
        written: &TypeName,
        dimensions: &[Option<Expression>],
        mut actual: Type,
        deduction: &mut Deduction<'_>,
    ) {
        for dimension in dimensions {
            let Some((element, length)) = self.types.array(actual) else { return };
            if let (Some(Expression::Name(name)), Length::Known(length)) = (dimension, length) {
                deduction.learn(name.plain(), Argument::Value(length.into()));
            }
            actual = element;
        }
        match &written.path.last.arguments {
            Some(arguments) => self.deduce_all(arguments, &self.arguments_of(actual), deduction),
            None => deduction.learn(written.path.plain(), Argument::Type(actual.settled())),
        }
    }
}

impl<'a> Form<'a> {
    /// The arguments that a specialisation is for.
    fn pattern(self) -> Option<&'a [TemplateArgument]> {
        self.record?.name.as_ref()?.last.arguments.as_deref()
    }
}
