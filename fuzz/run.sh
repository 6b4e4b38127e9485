#!/usr/bin/env bash
# Runs fuzz targets side by side, each for FUZZ_SECONDS of processor time (600): fuzz/run.sh [TARGET...]
# Their inputs, logs and findings are in target/fuzz/TARGET. The exit code is 1 if any has a finding.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD work=$PWD/target/fuzz
(($#)) || set -- obj ply stl glb 3mf graph expression units
mkdir -p "$work"

# Only the workspace's own crates are instrumented, which stable Rust can do.
coverage="-Cpasses=sancov-module $(printf -- '-Cllvm-args=-sanitizer-coverage-%s ' level=4 inline-8bit-counters pc-table trace-compares)"
printf '#!/bin/sh\ncase "$*" in *build_script*) exec "$@";; *) exec "$@" %s;; esac\n' "$coverage" >"$work/rustc"
chmod +x "$work/rustc"
RUSTC_WORKSPACE_WRAPPER=$work/rustc cargo build --workspace --example fuzz --features flinders-fuzz/libfuzzer
cp target/debug/examples/fuzz "$work/fuzz"

# Writes a target's first inputs into the current folder.
seed() {
  local data=$root/crates/flinders/tests/suite/data
  convert() { "$root/target/debug/flinders" separate "$data/plates.usda" --explode 1cm -o "$@" >/dev/null 2>&1; }
  case $1 in
    obj) convert a.obj && printf '\0map_Kd -s 1 1 a.png\n' | cat a.obj - a.mtl >both ;;
    ply) convert a.ply && convert b.ply --piece 0 ;;
    stl) convert a.stl && convert b.stl --split ;;
    glb) convert a.glb && convert b.glb --compress && "$root/target/debug/flinders" fragment a.glb -o c.glb --count 1 --frames 0..2 --layout skin ;;
    3mf) cp "$data/wedges.model" . ;;
    graph) for graph in "$root"/examples/*.toml; do sed 's/^path = .*glb"//; s/"import"/"box"/' "$graph" >"${graph##*/}"; done ;;
    expression) echo 'if(part = "Lid" and area > 2cm2, 3 * random() - 1e-2, length(up) / 2)' >a ;;
    units) echo -n '1.5e2 km/h' >a && echo -n '0=#ff8800,50%=white' >b && printf 'x;y;z\n1,5;"2";3\n' >c && echo -n 0..96 >d ;;
  esac
}

for target; do
  mkdir -p "$work/$target/inputs"
  (
    cd "$work/$target/inputs" && seed "$target" && cd ..
    ulimit -t "${FUZZ_SECONDS:-600}"
    FUZZ_TARGET=$target RAYON_NUM_THREADS=1 nice -19 ../fuzz inputs -max_len=8192 -timeout=120 -malloc_limit_mb=1024 2>log
  ) &
done
wait
! find "$work" -maxdepth 2 \( -name 'crash-*' -o -name 'timeout-*' -o -name 'oom-*' \) | grep .
