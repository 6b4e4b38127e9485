#!/usr/bin/env bash
# Builds the npm package, and packs it into a folder: pack.sh FOLDER.
# Its Rust for WebAssembly and its Binaryen come from conda-forge, into target/web-rust, so it needs micromamba.
set -euo pipefail
mkdir -p "$1"
folder=$(cd "$1" && pwd)
cd "$(dirname "$0")/package"
tools=$(cd ../../.. && pwd)/target/web-rust
[[ -x $tools/bin/wasm-opt ]] ||
  micromamba create --yes --quiet --prefix "$tools" --channel conda-forge rust=1.96.0 rust-std-wasm32-unknown-unknown=1.96.0 binaryen=121
export PATH=$tools/bin:$PATH
npm ci --no-audit --no-fund
npm run build
npm pack --pack-destination "$folder"
