#!/usr/bin/env bash
# Builds the npm package, and packs it into a folder: pack.sh FOLDER. It needs Rust's target wasm32-unknown-unknown.
# Without that, it takes the toolchain in target/web-rust, where .ci/run installs one from conda-forge.
set -euo pipefail
mkdir -p "$1"
folder=$(cd "$1" && pwd)
cd "$(dirname "$0")/package"
if [[ ! -d $(rustc --print target-libdir --target wasm32-unknown-unknown) ]]; then
  PATH=$(cd ../../.. && pwd)/target/web-rust/bin:$PATH
fi
npm ci --no-audit --no-fund
npm run build
npm pack --pack-destination "$folder"
