use super::{check, reading};

fn project(body: &str) -> String {
    format!(
        r#"<?xml version="1.0" encoding="utf-8"?>
<Project xmlns="http://schemas.microsoft.com/developer/msbuild/2003">
  <ItemGroup><ProjectConfiguration Include="Debug|x64" /><ProjectConfiguration Include="Release|x64" /></ItemGroup>
  <Import Project="$(VCTargetsPath)\Microsoft.Cpp.props" />
  {body}
</Project>"#
    )
}

#[test]
fn items_take_definitions_from_imports_by_configuration() {
    let sheet = r#"<Project>
      <PropertyGroup><Model Condition="'$(Model)' == ''">6.2</Model></PropertyGroup>
      <ItemDefinitionGroup><FXCompile>
        <ShaderType>Compute</ShaderType><ShaderModel>$(Model)</ShaderModel>
        <AdditionalIncludeDirectories>$(MSBuildThisFileDirectory)inc</AdditionalIncludeDirectories>
        <PreprocessorDefinitions>PC=1</PreprocessorDefinitions>
        <HeaderFileOutput>$(IntDir)Compiled\%(Filename).h</HeaderFileOutput>
        <VariableName>g_p%(Filename)</VariableName>
      </FXCompile></ItemDefinitionGroup></Project>"#;
    let text = project(
        r#"<ItemGroup>
        <FxCompile Include="..\A.HLSL">
          <PreprocessorDefinitions Condition="'$(Configuration)|$(Platform)'=='debug|x64' And !('1' &gt; '2')">LOG;%(PreprocessorDefinitions)</PreprocessorDefinitions>
        </FxCompile>
        <FxCompile Include="$(SolutionDir)b.hlsl">
          <ShaderType>Library</ShaderType><AdditionalOptions>/Zpr %(AdditionalOptions)</AdditionalOptions>
          <ExcludedFromBuild Condition="'$(Configuration)'=='Debug'">true</ExcludedFromBuild>
        </FxCompile>
        <None Include="..\src\sky.vert.hlsl" />
      </ItemGroup>
      <Import Project="..\src\shaders.props" />
      <Import Project="..\packages\absent.props" Condition="Exists('..\packages\absent.props')" />"#,
    );
    let files = [("game/game.vcxproj", &*text), ("src/shaders.props", sheet), ("game.sln", "")];
    check(
        &files,
        &[
            "a.hlsl dxc -T cs_6_2 -E main -D LOG -D PC=1 -I /src/inc",
            "a.hlsl dxc -T cs_6_2 -E main -D PC=1 -I /src/inc",
            "b.hlsl dxc -T lib_6_2 -D PC=1 -Zpr -I /src/inc",
        ],
    );
    let (reading, root) = reading(&files);
    let outputs = &reading.compiles[&root.join("b.hlsl")][0].outputs;
    assert_eq!(
        (outputs.files.join(" "), outputs.variables.join(" ")),
        ("b.cso Compiled/b.h".into(), "g_pb".into())
    );
}

#[test]
fn a_configuration_that_was_never_set_up_is_left_out() {
    let text = project(
        r#"<ItemGroup><FxCompile Include="a.hlsl">
          <ShaderType>Compute</ShaderType><ShaderModel>4.0</ShaderModel>
          <ShaderModel Condition="'$(Configuration)'=='Debug'">6.0</ShaderModel>
        </FxCompile><FxCompile Include="b.hlsl">
          <ShaderType>Pixel</ShaderType><ShaderModel>5.0</ShaderModel>
          <ShaderModel Condition="'$(Configuration)'=='Debug'">5.1</ShaderModel>
        </FxCompile>
        <FxCompile Include="src\sky.vert.hlsl"><ShaderType>Vertex</ShaderType></FxCompile>
        <FxCompile Include="src\sky.frag.hlsl" /></ItemGroup>"#,
    );
    check(
        &[("a.vcxproj", &text)],
        &[
            "a.hlsl dxc -T cs_6_0 -E main",
            "b.hlsl fxc -T ps_5_1 -E main",
            "b.hlsl fxc -T ps_5_0 -E main ?",
            "src/sky.vert.hlsl fxc -T vs_4_0_level_9_1 -E main ?",
        ],
    );
}

#[test]
fn unknown_macros_conditions_and_imports_raise_doubt() {
    let item = |before: &str, settings: &str| {
        project(&format!(
            r#"{before}<ItemGroup><FxCompile Include="a.hlsl" ShaderType="Pixel" ShaderModel="6.0">{settings}</FxCompile></ItemGroup>"#
        ))
    };
    for text in [
        item("", "<AdditionalOptions>$(StudioFlags)</AdditionalOptions>"),
        item("", r#"<AdditionalOptions Condition="'$(Sdk)'=='new'">-Zi</AdditionalOptions>"#),
        item("", r#"<ExcludedFromBuild Condition="$(Skip)">true</ExcludedFromBuild>"#),
        item("", "<AdditionalIncludeDirectories>$(Sdk)</AdditionalIncludeDirectories>"),
        item(r#"<Import Project="$(Studio)\shaders.props" />"#, ""),
    ] {
        check(&[("a.vcxproj", &text)], &["a.hlsl dxc -T ps_6_0 -E main ?"]);
    }
}

#[test]
fn custom_steps_wildcards_and_shared_items_are_read() {
    let shared = r#"<Project><ItemGroup>
        <FxCompile Include="$(MSBuildThisFileDirectory)*.hlsl" Exclude="src\sky.frag.hlsl" />
      </ItemGroup></Project>"#;
    let text = project(
        r#"<Import Project="src\shared.vcxitems" /><ItemGroup>
        <FxCompile Update="src\sky.vert.hlsl" ShaderType="Vertex" ShaderModel="5.0" />
        <CustomBuild Include="a.hlsl"><Command>dxc.exe -Tvs_6_0 -E"VS" -Fo"$(OutDir)%(Filename).cso" "%(FullPath)"
dxc.exe -Tps_6_0 -E"PS" %(Identity)</Command></CustomBuild>
        <CustomBuild Include="b.hlsl"><Command>copy %(Identity) "$(OutDir)"</Command></CustomBuild>
      </ItemGroup>"#,
    );
    let [vertex, pixel] = ["a.hlsl dxc -T vs_6_0 -E VS", "a.hlsl dxc -T ps_6_0 -E PS"];
    check(
        &[("a.vcxproj", &text), ("src/shared.vcxitems", shared)],
        &[vertex, pixel, vertex, pixel, "src/sky.vert.hlsl fxc -T vs_5_0 -E main *"],
    );
}

#[test]
fn our_own_targets_cast_no_doubt_wherever_they_lie() {
    for (import, doubt) in [("hlsl-bindings.targets", ""), ("other.targets", " ?")] {
        let text = project(&format!(
            r#"<ItemGroup><FxCompile Include="a.hlsl">
              <ShaderType>Pixel</ShaderType><ShaderModel>6.0</ShaderModel>
            </FxCompile></ItemGroup><Import Project="$(Tools)\{import}" />"#
        ));
        check(&[("a.vcxproj", &text)], &[&format!("a.hlsl dxc -T ps_6_0 -E main{doubt}")]);
    }
}
