"""Simulations, and their motion as arrays."""

import csv
import io
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._calls import Result
from .mesh import Mesh, frozen

if TYPE_CHECKING:
    from .graph import Graph

WHOLE = {"id", "piece", "parent", "generation", "faces"}


class Clip(Result):
    """Fragments in motion, from `fragment`, `smash` or `Graph.cook`. Its arrays are made on first use.

    In a clip from `explode`, the pieces take the place of fragments.
    """

    def __init__(self, graph: "Graph", node: str, report: dict[str, Any]) -> None:
        self._graph, self._node, self._report = graph, node, report

    def _source(self) -> tuple[_native.Job, str, list[Any]]:
        return self._graph._job.copy(), self._node, self._report["notes"]

    @cached_property
    def _played(self) -> tuple[str, float, int, NDArray[np.float64]]:
        table, fps, first, poses = self._graph._job.play(self._node)
        return table, fps, first, frozen(poses.reshape(len(self.level), len(self), 8))

    def __len__(self) -> int:
        """The number of fragments that are born."""
        facts = self._report["nodes"][self._node]
        return int(facts["fragments"] if "fragments" in facts else facts["pieces"])

    @property
    def level(self) -> NDArray[np.float64]:
        """The share of the area that is still attached, in each frame."""
        facts = self._report["nodes"][self._node]
        return np.array(facts["level"], float) if "level" in facts else np.ones(facts["frames"])

    @property
    def first_break(self) -> float | None:
        """When the first bond that carries load broke, in seconds."""
        seconds = self._report["nodes"][self._node].get("first_break")
        return None if seconds is None else float(seconds)

    @property
    def max_stress(self) -> float | None:
        """The largest tensile stress at rest, in pascals, if any bonds carry load."""
        pascals = self._report["nodes"][self._node].get("max_stress")
        return None if pascals is None else float(pascals)

    @property
    def frames(self) -> range:
        return range(self._played[2], self._played[2] + len(self.level))

    @property
    def fps(self) -> float:
        return self._played[1]

    @cached_property
    def table(self) -> dict[str, NDArray[Any]]:
        """The columns of `--table`, with a row for each fragment. A `life` without end is infinite."""
        names, *rows = csv.reader(io.StringIO(self._played[0]))
        kinds = [str if name == "group" else int if name in WHOLE else float for name in names]
        columns = ([kind(row[at] or "inf") for row in rows] for at, kind in enumerate(kinds))
        return {name: frozen(np.array(own, kind)) for name, kind, own in zip(names, kinds, columns, strict=True)}

    @property
    def positions(self) -> NDArray[np.float64]:
        """Each centre of mass: (frames, fragments, 3), in the order of `table`."""
        return self._played[3][..., :3]

    @property
    def rotations(self) -> NDArray[np.float64]:
        """Quaternions as x, y, z, w: (frames, fragments, 4)."""
        return self._played[3][..., 3:7]

    @property
    def scales(self) -> NDArray[np.float64]:
        """(frames, fragments). It is 0 for one that is unborn or dead."""
        return self._played[3][..., 7]

    @property
    def transforms(self) -> NDArray[np.float64]:
        """All three as matrices for column vectors, about each centre of mass: (frames, fragments, 4, 4)."""
        axis, real = self.rotations[..., None, :3], self.rotations[..., None, 3:]
        columns = np.eye(3) + 2 * np.cross(axis, np.cross(axis, np.eye(3)) + real * np.eye(3))
        matrices = np.zeros((*self.scales.shape, 4, 4))
        matrices[..., :3, :3] = columns.swapaxes(-1, -2) * self.scales[..., None, None]
        matrices[..., :3, 3], matrices[..., 3, 3] = self.positions, 1
        return matrices

    def frame(self, number: int) -> Mesh:
        """One frame, with a part for each fragment."""
        return Mesh._of(self._graph._job.frame(self._node, number), {})

    def __reduce__(self) -> tuple[Any, ...]:
        return Clip, (self._graph, self._node, self._report)

    def __repr__(self) -> str:
        return f"<flinders.Clip: {len(self):,} fragments, {len(self.level):,} frames>"

    def _repr_png_(self) -> bytes:
        return self._picture(sheet=6)
