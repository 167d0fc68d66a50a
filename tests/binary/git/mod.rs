//! The commands that read a revision, on real repositories.

mod diff;
mod since;

use std::process::Command;

use crate::support::{NONE, Tree, header, includer, shader};

/// A repository whose one commit has these files.
fn committed(files: &[(&str, &str)]) -> Tree {
    let tree = Tree::new(files);
    git(&tree, "init --quiet --initial-branch main");
    commit(&tree, "");
    tree
}

fn commit(tree: &Tree, folder: &str) {
    git(tree, &format!("-C ./{folder} add --all"));
    git(
        tree,
        &format!(
            "-C ./{folder} -c user.name=test -c user.email=test@example.com commit --quiet --allow-empty -m change"
        ),
    );
}

/// The line is cut at spaces.
fn git(tree: &Tree, line: &str) {
    let mut command = Command::new("git");
    command.args(line.split(' ')).current_dir(tree.path("")).env_clear();
    command.envs(std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "SystemRoot"));
    let output = command.env("GIT_CONFIG_NOSYSTEM", "1").output().unwrap();
    assert!(output.status.success(), "{line}: {output:?}");
}

#[test]
fn a_bad_revision_or_no_repository_is_refused() {
    let tree = committed(&[("a.hlsl", &shader("t0"))]);
    tree.refuses("check --since absent", "git knows no revision `absent`");
    tree.refuses("check --since=--output=x", "is no revision");
    tree.refuses("check --since HEAD..HEAD", "git knows no revision");
    Tree::new(&[("a.hlsl", &shader("t0"))]).refuses("check --since HEAD", "git: ");
}

#[test]
fn three_dots_mean_where_the_branch_began() {
    let tree = committed(&[("a.hlsl", &shader("t0")), ("b.hlsl", &shader("t1"))]);
    git(&tree, "branch topic");
    tree.write("a.hlsl", shader("t1"));
    commit(&tree, "");
    git(&tree, "checkout --quiet topic");
    assert_eq!(tree.check("--since main"), ["a.hlsl:2 register-overlap"]);
    assert_eq!(tree.check("--since main..."), NONE);
}

#[test]
fn a_submodule_is_compared_with_its_old_commit() {
    let tree = Tree::new(&[("lib/x.hlsli", &header("t0")), ("a.hlsl", &includer("lib/x.hlsli"))]);
    git(&tree, "init --quiet lib");
    commit(&tree, "lib");
    git(&tree, "init --quiet");
    commit(&tree, "");
    tree.write("lib/x.hlsli", header("t1"));
    commit(&tree, "lib");
    assert_eq!(tree.check("--since HEAD"), ["a.hlsl:2 register-overlap"]);
    commit(&tree, "");
    assert_eq!(tree.check("--since HEAD"), NONE);
}

#[cfg(unix)]
#[test]
fn nothing_that_the_repository_names_is_run_and_nothing_is_written() {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    let tree = committed(&[("a.hlsl", &shader("t1")), (".gitattributes", "* filter=x diff=x\n")]);
    for script in [".git/run", ".git/hooks/post-index-change", ".git/hooks/reference-transaction"] {
        tree.write(script, "#!/bin/sh\ntouch ran\ncat\n");
        fs::set_permissions(tree.path(script), fs::Permissions::from_mode(0o755)).unwrap();
    }
    for key in [
        "core.fsmonitor",
        "core.pager",
        "filter.x.clean",
        "filter.x.smudge",
        "diff.x.textconv",
        "diff.external",
    ] {
        git(&tree, &format!("config {key} .git/run"));
    }
    tree.write("a.hlsl", shader("t0"));
    let index = fs::read(tree.path(".git/index")).unwrap();
    assert_eq!(tree.check("--since HEAD"), ["a.hlsl:2 register-overlap"]);
    assert_eq!(tree.run("diff HEAD").code, 1);
    assert!(!tree.path("ran").exists() && fs::read(tree.path(".git/index")).unwrap() == index);
    git(&tree, "diff");
    assert!(tree.path("ran").exists());
}
