# Both hooks check the whole repository. A fault often lies in a file that the commit leaves alone,
# and pre-commit names no deleted file. `verbose` shows warnings, which do not fail the hook.
- id: hlsl-bindings
  name: hlsl-bindings
  description: Checks HLSL resource bindings with the hlsl-bindings that is on PATH
  entry: hlsl-bindings check
  language: system
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0

- id: hlsl-bindings-from-source
  name: hlsl-bindings
  description: Builds this revision of hlsl-bindings once, with Rust, and checks HLSL resource bindings
  entry: hlsl-bindings check
  language: python
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0
