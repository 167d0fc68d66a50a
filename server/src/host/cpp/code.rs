//! The preprocessed tokens of a unit, without annotations, and with their brackets paired.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

use smallvec::SmallVec;

use super::annotations::Annotations;
use crate::preprocess::{Preprocessed, preprocess_host};
use crate::source::{
    Cancel, Cancelled, Files, Gap, Location, SourceFile, Symbol, Token, TokenKind, Tokens, word,
};

/// The spellings of C++ that HLSL lacks.
pub(crate) mod keyword {
    use crate::source::Symbol;

    macro_rules! keywords {
        ($($name:ident $text:literal)*) => { $(pub(crate) const $name: Symbol = Symbol::of($text);)* };
    }

    keywords! {
        ARROW "->" CONST "const" CONSTEXPR "constexpr" VOLATILE "volatile" INLINE "inline"
        EXTERN "extern" MUTABLE "mutable" VIRTUAL "virtual" EXPLICIT "explicit" FRIEND "friend"
        THREAD_LOCAL "thread_local" PUBLIC "public" PROTECTED "protected" PRIVATE "private"
        NOEXCEPT "noexcept" OVERRIDE "override" FINAL "final" DECLTYPE "decltype" NEW "new"
        DELETE "delete" THROW "throw" TRY "try" CATCH "catch" GOTO "goto" ALIGNAS "alignas"
        STATIC_ASSERT "static_assert" DECLSPEC "__declspec" ATTRIBUTE "__attribute__"
        UNSIGNED "unsigned" SIGNED "signed" LONG "long" SHORT "short" INT "int" CHAR "char"
        DOUBLE "double" NULLPTR "nullptr"
    }
}

/// A 64-bit Windows build in which every call of the system succeeds.
const PREDEFINED: &str = "\
#define __cplusplus 202002L
#define _MSC_VER 1940
#define _WIN32 1
#define _WIN64 1
#define _M_X64 1
#define NULL 0
#define TRUE 1
#define FALSE 0
#define FAILED(result) ((result), false)
#define SUCCEEDED(result) ((result), true)
#define IID_PPV_ARGS(pointer) 0, pointer
#define TEXT(text) text
#define _T(text) text
#define ZeroMemory(pointer, size) memset(pointer, 0, size)
#define assert(...)
#define _Pragma(text) __declspec(text)
#define __pragma(...) __declspec(__VA_ARGS__)
#define __cdecl
#define __stdcall
#define __vectorcall
#define __forceinline
#define __restrict
#define WINAPI
#define CALLBACK
#define STDMETHODCALLTYPE
#define XM_CALLCONV
";

/// Template arguments longer than this are taken for a comparison.
const MAX_ANGLED_TOKENS: usize = 200;

pub(crate) struct Code {
    source: Preprocessed,
    tokens: Vec<Token>,
    /// For an opening bracket, the token after its partner. For others, the next token.
    ends: Vec<u32>,
    pub(super) annotations: Annotations,
}

/// One name of `a::b<T>::c`.
#[derive(Clone)]
pub(crate) struct PathSegment {
    pub(crate) name: usize,
    /// Without the angle brackets.
    pub(crate) arguments: Tokens,
}

/// The macros of an `#if` around all of a file's code. It is empty without them, so any build that
/// matters defines them.
fn enclosing_switches(file: &SourceFile) -> Vec<&str> {
    let lexed = file.lexed();
    let (mut depth, mut end) = (0, lexed.tokens.len());
    for directive in lexed.directives.iter().rev() {
        if depth == 0 && directive.tokens.end != end {
            break;
        }
        end = directive.tokens.start;
        let [_, name, operands @ ..] = &lexed.tokens[directive.tokens.clone()] else { continue };
        match (name.symbol, depth) {
            (word::ENDIF, _) => depth += 1,
            (word::ELSE | word::ELIF | word::IFNDEF, 1) => break,
            (word::IF | word::IFDEF, 1) => {
                let before = lexed.directives.iter().take_while(|it| it.tokens.start < end);
                let is_whole = before.map(|it| it.tokens.len()).sum::<usize>() == end;
                let is_plain = operands.iter().all(|it| it.symbol != word::NOT);
                let names = operands.iter().filter(|it| it.is_name() && is_whole && is_plain);
                let names = names.map(|it| &file.text()[it.range]);
                return names.filter(|it| *it != "defined").collect();
            }
            (word::IF | word::IFDEF | word::IFNDEF, 2..) => depth -= 1,
            _ => {}
        }
    }
    Vec::new()
}

