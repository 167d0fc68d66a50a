# A tag such as v1.2.3 drafts a release with the binary and the .vsix of every platform.
# Started by hand, the workflow only builds them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    name: ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: win32-x64, runner: windows-2025, target: x86_64-pc-windows-msvc }
          - { platform: win32-arm64, runner: windows-11-arm, target: aarch64-pc-windows-msvc }
          - { platform: darwin-x64, runner: macos-15-intel, target: x86_64-apple-darwin }
          - { platform: darwin-arm64, runner: macos-15, target: aarch64-apple-darwin }
          # The oldest image, so that the binary runs on an older glibc.
          - { platform: linux-x64, runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { platform: linux-arm64, runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
    env:
      PLATFORM: ${{ matrix.platform }}
      CARGO_BUILD_TARGET: ${{ matrix.target }}
      BINARY: hlsl-bindings${{ startsWith(matrix.platform, 'win32') && '.exe' || '' }}
      # So that users need no Visual C++ redistributable.
      RUSTFLAGS: ${{ startsWith(matrix.platform, 'win32') && '-C target-feature=+crt-static' || '' }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install Rust
        run: rustup toolchain install stable --profile minimal --target "$CARGO_BUILD_TARGET" --no-self-update
      - name: Test and build the server
        run: |
          cargo +stable test --locked
          cargo +stable build --locked --release
          mkdir archive release
          cp "target/$CARGO_BUILD_TARGET/release/$BINARY" LICENSE-* archive
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: |
          test "$("archive/$BINARY" --version)" = "hlsl-bindings ${GITHUB_REF_NAME#v}"
          test "$(jq -r .version editors/vscode/package.json | tr -d '\r')" = "${GITHUB_REF_NAME#v}"
      - name: Archive the binary
        working-directory: archive
        run: |
          if [[ $PLATFORM == win32-* ]]; then
            7z a "../release/hlsl-bindings-$PLATFORM.zip" ./*
          else
            tar -czf "../release/hlsl-bindings-$PLATFORM.tar.gz" ./*
          fi
      - name: Test and package the extension
        working-directory: editors/vscode
        run: |
          npm ci --ignore-scripts
          npm test
          npm run package -- --target "$PLATFORM" --server "../../archive/$BINARY" \
            --out "../../release/hlsl-bindings-$PLATFORM.vsix" \
            --schema-url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/raw/$GITHUB_SHA/editors/vscode/hlsl-bindings.schema.json"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: release
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum hlsl-bindings-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*
