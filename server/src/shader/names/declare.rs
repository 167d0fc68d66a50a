//! Gives each declared name its meaning, and records the globals.

use super::{Binding, Entity, FILE_SCOPE, Names, Site, Storage, Variable, VariableId};
use crate::shader::GlobalId;
use crate::shader::global::{Global, Role, VulkanAttribute, VulkanAttributeKind};
use crate::shader::resource_type::{Flavor, Kind, ResourceType};
use crate::shader::subobject::Subobject;
use crate::shader::types::Type;
use crate::source::{Tokens, word};
use crate::syntax::{
    Attribute, Buffer, Declaration, Declarator, Enumeration, Expression, Literal, Qualifiers,
    Scalar, Specifiers, TypeSpecifier,
};

impl<'a> Names<'a> {
    pub(super) fn declare_all(&mut self, declarations: &'a [Declaration], site: Site) {
        for declaration in declarations {
            self.declare(declaration, site);
        }
    }

    pub(super) fn declare(&mut self, declaration: &'a Declaration, site: Site) {
        match declaration {
            Declaration::Variables(specifiers, declarators) => {
                let base = self.specified_type(specifiers, site);
                for declarator in declarators {
                    self.declare_variable(
                        base,
                        specifiers,
                        declarator,
                        declarators.len() > 1,
                        site,
                    );
                }
            }
            Declaration::Typedef(
                specifiers @ Specifiers { template: Some(parameters), .. },
                declarators,
            ) => {
                for declarator in declarators {
                    self.declare_alias_template(
                        declarator.name.last.name,
                        parameters,
                        specifiers,
                        site,
                    );
                }
            }
            Declaration::Typedef(specifiers, declarators) => {
                let base = self.specified_type(specifiers, site);
                for declarator in declarators {
                    let ty = self.with_dimensions(base, &declarator.dimensions, site.scope);
                    self.bind(site.scope, declarator.name.last.name, Entity::Type(ty));
                    self.record_if_annotated(Role::Typedef, ty, specifiers, declarator, site);
                }
            }
            Declaration::Function(function) => self.declare_function(function, site, None),
            Declaration::Buffer(buffer) => self.declare_buffer(buffer, site),
            Declaration::Namespace(name, members) => {
                let scope = self.namespace(site.scope, *name);
                self.declare_all(members, Site { scope, ..site });
            }
            Declaration::UsingNamespace(path) => {
                self.note_pervasive();
                if let Some(Entity::Namespace(imported)) = self.lookup(site.scope, path) {
                    self.import(site.scope, imported);
                }
            }
            Declaration::Using(path) => match self.lookup(site.scope, path) {
                Some(Entity::Functions(overloads)) => {
                    self.adopt_overloads(site.scope, path.last.name, overloads)
                }
                Some(entity) => self.bind(site.scope, path.last.name, entity),
                None => {}
            },
        }
    }

    /// The type before any dimensions. A struct or an enum that is defined here is declared too.
    pub(super) fn specified_type(&mut self, specifiers: &'a Specifiers, site: Site) -> Type {
        let ty = match &specifiers.specifier {
            TypeSpecifier::Named(name) => self.resolve(name, site.scope),
            TypeSpecifier::Record(record) => self.declare_record(record, specifiers, site),
            TypeSpecifier::Enumeration(enumeration) => self.declare_enumeration(enumeration, site),
            TypeSpecifier::Missing => Type::Unknown,
        };
        self.qualified(ty, specifiers.qualifiers)
    }

    /// The type of a variable or a field, whose matrices now get their order.
    pub(super) fn declared_type(
        &mut self,
        base: Type,
        declarator: &Declarator,
        site: Site,
    ) -> Type {
        let by_rows = self
            .source
            .packs_rows_at(site.base + declarator.name_token)
            .unwrap_or(self.options.row_major);
        let base = self
            .map_element(base, |numeric| numeric.row_major = numeric.row_major.or(Some(by_rows)));
        self.with_dimensions(base, &declarator.dimensions, site.scope)
    }

