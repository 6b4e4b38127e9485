"""The stress solver beside NVIDIA Blast's, and what bonds cost in a whole shot."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import measure
from measure import ROOT, Result

# The size of each box in metres, and into how many Voronoi cells it is cut.
BOXES = [("wall", (8, 5, 0.5), 1_000), ("cube", (4, 4, 4), 1_000), ("pier", (2, 16, 2), 10_000)]
TOLERANCE = 1e-5
PATIENCE = 60
SHOT = ["smash", ROOT / "samples/tower.glb", "--substance", "brick", "--hollow", "45cm", "--by", "ball"]
FRAMES = 96


def stress(folder: Path) -> Iterator[Result]:
    box, pieces, network = (folder / name for name in ("box.toml", "pieces.ply", "network.json"))
    for name, size, count in BOXES:
        box.write_text(
            f'format = 1\n[[node]]\nid = "box"\nkind = "box"\nsize = {list(size)}\n'
            f'[[node]]\nid = "cells"\nkind = "shatter"\ninput = {{ from = "box" }}\ncount = {count}\n'
        )
        measure.command(pieces, "run", box, runs=1)
        ours = measure.in_memory("stress", pieces)
        # The worst of many irregular bonds bears more than the mean.
        if not 1 < ours["column"] / size[1] < 2:
            sys.exit(f"stress: the pressure at the foot is that of a column of {ours['column']} m")
        network.write_text(json.dumps(ours.pop("network")))
        theirs = measure.once("node", ROOT / "benches/rivals/blast.js", network, TOLERANCE, PATIENCE)
        row = {"workload": f"`{name}`, {count:,}", "theirs": theirs | {"peer": "Blast"}, "target": 20}
        yield row | {"job": "stress", "ours": {"seconds": ours["seconds"]}}
        yield row | {"job": "stress, a new load", "ours": {"seconds": ours["seconds_again"]}}


def shot(folder: Path, count: int, *flags: object, runs: int = 3) -> Result:
    words = [*SHOT, "--count", count, "--frames", f"0..{FRAMES - 1}", *flags]
    result = measure.command(folder / "out.glb", *words, runs=runs)
    return {key: result[key] for key in ("seconds", "bytes")}


def smash(folder: Path) -> Iterator[Result]:
    graph = folder / "loose.toml"
    ours = shot(folder, 300, "--save-graph", graph)
    row = {"workload": "`tower`, 300", "ours": ours}
    yield row | {"job": "smash", "theirs": {"peer": "its own playing time", "seconds": FRAMES / 24}, "target": 1}
    # The same pieces, all loose from the start, with no bonds and no hit.
    off = [f"--set={rule}.on=false" for rule in ("bonds", "hit", "dust")]
    loose = measure.command(folder / "out.glb", "run", graph, *off, "--set=break.threshold=0", "--set=break.speed=0")
    peer = {"peer": "our loose pieces", "seconds": loose["seconds"]}
    yield row | {"job": "smash, against loose", "theirs": peer, "target": 0.5}
