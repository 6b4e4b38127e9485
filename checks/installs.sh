#!/usr/bin/env bash
# Installs the last commit in each way that docs/install.md lists, outside the checkout, and tries each install.
# It makes five release builds, which is too long for CI: run it before a release. It needs npm and maturin.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$work/target}
cd "$work"
git clone --quiet "$root" clone

# Runs the main job and opens the editor with the command in a folder, and with no other program on the path.
try() {
  PATH=$work/$1/bin flinders fragment clone/samples/vase.glb -o "$1.glb"
  python3 clone/checks/open_editor.py "$work/$1/bin/flinders"
  # Every build gives the same bytes.
  cmp cargo.glb "$1.glb"
  echo "$1: works"
  # The builds share their libraries, but each must find its own page.
  (cd clone && cargo clean --quiet --release --package flinders-editor)
}

cargo install --quiet --locked --git "file://$work/clone" flinders-cli --root cargo
try cargo

python3 -m venv git && git/bin/pip install --quiet "git+file://$work/clone"
try git

clone/package.sh
python3 -m venv wheel && PATH=$work/wheel/bin pip install --quiet clone/dist/*.whl
try wheel

# The source distribution brings the page, so npm is made to fail.
mkdir no-npm && ln -s "$(type -P false)" no-npm/npm
python3 -m venv source && PATH=$work/no-npm:$PATH source/bin/pip install --quiet --no-cache-dir clone/dist/*.tar.gz
try source

# The README's way, from a checkout, on a machine without npm. All but the editor works.
(cd clone && PATH=$work/no-npm:$PATH cargo install --quiet --locked --path crates/cli --root ../bare)
bare/bin/flinders fragment clone/samples/vase.glb -o bare.glb
cmp cargo.glb bare.glb
{ timeout 10 bare/bin/flinders edit --no-open 2>&1 || true; } | grep npm
ls -l clone/dist