impl Code {
    pub(super) fn read(
        file: &Arc<SourceFile>,
        files: &dyn Files,
        cancel: &Cancel,
    ) -> Result<Self, Cancelled> {
        static DEFINITIONS: LazyLock<Arc<SourceFile>> =
            LazyLock::new(|| SourceFile::new("<compiler>", PREDEFINED));
        let switches = enclosing_switches(file).into_iter().map(|it| format!("#define {it} 1\n"));
        let definitions = match String::from_iter(switches) {
            none if none.is_empty() => Arc::clone(&DEFINITIONS),
            some => SourceFile::new("<compiler>", PREDEFINED.to_owned() + &some),
        };
        let mut source = preprocess_host(file, &definitions, files, cancel)?;
        let tokens = std::mem::take(&mut source.tokens).into_vec();
        let mut code =
            Self { source, tokens, ends: Vec::new(), annotations: Annotations::default() };
        code.drop_annotations();
        code.pair_brackets();
        Ok(code)
    }

    /// Also joins `->`, and drops the prefixes of strings, which the lexer knows nothing of.
    fn drop_annotations(&mut self) {
        let (mut kept, mut at) = (0, 0);
        let mut pragmas = std::mem::take(&mut self.source.struct_packing).into_iter().peekable();
        while let Some(mut token) = self.tokens.get(at).copied() {
            while let Some((_, text)) = pragmas.next_if(|(place, _)| *place <= at) {
                self.annotations.add_pragma(kept, &text);
            }
            let touching = self.tokens.get(at + 1).filter(|next| next.gap == Gap::None);
            at += 1;
            match (token.symbol, touching.map(|next| (next.symbol, next.kind))) {
                (word::MINUS, Some((word::GREATER, _))) => {
                    token.symbol = keyword::ARROW;
                    at += 1;
                }
                (word::OPEN_BRACKET, Some((word::OPEN_BRACKET, _))) => {
                    at = self.past(at - 1, word::OPEN_BRACKET, word::CLOSE_BRACKET);
                    continue;
                }
                _ if !token.is_name() => {}
                _ if token.range.len() <= 2.into() && self.kind(at) == TokenKind::String => {
                    continue;
                }
                (name, _) if self.is_annotation(&token) => {
                    if self.symbol(at) == word::OPEN_PAREN {
                        let end = self.past(at, word::OPEN_PAREN, word::CLOSE_PAREN);
                        let operand = self.tokens.get(at + 1..end - 1).unwrap_or_default();
                        self.annotations.add(kept, name, operand, &self.source);
                        at = end;
                    }
                    continue;
                }
                _ => {}
            }
            self.tokens[kept] = token;
            kept += 1;
        }
        self.tokens.truncate(kept);
        self.annotations.append_operands(&mut self.tokens);
        self.tokens.shrink_to_fit();
    }

    /// Microsoft's annotations look like `_In_` and `_Out_writes_`.
    fn is_annotation(&self, token: &Token) -> bool {
        matches!(token.symbol, keyword::ALIGNAS | keyword::DECLSPEC | keyword::ATTRIBUTE)
            || matches!(self.source.raw_text(token).as_bytes(), [b'_', b'A'..=b'Z', .., b'_'])
    }

    fn past(&self, start: usize, open: Symbol, close: Symbol) -> usize {
        let mut depth = 0;
        let closes = |token: &Token| {
            depth += i32::from(token.symbol == open) - i32::from(token.symbol == close);
            depth == 0
        };
        self.tokens[start..].iter().position(closes).map_or(self.len(), |last| start + last + 1)
    }

