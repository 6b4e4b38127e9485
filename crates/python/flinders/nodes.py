"""A function for each node that gives a mesh, and for `fragment` and `smash`. `nodes.pyi` lists their keywords."""

from collections.abc import Callable, Mapping
from inspect import Parameter, Signature
from typing import Any

from . import _native
from ._calls import add, heard, spelled
from ._declared import Function, functions
from .clip import Clip
from .errors import UsageError
from .graph import Graph
from .mesh import Mesh


def as_mesh(value: object) -> Mesh:
    if not isinstance(value, Mesh):
        raise UsageError(f"give a flinders.Mesh, not {type(value).__name__}")
    return value


def cook(function: Function, values: dict[str, Any]) -> Mesh | Clip:
    job = _native.Job()
    if function.first:
        first = values.pop(function.first[0])
        if function.first[0] != "path":
            meshes = [first] if function.first[0] == "mesh" else first
            first = [as_mesh(mesh)._give(job, f"input_{at}") for at, mesh in enumerate(meshes)]
        values[function.key] = first
    add(job, "node", function.kind, values)
    return Graph._of(job, {}).cook("node")


def break_up(command: str, values: Mapping[str, Any]) -> Mesh | Clip:
    job, mesh = _native.Job(), as_mesh(values["mesh"])
    job.give("model", mesh._shape)
    given = {key: value for key, value in values.items() if key != "mesh" and value is not None}
    flags = [f"--{key.replace('_', '-')}={spelled(value)}" for key, value in given.items()]
    job, report = job.command(command, flags)
    heard(report)
    return Graph._of(job, {"model": mesh}).cook("sim")


def made(function: Function) -> Callable[..., Mesh | Clip]:
    first = [Parameter(function.first[0], Parameter.POSITIONAL_OR_KEYWORD)] if function.first else []
    signature = Signature(
        [*first, *(Parameter(key, Parameter.KEYWORD_ONLY, default=None) for key in function.keywords)]
    )

    def call(*arguments: Any, **keywords: Any) -> Mesh | Clip:
        values = dict(signature.bind(*arguments, **keywords).arguments)
        return cook(function, values) if function.kind else break_up(function.name, values)

    call.__name__ = call.__qualname__ = function.name
    call.__doc__, call.__dict__["__signature__"] = function.doc(), signature
    return call


FUNCTIONS = {function.name: made(function) for function in functions()}
globals().update(FUNCTIONS)
__all__ = list(FUNCTIONS)
