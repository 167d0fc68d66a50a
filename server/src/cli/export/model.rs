//! What is exported, in terms that both languages have. Every name here is an identifier in both.

use anyhow::bail;
use rustc_hash::FxHashSet;

use super::structs::{Struct, Structs};
use crate::analysis::{Analysis, Unit};
use crate::data::Packing;
use crate::pipeline::{Place, ShaderInterface, UsedBinding};
use crate::rootsig::ClauseSource;
use crate::shader::{Length, ResourceId};

/// The words that C++, Rust, their libraries or Windows' headers keep for themselves.
const RESERVED: &str = "alignas alignof and and_eq as asm assert async auto await become bitand bitor bool box \
    break case catch char char8_t char16_t char32_t class co_await co_return co_yield compl concept const \
    const_cast consteval constexpr constinit continue core crate decltype default delete do double dyn \
    dynamic_cast else enum errno explicit export extern f32 f64 false far final float fn for friend gen goto i16 \
    i32 i64 if impl in inline int interface let linux long loop macro match mod move mut mutable namespace near \
    new noexcept not not_eq NULL nullptr offsetof operator or or_eq override priv private protected pub public ref \
    register reinterpret_cast requires return self Self short signed sizeof small static static_assert \
    static_cast std struct super switch template this thread_local throw trait true try type typedef typeid \
    typename typeof u8 u16 u32 u64 union unix unsafe unsigned unsized use using virtual void volatile wchar_t \
    where while xor xor_eq yield abstract _";

/// Hands out the names of one scope, each once.
#[derive(Default)]
pub(super) struct Names(FxHashSet<String>);

impl Names {
    pub(super) fn take(&mut self, wanted: &str) -> String {
        let parts = wanted.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
        let mut name = Vec::from_iter(parts.filter(|it| !it.is_empty())).join("_");
        if !name.starts_with(|it: char| it.is_ascii_alphabetic() || it == '_') {
            name.insert(0, 'n');
        }
        if RESERVED.split_whitespace().any(|word| word == name) {
            name += "_";
        }
        let mut numbered = [name.clone()].into_iter().chain((2..).map(|it| format!("{name}_{it}")));
        numbered.find(|it| self.0.insert(it.clone())).unwrap_or_default()
    }
}

pub(super) struct Module {
    /// The shader's file, in letters that cannot end a comment.
    pub(super) source: String,
    pub(super) name: String,
    /// Each after those that it holds.
    pub(super) structs: Vec<Struct>,
    pub(super) entries: Vec<Entry>,
}

pub(super) struct Entry {
    pub(super) name: String,
    pub(super) bindings: Vec<Binding>,
}

#[derive(PartialEq)]
pub(super) struct Binding {
    pub(super) name: String,
    /// Such as `("space", 0)`. What is unknown or does not apply is left out.
    pub(super) numbers: Vec<(&'static str, u64)>,
}

impl Module {
    /// Builds that agree are exported once. Where they do not, the later ones get their build's name.
    pub(super) fn of(file: &str, analyses: &[(Option<String>, Analysis)]) -> anyhow::Result<Self> {
        let (mut structs, mut entries) = (Structs::default(), Vec::<(&str, Entry)>::new());
        for (build, analysis) in analyses {
            let packing = Packing::of(&analysis.options);
            for unit in &analysis.units {
                add_structs(&mut structs, unit, packing)?;
                for interface in &unit.interfaces {
                    let (bindings, entry) = (bindings(unit, interface), &*interface.entry);
                    let mut namesakes =
                        entries.iter().filter(|(name, _)| *name == entry).peekable();
                    let suffix = namesakes.peek().and(build.as_deref()).unwrap_or_default();
                    if namesakes.all(|(_, it)| it.bindings != bindings) {
                        entries
                            .push((entry, Entry { name: format!("{entry} {suffix}"), bindings }));
                    }
                }
            }
        }
        let Structs { all, mut names, .. } = structs;
        let named = |(_, entry): (_, Entry)| Entry { name: names.take(&entry.name), ..entry };
        let is_plain = |it: char| it.is_ascii_alphanumeric() || " ._-".contains(it);
        Ok(Self {
            source: file.replace(|it| !is_plain(it), "_"),
            name: Names::default()
                .take(&format!("{} shader", file.rsplit_once('.').map_or(file, |it| it.0))),
            structs: all,
            entries: entries.into_iter().map(named).collect(),
        })
    }
}

/// A buffer that is used must be exported, and any other is if it can be.
fn add_structs(structs: &mut Structs, unit: &Unit, packing: Packing) -> anyhow::Result<()> {
    let is_used =
        |id: ResourceId| unit.shader.entries.iter().any(|it| it.usage.resources().contains(&id));
    let buffers =
        unit.shader.resources.iter_enumerated().filter(|(_, it)| it.buffer_kind().is_some());
    let buffers = buffers.map(|(id, it)| (&it.name, unit.buffer_data(id), is_used(id)));
    let pushed = unit.shader.push_constants().filter(|_| packing != Packing::Direct3d);
    for (name, data, is_used) in
        buffers.chain(pushed.map(|(it, ty)| (&it.name, unit.pushed_data(it, ty), true)))
    {
        let added = data.map(|it| it.packed(packing)).and_then(|it| structs.add(&it));
        if added.is_none() && is_used {
            bail!(
                "the layout of `{name}` is unknown or has members that overlap; `hlsl-bindings layout` shows it"
            );
        }
    }
    Ok(())
}

fn bindings(unit: &Unit, interface: &ShaderInterface) -> Vec<Binding> {
    let mut names = Names::default();
    let binding = |used: &UsedBinding| {
        let mut numbers = match used.place {
            Place::Register(slot) => {
                vec![("space", slot.space.into()), ("slot", slot.range.lower().into())]
            }
            Place::Binding(place) => {
                vec![("set", place.set.into()), ("binding", place.binding.into())]
            }
            Place::Unknown => return None,
        };
        let resource = unit.shader.resources.iter().find(|it| it.name == used.resource.name);
        if let Some(Length::Known(count)) = resource.map(|it| it.length) {
            numbers.push(("count", count.into()));
        }
        numbers.extend(root_numbers(interface, used));
        Some(Binding { name: names.take(&used.resource.name), numbers })
    };
    interface.bindings.iter().filter_map(binding).collect()
}

/// Empty unless the entry point has one root signature, and that has a parameter for the resource.
fn root_numbers(interface: &ShaderInterface, used: &UsedBinding) -> Vec<(&'static str, u64)> {
    let found = || {
        let hosts = &interface.host_layouts;
        let layout = hosts.first().or(interface.layout.as_ref()).filter(|_| hosts.len() <= 1)?;
        let (feed, slot) = (layout.fit(used, interface.stage).covering()?, used.slot()?);
        let name = if feed.is_local { "local_root_parameter" } else { "root_parameter" };
        let mut numbers = vec![(name, feed.clause().parameter()? as u64)];
        if let ClauseSource::Table { offset: Some(offset), .. } = feed.clause().source {
            numbers.push(("table_offset", offset + u64::from(feed.registers_before(slot))));
        }
        Some(numbers)
    };
    found().unwrap_or_default()
}
