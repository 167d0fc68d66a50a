//! Cuts a unit into scopes and the names that they declare. It parses no type and no expression.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::code::{Code, PathSegment, is_arithmetic_word, is_specifier, keyword};
use crate::source::{Symbol, TokenKind, Tokens, mix, word};

const MAX_SCOPE_DEPTH: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ScopeId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ScopeKind {
    Namespace,
    Class,
    Union,
    Enumeration,
}

pub(crate) struct Scope {
    pub(crate) kind: ScopeKind,
    pub(crate) name: Option<Symbol>,
    pub(crate) parent: Option<ScopeId>,
    /// A hash of the qualified name, which is the same in every unit.
    pub(crate) key: u64,
    /// From `struct` to the `{`.
    pub(crate) head: Tokens,
    pub(crate) bases: Tokens,
    /// The scopes whose names are seen here too.
    pub(crate) usings: Vec<ScopeId>,
    /// Fields, enumerators and nameless members, in order.
    pub(crate) members: Vec<Item>,
    /// The declarations in a class that may take room in it, each without its `;`.
    pub(crate) data: Vec<Tokens>,
    /// The parameters of a template, which a specialisation may have none of.
    pub(crate) template: Option<Tokens>,
    /// The arguments that a specialisation is for.
    pub(crate) pattern: Tokens,
    pub(crate) has_virtual_method: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Item {
    Scope(ScopeId),
    /// A `using` that stands for these tokens.
    Alias(Tokens),
    Typedef {
        name: usize,
        declaration: Tokens,
    },
    Variable {
        name: usize,
        declaration: Tokens,
        has_value: bool,
    },
    Enumerator {
        owner: ScopeId,
        position: usize,
        value: Tokens,
    },
    Function(usize),
}

pub(crate) struct Function {
    pub(crate) name: Symbol,
    pub(crate) scope: ScopeId,
    pub(crate) template: Tokens,
    /// The specifiers and the type of the result.
    pub(crate) head: Tokens,
    pub(crate) parameters: Tokens,
    pub(crate) initializers: Tokens,
    pub(crate) body: Option<Tokens>,
    pub(crate) is_const: bool,
    pub(crate) is_virtual: bool,
}

#[derive(Default)]
pub(crate) struct Outline {
    scopes: Vec<Scope>,
    items: FxHashMap<(ScopeId, Symbol), SmallVec<[Item; 1]>>,
    by_brace: FxHashMap<usize, ScopeId>,
    pub(crate) functions: Vec<Function>,
    functions_by_name: FxHashMap<Symbol, SmallVec<[usize; 2]>>,
}

impl Outline {
    pub(crate) const GLOBAL: ScopeId = ScopeId(0);

    pub(super) fn of(code: &Code) -> Self {
        let mut cutter = Cutter { code, outline: Self::default(), depth: 0 };
        cutter.open(ScopeKind::Namespace, None, None);
        cutter.declarations(0..code.len(), Self::GLOBAL);
        cutter.outline
    }

    pub(crate) fn scope(&self, id: ScopeId) -> &Scope {
        &self.scopes[id.0 as usize]
    }

    pub(crate) fn scopes(&self) -> impl Iterator<Item = (ScopeId, &Scope)> {
        (0..).map(ScopeId).zip(&self.scopes)
    }

    pub(crate) fn items(&self, scope: ScopeId, name: Symbol) -> &[Item] {
        self.items.get(&(scope, name)).map_or(&[], SmallVec::as_slice)
    }

    /// The class or enumeration whose body this token opens.
    pub(crate) fn defined_at(&self, brace: usize) -> Option<ScopeId> {
        self.by_brace.get(&brace).copied()
    }

    pub(crate) fn functions_named(&self, name: Symbol) -> &[usize] {
        self.functions_by_name.get(&name).map_or(&[], SmallVec::as_slice)
    }

    /// The name under which `operator[]` and the like are declared, from their first sign.
    /// Conversions have `operator` for a sign.
    pub(crate) fn operator(sign: Symbol) -> Symbol {
        Symbol::from_bits(mix(word::OPERATOR.bits(), sign.bits()))
    }

