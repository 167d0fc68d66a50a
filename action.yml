name: hlsl-bindings
description: Checks HLSL resource bindings, and annotates the lines at fault

inputs:
  paths:
    description: Files and folders to check, one on each line
    default: .
  strict:
    description: Whether warnings fail the step too, true or false
    default: "false"
  args:
    description: More arguments of `check`, one on each line

runs:
  using: composite
  # Inputs reach the scripts through the environment, so no shell reads them as code.
  steps:
    - name: Install hlsl-bindings
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
        GH_TOKEN: ${{ github.token }}
      run: bash "$GITHUB_ACTION_PATH/integrations/github/install"
    - name: Check the bindings
      shell: bash
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_ARGS: ${{ inputs.args }}
      run: bash "$GITHUB_ACTION_PATH/integrations/github/check"
