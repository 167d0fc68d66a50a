//! What the tokens of one file show of its structs, with no header read: their members' names, and
//! whether their bytes are handed on.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use text_size::TextRange;

use super::cpp::keyword;
use crate::data::MemberName;
use crate::source::{Location, SourceFile, Symbol, Token, word};

/// How many tokens may stand between `struct` and its `{`.
const MAX_HEAD: usize = 40;
const MAX_MEMBERS: usize = 1024;
const MAX_DEPTH: usize = 256;
/// Templates whose argument is no sign of an upload.
const CONTAINERS: [&str; 10] = [
    "vector",
    "array",
    "unique_ptr",
    "shared_ptr",
    "make_unique",
    "make_shared",
    "optional",
    "list",
    "deque",
    "span",
];

pub(crate) struct StructSketch {
    /// Its own, or else that of the variable or the typedef after it.
    pub(crate) name: String,
    /// Where its definition starts, and its `{`.
    pub(crate) start: Location,
    pub(crate) brace: TextRange,
    /// The variable that is declared with it.
    variable: Option<Symbol>,
    pub(crate) members: Vec<MemberName>,
}

/// A `{` that is open.
struct Open {
    /// `None` unless it is a struct's or a union's.
    sketch: Option<StructSketch>,
    seen: FxHashSet<Symbol>,
    /// The rest of the declaration names no member.
    is_skipping: bool,
    parentheses: usize,
}

/// If the `{` that follows these tokens opens a struct, the position of its keyword, and its name.
fn head(before: &[Token]) -> Option<(usize, Option<&Token>)> {
    let is_key = |it: &Token| matches!(it.symbol, word::STRUCT | word::CLASS | word::UNION);
    let ends = |it: &Token| {
        is_key(it) || matches!(it.symbol, word::SEMICOLON | word::OPEN_BRACE | word::CLOSE_BRACE)
    };
    let distance = before.iter().rev().take(MAX_HEAD).position(ends)?;
    let key = before.len() - 1 - distance;
    let is_enumeration = key > 0 && before[key - 1].symbol == word::ENUM;
    let rest = Some(&before[key + 1..]).filter(|_| is_key(&before[key]) && !is_enumeration)?;
    let rest = rest.split(|it| it.symbol == word::COLON).next()?;
    match rest.iter().rfind(|it| it.symbol != keyword::FINAL) {
        Some(last) if last.is_name() => Some((key, Some(last))),
        // This is a function, unless the parentheses are those of an alignment.
        Some(_) if !matches!(rest[0].symbol, keyword::ALIGNAS | keyword::DECLSPEC) => None,
        _ => Some((key, None)),
    }
}

impl StructSketch {
    pub(crate) fn all_in(file: &Arc<SourceFile>) -> Vec<Self> {
        let (tokens, text) = (&file.lexed().tokens, file.text());
        let (mut all, mut open) = (Vec::new(), Vec::<Open>::new());
        for (at, token) in tokens.iter().enumerate() {
            let next = tokens.get(at + 1);
            match (token.symbol, open.last_mut()) {
                (word::OPEN_BRACE, _) => {
                    let sketch = head(&tokens[..at]).map(|(key, name)| Self {
                        name: name.map(|it| text[it.range].to_owned()).unwrap_or_default(),
                        start: Location::new(file, tokens[key].range),
                        brace: token.range,
                        variable: None,
                        members: Vec::new(),
                    });
                    open.push(Open {
                        sketch,
                        seen: FxHashSet::default(),
                        is_skipping: false,
                        parentheses: 0,
                    });
                    if open.len() > MAX_DEPTH {
                        break;
                    }
                }
                (word::CLOSE_BRACE, _) => {
                    let Some(mut sketch) = open.pop().and_then(|it| it.sketch) else {
                        // A function's body ends its declaration, though no `;` follows.
                        open.last_mut()
                            .into_iter()
                            .for_each(|it| it.is_skipping &= next.is_none_or(|it| !it.is_name()));
                        continue;
                    };
                    let variable = next.filter(|it| it.is_name());
                    sketch.variable = variable.map(|it| it.symbol);
                    match (
                        sketch.name.is_empty(),
                        variable,
                        open.last_mut().and_then(|it| it.sketch.as_mut()),
                    ) {
                        (true, None, Some(outer)) => outer.members.append(&mut sketch.members),
                        (true, Some(variable), _) => sketch.name = text[variable.range].to_owned(),
                        _ => {}
                    }
                    all.extend((!sketch.members.is_empty()).then_some(sketch));
                }
                (_, Some(inner)) if inner.sketch.is_some() => {
                    inner.read(&tokens[..=at], next, text)
                }
                _ => {}
            }
        }
        all
    }
}

