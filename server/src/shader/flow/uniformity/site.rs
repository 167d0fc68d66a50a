//! Finds the tokens of an index. Parsed code holds none, and a remembered run must still find
//! them after an edit elsewhere has moved them.

use rustc_hash::FxHashMap;

use crate::preprocess::Preprocessed;
use crate::shader::flow::routine::Routine;
use crate::source::{Symbol, Token, Tokens, digest, word};
use crate::syntax::{Expression, Walk};

/// How far a function's body may be from its name.
const MAX_HEAD: usize = 1000;

/// A function, by what stays the same while it is not edited.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Body {
    name: Symbol,
    digest: u64,
    length: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Site {
    body: Body,
    /// How many functions before it have that very name and body.
    twins: usize,
    /// The array's name and the tokens between the brackets, from the start of the body.
    array: usize,
    index: Tokens,
}

fn array_name(expression: &Expression) -> Option<Symbol> {
    match expression {
        Expression::Name(path) => Some(path.last.name),
        Expression::Member(_, name, _) => Some(*name),
        _ => None,
    }
}

/// The token after the bracket that closes the one at `open`.
fn past_brackets(tokens: &[Token], open: usize) -> Option<usize> {
    let mut depth = 0;
    let closes = |token: &Token| {
        depth += i32::from(token.symbol == word::OPEN_BRACKET);
        depth -= i32::from(token.symbol == word::CLOSE_BRACKET);
        depth == 0
    };
    Some(open + tokens.get(open..)?.iter().position(closes)? + 1)
}

/// Where each of the bodies starts, in order.
fn starts(
    source: &Preprocessed,
    bodies: impl Iterator<Item = Body>,
) -> FxHashMap<Body, Vec<usize>> {
    let mut by_name = FxHashMap::<_, Vec<_>>::default();
    bodies.for_each(|body| by_name.entry(body.name).or_default().push(body));
    let (tokens, mut found) = (&source.tokens, FxHashMap::<_, Vec<_>>::default());
    for (at, token) in tokens.iter().enumerate().filter(|(_, it)| it.is_name()) {
        let Some(bodies) = by_name.get(&token.symbol) else { continue };
        let ends_head = |it: &Token| matches!(it.symbol, word::OPEN_BRACE | word::SEMICOLON);
        let Some(head) = tokens.from(at).take(MAX_HEAD).position(ends_head) else { continue };
        for body in bodies {
            let text = at + head..at + head + body.length;
            if tokens.get(text.end - 1).is_some_and(|it| it.symbol == word::CLOSE_BRACE)
                && digest(&tokens[text]) == body.digest
            {
                found.entry(*body).or_default().push(at + head);
            }
        }
    }
    found.iter_mut().for_each(|(_, all)| all.dedup());
    found
}

impl Site {
    /// Takes each index with its function, and where the function's body starts. One that is not found gets `None`.
    pub(super) fn of_all<'r>(
        source: &Preprocessed,
        indices: impl Iterator<Item = (&'r Routine, Option<usize>, *const Expression)>,
    ) -> Vec<Option<Self>> {
        let site = |(routine, start, index): (_, Option<usize>, _)| {
            Some((
                Self::of(routine, source.tokens.slice(start?..start? + routine.length)?, index)?,
                start?,
            ))
        };
        let mut sites = Vec::from_iter(indices.map(site));
        let starts = starts(source, sites.iter().flatten().map(|(site, _)| site.body));
        let number = |(site, start): (Self, usize)| {
            Some(Self {
                twins: starts.get(&site.body)?.iter().position(|it| *it == start)?,
                ..site
            })
        };
        sites.drain(..).map(|it| it.and_then(number)).collect()
    }

    /// Counts the array's name in the parsed body, and takes the same mention in its text.
    fn of(routine: &Routine, tokens: &[Token], index: *const Expression) -> Option<Self> {
        let mut all = Vec::new();
        (*routine.body).as_ref().ok()?.walk(&mut |expression| {
            if let Expression::Index(pair) = expression {
                all.push(&**pair);
            }
        });
        let (mut first, mut depth) = (*all.iter().find(|it| std::ptr::eq(&it[1], index))?, 0);
        while let Expression::Index(outer) = &first[0] {
            (first, depth) = (outer, depth + 1);
        }
        let name = array_name(&first[0])?;
        all.retain(|it| array_name(&it[0]) == Some(name));
        let is_mention =
            |at: &usize| tokens[*at].symbol == name && tokens[at + 1].symbol == word::OPEN_BRACKET;
        let mentions = Vec::from_iter((0..tokens.len().saturating_sub(1)).filter(is_mention));
        let position = all.iter().position(|it| std::ptr::eq(*it, first))?;
        let array = *mentions.get(position).filter(|_| mentions.len() == all.len())?;
        let open = (0..depth).try_fold(array + 1, |open, _| past_brackets(tokens, open))?;
        let index = open + 1..past_brackets(tokens, open)? - 1;
        let body = Body { name: routine.name, digest: digest(tokens), length: tokens.len() };
        (!index.is_empty()).then_some(Self { body, twins: 0, array, index })
    }

    /// The token of each array's name, and those of its index.
    pub(super) fn locate_all(
        source: &Preprocessed,
        sites: &[&Self],
    ) -> Vec<Option<(usize, Tokens)>> {
        let starts = starts(source, sites.iter().map(|it| it.body));
        let locate = |site: &&Self| {
            let start = starts.get(&site.body)?.get(site.twins)?;
            Some((start + site.array, start + site.index.start..start + site.index.end))
        };
        sites.iter().map(locate).collect()
    }
}
