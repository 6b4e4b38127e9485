"""The pile workload: 2,000 rocks, the hulls of random points, that fall from a lattice onto a floor."""

import json
import struct
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import ConvexHull  # type: ignore[import-untyped]  # Only the peers have it.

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
    """Writes the rocks that the peer makes for itself, from the same random numbers, and a graph that drops them."""
    random, side = np.random.RandomState(4), int(np.ceil(count ** (1 / 3)))
    lines = []
    for cell in zip(*np.unravel_index(np.arange(count), (side,) * 3), strict=True):
        points = random.normal(size=(16, 3))
        points *= random.uniform(0.15, 0.24) / np.linalg.norm(points, axis=1, keepdims=True)
        lines += [f"v {x} {y} {z}" for x, y, z in points + np.array(cell) * 0.5 + (0, 0, 1)]
        hull = ConvexHull(points)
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


def settled(before: Path, after: Path) -> dict[str, float]:
    """How well the pile has settled, in the peer's terms, from GLB stills of its last two frames."""
    speeds, heights = np.linalg.norm(centres(after) - centres(before), axis=1) * FPS, centres(after)[:, 1]
    return {
        "below_floor": int((heights < 0).sum()),
        "faster_than_5cm_s": int((speeds > 0.05).sum()),
        "pile_height": round(float(heights.max()), 2),
    }