    /// A bracket without a partner counts as an ordinary token.
    fn pair_brackets(&mut self) {
        self.ends = (1..=self.tokens.len() as u32).collect();
        let mut open: Vec<(usize, Symbol)> = Vec::new();
        for (index, token) in self.tokens.iter().enumerate() {
            match token.symbol {
                word::OPEN_PAREN => open.push((index, word::CLOSE_PAREN)),
                word::OPEN_BRACKET => open.push((index, word::CLOSE_BRACKET)),
                word::OPEN_BRACE => open.push((index, word::CLOSE_BRACE)),
                close @ (word::CLOSE_PAREN | word::CLOSE_BRACKET | word::CLOSE_BRACE) => {
                    if close == word::CLOSE_BRACE {
                        while open.pop_if(|(_, wanted)| *wanted != close).is_some() {}
                    }
                    if let Some((start, _)) = open.pop_if(|(_, wanted)| *wanted == close) {
                        self.ends[start] = index as u32 + 1;
                    }
                }
                _ => {}
            }
        }
    }

    /// Without the operands of annotations, which come after all else.
    pub(crate) fn len(&self) -> usize {
        self.annotations.code_end.unwrap_or(self.tokens.len())
    }

    /// Past the end stands a `;`.
    pub(crate) fn symbol(&self, index: usize) -> Symbol {
        self.tokens.get(index).map_or(word::SEMICOLON, |token| token.symbol)
    }

    pub(crate) fn kind(&self, index: usize) -> TokenKind {
        self.tokens.get(index).map_or(TokenKind::Punctuation, |token| token.kind)
    }

    pub(crate) fn is_name(&self, index: usize) -> bool {
        self.kind(index) == TokenKind::Name
    }

