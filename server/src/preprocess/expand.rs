//! Defines macros and expands their calls by the rules of C.
//!
//! A macro is switched off while its own expansion is scanned, and its name, once met there, is
//! never expanded again.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use super::ledger::Expansion;
use super::macros::{Definition, Macro, Parameters};
use super::passage::Touch;
use super::{MAX_WORK, Preprocessor, line_of, predefined};
use crate::source::{Gap, Symbol, Token, TokenKind, Tokens, lex, mix, word};

const MAX_ARGUMENT_DEPTH: usize = 256;
const VARIADIC: Symbol = Symbol::of("__VA_ARGS__");
pub(super) const HAS_INCLUDE: Symbol = Symbol::of("__has_include");
const LINE: Symbol = Symbol::of("__LINE__");
const FILE: Symbol = Symbol::of("__FILE__");
const COUNTER: Symbol = Symbol::of("__COUNTER__");

/// A token on its way through expansion.
#[derive(Clone, Copy)]
pub(super) struct Scanned {
    pub(super) token: Token,
    /// It named a macro inside that macro's own expansion.
    spent: bool,
}

impl From<Token> for Scanned {
    fn from(token: Token) -> Self {
        Self { token, spent: false }
    }
}

pub(super) enum Pending {
    Token(Scanned),
    EndOfMacro(Rc<Macro>),
    /// Scanning an argument or a directive stops here.
    Fence,
}

