//! Follows the branches, loops and calls that all script languages share.
//!
//! Where a condition cannot be evaluated, both branches are followed. The compiles inside are then
//! doubtful, and so are later ones that use a variable on which the branches disagree.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::command::{self, Site};
use super::reader::{self, Reader};
use super::scan;
use super::unknown::{self, Truth};
use super::variables::{Assignments, Variables};
use crate::source::{Location, SourceFile};

/// How deep blocks, calls and expressions may nest.
pub(super) const MAX_DEPTH: usize = 64;

/// The variable that holds the working folder, so that branches treat it like any other.
const FOLDER: &str = "working folder";

#[derive(Clone)]
pub(super) struct Line {
    pub(super) text: String,
    pub(super) place: Location,
}

pub(super) type Block = Rc<[Statement]>;

pub(super) enum Statement {
    Command(Line),
    If { condition: Line, then: Block, otherwise: Block },
    For { header: Line, body: Block },
    Function(Rc<Function>),
    Group(Block),
}

pub(super) struct Function {
    /// In lower case.
    pub(super) name: String,
    /// What the language needs to bind the arguments.
    pub(super) header: String,
    pub(super) body: Block,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Flow {
    Next,
    Continue,
    Break,
    Return,
    Exit,
    Goto(String),
}

pub(super) trait Language: Sized {
    fn command(script: &mut Script<'_, Self>, line: &Line) -> Flow;
    fn test(script: &mut Script<'_, Self>, condition: &Line) -> Truth;
    /// The variable of a loop and its values.
    fn items(script: &mut Script<'_, Self>, header: &str) -> (String, Vec<String>);
}

pub(super) struct Script<'a, L> {
    pub(super) reader: &'a mut Reader,
    pub(super) language: L,
    pub(super) variables: Variables,
    pub(super) functions: FxHashMap<String, Rc<Function>>,
    /// The condition of the branch that is being followed cannot be evaluated.
    pub(super) in_undecided_branch: bool,
    /// Such a branch would have skipped the rest of this subroutine, or of this round of a loop.
    pub(super) may_have_left: bool,
    /// The outermost call. It tells a compile from others better than the subroutine's line does.
    pub(super) call_site: Option<Location>,
    /// The labels that a branch not followed would have gone to.
    pub(super) skipped_jumps: Vec<String>,
    depth: usize,
}

impl<'a, L: Language> Script<'a, L> {
    pub(super) fn new(reader: &'a mut Reader, language: L, folder: &Path) -> Self {
        let mut variables = Variables::default();
        variables.set(FOLDER, reader::spell(folder));
        Self {
            reader,
            language,
            variables,
            functions: FxHashMap::default(),
            in_undecided_branch: false,
            may_have_left: false,
            call_site: None,
            skipped_jumps: Vec::new(),
            depth: 0,
        }
    }

    pub(super) fn run(&mut self, block: &[Statement]) -> Flow {
        let flow = self.nested(|script| {
            block.iter().map(|statement| script.step(statement)).find(|flow| *flow != Flow::Next)
        });
        flow.flatten().unwrap_or(Flow::Next)
    }

    /// Runs `work` one level deeper, unless that is too deep.
    pub(super) fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.depth += 1;
        let outcome = (self.depth <= MAX_DEPTH && self.reader.spend(0)).then(|| work(self));
        self.depth -= 1;
        outcome
    }

    pub(super) fn step(&mut self, statement: &Statement) -> Flow {
        match statement {
            Statement::Command(line) | Statement::If { condition: line, .. }
                if !self.reader.spend(line.text.len()) =>
            {
                Flow::Exit
            }
            Statement::Command(line) => L::command(self, line),
            Statement::If { condition, then, otherwise } => {
                let truth = L::test(self, condition);
                self.branch(truth, |it| it.run(then), |it| it.run(otherwise))
            }
            Statement::Group(block) => self.run(block),
            Statement::For { header, body } => self.repeat(header, body),
            Statement::Function(function) => {
                self.functions.insert(function.name.clone(), Rc::clone(function));
                Flow::Next
            }
        }
    }

    fn repeat(&mut self, header: &Line, body: &[Statement]) -> Flow {
        let (name, items) = L::items(self, &header.text);
        let had_left = self.may_have_left;
        for item in items {
            self.variables.set(&name, item);
            match self.run(body) {
                Flow::Next | Flow::Continue => self.may_have_left = had_left,
                Flow::Break => break,
                leaving => return leaving,
            }
        }
        Flow::Next
    }

    pub(super) fn branch(
        &mut self,
        truth: Truth,
        then: impl FnOnce(&mut Self) -> Flow,
        otherwise: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        match truth {
            Some(true) => return then(self),
            Some(false) => return otherwise(self),
            None => {}
        }
        let (first, second) = (self.attempt(then), self.attempt(otherwise));
        let ((flow, assignments), (left, _)) = match (&first.0, &second.0) {
            (a, b) if a == b => {
                self.variables.join(&first.1, &second.1);
                return first.0;
            }
            (_, Flow::Next) | (Flow::Exit, _) => (second, first),
            _ => (first, second),
        };
        assignments.into_iter().for_each(|(name, value)| self.variables.set(&name, value));
        // A script that gives up when a tool is missing builds all the rest when it is there.
        self.may_have_left |= left != Flow::Exit;
        if let Flow::Goto(label) = left {
            self.skipped_jumps.push(label);
        }
        flow
    }

    fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Flow) -> (Flow, Assignments) {
        let mark = self.variables.mark();
        let outer = std::mem::replace(&mut self.in_undecided_branch, true);
        let flow = work(self);
        self.in_undecided_branch = outer;
        (flow, self.variables.undo(mark))
    }

