//! Which push constants an entry point reads.
//!
//! They take no descriptor, so the flow of values does not follow them. This goes by what the
//! functions that are called mention, and leaves out a function that has overloads.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Unit;
use crate::data::{BufferKind, Packing};
use crate::pipeline::{BufferData, PushBlock};
use crate::shader::{EntryId, Global, Type, VulkanAttributeKind};
use crate::source::{Symbol, Token, Tokens, word};

impl Unit {
    pub(super) fn push_block(&self, entry: EntryId, packing: Packing) -> Option<PushBlock> {
        let shader = &self.shader;
        let mut globals = shader.globals.iter();
        let global =
            globals.find(|it| it.attribute(VulkanAttributeKind::PushConstant).is_some())?;
        let tokens = self.source.tokens.whole();
        let entry = tokens.get(shader.entries[entry].declaration.name_token)?.symbol;
        let read = mentioned_members(tokens, entry, tokens.get(global.name_token)?.symbol);
        if read.is_empty() {
            return None;
        }
        let block = shader.types.resource(global.ty).map_or(global.ty, |buffer| buffer.element);
        let data = self.pushed_data(global, block);
        let packed = data.as_ref().map(|it| it.packed(packing));
        let members = packed.iter().flat_map(|it| it.members());
        let members = members.filter(|it| read.contains(&Symbol::of(&it.name)));
        Some(PushBlock {
            name: global.name.clone(),
            site: self.source.site_at(global.name_token),
            members: members.map(|it| (it.name.clone(), it.offset..it.end())).collect(),
            data,
        })
    }

    /// `block` is the type of the global's data.
    pub(crate) fn pushed_data(&self, global: &Global, block: Type) -> Option<BufferData> {
        Some(BufferData {
            name: global.name.clone(),
            site: self.source.site_at(global.name_token),
            kind: BufferKind::PushConstants,
            layout: self.shader.pushed_data(&self.source, global)?,
            is_width_in_doubt: self.likely_flags.for_size_of(&self.shader, block).is_some(),
        })
    }
}

/// The names that follow `variable.` in a function and in those that it calls.
fn mentioned_members(tokens: &[Token], entry: Symbol, variable: Symbol) -> FxHashSet<Symbol> {
    let functions = functions(tokens);
    let (mut members, mut seen) = (FxHashSet::default(), FxHashSet::from_iter([entry]));
    let mut open = vec![entry];
    while let Some(name) = open.pop() {
        let Some([function]) = functions.get(&name).map(Vec::as_slice) else { continue };
        let text = &tokens[function.clone()];
        let declares = |it: &[Token]| {
            it[1].symbol == variable && it[0].is_name() && it[0].symbol != word::RETURN
        };
        let is_hidden = text.windows(2).any(declares);
        for window in text.windows(4).filter(|it| it[0].symbol != word::DOT) {
            let [name, sign, member] = [1, 2, 3].map(|index| window[index].symbol);
            match sign {
                word::DOT if name == variable && !is_hidden => _ = members.insert(member),
                word::OPEN_PAREN if seen.insert(name) => open.push(name),
                _ => {}
            }
        }
    }
    members
}

/// The parameters and the body of each function outside structs and namespaces, by its name.
fn functions(tokens: &[Token]) -> FxHashMap<Symbol, Vec<Tokens>> {
    let mut functions = FxHashMap::<_, Vec<_>>::default();
    // Only braces count inside braces, so that a half-typed body hides no later function.
    let (mut braces, mut brackets, mut name) = (0_usize, 0_usize, None::<usize>);
    for (index, token) in tokens.iter().enumerate() {
        match token.symbol {
            word::OPEN_BRACE => braces += 1,
            word::CLOSE_BRACE => {
                braces = braces.saturating_sub(1);
                if let Some(name) = name.take_if(|_| braces + brackets == 0) {
                    functions.entry(tokens[name].symbol).or_default().push(name + 1..index + 1);
                }
            }
            _ if braces > 0 => {}
            word::OPEN_PAREN if brackets == 0 => {
                (brackets, name) = (1, name.or(index.checked_sub(1)))
            }
            word::OPEN_PAREN | word::OPEN_BRACKET => brackets += 1,
            word::CLOSE_PAREN | word::CLOSE_BRACKET => brackets = brackets.saturating_sub(1),
            word::SEMICOLON => (brackets, name) = (0, None),
            _ => {}
        }
    }
    functions
}
