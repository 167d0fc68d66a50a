# shellcheck shell=bash disable=SC2154 # `run` sets the variables.
# What builds this repository's last commit: `cargo install --git`, and the second hook of pre-commit.

cd "$scratch" || exit
exits_with 0 cargo install --locked --git "file://$root" --rev "$(git -C "$root" rev-parse HEAD)" \
    --root "$scratch/cargo" hlsl-bindings
finds_the_example_fault "$scratch/cargo/bin/hlsl-bindings"

# shellcheck source=/dev/null
hook=hlsl-bindings-from-source source "$tests/pre-commit.sh"
