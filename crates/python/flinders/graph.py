"""Graphs, as `flinders run` reads them."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _native
from ._calls import PathLike, Value, heard, spelled
from .errors import UsageError
from .mesh import Mesh

if TYPE_CHECKING:
    from .clip import Clip


class Graph:
    """The nodes of a TOML file. It keeps their results, so that a second run repeats only what has changed."""

    def __init__(self, text: str, folder: PathLike = ".") -> None:
        """Reads a graph's text, whose paths are relative to `folder`."""
        self._job, self._meshes = _native.Job.parse(text, os.path.abspath(folder)), dict[str, Mesh]()

    @classmethod
    def load(cls, path: PathLike) -> "Graph":
        return cls._of(_native.Job.load(os.path.abspath(path)), {})

    @classmethod
    def _of(cls, job: _native.Job, meshes: dict[str, Mesh]) -> "Graph":
        graph = cls.__new__(cls)
        graph._job, graph._meshes = job, meshes
        return graph

    def set(self, changes: Mapping[str, Value | Mesh]) -> "Graph":
        """A copy with changes such as {"break.seed": 2}. A mesh under a node's ID takes that node's place."""
        graph = self._of(self._job.copy(), dict(self._meshes))
        for name, value in changes.items():
            if isinstance(value, Mesh):
                # This also refuses an ID that the graph does not have.
                graph._job.set(name, "bypass", "false")
                graph._job.give(name, value._shape)
                graph._meshes[name] = value
            else:
                node, _, key = name.rpartition(".")
                graph._job.set(node, key, "" if value is None else spelled(value))
        return graph

    def run(self, changes: Mapping[str, Value | Mesh] | None = None, *, force: bool = False) -> dict[str, Any]:
        """Writes its files. Returns `files`, `notes`, and under `nodes` the facts of each."""
        report = heard(self.set(changes or {})._job.run(None, force))
        return report | {"files": list(map(Path, report["files"]))}

    def cook(self, node: str | None = None) -> "Mesh | Clip":
        """The result of a node, and writes nothing. Without one, that of the node that the last end takes."""
        from .clip import Clip

        if not (node := node or self._job.result_id()):
            raise UsageError("the graph has no node that gives a result")
        shape, said = self._job.cook(node)
        report = heard(said)
        return Mesh._of(shape, report["nodes"].get(node, {})) if shape else Clip(self, node, report)

    def __getstate__(self) -> tuple[str, str, dict[str, Mesh]]:
        return self._job.text(os.getcwd()), os.getcwd(), self._meshes

    def __setstate__(self, state: tuple[str, str, dict[str, Mesh]]) -> None:
        whole = Graph(*state[:2]).set(state[2])
        self._job, self._meshes = whole._job, whole._meshes
