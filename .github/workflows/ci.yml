name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  CARGO_INCREMENTAL: "0"
  RUSTUP_TOOLCHAIN: "1.95.0"

jobs:
  check:
    name: ${{ matrix.name }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: Linux, system: ubuntu-24.04, command: .ci/run }
          - { name: Windows, system: windows-2025, command: cargo test }
          - { name: macOS, system: macos-15, command: cargo test }
          - { name: ARM, system: ubuntu-24.04, command: scripts/check_arm }
          - { name: rusqlite, system: ubuntu-24.04, command: scripts/check_rusqlite }
          - name: Web
            system: ubuntu-24.04
            command: |
              rustup target add wasm32-unknown-unknown
              cargo build --target wasm32-unknown-unknown --example sandbox
    runs-on: ${{ matrix.system }}
    timeout-minutes: 120
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cargo/registry
            ~/.cache/bevy_strata
            target
          key: ${{ matrix.name }}-${{ env.RUSTUP_TOOLCHAIN }}-${{ hashFiles('**/Cargo.lock') }}
      - run: ${{ matrix.command }}
