//! `check --fix` and `--diff`.

use std::fs;

use crate::support::{Tree, header, includer, shader};

/// The text of a lone shader after `check` with these options.
fn fixed(text: &str, options: &str) -> String {
    let tree = Tree::new(&[("a.hlsl", text)]);
    assert!(tree.run(&format!("check {options}")).code < 2);
    tree.read("a.hlsl")
}

fn under(signature: &str, register: &str) -> String {
    shader(register).replace("float4", &format!("[RootSignature(\"{signature}\")] float4"))
}

#[test]
fn a_move_needs_unsafe_fixes_and_nothing_is_written_unasked() {
    let tree = Tree::new(&[("a.hlsl", &shader("t0"))]);
    let run = tree.run("check --fix");
    assert!(run.code == 1 && run.stderr.contains("`--unsafe-fixes` would fix 1 more"), "{run:?}");
    tree.refuses("check --unsafe-fixes", "--fix");
    let run = tree.run("check --diff --unsafe-fixes");
    let diff = "--- a/a.hlsl\n+++ b/a.hlsl\n@@ -1,3 +1,3 @@\n Texture2D a : register(t0);\n-Texture2D b : register(t0);\n+Texture2D b : register(t1);\n";
    assert!(run.code == 1 && run.stdout.starts_with(diff), "{run:?}");
    assert_eq!(tree.read("a.hlsl"), shader("t0"));

    let run = tree.run("check --fix --unsafe-fixes");
    assert_eq!(run.stderr, "a.hlsl:2: register-overlap: Move to t1\nFixed 1 finding in 1 file.\n");
    assert_eq!((run.code, tree.read("a.hlsl")), (0, shader("t1")));
    assert_eq!(tree.run("check --diff --unsafe-fixes").code, 0);
}

#[test]
fn safe_fixes_keep_every_number() {
    assert_eq!(fixed(&shader("u3"), "--fix"), shader("t3"));
    assert_eq!(fixed(&shader("u0"), "--fix"), shader("u0"));
    let table = |more: &str| format!("DescriptorTable(SRV(t0, numDescriptors = {more})");
    let hidden = under(&table("2), visibility = SHADER_VISIBILITY_VERTEX"), "t1");
    assert_eq!(fixed(&hidden, "--fix"), hidden.replace("VERTEX", "ALL"));
    assert_eq!(fixed(&under(&table("1)"), "t1"), "--fix"), under(&table("2)"), "t1"));
    let rooted = under("DescriptorTable(SRV(t0)), SRV(t1)", "t1");
    assert_eq!(fixed(&rooted, "--fix"), rooted);
    assert_ne!(fixed(&rooted, "--fix --unsafe-fixes"), rooted);
}

#[test]
fn a_table_that_a_working_shader_runs_under_does_not_grow_safely() {
    let signature = "#define RS \"DescriptorTable(SRV(t0, numDescriptors = 1))\"\n";
    let user = |text: &str| {
        format!(
            "#include \"../rs.hlsli\"\n{}",
            text.replace("float4", "[RootSignature(RS)] float4")
        )
    };
    let working = user(&shader("t1").replace(" + b.Load(0)", ""));
    let tree = Tree::new(&[
        ("rs.hlsli", signature),
        ("a/a.hlsl", &user(&shader("t1"))),
        ("b/b.hlsl", &working),
    ]);
    assert_eq!((tree.run("check a --fix").code, tree.read("rs.hlsli")), (1, signature.to_owned()));
    assert_eq!(tree.run("check a --fix --unsafe-fixes").code, 0);
    assert_eq!(tree.read("rs.hlsli"), signature.replace("= 1", "= 2"));
}

#[test]
fn fixes_build_on_each_other_and_stay_within_what_was_named() {
    let many = "Texture2D c : register(t0), d : register(t0);\nTexture2D e : register(b0);\n"
        .to_owned()
        + &shader("t0").replace("return", "return c.Load(0) + d.Load(0) + e.Load(0) +");
    let tree = Tree::new(&[("a.hlsl", &many), ("other.hlsl", &shader("t0"))]);
    assert_eq!(tree.run("check a.hlsl --fix --unsafe-fixes").code, 0);
    assert_eq!(tree.check("."), ["other.hlsl:2 register-overlap"]);
}

#[test]
fn the_host_is_edited_only_by_an_unsafe_fix() {
    let host = include_str!("host/plain.cpp");
    let lit = "Texture2D a[3] : register(t0);\nfloat4 shade(int i : I) : SV_Target { return a[2].Load(0); }";
    let tree = Tree::new(&[("app.cpp", host), ("lit.hlsl", lit)]);
    assert_eq!((tree.run("check --fix --strict").code, tree.read("app.cpp")), (1, host.to_owned()));
    assert_eq!(tree.run("check --fix --unsafe-fixes --strict").code, 0);
    assert_eq!(tree.read("app.cpp"), host.replace("SRV, 2, 0", "SRV, 3, 0"));
}

