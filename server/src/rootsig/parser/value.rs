//! The values of arguments: numbers, names and lists of flags.

use text_size::TextRange;

use super::{Parser, Reported};
use crate::rootsig::fault::{choice, correction, quoted};
use crate::rootsig::lexer::{Token, TokenKind};
use crate::rootsig::literal;
use crate::rootsig::syntax::{Argument, Damage, Element, Flag, Value};
use crate::rootsig::vocabulary::{Form, Key};

impl<'a> Parser<'a> {
    /// Reads the value of `key`, whose argument starts with the token at `start`.
    pub(super) fn argument(&mut self, parent: &mut Element, key: Key, start: TextRange) {
        let value_start = self.rest.first().map_or(self.previous, |token| token.range);
        let value = self.value(parent, key).unwrap_or_else(|Reported| {
            self.skip_item();
            parent.suffer(if key.places() { Damage::Placement } else { Damage::Setting });
            Value::Unreadable
        });
        let (range, value_range) = (start.cover(self.previous), value_start.cover(self.previous));
        parent.arguments.push(Argument { key, range, value, value_range });
    }

    fn value(&mut self, parent: &mut Element, key: Key) -> Result<Value, Reported> {
        let token = self.value_token(key)?;
        let is_name = token.kind == TokenKind::Word && !key.values().is_empty();
        match key.form() {
            Form::Integer if is_name => self.name(key, token).map(|_| Value::Integer(u32::MAX)),
            Form::Integer => {
                self.accept(literal::integer(token.text), token.range).map(Value::Integer)
            }
            Form::Float => self.accept(literal::float(token.text), token.range).map(Value::Float),
            Form::Name => self.name(key, token).map(Value::Name),
            Form::Flags if literal::integer(token.text) == Ok(0) && !self.at(TokenKind::Bar) => {
                Ok(Value::Flags(Vec::new()))
            }
            Form::Flags => self.flags(parent, key, token).map(Value::Flags),
        }
    }

    fn flags(
        &mut self,
        parent: &mut Element,
        key: Key,
        first: Token<'a>,
    ) -> Result<Vec<Flag>, Reported> {
        let (mut token, mut bar) = (first, None);
        let mut flags = Vec::new();
        loop {
            match self.name(key, token) {
                Ok(name) => flags.push(Flag { name, range: token.range, bar }),
                Err(Reported) if self.at(TokenKind::Bar) => parent.suffer(Damage::Setting),
                Err(reported) => return Err(reported),
            }
            bar = self.eat(TokenKind::Bar);
            if bar.is_none() {
                return Ok(flags);
            }
            token = self.value_token(key)?;
        }
    }

    fn value_token(&mut self, key: Key) -> Result<Token<'a>, Reported> {
        match self.rest.first() {
            Some(&token)
                if !matches!(token.kind, TokenKind::Comma | TokenKind::Close | TokenKind::Open)
                    && self.element_name().is_none() =>
            {
                self.bump();
                Ok(token)
            }
            _ => {
                Err(self
                    .fault(self.previous, format!("add a value for `{}` after this", key.name())))
            }
        }
    }

    fn name(&mut self, key: Key, token: Token<'_>) -> Result<&'static str, Reported> {
        let names = key.values();
        names.iter().copied().find(|name| name.eq_ignore_ascii_case(token.text)).ok_or_else(|| {
            let advice = correction(token.text, names).unwrap_or_else(|| match key.form() {
                Form::Integer => {
                    choice(names) + " or a number (macros are not expanded between quotes)"
                }
                _ => choice(names),
            });
            let message =
                format!("{} is not a value of `{}`; {advice}", quoted(token.text), key.name());
            self.fault(token.range, message)
        })
    }
}
