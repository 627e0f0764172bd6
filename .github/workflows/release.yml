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
    strategy:
      fail-fast: false
      matrix:
        # The oldest Ubuntu on offer, since an archive's binary needs the C library that it was built with, or a newer one.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, windows-2022]
        package: [archive, wheel]
    runs-on: ${{ matrix.os }}
    steps:
      - if: runner.os == 'Windows'
        run: git config --global core.autocrlf false && git config --global core.longpaths true
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # The version comes from the tags.
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - if: matrix.package == 'archive'
        run: scripts/check-install "$(scripts/dist)"
      - if: matrix.package == 'wheel'
        uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      # On Linux this builds in a manylinux_2_28 container, with the settings in pyproject.toml.
      - if: matrix.package == 'wheel'
        run: |
          python -m pip install cibuildwheel==4.4.0
          RUNNER_GOROOT=$(go env GOROOT) python -m cibuildwheel --output-dir dist
          scripts/check-install dist/*.whl
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.package }}-${{ matrix.os }}
          path: dist/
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
      - run: |
          sha256sum -- *.tar.gz *.whl >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*.tar.gz ./*.whl SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
