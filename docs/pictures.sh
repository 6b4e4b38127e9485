#!/usr/bin/env bash
# Makes the pictures of the manual and the examples, from the samples and from primitives. Name some to make only those.
# It needs a release build, and what .ci/run installs. The chart of speeds comes with the benchmark's run.
set -euo pipefail
docs=$(realpath "$(dirname "$0")")
root=$(dirname "$docs")
binary=${FLINDERS_BINARY:-$root/target/release/flinders}
wanted=" $* "
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"
ln -s "$root"/samples/*.* .

is_wanted() { [[ $wanted == "  " || $wanted == *" $1 "* ]]; }
flinders() { "$binary" "$@" --quiet; }
ffmpeg() { command ffmpeg -loglevel error -nostdin -y "$@"; }

# render FILE SIZE COMMAND...
render() {
  case $3 in
  smash | fragment | render) flinders "${@:3}" -o "$1" --size "$2" ;;
  *) flinders "${@:3}" -o pieces.glb --preview "$1" --size "$2" ;;
  esac
}

# picture NAME SIZE COMMAND...
picture() {
  is_wanted "$1" || return 0
  render one.png "${@:2}" --samples 16
  ffmpeg -i one.png -q:v 4 "$docs/pictures/$1.jpg"
}

# strip NAME COMMAND VARIANT...: the command once for each variant, side by side. A variant is its label, which is flags
# unless it begins with no dash, and after a | any further flags.
strip() {
  is_wanted "$1" || return 0
  local inputs=() labels="" streams="" count=0 variant label flags
  for variant in "${@:3}"; do
    label=${variant%%|*}
    flags="$2 ${variant:${#label}+1}"
    if [[ $label == -* ]]; then flags+=" $label"; fi
    read -ra words <<<"$flags"
    render "$count.png" "$((1320 / ($# - 2) / 2 * 2))x330" "${words[@]}" --samples 12
    printf %s "$label" >"$count.txt"
    inputs+=(-i "$count.png")
    labels+="[$count]pad=iw:ih+30:color=0x33363d,drawtext=textfile=$count.txt:expansion=none:font=monospace"
    labels+=":fontsize=17:fontcolor=white:x=(w-tw)/2:y=h-10-max_glyph_a[p$count];"
    streams+="[p$count]"
    count=$((count + 1))
  done
  ffmpeg "${inputs[@]}" -filter_complex "$labels${streams}hstack=inputs=$count" -q:v 5 "$docs/pictures/$1.jpg"
}

# squeeze IN OUT COLOURS: with one palette, a PNG takes a third of the room, and a GIF repeats no pixel that stays.
squeeze() {
  ffmpeg -i "$1" -filter_complex "split[a][b];[a]palettegen=$3[p];[b][p]paletteuse=dither=none:diff_mode=rectangle" "$2"
}

# box NAME SIZE
box() {
  printf 'format = 1\n[[node]]\nid = "box"\nkind = "box"\nsize = [%s]\n' "$2" >box.toml
  flinders run box.toml -o "$1.glb"
}
box cube 1,1,1
box slab 1.5,1,0.15
box bricks 1.8,1.2,0.115
box beam 1,0.22,0.14
box pane 1.2,0.9,0.008

# The README and the recipes.
collapse=(smash tower.glb --substance stone --hollow 45cm --by weight --knock-out 5m)
if is_wanted lighthouse; then
  render whole.gif 480x300 "${collapse[@]}" --camera 5,24
  squeeze whole.gif "$docs/pictures/lighthouse.gif" 128
fi
sheet=(--sheet 6)
shot=(smash window.glb --substance "wood,Pane=glass" --by bullet --time-scale 0.05 --dust 0)
walk=(fragment walker.glb --clip Walk --travel "0,0,1" --substance stone --count 300)
picture building 1200x700 "${collapse[@]}" "${sheet[@]}" --camera 5,24
picture window 600x450 "${shot[@]}" --frame 36
picture wrecker 600x450 smash wall.glb --by ball --substance brick --count 150 --frame 17 --camera 4,2.4,6 --look-at 0,1,0.4
picture character 600x450 "${walk[@]}" --frame 24 --camera 70,10
picture exploded 600x450 separate train.glb --by part --explode 30cm
picture prop 600x450 shatter vase.glb --substance ceramic --count 25 --exact-count --detail 50 --explode 25cm
picture print 600x450 slice statue.glb --fit 400mm,500mm,400mm --dowels 15mm --explode 22cm --inside-color white
picture drop 1200x560 smash vase.glb --substance ceramic --count 100 "${sheet[@]}"
strip scan "separate scan.ply" "as scanned" "--min-size 10%" "--piece 0"

# Smash.
strip smash_by "smash --count 120" "--by drop|vase.glb --substance ceramic --frame 20" \
  "--by ball|wall.glb --frame 22" "--by blast|statue.glb --frame 18" "--by weight|arch.glb --substance stone --knock-out 1.2m --at 0,5.4,0 --frame 36"
ball="smash wall.glb --by ball --count 150 --camera 3,2.2,6 --look-at 0,0.8,0"
strip smash_power "$ball --frame 60 --dust 0 --anchors frame" "--power 0.1" "--power 1" "--power 10"
strip smash_at "$ball --frame 19 --dust 0" "--at -1,1.4,0" "--at 0,1,0" "--at 1,0.4,0"
strip smash_throw "smash statue.glb --by blast --count 120 --frame 70 --dust 0 --camera 0,5,7 --look-at 0,0,0.6" "--throw 40%" "--throw 100%" "--throw 300%"
strip smash_dust "$ball --frame 26" "--dust 0" "--dust 1" "--dust 3"
strip smash_anchors "smash pane.glb --substance glass --by ball --count 150 --frame 40 --camera 1.2,0.5,3 --look-at 0,-0.1,0" "--anchors floor" "--anchors frame" "--anchors top"
strip smash_stress "smash arch.glb --substance stone --count 60 --by weight --frame 1" "--color-by stress" "--bonds"

# Shatter.
apart="shatter statue.glb --explode 20cm --inside-color white"
strip shatter_count "$apart" "--count 10" "--count 60" "--count 400"
flat="shatter slab.glb --count 120 --color-by piece --camera 12,10"
strip shatter_pattern "$flat" "--pattern uniform" "--pattern impact" "--pattern bricks" "--pattern masonry"
strip shatter_pattern_2 "$flat" "--pattern glass" "--pattern window" "--pattern wood" "--pattern splinters"
strip shatter_sizes "$flat" "--at 0.5,0.2,0" "--mask radial|--count 400" "--levels 3|--count 20"
strip shatter_faces "shatter cube.glb --count 10" "--inside-color #c8452f|--explode 25cm" "--roughness 2%|--explode 25cm" "--gap 3cm"

# Substances.
substance() { picture "$1" 600x450 shatter "$2" --substance "$1" "${@:3}"; }
substance concrete cube.glb --count 40 --detail 1000 --explode 22cm
substance stone cube.glb --count 30 --detail 1000 --explode 22cm --seed 1
substance brick bricks.glb --count 24 --explode 25cm
substance plaster slab.glb --count 50 --explode 15cm
substance ceramic vase.glb --count 40 --explode 10cm
substance wood beam.glb --count 22 --detail 1000 --stretch 5 --explode 16cm
substance glass pane.glb --count 140 --at 0.12,0.05,0 --explode 1cm --camera 25,12
substance tempered_glass pane.glb --count 2500 --explode 1cm --camera 25,12
substance ice cube.glb --count 25 --explode 22cm
concrete="shatter slab.glb --substance concrete --camera 15,12"
strip jagged "$concrete --count 16 --chips 0 --size-spread 0 --detail 1000 --explode 8cm" "--jagged 0" "--jagged 1%" "--jagged 3%"
strip size_spread "$concrete --count 60 --chips 0 --jagged 1% --color-by piece" "--size-spread 0" "--size-spread 50%" "--size-spread 100%"
strip chips "$concrete --size-spread 0 --jagged 1% --color-by piece" "--chips 0|--count 28" "--chips 30%|--count 40" "--chips 60%|--count 70"

# Solids and Slice.
strip fuse "slice train.glb --planes 0,0,0.03,0,0,1 --explode 45cm --camera 60,15 --color-by piece" "as it comes" "--fuse"
strip hollow "slice statue.glb --planes 0,0,0,1,0,0 --explode 30cm --camera 35,10 --inside-color white" "solid" "--hollow 6cm" "--hollow 2cm"
strip slice "slice statue.glb --explode 15cm --inside-color white" "--grid 2,3,1" "--fit 30cm,30cm,30cm" "--planes 0,0.6,0,1,2,0"

# Fragment.
strip fragment_type "fragment --color-by fragment --frame 0 --threshold 0 --speed 0" "--type count|statue.glb" \
  "--type smooth|train.glb" "--type faces|globe.glb" "--type pieces|train.glb"
strip fragment_count "fragment vase.glb --frame 22" "--count 30" "--count 200" "--count 2000"
wall="fragment wall.glb --count 500 --camera 2,1.8,6.5 --look-at 0,0.9,0"
strip fragment_order "$wall --frame 24 --color-by birth" "--from-to top_bottom" "--from-to left_right" "--mask stroke.png"
strip fragment_threshold "$wall --frame 60 --from-to left_right --life-span 0.5s" "--threshold 0.8" "--threshold 0.5" "--threshold 0.2"
strip fragment_crack "$wall --frame 40 --helpers 0s=0,1,5,0.5s=0,1,-5 --life-span 0.5s" "--crack-spread 0" "--crack-spread 40cm" "--crack-spread 80cm"
strip fragment_speed "fragment vase.glb --count 200 --threshold 0 --frame 5 --camera 1.6,1.6,3.6 --look-at 0,0.6,0" "--speed 0" "--speed 1" "--speed 3"
strip fragment_thickness "fragment globe.glb --count 20 --threshold 0 --gravity 0 --spin 0 --frame 5 --edge-id edge" "--thickness 0" "--thickness 2%" "--thickness 8%"
strip fragment_remaining "fragment globe.glb --count 120 --frame 20 --thickness 3%" "--remaining hollow" "--remaining solid" "--remaining none"
strip collide "fragment vase.glb --count 80 --speed 0.2 --frame 96 --camera 1.4,1.1,2.6 --look-at 0,0.1,0" "the floor alone" "--collide"

# Separate Pieces.
strip separate_by "separate train.glb --explode 20cm --color-by piece" "--by connected" "--by part"
strip separate_pick "separate train.glb --by part --camera 2,1.5,3 --look-at 0,0.45,0" "--labels" "--piece 0 --count 6" "--piece 0 --count 6 --invert"
strip separate_mode "separate train.glb --by part" "--mode distance|--explode 30cm" "--mode scale|--explode 50cm" "--mode axis|--explode 1m" "--mode clear|--explode 2cm"

# Render.
strip render_camera "render train.glb" "--camera front" "--camera top" "--camera 60,15"
strip render_color "fragment vase.glb --count 100 --frame 22" "--color-by fragment" "--color-by birth" "--color-by role" "--matte"
flinders fragment vase.glb -o burst.glb --speed 3 --frames 0..14
strip render_shutter "render burst.glb --frame 14" "--shutter 0" "--shutter 50%" "--shutter 100%"

if is_wanted examples; then
  mkdir examples
  ln -s "$root/samples" samples
  cp "$root"/examples/*.toml examples
  for graph in examples/*.toml; do flinders run "$graph"; done
  for made in examples/*.png examples/*.gif; do squeeze "$made" "$root/$made" 256; done
fi

if is_wanted editor; then
  (cd "$root/checks" && npx playwright test --project editor --grep "main controls are all in view")
  ffmpeg -i "$root"/target/playwright/*/editor.png -q:v 3 "$docs/pictures/editor.jpg"
fi
