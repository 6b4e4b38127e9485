"""The npm package beside its peers in Node, and the Blender extension beside Blender's glTF importer."""

import json
import math
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import measure
import workloads
from measure import ROOT, Result

PIECES = 50
FRAGMENTS = 1_000


def web() -> Iterator[Result]:
    points, faces = workloads.blob(5_000)
    arrays = json.dumps([own.ravel().tolist() for own in (points, faces, workloads.sites(points, PIECES))])

    def node(script: str, *words: str) -> Any:
        line = ["node", str(ROOT / "benches/rivals" / script), *words]
        return json.loads(subprocess.check_output(line, input=arrays, text=True))

    ours, manifold = node("web.js", "flinders"), node("web.js", "manifold")
    if not math.isclose(ours["volume"], manifold["volume"], rel_tol=1e-4):
        sys.exit(f"web: the volumes differ: {ours} and {manifold}")
    row = {"job": "npm", "workload": f"`blob5k`, {PIECES}", "ours": {"seconds": ours["seconds"]}}
    pinata = node("pinata.js", "5")
    yield row | {"theirs": {"peer": "three-pinata 2.0.1", "seconds": pinata}, "target": 10}
    yield row | {"job": "npm, by cells", "theirs": {"peer": "manifold-3d", "seconds": manifold["seconds"]}, "target": 1}


def extension(folder: Path, blender: str) -> Iterator[Result]:
    model, out = workloads.file(folder, "blob100k.ply"), folder / "out.glb"
    measure.command(out, "fragment", model, "--count", FRAGMENTS, runs=1)
    ours = measure.rival(blender, "bpy", "arrival", model, FRAGMENTS, 60)
    theirs = measure.rival(blender, "bpy", "gltf_import", out, FRAGMENTS, 60)
    row = {"job": "extension", "workload": f"`blob100k`, {FRAGMENTS:,}", "target": 5}
    yield row | {"ours": {"seconds": ours["seconds"]}, "theirs": theirs}
