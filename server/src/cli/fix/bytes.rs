//! Makes edits of a file's text in the bytes that it is saved as.
//!
//! Invariant: no byte outside an edit changes, whatever the encoding and the line ends.

use std::ops::Range;

use encoding_rs::{Encoding, UTF_8, UTF_16BE};

/// The edits are in order and apart, with ranges in the decoded text. `None` if one cannot be spelled
/// in the file's encoding.
pub(super) fn spliced(bytes: &[u8], edits: &[(Range<usize>, &str)]) -> Option<Vec<u8>> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    let body = &bytes[mark..];
    let (mut result, mut copied) = (bytes[..mark].to_vec(), 0);
    for (range, text) in edits {
        result.extend(body.get(copied..offset(body, encoding, range.start)?)?);
        copied = offset(body, encoding, range.end)?;
        if encoding == UTF_8 {
            // Whatever code page the file is in, it shares only ASCII with UTF-8.
            (text.is_ascii() || str::from_utf8(body).is_ok()).then_some(())?;
            result.extend(text.as_bytes());
        } else {
            let spell = if encoding == UTF_16BE { u16::to_be_bytes } else { u16::to_le_bytes };
            result.extend(text.encode_utf16().flat_map(spell));
        }
    }
    result.extend(body.get(copied..)?);
    Some(result)
}

/// Where an offset of the decoded text lies among the bytes.
fn offset(body: &[u8], encoding: &'static Encoding, mut left: usize) -> Option<usize> {
    if encoding != UTF_8 {
        let (text, _) = encoding.decode_without_bom_handling(body);
        return Some(2 * text.get(..left)?.encode_utf16().count());
    }
    let mut passed = 0;
    for chunk in body.utf8_chunks() {
        let valid = chunk.valid().len();
        if left <= valid {
            break;
        }
        left = left.checked_sub(valid + char::REPLACEMENT_CHARACTER.len_utf8())?;
        passed += valid + chunk.invalid().len();
    }
    Some(passed + left)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_lands_on_its_bytes_among_any_others() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let (mark, old, new): (&[u8], &[u8], &[u8]) = match random.u8(..4) {
                0 => (b"\xef\xbb\xbf", b"@", b"t10"),
                1 => (b"\xff\xfe", b"@\0", b"t\x001\x000\0"),
                2 => (b"\xfe\xff", b"\0@", b"\0t\x001\x000"),
                _ => (b" ", b"@", b"t10"),
            };
            let alphabet = b"a\r\n\x80\xa9\xc3\xd8\xdc\xe2\xe9\xed\xf0\x9f";
            let mut noise = || {
                let length = 2 * random.usize(..8);
                Vec::from_iter((0..length).map(|_| alphabet[random.usize(..alphabet.len())]))
            };
            let (before, between, after) = (noise(), noise(), noise());
            let file = |word| [mark, &before, word, &between, word, &after].concat();
            let bytes = file(old);
            let text = UTF_8.decode(&bytes).0;
            let edits = Vec::from_iter(text.match_indices('@').map(|(at, _)| (at..at + 1, "t10")));
            assert_eq!(spliced(&bytes, &edits), Some(file(new)));
        }
    }
}
