//! The README's first command prints what the README shows.

use crate::support::Tree;

#[test]
fn the_readme_shows_what_its_command_prints() {
    let readme = include_str!("../../README.md");
    let command = readme.lines().find_map(|line| line.strip_prefix("cargo run -- ")).unwrap();
    let arguments = Vec::from_iter(command.split_whitespace().take_while(|word| *word != "#"));
    let shown = readme.split("```text\n").nth(1).unwrap().split("```").next().unwrap();

    let repository = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
    let output = Tree::new(&[]).command(&arguments).current_dir(repository).output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(shown.contains("renderer.cpp") && printed.contains(shown), "{printed}");
}
