//! Numbers and registers, read as DXC reads them. An error says how to mend the text.

use super::fault::quoted;
use crate::binding::Class;

pub(super) fn integer(text: &str) -> Result<u32, String> {
    let digits = text.strip_prefix('+').unwrap_or(text);
    if !is_digits(digits) {
        return Err(format!("{} is not a whole number; write decimal digits only", quoted(text)));
    }
    digits.parse().map_err(|_| format!("{} is too large; the most is {}", quoted(text), u32::MAX))
}

pub(super) fn float(text: &str) -> Result<f32, String> {
    let magnitude = text.strip_prefix(['+', '-']).unwrap_or(text);
    let number = Some(text.strip_suffix(['f', 'F']).unwrap_or(text))
        .filter(|_| magnitude.starts_with(|first: char| first.is_ascii_digit() || first == '.'))
        .and_then(|number| number.parse::<f64>().ok())
        .ok_or_else(|| format!("{} is not a number; write one such as `1.5`", quoted(text)))?;
    if number.abs() > f32::MAX.into() {
        Err(format!("{} is too large; the largest float is `3.402823466e+38f`", quoted(text)))
    } else if is_digits(magnitude) && !(i32::MIN.into()..=u32::MAX.into()).contains(&number) {
        Err(format!("{} does not fit a 32-bit integer; add `.0`", quoted(text)))
    } else {
        Ok(number as f32)
    }
}

/// Whether the word starts as a register does: a register letter, in any case, then a digit.
pub(super) fn looks_like_register(word: &str) -> bool {
    matches!(word.as_bytes(), [letter, b'0'..=b'9', ..]
        if Class::from_letter(letter.to_ascii_lowercase().into()).is_some())
}

/// The number of a register of `class`. DXC ignores what follows the digits: `b0abc` is `b0`.
pub(super) fn register(word: &str, class: Class) -> Result<u32, String> {
    let letter = class.letter();
    let rest = word.get(1..).unwrap_or_default();
    let digits = rest.split(|next: char| !next.is_ascii_digit()).next().unwrap_or_default();
    let number = integer(digits)?;
    if word.starts_with(letter) && word.is_ascii() {
        Ok(number)
    } else {
        Err(format!(
            "expected a `{letter}` register, not {}; write `{letter}{number}`",
            quoted(word)
        ))
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
