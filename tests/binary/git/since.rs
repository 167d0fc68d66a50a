//! `check --since`.

use std::collections::BTreeSet;

use super::{commit, committed};
use crate::support::{FAULT, NONE, Tree, header, includer, shader};

#[test]
fn a_change_reaches_through_a_header_and_no_further() {
    let old_fault = includer("x.hlsli") + FAULT;
    let tree =
        committed(&[("x.hlsli", &header("t0")), ("a.hlsl", &old_fault), ("b.hlsl", &shader("t0"))]);
    tree.write("b.hlsl", shader("t0").replace('\n', "\r\n"));
    assert_eq!(tree.check("--since HEAD"), NONE);
    tree.write("x.hlsli", header("t1"));
    assert_eq!(
        tree.check("--since HEAD"),
        ["a.hlsl:2 register-overlap", "a.hlsl:4 register-syntax"]
    );
    assert!(tree.run("check --since HEAD").stdout.contains("reach 1 shader;"));
}

/// Each of several programs has a shader, a header, a script and a host, and each file a few texts.
fn random_file(
    random: &mut fastrand::Rng,
    program: usize,
    kind: usize,
) -> (String, Option<String>) {
    let number = random.u32(..4);
    let (name, text) = match kind {
        0 => (
            "lit.hlsl",
            includer("slots.hlsli")
                .replace("t1", ["t1", "R"][random.usize(..2)])
                .replace("main", "shade"),
        ),
        1 => ("slots.hlsli", header(&format!("t{number}"))),
        2 => ("build.bat", format!("dxc -T ps_6_0 -E shade -D R=t{number} lit.hlsl\n")),
        3 => (
            "app.cpp",
            include_str!("../host/plain.cpp").replace("SRV, 2", &format!("SRV, {}", number + 1)),
        ),
        _ => (
            "hlsl-bindings.toml",
            format!("rules.register-overlap = '{}'", ["off", "warning"][random.usize(..2)]),
        ),
    };
    (
        format!("p{program}/{name}"),
        (random.u32(..if kind == 4 { 2 } else { 6 }) > 0).then_some(text),
    )
}

fn rewrite(tree: &Tree, (name, text): (String, Option<String>)) {
    tree.write(&name, text.as_deref().unwrap_or_default());
    if text.is_none() {
        tree.remove(&name);
    }
}

#[test]
fn random_edits_give_every_new_finding_and_none_of_an_untouched_program() {
    const PROGRAMS: usize = 4;
    let rounds = std::env::var("SINCE_ROUNDS").map_or(12, |it| it.parse().unwrap());
    let (tree, mut random) =
        (committed(&[("old.hlsl", &shader("t0"))]), fastrand::Rng::with_seed(7));
    let report =
        |options| BTreeSet::from_iter(tree.findings(options).iter().map(ToString::to_string));
    (0..PROGRAMS * 5).for_each(|it| rewrite(&tree, random_file(&mut random, it / 5, it % 5)));
    let (mut before, mut new_findings) = (report("."), 0);
    for round in 0..rounds {
        commit(&tree, "");
        let edits = [(); 2].map(|()| (random.usize(..PROGRAMS), random.usize(..5)));
        edits
            .iter()
            .for_each(|&(program, kind)| rewrite(&tree, random_file(&mut random, program, kind)));
        let (full, since) = (report("."), report("--since HEAD"));
        let new = &full - &before;
        assert!(
            new.is_subset(&since) && since.is_subset(&full),
            "round {round}: {new:#?} {since:#?}"
        );
        let is_touched =
            |it: &String| edits.iter().any(|(program, _)| it.contains(&format!("p{program}/")));
        assert!((&since - &new).iter().all(is_touched), "round {round}: {edits:?} {since:#?}");
        (before, new_findings) = (full, new_findings + new.len());
    }
    assert!(new_findings > rounds / 3, "{new_findings}");
}
