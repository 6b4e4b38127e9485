#!/usr/bin/env bash
# Type-checks the workspace and its tests for Windows and macOS, with toolchains from conda-forge. Nothing is linked or
# run, and the C parts (ufbx, mimalloc) are not compiled: a program that does nothing stands in for their compiler.
set -euo pipefail
cd "$(dirname "$0")/.."
# The build scripts want the archiver to leave a file, which Microsoft's is told by -out:PATH.
mkdir -p target
printf '#!/bin/sh\ncase $1 in -out:*) touch "${1#-out:}" ;; esac\n' >target/no-archiver
chmod +x target/no-archiver
check() {
  local toolchain=$PWD/target/rust-$1
  [[ -d $toolchain ]] || micromamba create --yes --quiet --prefix "$toolchain" --channel conda-forge "rust=$2" "rust-std-$1=$2"
  env PATH="$toolchain/bin:$PATH" "CC_${1//-/_}=true" "AR_${1//-/_}=$PWD/target/no-archiver" PYO3_NO_PYTHON=1 \
    cargo check --locked --all-targets --target "$1" --target-dir "target/check-$1"
}
check x86_64-pc-windows-msvc 1.95.0
check aarch64-apple-darwin 1.96.0
