# Builds a wheel and an archive for each system, and tries each wheel.
# Started by hand, it only keeps them as artifacts. A tag such as v0.1.0 also makes a GitHub release, and uploads to
# PyPI if the repository's variable PUBLISH_TO_PYPI is `true` and PyPI trusts this workflow.
name: release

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
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      PYTHON: python
      # Otherwise the program needs the Visual C++ runtime to be installed.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: PyO3/maturin-action@v1
        with:
          rust-toolchain: "1.95"
          target: ${{ matrix.target }}
          manylinux: "2014"
          args: --profile dist --out wheels
      - name: Install the wheel and run the demo
        run: scripts/check-wheel wheels/*.whl
      - name: Pack the wheel's program into an archive
        run: |
          name=test-agent-$TARGET
          mkdir archives "$name"
          python -m zipfile -e wheels/*.whl unpacked
          cp unpacked/*.data/scripts/test-agent* LICENSE README*.md "$name"
          if [[ $TARGET == *windows* ]]; then
            python -m zipfile -c "archives/$name.zip" "$name"
          else
            chmod +x "$name/test-agent"
            tar -czf "archives/$name.tar.gz" "$name"
          fi
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: |
            wheels
            archives

  release:
    if: github.event_name == 'push' && github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - name: Check that the tag names the version
        run: ls "wheels/test_agent-${GITHUB_REF_NAME#v}"-*.whl
      - name: Make the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          cp wheels/* archives
          cd archives
          sha256sum -- * >../SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes ./* ../SHA256SUMS

  pypi:
    if: vars.PUBLISH_TO_PYPI == 'true'
    needs: release
    runs-on: ubuntu-24.04
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: wheels
