name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - name: Check that the tag names this version
        run: test "$GITHUB_REF_NAME" = "v$(cargo pkgid | sed 's/.*[#@]//')"
      - run: rustup target add aarch64-unknown-linux-gnu
      - run: ci/tools
      - run: ci/package x86_64 aarch64
      - name: Attach the packages to a release
        working-directory: target/packages
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum -- * >../SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes -- * ../SHA256SUMS
