"""Reads the meshes of a GLB from flinders with numpy alone, to check them as they stand in the file."""

import json
import struct
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

TYPES = {5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}


class Glb:
    def __init__(self, path: str | Path) -> None:
        data = Path(path).read_bytes()
        (length,) = struct.unpack_from("<I", data, 12)
        self.json = json.loads(data[20 : 20 + length])
        self.binary = data[28 + length :]

    def accessor(self, index: int) -> NDArray[Any]:
        accessor = self.json["accessors"][index]
        start = self.json["bufferViews"][accessor["bufferView"]]["byteOffset"] + accessor["byteOffset"]
        width = WIDTHS[accessor["type"]]
        values = np.frombuffer(self.binary, TYPES[accessor["componentType"]], accessor["count"] * width, start)
        return values.reshape(-1, width)

    def nodes(self, prefix: str = "") -> list[dict[str, Any]]:
        return [node for node in self.json["nodes"] if node["name"].startswith(prefix)]

    def corners(self, node: dict[str, Any], attribute: str = "POSITION") -> NDArray[np.float64]:
        """An attribute at the three corners of each of a node's triangles, in the node's own space."""
        primitives = self.json["meshes"][node["mesh"]]["primitives"]
        values = [
            self.accessor(p["attributes"][attribute])[self.accessor(p["indices"]).reshape(-1, 3)] for p in primitives
        ]
        return np.asarray(np.concatenate(values), np.float64)

    def placed(self, node: dict[str, Any]) -> NDArray[np.float64]:
        """The triangles of a node that is not turned, in the world."""
        return np.asarray(self.corners(node) + node.get("translation", 0.0), np.float64)


def is_closed(triangles: NDArray[np.float64]) -> bool:
    """Whether, with equal positions welded, each edge is run along once in each direction."""
    assert len(triangles) > 0, "the mesh is empty"
    points = np.unique(triangles.reshape(-1, 3) + 0.0, axis=0, return_inverse=True)[1].reshape(-1, 3).astype(np.int64)
    start, end = points.ravel(), np.roll(points, -1, axis=1).ravel()
    forward, backward = np.sort(start << 32 | end), np.sort(end << 32 | start)
    return bool(np.array_equal(forward, backward) and (np.diff(forward) > 0).all() and (start != end).all())


def volume(triangles: NDArray[np.float64]) -> float:
    return float(np.linalg.det(triangles - triangles[0, 0]).sum() / 6)
