//! The syntax of the effect framework: techniques with their passes, and annotations.
//!
//! Neither binds anything, so the grammar never sees them. Only the shaders that passes compile
//! are read, straight from the tokens.

use rustc_hash::{FxHashMap, FxHashSet};

use super::brackets::Brackets;
use crate::preprocess::{Landmark, Preprocessed};
use crate::source::{Symbol, Token, Tokens, word};

/// How far a `<` is followed in search of its `>`, which keeps a run of them from taking for ever.
const MAX_ANNOTATION_TOKENS: usize = 1000;
/// How many tokens the passes of one unit may lead through, counting the variables that they name.
const MAX_PASS_TOKENS: usize = 1_000_000;

pub(super) const COMPILE: Symbol = Symbol::of("compile");
const COMPILE_SHADER: Symbol = Symbol::of("CompileShader");
const GROUP: Symbol = Symbol::of("fxgroup");
const TECHNIQUE_10: Symbol = Symbol::of("technique10");
const TECHNIQUE_11: Symbol = Symbol::of("technique11");

/// Shaders that run together.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Pass {
    /// The token of the keyword `pass`.
    pub(crate) token: usize,
    pub(crate) shaders: Vec<PassShader>,
}

/// `CompileShader(ps_5_0, Blur(3))`, or `compile ps_2_0 Blur(3)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct PassShader {
    /// As `-T` would take it.
    pub(crate) profile: String,
    pub(crate) entry: String,
    pub(crate) entry_token: usize,
    /// The values of the entry point's `uniform` parameters, in order.
    pub(crate) arguments: Vec<Tokens>,
}

/// The passes of a unit, in order, each with the shaders that it compiles or names by a variable.
pub(crate) fn passes(source: &Preprocessed) -> Vec<Pass> {
    if !source.tokens.has(Landmark::Compile) {
        return Vec::new();
    }
    let mut reader = Reader {
        source,
        brackets: Brackets::pair(source.tokens.whole()),
        variables: FxHashMap::default(),
        passes: Vec::new(),
        work: 0,
    };
    reader.read_unit();
    reader.passes
}

/// The `{` of the technique or group of techniques that starts at `start`.
pub(super) fn technique_body(source: &Preprocessed, start: usize) -> Option<usize> {
    let is_keyword =
        matches!(source.tokens.get(start)?.symbol, TECHNIQUE_10 | TECHNIQUE_11 | GROUP);
    let is_technique = is_keyword || source.text_at(start).eq_ignore_ascii_case("technique");
    is_technique.then(|| body_after_name(source.tokens.whole(), start))?
}

/// The `{` of `keyword name <annotations> {`, where the name and the annotations may be left out.
fn body_after_name(tokens: &[Token], keyword: usize) -> Option<usize> {
    let after_name = keyword + 1 + usize::from(tokens.get(keyword + 1)?.is_name());
    let body = annotation_end(tokens, after_name).unwrap_or(after_name);
    (tokens.get(body)?.symbol == word::OPEN_BRACE).then_some(body)
}

/// The index after an annotation such as `< string Name = "a"; >` that opens at `open`.
pub(super) fn annotation_end(tokens: &[Token], open: usize) -> Option<usize> {
    let symbol = |index: usize| tokens.get(index).map(|token| token.symbol);
    if symbol(open)? != word::LESS || symbol(open.checked_sub(1)?)? == word::TEMPLATE {
        return None;
    }
    if symbol(open + 1)? == word::GREATER {
        // Before a name, `<>` holds the default arguments of a template.
        let ends_head =
            matches!(symbol(open + 2)?, word::SEMICOLON | word::ASSIGN | word::OPEN_BRACE);
        return ends_head.then_some(open + 2);
    }
    let inside = &tokens[open + 1..tokens.len().min(open + MAX_ANNOTATION_TOKENS)];
    let names = inside.iter().take_while(|token| token.is_name()).count();
    let declares =
        matches!(inside.get(names)?.symbol, word::ASSIGN | word::SEMICOLON | word::OPEN_BRACKET);
    let closes =
        |pair: &[Token]| pair[0].symbol == word::SEMICOLON && pair[1].symbol == word::GREATER;
    let last = (names >= 2 && declares).then(|| inside.windows(2).position(closes))??;
    Some(open + last + 3)
}

struct Reader<'a> {
    source: &'a Preprocessed,
    brackets: Brackets,
    /// The values of the variables that hold shaders.
    variables: FxHashMap<Symbol, Tokens>,
    passes: Vec<Pass>,
    work: usize,
}

