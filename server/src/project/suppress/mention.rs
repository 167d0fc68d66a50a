//! Reads what follows the tool's name in a comment: a directive, a slip for one, or prose.

use text_size::{TextLen, TextRange, TextSize};

use crate::project::rule_name::{nearest_rule, rule_named};

pub(super) use crate::source::TOOL;

#[derive(Clone, Copy)]
pub(super) enum Scope {
    Line,
    File,
}

impl Scope {
    const ALL: [Self; 2] = [Self::Line, Self::File];

    fn verb(self) -> &'static str {
        match self {
            Self::Line => "allow",
            Self::File => "allow-file",
        }
    }
}

/// `hlsl-bindings: verb(list)`, of which any part but the name may be missing.
pub(super) struct Mention<'a> {
    /// The mention's place within the comment.
    pub(super) range: TextRange,
    pub(super) opens_comment: bool,
    has_colon: bool,
    verb: &'a str,
    is_opened: bool,
    /// Without both parentheses, only its first word.
    list: &'a str,
    is_closed: bool,
}

impl<'a> Mention<'a> {
    pub(super) fn all_in(comment: &'a str) -> impl Iterator<Item = Self> {
        let mut pieces = comment.split(TOOL);
        let lead = pieces.next().unwrap_or_default();
        let (mut start, mut opens_comment) =
            (lead.text_len(), !lead.contains(char::is_alphanumeric));
        pieces.map(move |rest| {
            let mention = Self::read(rest, start, std::mem::take(&mut opens_comment));
            start += TOOL.text_len() + rest.text_len();
            mention
        })
    }

    fn read(text: &'a str, start: TextSize, opens_comment: bool) -> Self {
        let (has_colon, rest) = skip(text, ':');
        let (verb, rest) = word(rest.trim_start_matches([' ', ':']));
        let (is_opened, rest) = skip(rest.trim_start(), '(');
        let closed = rest.split_once(')').filter(|_| is_opened);
        let (list, rest) = closed.unwrap_or_else(|| word(rest));
        let range = TextRange::at(start, TOOL.text_len() + text.text_len() - rest.text_len());
        Self { range, opens_comment, has_colon, verb, is_opened, list, is_closed: closed.is_some() }
    }

    /// `None` unless the mention has the form of a directive.
    pub(super) fn scope(&self) -> Option<Scope> {
        let scope = Scope::ALL.into_iter().find(|scope| scope.verb() == self.verb);
        scope.filter(|_| self.has_colon && self.is_closed)
    }

    pub(super) fn rules(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.list.split(',').map(str::trim).filter(|name| !name.is_empty())
    }

    /// The rules of a directive, each with its place within the comment.
    pub(super) fn placed_rules(&self) -> impl Iterator<Item = (&'a str, TextRange)> + use<'a> {
        let closing = TextSize::from(u32::from(self.is_closed));
        let mut start = self.range.end() - closing - self.list.text_len();
        let placed = self.list.split(',').map(move |piece| {
            let blanks = piece.text_len() - piece.trim_start().text_len();
            let range = TextRange::at(start + blanks, piece.trim().text_len());
            start += piece.text_len() + TextSize::of(',');
            (piece.trim(), range)
        });
        placed.filter(|(name, _)| !name.is_empty())
    }

    /// What is wrong with the mention, unless it is sound or is prose.
    pub(super) fn slip(&self) -> Option<String> {
        let verb = self.verb.to_lowercase();
        let resembles = |scope: &Scope| strsim::osa_distance(&verb, scope.verb()) <= 2;
        let scope = Scope::ALL.into_iter().find(resembles);
        let rules = Vec::from_iter(self.rules().filter_map(nearest_rule).map(|rule| rule.name));
        // Prose can show any two of these signs by chance.
        let signs = [self.has_colon, scope.is_some(), self.is_opened, !rules.is_empty()];
        let is_meant = signs.into_iter().filter(|&sign| sign).count() > 2;
        if !is_meant || (rules.is_empty() && !self.opens_comment) {
            return None;
        }
        if self.scope().is_some() && self.rules().next().is_some() {
            return self.rules().find_map(|name| rule_named(name).err());
        }
        let verb = scope.unwrap_or(Scope::Line).verb();
        let list = if rules.is_empty() { "RULE".to_owned() } else { rules.join(", ") };
        Some(format!("this comment silences nothing: did you mean `{TOOL}: {verb}({list})`?"))
    }
}

/// Whether `text` starts with `mark`, and what follows it.
fn skip(text: &str, mark: char) -> (bool, &str) {
    text.strip_prefix(mark).map_or((false, text), |rest| (true, rest))
}

/// The first word, and what follows it.
fn word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    let end = text.find(|it: char| !it.is_alphanumeric() && !matches!(it, '-' | '_'));
    text.split_at(end.unwrap_or(text.len()))
}
