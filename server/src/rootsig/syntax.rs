//! The signature as it was written. The tree holds only what was understood, and says where
//! something was not, so that no later check builds on a guess.

use text_size::{TextRange, TextSize};

use super::vocabulary::{ElementKind, Key, Visibility};

#[derive(Clone, Debug)]
pub(super) struct Element {
    pub(super) kind: ElementKind,
    pub(super) range: TextRange,
    pub(super) name_range: TextRange,
    pub(super) register: Option<(u32, TextRange)>,
    pub(super) arguments: Vec<Argument>,
    pub(super) children: Vec<Element>,
    pub(super) damage: Damage,
}

/// What syntax faults have cost an element itself, apart from its children.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Damage {
    None,
    /// The value of an argument that does not move it, such as a filter.
    Setting,
    /// Perhaps its registers, offset or visibility, or a whole child.
    Placement,
}

#[derive(Clone, Debug)]
pub(super) struct Argument {
    pub(super) key: Key,
    /// From the name to the end of the value.
    pub(super) range: TextRange,
    pub(super) value: Value,
    pub(super) value_range: TextRange,
}

#[derive(Clone, Debug)]
pub(super) enum Value {
    Integer(u32),
    Float(f32),
    Name(&'static str),
    Flags(Vec<Flag>),
    Unreadable,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Flag {
    pub(super) name: &'static str,
    pub(super) range: TextRange,
    /// The `|` before it.
    pub(super) bar: Option<TextRange>,
}

impl Element {
    pub(super) fn new(kind: ElementKind, name_range: TextRange) -> Self {
        Self {
            kind,
            range: name_range,
            name_range,
            register: None,
            arguments: Vec::new(),
            children: Vec::new(),
            damage: Damage::None,
        }
    }

    pub(super) fn suffer(&mut self, damage: Damage) {
        self.damage = self.damage.max(damage);
    }

    /// Whether it and everything in it were understood.
    pub(super) fn is_intact(&self) -> bool {
        self.damage == Damage::None && self.children.iter().all(Self::is_intact)
    }

    pub(super) fn is_placed(&self) -> bool {
        self.damage < Damage::Placement
    }

    pub(super) fn argument(&self, key: Key) -> Option<&Argument> {
        self.arguments.iter().find(|argument| argument.key == key)
    }

    /// The range of an argument's value, or of the element's name if the argument is left out.
    pub(super) fn value_range(&self, key: Key) -> TextRange {
        self.argument(key).map_or(self.name_range, |argument| argument.value_range)
    }

    pub(super) fn integer(&self, key: Key) -> Option<u32> {
        match self.argument(key)?.value {
            Value::Integer(integer) => Some(integer),
            _ => None,
        }
    }

    pub(super) fn float(&self, key: Key) -> Option<f32> {
        match self.argument(key)?.value {
            Value::Float(float) => Some(float),
            _ => None,
        }
    }

    /// The name that an argument is set to, or its default.
    pub(super) fn name(&self, key: Key) -> &'static str {
        match self.argument(key) {
            Some(&Argument { value: Value::Name(name), .. }) => name,
            _ => key.default().unwrap_or_default(),
        }
    }

    pub(super) fn flags(&self, key: Key) -> &[Flag] {
        match self.argument(key) {
            Some(Argument { value: Value::Flags(flags), .. }) => flags,
            _ => &[],
        }
    }

    pub(super) fn visibility(&self) -> Visibility {
        Visibility::from_name(self.name(Key::Visibility))
    }

    /// The child whose text holds `offset`, or ends at it.
    pub(super) fn child_at(&self, offset: TextSize) -> Option<&Self> {
        let started = self.children.partition_point(|child| child.range.start() <= offset);
        self.children[..started].last().filter(|child| child.range.contains_inclusive(offset))
    }
}
