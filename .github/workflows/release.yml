# A tag such as v0.2.0 publishes the crate, the npm packages and a GitHub release. See docs/reference/install.md.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  ci:
    uses: ./.github/workflows/ci.yml

  installs:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - name: Check that the tag is the crate's version
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: tests/cargo-install

  build:
    strategy:
      matrix:
        # Platforms have Node's names.
        include:
          - { platform: linux-x64, runner: ubuntu-24.04 }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: win32-x64, runner: windows-2022, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    env:
      CARGO_PROFILE_RELEASE_STRIP: symbols
      # Windows has no Visual C++ runtime until some program installs one.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - name: Keep the line ends of the files that the binary holds
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - if: runner.os != 'Linux'
        run: cargo build --release --locked
      # A binary needs the glibc that it was linked with, so the runner's own would shut older systems out.
      - name: Build against the glibc of Debian 11
        if: runner.os == 'Linux'
        run: |
          docker run --rm --user "$(id -u):$(id -g)" --volume "$PWD:/source" --workdir /source \
            --env CARGO_PROFILE_RELEASE_STRIP rust:1.91-bullseye cargo build --release --locked
          newest=$(objdump --dynamic-syms target/release/shadergraft | grep -oP 'GLIBC_2\.\K\d+' | sort -n | tail -1)
          test "$newest" -le 31
      - name: Check that the binary needs no Visual C++ runtime
        if: runner.os == 'Windows'
        run: test "$(grep --count --text --ignore-case 'vcruntime[0-9_]*\.dll' target/release/shadergraft.exe)" = 0
      - name: Try the binary on three.js
        run: |
          npm ci --prefix tests
          target/release/shadergraft init "$RUNNER_TEMP/new"
          target/release/shadergraft build "$RUNNER_TEMP/new" --library tests/node_modules/three-r188
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: target/release/shadergraft${{ matrix.suffix }}
          if-no-files-found: error

  publish:
    needs: [ci, installs, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/download-artifact@v4
        with:
          path: target/binaries
      - run: node scripts/prepare-packages.mjs . "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" "$GITHUB_REF_NAME"
      - name: Pack
        run: |
          mkdir target/archives
          binaries=()
          for binary in target/binaries/*/shadergraft*; do
            platform=$(basename "$(dirname "$binary")")
            binaries+=("$platform=$binary")
            chmod +x "$binary"
            tar -czf "target/archives/shadergraft-$platform.tar.gz" LICENSE-* -C "$(dirname "$binary")" "${binary##*/}"
          done
          node npm/pack.js target/npm "${binaries[@]}"
      - name: Pack the VS Code extension
        working-directory: editors/vscode
        run: |
          npm install --no-audit --no-fund
          npm run pack -- --out ../../target/archives
      - name: Publish to npm, the launcher last
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          for package in ./target/npm/shadergraft-[a-z]*.tgz ./target/npm/shadergraft-[0-9]*.tgz; do
            npm publish --access public "$package"
          done
      # The README and Cargo.toml have been prepared above.
      - run: cargo publish --locked --allow-dirty
        env:
          CARGO_REGISTRY_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN }}
      - run: gh release create "$GITHUB_REF_NAME" --generate-notes target/archives/*
        env:
          GH_TOKEN: ${{ github.token }}
