//! Finds the root signatures of a unit, and which of them each entry point runs under.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use text_size::TextRange;
use typed_index_collections::TiVec;

use super::associations::Associations;
use crate::options::{Options, Profile, RootSignatureVersion, Stage, Toolchain};
use crate::preprocess::{JoinedText, Preprocessed, Problem, ProblemKind};
use crate::rootsig::{RootSignature, Scope};
use crate::shader::{EntryId, Shader, SubobjectKind};
use crate::source::{Location, Symbol, Token, TokenKind, Tokens, placed};

pub(crate) struct Signature {
    pub(crate) text: JoinedText,
    /// The hash of the text.
    pub(crate) fingerprint: Symbol,
    pub(crate) parsed: RootSignature,
    pub(crate) origin: SignatureOrigin,
    /// The name of its macro or subobject.
    pub(crate) name: Option<String>,
    /// Where it is named or attached.
    pub(crate) site: Location,
    /// DXC is sure to see this very text.
    pub(crate) sure: bool,
    /// An attribute that `-rootsig-define` replaces. DXC parses it but does not validate it.
    pub(crate) is_replaced: bool,
}

placed!(Signature { text, site; fingerprint, parsed, origin, name, sure, is_replaced });

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SignatureOrigin {
    Attribute,
    /// `-rootsig-define`, or `-E` with a `rootsig` profile.
    Define,
    Subobject,
    /// The configuration.
    Host,
    /// The host's C++.
    Code,
}

/// The signatures of one entry point, as indices into [`Signatures::all`].
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Applied {
    pub(crate) global: Option<usize>,
    pub(crate) local: Option<usize>,
    /// DXC itself holds the entry point against `global`.
    pub(crate) enforced: bool,
}

pub(crate) struct Signatures {
    pub(crate) all: Vec<Arc<Signature>>,
    pub(crate) applied: TiVec<EntryId, Applied>,
    pub(crate) problems: Vec<Problem>,
}

impl Signature {
    pub(crate) fn locate(&self, range: TextRange) -> Location {
        // The parts of one clause may lie far apart in C++, so the first stands for all.
        let is_scattered = self.origin == SignatureOrigin::Code;
        let range = if is_scattered { TextRange::empty(range.start()) } else { range };
        self.text.locate(range).unwrap_or_else(|| self.site.clone())
    }

    /// Such as "the root signature `MAIN_RS`".
    pub(crate) fn title(&self) -> String {
        match (&self.name, self.origin) {
            (Some(name), _) => format!("the root signature `{name}`"),
            (None, SignatureOrigin::Host) => "the configured root signature".to_owned(),
            (None, SignatureOrigin::Code) => "the host's root signature".to_owned(),
            (None, _) => "the root signature".to_owned(),
        }
    }
}

impl Signatures {
    pub(crate) fn find(source: &Preprocessed, shader: &Shader, options: &Options) -> Self {
        let mut finder = Finder {
            source,
            options,
            all: Vec::new(),
            problems: Vec::new(),
            by_spelling: FxHashMap::default(),
        };
        let define = finder.define();
        let host = finder.host();
        let subobjects: Vec<_> = shader
            .subobjects
            .iter()
            .map(|subobject| match &subobject.kind {
                SubobjectKind::RootSignature { local, text } => {
                    let index = finder.written(
                        text,
                        SignatureOrigin::Subobject,
                        if *local { Scope::Local } else { Scope::Global },
                    )?;
                    finder.all[index].name = Some(subobject.name.clone());
                    Some(index)
                }
                _ => None,
            })
            .collect();
        let [globals, locals] =
            [false, true].map(|local| Associations::of(&shader.subobjects, local));
        let mut applied = TiVec::new();
        for entry in &shader.entries {
            let written = entry.declaration.root_signature.as_ref().filter(|_| {
                !entry.declaration.stage.is_ray_tracing()
                    && entry.declaration.stage != Stage::Export
            });
            let attribute = written.and_then(|tokens| {
                finder.written(tokens, SignatureOrigin::Attribute, Scope::Global)
            });
            let own = define.filter(|_| !shader.is_library).or(attribute);
            if let Some(replaced) = attribute.filter(|_| own != attribute) {
                finder.all[replaced].is_replaced = true;
            }
            let associated = |associations: &Associations<'_>| {
                subobjects[associations.subobject_for(&entry.declaration)?]
            };
            applied.push(Applied {
                global: own.or_else(|| associated(&globals)).or(host.filter(|_| written.is_none())),
                local: associated(&locals),
                enforced: own.is_some()
                    && !shader.is_library
                    && (!options.skip_validation || options.toolchain == Toolchain::Fxc)
                    && !options.strip_root_signature,
            });
        }
        let all = finder.all.into_iter().map(Arc::new).collect();
        Self { all, applied, problems: finder.problems }
    }
}

struct Finder<'a> {
    source: &'a Preprocessed,
    options: &'a Options,
    all: Vec<Signature>,
    problems: Vec<Problem>,
    /// Many entry points name one macro, which is parsed once.
    by_spelling: FxHashMap<Vec<(u16, TextRange)>, usize>,
}

