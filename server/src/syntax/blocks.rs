//! Puts a function's body together from runs of statements, most of which are cached.
//!
//! Invariant: the statements are those that parsing the body whole would give.

use super::body::Statement;
use super::lower_body::{self, LongBlock, Lowered, Statements};
use super::runs::{self, Run};
use crate::preprocess::Preprocessed;
use crate::source::{Table, Token};

/// Each level reads its tokens again, so blocks that lie deeper are parsed whole.
const MAX_LEVELS: usize = 6;

pub(super) struct BodyParser<'a> {
    pub(super) source: &'a Preprocessed,
    pub(super) runs: &'a Table<Lowered<Statements>>,
}

impl BodyParser<'_> {
    /// Parses a body with its braces.
    pub(super) fn body(&self, tokens: &[Token]) -> Lowered<Statement> {
        Ok(Statement::Block(self.block(tokens, 0)?.list.into()))
    }

    fn block(&self, tokens: &[Token], level: usize) -> Lowered<Statements> {
        let Some(runs) = (level < MAX_LEVELS).then(|| runs::split(tokens)).flatten() else {
            return lower_body::block(self.source, tokens);
        };
        let mut all = Statements::default();
        for run in runs {
            let parse = |tokens: &[Token]| self.run(tokens, &run, level);
            match &*self.runs.get(&tokens[run.tokens.clone()], self.source.tokens.len(), parse) {
                Ok(statements) => all.extend(statements),
                Err(reason) => return Err(reason.after(run.tokens.start)),
            }
        }
        Ok(all)
    }

    fn run(&self, tokens: &[Token], run: &Run, level: usize) -> Lowered<Statements> {
        let mut long_blocks = Vec::new();
        for range in &run.long_blocks {
            let statements = self.block(&tokens[range.clone()], level + 1);
            let statements = statements.map_err(|reason| reason.after(range.start))?;
            long_blocks.push(LongBlock { tokens: range.clone(), statements });
        }
        lower_body::run(self.source, tokens, &long_blocks)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;
    use crate::syntax::Unparsed;

    /// `@` stands for a statement.
    const STATEMENTS: [&str; 18] = [
        "x = f(a, b) * #;",
        "float a[2] = { #, 2 }, b = 3;",
        "{ struct S { float f() { return #; } } s; s.f(); }",
        "(float)x + #;",
        "return #;",
        ";",
        "if (x) @",
        "[branch] if (x) @ else @",
        "if (x) { @ @ @ } else if (y) { @ @ } else { @ @ @ }",
        "for (int i = 0; i < #; ++i) { @ @ @ @ }",
        "UNROLL for (;;) @",
        "while (x) @",
        "do @ while (x);",
        "do { @ @ @ } while (x);",
        "switch (x) { case 0: @ @ break; case 1: { @ @ } default: @ }",
        "{ @ float a[2] = { #, 2 }, b = 3; @ (float)x; @ @ @ }",
        "{ @ struct S { float a; } s; @ }",
        "{}",
    ];

    fn statement(random: &mut fastrand::Rng, depth: usize) -> String {
        let choices = if depth == 0 { 6 } else { STATEMENTS.len() };
        let expand = STATEMENTS[random.usize(..choices)].chars().map(|letter| match letter {
            '@' => statement(random, depth - 1),
            '#' => random.u8(..).to_string(),
            other => other.to_string(),
        });
        expand.collect()
    }

    fn parse(
        text: &str,
        runs: &Table<Lowered<Statements>>,
    ) -> (Lowered<Statements>, Lowered<Statements>) {
        let analysis = Fixture::parse(text).analyze();
        let source = &analysis.units[0].source;
        let in_runs = BodyParser { source, runs }.block(source.tokens.whole(), 0);
        (in_runs, lower_body::block(source, source.tokens.whole()))
    }

    #[test]
    fn runs_give_the_statements_of_the_whole() {
        let runs = Table::default();
        for seed in 0..60 {
            let mut random = fastrand::Rng::with_seed(seed);
            let body: String = (0..12).map(|_| statement(&mut random, 4) + "\n").collect();
            let (in_runs, whole) = parse(&format!("{{ {body} }}"), &runs);
            assert_eq!(
                format!("{:?}", in_runs.unwrap()),
                format!("{:?}", whole.unwrap()),
                "{body}"
            );
        }
    }

    #[test]
    fn an_edit_leaves_the_other_statements_shared() {
        let runs = Table::default();
        let lines: String = (0..100).map(|number| format!("x += {number};")).collect();
        let [before, after] = ["", "y = 1;"]
            .map(|edit| parse(&format!("{{ {edit} {lines} }}"), &runs).0.unwrap().list);
        let pairs = before.iter().rev().zip(after.iter().rev());
        assert!(pairs.filter(|(old, new)| std::sync::Arc::ptr_eq(old, new)).count() > 80);
    }

    #[test]
    fn a_fault_is_placed_within_the_body() {
        let lines = "x += 1;".repeat(50);
        let text = format!("{{ {lines} if (x) {{ {lines} goto y; }} }}");
        let (in_runs, _) = parse(&text.replace("goto y", "break 1"), &Table::default());
        assert!(matches!(in_runs, Err(Unparsed::Malformed(406..=407))), "{in_runs:?}");
    }
}
