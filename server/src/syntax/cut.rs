//! Cuts the tokens of a unit into top-level items, without parsing them.
//!
//! Invariant: a missing `;` or bracket damages one item. The cut ends it where the next
//! declaration plainly starts.

use super::brackets::{Brackets, MAX_DEPTH};
use super::effect;
use super::entry::stands_out;
use super::path::{Qualifiers, template_arguments_end};
use crate::preprocess::Preprocessed;
use crate::source::{Gap, Symbol, Token, TokenKind, Tokens, word};

/// How far a `<` is followed in search of its `>`, which keeps a run of them from taking for ever.
const MAX_TEMPLATE_HEADER_TOKENS: usize = 256;

/// The cut ends at the first item past this many.
pub(super) const MAX_ITEMS: usize = 200_000;

const STATIC_ASSERT: Symbol = Symbol::of("_Static_assert");

#[derive(Clone)]
pub(crate) struct Item {
    pub(crate) tokens: Tokens,
    pub(crate) kind: ItemKind,
    /// The spelling of the one name that it declares, where its kind points to one.
    pub(crate) name: Option<Symbol>,
    /// How far its `{` is from its start, if it ends with a function's body or a struct's members.
    pub(crate) brace: Option<u32>,
    /// It is a function that [`stands_out`].
    pub(crate) stands_out: bool,
    /// The punctuation that it lacks at its end.
    pub(super) ending: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ItemKind {
    /// Declares this function and nothing else, so parsing it can wait until it is called.
    Function {
        name: usize,
    },
    /// Declares this struct or static variable and nothing else, so parsing it can wait too.
    Named {
        name: usize,
    },
    NamespaceStart(Option<Symbol>),
    NamespaceEnd,
    /// Must be parsed to know what it declares.
    Other,
}

impl Item {
    /// The same item, with `distance` more tokens before it.
    pub(super) fn after(&self, distance: usize) -> Self {
        let kind = match self.kind {
            ItemKind::Function { name } => ItemKind::Function { name: name + distance },
            ItemKind::Named { name } => ItemKind::Named { name: name + distance },
            other => other,
        };
        Self { tokens: self.tokens.start + distance..self.tokens.end + distance, kind, ..*self }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Damage {
    /// The punctuation is missing after or for this token.
    Missing(&'static str, usize),
    Unexpected(usize),
    /// A name that can only be a macro, or a word that is being typed.
    UnknownMacro(usize),
    TooDeep(usize),
}

/// Cuts the tokens in `range` as if there were no others. Indices count from its start.
pub(super) fn cut(source: &Preprocessed, range: Tokens) -> (Vec<Item>, Vec<Damage>) {
    let (base, tokens) = (range.start, &source.tokens[range]);
    let brackets = Brackets::pair(tokens);
    let tokens = &tokens[..brackets.too_deep.unwrap_or(tokens.len())];
    let mut cutter = Cutter {
        source,
        tokens,
        items: Vec::new(),
        damage: Vec::from_iter(brackets.too_deep.map(Damage::TooDeep)),
        brackets,
    };
    let (mut at, mut namespaces) = (0, Vec::new());
    while let Some(token) = tokens.get(at).filter(|_| cutter.items.len() <= MAX_ITEMS) {
        let technique = effect::technique_body(source, base + at).map(|body| body - base);
        if let Some(close) = technique.and_then(|body| cutter.brackets.closer(body)) {
            at = close + 1;
            continue;
        }
        let name = tokens.get(at + 1).filter(|name| name.is_name());
        let brace = at + 1 + usize::from(name.is_some());
        at = match token.symbol {
            word::SEMICOLON => at + 1,
            word::NAMESPACE
                if cutter.is(brace, word::OPEN_BRACE) && namespaces.len() < MAX_DEPTH =>
            {
                namespaces.push(brace);
                cutter.push(
                    at..brace + 1,
                    ItemKind::NamespaceStart(name.map(|name| name.symbol)),
                    "",
                )
            }
            word::CLOSE_BRACE if namespaces.pop().is_some() => {
                cutter.push(at..at + 1, ItemKind::NamespaceEnd, "")
            }
            _ if token.is_name() || matches!(token.symbol, word::OPEN_BRACKET | word::SCOPE) => {
                cutter.item(at)
            }
            _ => {
                cutter.damage.push(Damage::Unexpected(at));
                cutter.brackets.closer(at).unwrap_or(at) + 1
            }
        };
    }
    cutter.damage.extend(namespaces.first().map(|brace| Damage::Missing("}", *brace)));
    (cutter.items, cutter.damage)
}

/// Whether the braces after this keyword hold declarations.
pub(super) fn has_members(keyword: Symbol) -> bool {
    matches!(
        keyword,
        word::STRUCT
            | word::CLASS
            | word::INTERFACE
            | word::UNION
            | word::ENUM
            | word::CBUFFER
            | word::TBUFFER
            | word::NAMESPACE
    )
}

fn is_keyword(symbol: Symbol) -> bool {
    const SHARED: Symbol = Symbol::of("shared");
    const ACCESS: [Symbol; 3] =
        [Symbol::of("public"), Symbol::of("protected"), Symbol::of("private")];
    has_members(symbol)
        || matches!(symbol, word::TYPEDEF | word::USING | word::TEMPLATE | word::OPERATOR | SHARED)
        || Qualifiers::of(symbol).is_some()
        || ACCESS.contains(&symbol)
}

struct Cutter<'a> {
    source: &'a Preprocessed,
    tokens: &'a [Token],
    brackets: Brackets,
    items: Vec<Item>,
    damage: Vec<Damage>,
}

/// What has been seen of an item outside its brackets.
#[derive(Default)]
struct Header {
    /// The names that are not keywords, up to the first `:` or `=`: how many, and the last.
    names: usize,
    last_name: usize,
    /// `struct`, `cbuffer`, `typedef` or the like.
    keyword: Option<Symbol>,
    is_static: bool,
    is_function: bool,
    annotated: bool,
    has_value: bool,
    /// It declares more than one name, or one in another scope.
    complex: bool,
    brace: Option<usize>,
}

impl Cutter<'_> {
    fn is(&self, index: usize, symbol: Symbol) -> bool {
        self.tokens.get(index).is_some_and(|token| token.symbol == symbol)
    }

    fn is_name(&self, index: usize) -> bool {
        self.tokens.get(index).is_some_and(Token::is_name)
    }

    fn push(&mut self, tokens: Tokens, kind: ItemKind, ending: &'static str) -> usize {
        let end = tokens.end;
        self.items.push(Item { tokens, kind, name: None, brace: None, stands_out: false, ending });
        end
    }

    /// Cuts the item that starts at `start`, and returns where the next one does.
    fn item(&mut self, start: usize) -> usize {
        let (mut header, mut at) = (Header::default(), start);
        loop {
            if let Some(end) = self.trailing_macro_end(at, &header) {
                self.damage.push(Damage::UnknownMacro(at + 1));
                self.push(start..at + 1, ItemKind::Other, ";");
                return end;
            }
            let Some(token) =
                self.tokens.get(at).filter(|_| at == start || !self.starts_next(at, &header))
            else {
                return self.unfinished(start..at, &header);
            };
            let mut next = at + 1;
            match token.symbol {
                word::SEMICOLON => return self.finish(start..next, &header),
                word::CLOSE_BRACE => return self.unfinished(start..at, &header),
                word::OPEN_PAREN | word::OPEN_BRACKET | word::OPEN_BRACE => {
                    let Some(close) = self.brackets.closer(at) else {
                        return self.unclosed(start, at, &header);
                    };
                    next = close + 1;
                    let declares = !header.annotated && !header.has_value;
                    if token.symbol == word::OPEN_PAREN && declares {
                        if header.names == 1 && !header.is_function && self.is_name(at - 1) {
                            self.damage.extend(
                                (!self.is(at - 1, STATIC_ASSERT))
                                    .then_some(Damage::UnknownMacro(at - 1)),
                            );
                            return next;
                        }
                        header.is_function = true;
                    }
                    if token.symbol == word::OPEN_BRACE {
                        header.brace = Some(at);
                        if header.is_function
                            || matches!(header.keyword, Some(word::CBUFFER | word::TBUFFER))
                        {
                            return self.finish(start..next, &header);
                        }
                        header.complex |=
                            header.keyword.is_some() && !self.is(next, word::SEMICOLON);
                    }
                }
                word::LESS if !header.has_value => {
                    let after_template = self
                        .is(at - 1, word::TEMPLATE)
                        .then(|| self.template_header_end(at))
                        .flatten();
                    let skipped =
                        after_template.or_else(|| effect::annotation_end(self.tokens, at));
                    next =
                        skipped.or_else(|| template_arguments_end(self.tokens, at)).unwrap_or(next);
                }
                word::ASSIGN => header.has_value = !header.is_function,
                word::COLON => header.annotated = true,
                word::COMMA => header.complex = true,
                word::SCOPE => header.complex |= header.names > 1 && !header.has_value,
                word::OPERATOR => (header.is_function, header.complex) = (true, true),
                word::STATIC => header.is_static = true,
                // `= compile ps_2_0 Blur()` has three names in a row, but declares nothing.
                effect::COMPILE
                    if header.has_value && self.is_name(next) && self.is_name(next + 1) =>
                {
                    next += 2
                }
                symbol if has_members(symbol) || matches!(symbol, word::TYPEDEF | word::USING) => {
                    header.keyword.get_or_insert(token.symbol);
                }
                _ if token.is_name()
                    && !(header.annotated
                        || header.has_value
                        || header.is_function
                        || is_keyword(token.symbol)) =>
                {
                    header.names += usize::from(
                        at == start || !self.is(at - 1, word::SCOPE) || header.names == 0,
                    );
                    header.last_name = at;
                }
                _ => {}
            }
            at = next;
        }
    }

    /// The end of `name REGISTER(4);`, where the macro that brings the colon is not defined.
    fn trailing_macro_end(&self, at: usize, header: &Header) -> Option<usize> {
        let is_declarator = header.names == 1
            && !header.is_function
            && !header.has_value
            && !header.annotated
            && self.is_name(at)
            && !self.tokens[at].starts_line();
        let close = (is_declarator
            && self.is_name(at + 1)
            && self.is(at + 2, word::OPEN_PAREN)
            && !is_keyword(self.tokens[at].symbol))
        .then(|| self.brackets.closer(at + 2))??;
        (self.is(close + 1, word::SEMICOLON) && !self.is(at + 1, word::OPERATOR))
            .then_some(close + 2)
    }

    fn template_header_end(&self, open: usize) -> Option<usize> {
        let mut depth = 0;
        let closes = |token: &Token| {
            depth += match token.symbol {
                word::LESS => 1,
                word::GREATER => -1,
                word::SHIFT_RIGHT => -2,
                _ => 0,
            };
            depth <= 0
        };
        self.tokens[open..]
            .iter()
            .take(MAX_TEMPLATE_HEADER_TOKENS)
            .position(closes)
            .map(|offset| open + offset + 1)
    }

    /// Whether the token cannot continue the item, but can start a declaration.
    fn starts_next(&self, at: usize, header: &Header) -> bool {
        self.looks_like_declaration(at, header) && self.may_end_before(at, header)
    }

    fn looks_like_declaration(&self, at: usize, header: &Header) -> bool {
        let token = &self.tokens[at];
        if !token.is_name() {
            // `[[vk::binding(0)]]` or `[numthreads(1, 1, 1)]`, and not a dimension.
            let is_attribute = self.is(at + 1, word::OPEN_BRACKET)
                || self.is_name(at + 1) && self.is(at + 2, word::OPEN_PAREN);
            return token.symbol == word::OPEN_BRACKET && token.starts_line() && is_attribute;
        }
        // `Texture2D albedo`, and not the `const x` of `float const x`.
        let is_type_and_name = self.is_name(at + 1)
            && token.symbol != effect::COMPILE
            && (token.starts_line() || !is_keyword(token.symbol) || header.names > 1);
        // `Buffer<uint>`, and not a comparison in a value.
        let is_template_type = self.is(at + 1, word::LESS)
            && token.starts_line()
            && header.names > 0
            && !header.has_value
            && header.keyword.is_none();
        is_type_and_name || is_template_type
    }

    /// Whether the item could be whole, or broken off while it is typed, before this token.
    fn may_end_before(&self, at: usize, header: &Header) -> bool {
        let (token, previous) = (&self.tokens[at], &self.tokens[at - 1]);
        match previous.symbol {
            // A type goes on after `static`, but not on the line after a bare `: register`.
            _ if previous.is_name() => {
                !is_keyword(previous.symbol)
                    || token.starts_line() && previous.symbol == word::REGISTER
            }
            word::CLOSE_BRACE | word::CLOSE_PAREN => true,
            // After a name it closes a dimension, and before one an attribute.
            word::CLOSE_BRACKET => header.names > 1,
            // With no name yet, it closes `template <...>`.
            word::GREATER => header.names > 0 && token.starts_line(),
            _ if previous.kind != TokenKind::Punctuation => true,
            // After `=`, `:` or `,`, only the layout tells.
            _ => token.starts_line() && !is_keyword(token.symbol) || token.gap == Gap::Margin,
        }
    }

    fn finish(&mut self, tokens: Tokens, header: &Header) -> usize {
        let name = header.last_name;
        let kind = match header.keyword {
            _ if header.complex || header.names == 0 => ItemKind::Other,
            None if header.is_function => ItemKind::Function { name },
            None if header.is_static && !header.annotated => ItemKind::Named { name },
            Some(word::STRUCT | word::CLASS) if header.names == 1 => ItemKind::Named { name },
            _ => ItemKind::Other,
        };
        let is_named = kind != ItemKind::Other;
        let brace = header.brace.filter(|_| is_named && !header.has_value);
        self.items.push(Item {
            name: is_named.then(|| self.tokens[name].symbol),
            stands_out: matches!(kind, ItemKind::Function { .. })
                && stands_out(self.source, &self.tokens[tokens.start], &self.tokens[name]),
            brace: brace.map(|it| (it - tokens.start) as u32),
            tokens: tokens.clone(),
            kind,
            ending: "",
        });
        tokens.end
    }

    fn unfinished(&mut self, tokens: Tokens, header: &Header) -> usize {
        if header.names == 1 && header.keyword.is_none() && header.last_name + 1 == tokens.end {
            self.damage.push(Damage::UnknownMacro(header.last_name));
            return tokens.end;
        }
        self.damage.push(Damage::Missing(";", tokens.end - 1));
        self.push(tokens, ItemKind::Other, ";")
    }

    /// Ends an item whose bracket is never closed before the next line that starts a declaration.
    fn unclosed(&mut self, start: usize, open: usize, header: &Header) -> usize {
        let is_brace = self.is(open, word::OPEN_BRACE);
        let starts_item = |at: &usize| {
            let token = &self.tokens[*at];
            let declares = token.is_name()
                && (self.is_name(at + 1) || self.is(at + 1, word::LESS))
                && token.symbol != word::RETURN;
            let has_attribute = token.symbol == word::OPEN_BRACKET;
            let in_list = matches!(self.tokens[at - 1].symbol, word::COMMA)
                && header.names > 1
                && !header.annotated;
            (declares || has_attribute)
                && if is_brace {
                    token.gap == Gap::Margin
                } else {
                    token.gap == Gap::Margin || token.starts_line() && !in_list
                }
        };
        let end = (open + 1..self.tokens.len()).find(starts_item).unwrap_or(self.tokens.len());
        let (missing, ending) = match self.tokens[open].symbol {
            word::OPEN_BRACE => ("}", "};"),
            word::OPEN_PAREN => (")", ");"),
            _ => ("]", "];"),
        };
        self.damage.push(Damage::Missing(missing, open));
        self.push(start..end, ItemKind::Other, ending)
    }
}
