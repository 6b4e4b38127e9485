#!/usr/bin/env bash
# Makes the release packages in dist/: the wheel, the source distribution, the Blender extension, the npm package and
# the crates. It needs npm, maturin and micromamba.
# Those with the editor hold its page as it is built here, so installing one needs no npm.
set -euo pipefail
cd "$(dirname "$0")"
trap 'rm -rf crates/editor/page/dist' EXIT
(cd crates/editor/page && npm ci --no-audit --no-fund && npm run build)
mkdir -p dist
maturin sdist --out dist
maturin build --release --out dist
for wheel in dist/*.whl; do python3 extension/build.py "$wheel" dist; done
crates/web/pack.sh dist
# The page is not committed, which cargo calls dirty.
cargo package --workspace --exclude flinders-web --allow-dirty
cp "${CARGO_TARGET_DIR:-target}"/package/*.crate dist
