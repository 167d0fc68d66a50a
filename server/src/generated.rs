//! Keeps committed files equal to what the code generates.

use std::path::Path;
use std::{env, fs};

/// Fails if the file at `path`, from the repository's root, differs from `expected`. With
/// `UPDATE_GENERATED` set, writes the file instead.
pub(crate) fn assert_fresh(path: &str, expected: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path);
    if env::var_os("UPDATE_GENERATED").is_some() {
        fs::write(&file, expected).unwrap();
    }
    let committed = fs::read_to_string(&file).unwrap_or_default().replace("\r\n", "\n");
    assert!(committed == expected, "{path} is stale: run `UPDATE_GENERATED=1 cargo test --lib`");
}
