#!/usr/bin/env bash
# Makes the pictures of the manual again, from primitives and the samples. It needs ffmpeg, and what .ci/run installs.
set -euo pipefail
cd "$(dirname "$0")"
flinders=${FLINDERS_BINARY:-../target/release/flinders}
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
mkdir -p pictures

# box NAME SIZE
box() {
  printf 'format = 1\n[[node]]\nid = "box"\nkind = "box"\nsize = [%s]\n' "$2" >"$scratch/box.toml"
  printf '[[node]]\nid = "out"\nkind = "export"\ninput = { from = "box" }\npath = "%s.glb"\n' "$1" >>"$scratch/box.toml"
  "$flinders" run "$scratch/box.toml" --quiet
}
box cube 1,1,1
box slab 1.5,1,0.15
box wall 1.8,1.2,0.115
box beam 1,0.22,0.14
box pane 1.2,0.9,0.008

# shoot PICTURE MODEL FLAGS...
shoot() {
  "$flinders" shatter "$2" -o "$scratch/pieces.glb" --quiet --preview "$scratch/$1.png" --size 600x450 --samples 16 "${@:3}"
}
# keep NAME PICTURES...: one JPEG of the pictures, side by side.
keep() {
  local inputs=() filter=null
  for picture in "${@:2}"; do inputs+=(-i "$scratch/$picture.png"); done
  if (($# > 2)); then filter="hstack=inputs=$(($# - 1))"; fi
  ffmpeg -loglevel error -y "${inputs[@]}" -filter_complex "$filter" -q:v 4 "pictures/$1.jpg"
}
# substance NAME MODEL FLAGS...
substance() {
  shoot "$1" "$2" --substance "$1" "${@:3}"
  keep "$1" "$1"
}

substance concrete "$scratch/cube.glb" --count 40 --detail 1000 --explode 22cm
substance stone "$scratch/cube.glb" --count 30 --detail 1000 --explode 22cm --seed 1
substance brick "$scratch/wall.glb" --count 24 --explode 25cm
substance plaster "$scratch/slab.glb" --count 50 --explode 15cm
substance ceramic ../samples/vase.glb --count 40 --explode 10cm
substance wood "$scratch/beam.glb" --count 22 --detail 1000 --stretch 5 --explode 16cm
substance glass "$scratch/pane.glb" --count 140 --at 0.12,0.05,0 --explode 1cm --camera 25,12
substance tempered_glass "$scratch/pane.glb" --count 2500 --explode 1cm --camera 25,12
substance ice "$scratch/cube.glb" --count 25 --explode 22cm

plain=(--substance concrete --camera "15,12")
for value in 0 1 3; do shoot "$value" "$scratch/slab.glb" "${plain[@]}" --count 16 --chips 0 --size-spread 0 --detail 1000 --jagged "$value%" --explode 8cm; done
keep jagged 0 1 3
for value in 0 50 100; do shoot "$value" "$scratch/slab.glb" "${plain[@]}" --count 60 --chips 0 --size-spread "$value" --jagged 1% --color-by piece; done
keep size_spread 0 50 100
for value in 0 30 60; do shoot "$value" "$scratch/slab.glb" "${plain[@]}" --count "$((2800 / (100 - value)))" --chips "$value" --size-spread 0 --jagged 1% --color-by piece; done
keep chips 0 30 60

"$flinders" smash ../samples/tower.glb -o pictures/lighthouse.gif --quiet --substance stone --hollow 45cm --by weight --knock-out 5m --size 480x300

(cd ../checks && npx playwright test --grep "main controls are all in view" && cp ../target/playwright/*/editor.png ../docs)