#[test]
fn only_the_edited_bytes_differ_in_any_encoding() {
    let utf16 = |text: &str, spell: fn(u16) -> [u8; 2]| {
        Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(spell))
    };
    type Saver<'a> = &'a dyn Fn(&str) -> Vec<u8>;
    let savers: [Saver<'_>; _] = [
        &|text| utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes),
        &|text| utf16(&format!("// 😀\n{text}"), u16::to_be_bytes),
        &|text| encoding_rs::WINDOWS_1252.encode(&text.replace('\n', "\r\n")).0.into_owned(),
        &|text| format!("\u{feff}{}\0", text.replace('\n', "\r")).into_bytes(),
    ];
    for save in savers {
        let text = |register| {
            format!("// © Müller’s\n{}", shader(register).replace("D b", "D /* é€ */ b"))
        };
        let tree = Tree::new(&[]);
        tree.write("a.hlsl", save(&text("b0")));
        assert_eq!(tree.run("check --fix --unsafe-fixes").code, 0);
        assert_eq!(fs::read(tree.path("a.hlsl")).unwrap(), save(&text("t1")));
    }
}

#[test]
fn files_that_are_read_only_excluded_or_outside_are_left_alone() {
    let tree = Tree::new(&[
        ("sdk/x.hlsli", &header("u0")),
        ("game/hlsl-bindings.toml", "exclude = ['vendor']"),
        ("game/vendor/x.hlsli", &header("u0")),
        ("game/a.hlsl", &includer("../sdk/x.hlsli")),
        ("game/b.hlsl", &includer("vendor/x.hlsli")),
        ("game/locked.hlsl", &shader("u1")),
        ("game/open.hlsl", &shader("u1")),
    ]);
    let writable = fs::metadata(tree.path("game/locked.hlsl")).unwrap().permissions();
    let mut locked = writable.clone();
    locked.set_readonly(true);
    fs::set_permissions(tree.path("game/locked.hlsl"), locked).unwrap();
    let run = tree.run_in("game", "check --fix");
    fs::set_permissions(tree.path("game/locked.hlsl"), writable).unwrap();
    for part in [
        "`locked.hlsl` alone: it is read-only",
        "it is excluded",
        "outside the workspace",
        "Fixed 1 finding",
    ] {
        assert!(run.stderr.contains(part), "{part} in {run:?}");
    }
    assert_eq!((run.code, tree.check("game").len()), (1, 3));
    assert_eq!(tree.read("game/open.hlsl"), shader("t1"));
}

#[cfg(unix)]
#[test]
fn the_mode_and_a_link_to_the_file_stay() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let tree = Tree::new(&[("real/a.txt", &shader("u1"))]);
    symlink("real/a.txt", tree.path("a.hlsl")).unwrap();
    fs::set_permissions(tree.path("a.hlsl"), fs::Permissions::from_mode(0o750)).unwrap();
    assert_eq!(tree.run("check a.hlsl --fix -- -T ps_6_0").code, 0);
    assert!(tree.path("a.hlsl").is_symlink() && tree.read("real/a.txt") == shader("t1"));
    assert_eq!(fs::metadata(tree.path("a.hlsl")).unwrap().permissions().mode() & 0o777, 0o750);
}

/// A limit on the size of files fails a write as a full disk does, or else kills the writer.
#[cfg(unix)]
#[test]
fn a_write_that_fails_or_is_killed_loses_nothing() {
    let long = shader("u1") + &"// padding\n".repeat(1000);
    for (trap, code) in [("trap '' XFSZ;", Some(2)), ("", None)] {
        let tree = Tree::new(&[("a.hlsl", &shader("u1")), ("b.hlsl", &long)]);
        let script = format!("{trap} ulimit -c 0; ulimit -f 4; exec \"$0\" check --fix");
        let mut command = std::process::Command::new("sh");
        command
            .args(["-c", &script, env!("CARGO_BIN_EXE_hlsl-bindings")])
            .current_dir(tree.path(""));
        assert_eq!(command.output().unwrap().status.code(), code);
        assert_eq!([tree.read("a.hlsl"), tree.read("b.hlsl")], [shader("u1"), long.clone()]);
        assert!(code.is_none() || fs::read_dir(tree.path("")).unwrap().count() == 2);
        assert_eq!(tree.run("check --fix").code, 0);
    }
}
