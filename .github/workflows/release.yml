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
  build:
    strategy:
      matrix:
        include:
          # A static binary needs no particular glibc, and the hook starts sooner without relocations.
          - os: ubuntu-24.04
            target: x86_64-unknown-linux-gnu
            flags: -C target-feature=+crt-static -C relocation-model=static
          - os: ubuntu-24.04-arm
            target: aarch64-unknown-linux-gnu
            flags: -C target-feature=+crt-static -C relocation-model=static
          - os: macos-15
            target: aarch64-apple-darwin
          - os: macos-15-intel
            target: x86_64-apple-darwin
          - os: windows-latest
            target: x86_64-pc-windows-msvc
            flags: -C target-feature=+crt-static
            ending: .exe
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      ENDING: ${{ matrix.ending }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update --no-self-update stable && rustup default stable
      # With --target the flags stay off procedural macros, which cannot be static.
      - run: cargo build --release --locked -p nunchi --target "$TARGET"
        env:
          RUSTFLAGS: ${{ matrix.flags }}
      - name: Check the version against the tag, and pack
        run: |
          built="target/$TARGET/release"
          test "$("$built/nunchi" --version)" = "nunchi ${GITHUB_REF_NAME#v}"
          folder="nunchi-$GITHUB_REF_NAME-$TARGET"
          mkdir dist "$folder"
          cp "$built/nunchi$ENDING" "$built/nunchi-hook$ENDING" LICENSE README.md "$folder"
          if [ -n "$ENDING" ]; then 7z a "dist/$folder.zip" "$folder"; else tar czf "dist/$folder.tar.gz" "$folder"; fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: |
          sha256sum nunchi-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes nunchi-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
