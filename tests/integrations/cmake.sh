# shellcheck shell=bash disable=SC2154 # `run` sets the variables.
# The CMake function, in real builds by Ninja and by Make.

export PATH=$scratch/bin:$PATH
build() { cmake --build build; }

write_list() {
    echo 'int main(void) { return 0; }' >main.c
    cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.21)
project(Game C)
add_executable(game main.c)
include("$root/integrations/cmake/HlslBindings.cmake")
hlsl_bindings_check(bindings $1)
END
}

for generator in Ninja "Unix Makefiles"; do
    new_project "game (x64) é"
    write_list "PATHS shaders BEFORE game"
    exits_with 0 cmake -B build -G "$generator"
    checks_when_an_input_changes ":2:24: error: "

    write_list "STRICT BEFORE game ARGS -- -D A=1"
    rm build/game
    exits_with failure cmake --build build --target game && prints "1 warning"
    [[ ! -e build/game ]] || fail "the program was built before the check"
done
