//! A C preprocessor that can say where every token came from.
//!
//! It never fails: what it cannot read becomes a [`Problem`], and the tokens that a missing header
//! could have changed are marked as doubtful. Files arrive through [`Files`] alone.

mod condition;
mod dialect;
mod directives;
mod expand;
mod filter;
mod landmark;
mod ledger;
mod list;
mod macros;
mod numbering;
mod output;
mod passage;
mod predefined;
mod problem;
mod strings;
#[cfg(test)]
mod tests;
mod unity;
mod version;

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub(crate) use condition::integer_literal;
pub(crate) use filter::NameFilter;
pub(crate) use landmark::Landmark;
pub(crate) use list::TokenList;
pub(crate) use output::Preprocessed;
pub(crate) use passage::PassageCache;
pub(crate) use problem::{Problem, ProblemKind};
pub(crate) use strings::JoinedText;

use self::directives::{Conditional, is_about_macros};
use self::expand::Pending;
use self::macros::{Macro, Macros};
use self::passage::Recording;
use crate::options::{Options, Profile};
use crate::source::{
    Cancel, Cancelled, Files, Location, MAX_FILE_TOKENS, SourceFile, Symbol, Token,
};

/// How many tokens and directives one unit may read, move through macros and put out.
const MAX_WORK: usize = 4_000_000;
const USUAL_TOKENS: usize = 100_000;

/// Preprocesses `root` as the compiler would for `profile`, which stands in for that of the options.
pub(crate) fn preprocess(
    root: &Arc<SourceFile>,
    options: &Options,
    profile: Profile,
    files: &dyn Files,
    passages: &PassageCache,
    cancel: &Cancel,
) -> Result<Preprocessed, Cancelled> {
    let definitions = predefined::definitions(options, profile);
    let mut preprocessor = read(root, &definitions, options, files, Some(passages), cancel);
    preprocessor.expand_signature_macro(profile);
    cancel.check()?;
    Ok(preprocessor.finish())
}

/// Preprocesses C++, with `definitions` in the place of a shader compiler's.
pub(crate) fn preprocess_host(
    root: &Arc<SourceFile>,
    definitions: &Arc<SourceFile>,
    files: &dyn Files,
    cancel: &Cancel,
) -> Result<Preprocessed, Cancelled> {
    let output = read(root, definitions, &Options::default(), files, None, cancel).finish();
    cancel.check().map(|()| output)
}

fn read<'a>(
    root: &Arc<SourceFile>,
    definitions: &Arc<SourceFile>,
    options: &'a Options,
    files: &'a dyn Files,
    passages: Option<&'a PassageCache>,
    cancel: &'a Cancel,
) -> Preprocessor<'a> {
    let mut preprocessor = Preprocessor {
        options,
        files,
        passages,
        recording: None,
        is_in_condition: false,
        cancel,
        output: Preprocessed::default(),
        macros: Macros::default(),
        saved_macros: Vec::new(),
        includers: Vec::new(),
        cursors: Vec::new(),
        conditionals: Vec::new(),
        pending: Vec::new(),
        read_once: FxHashMap::default(),
        work: 0,
        directives_obeyed: 0,
        argument_depth: 0,
        counter: 0,
        asked_compiler: false,
        halted: false,
    };
    // Growing a list of this size piece by piece takes longer than filling it.
    preprocessor.output.tokens.latest.reserve(USUAL_TOKENS);
    // The root is the first file, whichever is read first.
    preprocessor.output.root_number = preprocessor.output.numbering.number(root);
    preprocessor.enter(definitions);
    preprocessor.define_builtins();
    preprocessor.run();
    preprocessor.read_root(root);
    preprocessor
}

