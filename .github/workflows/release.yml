name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  compile:
    needs: test
    strategy:
      matrix:
        include:
          - { os: ubuntu-latest, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      - run: deno task compile --target "$TARGET"
      - name: Smoke-test the binaries, away from their source
        run: |
          mv dist "$RUNNER_TEMP/dist"
          rm -rf lib scripts deno.json
          cd "$RUNNER_TEMP"
          export CLAUDE_CONFIG_DIR="$RUNNER_TEMP/config"
          for program in dist/*; do "$program" --help; done
          git init -q app
          git -C app -c user.name=CI -c user.email=ci@example.invalid commit -q --allow-empty -m Start
          git -C app worktree add -q ../work
          echo unsaved > work/notes.txt
          dist/steward-sweep --repo app --offline --json | jq -e '.[0].risk == "dirty(1)"'
          dist/steward-doctor
          tar -czf "steward-$TARGET.tar.gz" -C dist .
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: ${{ runner.temp }}/steward-*.tar.gz
          if-no-files-found: error

  package:
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      - run: deno task package
      - uses: actions/upload-artifact@v4
        with:
          name: package
          path: dist/*.tgz
          if-no-files-found: error

  try-package:
    needs: package
    strategy:
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: package
      - name: Install it with only Node and git
        shell: bash
        run: |
          npm install -g ./steward-*.tgz
          steward setup --yes
          steward status --offline

  publish:
    needs: [compile, try-package]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - name: Check that the tag is the version
        run: test "$GITHUB_REF_NAME" = "v$(jq -r .version deno.json)"
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}
