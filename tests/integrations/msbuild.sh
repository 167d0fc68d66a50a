# shellcheck shell=bash disable=SC2154 # `run` sets the variables.
# The .targets file in .NET's MSBuild. The project stands in for Visual C++'s, which needs Windows.

export DOTNET_CLI_HOME=$scratch DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 LC_ALL=C.UTF-8
build() { PATH=$scratch/bin:$PATH dotnet msbuild game.proj -nodeReuse:false -terminalLogger:off -verbosity:normal "$@"; }

new_project
cat >game.proj <<END
<Project DefaultTargets="Build">
  <PropertyGroup>
    <IntDir>x64\\Debug\\</IntDir>
    <TLogLocation>\$(IntDir)game.tlog\\</TLogLocation>
  </PropertyGroup>
  <Target Name="ClCompile"><Message Text="Compiling" /></Target>
  <Target Name="Build" DependsOnTargets="ClCompile" />
  <Target Name="Clean" />
  <Import Project="$root/integrations/msbuild/hlsl-bindings.targets" />
</Project>
END
checks_when_an_input_changes "(2,24): error register-overlap: "
exits_with 0 iconv --from-code UTF-16 x64/Debug/game.tlog/hlsl-bindings.read.1u.tlog
prints "/sdk/textures.h"

exits_with 1 build -property:HlslBindingsStrict=true && lacks "Compiling"
exits_with 0 build -property:HlslBindingsStrict=true -property:HlslBindingsEnabled=false
exits_with 1 build -property:HlslBindingsOptions=--strict
exits_with 1 build -property:HlslBindingsProgram=absent && prints "absent was not found"

# MSBuild counts what it would put in the Error List.
sed --in-place 's/"warning"/"hint"/' hlsl-bindings.toml
exits_with 0 build && prints "register-overlap: hint: " && prints " 1 Warning(s)"
exits_with 0 build "-target:Clean;Build" && prints "Checked 1 file"

add_faulty_shader
sed --in-place 's|<Import|<ItemGroup><HlslBindingsPath Include="shaders\\sky.hlsl" /></ItemGroup>&|' game.proj
exits_with 0 build && prints "Checked 1 file"
