# shellcheck shell=bash disable=SC2154 # `run` sets the variables.
# The hook of this repository's last commit, run by the real pre-commit from `git commit`.

hook=${hook:-hlsl-bindings}
[[ $hook == *-from-source ]] || PATH=$scratch/bin:$PATH
export PRE_COMMIT_HOME=$scratch/pre-commit
commit() { git add --all && git -c user.name=test -c user.email= commit --message "$1"; }

new_project
cat >.pre-commit-config.yaml <<END
repos:
  - repo: $root
    rev: $(git -C "$root" rev-parse HEAD)
    hooks:
      - id: $hook
END
exits_with 0 pre-commit install
mv ../sdk/textures.h shaders
exits_with 0 commit "No fault" && prints "no findings"

# Neither commit touches the shader that it breaks.
move_texture_to t1 shaders
exits_with 1 commit "An overlap" && prints "error[register-overlap]"
rm shaders/textures.h
[[ $(git rev-list --count HEAD) == 1 ]] || fail "a faulty commit was made"
exits_with 0 commit "A deleted header" && prints "warning[source-include]"