    fn declare_enumeration(&mut self, enumeration: &Enumeration, site: Site) -> Type {
        let named = enumeration.name.and_then(|name| self.lookup_name(site.scope, name));
        if let Some(Entity::Enumeration(ty, _)) = named.filter(|_| enumeration.values.is_empty()) {
            return ty;
        }
        let base = enumeration
            .base
            .as_ref()
            .and_then(|base| self.resolve_path(base, site.scope)?.as_numeric());
        let (scalar, scope) =
            (base.map_or(Scalar::Int, |base| base.scalar), self.new_scope(site.scope));
        let mut next = Some(0.0);
        for (name, written) in &enumeration.values {
            let value =
                written.as_ref().map_or(next, |value| Some(self.constant(value, scope)?.value));
            let entity = Entity::Constant(value.map(|value| Literal { value, scalar }));
            self.bind(scope, *name, entity);
            if !enumeration.scoped {
                self.bind(site.scope, *name, entity);
            }
            next = value.map(|value| value + 1.0);
        }
        if let Some(name) = enumeration.name {
            self.bind(site.scope, name, Entity::Enumeration(Type::scalar(scalar), scope));
        }
        Type::scalar(scalar)
    }

    fn declare_buffer(&mut self, buffer: &'a Buffer, site: Site) {
        let kind =
            if buffer.is_texture_buffer { Kind::TextureBuffer } else { Kind::ConstantBuffer };
        let ty = self.types.resource_of(ResourceType::new(kind, Flavor::Plain));
        let block =
            self.record_global(Role::Block, ty, &buffer.specifiers, &buffer.declarator, site);
        self.declare_all(&buffer.members, Site { block: Some(block), ..site });
    }

    pub(super) fn declare_variable(
        &mut self,
        base: Type,
        specifiers: &Specifiers,
        declarator: &Declarator,
        has_siblings: bool,
        site: Site,
    ) {
        let value = declarator.value.as_ref().map(|tokens| site.tokens(tokens));
        let name = self.source.text_at(site.base + declarator.name_token);
        let type_name = self.source.text_at(site.base + specifiers.type_tokens.start);
        if let Some(subobject) = Subobject::read(self.source, &type_name, &name, value.clone()) {
            return self.subobjects.push(subobject);
        }
        let Some(scope) = self.lookup_scopes(site.scope, &declarator.name) else { return };
        if !declarator.name.scopes.is_empty() {
            // The value of a static member, given outside its struct.
            if let Some(Entity::Variable(id)) = self.visible(scope, declarator.name.last.name)
                && value.is_some()
            {
                let variable = &mut self.variables[id.0 as usize];
                (variable.value, variable.scope) = (value, scope);
                self.note_pervasive();
                declarator
                    .name
                    .scopes
                    .iter()
                    .for_each(|owner| self.note_outside_member(owner.name));
            }
            return;
        }
        let (ty, qualifiers) = (self.declared_type(base, declarator, site), specifiers.qualifiers);
        let storage = if qualifiers.has(Qualifiers::GROUPSHARED) {
            Storage::GroupShared
        } else if qualifiers.has(Qualifiers::STATIC) {
            if qualifiers.has(Qualifiers::CONST) { Storage::Constant } else { Storage::Static }
        } else {
            let global = self.record_global(
                site.block.map_or(Role::Loose, Role::InBlock),
                ty,
                specifiers,
                declarator,
                site,
            );
            self.globals[global].has_siblings = has_siblings;
            Storage::Bound(global)
        };
        if !matches!(storage, Storage::Bound(_)) {
            self.record_if_annotated(Role::Static, ty, specifiers, declarator, site);
        }
        let entity = Entity::Variable(VariableId(self.variables.len() as u32));
        let name = declarator.name.last.name;
        self.variables.push(Variable { name, ty, storage, value, scope, constant: None });
        self.bind(scope, declarator.name.last.name, entity);
        if site.block.is_some() {
            // DXC puts the members of a block in the file's scope, whatever namespace it is in.
            self.declared_names
                .entry(FILE_SCOPE.key(declarator.name.last.name))
                .or_insert(Binding { entity, site: scope });
        }
    }

