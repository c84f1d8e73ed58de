name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup update stable && rustup default stable
      - run: cargo fmt --all --check
      - run: cargo clippy --workspace --all-targets --locked -- -D warnings
      - run: cargo test --workspace --locked
      - run: cargo package --workspace --exclude nunchi-benches --locked
      - run: cargo build --release --locked
      - name: Test under the real hosts
        run: compiler/tests/hosts/run

  # The test suite is written for Linux. Elsewhere, `doctor` sends a call through the real hook.
  smoke:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup update --no-self-update stable && rustup default stable
      - run: cargo install --locked --path compiler
      - name: Adopt it in a new repository
        run: |
          git init "$RUNNER_TEMP/trial"
          cd "$RUNNER_TEMP/trial"
          echo '- Never force-push.' > CLAUDE.md
          nunchi init
          nunchi doctor
          nunchi scan
