//! What hover says of a resource: where it is bound, what feeds it, who uses it and what is near.

use rustc_hash::FxHashSet;

use super::{code_block, layout, paragraph};
use crate::analysis::{SlotLimits, Unit};
use crate::binding::{Count, Slot};
use crate::data::Packing;
use crate::ide::declared::{Binding, Declared};
use crate::ide::users::{User, signatures_of};
use crate::ide::wording::{code, counted, listed, registers, set_binding};
use crate::ide::{View, host};
use crate::pipeline::Fit;
use crate::shader::{Kind, Length, Origin, Use};
use crate::target::{
    DeclaredRegister, Descriptor, PlacedBy, Placement, SignatureOrigin, SpirvType,
};

impl<'a> View<'a> {
    pub(super) fn describe_resource(self, declared: Declared<'a>) -> String {
        let (shader, users) = (&declared.unit.shader, self.users(declared));
        let type_name = match declared.resource().origin {
            Origin::Variable => shader.types.name(declared.global().ty),
            _ => declared.type_name(),
        };
        let mut lines = self.binding_lines(declared, &users);
        lines.extend(self.users_line(declared));
        lines.extend(self.shown_slot(declared).and_then(|slot| self.surroundings(declared, slot)));
        let mut blocks =
            vec![code_block(&layout::declaration(&type_name, declared.name())), paragraph(&lines)];
        let members = self.packed(declared).map(|it| it.table()).unwrap_or_default();
        blocks.extend((!members.is_empty()).then(|| code_block(&members.join("\n"))));
        blocks.join("\n\n")
    }

    pub(super) fn describe_member(self, buffer: Declared<'a>, name_token: usize) -> Option<String> {
        let Unit { shader, source, .. } = buffer.unit;
        let mut members = shader.members(buffer.resource()).into_iter();
        let (_, ty, _) = members.find(|(token, ..)| *token == name_token)?;
        let name = source.text_at(name_token);
        let place = self.packed(buffer).and_then(|it| it.place_of(&name));
        let place = place.unwrap_or_else(|| "an unknown offset".to_owned());
        let mut lines = vec![format!("In {} at {place}", code(buffer.name()))];
        lines.extend(self.binding_lines(buffer, &self.users(buffer)));
        let declaration = layout::declaration(&shader.types.name(ty), &name);
        Some(format!("{}\n\n{}", code_block(&declaration), paragraph(&lines)))
    }

    fn packed(self, buffer: Declared<'a>) -> Option<layout::Packed> {
        layout::Packed::of(buffer, Packing::of(&self.analysis.options))
    }