impl Open {
    /// Takes the last of the tokens.
    fn read(&mut self, tokens: &[Token], next: Option<&Token>, text: &str) {
        let [.., before, token] = tokens else { return };
        match token.symbol {
            word::OPEN_PAREN | word::OPEN_BRACKET => self.parentheses += 1,
            word::CLOSE_PAREN | word::CLOSE_BRACKET => {
                self.parentheses = self.parentheses.saturating_sub(1)
            }
            word::SEMICOLON => (self.is_skipping, self.parentheses) = (false, 0),
            word::STATIC | word::TYPEDEF | word::USING | keyword::FRIEND | word::OPERATOR => {
                self.is_skipping = true
            }
            _ if self.is_skipping || self.parentheses > 0 || !token.is_name() => {}
            name => {
                let is_key =
                    matches!(before.symbol, word::STRUCT | word::CLASS | word::UNION | word::ENUM);
                let follows_type = before.is_name() && !is_key
                    || matches!(
                        before.symbol,
                        word::GREATER | word::SHIFT_RIGHT | word::COMMA | word::CLOSE_BRACE
                    );
                let ends = next.is_some_and(|it| {
                    matches!(it.symbol, word::SEMICOLON | word::COMMA | word::ASSIGN | word::COLON)
                        || matches!(it.symbol, word::OPEN_BRACKET | word::OPEN_BRACE)
                });
                let is_label = matches!(
                    name,
                    keyword::PUBLIC | keyword::PRIVATE | keyword::PROTECTED | keyword::CONST
                );
                if let Some(sketch) =
                    self.sketch.as_mut().filter(|it| it.members.len() < MAX_MEMBERS)
                    && follows_type
                    && ends
                    && !is_label
                    && self.seen.insert(name)
                {
                    sketch.members.push(MemberName::new(&text[token.range]));
                }
            }
        }
    }
}

/// Whether these files take the struct's size or address, cast memory to it, or give it to a
/// template of their own. A struct that the host only computes with has none of that.
pub(crate) fn is_uploaded(sketch: &StructSketch, files: &[Arc<SourceFile>]) -> bool {
    let ty = Symbol::of(&sketch.name);
    let windows = || files.iter().flat_map(|file| file.lexed().tokens.windows(5));
    let declared = windows().filter(|it| it[0].symbol == ty).filter_map(|it| {
        let name = it[1..3].iter().find(|it| !matches!(it.symbol, word::STAR | word::AMPERSAND))?;
        name.is_name().then_some(name.symbol)
    });
    let variables = FxHashSet::from_iter(declared.chain(sketch.variable));
    let is_container = |name: Symbol| CONTAINERS.iter().any(|it| Symbol::of(it) == name);
    windows().any(|window| {
        let [first, second, name, last] = [0, 1, 2, 3].map(|index| window[index].symbol);
        let is_measured = (first, second) == (word::SIZEOF, word::OPEN_PAREN);
        match name == ty {
            true if last == word::STAR => {
                matches!(
                    (second, window[4].symbol),
                    (word::LESS, word::GREATER) | (word::OPEN_PAREN, word::CLOSE_PAREN)
                ) && !is_container(first)
            }
            true if second == word::LESS => !is_container(first),
            true if is_measured || (second, last) == (word::SCOPE, word::CLOSE_PAREN) => true,
            _ if !variables.contains(&name) => false,
            _ => {
                is_measured
                    || second == word::AMPERSAND
                        && matches!(first, word::COMMA | word::OPEN_PAREN | word::ASSIGN)
            }
        }
    })
}
