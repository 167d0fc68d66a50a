//! Where a shader's builds come from, and what follows from that.

use serde_json::{Value, json};

use crate::support::{Client, MAIN, NONE, Tree, shader};

/// `b` overlaps `a` on line 2 if `SLOT` is `t0`.
fn switched() -> String {
    shader("SLOT")
}

fn project(file: &str, defines: &str) -> String {
    format!(
        "<Project>\n<ItemGroup>\n<FxCompile Include=\"{file}\" ShaderType=\"Pixel\" ShaderModel=\"6.0\" \
         PreprocessorDefinitions=\"{defines}\" />\n</ItemGroup>\n</Project>\n"
    )
}

fn builds(tree: &Tree, arguments: &str) -> Vec<Value> {
    let run = tree.run(&format!("builds --format json {arguments}"));
    serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run:?}"))
}

/// Each build as these keys of its JSON.
fn listed(tree: &Tree, arguments: &str, keys: &[&str]) -> Vec<String> {
    let brief = |build: &Value| {
        let values = keys.iter().map(|key| build.pointer(key).unwrap().to_string());
        Vec::from_iter(values).join(" ").replace(['"', '[', ']'], "")
    };
    builds(tree, arguments).iter().map(brief).collect()
}

#[test]
fn the_first_source_that_knows_a_file_wins() {
    let tree = Tree::new(&[("a.hlsl", MAIN), ("out.log", "dxc -T ps_6_2 -DLOG a.hlsl")]);
    let found = |arguments| {
        listed(&tree, arguments, &["/origin/kind", "/origin/line", "/model", "/defines"])
    };
    assert_eq!(found(""), ["inferred null 6_6 "]);
    tree.write("a.vcxproj", project("a.hlsl", "PROJECT=1"));
    assert_eq!(found(""), ["project 3 6_0 PROJECT=1"]);
    assert_eq!(found("--no-config"), ["inferred null 6_6 "]);

    let mut configuration = "args = ['-DTOP']\ncommands = ['out.log']\n".to_owned();
    tree.write("hlsl-bindings.toml", &configuration);
    assert_eq!(found(""), ["log 1 6_2 LOG,TOP"]);
    configuration += "[[build]]\nfiles = ['a.hlsl']\nargs = ['-T', 'ps_6_3']\n";
    tree.write("hlsl-bindings.toml", &configuration);
    assert_eq!(found(""), ["configuration 3 6_3 TOP"]);
    configuration += "[[shader]]\nfiles = ['a.hlsl']\nargs = ['-T', 'ps_6_4']\n";
    tree.write("hlsl-bindings.toml", &configuration);
    assert_eq!(found(""), ["configuration 8 6_4 TOP"]);
    assert_eq!(found("-- -T ps_6_5"), ["command-line null 6_5 TOP"]);
}

#[test]
fn a_build_is_listed_with_all_that_is_known_of_it() {
    let script = "\nfxc /T ps_5_0 /E main /D A /D B=1 /Fh out\\a.h a.hlsl";
    let tree = Tree::new(&[("a.hlsl", MAIN), ("part.hlsl", ""), ("make.bat", script)]);
    let expected = json!({
        "file": "a.hlsl", "name": null, "stage": "ps", "entry": "main", "model": "5_0",
        "defines": ["A", "B=1"], "compiler": "fxc", "target": "d3d", "doubt": null,
        "origin": {"kind": "project", "file": "make.bat", "line": 2},
        "arguments": ["fxc", "-T", "ps_5_0", "-E", "main", "-D", "A", "-D", "B=1"],
        "outputs": ["out/a.h"], "variables": ["g_main"],
    });
    assert_eq!(builds(&tree, "a.hlsl"), [expected]);
    assert_eq!(listed(&tree, "part.hlsl", &["/stage"]), ["null"]);
    let text = "a.hlsl\n  ps_5_0  main  fxc  A B=1  make.bat:2\npart.hlsl\n  no entry point  dxc  inferred\n";
    assert_eq!(tree.run("builds").stdout, text);
}

