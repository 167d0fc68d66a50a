# shellcheck shell=bash disable=SC2154 # `run` sets the variables.
# The archive's program, its completions, and its build files, which find the program beside them.

unpacked="$scratch/my tools"
mkdir "$unpacked"
tar -xzf "$PACKAGES/hlsl-bindings-linux-x64.tar.gz" -C "$unpacked"
finds_the_example_fault "$unpacked/hlsl-bindings"

complete_word() (
    set +u
    # shellcheck source=/dev/null
    source "$unpacked/completions/hlsl-bindings.bash"
    COMP_WORDS=(hlsl-bindings check "$1") COMP_CWORD=2
    "$(complete -p hlsl-bindings | awk '{ print $(NF - 1) }')" hlsl-bindings "$1" check
    echo "${COMPREPLY[@]}"
)
exits_with 0 complete_word --str && prints "--strict"

new_project game
move_texture_to t1
cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.21)
project(Game NONE)
include("$unpacked/cmake/HlslBindings.cmake")
hlsl_bindings_check(bindings)
END
exits_with 0 cmake -B build -G Ninja
exits_with failure cmake --build build && prints "[register-overlap]"

echo "<Project><Target Name='Build' /><Import Project='$unpacked/msbuild/hlsl-bindings.targets' /></Project>" >game.proj
exits_with 1 env DOTNET_CLI_HOME="$scratch" DOTNET_CLI_TELEMETRY_OPTOUT=1 dotnet msbuild game.proj -nodeReuse:false
prints "error register-overlap"