    fn binding_lines(self, declared: Declared<'a>, users: &[Binding<'a>]) -> Vec<String> {
        let (mut lines, compiler) = (Vec::new(), self.analysis.options.toolchain.compiler_name());
        if let Some(declared_register) = declared.declared_register() {
            let class = declared.resource().ty.class().abbreviation().to_owned();
            let parts = [self.register_text(declared, declared_register, users), class]
                .into_iter()
                .chain(type_facts(declared, users))
                .chain([compiler.to_owned()]);
            lines.push(parts.collect::<Vec<_>>().join(" · "));
            lines.extend(self.feed_lines(declared));
        }
        if let Some(descriptor) = declared.descriptor() {
            let unit = declared.unit;
            let spirv =
                SpirvType::of(descriptor, &unit.source, &unit.shader, &self.analysis.options);
            let (place, kind) = (descriptor_text(descriptor), code(spirv.descriptor_type().name()));
            if self.is_vulkan() {
                let size = self.packed(declared).filter(|it| it.own.is_whole()).map(|it| {
                    match declared.resource().ty.kind {
                        Kind::StructuredBuffer => format!(" · stride {}", it.own.size),
                        _ => format!(" · {}", counted(it.own.size, "byte")),
                    }
                });
                lines.push(format!("{place} · {kind}{} · {compiler}", size.unwrap_or_default()));
                lines.push(code(&spirv.to_string()));
                lines.extend(self.feed_lines(declared));
            } else {
                lines.push(format!("Vulkan: {place} · {kind}"));
            }
        }
        lines.extend(
            declared.counter().map(|counter| format!("Counter: {}", descriptor_text(counter))),
        );
        lines
    }

    /// One line for each distinct way in which the users' root signatures supply the resource.
    fn feed_lines(self, declared: Declared<'a>) -> Vec<String> {
        const MAX_LINES: usize = 3;
        let mut lines = Vec::new();
        let users = self.likely_users(declared);
        for line in
            users.iter().filter_map(feed_line).chain(users.iter().flat_map(host::feed_lines))
        {
            if lines.len() < MAX_LINES && !lines.contains(&line) {
                lines.push(line);
            }
        }
        lines
    }

    fn users_line(self, declared: Declared<'a>) -> Option<String> {
        let mut users = self.all_users(declared);
        if users.is_empty() {
            return self.all_interfaces().next().map(|_| "No entry point uses it".to_owned());
        }
        let mut seen = FxHashSet::default();
        users.retain(|user| seen.insert((user.root, &user.interface.entry)));
        let name = |user: &User<'_>| {
            let doubt = if user.binding.usage == Use::Possible { " (possibly)" } else { "" };
            format!("{}{doubt}", self.name_of(user))
        };
        Some(format!("Used by {}", listed(users.iter().map(name))))
    }

    /// An entry point, with its shader unless that is the file itself and the shown build.
    fn name_of(self, user: &User<'_>) -> String {
        let entry = code(&user.interface.entry);
        if user.root != self.file.path() {
            let shader = user.root.file_name().unwrap_or_default().to_string_lossy();
            return format!("{entry} in {}", code(&shader));
        }
        let is_shown = self.analysis.interfaces().any(|it| std::ptr::eq(&**it, user.interface));
        if is_shown { entry } else { format!("{entry} in another variant") }
    }

    fn register_text(
        self,
        declared: Declared<'a>,
        declared_register: DeclaredRegister,
        users: &[Binding<'a>],
    ) -> String {
        let has_spaces = SlotLimits::of(declared.unit).is_none();
        let bold = |slot: Slot| match has_spaces || slot.space != 0 {
            true => format!("**{}, space{}**", registers(slot), slot.space),
            false => format!("**{}**", registers(slot)),
        };
        match declared_register {
            DeclaredRegister::Fixed { slot, .. } => return bold(slot),
            DeclaredRegister::Overflow { first, .. } => {
                return format!("{} (runs past the last register)", bold(first));
            }
            DeclaredRegister::Unknown => return "**Unknown register**".to_owned(),
            DeclaredRegister::Automatic { .. } => {}
        }
        let all = self.all_users(declared);
        let Some(first) = all.first() else {
            return "**No register** (implicit and unused)".to_owned();
        };
        let Some(slot) = first.slot() else {
            return "**No register** (implicit and unassigned)".to_owned();
        };
        let mut seen = FxHashSet::default();
        let elsewhere = all.iter().filter_map(|user| {
            let other = user.slot().filter(|other| *other != slot)?;
            Some(format!("{} in {}", registers(other), self.name_of(user)))
        });
        let is_sure = users.first().map_or(first.binding.proven, |shown| {
            matches!(shown.placement(), Some(Placement::At { sure: true, .. }))
        });
        let how = if is_sure { "implicit" } else { "implicit, most likely" };
        match listed(elsewhere.filter(|text| seen.insert(text.clone()))) {
            same if same.is_empty() => format!("{} ({how})", bold(slot)),
            elsewhere => format!("{} in {} ({how}; {elsewhere})", bold(slot), self.name_of(first)),
        }
    }

    /// The resources on either side of a slot, and the free registers nearest to it.
    fn surroundings(self, declared: Declared<'a>, slot: Slot) -> Option<String> {
        let shown = self.shown_binding(declared);
        let (own, entry) =
            (shown.map_or(declared, |it| it.declared), shown.map(|it| it.entry.index));
        let others = Declared::all(own.unit).filter(|other| other.index != own.index);
        let others =
            others.filter_map(|other| Some((own.unit.slot(other.index, entry)?, other.name())));
        let (overlapping, apart): (Vec<_>, Vec<_>) = others
            .filter(|(other, _)| other.shares_lane(slot))
            .partition(|(other, _)| other.overlaps(slot));
        let neighbors = [
            apart.iter().filter(|(other, _)| *other < slot).max(),
            apart.iter().filter(|(other, _)| *other > slot).min(),
        ];
        let vacancy = self.registers_without(slot.class, &[]);
        let gaps: Vec<_> = vacancy.space(slot.space).free().collect();
        let above = gaps.partition_point(|gap| gap.lower() < slot.range.lower());
        let nearest = gaps[above.saturating_sub(1)..].iter().take(if above == 0 { 1 } else { 2 });

        let named = |(slot, name): &(Slot, &str)| format!("{} {}", code(name), registers(*slot));
        let parts = [
            ("Overlaps", listed(overlapping.iter().map(named))),
            ("Next to", listed(neighbors.into_iter().flatten().map(named))),
            ("Free:", listed(nearest.map(|gap| registers(Slot { range: *gap, ..slot })))),
        ];
        let parts = parts.iter().filter(|(_, list)| !list.is_empty());
        let parts: Vec<_> = parts.map(|(label, list)| format!("{label} {list}")).collect();
        (!parts.is_empty()).then(|| parts.join(" · "))
    }
}

