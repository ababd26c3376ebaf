name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

env:
  NO_COLOR: "1"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      - if: runner.os == 'Linux'
        run: sudo apt-get update -qq && sudo apt-get install -y -qq lsof strace tmux zsh fish
      - run: deno task check
      - run: deno task test
      - run: deno task test:slow
      - if: runner.os == 'Linux'
        run: deno task test:client

  git3:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      - run: sudo apt-get update -qq && sudo apt-get install -y -qq lsof strace tmux zsh fish
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: git
          create-args: -c conda-forge git
      - run: deno task test:reftable
        shell: bash -el {0}
