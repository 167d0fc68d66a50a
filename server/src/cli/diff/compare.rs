//! Pairs what was with what is, and lists each difference once with all the shaders that have it.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::facts::{Entry, Facts, Kind, Shader, Subject};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(super) struct Change {
    pub(super) kind: Kind,
    pub(super) name: String,
    pub(super) property: String,
    pub(super) old: Option<String>,
    pub(super) new: Option<String>,
    pub(super) implicit: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(super) struct User {
    pub(super) file: String,
    pub(super) entry: Option<String>,
    pub(super) build: Option<String>,
}

#[derive(Default)]
pub(super) struct Changes(pub(super) BTreeMap<Change, BTreeSet<User>>);

/// A layout that the host makes.
pub(super) struct Hosted {
    /// Its file and line.
    pub(super) name: String,
    pub(super) subject: Subject,
    pub(super) users: Vec<User>,
}

impl Changes {
    fn add(&mut self, changes: impl IntoIterator<Item = Change>, users: &[User]) {
        changes
            .into_iter()
            .for_each(|it| self.0.entry(it).or_default().extend(users.iter().cloned()));
    }

    pub(super) fn compare_shader(&mut self, file: &str, old: Shader, new: Shader) {
        let is_on_both_sides = !old.entries.is_empty() && !new.entries.is_empty();
        // A build's name depends on the others of its file, so it is the weaker sign.
        let alike = |a: &Entry, b: &Entry| {
            (&a.name, &a.stage, a.is_vulkan) == (&b.name, &b.stage, b.is_vulkan)
        };
        let ways: [Likeness<'_, Entry>; _] = [
            &|a, b| alike(a, b) && a.defines == b.defines && a.build == b.build,
            &|a, b| alike(a, b) && a.defines == b.defines,
            &alike,
        ];
        for (old, new) in paired(old.entries, new.entries, &ways) {
            let Some(entry) = new.as_ref().or(old.as_ref()) else { continue };
            let user = [User {
                file: file.to_owned(),
                entry: entry.name.clone(),
                build: entry.build.clone(),
            }];
            match (&old, &new) {
                (Some(old), Some(new)) => self.add(between(&old.facts, &new.facts), &user),
                _ if entry.name.is_none() && entry.facts.is_empty() => {}
                _ => {
                    let (old, new) = (old.as_ref().map(outline), new.as_ref().map(outline));
                    let (name, property) =
                        (entry.name.clone().unwrap_or_default(), "bindings".to_owned());
                    self.add(
                        [Change { kind: Kind::Entry, name, property, old, new, implicit: false }],
                        &user,
                    );
                }
            }
        }
        if is_on_both_sides && old.switched_off != new.switched_off {
            let only = |own: &BTreeSet<String>, other| {
                Some(Vec::from_iter(own - other).join("; ")).filter(|it| !it.is_empty())
            };
            let (old, new) = (
                only(&old.switched_off, &new.switched_off),
                only(&new.switched_off, &old.switched_off),
            );
            let (name, property) = ("(switched off)".to_owned(), "place".to_owned());
            let change = Change { kind: Kind::Binding, name, property, old, new, implicit: false };
            self.add([change], &[User { file: file.to_owned(), entry: None, build: None }]);
        }
    }

    /// The layouts of one file of the host. They have no names, so equal ones are set aside first.
    pub(super) fn compare_layouts(&mut self, old: Vec<Hosted>, new: Vec<Hosted>) {
        let is_equal = |a: &Hosted, b: &Hosted| a.subject.properties == b.subject.properties;
        let ways: [Likeness<'_, Hosted>; _] = [
            &|a, b| a.users == b.users && is_equal(a, b),
            &|a, b| a.users == b.users && !a.users.is_empty(),
            &is_equal,
            &|_, _| true,
        ];
        for (old, new) in paired(old, new, &ways) {
            let Some(layout) = new.as_ref().or(old.as_ref()) else { continue };
            let [old, new] = [&old, &new].map(|it| it.as_ref().map(|it| &it.subject));
            self.add(of_subject(&(Kind::Layout, layout.name.clone()), old, new), &layout.users);
        }
    }
}

type Likeness<'a, T> = &'a dyn Fn(&T, &T) -> bool;

/// Pairs by the first likeness as far as it goes, then by the next. What is left stands alone.
fn paired<T>(
    mut old: Vec<T>,
    mut new: Vec<T>,
    ways: &[Likeness<'_, T>],
) -> Vec<(Option<T>, Option<T>)> {
    let mut pairs = Vec::new();
    for is_like in ways {
        for was in std::mem::take(&mut old) {
            match new.iter().position(|is| is_like(&was, is)) {
                Some(index) => pairs.push((Some(was), Some(new.remove(index)))),
                None => old.push(was),
            }
        }
    }
    pairs.extend(old.into_iter().map(|was| (Some(was), None)));
    pairs.extend(new.into_iter().map(|is| (None, Some(is))));
    pairs
}

/// What a new or a removed entry point binds, on one line.
fn outline(entry: &Entry) -> String {
    let bindings = entry.facts.iter().filter(|((kind, _), _)| *kind == Kind::Binding);
    let bindings = bindings
        .filter_map(|((_, name), it)| Some(format!("{name} at {}", it.properties.first()?.1)));
    Some(Vec::from_iter(bindings).join("; "))
        .filter(|it| !it.is_empty())
        .unwrap_or_else(|| "nothing".to_owned())
}

fn between(old: &Facts, new: &Facts) -> Vec<Change> {
    let changes = BTreeSet::from_iter(old.keys().chain(new.keys())).into_iter().flat_map(|key| {
        let owner = old.get(key).or(new.get(key)).and_then(|it| it.owner.as_ref());
        let has_own_fate = owner.is_none_or(|it| old.contains_key(it) && new.contains_key(it));
        if has_own_fate { of_subject(key, old.get(key), new.get(key)) } else { Vec::new() }
    });
    changes.collect()
}

fn of_subject(
    (kind, name): &(Kind, String),
    old: Option<&Subject>,
    new: Option<&Subject>,
) -> Vec<Change> {
    let sides = || [old, new].into_iter().flatten();
    // A resource or a member that comes or goes is told by its first property.
    let told = if *kind == Kind::Layout || sides().count() == 2 { usize::MAX } else { 1 };
    let properties =
        BTreeSet::from_iter(sides().flat_map(|it| it.properties.iter().take(told)).map(|it| &it.0));
    let changes = properties.into_iter().filter_map(|property| {
        let [old, new] = [old, new].map(|side| {
            let values = side?.properties.iter().filter(|it| it.0 == *property).map(|it| &*it.1);
            Some(Vec::from_iter(values).join("; ")).filter(|it| !it.is_empty())
        });
        let implicit = property == "place" && sides().next_back().is_some_and(|it| it.is_implicit);
        (old != new).then(|| Change {
            kind: *kind,
            name: name.clone(),
            property: property.clone(),
            old,
            new,
            implicit,
        })
    });
    changes.collect()
}
