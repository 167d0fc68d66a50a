//! Prints for a program that decodes our output as console text, as MSBuild does.
//!
//! On Windows such text is in the console's code page, which is rarely UTF-8.

use std::borrow::Cow;
use std::io::{self, IsTerminal, Write};

pub(super) fn print(text: &str) -> anyhow::Result<()> {
    let mut stdout = io::stdout().lock();
    // A console itself is given UTF-16, which the standard library makes from UTF-8.
    let bytes = if stdout.is_terminal() { text.as_bytes().into() } else { encode(text)? };
    super::written(stdout.write_all(&bytes).and_then(|()| stdout.flush()))
}

#[cfg(not(windows))]
fn encode(text: &str) -> io::Result<Cow<'_, [u8]>> {
    Ok(text.as_bytes().into())
}

#[cfg(windows)]
fn encode(text: &str) -> io::Result<Cow<'_, [u8]>> {
    use local_encoding_ng::windows::{WC_NO_BEST_FIT_CHARS, wide_char_to_multi_byte};
    use win32console::console::WinConsole;

    /// Stands for the code page that a new console would have.
    const OEM: u32 = 1;
    const GB_18030: u32 = 54936;
    const UTF_8: u32 = 65001;

    let (code_page, flags) = match WinConsole::get_output_code_page().unwrap_or(OEM) {
        UTF_8 => return Ok(text.as_bytes().into()),
        GB_18030 => (GB_18030, 0),
        // A near fit may be a control character: that of `◙` is the line feed.
        other => (other, WC_NO_BEST_FIT_CHARS),
    };
    let wide = Vec::from_iter(text.encode_utf16());
    Ok(wide_char_to_multi_byte(code_page, flags, &wide, None, false)?.0.into())
}
