"""The way from Python's values into a graph, and from its report back."""

import json
import os
import sys
import tempfile
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from . import _native
from .errors import NoteWarning

PathLike: TypeAlias = str | os.PathLike[str]
# A number, text with a unit, a vector, a list of names, a path, or a curve as {time: value}.
Value: TypeAlias = float | PathLike | Iterable[Any] | None


def spelled(value: object) -> str:
    """As a flag would give it."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str | os.PathLike):
        return str(os.fspath(value))
    if isinstance(value, Mapping):
        return ",".join(
            f"{time if isinstance(time, str) else f'{time}s'}={spelled(own)}" for time, own in value.items()
        )
    if isinstance(value, range):
        return f"{value.start}..{value.stop - 1}"
    return ",".join(map(spelled, value)) if isinstance(value, Iterable) else str(value)


def add(job: _native.Job, node: str, kind: str, values: Mapping[str, object]) -> None:
    job.add(node, kind)
    for key, value in values.items():
        if value is not None:
            job.set(node, key, spelled(value))


def heard(report: str, known: Iterable[Any] = ()) -> dict[str, Any]:
    """A report's JSON. Its notes, but for the `known` ones, become warnings at the first line outside this package."""
    found: dict[str, Any] = json.loads(report)
    depth, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        depth, frame = depth + 1, frame.f_back
    for note in [note for note in found["notes"] if note not in known]:
        warnings.warn(NoteWarning(note["text"], note["code"]), stacklevel=depth)
    return found


class Result:
    """What a node gives: it can be written and shown."""

    def _source(self) -> tuple[_native.Job, str, list[Any]]:
        """A job of its own that has it, its node's ID there, and the notes that have been warned of."""
        raise NotImplementedError

    def _end(self, kind: str, values: Mapping[str, object], force: bool = False) -> dict[str, Any]:
        job, source, known = self._source()
        add(job, f"{source}_{kind}", kind, {"input": source, **values})
        report = heard(job.run(f"{source}_{kind}", force), known)
        return {"files": list(map(Path, report["files"])), "facts": report["nodes"].get(f"{source}_{kind}")}

    def save(self, path: PathLike, *, force: bool = False, **options: Value) -> list[Path]:
        """Writes it in the format of the path's extension, and returns the files. `options` are those of Export."""
        return list(self._end("export", {"path": path, **options}, force)["files"])

    def render(self, path: PathLike, **options: Value) -> list[Path]:
        """Writes a picture or a movie, and returns the files. `options` are those of Render."""
        return list(self._end("render", {"path": path, **options})["files"])

    def _picture(self, **options: Value) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            return self.render(Path(folder, "a.png"), **options)[0].read_bytes()
