//! The `init` command.

use crate::support::{MAIN, NONE, Tree, USES_BOTH, header, includer, shader};

const CONFIGURATION: &str = "hlsl-bindings.toml";

/// Appends what `init` prints to the configuration, which must then need nothing more.
fn adopt(tree: &Tree) -> String {
    let run = tree.run("init");
    assert_eq!(run.code, 0, "{run:?}");
    let before =
        if tree.path(CONFIGURATION).exists() { tree.read(CONFIGURATION) } else { String::new() };
    tree.write(CONFIGURATION, format!("{before}\n{}", run.stdout));
    assert_eq!(tree.check("."), NONE, "{}", run.stdout);
    assert_eq!(tree.run("init").stdout, "");
    run.stdout
}

#[test]
fn a_project_that_needs_nothing_gets_nothing() {
    let tree = Tree::new(&[("a.hlsl", &includer("x.hlsli")), ("inc/x.hlsli", &header("t0"))]);
    let run = tree.run("init");
    assert_eq!((run.code, &*run.stdout, &*run.stderr), (0, "", "No configuration is missing.\n"));
    assert!(!tree.path(CONFIGURATION).exists());
    tree.refuses("init a.hlsl", "takes a folder");
}

#[test]
fn each_program_gets_its_own_folders_and_those_that_they_lead_to() {
    let tree = Tree::new(&[
        ("one/src/a.hlsl", &includer("x.hlsli")),
        ("one/inc/x.hlsli", "#include \"deep.hlsli\""),
        ("lib/deep.hlsli", &header("t0")),
        ("two [old]/src/b.hlsl", &includer("x.hlsli")),
        ("two [old]/inc/x.hlsli", &header("t0")),
        ("fine.hlsl", MAIN),
    ]);
    let expected =
        "[[shader]]\nfiles = [\"one/**\"]\nargs = [\"-I\", \"one/inc\", \"-I\", \"lib\"]\n";
    assert!(adopt(&tree).starts_with(expected));
}

#[test]
fn a_virtual_root_is_mapped_and_another_tools_defines_are_kept() {
    let tree = Tree::new(&[
        ("shadertoolsconfig.json", r#"{"hlsl.preprocessorDefinitions": {"R": "t1"}}"#),
        ("a.hlsl", &includer("/Engine/Private/x.ush").replace("t1", "R")),
        ("Runtime/Shaders/Private/x.ush", &header("t0")),
    ]);
    assert!(adopt(&tree).starts_with("[include-map]\n\"/Engine\" = \"Runtime/Shaders\"\n"));
}

#[test]
fn shifts_are_added_to_a_configuration_that_is_there() {
    let text =
        format!("Texture2D a : register(t0);\nRWBuffer<float4> b : register(u0);\n{USES_BOTH}");
    let tree = Tree::new(&[(CONFIGURATION, "args = ['-spirv']\n[rules]"), ("a.hlsl", &text)]);
    assert!(!tree.check(".").is_empty());
    assert!(adopt(&tree).contains("-fvk-u-shift"));
}

#[test]
fn what_cannot_be_known_is_asked_for_in_comments() {
    let tree =
        Tree::new(&[("a.hlsl", &shader("SLOT")), ("b.hlsl", &format!("#include <sdk.h>\n{MAIN}"))]);
    let lines = tree.run("init").stdout;
    assert!(lines.lines().all(|line| line.starts_with("# ")), "{lines}");
    assert!(lines.contains("-DSLOT=") && lines.contains("sdk.h to `args` (for b.hlsl)"), "{lines}");
}

#[test]
fn a_folder_stands_for_its_shaders_unless_one_would_then_read_other_files() {
    let tree = Tree::new(&[
        ("game/src/a.hlsl", &includer("x.hlsli")),
        ("game/src/plain.hlsl", MAIN),
        ("game/inc/x.hlsli", &header("t0")),
        ("tool/inc/x.hlsli", &header("t0")),
    ]);
    assert!(tree.run("init").stdout.contains("files = [\"**\"]"));
    tree.write("game/src/plain.hlsl", includer("only.hlsli"));
    tree.write("lib/only.hlsli", header("t0"));
    assert!(adopt(&tree).contains("files = [\"game/src/a.hlsl\"]"));
}