fn descriptor_text(descriptor: &Descriptor) -> String {
    let Some(place) = descriptor.place else { return "**unknown binding**".to_owned() };
    let how = match descriptor.placed_by {
        PlacedBy::Attribute { .. } | PlacedBy::Unreadable => String::new(),
        PlacedBy::Register { letter, number, .. } => format!(" (from {letter}{number})"),
        PlacedBy::Flag => " (from a flag)".to_owned(),
        PlacedBy::Order => " (implicit)".to_owned(),
    };
    format!("**{}**{how}", set_binding(place))
}

fn type_facts(declared: Declared<'_>, users: &[Binding<'_>]) -> Vec<String> {
    let (shader, resource) = (&declared.unit.shader, declared.resource());
    let length = match (resource.length, resource.count()) {
        (Length::Unknown, _) => Some("unknown length".to_owned()),
        (_, Count::Unbounded) => Some("unbounded".to_owned()),
        _ => None,
    };
    let size = shader.buffer_size(resource).map(|size| counted(size, "byte"));
    let element = shader
        .types
        .measure(resource.ty.element)
        .filter(|_| resource.ty.kind == Kind::StructuredBuffer);
    let stride = element.map(|element| format!("stride {}", element.stride));
    let counts =
        users.iter().any(|user| user.entry.usage().counter(user.declared.index) != Use::No);
    [length, size, stride, counts.then(|| "needs a counter".to_owned())]
        .into_iter()
        .flatten()
        .collect()
}

fn feed_line(user: &User<'_>) -> Option<String> {
    let (slot, fit) = (user.slot()?, user.fit());
    let clause = fit.covering();
    let signature =
        clause.map(|feed| feed.signature).or_else(|| signatures_of(user.interface).next())?;
    if signature.origin == SignatureOrigin::Code {
        return None;
    }
    let name = signature
        .name
        .as_deref()
        .map_or("Root signature".to_owned(), |name| format!("Root signature {}", code(name)));
    let Some(feed) = clause else {
        return matches!(fit, Fit::Unbound { .. }).then(|| format!("{name}: not covered"));
    };
    let stage = user.interface.stage;
    let is_hidden = matches!(fit, Fit::Hidden(_) | Fit::Denied(_));
    let hidden = (is_hidden && user.binding.usage != Use::No)
        .then(|| format!(", hidden from the {} stage", stage.name()));
    Some(format!("{name}: {}{}", feed.position(slot), hidden.unwrap_or_default()))
}
