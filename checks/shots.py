"""Measures a shot as it stands in a GLB: how its pieces move, how low they come, and where they end."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from glb import Glb
from numpy.typing import NDArray

Floats = NDArray[np.float64]
FPS = 24
REST = {"translation": [0.0, 0.0, 0.0], "rotation": [0.0, 0.0, 0.0, 1.0], "scale": [1.0, 1.0, 1.0]}


@dataclass
class Track:
    """One object, with a row for each frame."""

    name: str
    positions: Floats
    rotations: Floats
    shown: NDArray[np.bool_]
    points: Floats

    def speeds(self) -> Floats:
        """Between each two frames in which it shows, and else 0."""
        steps = np.linalg.norm(np.diff(self.positions, axis=0), axis=1) * FPS
        return np.asarray(steps * (self.shown[1:] & self.shown[:-1]), np.float64)

    def lowest(self) -> float:
        x, y, z, w = (self.rotations / np.linalg.norm(self.rotations, axis=1, keepdims=True)).T
        up = np.stack([2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)], axis=1)
        heights = self.positions[:, 1] + (up @ self.points.T).min(axis=1)
        return float(heights[self.shown].min())


def tracks(path: str | Path, frames: int) -> list[Track]:
    """The objects of a shot that have meshes of their own."""
    file = Glb(path)
    (animation,) = file.json["animations"]
    samplers = {
        (channel["target"]["node"], channel["target"]["path"]): animation["samplers"][channel["sampler"]]
        for channel in animation["channels"]
    }
    times = np.arange(frames) / FPS

    def sampled(index: int, key: str) -> Floats:
        if (index, key) not in samplers:
            return np.tile(file.json["nodes"][index].get(key, REST[key]), (frames, 1)).astype(np.float64)
        sampler = samplers[index, key]
        keys, values = file.accessor(sampler["input"])[:, 0], file.accessor(sampler["output"]).astype(np.float64)
        if sampler["interpolation"] == "STEP":
            return np.asarray(values[(np.searchsorted(keys, times + 1e-4) - 1).clip(0)], np.float64)
        return np.stack([np.interp(times, keys, column) for column in values.T], axis=1)

    return [
        Track(
            node["name"],
            sampled(index, "translation"),
            sampled(index, "rotation"),
            sampled(index, "scale")[:, 0] > 0,
            np.unique(file.corners(node).reshape(-1, 3), axis=0),
        )
        for index, node in enumerate(file.json["nodes"])
        if "mesh" in node and "skin" not in node
    ]
