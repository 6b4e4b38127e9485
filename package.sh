#!/usr/bin/env bash
# Makes the release packages in dist/: the crates, the wheel and the source distribution. It needs npm and maturin.
# Each holds the editor's page as it is built here, so installing one needs no npm.
set -euo pipefail
cd "$(dirname "$0")"
trap 'rm -rf crates/editor/page/dist' EXIT
(cd crates/editor/page && npm ci --no-audit --no-fund && npm run build)
mkdir -p dist
maturin sdist --out dist
maturin build --release --out dist
# The page is not committed, which cargo calls dirty.
cargo package --workspace --allow-dirty
cp "${CARGO_TARGET_DIR:-target}"/package/*.crate dist
