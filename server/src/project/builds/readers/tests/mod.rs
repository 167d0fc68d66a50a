//! Each test is a small project, and the compiles that are read from its first file.
//!
//! A compile is written as its file and its arguments. `?` marks a doubtful one, and `*` one whose
//! file a wildcard chose.

mod cmake;
mod damage;
mod msbuild;
mod scripts;
mod tools;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Format, Reading};
use crate::project::builds::Certainty;
use crate::project::paths;

const SHADERS: [&str; 5] =
    ["a.hlsl", "b.hlsl", "src/sky.vert.hlsl", "src/sky.frag.hlsl", "src/inc/x.hlsli"];

fn reading(files: &[(&str, &str)]) -> (Reading, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let root = dunce::canonicalize(folder.path()).unwrap();
    for (name, text) in SHADERS.map(|name| (name, "")).iter().chain(files) {
        fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
        fs::write(root.join(name), text.replace("ROOT", &super::reader::spell(&root))).unwrap();
    }
    let format = Format::of(Path::new(files[0].0)).unwrap_or(Format::Log);
    (super::read(&Arc::default(), &root, &root.join(files[0].0), format), root)
}

fn compiles(files: &[(&str, &str)]) -> Vec<String> {
    let (reading, root) = reading(files);
    assert_eq!(reading.damage, None);
    let mut lines = Vec::from_iter(reading.compiles.values().flatten().map(|compile| {
        let mark = match compile.certainty {
            Certainty::Certain => "",
            Certainty::Wildcard => " *",
            Certainty::Doubtful(_) => " ?",
        };
        let arguments = compile.arguments.join(" ").replace(&super::reader::spell(&root), "");
        format!("{} {arguments}{mark}", paths::relative(&compile.file, &root))
    }));
    lines.dedup();
    lines
}

/// The result is the same with Windows' line ends and a byte order mark, and with no-break spaces.
#[track_caller]
fn check(files: &[(&str, &str)], expected: &[&str]) {
    assert_eq!(compiles(files), expected);
    for (mark, plain, saved) in [("\u{feff}", '\n', "\r\n"), ("", ' ', "\u{a0}")] {
        let save = |(_, text): &(_, &str)| format!("{mark}{}", text.replace(plain, saved));
        let texts = Vec::from_iter(files.iter().map(save));
        let files = Vec::from_iter(files.iter().zip(&texts).map(|(it, text)| (it.0, &**text)));
        assert_eq!(compiles(&files), expected, "with {saved:?}");
    }
}

#[test]
fn a_no_break_space_may_be_part_of_a_name() {
    let files = [("a.sh", "dxc -T ps_6_0 'a\u{a0}b/c.hlsl'"), ("a\u{a0}b/c.hlsl", "")];
    check(&files, &["a\u{a0}b/c.hlsl dxc -T ps_6_0"]);
}