struct Preprocessor<'a> {
    options: &'a Options,
    files: &'a dyn Files,
    passages: Option<&'a PassageCache>,
    cancel: &'a Cancel,
    output: Preprocessed,
    recording: Option<Recording>,
    is_in_condition: bool,
    macros: Macros,
    /// `#pragma push_macro`
    saved_macros: Vec<(Symbol, Option<Rc<Macro>>)>,
    /// The files being read, from the root down, and how far each has been read.
    includers: Vec<Arc<SourceFile>>,
    cursors: Vec<Cursor>,
    conditionals: Vec<Conditional>,
    /// What macros have produced and is still to be scanned, last first.
    pending: Vec<Pending>,
    /// The files with `#pragma once`. Each has its [`Self::once_condition`] from when it ended.
    read_once: FxHashMap<u16, Option<u64>>,
    work: usize,
    /// Counts the directives that were met while looking for a macro's arguments.
    directives_obeyed: usize,
    argument_depth: usize,
    /// `__COUNTER__`
    counter: u32,
    /// `__has_feature` or the like was expanded.
    asked_compiler: bool,
    /// A limit was passed or the work was cancelled, so nothing more is read.
    halted: bool,
}

struct Cursor {
    file: u16,
    token: usize,
    /// The token at which the reading stops.
    end: usize,
    directive: usize,
    /// How many conditionals were open when the file was entered.
    outer_conditionals: usize,
    /// How many tokens had been put out when the file was entered.
    earlier_tokens: usize,
    /// What `#line` adds to the number of a line.
    line_shift: i64,
}

/// Counted from 1.
fn line_of(location: &Location) -> i64 {
    i64::from(location.file.lines().line_col(location.range.start()).line) + 1
}

