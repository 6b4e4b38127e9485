#!/usr/bin/env bash
# The sweeps that are too long for CI: every substance and every hit on every model, and more seeds. Run .ci/run once before it.
set -euo pipefail
cd "$(dirname "$0")/.."
cargo build --release --locked --workspace
export FLINDERS_BINARY="$PWD/target/release/flinders"
sweep() { target/python/bin/pytest -q --numprocesses 2 --dist worksteal "$@"; }
FLINDERS_SEEDS=5 sweep checks/test_shatter.py
FLINDERS_SEEDS=3 FLINDERS_SWEEP=1 sweep checks/test_substances.py
FLINDERS_SWEEP=1 sweep checks/test_smash.py
FLINDERS_SWEEP=1 sweep checks/test_studios.py
