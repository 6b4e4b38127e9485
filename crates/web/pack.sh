#!/usr/bin/env bash
# Builds the npm package, and packs it into a folder: pack.sh FOLDER. It needs Rust's target wasm32-unknown-unknown.
# Without that, it installs a toolchain that has it from conda-forge, in target/web-rust.
set -euo pipefail
mkdir -p "$1"
folder=$(cd "$1" && pwd)
cd "$(dirname "$0")/package"
if [[ ! -d $(rustc --print target-libdir --target wasm32-unknown-unknown) ]]; then
  toolchain=$(cd ../../.. && pwd)/target/web-rust
  [[ -d $toolchain ]] || micromamba create --yes --quiet --prefix "$toolchain" --channel conda-forge rust=1.96.0 rust-std-wasm32-unknown-unknown=1.96.0
  PATH=$toolchain/bin:$PATH
fi
npm ci --no-audit --no-fund
npm run build
npm pack --pack-destination "$folder"