impl Preprocessor<'_> {
    pub(super) fn define_builtins(&mut self) {
        let of_dxc = ["__COUNTER__", "__has_include"].into_iter().filter(|_| !self.is_fxc());
        for text in Vec::from_iter(of_dxc.chain(["__LINE__", "__FILE__"])) {
            let symbol = Symbol::of(text);
            let like = Token {
                symbol,
                range: Default::default(),
                expansion: 0,
                file: 0,
                kind: TokenKind::Name,
                gap: Gap::None,
            };
            let name = self.output.build(text.to_owned(), TokenKind::Name, Vec::new(), like);
            let definition =
                Definition { name, parameters: None, body: None, spelling: 1, place: 0 };
            self.macros.insert(Rc::new(Macro {
                definition,
                doubtful: false,
                expanding: Cell::new(false),
            }));
        }
    }

    /// Obeys a `#define`. `rest` follows the name, and ends at token `end` of the file.
    pub(super) fn define(&mut self, name: Token, mut rest: &[Token], end: usize) {
        let spelling = rest.iter().fold(0, |all, it| mix(all, it.symbol.bits() ^ it.gap as u64));
        let ends = |it: &Token| {
            u64::from(u32::from(it.range.start())) << 32 | u64::from(u32::from(it.range.end()))
        };
        let (place, mut parameters) = (rest.iter().map(ends).fold(0, mix), None);
        if rest
            .first()
            .is_some_and(|token| token.symbol == word::OPEN_PAREN && token.gap == Gap::None)
        {
            let Some(close) = rest.iter().position(|token| token.symbol == word::CLOSE_PAREN)
            else {
                return self.warn(&name, "this macro's parameter list has no `)`");
            };
            let list = &rest[1..close];
            let mut names: Vec<_> =
                list.iter().filter(|token| token.is_name()).map(|token| token.symbol).collect();
            let variadic = list.last().is_some_and(|token| token.symbol == word::ELLIPSIS);
            if variadic && !list.iter().nth_back(1).is_some_and(Token::is_name) {
                names.push(VARIADIC);
            }
            parameters = Some(Arc::new(Parameters { names, variadic }));
            rest = &rest[close + 1..];
        }
        let body = Some(end - rest.len()..end);
        let definition = Definition { name, parameters, body, spelling, place };
        self.touch(name.symbol, Touch { is_changed: true, ..Touch::default() });
        let (doubtful, expanding) = (self.in_doubt(), Cell::new(false));
        self.macros.insert(Rc::new(Macro { definition, doubtful, expanding }));
    }

    /// The next token as it stands, or `None` at a fence or the end of the file.
    pub(super) fn next_raw(&mut self) -> Option<Scanned> {
        loop {
            match self.pending.pop() {
                Some(Pending::Token(scanned)) => return Some(scanned),
                Some(Pending::EndOfMacro(definition)) => definition.expanding.set(false),
                Some(Pending::Fence) => {
                    self.pending.push(Pending::Fence);
                    return None;
                }
                None => return self.next_from_file().map(Scanned::from),
            }
        }
    }

    pub(super) fn next_expanded(&mut self) -> Option<Token> {
        self.next_scanned().map(|scanned| scanned.token)
    }

    fn next_scanned(&mut self) -> Option<Scanned> {
        loop {
            let scanned = self.next_raw()?;
            if let Some(plain) = self.scan(scanned) {
                return Some(plain);
            }
        }
    }

    /// Puts the next token out, or queues its expansion. Returns `false` at the end of the file.
    pub(super) fn expand_next(&mut self) -> bool {
        let Some(scanned) = self.next_raw() else { return false };
        self.spend(usize::from(self.work >= MAX_WORK), &scanned.token);
        let plain = self.scan(scanned);
        self.output.tokens.latest.extend(plain.map(|it| it.token));
        true
    }

    /// Gives the token back unless it calls a macro, whose expansion is then queued.
    fn scan(&mut self, mut scanned: Scanned) -> Option<Scanned> {
        let name = scanned.token;
        if name.is_name() {
            self.touch(name.symbol, Touch { is_put_out: !self.is_in_condition, is_changed: false });
        }
        let expandable =
            name.is_name() && !scanned.spent && !self.halted && name.symbol != HAS_INCLUDE;
        let Some(definition) = expandable.then(|| self.macros.get(name.symbol)).flatten().cloned()
        else {
            return Some(scanned);
        };
        scanned.spent = definition.expanding.get();
        (scanned.spent || !self.expand_call(name, definition)).then_some(scanned)
    }

    /// Runs `read` on these tokens alone.
    pub(super) fn within<T>(
        &mut self,
        tokens: &[impl Copy + Into<Scanned>],
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.pending.push(Pending::Fence);
        self.pending.extend(tokens.iter().rev().map(|token| Pending::Token((*token).into())));
        let result = read(self);
        while self.next_raw().is_some() {}
        self.pending.pop();
        result
    }

    pub(super) fn expand_fully(&mut self, tokens: &[Token]) -> Vec<Token> {
        self.within(tokens, |this| std::iter::from_fn(|| this.next_expanded()).collect())
    }

    fn expand_argument(&mut self, argument: &[Scanned], call: &Token) -> Vec<Scanned> {
        if self.argument_depth == MAX_ARGUMENT_DEPTH {
            self.halt(
                call,
                format!("macro calls are nested deeper than the limit of {MAX_ARGUMENT_DEPTH}"),
            );
            return Vec::new();
        }
        self.argument_depth += 1;
        let expanded =
            self.within(argument, |this| std::iter::from_fn(|| this.next_scanned()).collect());
        self.argument_depth -= 1;
        expanded
    }

    /// Queues the expansion, or returns false when a function-like macro is named but not called.
    fn expand_call(&mut self, name: Token, definition: Rc<Macro>) -> bool {
        let (mut arguments, mut last) = (Vec::new(), name);
        if let Some(parameters) = &definition.parameters {
            let directives = self.directives_obeyed;
            let open = match self.next_raw() {
                Some(next) if next.token.symbol == word::OPEN_PAREN => next.token,
                other => {
                    self.pending.extend(other.map(Pending::Token));
                    return false;
                }
            };
            let Some(collected) = self.collect_arguments(&name, parameters) else { return true };
            (arguments, last) = collected;
            if open.expansion != 0 && last.expansion == 0 || directives != self.directives_obeyed {
                self.spoil_passage();
                self.output.feels_every_edit = true;
            }
        }
        self.output.reads_stage |= name.symbol == predefined::TARGET_STAGE;
        self.note_version_macro(&name);
        self.asked_compiler |= predefined::QUESTIONS.contains(&name.symbol);
        if definition.doubtful || predefined::QUESTIONS.contains(&name.symbol) {
            let next = self.output.tokens.len();
            self.output.doubts.push(next..next + 1);
        }
        let expansion = self.record_expansion(name, last);
        let mut replacement = match definition.body.clone() {
            Some(body) => {
                self.substitute(&definition, body, &arguments, Token { expansion, ..name })
            }
            None => {
                self.spoil_passage();
                vec![self.builtin(Token { expansion, ..name }).into()]
            }
        };
        if let Some(first) = replacement.first_mut() {
            first.token.gap = name.gap;
        }
        if self.spend(replacement.len() + 1, &name) {
            definition.expanding.set(true);
            self.pending.push(Pending::EndOfMacro(definition));
            self.pending.extend(replacement.into_iter().rev().map(Pending::Token));
        }
        true
    }

    /// Calls that other macros bring in count as part of the call that was typed.
    fn record_expansion(&mut self, name: Token, last: Token) -> u32 {
        if name.expansion != 0 {
            return name.expansion;
        }
        let end =
            if last.expansion == 0 && last.file == name.file { last } else { name }.range.end();
        self.output.ledger.add_expansion(Expansion { call: name, end })
    }

    /// Reads up to the closing parenthesis, and returns it with one argument per parameter.
    fn collect_arguments(
        &mut self,
        name: &Token,
        parameters: &Parameters,
    ) -> Option<(Vec<Vec<Scanned>>, Token)> {
        let wanted = parameters.names.len();
        let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0_usize);
        let close = loop {
            let Some(mut next) = self.next_raw() else {
                if !self.halted {
                    self.warn(
                        name,
                        format!("this call of `{}` has no `)`", self.output.text(name)),
                    );
                }
                self.resume_after_line(current);
                return None;
            };
            match next.token.symbol {
                word::CLOSE_PAREN if depth == 0 => break next.token,
                word::COMMA
                    if depth == 0 && !(parameters.variadic && arguments.len() + 1 == wanted) =>
                {
                    arguments.push(std::mem::take(&mut current));
                    continue;
                }
                word::OPEN_PAREN => depth += 1,
                word::CLOSE_PAREN => depth -= 1,
                symbol => {
                    next.spent |= self.macros.get(symbol).is_some_and(|named| named.expanding.get())
                }
            }
            current.push(next);
            self.spend(1, name).then_some(())?;
        };
        if wanted > 0 || !current.is_empty() {
            arguments.push(current);
        }
        if parameters.variadic && arguments.len() + 1 == wanted {
            arguments.push(Vec::new());
        }
        if arguments.len() != wanted {
            let (text, given) = (self.output.text(name), arguments.len());
            self.warn(
                name,
                format!("`{text}` takes {wanted} arguments but is given {given}, so it is skipped"),
            );
            return None;
        }
        Some((arguments, close))
    }

    /// Gives back the lines that a half-typed call swallowed.
    fn resume_after_line(&mut self, swallowed: Vec<Scanned>) {
        let later = swallowed.into_iter().skip_while(|scanned| !scanned.token.starts_line());
        let later: Vec<_> = later.map(Pending::Token).collect();
        self.pending.extend(later.into_iter().rev());
    }

    fn substitute(
        &mut self,
        definition: &Macro,
        body: Tokens,
        arguments: &[Vec<Scanned>],
        call: Token,
    ) -> Vec<Scanned> {
        let Some(file) = self.output.numbering.file(definition.name.file).map(Arc::clone) else {
            return Vec::new();
        };
        let body = &file.lexed().tokens[body];
        let names = definition.parameters.as_ref().map_or(&[][..], |parameters| &parameters.names);
        let parameter = |index: usize| {
            names.iter().position(|name| Some(*name) == body.get(index).map(|token| token.symbol))
        };
        let mut expanded: Vec<Option<Vec<Scanned>>> = vec![None; arguments.len()];
        let mut result: Vec<Scanned> = Vec::with_capacity(body.len());
        // Where the left operand of a `##` starts. It is empty when that is the end of `result`.
        let (mut operand, mut pasting, mut index) = (0, false, 0);
        while index < body.len() && self.spend(names.len() / 16, &call) {
            let token =
                Token { file: definition.name.file, expansion: call.expansion, ..body[index] };
            index += 1;
            if token.symbol == word::PASTE {
                pasting = true;
                continue;
            }
            let start = result.len();
            if let Some(number) = parameter(index).filter(|_| token.symbol == word::HASH) {
                index += 1;
                let argument = match self.is_fxc() {
                    true => &self.expand_argument(&arguments[number], &call),
                    false => &arguments[number],
                };
                result.push(self.quote(argument, token).into());
            } else if let Some(number) = parameter(index - 1) {
                let pasted =
                    pasting || body.get(index).is_some_and(|next| next.symbol == word::PASTE);
                let argument = if pasted && !self.options.legacy_macro_expansion {
                    &arguments[number]
                } else {
                    expanded[number]
                        .get_or_insert_with(|| self.expand_argument(&arguments[number], &call))
                };
                self.spend(argument.len(), &call);
                result.extend(argument);
                if let Some(first) = result.get_mut(start) {
                    first.token.gap = token.gap;
                }
                // In `, ## __VA_ARGS__` the comma goes when there is nothing to follow it.
                if pasting && start > operand && result[start - 1].token.symbol == word::COMMA {
                    pasting = false;
                    if argument.is_empty() {
                        result.pop();
                    }
                }
            } else {
                result.push(token.into());
            }
            if !std::mem::take(&mut pasting) {
                operand = start.min(result.len());
            } else if operand < start
                && start < result.len()
                && let Some(pasted) = self.paste(result[start - 1].token, result[start].token, call)
            {
                result.splice(start - 1..=start, [pasted.into()]);
            }
        }
        result
    }

    /// Joins two tokens, unless their text is not one token.
    fn paste(&mut self, left: Token, right: Token, call: Token) -> Option<Token> {
        let text = format!("{}{}", self.output.text(&left), self.output.text(&right));
        self.spend(text.len() + 8, &call);
        let [Token { kind, .. }] = lex(&text).tokens[..] else { return None };
        Some(self.output.build(text, kind, vec![left, right], Token { gap: left.gap, ..call }))
    }

    fn quote(&mut self, argument: &[Scanned], hash: Token) -> Token {
        let mut text = String::from('"');
        for (index, Scanned { token, .. }) in argument.iter().enumerate() {
            if index > 0 && token.gap != Gap::None {
                text.push(' ');
            }
            let spelling = self.output.text(token);
            match token.kind {
                TokenKind::String | TokenKind::Character => {
                    text += &spelling.replace('\\', r"\\").replace('"', "\\\"")
                }
                _ => text += &spelling,
            }
        }
        text.push('"');
        self.spend(text.len() + 8, &hash);
        self.output.build(
            text,
            TokenKind::String,
            argument.iter().map(|scanned| scanned.token).collect(),
            hash,
        )
    }

    fn builtin(&mut self, name: Token) -> Token {
        let site = self.output.site(&name);
        let (text, kind) = match name.symbol {
            LINE => {
                self.output.feels_every_edit = true;
                let shift = self.cursors.last().map_or(0, |cursor| cursor.line_shift);
                ((line_of(&site) + shift).to_string(), TokenKind::Number)
            }
            FILE => (format!("{:?}", site.file.path()), TokenKind::String),
            _ => (self.counter.to_string(), TokenKind::Number),
        };
        self.counter += u32::from(name.symbol == COUNTER);
        self.spend(8, &name);
        self.output.build(text, kind, Vec::new(), name)
    }
}
