#!/bin/sh
# Makes the picture of each example again.
set -e
cd "$(dirname "$0")"
for graph in *.toml; do
  cargo run --release --quiet -- run "$graph"
done
