//! Which global a name stands for, and which declaration a cursor is on.
//!
//! This reads tokens, not trees, so it works in half-typed code and in functions that no entry
//! point reaches. It knows locals, parameters, fields, base classes and namespaces.

use text_size::{TextRange, TextSize};

use super::View;
use super::declared::Declared;
use crate::analysis::Unit;
use crate::shader::{Global, Role};
use crate::source::{Symbol, Token, TokenKind, Tokens, word};

/// How far back the start of a declaration is looked for.
const LOOK_BACK: usize = 256;

/// What a cursor is on.
pub(super) struct Target<'a> {
    pub(super) unit: &'a Unit,
    /// One, unless a macro call declares several.
    pub(super) globals: Vec<&'a Global>,
    /// The name token of the member of a constant buffer, if it is on one.
    pub(super) member: Option<usize>,
    pub(super) range: TextRange,
    pub(super) is_declaration: bool,
}

impl<'a> Target<'a> {
    pub(super) fn resources(&self) -> impl Iterator<Item = Declared<'a>> {
        let is_member = |global: &Global| global.resources.is_empty() && self.globals.len() > 1;
        let globals = self.globals.iter().filter(move |global| !is_member(global));
        globals.flat_map(|global| Declared::of_global(self.unit, global))
    }
}

