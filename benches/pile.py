"""The pile workload: 2,000 rocks, the hulls of random points, that fall from a lattice onto a floor."""

import json
import struct
from importlib import import_module
from pathlib import Path

import measure
import numpy as np
import workloads
from numpy.typing import NDArray

FPS = 24

# Blender's defaults: 1 kg each, no bounce, and a friction of 0.5 on both sides, which it multiplies.
GRAPH = """format = 1
frames = "0..99"

[[node]]
id = "rocks"
kind = "import"
path = "rocks.obj"
up = "z"

[[node]]
id = "sim"
kind = "simulation"

[[node.rule]]
id = "source"
kind = "object_to_particle"
mesh = { from = "rocks" }
each = "piece"
mass = 1

[[node.rule]]
id = "fall"
kind = "gravity"
particle = { group = "objects" }

[[node.rule]]
id = "floor"
kind = "floor"
particle = { group = "objects" }
height = 0
friction = 0.25
bounce = 0

[[node.rule]]
id = "collide"
kind = "shape_collision"
particle = { group = "objects" }
friction = 0.25
bounce = 0
"""


def write_graph(folder: Path, count: int) -> Path:
    lines = []
    for place, points in workloads.rocks(count):
        lines += [f"v {x} {y} {z}" for x, y, z in points + place]
        hull = import_module("scipy.spatial").ConvexHull(points)
        for face, plane in zip(hull.simplices, hull.equations, strict=True):
            a, b, c = points[face]
            outward = face if np.cross(b - a, c - a) @ plane[:3] > 0 else face[::-1]
            lines.append("f " + " ".join(str(corner - 16) for corner in outward))
    (folder / "rocks.obj").write_text("\n".join(lines) + "\n")
    (folder / "pile.toml").write_text(GRAPH)
    return folder / "pile.toml"


def centres(still: Path) -> NDArray[np.float64]:
    data = still.read_bytes()
    nodes = json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])["nodes"]
    return np.array([node["translation"] for node in nodes if "mesh" in node])


def run(folder: Path, count: int, *flags: str) -> measure.Result:
    """With how well it has settled, from stills of its last two frames."""
    graph = write_graph(folder, count)
    measure.command(folder / "end.##.glb", "run", graph, *flags, "--frames", "98..99", runs=1)
    before, after = (centres(folder / f"end.{frame}.glb") for frame in (98, 99))
    settled = workloads.settled(before, after, 1 / FPS, up=1)
    return measure.command(folder / "out.glb", "run", graph, *flags) | settled
