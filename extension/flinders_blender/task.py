"""Runs a tool on some meshes. It touches nothing of Blender's, so it can work on a thread of its own."""

import json
import threading
from dataclasses import dataclass, field
from typing import Any

import flinders
from flinders import _native

from .blender import Array
from .tools import Tool


@dataclass
class Result:
    shapes: list[_native.Shape]
    notes: list[dict[str, str]]
    # For a moving result: each actor's name, shape, first and last face, and pivot; and its pose in each frame.
    actors: list[Any] = field(default_factory=list)
    poses: Array | None = None


def cut(kind: str, shape: _native.Shape, values: dict[str, str]) -> Result:
    job = _native.Job()
    # Any node that gives a mesh can stand in for it.
    job.add("model", "box")
    job.give("model", shape)
    job.add("node", kind)
    for key, text in ({"input": "model"} | values).items():
        job.set("node", key, text)
    pieces, report = job.cook("node")
    return Result([pieces] if pieces else [], json.loads(report)["notes"])


def simulate(command: str, shape: _native.Shape, values: dict[str, str]) -> Result:
    job = _native.Job()
    job.give("model", shape)
    job, report = job.command(command, [f"--{key.replace('_', '-')}={text}" for key, text in values.items()])
    shapes, text, poses = job.cast("sim")
    about = json.loads(text)
    notes = json.loads(report)["notes"] + about["notes"]
    return Result(shapes, notes, about["actors"], poses.reshape(-1, len(about["actors"]), 8))


class Task:
    def __init__(self, tool: Tool, shapes: list[_native.Shape], values: dict[str, str]) -> None:
        self.results: list[Result] = []
        self.error: str | None = None
        self.stop = _native.Stop()
        self.thread = threading.Thread(target=self.work, args=(tool, shapes, values), daemon=True)
        self.thread.start()

    def work(self, tool: Tool, shapes: list[_native.Shape], values: dict[str, str]) -> None:
        self.stop.watch()
        try:
            for shape in shapes:
                self.results.append(
                    simulate(tool.command, shape, values) if tool.command else cut(tool.kinds[0], shape, values)
                )
        except (flinders.Error, KeyboardInterrupt) as error:
            self.error = str(error) or "cancelled"

    def cancel(self) -> None:
        self.stop.stop()
        self.thread.join()
