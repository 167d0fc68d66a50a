# shellcheck shell=bash disable=SC2154 # `run` sets the variables.
# The two steps of action.yml, in a runner's environment. A stand-in for `gh` serves our archive.

steps=$root/integrations/github
mkdir "$scratch/runner"
cat >"$scratch/runner/gh" <<'END'
#!/bin/sh
[ "$1 $2 $3 $4 $5 $6" = "release download v1.2.3 --repo owner/name --pattern" ] && cp "$PACKAGES/$7" .
END
chmod +x "$scratch/runner/gh"

exits_with 0 env PATH="$scratch/runner:$PATH" ACTION_REF=v1.2.3 ACTION_REPOSITORY=owner/name \
    RUNNER_OS=Linux RUNNER_ARCH=X64 RUNNER_TEMP="$scratch/runner" GITHUB_PATH="$scratch/runner/path" \
    bash "$steps/install"
check() {
    PATH=$(<"$scratch/runner/path"):$PATH INPUT_PATHS=$1 INPUT_STRICT=$2 INPUT_ARGS=$3 bash "$steps/check"
}

new_project
exits_with 0 check . false ""
move_texture_to t1
exits_with 1 check . false "" && prints "::error title=register-overlap,file=shaders/sky.hlsl,line=2"
echo 'rules.register-overlap = "warning"' >>hlsl-bindings.toml
exits_with 0 check . false "" && prints "::warning "
exits_with 1 check . true ""
exits_with 2 check . yes ""
exits_with 1 check . false $'--hide-hints\n\n--strict\n'

# shellcheck disable=SC2016 # The name must stay text.
name='-a b; $(touch ran) *'
mv -- shaders "$name"
exits_with 1 check $'\n  '"$name"$'\r\n' true "" && prints "file=$name/sky.hlsl"
[[ ! -e ran ]] || fail "an input was run"
