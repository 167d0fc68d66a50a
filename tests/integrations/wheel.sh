# shellcheck shell=bash disable=SC2154 # `run` sets the variables.
# The wheel, through pipx and uvx, with no Rust on PATH.

wheel=$(echo "$PACKAGES"/*manylinux*.whl)
pipx=$(command -v pipx) uvx=$(command -v uvx)
python=$(python3 -c 'import sys; print(sys.executable)')
export PIPX_HOME=$scratch/pipx PIPX_BIN_DIR=$scratch/pipx/bin PIPX_MAN_DIR=$scratch/pipx/man
export UV_CACHE_DIR=$scratch/uv

cd "$scratch" || exit
exits_with 0 env PATH=/nowhere "$pipx" install "$wheel"
finds_the_example_fault "$PIPX_BIN_DIR/hlsl-bindings"
finds_the_example_fault "$uvx" --offline --python "$python" --from "$wheel" hlsl-bindings
