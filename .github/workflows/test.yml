name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: stable

jobs:
  test:
    name: ${{ matrix.runner }}
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        runner: [windows-2025, macos-15, ubuntu-24.04]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: rustup toolchain install stable --profile minimal --no-self-update
      - run: cargo test --locked
      - run: npm ci --ignore-scripts && npm test
        working-directory: editors/vscode

  visual-studio:
    runs-on: windows-2025
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: microsoft/setup-msbuild@v2
      - run: msbuild -restore -property:Configuration=Release editors/visual-studio/HlslBindings.csproj
        shell: pwsh
