//! What is worked out about an item when it is first asked for, and then kept for every unit that has it.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use super::brackets::Brackets;
use super::cut::has_members;
use super::lower_declarations::Parsed;
use crate::source::{Symbol, Token, Tokens, mix, word};

/// How much of an item's text counts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    Whole,
    /// Without the bodies of its functions, which is all that decides what a call means.
    Heads,
}

#[derive(Default)]
pub(super) struct Facts {
    pub(super) parsed: OnceLock<Arc<Parsed>>,
    /// One for each [`Extent`].
    digests: [OnceLock<u64>; 2],
    names: [OnceLock<Box<[Symbol]>>; 2],
    bodies: OnceLock<Box<[Tokens]>>,
}

impl Facts {
    pub(super) fn digest<'t>(&self, tokens: impl FnOnce() -> &'t [Token], extent: Extent) -> u64 {
        *self.digests[extent as usize].get_or_init(|| {
            let (mut hash, mut in_register) = (0, false);
            for token in self.within(tokens(), extent) {
                in_register = token.symbol == word::REGISTER
                    || in_register && token.symbol != word::CLOSE_PAREN;
                if !in_register {
                    hash = mix(hash, token.symbol.bits());
                }
            }
            hash
        })
    }

    pub(super) fn names<'t>(
        &self,
        tokens: impl FnOnce() -> &'t [Token],
        extent: Extent,
    ) -> &[Symbol] {
        self.names[extent as usize].get_or_init(|| {
            let tokens = tokens();
            let expected = if extent == Extent::Whole { tokens.len() / 4 } else { 0 };
            let mut seen = FxHashSet::with_capacity_and_hasher(expected, Default::default());
            let names = self.within(tokens, extent).filter(|it| it.is_name()).map(|it| it.symbol);
            names.filter(|name| seen.insert(*name)).collect()
        })
    }

    /// A body's closing brace stays, since it tells a definition from a prototype.
    fn within<'t>(&self, tokens: &'t [Token], extent: Extent) -> impl Iterator<Item = &'t Token> {
        let left_out = if extent == Extent::Heads { self.bodies(tokens) } else { &[] };
        let starts = [0].into_iter().chain(left_out.iter().map(|body| body.end - 1));
        let ends = left_out.iter().map(|body| body.start).chain([tokens.len()]);
        starts.zip(ends).flat_map(|(start, end)| &tokens[start..end])
    }

    /// The braces that plainly hold a function's body, in order. Any others count as heads.
    pub(super) fn bodies(&self, tokens: &[Token]) -> &[Tokens] {
        self.bodies.get_or_init(|| {
            let (brackets, mut bodies) = (Brackets::pair(tokens), Vec::new());
            let (mut at, mut has_parameters, mut is_plain) = (0, false, true);
            while let Some(token) = tokens.get(at) {
                let mut end = brackets.closer(at).unwrap_or(at) + 1;
                let is_template_parameter =
                    at > 0 && matches!(tokens[at - 1].symbol, word::LESS | word::COMMA);
                match token.symbol {
                    word::OPEN_PAREN => has_parameters = true,
                    word::OPEN_BRACE | word::CLOSE_BRACE | word::SEMICOLON => {
                        match has_parameters && is_plain && end > at + 1 {
                            true => bodies.push(at..end),
                            false => end = at + 1,
                        }
                        (has_parameters, is_plain) = (false, true);
                    }
                    word::ASSIGN => {
                        // A list of values may hold anything, but no body.
                        let value = tokens.get(end).filter(|it| it.symbol == word::OPEN_BRACE);
                        end = value.and(brackets.closer(end)).map_or(end, |close| close + 1);
                        is_plain = false;
                    }
                    keyword if has_members(keyword) => is_plain &= is_template_parameter,
                    _ => {}
                }
                at = end;
            }
            bodies.into()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::lex;

    /// The bodies are those that hold `body`.
    #[test]
    fn only_the_braces_of_functions_are_bodies() {
        for text in [
            "[numthreads(1, 1, 1)] void f(float2 a = {1, 2}) : OUT { body; { body; } }",
            "template<class T, class U> struct S : B<(1)> { T a; T m() const { body; } U b[N(2)]; };",
            "struct S { struct In { void m() { body; } }; static const int K[N(2)] = { f(), { 2 } }; };",
            "cbuffer C : register(b0) { float a : packoffset(c0); float g() { body; } }",
            "[raypayload(1)] struct P { float a : read(caller); };",
        ] {
            let tokens = lex(text).tokens;
            let facts = Facts::default();
            let spell = |it: &Token| &text[it.range];
            let heads = Vec::from_iter(facts.within(&tokens, Extent::Heads).map(spell));
            assert!(!heads.contains(&"body"), "{text}");
            let bodies = facts.bodies(&tokens).iter();
            assert!(bodies.into_iter().all(|it| spell(&tokens[it.start + 1]) == "body"), "{text}");
        }
    }
}