    pub(crate) fn child(&self, scope: ScopeId, name: Symbol) -> Option<ScopeId> {
        self.items(scope, name).iter().find_map(|item| match item {
            Item::Scope(child) => Some(*child),
            _ => None,
        })
    }
}

struct Cutter<'a> {
    code: &'a Code,
    outline: Outline,
    depth: usize,
}

impl Cutter<'_> {
    fn scope(&mut self, id: ScopeId) -> &mut Scope {
        &mut self.outline.scopes[id.0 as usize]
    }

    fn open(&mut self, kind: ScopeKind, name: Option<Symbol>, parent: Option<ScopeId>) -> ScopeId {
        let id = ScopeId(self.outline.scopes.len() as u32);
        let outer = parent.map_or(0, |parent| self.outline.scope(parent).key);
        let key = mix(outer, name.map_or(id.0.into(), Symbol::bits));
        let (head, bases, usings, members, data, template, pattern, has_virtual_method) =
            Default::default();
        let scope = Scope {
            kind,
            name,
            parent,
            key,
            head,
            bases,
            usings,
            members,
            data,
            template,
            pattern,
            has_virtual_method,
        };
        self.outline.scopes.push(scope);
        id
    }

    fn declare(&mut self, scope: ScopeId, name: Symbol, item: Item) {
        self.outline.items.entry((scope, name)).or_default().push(item);
    }

    /// The scope that a qualifier names, as seen from `from`.
    fn resolve(&self, from: ScopeId, path: &[PathSegment]) -> Option<ScopeId> {
        let outline = &self.outline;
        let within = |scope: ScopeId, segment: &PathSegment| {
            // The second step reaches an inline namespace within one that is used.
            let with_usings =
                |it: ScopeId| [it].into_iter().chain(outline.scope(it).usings.iter().copied());
            let mut seen = with_usings(scope).flat_map(with_usings);
            seen.find_map(|scope| outline.child(scope, self.code.symbol(segment.name)))
        };
        std::iter::successors(Some(from), |scope| outline.scope(*scope).parent)
            .find_map(|start| path.iter().try_fold(start, within))
    }

    fn declarations(&mut self, range: Tokens, scope: ScopeId) {
        if self.depth == MAX_SCOPE_DEPTH {
            return;
        }
        self.depth += 1;
        let (code, mut at, mut template) = (self.code, range.start, 0..0);
        while at < range.end {
            let rest = at..range.end;
            let next = match code.symbol(at) {
                word::TEMPLATE => {
                    let end = code.after_angles(at + 1).unwrap_or(at + 1);
                    (template, at) = ((at + 2).min(end - 1)..end - 1, end);
                    continue;
                }
                keyword::PUBLIC | keyword::PROTECTED | keyword::PRIVATE => at + 2,
                keyword::INLINE if code.symbol(at + 1) == word::NAMESPACE => at + 1,
                keyword::EXTERN if code.kind(at + 1) == TokenKind::String => at + 2,
                word::OPEN_BRACE => {
                    self.declarations(code.inside(at), scope);
                    code.after(at)
                }
                word::NAMESPACE => self.namespace(rest, scope),
                word::USING => self.using(rest, scope),
                keyword::STATIC_ASSERT => code.find(rest, word::SEMICOLON),
                _ => self.declaration(rest, scope, template),
            };
            (template, at) = (0..0, next.max(at + 1));
        }
        self.depth -= 1;
    }

    fn namespace(&mut self, rest: Tokens, outer: ScopeId) -> usize {
        let code = self.code;
        let (path, next) = code.path(rest.start + 1..rest.end);
        if code.symbol(next) != word::OPEN_BRACE {
            return self.using(rest, outer);
        }
        let mut scope = outer;
        for segment in path.iter().take(MAX_SCOPE_DEPTH) {
            let (name, parent) = (code.symbol(segment.name), scope);
            scope = self.outline.child(parent, name).unwrap_or_else(|| {
                let new = self.open(ScopeKind::Namespace, Some(name), Some(parent));
                self.declare(parent, name, Item::Scope(new));
                new
            });
        }
        if rest.start > 0 && code.symbol(rest.start - 1) == keyword::INLINE {
            self.scope(outer).usings.push(scope);
        }
        self.declarations(code.inside(next), scope);
        code.after(next)
    }

    fn using(&mut self, rest: Tokens, scope: ScopeId) -> usize {
        let (code, first) = (self.code, rest.start + 1);
        let end = code.find(rest, word::SEMICOLON);
        if code.symbol(first) == word::NAMESPACE {
            let used = self.resolve(scope, &code.path(first + 1..end).0);
            let new = used.filter(|used| !self.outline.scope(scope).usings.contains(used));
            self.scope(scope).usings.extend(new);
        } else if code.symbol(first + 1) == word::ASSIGN {
            self.declare(scope, code.symbol(first), Item::Alias(first + 2..end));
        } else if self.outline.scope(scope).kind == ScopeKind::Namespace {
            self.declare(scope, code.symbol(end - 1), Item::Alias(first..end));
        }
        end + 1
    }

    /// Reads variables, a type or a function, and returns the token after them.
    fn declaration(&mut self, rest: Tokens, scope: ScopeId, template: Tokens) -> usize {
        let (code, start) = (self.code, rest.start);
        let (mut at, mut has_type, mut nameless) = (start, false, None);
        let mut names: Vec<(Vec<PathSegment>, bool)> = Vec::new();
        while at < rest.end && code.symbol(at) != word::SEMICOLON {
            let symbol = code.symbol(at);
            if let Some(brace) = code.definition_brace(at) {
                let defined = self.definition(start..brace, at, scope, true);
                self.scope(defined).template = (template != (0..0)).then(|| template.clone());
                nameless = self.outline.scope(defined).name.is_none().then_some(defined);
                (at, has_type) = (code.after(brace), true);
            } else if matches!(symbol, word::ASSIGN | word::COLON) {
                while at < rest.end && !matches!(code.symbol(at), word::COMMA | word::SEMICOLON) {
                    at = code.after_angles(at).unwrap_or_else(|| code.after(at));
                }
            } else if symbol == keyword::DECLTYPE {
                (at, has_type) = (code.after(at + 1), true);
            } else if code.is_name(at) && !is_specifier(symbol) {
                let (path, mut next) = code.path(at..rest.end);
                let Some(last) = path.last() else { break };
                let mut name = code.symbol(last.name);
                if name == word::OPERATOR {
                    let sign = last.name + 1;
                    let sign = if code.is_name(sign) { name } else { code.symbol(sign) };
                    name = Outline::operator(sign);
                    next = code.find(code.after(last.name + 1)..rest.end, word::OPEN_PAREN);
                }
                let follower = code.symbol(next);
                if follower == word::OPEN_PAREN && !self.holds_arguments(next, scope) {
                    let is_destructor = at > 0 && code.symbol(at - 1) == word::TILDE;
                    let name = if is_destructor { word::TILDE } else { name };
                    // With no type before it, this is a macro or a pointer to a function.
                    let is_special = is_destructor || name != code.symbol(last.name);
                    if at == start && !is_special && self.outline.scope(scope).name != Some(name) {
                        self.note_data(start..code.after(next), scope);
                    }
                    let owner = self.resolve(scope, &path[..path.len() - 1]);
                    let owner = owner.filter(|_| code.symbol(start) != keyword::FRIEND);
                    return self.function(name, owner, template, start..at, next..rest.end);
                }
                let has_value =
                    matches!(follower, word::ASSIGN | word::OPEN_BRACE | word::OPEN_PAREN)
                        || follower == word::OPEN_BRACKET && self.has_value_after(next);
                let ends = matches!(follower, word::COMMA | word::SEMICOLON | word::COLON);
                // In `unsigned int : 3`, the last word is no name.
                if has_type
                    && !is_arithmetic_word(name)
                    && (has_value || ends || follower == word::OPEN_BRACKET)
                {
                    names.push((path.into_vec(), has_value));
                }
                (at, has_type) = (next.max(at + 1), true);
            } else {
                at = code.after(at);
            }
        }
        if let Some(inner) = nameless.filter(|_| names.is_empty())
            && self.outline.scope(inner).kind != ScopeKind::Enumeration
        {
            self.scope(scope).usings.push(inner);
            self.scope(scope).members.push(Item::Scope(inner));
        }
        self.variables(&names, &(start..at), scope);
        self.note_data(start..at, scope);
        at + 1
    }

    fn note_data(&mut self, declaration: Tokens, scope: ScopeId) {
        let takes_no_room = || {
            let mut words = self.code.outermost(declaration.clone()).map(|at| self.code.symbol(at));
            words.any(|it| matches!(it, word::STATIC | word::TYPEDEF | keyword::FRIEND))
        };
        let is_class = self.outline.scope(scope).kind != ScopeKind::Namespace;
        if is_class && !declaration.is_empty() && !takes_no_room() {
            self.scope(scope).data.push(declaration);
        }
    }

    fn has_value_after(&self, mut at: usize) -> bool {
        while self.code.symbol(at) == word::OPEN_BRACKET {
            at = self.code.after(at);
        }
        matches!(self.code.symbol(at), word::ASSIGN | word::OPEN_BRACE)
    }

    fn variables(&mut self, names: &[(Vec<PathSegment>, bool)], whole: &Tokens, scope: ScopeId) {
        let code = self.code;
        let Some((first, _)) = names.first() else { return };
        let specifies = |symbol| code.has(whole.start..first[0].name, symbol);
        let (is_typedef, is_static) = (specifies(word::TYPEDEF), specifies(word::STATIC));
        for (path, has_value) in names {
            let Some((last, qualifier)) = path.split_last() else { continue };
            let Some(owner) = self.resolve(scope, qualifier) else { continue };
            let (name, declaration) = (last.name, whole.clone());
            let item = if is_typedef {
                Item::Typedef { name, declaration }
            } else {
                Item::Variable { name, declaration, has_value: *has_value }
            };
            let is_class = self.outline.scope(scope).kind != ScopeKind::Namespace;
            if is_class && !is_typedef && !is_static {
                self.scope(scope).members.push(item.clone());
            }
            self.declare(owner, code.symbol(name), item);
        }
    }

    /// Whether the parentheses hold a constructor's arguments, to judge by a literal among them.
    fn holds_arguments(&self, open: usize, scope: ScopeId) -> bool {
        let code = self.code;
        self.outline.scope(scope).kind == ScopeKind::Namespace
            && code.symbol(code.after(open)) == word::SEMICOLON
            && code
                .split(code.inside(open))
                .iter()
                .any(|part| matches!(code.kind(part.start), TokenKind::Number | TokenKind::String))
    }

    /// `rest` starts at the parameters. Without a `scope` the function is only stepped over.
    fn function(
        &mut self,
        name: Symbol,
        scope: Option<ScopeId>,
        template: Tokens,
        head: Tokens,
        rest: Tokens,
    ) -> usize {
        let code = self.code;
        let (mut at, mut initializers, mut is_const) = (code.after(rest.start), 0..0, false);
        let mut is_virtual = code.has(head.clone(), keyword::VIRTUAL);
        while at < rest.end && !matches!(code.symbol(at), word::OPEN_BRACE | word::SEMICOLON) {
            match code.symbol(at) {
                keyword::CONST => is_const = true,
                keyword::OVERRIDE => is_virtual = true,
                keyword::NOEXCEPT | keyword::FINAL | keyword::THROW | keyword::TRY => {}
                word::COLON | keyword::ARROW | word::ASSIGN => {
                    let (start, has_list) = (at, code.symbol(at) == word::COLON);
                    let is_end = |index: &usize| match code.symbol(*index) {
                        word::OPEN_BRACE => {
                            let before = code.symbol(index - 1);
                            !has_list || matches!(before, word::CLOSE_PAREN | word::CLOSE_BRACE)
                        }
                        other => other == word::SEMICOLON,
                    };
                    at = code.outermost(at..rest.end).find(is_end).unwrap_or(rest.end);
                    initializers = if has_list { start + 1..at } else { 0..0 };
                    break;
                }
                // It was the call of a macro that we do not know, and a declaration follows.
                _ if code.is_name(at) && head.is_empty() => return at,
                _ => {}
            }
            at = code.after(at);
        }
        let body = (code.symbol(at) == word::OPEN_BRACE).then(|| code.inside(at));
        let is_deleted = code.symbol(at - 1) == keyword::DELETE;
        let is_defaulted = code.symbol(at - 1) == word::DEFAULT;
        scope.into_iter().for_each(|it| self.scope(it).has_virtual_method |= is_virtual);
        if let Some(scope) = scope.filter(|_| !is_deleted && !is_defaulted) {
            self.local_definitions(body.clone().unwrap_or_default(), scope);
            let (index, parameters) = (self.outline.functions.len(), code.inside(rest.start));
            self.outline.functions.push(Function {
                name,
                scope,
                template,
                head,
                parameters,
                initializers,
                body,
                is_const,
                is_virtual,
            });
            self.outline.functions_by_name.entry(name).or_default().push(index);
            self.declare(scope, name, Item::Function(index));
        }
        code.after(at)
    }

    /// The types that a body defines get their names when the body is run.
    fn local_definitions(&mut self, body: Tokens, scope: ScopeId) {
        let mut at = body.start;
        while at < body.end {
            at = match self.code.definition_brace(at) {
                Some(brace) => {
                    self.definition(at..brace, at, scope, false);
                    self.code.after(brace)
                }
                None => at + 1,
            };
        }
    }

    /// Reads the class or enumeration whose first word is at `key` and whose `{` ends the `head`.
    fn definition(&mut self, head: Tokens, key: usize, outer: ScopeId, is_named: bool) -> ScopeId {
        let (code, brace) = (self.code, head.end);
        let kind = match code.symbol(key) {
            word::ENUM => ScopeKind::Enumeration,
            word::UNION => ScopeKind::Union,
            _ => ScopeKind::Class,
        };
        let is_scoped = matches!(code.symbol(key + 1), word::CLASS | word::STRUCT);
        let colon = code.find(key..brace, word::COLON);
        // Export macros that we do not know may stand before the name.
        let (mut path, mut at): (SmallVec<_>, _) =
            (Default::default(), key + 1 + usize::from(is_scoped));
        while at < colon && code.is_name(at) && code.symbol(at) != keyword::FINAL {
            (path, at) = code.path(at..colon);
        }
        let last = path.pop();
        let name = last.as_ref().map(|last| code.symbol(last.name));
        let outer = self.resolve(outer, &path).unwrap_or(outer);
        let id = self.open(kind, name, Some(outer));
        (self.scope(id).head, self.scope(id).bases) = (head, (colon + 1).min(brace)..brace);
        self.scope(id).pattern = last.map(|last| last.arguments).unwrap_or_default();
        self.outline.by_brace.insert(brace, id);
        if let Some(name) = name.filter(|_| is_named) {
            self.declare(outer, name, Item::Scope(id));
        }
        if kind != ScopeKind::Enumeration {
            self.declarations(code.inside(brace), id);
            return id;
        }
        for (position, part) in code.split(code.inside(brace)).into_iter().enumerate() {
            let value = (part.start + 2).min(part.end)..part.end;
            let item = Item::Enumerator { owner: id, position, value };
            if is_named && !is_scoped {
                self.declare(outer, code.symbol(part.start), item.clone());
            }
            self.declare(id, code.symbol(part.start), item.clone());
            self.scope(id).members.push(item);
        }
        id
    }
}