    pub(super) fn record_if_annotated(
        &mut self,
        role: Role,
        ty: Type,
        specifiers: &Specifiers,
        declarator: &Declarator,
        site: Site,
    ) {
        let places = |start: usize| {
            matches!(
                self.source.tokens[site.base + start].symbol,
                word::REGISTER | word::PACKOFFSET
            )
        };
        let is_constant_id = |attribute: &Attribute| {
            self.source.text_at(site.base + attribute.name_token) == "constant_id"
        };
        if declarator.annotations.iter().any(|annotation| places(annotation.tokens.start))
            || specifiers.attributes.iter().any(is_constant_id)
        {
            self.record_global(role, ty, specifiers, declarator, site);
        }
    }

    pub(super) fn record_global(
        &mut self,
        role: Role,
        ty: Type,
        specifiers: &Specifiers,
        declarator: &Declarator,
        site: Site,
    ) -> GlobalId {
        let (source, tokens) = (self.source, site.tokens(&specifiers.tokens));
        // What is half typed inside a block says nothing about the block's own register.
        let head = if role == Role::Block {
            tokens.start..site.base + declarator.end + 1
        } else {
            tokens.clone()
        };
        let damaged = specifiers.damaged
            && (role != Role::Block
                || source
                    .tokens
                    .get(head.end - 1)
                    .is_none_or(|next| next.symbol != word::OPEN_BRACE));
        // A constant or a type that it names may itself have been chosen by a missing header.
        let type_name =
            source.tokens.get(site.base + specifiers.type_tokens.start).map(|token| token.symbol);
        let names_others = declarator
            .dimensions
            .iter()
            .flatten()
            .any(|length| !matches!(length, Expression::Literal(_)))
            || type_name.is_some_and(|name| self.bound(FILE_SCOPE, name).is_some());
        let is_enumeration = match &specifiers.specifier {
            TypeSpecifier::Named(name) => {
                matches!(self.lookup(site.scope, &name.path), Some(Entity::Enumeration(..)))
            }
            other => matches!(other, TypeSpecifier::Enumeration(_)),
        };
        let vulkan =
            specifiers.attributes.iter().filter(|attribute| attribute.namespace == Some(word::VK));
        let mut global = Global {
            name: source.text_at(site.base + declarator.name_token).into_owned(),
            name_token: site.base + declarator.name_token,
            type_tokens: site.tokens(&specifiers.type_tokens),
            end: site.base + declarator.end,
            ty,
            role,
            registers: Vec::new(),
            packoffset: None,
            unknown_annotation: None,
            has_semantic: false,
            attributes: vulkan.map(|attribute| self.vulkan_attribute(attribute, site)).collect(),
            is_enumeration,
            has_value: declarator.value.is_some(),
            has_siblings: false,
            doubtful: damaged
                || site.repaired
                || source.is_doubtful(&head)
                || names_others && source.has_doubts(),
            resources: Default::default(),
            buffer: None,
            tokens,
        };
        for tokens in
            declarator.annotations.iter().map(|annotation| site.tokens(&annotation.tokens))
        {
            match source.tokens[tokens.start].symbol {
                // It is still being typed, which the cut reports.
                _ if tokens.len() > 1
                    && source.tokens[tokens.end - 1].symbol != word::CLOSE_PAREN =>
                {
                    global.unknown_annotation = Some(tokens.end - 1)
                }
                word::REGISTER => global.registers.push(self.register(tokens, site.scope)),
                word::PACKOFFSET => global.packoffset = Some(self.packoffset(tokens, site.scope)),
                _ if tokens.len() > 1 || !source.problems.is_empty() => {
                    global.unknown_annotation = Some(tokens.start)
                }
                _ => global.has_semantic = true,
            }
        }
        self.globals.push_and_get_key(global)
    }

    fn vulkan_attribute(&mut self, attribute: &Attribute, site: Site) -> VulkanAttribute {
        let mut argument = |tokens: Tokens| {
            let value = (*self.outline.expression(tokens.clone()))
                .as_ref()
                .ok()
                .and_then(|value| self.constant(value, site.scope));
            (tokens, value.map(|literal| literal.value as i64))
        };
        VulkanAttribute {
            arguments: attribute
                .arguments
                .iter()
                .map(|tokens| argument(site.tokens(tokens)))
                .collect(),
            kind: VulkanAttributeKind::named(
                &self.source.text_at(site.base + attribute.name_token),
            ),
            tokens: site.tokens(&attribute.tokens),
        }
    }
}