    pub(crate) fn text(&self, index: usize) -> Cow<'_, str> {
        self.tokens.get(index).map(|token| self.source.text(token)).unwrap_or_default()
    }

    pub(crate) fn tokens(&self, range: Tokens) -> &[Token] {
        self.tokens.get(range).unwrap_or_default()
    }

    pub(crate) fn has(&self, range: Tokens, symbol: Symbol) -> bool {
        self.outermost(range).any(|index| self.symbol(index) == symbol)
    }

    pub(crate) fn is_macro(&self, name: Symbol) -> bool {
        self.source.is_macro(name)
    }

    /// The text that stands for a run of tokens.
    pub(crate) fn locate(&self, range: &Tokens) -> Location {
        let site = |index: usize| self.tokens.get(index).map(|token| self.source.site(token));
        match (site(range.start), site(range.end.saturating_sub(1))) {
            (Some(first), Some(last)) if last.is_in(&first.file) => {
                Location { range: first.range.cover(last.range), ..first }
            }
            (Some(first), _) => first,
            (None, _) => Location::new(self.source.root(), Default::default()),
        }
    }

    pub(crate) fn included(&self) -> impl Iterator<Item = &Arc<SourceFile>> {
        self.source.includes.iter().map(|(_, file)| file)
    }

    pub(crate) fn file_at(&self, index: usize) -> Arc<SourceFile> {
        self.locate(&(index..index + 1)).file
    }

    /// Whether the tokens stand in one file as they were typed, though their type may be a macro.
    pub(crate) fn is_typed(&self, range: &Tokens) -> bool {
        let tokens = self.tokens(range.clone());
        tokens.first().zip(tokens.last()).is_some_and(|(first, last)| {
            self.source.is_typed(last)
                && self.source.site(first).is_in(&self.source.site(last).file)
        })
    }

    /// The token after this one, or after the brackets that it opens.
    pub(crate) fn after(&self, index: usize) -> usize {
        self.ends.get(index).map_or(index + 1, |end| *end as usize)
    }

    /// What the bracket at `index` encloses.
    pub(crate) fn inside(&self, index: usize) -> Tokens {
        index + 1..(self.after(index) - 1).max(index + 1)
    }

    /// The tokens that no bracket within the range encloses. A pair counts by its first.
    pub(crate) fn outermost(&self, range: Tokens) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(range.start), |index| Some(self.after(*index)))
            .take_while(move |index| *index < range.end)
    }

    /// The first outermost `symbol`, or else the end of the range.
    pub(crate) fn find(&self, range: Tokens, symbol: Symbol) -> usize {
        let end = range.end;
        self.outermost(range).find(|index| self.symbol(*index) == symbol).unwrap_or(end)
    }

    /// If `index` holds a `<` that opens template arguments, the token after them.
    pub(crate) fn after_angles(&self, index: usize) -> Option<usize> {
        if self.symbol(index) != word::LESS {
            return None;
        }
        let mut depth = 0;
        for at in self.outermost(index..index + MAX_ANGLED_TOKENS) {
            match self.symbol(at) {
                word::LESS => depth += 1,
                word::GREATER => depth -= 1,
                word::SHIFT_RIGHT => depth -= 2,
                word::SEMICOLON | word::OR | word::QUESTION | word::OPEN_BRACE => return None,
                word::CLOSE_PAREN | word::CLOSE_BRACKET | word::CLOSE_BRACE => return None,
                word::AND if self.is_name(at + 1) => return None,
                _ => {}
            }
            if depth <= 0 {
                return (self.kind(at + 1) != TokenKind::Number).then_some(at + 1);
            }
        }
        None
    }

    /// The parts between commas, of which those in template arguments do not count.
    pub(crate) fn split(&self, range: Tokens) -> Vec<Tokens> {
        let (mut parts, mut start, mut at) = (Vec::new(), range.start, range.start);
        while at < range.end {
            if self.symbol(at) == word::COMMA {
                parts.push(start..at);
                start = at + 1;
            }
            at = self.after_angles(at).unwrap_or_else(|| self.after(at));
        }
        parts.extend((start < range.end).then_some(start..range.end));
        parts
    }

    /// Reads `::a::b<T>::c` from the start of the range. Returns the token after it too.
    pub(crate) fn path(&self, range: Tokens) -> (SmallVec<[PathSegment; 3]>, usize) {
        let mut segments = SmallVec::new();
        let mut at = range.start + usize::from(self.symbol(range.start) == word::SCOPE);
        while at < range.end && self.is_name(at) {
            let name = at;
            at = self.after_angles(name + 1).unwrap_or(name + 1);
            // A `>>` also closes the arguments of the last argument.
            let is_shared = self.symbol(at - 1) == word::SHIFT_RIGHT && at <= range.end;
            let end = (at - usize::from(!is_shared)).min(range.end);
            segments.push(PathSegment { name, arguments: (name + 2).min(end)..end });
            if self.symbol(at) != word::SCOPE || !self.is_name(at + 1) {
                break;
            }
            at += 1;
        }
        (segments, at.min(range.end))
    }

    /// If a class or an enumeration is defined from `index` on, its `{`.
    pub(crate) fn definition_brace(&self, index: usize) -> Option<usize> {
        if !matches!(self.symbol(index), word::STRUCT | word::CLASS | word::UNION | word::ENUM) {
            return None;
        }
        let mut at = index + 1;
        for _ in 0..MAX_ANGLED_TOKENS {
            match self.symbol(at) {
                word::OPEN_BRACE => return Some(at),
                word::SCOPE | word::COLON | word::COMMA => at += 1,
                _ if self.is_name(at) => at = self.after_angles(at + 1).unwrap_or(at + 1),
                _ => break,
            }
        }
        None
    }
}

/// Whether the word says something of a declaration without being its type.
pub(super) fn is_specifier(symbol: Symbol) -> bool {
    use keyword::*;
    matches!(symbol, CONST | CONSTEXPR | VOLATILE | INLINE | EXTERN | MUTABLE | VIRTUAL | EXPLICIT)
        || matches!(symbol, THREAD_LOCAL | PUBLIC | PROTECTED | PRIVATE | word::STATIC)
        || matches!(symbol, word::TYPENAME | word::TYPEDEF | word::TEMPLATE)
        || matches!(symbol, word::STRUCT | word::CLASS | word::UNION | word::ENUM)
}

/// Whether the word can be one of several that name a type, as in `unsigned long long`.
pub(super) fn is_arithmetic_word(symbol: Symbol) -> bool {
    use keyword::*;
    matches!(symbol, UNSIGNED | SIGNED | LONG | SHORT | INT | CHAR | DOUBLE)
}
