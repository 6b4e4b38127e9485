# Builds the packages for each system when a version is tagged, and keeps them as the run's artifacts.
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
  native:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, windows-2022, macos-14]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup default stable && pip install maturin
      - name: Build the command
        run: |
          cargo build --release --locked --package flinders-cli
          target/release/flinders shatter samples/vase.glb -o vase.glb --count 20
          mkdir dist
          tar czf "dist/flinders-$RUNNER_OS-$RUNNER_ARCH.tar.gz" LICENSE-* -C target/release "flinders${{ runner.os == 'Windows' && '.exe' || '' }}"
      - name: Build the wheel and the Blender extension
        run: |
          maturin build --release --out dist
          python extension/build.py dist/*.whl dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist

  npm:
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
      - run: crates/web/pack.sh dist
      - uses: actions/upload-artifact@v4
        with:
          name: npm
          path: dist
