//! Reads `register(...)` and `packoffset(...)` as DXC does.
//!
//! Text that a define could mend is [`Unreadable::Undefined`], never malformed.

pub(super) mod fxc;

use crate::preprocess::Preprocessed;
use crate::source::{Symbol, Token, TokenKind, Tokens, word};

#[derive(Clone, Debug)]
pub(crate) struct Annotated<T> {
    /// From the keyword to the closing parenthesis.
    pub(crate) tokens: Tokens,
    pub(crate) value: Result<T, Unreadable>,
}

#[derive(Clone, Debug)]
pub(crate) enum Unreadable {
    Malformed {
        token: usize,
        message: String,
    },
    /// The token is, or is pasted from, a macro that is not defined.
    Undefined {
        token: usize,
        name: String,
    },
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Register {
    /// The token that names a profile.
    pub(crate) profile: Option<usize>,
    pub(crate) slot: Option<WrittenSlot>,
    /// With its brackets. DXC reads it and then drops it.
    pub(crate) subscript: Option<Tokens>,
    /// What FXC adds to the number for the subscript.
    pub(crate) added: u32,
    /// Other characters follow the number, as in `t3x`. Only FXC reads such a register.
    pub(crate) has_suffix: bool,
    pub(crate) audience: Audience,
    /// The number, and its token.
    pub(crate) space: Option<(u32, usize)>,
}

impl Register {
    /// Whether it has neither a profile nor a subscript. Up to 5.0, FXC sees a space only then.
    pub(crate) fn is_plain(&self) -> bool {
        self.profile.is_none() && self.subscript.is_none()
    }
}

/// The builds that a register is written for. Only FXC heeds a profile in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Audience {
    #[default]
    ThisBuild,
    OtherBuilds,
    /// It names a profile, and that of the build is not known.
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct WrittenSlot {
    /// In lower case.
    pub(crate) letter: char,
    pub(crate) is_upper_case: bool,
    pub(crate) number: u32,
    pub(crate) token: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct PackOffset {
    pub(crate) row: u32,
    /// 0 for `.x`, also where none is written.
    pub(crate) component: u32,
}

impl PackOffset {
    pub(crate) fn bytes(self) -> u64 {
        16 * u64::from(self.row) + 4 * u64::from(self.component)
    }
}

struct Reader<'a> {
    source: &'a Preprocessed,
    /// What is left between the parentheses.
    rest: Tokens,
}

pub(super) fn register(source: &Preprocessed, tokens: Tokens) -> Annotated<Register> {
    Annotated { value: Reader::new(source, &tokens).and_then(Reader::register), tokens }
}

/// Also returns the subscript after the row, where one is allowed.
pub(super) fn packoffset(
    source: &Preprocessed,
    tokens: Tokens,
    allows_subscript: bool,
) -> (Annotated<PackOffset>, Option<Tokens>) {
    let mut subscript = None;
    let value = Reader::new(source, &tokens).and_then(|mut reader| {
        let (token, text) = reader.name("an offset such as `c0`")?;
        let row = reader.slot(token, &text, "c", "`c`")?.number;
        subscript = allows_subscript.then(|| reader.brackets()).flatten();
        reader.component(row)
    });
    (Annotated { tokens, value }, subscript)
}

fn is_profile(text: &str) -> bool {
    let is_word = text
        .chars()
        .all(|letter| letter.is_ascii_lowercase() || letter.is_ascii_digit() || letter == '_');
    matches!(text, "vs" | "ps" | "gs" | "cs")
        || is_word && text.contains('_') && text.contains(|letter: char| letter.is_ascii_digit())
}

/// Whether the name is plainly meant as a register, a space or a profile, and so not as a macro.
fn is_attempt(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    let after_letter = lower.strip_prefix("space").or(lower.get(1..)).unwrap_or("?");
    // `SPACE` and `N` are likelier names for a macro than slips.
    after_letter.is_empty() && (text == lower || "bcistu".contains(&lower))
        || after_letter.starts_with(|digit: char| digit.is_ascii_digit())
            && !after_letter.contains('_')
        || matches!(&*lower, "vs" | "ps" | "gs" | "cs" | "hs" | "ds" | "ms" | "as")
}

impl<'a> Reader<'a> {
    fn new(source: &'a Preprocessed, tokens: &Tokens) -> Result<Self, Unreadable> {
        let reader = Self { source, rest: tokens.start + 2..tokens.end - 1 };
        if tokens.len() < 3 {
            return Err(malformed(
                tokens.start,
                format!("`{}` needs parentheses", source.text_at(tokens.start)),
            ));
        }
        Ok(reader)
    }

    fn peek(&self) -> Option<&'a Token> {
        self.source.tokens.slice(self.rest.clone())?.first()
    }

    fn eat(&mut self, symbol: Symbol) -> bool {
        self.peek().is_some_and(|token| token.symbol == symbol) && self.rest.next().is_some()
    }