impl Reader<'_> {
    /// The index after the token at `at`, or after the brackets that it opens.
    fn after(&self, at: usize) -> usize {
        self.brackets.closer(at).unwrap_or(at) + 1
    }

    fn read_unit(&mut self) {
        let tokens = self.source.tokens.whole();
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            at = if let Some(body) = technique_body(self.source, at) {
                self.read_technique(body..self.after(body))
            } else if token.is_name() && is_shader_type(&self.source.text(token)) {
                self.read_variables(at + 1)
            } else {
                self.after(at)
            };
        }
    }

    /// Reads from the first name of a declaration to its `;`, and returns the index of that.
    fn read_variables(&mut self, start: usize) -> usize {
        let (tokens, mut name, mut at) = (self.source.tokens.whole(), start, start);
        while let Some(token) = tokens.get(at) {
            if matches!(token.symbol, word::COMMA | word::SEMICOLON) {
                self.variables.insert(tokens[name].symbol, name..at);
                name = at + 1;
            }
            if matches!(token.symbol, word::SEMICOLON | word::CLOSE_BRACE) {
                break;
            }
            at = annotation_end(tokens, at).unwrap_or_else(|| self.after(at));
        }
        at
    }

    /// Returns the end of `body`, which may also be that of a group.
    fn read_technique(&mut self, body: Tokens) -> usize {
        let mut at = body.start;
        while at < body.end {
            let is_pass = self.source.text_at(at).eq_ignore_ascii_case("pass");
            let Some(open) = body_after_name(self.source.tokens.whole(), at).filter(|_| is_pass)
            else {
                at += 1;
                continue;
            };
            let shaders = self.shaders(open..self.after(open));
            self.passes.push(Pass { token: at, shaders });
            at = self.after(open);
        }
        body.end
    }

    fn shaders(&mut self, states: Tokens) -> Vec<PassShader> {
        let (mut shaders, mut unread, mut named) = (Vec::new(), vec![states], FxHashSet::default());
        while let Some(text) = unread.pop().filter(|_| self.work < MAX_PASS_TOKENS) {
            self.work += text.len();
            for at in text {
                shaders.extend(self.compilation(at));
                let symbol = self.source.tokens[at].symbol;
                unread
                    .extend(self.variables.get(&symbol).filter(|_| named.insert(symbol)).cloned());
            }
        }
        shaders.sort_by_key(|shader| shader.entry_token);
        shaders.dedup();
        shaders
    }

    fn compilation(&self, keyword: usize) -> Option<PassShader> {
        let tokens = self.source.tokens.whole();
        let (profile, mut entry) = match tokens[keyword].symbol {
            COMPILE => (keyword + 1, keyword + 2),
            COMPILE_SHADER => (keyword + 2, keyword + 4),
            _ => return None,
        };
        while tokens.get(entry + 1)?.symbol == word::SCOPE {
            entry += 2;
        }
        let close = self.brackets.closer(entry + 1).filter(|_| tokens[entry].is_name())?;
        Some(PassShader {
            profile: self.source.text_at(profile).into_owned(),
            entry: self.source.text_at(entry).into_owned(),
            entry_token: entry,
            arguments: self.brackets.split_at_commas(tokens, entry + 2..close),
        })
    }
}

fn is_shader_type(name: &str) -> bool {
    let Some((stage, rest)) = name.split_at_checked(name.len().saturating_sub("Shader".len()))
    else {
        return false;
    };
    rest.eq_ignore_ascii_case("Shader")
        && ["Vertex", "Hull", "Domain", "Geometry", "Pixel", "Compute"]
            .iter()
            .any(|known| known.eq_ignore_ascii_case(stage))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    /// The shaders of each pass. The text must also be read without a problem.
    #[track_caller]
    fn check(text: &str, expected: &[&str]) {
        let analysis = Fixture::parse(&format!("// flags: -T ps_5_0\n{text}")).analyze();
        let unit = &analysis.units[0];
        assert_eq!(unit.problems().collect::<Vec<_>>(), Vec::<&crate::preprocess::Problem>::new());
        let describe = |shader: &PassShader| {
            let arguments =
                shader.arguments.iter().map(|tokens| unit.source.text_of(tokens.clone()));
            format!(
                "{} {}({})",
                shader.profile,
                shader.entry,
                arguments.collect::<Vec<_>>().join("; ")
            )
        };
        let passes = passes(&unit.source);
        let found = passes
            .iter()
            .map(|pass| pass.shaders.iter().map(describe).collect::<Vec<_>>().join(", "));
        assert_eq!(found.collect::<Vec<_>>(), expected);
    }

    #[test]
    fn a_pass_names_its_entry_points_and_profiles() {
        check(
            "#define MODEL ps_5_0
            fxgroup G <int a = 1;> { technique11 T <> {
                pass A <string s = \"x\";> {
                    SetVertexShader(CompileShader(vs_4_0, V())); SetGeometryShader(NULL);
                    SetPixelShader(CompileShader(MODEL, N::P(true, float2(1, 2))));
                }
                PASS { SetBlendState(none, float4(0, 0, 0, 0), 0xffffffff); }
            } }
            Technique { pass { PixelShader = compile ps_2_0 Old(); } }",
            &["vs_4_0 V(), ps_5_0 P(true; float2(1, 2))", "", "ps_2_0 Old()"],
        );
    }

    #[test]
    fn a_pass_may_name_shaders_by_variables() {
        check(
            "VertexShader plain = CompileShader(vs_4_0, V()), unused = CompileShader(vs_4_0, U());
            GeometryShader streamed = ConstructGSWithSO(plain, \"POSITION.xyz\");
            PixelShader all[2] = { compile ps_2_0 A(), compile ps_2_0 B() };
            pixelshader one =
                compile ps_3_0 C();
            VertexShader assembled = asm { vs_1_1 mov oPos, v0 };
            technique10 T {
                pass { SetGeometryShader(streamed); }
                pass { PixelShader = (all[index]); }
                pass { PixelShader = <one>; }
            }",
            &["vs_4_0 V()", "ps_2_0 A(), ps_2_0 B()", "ps_3_0 C()"],
        );
    }

    #[test]
    fn annotations_and_state_blocks_are_read() {
        check(
            "float a : A <>; float b <const int x = 1, y = 2;> = 1; float c <float z[2] = {1, 2};> = 1;
            cbuffer C : register(b1) <int x = 1;> { DWORD d <int x = 1;>; }
            sampler2D s : register(s0) = sampler_state { Texture = <t>; MinFilter = Linear; };
            SamplerState two[2] { { Filter = ANISOTROPIC; }, { AddressU = Wrap; } };
            BlendState blend { BlendEnable[0] = TRUE; };",
            &[],
        );
    }
}
