use super::{check, compiles};

#[test]
fn shadercross_compiles_for_spirv() {
    let script = "shadercross src/sky.frag.hlsl -o sky.dxil -DA\nshadercross a.hlsl -t compute -e Blur --cull -o a.spv\nshadercross b.hlsl -o b.spv\n";
    check(
        &[("make.sh", script)],
        &[
            "a.hlsl dxc -E Blur -T cs_6_0 -spirv -fspv-flatten-resource-arrays",
            "src/sky.frag.hlsl dxc -D A -T ps_6_0 -spirv -fspv-flatten-resource-arrays -fspv-preserve-bindings",
        ],
    );
}

const ROWS: &str = "// Rows.\n# Lit.\na.hlsl -T ps -D Q={0,1}\n#ifdef RAYS\nb.hlsl -T lib\n#else\nb.hlsl -T cs -E Blur -m 6_0\n#endif\n";

#[test]
fn shader_make_rows_are_doubtful_alone() {
    check(
        &[("all.cfg", ROWS)],
        &[
            "a.hlsl dxc -T ps_6_5 -E main -D Q=0 -enable-16bit-types ?",
            "a.hlsl dxc -T ps_6_5 -E main -D Q=1 -enable-16bit-types ?",
            "b.hlsl dxc -T lib_6_5 -E main -enable-16bit-types ?",
            "b.hlsl dxc -T cs_6_0 -E Blur ?",
        ],
    );
    check(&[("game.cfg", "bind -t fire\nvolume 3\n")], &[]);
}

#[test]
fn shader_make_rows_take_the_options_of_its_command() {
    let script = "ShaderMake -p DXBC --binary -c all.cfg -o out -D PC --compiler fxc.exe";
    check(
        &[("make.bat", script), ("all.cfg", ROWS)],
        &[
            "a.hlsl fxc -T ps_5_0 -E main -D Q=0 -D PC",
            "a.hlsl fxc -T ps_5_0 -E main -D Q=1 -D PC",
            "b.hlsl fxc -T cs_5_0 -E Blur -D PC",
        ],
    );
    let vulkan = compiles(&[
        ("make.bat", "ShaderMake --platform=SPIRV -c all.cfg --tRegShift 7"),
        ("all.cfg", ROWS),
    ]);
    assert!(
        ["-spirv", "-fvk-t-shift 7 0", "-fvk-u-shift 400 7"]
            .iter()
            .all(|it| vulkan[0].contains(it)),
        "{vulkan:?}"
    );
}

#[test]
fn a_log_is_read_past_what_build_tools_add() {
    let log = r#"[1/3] cd ROOT/src && /opt/dxc -T vs_6_0 -DNAME=\"a\" -Iinc sky.vert.hlsl
warning: fxc is old
  3>C:\Program Files (x86)\Windows Kits\10\bin\fxc.exe /E"Main" /Fo"x64\a.cso" /T ps_5_0 a.hlsl
[3/3] cmd.exe /C "cd /D ROOT && dxc.exe -T cs_6_0 b.hlsl"
dxc -T ps_6_0 sky.frag.hlsl
dxc -T gs_6_0 D:\agent\work\src\sky.frag.hlsl
"#;
    check(
        &[("out/build.log", log)],
        &[
            "a.hlsl fxc -E Main -T ps_5_0",
            "b.hlsl dxc -T cs_6_0",
            "src/sky.frag.hlsl dxc -T ps_6_0",
            "src/sky.frag.hlsl dxc -T gs_6_0 ?",
            "src/sky.vert.hlsl dxc -T vs_6_0 -D NAME=\"a\" -I /src/inc",
        ],
    );
}

#[test]
fn the_colours_of_a_log_are_no_part_of_its_commands() {
    let log = "\u{1b}[1;34mdxc -T ps_6_0\ta.hlsl\u{1b}[0m\n";
    check(&[("build.log", log)], &["a.hlsl dxc -T ps_6_0"]);
}

#[test]
fn a_compilation_database_has_commands_or_arguments() {
    let database = r#"[{"directory": "ROOT", "command": "clang++ a.cpp -Ldxc", "file": "a.cpp"},
        {"directory": "ROOT/src", "command": "dxc -T vs_6_0 sky.vert.hlsl", "file": "sky.vert.hlsl"},
        {"directory": "ROOT", "arguments": ["dxc", "-T", "ps_6_0", "-DA=b c", "a.hlsl"], "file": "a.hlsl"}]"#;
    check(
        &[("compile_commands.json", database)],
        &["a.hlsl dxc -T ps_6_0 -D A=b c", "src/sky.vert.hlsl dxc -T vs_6_0"],
    );
}
