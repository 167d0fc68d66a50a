//! Follows a `.sh` file, as it runs with no arguments and with nothing failing.

mod expand;
mod parse;

use std::sync::Arc;

use super::reader::{Reader, folder_of};
use super::scan::{Quoting, first_word, name_and_rest, wildcard};
use super::script::{Flow, Language, Line, Script};
use super::unknown::{self, ELEMENT_BREAK, Truth};
use crate::source::{Location, SourceFile};

const QUOTING: Quoting = Quoting(b'\\');

pub(super) struct Shell {
    file: Arc<SourceFile>,
    /// From `$1` on. `None` where they are unknown.
    arguments: Option<Vec<String>>,
    /// The folders that `pushd` has left.
    folders: Vec<String>,
}

/// A script that compiles nothing without arguments is read again with unknown ones.
pub(super) fn read(reader: &mut Reader, file: &Arc<SourceFile>) {
    let program = parse::parse(file);
    for arguments in [Some(Vec::new()), None] {
        if !reader.has_compiles() {
            let shell = Shell { file: Arc::clone(file), arguments, folders: Vec::new() };
            Script::new(reader, shell, folder_of(file)).run(&program);
        }
    }
}

impl Script<'_, Shell> {
    fn list(&mut self, line: &Line) -> (Flow, Truth) {
        self.chain(&line.text, &QUOTING.outline(&line.text), |script, it| {
            script.simple(it, &line.place)
        })
    }

    fn simple(&mut self, text: &str, place: &Location) -> (Flow, Truth) {
        let (word, rest) = first_word(text);
        let (name, after) = name_and_rest(text);
        if let Some(value) =
            after.strip_prefix('=').or(after.strip_prefix("+=")).filter(|_| !name.is_empty())
        {
            let pieces = QUOTING.split(value, char::is_whitespace);
            let own =
                pieces.first().copied().filter(|_| !value.starts_with(' ')).unwrap_or_default();
            self.assign(name, own, after.starts_with('+'));
            let rest = value.get(own.len()..).unwrap_or_default().trim();
            return self.nested(|it| it.simple(rest, place)).unwrap_or((Flow::Next, None));
        }
        let status = match word {
            "local" | "export" | "readonly" | "declare" | "!" => {
                let rest = if rest.starts_with('-') { first_word(rest).1 } else { rest };
                let status = self.nested(|it| it.simple(rest, place).1).flatten();
                if word == "!" { unknown::not(status) } else { status }
            }
            "exit" => {
                return (
                    if rest.is_empty() || rest == "0" { Flow::Return } else { Flow::Exit },
                    None,
                );
            }
            "return" => return (Flow::Return, None),
            "continue" => return (Flow::Continue, None),
            "break" => return (Flow::Break, None),
            "[" | "[[" | "test" => self.compare(rest.trim_end_matches(']')),
            "" | "echo" | "printf" | "mkdir" | "rm" | "cp" | "true" | "set" => Some(true),
            "false" => Some(false),
            // The second half of `[[ a && b ]]`.
            _ if text.ends_with("]]") => self.compare(text.trim_end_matches(']')),
            _ => return self.start(text, place),
        };
        (Flow::Next, status)
    }

    fn assign(&mut self, name: &str, written: &str, appends: bool) {
        let old = if appends { self.variables.value(name) } else { String::new() };
        let value = match QUOTING.bracketed(written) {
            Some((elements, _)) => {
                let elements =
                    Some(old).filter(|it| !it.is_empty()).into_iter().chain(self.words(elements));
                Vec::from_iter(elements).join(&ELEMENT_BREAK.to_string())
            }
            None => old + &self.word(written),
        };
        self.variables.set(name, value);
    }

    /// Runs a builtin that takes words, a function or a program.
    fn start(&mut self, text: &str, place: &Location) -> (Flow, Truth) {
        // The space that such a backslash escapes was trimmed away.
        let words = self.words(text.strip_suffix(" \\").unwrap_or(text));
        let Some((program, operands)) = words.split_first() else { return (Flow::Next, None) };
        let operand = operands.iter().find(|it| !it.starts_with('-')).map_or("", String::as_str);
        match program.as_str() {
            "cd" => self.change_folder(operand),
            "pushd" => {
                self.language.folders.push(self.spelled_folder());
                self.change_folder(operand);
            }
            "popd" => {
                self.language.folders.pop().into_iter().for_each(|it| self.change_folder(&it))
            }
            "shift" => {
                let count = operand.parse().unwrap_or(1);
                self.language
                    .arguments
                    .iter_mut()
                    .for_each(|all| _ = all.drain(..all.len().min(count)));
            }
            "read" => {
                operands.iter().for_each(|name| self.variables.set(name, unknown::hole(name)));
                return (Flow::Next, None);
            }
            "source" | "." => {
                let Some(file) = self.reader.open(&self.folder(), operand) else {
                    return (Flow::Next, None);
                };
                self.run(&parse::parse(&file));
            }
            name => {
                let Some(function) = self.functions.get(&name.to_lowercase()).cloned() else {
                    return (Flow::Next, self.launch(&words, place).then_some(true));
                };
                let outer = self.language.arguments.replace(operands.to_vec());
                let flow = self.call(place, |script| script.run(&function.body));
                self.language.arguments = outer;
                return (flow, None);
            }
        }
        (Flow::Next, Some(true))
    }

    /// The operands of `test`.
    fn compare(&mut self, text: &str) -> Truth {
        let words = Vec::from_iter(
            QUOTING.split(text, char::is_whitespace).into_iter().map(|it| self.word(it)),
        );
        let words: Vec<_> = words.iter().map(|it| unknown::sure(it)).collect::<Option<_>>()?;
        let (is_negated, words) = match words.split_first() {
            Some((&"!", rest)) => (true, rest),
            _ => (false, &words[..]),
        };
        let holds = match *words {
            ["-z", value] => value.is_empty(),
            ["-n", value] | [value] => !value.is_empty(),
            ["-e" | "-f" | "-d" | "-x" | "-r" | "-s", path] => {
                self.reader.exists(&self.folder(), path)?
            }
            [value, "=" | "==", pattern] => wildcard(pattern)?.is_match(value),
            [value, "!=", pattern] => !wildcard(pattern)?.is_match(value),
            [left, operator, right] => {
                let order = unknown::compare_versions(left, right)?;
                let outcomes = [
                    ("-eq", order.is_eq()),
                    ("-ne", order.is_ne()),
                    ("-lt", order.is_lt()),
                    ("-le", order.is_le()),
                    ("-gt", order.is_gt()),
                    ("-ge", order.is_ge()),
                ];
                outcomes.into_iter().find(|(name, _)| *name == operator)?.1
            }
            _ => return None,
        };
        Some(holds != is_negated)
    }
}

impl Language for Shell {
    fn command(script: &mut Script<'_, Self>, line: &Line) -> Flow {
        script.list(line).0
    }

    fn test(script: &mut Script<'_, Self>, condition: &Line) -> Truth {
        script.list(condition).1.filter(|_| !condition.text.is_empty())
    }

    fn items(script: &mut Script<'_, Self>, header: &str) -> (String, Vec<String>) {
        let (name, rest) = first_word(header);
        let values = match first_word(rest) {
            ("in", list) => script.words(list),
            _ => vec![unknown::hole(name)],
        };
        (name.to_owned(), values)
    }
}
