"""The stress solver beside NVIDIA Blast's, and what bonds cost in a whole shot."""

import sys
from collections.abc import Iterator
from pathlib import Path

import measure
from measure import ROOT, Result

BLOCKS = {"5,40,5": "`pier`, 1,000", "10,10,10": "`cube`, 1,000", "10,100,10": "`pier`, 10,000"}
PATIENCE = 60
SHOT = ["smash", ROOT / "samples/tower.glb", "--substance", "brick", "--hollow", "45cm", "--by", "ball"]
FRAMES = 96


def stress() -> Iterator[Result]:
    for counts, workload in BLOCKS.items():
        ours = measure.in_memory("stress", counts)
        if abs(ours["share_of_exact"] - 1) > 1e-3:
            sys.exit(f"stress: the pressure at the foot is {ours['share_of_exact']} times the exact one")
        theirs = measure.once("node", ROOT / "benches/rivals/blast.js", counts, PATIENCE) | {"peer": "Blast"}
        yield {"job": "stress", "workload": workload, "ours": ours, "theirs": theirs, "target": 20}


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