    /// Runs the body of a subroutine that is called at `place`.
    pub(super) fn call(&mut self, place: &Location, body: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let outer = (self.call_site.clone(), self.may_have_left);
        self.call_site.get_or_insert_with(|| place.clone());
        let flow = self.nested(body);
        (self.call_site, self.may_have_left) = outer;
        flow.filter(|flow| *flow == Flow::Exit).unwrap_or(Flow::Next)
    }

    /// Runs `left && right` or `left || right` chains, such as `test -f a && dxc a`. `run` gives a
    /// command's flow, and whether it succeeds.
    pub(super) fn chain(
        &mut self,
        text: &str,
        outline: &str,
        run: impl Fn(&mut Self, &str) -> (Flow, Truth),
    ) -> (Flow, Truth) {
        let operators = outline.match_indices("&&").chain(outline.match_indices("||"));
        let mut operators = Vec::from_iter(operators.chain([(text.len(), "")]));
        operators.sort_unstable();
        let (mut start, mut before, mut status) = (0, "&&", Some(true));
        for (end, after) in operators {
            let command = text.get(start..end).unwrap_or_default().trim();
            let is_and = before == "&&";
            let mut own = None;
            let run_command = |script: &mut Self| {
                let (flow, succeeds) = run(script, command);
                own = succeeds;
                flow
            };
            let runs = if is_and { status } else { unknown::not(status) };
            match self.branch(runs, run_command, |_| Flow::Next) {
                Flow::Next => {}
                flow => return (flow, None),
            }
            status = if is_and { unknown::both(status, own) } else { unknown::either(status, own) };
            (start, before) = (end + after.len(), after);
        }
        (Flow::Next, status)
    }

    /// Counts the work on an expanded text, and hands it back.
    pub(super) fn counted(&mut self, text: String) -> String {
        if self.reader.spend(text.len()) { text } else { unknown::hole("") }
    }

    pub(super) fn folder(&self) -> PathBuf {
        unknown::plain(&self.variables.value(FOLDER)).into()
    }

    /// The working folder as a value, which may be a guess.
    pub(super) fn spelled_folder(&self) -> String {
        self.variables.value(FOLDER)
    }

    /// A folder that is not known leaves the last one as a guess.
    pub(super) fn change_folder(&mut self, spelled: &str) {
        let new = match reader::join(&self.folder(), spelled) {
            Some(folder) => unknown::map(spelled, |_| reader::spell(&folder)),
            None => unknown::guessed(&self.spelled_folder()),
        };
        self.variables.set(FOLDER, new);
    }

    /// `spelled` as an absolute path.
    pub(super) fn absolute(&self, spelled: &str) -> String {
        match reader::join(&self.folder(), spelled) {
            Some(path) => unknown::map(spelled, |_| reader::spell(&path)),
            None => spelled.to_owned(),
        }
    }

    /// The files that match, spelled as the pattern is, or one unknown word.
    pub(super) fn glob(&mut self, pattern: &str, recursive: bool) -> Vec<String> {
        let folder = self.folder();
        let Some(files) = self.reader.glob(&folder, pattern, recursive) else {
            return vec![unknown::hole(pattern)];
        };
        let is_absolute = Path::new(pattern).has_root();
        let spell = |file: &PathBuf| {
            if is_absolute {
                reader::spell(file)
            } else {
                crate::project::paths::relative(file, &folder)
            }
        };
        files.iter().map(|file| unknown::map(pattern, |_| spell(file))).collect()
    }

    pub(super) fn site(&self, place: &Location) -> Site {
        let place = self.call_site.as_ref().unwrap_or(place).clone();
        let is_doubtful = self.in_undecided_branch || self.may_have_left;
        let doubt = is_doubtful.then(|| unknown::UNDECIDED.to_owned());
        Site { folder: self.folder(), place, doubt }
    }

    /// Takes note of a command if it runs a shader compiler, and returns whether it does.
    pub(super) fn launch(&mut self, words: &[String], place: &Location) -> bool {
        let mut site = self.site(place);
        // A mark that continues a line would be gone by now, had it been the line's last character.
        let last = place.text().rsplit_once([' ', '\t']).map(|(_, last)| last);
        let cut = last
            .filter(|it| ["^", "`", "\\"].contains(it))
            .map(|_| "a space follows the mark that should continue this command on the next line");
        site.doubt = cut.map(str::to_owned).or(site.doubt);
        let compiles = command::run(self.reader, words, site);
        if let Some(fault) = cut.filter(|_| compiles && !self.reader.is_muted) {
            self.reader.note_damage(&place.file, place.range.end().into(), fault);
        }
        compiles
    }
}

impl Line {
    /// `text` was cut from `whole`, which has the offsets of `file`.
    pub(super) fn cut(file: &Arc<SourceFile>, whole: &str, text: &str) -> Self {
        Self { text: text.to_owned(), place: reader::locate(file, scan::span_in(whole, text)) }
    }
}

/// `if a {..} else if b {..} else {..}`, from its cases. Cases past the limit of depth are dropped.
pub(super) fn if_chain(cases: Vec<(Line, Block)>, otherwise: Block) -> Block {
    let otherwise = if cases.len() > MAX_DEPTH { Block::from([]) } else { otherwise };
    cases.into_iter().take(MAX_DEPTH).rfold(otherwise, |otherwise, (condition, then)| {
        Block::from([Statement::If { condition, then, otherwise }])
    })
}