#[test]
fn rows_multiply_only_within_themselves_and_can_be_picked() {
    let configuration = "[[build]]\nfiles = ['a.hlsl']\nargs = ['-T', 'ps_6_{0,6}', '-DSLOT=t{0,1}']\n\
        [[build]]\nfiles = ['*.hlsl']\nargs = ['-Tps_6_1', '-DSLOT=t2']\n";
    let tree = Tree::new(&[("a.hlsl", &switched()), ("hlsl-bindings.toml", configuration)]);
    let names =
        ["ps_6_0 SLOT=t0", "ps_6_0 SLOT=t1", "ps_6_6 SLOT=t0", "ps_6_6 SLOT=t1", "ps_6_1 SLOT=t2"];
    assert_eq!(listed(&tree, "", &["/name"]), names);
    assert!(tree.message("").ends_with("(variants `ps_6_0 SLOT=t0`, `ps_6_6 SLOT=t0`)"));
    assert_eq!(tree.check("--variant SLOT=t0"), ["a.hlsl:2 register-overlap"]);
    assert_eq!(tree.check("--variant SLOT=t1"), NONE);
    tree.refuses("check --variant SLOT=t9", "no build is named `SLOT=t9`");

    tree.write("hlsl-bindings.toml", "\n[[build]]\nfiles = []\nargs = ['-T', '{ps,xs}_6_0']");
    tree.refuses("check", "hlsl-bindings.toml:4: `-T` takes a profile");
}

#[test]
fn variants_and_an_entry_point_apply_on_top() {
    let script = "dxc -T vs_6_0 -E Vertex a.hlsl\ndxc -T ps_6_0 a.hlsl\n";
    let variants = "[[variant]]\nname = 'd3d'\n[[variant]]\nname = 'vulkan'\nargs = ['-spirv']";
    let tree =
        Tree::new(&[("a.hlsl", MAIN), ("make.sh", script), ("hlsl-bindings.toml", variants)]);
    assert_eq!(
        listed(&tree, "--variant vulkan", &["/name", "/target"]),
        ["vulkan Vertex vs_6_0 vulkan", "vulkan ps_6_0 vulkan"]
    );
    assert_eq!(listed(&tree, "-- -E main", &["/name", "/stage"]), ["d3d ps", "vulkan ps"]);
}

#[test]
fn only_a_certain_build_leads_to_an_error() {
    let tree = Tree::new(&[("a.hlsl", &switched()), ("a.vcxproj", &project("a.hlsl", "SLOT=t0"))]);
    let verdict = || {
        let [finding] = tree.findings("").try_into().unwrap();
        let note = finding["related"].as_array().unwrap().last().unwrap();
        format!("{} {}:{} {}", finding["severity"], note["file"], note["line"], note["message"])
            .replace('"', "")
    };
    assert_eq!(verdict(), "error a.vcxproj:3 the shader is built here");
    tree.write("a.vcxproj", project("a.hlsl", "SLOT=t0;$(More)"));
    assert!(
        verdict().starts_with("warning a.vcxproj:3 ") && verdict().ends_with("`More` is unknown")
    );
}

#[test]
fn a_file_that_a_wildcard_chose_need_not_have_the_entry_point() {
    let script = "for %%f in (*.hlsl) do dxc -T cs_6_0 -E Blur -D SLOT=t0 %%f";
    let tree = Tree::new(&[("a.hlsl", &switched()), ("part.hlsl", ""), ("make.bat", script)]);
    assert_eq!(tree.check(""), ["a.hlsl:2 register-overlap"]);
}

#[test]
fn a_damaged_project_file_is_reported_once_and_stops_nothing() {
    let damaged = project("a.hlsl", "").replace("</ItemGroup>", "</Item>");
    let tree = Tree::new(&[
        ("game/a.hlsl", &shader("t0")),
        ("game/b.hlsl", MAIN),
        ("game/a.vcxproj", &damaged),
        ("c.hlsl", MAIN),
    ]);
    assert_eq!(
        tree.check(""),
        ["game/a.hlsl:2 register-overlap", "game/a.vcxproj:4 build-project-file"]
    );
    assert_eq!(tree.check("c.hlsl"), NONE);
    assert_eq!(tree.check("game/b.hlsl -- -T ps_6_0"), NONE);
    tree.write("hlsl-bindings.toml", "commands = ['absent.log']");
    assert_eq!(tree.check("c.hlsl"), ["absent.log:1 build-project-file"]);
}

#[test]
fn one_file_has_the_builds_that_it_has_among_all() {
    let tree = Tree::new(&[
        ("src/shaders/a.hlsl", MAIN),
        ("build/windows/game/a.vcxproj", &project("../../../src/shaders/a.hlsl", "NEAR")),
        ("build/windows/game/old/a.vcxproj", &project("../../../../src/shaders/a.hlsl", "FAR")),
        ("out/a.vcxproj", &project("../src/shaders/a.hlsl", "IGNORED")),
        (".gitignore", "out/"),
    ]);
    for arguments in ["", "src", "src/shaders/a.hlsl"] {
        assert_eq!(listed(&tree, arguments, &["/defines"]), ["NEAR"]);
    }
}

