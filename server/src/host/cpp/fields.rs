//! Cuts the declaration of a struct's data into its members. It needs no parser, since a statement's
//! grammar knows no bit fields.

use super::code::{Code, is_specifier};
use crate::source::{Tokens, word};

pub(crate) struct Field {
    /// A bit field may have none, and so may a struct that is defined in place.
    pub(crate) name: Option<usize>,
    pub(crate) is_pointer: bool,
    /// The lengths of an array, outermost first.
    pub(crate) lengths: Vec<Tokens>,
    pub(crate) width: Option<Tokens>,
    /// With the token after it, but without its value.
    pub(crate) tokens: Tokens,
}

impl Code {
    /// The tokens that name the type, and each declarator. `None` for a form that is not understood.
    pub(crate) fn fields(&self, declaration: &Tokens) -> Option<(Tokens, Vec<Field>)> {
        let ty = Some(self.type_name(declaration.clone())).filter(|it| !it.is_empty())?;
        let parts = self.split(ty.end..declaration.end).into_iter();
        Some((ty, parts.map(|part| self.field(part)).collect::<Option<_>>()?))
    }

    fn field(&self, part: Tokens) -> Option<Field> {
        let ends = |at: &usize| matches!(self.symbol(*at), word::ASSIGN | word::OPEN_BRACE);
        let end = self.outermost(part.clone()).find(ends).unwrap_or(part.end);
        let (colon, tokens) = (self.find(part.start..end, word::COLON), part.start..end + 1);
        let width = (colon < end).then_some(colon + 1..end);
        let mut field = Field { name: None, is_pointer: false, lengths: Vec::new(), width, tokens };
        for at in self.outermost(part.start..colon) {
            match self.symbol(at) {
                word::STAR | word::AMPERSAND | word::AND => field.is_pointer = true,
                word::OPEN_BRACKET => field.lengths.push(self.inside(at)),
                symbol if is_specifier(symbol) => {}
                // A second name shows that the first was a macro which we do not know.
                _ if self.is_name(at) && field.name.is_none() => field.name = Some(at),
                _ => return None,
            }
        }
        Some(field)
    }
}