impl<'a> View<'a> {
    pub(super) fn target_at(self, offset: TextSize) -> Option<Target<'a>> {
        let tokens = &self.file.lexed().tokens;
        let from = tokens.partition_point(|token| token.range.end() < offset);
        let touching = tokens[from..].iter().take_while(|token| token.range.start() <= offset);
        let typed = touching.max_by_key(|token| token.is_name())?;
        self.units().find_map(|unit| {
            self.named_by(unit, typed).or_else(|| self.declared_around(unit, typed.range))
        })
    }

    fn named_by(self, unit: &'a Unit, typed: &Token) -> Option<Target<'a>> {
        let (file, tokens) = (unit.source.file_number(self.file)?, unit.source.tokens.whole());
        let is_copy = |token: &Token| token.range == typed.range && token.file == file;
        let index = tokens.iter().position(is_copy).filter(|_| typed.is_name())?;
        let owner = owner_of_field(tokens, index);
        let name = owner.unwrap_or(index);
        let mentions = mentions(unit, tokens[name].symbol);
        let (_, global) = mentions.into_iter().find(|(token, _)| *token == name)?;
        let member = match owner {
            Some(_) => {
                let buffer = &unit.shader.resources[global.buffer?];
                let fields = unit.shader.types.fields(buffer.ty.element);
                Some(fields.iter().find(|field| field.name == typed.symbol)?.name_token)
            }
            None => global.resources.is_empty().then_some(global.name_token),
        };
        let is_declaration = index == global.name_token;
        Some(Target { unit, globals: vec![global], member, range: typed.range, is_declaration })
    }

    fn declared_around(self, unit: &'a Unit, range: TextRange) -> Option<Target<'a>> {
        let holds = |extent: Option<TextRange>| extent.is_some_and(|it| it.contains_range(range));
        let is_here = |global: &&Global| {
            Declared::of_global(unit, global).next().is_some()
                && unit.source.site_at(global.name_token).is_in(self.file)
                && holds(self.head(unit, global))
        };
        let mut globals: Vec<_> = unit.shader.globals.iter().filter(is_here).collect();
        let is_own = |global: &&Global| holds(self.extent(unit, global.name_token..global.end));
        if globals.iter().any(is_own) {
            globals.retain(is_own);
        }
        let member = match globals[..] {
            [] => return None,
            [global] => global.resources.is_empty().then_some(global.name_token),
            _ => None,
        };
        Some(Target { unit, globals, member, range, is_declaration: true })
    }
}

/// Each token with this spelling that declares or means a global, with that global.
pub(super) fn mentions(unit: &Unit, name: Symbol) -> Vec<(usize, &Global)> {
    let tokens = unit.source.tokens.whole();
    let is_candidate = |global: &&Global| {
        tokens[global.name_token].symbol == name
            && !matches!(global.role, Role::Static | Role::Field)
    };
    let candidates: Vec<_> = unit.shader.globals.iter().filter(is_candidate).collect();
    if candidates.is_empty() {
        return Vec::new();
    }
    let namespaces = Namespaces::of(tokens);
    let (mut found, mut shadowed_until) = (Vec::<(usize, &Global)>::new(), 0);
    // The bodies of the structs that inherit a field of this name.
    let mut heirs = Vec::<Tokens>::new();
    for index in (0..tokens.len()).filter(|index| tokens[*index].symbol == name) {
        let before = |distance| symbol_before(tokens, index, distance);
        let visible = candidates.iter().copied();
        let visible =
            visible.filter(|global| global.name_token < index && global.role != Role::Block);
        let meant = if let Some(own) = candidates.iter().find(|global| global.name_token == index) {
            shadowed_until = 0;
            Some(*own)
        } else if before(1) == Some(word::SCOPE) {
            let qualifier = index.checked_sub(2).map(|index| &tokens[index]);
            let qualifier = qualifier.filter(|token| is_type_word(token)).map(|token| token.symbol);
            visible.clone().find(|global| namespaces.around(global.name_token).next() == qualifier)
        } else if index < shadowed_until
            || heirs.iter().any(|body| body.contains(&index))
            || before(1) == Some(word::DOT)
            || matches!(before(2), Some(word::REGISTER | word::PACKOFFSET))
            || tokens.get(index + 1).is_some_and(Token::is_name)
        {
            None
        } else if is_declared_at(tokens, index) {
            shadowed_until = scope_end(tokens, index);
            // A field also hides the global from the methods above it.
            let start = struct_start(tokens, shadowed_until);
            found.retain(|(token, _)| *token < start.unwrap_or(index));
            heirs.extend(start.into_iter().flat_map(|open| derived_bodies(tokens, open)));
            None
        } else {
            visible.min_by_key(|global| namespaces.distance(index, global.name_token))
        };
        found.extend(meant.map(|global| (index, global)));
    }
    found
}

/// The name and the body of each namespace, in the order of the text.
struct Namespaces(Vec<(Symbol, Tokens)>);

impl Namespaces {
    fn of(tokens: &[Token]) -> Self {
        let opens = |(_, run): &(usize, &[Token])| {
            run[0].symbol == word::NAMESPACE && run[2].symbol == word::OPEN_BRACE
        };
        let starts = tokens.windows(3).enumerate().filter(opens);
        Self(
            starts
                .map(|(index, run)| (run[1].symbol, index..scope_end(tokens, index + 3)))
                .collect(),
        )
    }

    /// Innermost first.
    fn around(&self, token: usize) -> impl Iterator<Item = Symbol> {
        self.0.iter().rev().filter(move |(_, body)| body.contains(&token)).map(|(name, _)| *name)
    }

    /// How far out a use must look to find a declaration. What needs `using` is farthest.
    fn distance(&self, mention: usize, declaration: usize) -> usize {
        let home = self.around(declaration).next();
        let mut outwards = self.around(mention).map(Some).chain([None]);
        outwards.position(|namespace| namespace == home).unwrap_or(usize::MAX)
    }
}

fn symbol_before(tokens: &[Token], index: usize, distance: usize) -> Option<Symbol> {
    Some(tokens[index.checked_sub(distance)?].symbol)
}

fn is_type_word(token: &Token) -> bool {
    token.is_name() && !matches!(token.symbol, word::RETURN | word::ELSE | word::DO | word::CASE)
}

/// 1 for an opening bracket, -1 for a closing one.
fn nesting(token: &Token) -> i32 {
    match token.symbol {
        word::OPEN_PAREN | word::OPEN_BRACKET | word::OPEN_BRACE => 1,
        word::CLOSE_PAREN | word::CLOSE_BRACKET | word::CLOSE_BRACE => -1,
        _ => 0,
    }
}

/// The bracket that the one at `close` closes.
fn opener(tokens: &[Token], close: usize) -> Option<usize> {
    let mut depth = 0;
    tokens.get(..=close)?.iter().rposition(|token| {
        depth += nesting(token);
        depth == 0
    })
}

/// The token before any subscripts that end at `last`.
pub(super) fn before_subscripts(tokens: &[Token], mut last: usize) -> Option<usize> {
    while tokens.get(last)?.symbol == word::CLOSE_BRACKET {
        last = opener(tokens, last)?.checked_sub(1)?;
    }
    Some(last)
}

/// For `field` in `owner.field` or `owner[i].field`, the token of `owner`.
fn owner_of_field(tokens: &[Token], field: usize) -> Option<usize> {
    let last = field.checked_sub(2).filter(|last| tokens[last + 1].symbol == word::DOT)?;
    before_subscripts(tokens, last)
}

/// For `owner` in `owner.field` or `owner[i].field`, the token of `field`.
pub(super) fn field_after(tokens: &[Token], owner: usize) -> Option<&Token> {
    let mut next = owner + 1;
    while tokens.get(next)?.symbol == word::OPEN_BRACKET {
        next = scope_end(tokens, next + 1) + 1;
    }
    tokens.get(next + 1).filter(|_| tokens[next].symbol == word::DOT)
}

/// Whether the name follows a type, directly or in a list of declarators.
fn is_declared_at(tokens: &[Token], index: usize) -> bool {
    let before = &tokens[index.saturating_sub(LOOK_BACK)..index];
    if before.last().is_none_or(|token| token.symbol != word::COMMA) {
        return ends_with_type(before);
    }
    let mut depth = 0;
    for (position, token) in before.iter().enumerate().rev() {
        depth += nesting(token);
        if depth > 0 || token.symbol == word::SEMICOLON {
            break;
        }
        if depth == 0 && token.is_name() && ends_with_type(&before[..position]) {
            return true;
        }
    }
    false
}

fn ends_with_type(tokens: &[Token]) -> bool {
    let mut depth = 0;
    for token in tokens.iter().rev() {
        match token.symbol {
            word::GREATER => depth += 1,
            word::SHIFT_RIGHT => depth += 2,
            _ if depth == 0 => return is_type_word(token),
            word::LESS => depth -= 1,
            word::COMMA | word::SCOPE => {}
            _ if token.kind == TokenKind::Punctuation => return false,
            _ => {}
        }
    }
    false
}

/// The token that ends the scope of a name declared at `index`: the brace that closes its block, or
/// for one in parentheses the end of the body or statement that follows them.
fn scope_end(tokens: &[Token], index: usize) -> usize {
    let (mut depth, mut left_parentheses) = (0, false);
    for (position, token) in tokens.iter().enumerate().skip(index) {
        depth += nesting(token);
        match token.symbol {
            word::CLOSE_PAREN if depth < 0 => (depth, left_parentheses) = (0, true),
            word::CLOSE_BRACE | word::SEMICOLON
                if depth == 0
                    && left_parentheses
                    && tokens.get(position + 1).is_none_or(|next| next.symbol != word::ELSE) =>
            {
                return position;
            }
            _ if depth < 0 => return position,
            _ => {}
        }
    }
    tokens.len()
}

/// The opening brace, if `close` ends a struct.
fn struct_start(tokens: &[Token], close: usize) -> Option<usize> {
    let open = opener(tokens, close)?;
    struct_heading(tokens, open).map(|_| open)
}

/// The name and the bases of the struct whose body starts at `open`.
fn struct_heading(tokens: &[Token], open: usize) -> Option<&[Token]> {
    let in_heading = |token: &&Token| {
        token.is_name() || matches!(token.symbol, word::COLON | word::COMMA | word::SCOPE)
    };
    let mut heading = tokens[..open].iter().rev().take_while(in_heading);
    let length = heading.position(|token| matches!(token.symbol, word::STRUCT | word::CLASS))?;
    Some(&tokens[open - length..open])
}

/// The bodies of the structs that derive, however indirectly, from the one whose body starts at `open`.
fn derived_bodies(tokens: &[Token], open: usize) -> Vec<Tokens> {
    let name = struct_heading(tokens, open).and_then(<[_]>::first);
    let (mut family, mut bodies) = (Vec::from_iter(name.map(|name| name.symbol)), Vec::new());
    for open in (open + 1..tokens.len()).filter(|it| tokens[*it].symbol == word::OPEN_BRACE) {
        if let Some([name, bases @ ..]) = struct_heading(tokens, open)
            && bases.iter().any(|base| family.contains(&base.symbol))
        {
            family.push(name.symbol);
            bodies.push(open..scope_end(tokens, open + 1));
        }
    }
    bodies
}
