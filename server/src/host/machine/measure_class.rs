//! Places the bases and members of a class, as Microsoft's compiler does for x64.

use std::sync::Arc;

use super::measure::{Bindings, Measured};
use super::{Local, Machine, ScopeRef};
use crate::data::{DataLayout, DataMember, Form, StatedOffset, round_up};
use crate::host::cpp::{Code, Field, ScopeKind, keyword};
use crate::source::{Location, Symbol, Tokens, word};

const MAX_MEMBERS: usize = 4096;
const MAX_ALIGNMENT: u64 = 8192;

#[derive(Default)]
struct Placer {
    is_union: bool,
    /// The most that a member is aligned unless it requires more.
    packing: u64,
    members: Vec<DataMember>,
    size: u64,
    alignment: u64,
    required: u64,
    /// The integer that bit fields are being put into: its offset, its size and the bits taken.
    integer: Option<(u64, u64, u64)>,
}

impl Placer {
    fn place(&mut self, size: u64, alignment: u64, required: u64) -> u64 {
        let alignment = alignment.min(self.packing).max(required);
        let offset = if self.is_union { 0 } else { round_up(self.size, alignment) };
        (self.size, self.integer) = (self.size.max(offset.saturating_add(size)), None);
        (self.alignment, self.required) =
            (self.alignment.max(alignment), self.required.max(required));
        offset
    }

    /// Returns the offset of the field's integer, and its first bit.
    fn place_bits(&mut self, ty: &Measured, width: u64) -> (u64, u64) {
        let size = ty.layout.size;
        match self.integer {
            None if width == 0 => return (0, 0),
            Some((offset, own, taken))
                if !self.is_union && width > 0 && own == size && taken + width <= 8 * size =>
            {
                self.integer = Some((offset, size, taken + width));
                return (offset, taken);
            }
            _ => {}
        }
        let (size, alignment) = match self.is_union {
            true => (size, 1),
            false => (if width == 0 { 0 } else { size }, ty.alignment),
        };
        let offset = self.place(size, alignment, 0);
        self.integer = (width > 0).then_some((offset, size, width));
        (offset, 0)
    }

    /// Takes the members of a base or of a nameless struct for its own.
    fn adopt(&mut self, inner: &DataLayout, offset: u64) -> Option<()> {
        let moved =
            |it: &DataMember| DataMember { offset: offset.saturating_add(it.offset), ..it.clone() };
        self.members.extend(inner.members().iter().map(moved));
        (inner.is_whole() && self.members.len() <= MAX_MEMBERS).then_some(())
    }
}

fn member(site: Location, name: &str, offset: u64, layout: Arc<DataLayout>) -> DataMember {
    DataMember {
        name: name.to_owned(),
        offset,
        layout,
        bits: None,
        site,
        declaration: None,
        key: Symbol::of(name),
        stated: StatedOffset::default(),
        ends_base: false,
    }
}

