#!/usr/bin/env bash
# The sweeps that are too long for CI: every model, substance, hit and example, more seeds, and the npm package.
# Run .ci/run once before it.
set -euo pipefail
cd "$(dirname "$0")/.."
cargo build --release --locked --workspace
export FLINDERS_BINARY="$PWD/target/release/flinders"
export FLINDERS_SWEEP=1
sweep() { target/python/bin/pytest -q --numprocesses 2 --dist worksteal "$@"; }
FLINDERS_SEEDS=5 sweep checks/test_shatter.py
FLINDERS_SEEDS=3 sweep checks/test_substances.py
sweep checks/test_{corpus,effects,solids,smash,studios}.py
crates/web/pack.sh target/npm
(cd checks && npx playwright test)