#[test]
fn a_build_or_its_text_makes_a_shader_of_a_file() {
    let tree = Tree::new(&[
        ("a.hlsli", MAIN),
        ("a.vcxproj", &project("a.hlsli", "")),
        ("row/b.pixel", MAIN),
        ("row/notes.txt", "words"),
        ("hlsl-bindings.toml", "[[build]]\nfiles = ['row/', '*.pixel']"),
        ("c.frag", MAIN),
        ("d.frag", "#version 450\nlayout(binding = 0) uniform sampler2D a;\nvoid main() {}"),
    ]);
    assert_eq!(
        listed(&tree, "", &["/file", "/stage"]),
        ["a.hlsli ps", "c.frag ps", "row/b.pixel ps"]
    );
}

#[test]
fn a_saved_project_file_takes_effect_in_the_editor() {
    let tree = Tree::new(&[("a.hlsl", &switched())]);
    let mut client = Client::start(&tree);
    client.open_saved("a.hlsl");
    client.expect(["a.hlsl:2 source-preprocessor"]);
    tree.write("vs/a.vcxproj", project("../a.hlsl", "SLOT=t0"));
    client.expect(["a.hlsl:2 register-overlap"]);
    tree.write(
        "vs/a.vcxproj",
        project("../a.hlsl", "$(Slot)")
            .replace("<ItemGroup>", "<Import Project='a.props' /><ItemGroup>"),
    );
    client.expect(["a.hlsl:2 source-preprocessor"]);
    let sheet = |slot| {
        format!("<Project><PropertyGroup><Slot>SLOT={slot}</Slot></PropertyGroup></Project>")
    };
    tree.write("vs/a.props", sheet("t1"));
    client.expect([]);
    tree.write("vs/a.props", sheet("t0"));
    client.expect(["a.hlsl:2 register-overlap"]);
    tree.write("vs/a.vcxproj", "<Project a.hlsl");
    client.expect(["a.hlsl:2 source-preprocessor", "vs/a.vcxproj:1 build-project-file"]);
    tree.remove("vs/a.vcxproj");
    client.expect(["a.hlsl:2 source-preprocessor"]);
}

#[test]
fn a_shader_that_is_excluded_where_people_build_does_not_get_a_forgotten_model() {
    let project = |excluded_on: &str| {
        format!(
            r#"<Project><ItemGroup>
            <ProjectConfiguration Include="Debug|Win32" /><ProjectConfiguration Include="Debug|x64" />
            <FxCompile Include="a.hlsl" ShaderType="Compute" ShaderModel="4.0">
              <ExcludedFromBuild Condition="'$(Platform)'=='{excluded_on}'">true</ExcludedFromBuild>
            </FxCompile></ItemGroup></Project>"#
        )
    };
    let shader = "[numthreads(1, 1, 1)] void Blur(uint i : SV_GroupIndex) {}";
    for (excluded_on, expected) in [("x64", &[][..]), ("Win32", &["a.hlsl:1 build-entry"])] {
        let tree = Tree::new(&[("a.vcxproj", &project(excluded_on)), ("a.hlsl", shader)]);
        assert_eq!(tree.check("."), expected);
    }
}

#[test]
fn a_project_escapes_the_quotes_of_a_define() {
    let project = r#"<Project><ItemGroup><FxCompile Include="a.hlsl" ShaderType="Pixel" ShaderModel="6.0">
        <PreprocessorDefinitions>SIGNATURE=\"CBV(b1)\"</PreprocessorDefinitions></FxCompile></ItemGroup></Project>"#;
    let shader = "cbuffer A : register(b0) { float4 a; }
[RootSignature(SIGNATURE)] float4 main() : SV_Target { return a; }";
    let found = Tree::new(&[("a.vcxproj", project), ("a.hlsl", shader)]).findings(".");
    let codes = Vec::from_iter(found.iter().map(|it| &it["code"]));
    assert_eq!(codes, ["rootsig-unbound", "rootsig-unused"]);
}

#[test]
fn deliberate_aliases_do_not_set_off_a_search_of_all_switches() {
    let steps = (0..100).map(|number| format!("#ifdef STEP_{number}\nsum += {number};\n#endif\n"));
    let shader = format!(
        "[[vk::binding(0)]] Texture2D flat[];
[[vk::binding(0)]] Texture3D deep[];
float4 main() : SV_Target {{ float4 sum = flat[0].Load(0), dropped = deep[0].Load(0);\n{}return sum; }}",
        String::from_iter(steps)
    );
    let tree = Tree::new(&[("a.hlsl", &shader), ("hlsl-bindings.toml", "args = ['-spirv']")]);
    assert!(tree.run("check").stdout.contains("no findings"));
}