impl Machine<'_> {
    /// `bindings` are those of a template's instance, which is not remembered.
    pub(super) fn measure_class(
        &mut self,
        class: ScopeRef,
        bindings: Option<Bindings>,
    ) -> Option<Measured> {
        let is_plain = bindings.is_none();
        if let Some(known) = self.caches.measured.get(&class).filter(|_| is_plain) {
            return known.clone();
        }
        self.caches.measured.extend(is_plain.then_some((class, None)));
        let measured = self.nested(|this| {
            this.within(class, |this| {
                this.frame_mut().locals.extend(bindings.unwrap_or_default());
                this.place_members(class)
            })
        });
        if is_plain && self.run.steps_left == 0 {
            self.caches.measured.remove(&class);
        } else if is_plain {
            self.caches.measured.insert(class, measured.clone()?);
        }
        measured?.filter(|_| self.run.steps_left > 0)
    }

    fn place_members(&mut self, class: ScopeRef) -> Option<Measured> {
        let unit = self.unit();
        let (code, scope) = (&unit.code, unit.outline.scope(class.id));
        let body = scope.head.end..code.after(scope.head.end);
        let is_virtual =
            code.has(scope.bases.clone(), keyword::VIRTUAL) || scope.has_virtual_method;
        if is_virtual || code.file_at(body.start).text().contains("pshpack") {
            return None;
        }
        let (is_union, packing) = (scope.kind == ScopeKind::Union, code.packing_at(body.start)?);
        let mut placer = Placer { is_union, packing, alignment: 1, ..Placer::default() };
        let own = self.demanded(code, scope.head.start..body.start + 1)?;
        let own = own.max(
            self.demanded(code, body.end..body.end + 1)
                .filter(|_| code.symbol(body.end) == word::SEMICOLON)
                .unwrap_or(0),
        );
        let bases = code.split(scope.bases.clone());
        let is_whole =
            bases.iter().all(|it| self.place_base(&mut placer, it, bases.len()).is_some())
                && scope.data.iter().all(|it| self.place_declared(&mut placer, it).is_some());

        let size_as_base = round_up(placer.size, placer.alignment.min(packing));
        let (alignment, required) = (placer.alignment.max(own), placer.required.max(own));
        let size = match is_whole {
            true => round_up(size_as_base.max(1), alignment),
            false => placer.members.iter().map(DataMember::end).max().unwrap_or(0),
        };
        let name = scope.head.clone().find(|at| Some(code.symbol(*at)) == scope.name);
        let type_name = name.map(|it| code.text(it).into_owned()).unwrap_or_default();
        let layout = DataLayout {
            type_name,
            size,
            form: Form::Record { members: placer.members, is_whole },
        };
        // A type that asks for any alignment keeps all that it has.
        let required = if own > 0 { alignment } else { required };
        Some(Measured { layout: Arc::new(layout), alignment, required, size_as_base })
    }

    /// The most that the `alignas` before these tokens ask for, or else 0.
    fn demanded(&mut self, code: &Code, tokens: Tokens) -> Option<u64> {
        code.alignments(tokens).into_iter().try_fold(0, |most, operand| {
            let asked = match Some(operand).filter(|it| !it.is_empty())? {
                ty if code.type_name(ty.clone()) == ty && self.measure_name(&ty).is_some() => {
                    self.measure_name(&ty)?.alignment
                }
                value => self.value_of_tokens(&value).integer()?.try_into().ok()?,
            };
            (asked.is_power_of_two() && asked <= MAX_ALIGNMENT).then_some(asked.max(most))
        })
    }

    fn place_base(&mut self, placer: &mut Placer, written: &Tokens, count: usize) -> Option<()> {
        let code = &self.unit().code;
        let name = code.type_name(written.clone());
        let base = self.measure_name(&name)?;
        // Empty bases among others are placed by rules of their own.
        (base.size_as_base > 0 || count == 1).then_some(())?;
        let offset = placer.place(base.size_as_base, base.alignment, base.required);
        if !matches!(base.layout.form, Form::Record { .. }) {
            placer.members.push(member(code.locate(&name), "", offset, Arc::clone(&base.layout)));
        }
        placer.adopt(&base.layout, offset)
    }

    fn place_declared(&mut self, placer: &mut Placer, declaration: &Tokens) -> Option<()> {
        let unit = self.unit();
        let code = &unit.code;
        let (ty, fields) = code.fields(declaration)?;
        let defined = code.definition_brace(ty.start).and_then(|it| unit.outline.defined_at(it));
        if fields.is_empty() {
            let Some(inner) = defined.map(|it| unit.outline.scope(it)) else {
                // `struct Later;` takes no room, but a lone name is a macro that may.
                return (ty.start > declaration.start).then_some(());
            };
            if inner.name.is_some() || inner.kind == ScopeKind::Enumeration {
                return Some(());
            }
            let inner = self.measure_name(&ty)?;
            let offset = placer.place(inner.layout.size, inner.alignment, inner.required);
            return placer.adopt(&inner.layout, offset);
        }
        let head =
            declaration.start..if defined.is_some() { declaration.start } else { ty.end + 1 };
        let shared = self.demanded(code, head)?;
        let typed = declaration.start..declaration.end + 1;
        let is_alone = fields.len() == 1 && code.is_typed(&typed) && shared == 0;
        for field in &fields {
            let made = self.place_field(placer, &ty, field, shared)?;
            let declaration = is_alone.then(|| code.locate(&typed));
            placer.members.extend(made.map(|it| DataMember { declaration, ..it }));
            placer.members.last().is_none_or(|it| it.layout.is_whole()).then_some(())?;
        }
        (placer.members.len() <= MAX_MEMBERS).then_some(())
    }

    /// The inner `None` stands for a bit field without a name.
    fn place_field(
        &mut self,
        placer: &mut Placer,
        ty: &Tokens,
        field: &Field,
        shared: u64,
    ) -> Option<Option<DataMember>> {
        let code = &self.unit().code;
        let measured = self.measure_field(ty, field)?;
        let demanded = self.demanded(code, field.tokens.start + 1..field.tokens.end)?.max(shared);
        let (offset, bits) = match &field.width {
            None => (
                placer.place(
                    measured.layout.size,
                    measured.alignment,
                    measured.required.max(demanded),
                ),
                None,
            ),
            Some(width) => {
                let width = u8::try_from(self.value_of_tokens(width).integer()?).ok();
                let fits = |width: &u8| {
                    u64::from(*width) <= 8 * measured.layout.size.min(8) && demanded == 0
                };
                let width = width.filter(fits).filter(|_| measured.layout.size <= 8)?;
                let (offset, first) = placer.place_bits(&measured, width.into());
                (offset, Some(first as u8..first as u8 + width))
            }
        };
        Some(field.name.map(|name| DataMember {
            bits,
            ..member(code.locate(&(name..name + 1)), &code.text(name), offset, measured.layout)
        }))
    }

    /// The names of the types that the same function defines before a type of its own.
    pub(super) fn local_types(&self, class: ScopeRef) -> Bindings {
        let outline = &self.units[class.unit].outline;
        let start = outline.scope(class.id).head.start;
        let mut bodies = outline.functions.iter().rev().filter_map(|it| it.body.as_ref());
        let Some(body) = bodies.find(|it| it.contains(&start)) else { return Bindings::new() };
        let earlier =
            outline.scopes().filter(|(_, it)| (body.start..start).contains(&it.head.start));
        earlier
            .filter_map(|(id, it)| Some((it.name?, Local::Scope(ScopeRef { id, ..class }))))
            .collect()
    }
}