    /// The fault at a token: that it is undefined, if a define could mend it, or else `message`.
    fn fault(&self, index: usize, message: String) -> Unreadable {
        let token = &self.source.tokens[index];
        let pieces = self.source.pieces(token);
        let name_of = |piece: &Token| self.source.text(piece).into_owned();
        if let Some(defined) =
            pieces.iter().skip(1).find(|piece| self.source.is_macro(piece.symbol))
        {
            let (name, text) = (name_of(defined), self.source.text(token));
            let message = format!(
                "`##` pastes the name `{name}` and not its value, which gives `{text}`; pass it through a second macro"
            );
            return malformed(index, message);
        }
        let is_called =
            self.source.tokens.get(index + 1).is_some_and(|next| next.symbol == word::OPEN_PAREN);
        let could_be_macro = |piece: &&Token| {
            piece.is_name()
                && (is_called
                    || !is_attempt(&name_of(piece))
                    || pieces.len() > 1 && piece.range != pieces[0].range)
        };
        match pieces.iter().rfind(could_be_macro) {
            Some(piece) => Unreadable::Undefined { token: index, name: name_of(piece) },
            None => malformed(index, message),
        }
    }

    fn name(&mut self, expected: &str) -> Result<(usize, String), Unreadable> {
        let index = self.rest.start;
        match self.peek() {
            Some(token) if token.is_name() => {
                self.rest.next();
                Ok((index, self.source.text(token).into_owned()))
            }
            _ => Err(malformed(index, format!("expected {expected} here"))),
        }
    }

    fn number(&self, index: usize, digits: &str, what: &str) -> Result<u32, Unreadable> {
        let text = self.source.text_at(index);
        if digits.is_empty() || !digits.bytes().all(|digit| digit.is_ascii_digit()) {
            return Err(self.fault(
                index,
                format!("`{text}` is no {what}: its number must be decimal digits"),
            ));
        }
        digits.parse().map_err(|_| {
            malformed(index, format!("`{text}` is above the last {what}, {}", u32::MAX))
        })
    }

    fn slot(
        &self,
        token: usize,
        text: &str,
        letters: &str,
        choice: &str,
    ) -> Result<WrittenSlot, Unreadable> {
        let first =
            text.chars().next().filter(|first| letters.contains(first.to_ascii_lowercase()));
        let Some(first) = first.filter(|_| {
            is_attempt(text) || self.source.pieces(&self.source.tokens[token]).len() > 1
        }) else {
            return Err(
                self.fault(token, format!("`{text}` is no register: it must start with {choice}"))
            );
        };
        let number = if text.len() == 1 { 0 } else { self.number(token, &text[1..], "register")? };
        Ok(WrittenSlot {
            letter: first.to_ascii_lowercase(),
            is_upper_case: first.is_ascii_uppercase(),
            number,
            token,
        })
    }

    fn register(mut self) -> Result<Register, Unreadable> {
        const EXPECTED: &str = "a register such as `t0`";
        let mut register = Register::default();
        let (mut token, mut text) = self.name(EXPECTED)?;
        if is_profile(&text) && self.eat(word::COMMA) {
            register.profile = Some(token);
            (token, text) = self.name(EXPECTED)?;
        }
        if !text.starts_with("space") {
            register.slot = Some(self.slot(token, &text, "bcistu", "`b`, `t`, `u` or `s`")?);
            register.subscript = self.subscript()?;
            if !self.eat(word::COMMA) {
                return self.finish(register);
            }
            (token, text) = self.name("a space such as `space1`")?;
        }
        let Some(digits) = text.strip_prefix("space") else {
            return Err(self.fault(token, format!("`{text}` is no space: write it as in `space1`")));
        };
        register.space = Some((self.number(token, digits, "space")?, token));
        self.finish(register)
    }

    fn brackets(&mut self) -> Option<Tokens> {
        let start = self.rest.start;
        if !self.eat(word::OPEN_BRACKET) {
            return None;
        }
        let close = self
            .rest
            .clone()
            .rfind(|index| self.source.tokens[*index].symbol == word::CLOSE_BRACKET);
        self.rest.start = close.map_or(self.rest.end, |close| close + 1);
        Some(start..self.rest.start)
    }

    fn subscript(&mut self) -> Result<Option<Tokens>, Unreadable> {
        let Some(brackets) = self.brackets() else { return Ok(None) };
        match &self.source.tokens[brackets.clone()] {
            [_, minus, number, _]
                if minus.symbol == word::MINUS
                    && number.kind == TokenKind::Number
                    && self.source.text(number) != "0" =>
            {
                Err(malformed(
                    brackets.start + 1,
                    "a register's subscript cannot be negative".to_owned(),
                ))
            }
            _ => Ok(Some(brackets)),
        }
    }

    /// Reads the rest of a `packoffset`.
    fn component(mut self, row: u32) -> Result<PackOffset, Unreadable> {
        let mut component = 0;
        if self.eat(word::DOT) {
            let (token, text) = self.name("a component such as `x`")?;
            if text.len() > 1 && text.chars().all(|letter| "xyzwrgba".contains(letter)) {
                return Err(malformed(
                    token,
                    format!("an offset names only its first component, so write `.{}`", &text[..1]),
                ));
            }
            let position = "xyzwrgba".find(&text);
            component = position
                .ok_or_else(|| self.fault(token, format!("`{text}` is not `x`, `y`, `z` or `w`")))?
                as u32
                % 4;
        }
        self.finish(PackOffset { row, component })
    }

    fn finish<T>(self, value: T) -> Result<T, Unreadable> {
        match self.peek() {
            None => Ok(value),
            // `REG(3)`, where the name happens to read as a register.
            Some(token) if token.symbol == word::OPEN_PAREN => {
                Err(self.fault(self.rest.start - 1, String::new()))
            }
            Some(token) => Err(self.fault(
                self.rest.start,
                format!("expected `)` before `{}`", self.source.text(token)),
            )),
        }
    }
}

fn malformed(token: usize, message: String) -> Unreadable {
    Unreadable::Malformed { token, message }
}
