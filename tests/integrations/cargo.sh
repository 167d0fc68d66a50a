# shellcheck shell=bash disable=SC2154 # `run` sets the variables.
# What builds from source: `cargo install --git`, the action at a branch, and the second pre-commit hook.

cd "$scratch" || exit
exits_with 0 cargo install --locked --git "file://$root" --rev "$(git -C "$root" rev-parse HEAD)" \
    --root "$scratch/cargo" hlsl-bindings
finds_the_example_fault "$scratch/cargo/bin/hlsl-bindings"

exits_with 0 env ACTION_REF=main GITHUB_ACTION_PATH="$root" RUNNER_TEMP="$scratch" GITHUB_PATH="$scratch/path" \
    bash "$root/integrations/github/install"
finds_the_example_fault "$(<"$scratch/path")/hlsl-bindings"

# shellcheck source=/dev/null
hook=hlsl-bindings-from-source source "$tests/pre-commit.sh"