impl Preprocessor<'_> {
    fn run(&mut self) {
        let mut starts_passage = true;
        while !self.cursors.is_empty() && !self.halted {
            if std::mem::take(&mut starts_passage) && self.pending.is_empty() {
                self.begin_passage();
            }
            self.copy_plain_expansion();
            if self.pending.is_empty() {
                self.copy_plain_text();
                if let Some(name) = self.directive_ahead() {
                    starts_passage = !is_about_macros(name);
                    if starts_passage {
                        self.end_passage();
                    }
                    self.obey_directive();
                    continue;
                }
            }
            if !self.expand_next() {
                self.end_passage();
                self.leave();
                starts_passage = true;
            }
        }
        self.end_passage();
    }

    /// The name of the directive that comes next in the current file, or its `#` if it has none.
    fn directive_ahead(&self) -> Option<Symbol> {
        let (lexed, cursor) = (self.includers.last()?.lexed(), self.cursors.last()?);
        let line = lexed.directives.get(cursor.directive)?.tokens.clone();
        let is_next = line.start == cursor.token && cursor.token < cursor.end;
        Some(lexed.tokens[line].iter().take(2).next_back().filter(|_| is_next)?.symbol)
    }

    /// The fast path for what macros have produced: copies it up to the next macro.
    fn copy_plain_expansion(&mut self) {
        let is_plain = |pending: &mut Pending| match pending {
            Pending::Token(scanned) => !self.macros.contains(scanned.token.symbol),
            Pending::EndOfMacro(_) => true,
            Pending::Fence => false,
        };
        while let Some(pending) = self.pending.pop_if(is_plain) {
            match pending {
                Pending::Token(scanned) => self.output.tokens.latest.push(scanned.token),
                Pending::EndOfMacro(definition) => definition.expanding.set(false),
                Pending::Fence => {}
            }
        }
    }

    /// The fast path for a file: copies tokens up to the next macro or directive.
    fn copy_plain_text(&mut self) {
        let (Some(file), Some(cursor)) = (self.includers.last(), self.cursors.last_mut()) else {
            return;
        };

        let lexed = file.lexed();
        let end = lexed
            .directives
            .get(cursor.directive)
            .map_or(lexed.tokens.len(), |next| next.tokens.start);
        let text = lexed.tokens.get(cursor.token..end.min(cursor.end)).unwrap_or_default();
        let text = text.get(..MAX_WORK.saturating_sub(self.work)).unwrap_or(text);
        let is_macro = |token: &Token| self.macros.contains(token.symbol);
        let plain = &text[..text.iter().position(is_macro).unwrap_or(text.len())];
        self.output
            .tokens
            .latest
            .extend(plain.iter().map(|token| Token { file: cursor.file, ..*token }));
        cursor.token += plain.len();
        self.work += plain.len();
    }

    /// The next token of the current file, after obeying the directives before it.
    fn next_from_file(&mut self) -> Option<Token> {
        while !self.halted {
            let (lexed, cursor) = (self.includers.last()?.lexed(), self.cursors.last_mut()?);
            let token =
                Token { file: cursor.file, ..*lexed.tokens[..cursor.end].get(cursor.token)? };
            if lexed
                .directives
                .get(cursor.directive)
                .is_none_or(|next| next.tokens.start != cursor.token)
            {
                cursor.token += 1;
                return Some(token);
            }
            self.directives_obeyed += 1;
            self.obey_directive();
        }
        None
    }

    fn enter(&mut self, file: &Arc<SourceFile>) {
        let number = self.output.numbering.number(file);
        let once = self.read_once.get(&number);
        if once.is_some_and(|then| then.is_none_or(|then| then == self.once_condition(file))) {
            return;
        }
        let start = Location::new(file, Default::default());
        if file.lexed().is_binary {
            let message =
                "this file is binary, or UTF-16 without a byte order mark; save it as UTF-8";
            self.output.report_missing(ProblemKind::Syntax, start, message.to_owned());
            return;
        }
        if file.lexed().is_cut_short {
            let message = format!(
                "this file is longer than the limit of {MAX_FILE_TOKENS} tokens, so it is not checked"
            );
            return self.output.report_missing(ProblemKind::Limit, start, message);
        }
        if let Some(range) = file.lexed().open_comment {
            let message = "this comment never ends; close it with `*/`".to_owned();
            self.output.report_missing(ProblemKind::Syntax, Location::new(file, range), message);
        }
        let outer_conditionals = self.conditionals.len();
        self.cursors.push(Cursor {
            file: number,
            token: 0,
            end: file.lexed().tokens.len(),
            directive: 0,
            outer_conditionals,
            earlier_tokens: self.output.tokens.len(),
            line_shift: 0,
        });
        self.includers.push(Arc::clone(file));
    }

    fn leave(&mut self) {
        if let Some((file, cursor)) = self.includers.pop().zip(self.cursors.pop()) {
            if self.read_once.contains_key(&cursor.file) {
                self.read_once.insert(cursor.file, Some(self.once_condition(&file)));
            }
            self.close_conditionals(cursor.outer_conditionals);
            let has_text = self.output.tokens.len() > cursor.earlier_tokens;
            *self.output.readings.entry(cursor.file).or_default() += u32::from(has_text);
        }
    }

    /// Counts work against the limit, and says whether to go on.
    fn spend(&mut self, amount: usize, at: &Token) -> bool {
        self.work += amount;
        if self.work > MAX_WORK {
            self.halt(at, format!("preprocessing passed the limit of {MAX_WORK} tokens here"));
        }
        self.halted |= self.cancel.check().is_err();
        !self.halted
    }

    fn halt(&mut self, at: &Token, message: String) {
        if !std::mem::replace(&mut self.halted, true) {
            let location = self.output.site(at);
            self.output.report_missing(
                ProblemKind::Limit,
                location,
                message + ", so the rest is not checked",
            );
        }
    }

    fn warn(&mut self, at: &Token, message: impl Into<String>) {
        let location = self.output.site(at);
        self.output.report_missing(ProblemKind::Preprocessor, location, message.into());
    }

    /// Reads the macro that holds a root signature as it stands at the end of the file.
    fn expand_signature_macro(&mut self, profile: Profile) {
        let name = match profile {
            Profile::RootSignature(_) => &self.options.entry,
            _ => &self.options.root_signature_define,
        };
        let definition = name.as_ref().and_then(|name| self.macros.get(Symbol::of(name)));
        if let Some(name) = definition.map(|definition| definition.name) {
            self.output.signature_macro = Some((name, self.expand_fully(&[name])));
        }
    }

    fn finish(mut self) -> Preprocessed {
        (self.output.macros, self.output.ever_macros) = self.macros.into_names();
        self.output.join_doubts();
        self.output.tokens.finish();
        self.output
    }
}