impl Finder<'_> {
    fn add(
        &mut self,
        text: JoinedText,
        origin: SignatureOrigin,
        scope: Scope,
        name: Option<String>,
        site: Location,
        sure: bool,
    ) -> Option<usize> {
        let version = if let Some(Profile::RootSignature(version)) = self.options.profile {
            version
        } else {
            self.options.root_signature_version
        };
        // No compiler has version 1.2. Host code that gives a static sampler flags must be using it.
        let mut parsed =
            RootSignature::parse(&text.text, version.min(RootSignatureVersion::V1_1), scope);
        if origin == SignatureOrigin::Host && parsed.has_sampler_flags() {
            parsed = RootSignature::parse(&text.text, RootSignatureVersion::V1_2, scope);
        }
        let is_faulty = |range: TextRange| {
            parsed.faults.iter().any(|fault| fault.range.intersect(range).is_some())
        };
        if let Some((_, name)) = text.undefined.iter().find(|(range, _)| is_faulty(*range)) {
            self.is_text(&[*name]);
            return None;
        }
        let fingerprint = Symbol::of(&text.text);
        self.all.push(Signature {
            text,
            fingerprint,
            parsed,
            origin,
            name,
            site,
            sure,
            is_replaced: false,
        });
        Some(self.all.len() - 1)
    }

    fn host(&mut self) -> Option<usize> {
        let host = self.options.host_root_signature.as_ref()?;
        let site = host
            .location
            .clone()
            .unwrap_or_else(|| Location::new(self.source.root(), TextRange::default()));
        // TOML can spread a string over lines, which the language itself does not allow.
        let mut text = JoinedText::at(&host.text, site.clone());
        text.text = text.text.replace(['\n', '\r', '\t'], " ");
        self.add(text, SignatureOrigin::Host, Scope::Either, None, site, false)
    }

    fn define(&mut self) -> Option<usize> {
        let (name, tokens) = self.source.signature_macro.as_ref()?;
        let is_quoted = tokens.iter().any(|token| token.kind == TokenKind::String);
        if is_quoted && !self.is_text(tokens) || self.breaks_off(tokens) {
            return None;
        }
        let scope = if let Some(Profile::RootSignature(_)) = self.options.profile {
            Scope::Either
        } else {
            Scope::Global
        };
        let (text, site) = (JoinedText::of(self.source, tokens), self.source.site(name));
        self.add(
            text,
            SignatureOrigin::Define,
            scope,
            Some(self.source.text(name).into_owned()),
            site,
            self.source.problems.is_empty(),
        )
    }

    fn written(&mut self, range: &Tokens, origin: SignatureOrigin, scope: Scope) -> Option<usize> {
        let tokens = &self.source.tokens[range.clone()];
        let spelling: Vec<_> = tokens.iter().map(|token| (token.file, token.range)).collect();
        if let Some(index) =
            self.by_spelling.get(&spelling).filter(|_| origin == SignatureOrigin::Attribute)
        {
            return Some(*index);
        }
        if tokens.is_empty() || !self.is_text(tokens) || self.breaks_off(tokens) {
            return None;
        }
        let site = self.source.site_of(range.clone());
        let name = site
            .text()
            .chars()
            .all(|letter| letter.is_alphanumeric() || letter == '_')
            .then(|| site.text().to_owned());
        let sure = !self.source.is_doubtful(&(range.start - 1..range.end + 1));
        let index =
            self.add(JoinedText::of(self.source, tokens), origin, scope, name, site, sure)?;
        if origin == SignatureOrigin::Attribute {
            self.by_spelling.insert(spelling, index);
        }
        Some(index)
    }

    /// Whether a macro that spells the tokens has lost its later lines, as it does while a new line
    /// is typed into it. If so, says where.
    fn breaks_off(&mut self, tokens: &[Token]) -> bool {
        let mut spellings = tokens.iter().filter_map(|token| self.source.spelling(token));
        let Some(location) = spellings.find(ends_directive_before_literal) else { return false };
        let message = "the macro ends here but a string follows, so this root signature is not checked; end each of its lines but the last with `\\`".to_owned();
        self.problems.push(Problem {
            kind: ProblemKind::Preprocessor,
            location,
            message,
            undefined: None,
        });
        true
    }

    /// Whether the tokens are all string literals. If not, says why the signature is unknown.
    fn is_text(&mut self, tokens: &[Token]) -> bool {
        let Some(other) = tokens.iter().find(|token| token.kind != TokenKind::String) else {
            return true;
        };
        let message = match other.kind {
            TokenKind::Name => format!(
                "`{}` is not a defined macro, so this root signature is not checked",
                self.source.text(other)
            ),
            _ => "a root signature is made of string literals alone, so this one is not checked"
                .to_owned(),
        };
        let location = self.source.spelling(other).unwrap_or_else(|| self.source.site(other));
        self.problems.push(Problem {
            kind: ProblemKind::Preprocessor,
            location,
            message,
            undefined: None,
        });
        false
    }
}

fn ends_directive_before_literal(place: &Location) -> bool {
    let lexed = place.file.lexed();
    let next = lexed.tokens.partition_point(|token| token.range.start() < place.range.end());
    lexed.directives.binary_search_by_key(&next, |directive| directive.tokens.end).is_ok()
        && lexed
            .tokens
            .get(next)
            .is_some_and(|token| place.file.text()[token.range].starts_with('"'))
}
