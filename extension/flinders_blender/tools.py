"""The five tools, and the declared parameters that each has controls for."""

import json
import re
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias

from flinders import _native

Param: TypeAlias = dict[str, Any]

# Types of parameter that a control can hold, and keys that are about files, graphs or the model's parts.
TYPES = {"switch", "integer", "number", "number_or_vector", "vector", "choice", "names"}
LEFT_OUT = {"apply_to", "on", "output", "piece", "invert", "mask_on", "use_lights", "use_helpers", "time", "start"}


@dataclass(frozen=True)
class Tool:
    name: str
    help: str
    icon: str
    # The kinds that declare its parameters. Without a `command`, it cooks the one node.
    kinds: tuple[str, ...]
    command: str | None
    # The keys that come first. The others fold away.
    main: tuple[str, ...]


TOOLS = [
    Tool(
        "separate", "Make an object of each loose piece", "MOD_EXPLODE", ("separate_pieces",), None, ("by", "explode")
    ),
    Tool(
        "shatter",
        "Cut it into solid pieces",
        "MOD_EDGESPLIT",
        ("shatter",),
        None,
        ("substance", "count", "hollow", "seed"),
    ),
    Tool(
        "slice",
        "Cut it by the 3D cursor's plane, by a grid, or to fit",
        "MOD_BEVEL",
        ("slice",),
        None,
        ("grid", "fit", "dowels"),
    ),
    Tool(
        "crumble",
        "Let it fall apart bit by bit",
        "PARTICLES",
        ("fragment", "shatter", "simulation"),
        "fragment",
        ("substance", "count", "from_to", "threshold", "thickness", "speed"),
    ),
    Tool(
        "smash",
        "Drop it, hit it, blow it up, or let it fall by its weight",
        "FORCE_FORCE",
        ("smash", "shatter", "bonds", "dust", "simulation"),
        "smash",
        ("by", "substance", "power", "knock_out", "count", "hollow", "real_size", "dust"),
    ),
]


@cache
def declared() -> dict[str, list[Param]]:
    return {kind["kind"]: kind["params"] for kind in json.loads(_native.answer(["nodes"]))["nodes"]}


def reachable(params: list[Param]) -> list[Param]:
    """Those that are not left out, and that apply while the ones left out keep their defaults."""
    fixed = {param["key"]: param["default"] for param in params if param["key"] in LEFT_OUT}

    def applies(condition: dict[str, Any] | None) -> bool:
        return not condition or condition["key"] not in fixed or fixed[condition["key"]] in condition["values"]

    return [param for param in params if param["key"] not in fixed and applies(param["shown_when"])]


def params_of(tool: Tool) -> dict[str, Param]:
    """By their keys. Those of a command are its flags, with the defaults that it gives them."""
    helps = dict(_native.effect_flags(tool.command)) if tool.command else None
    found: dict[str, Param] = {}
    for param in (param for kind in tool.kinds for param in reachable(declared()[kind])):
        key = param["key"]
        if param["type"] not in TYPES or key in found or (helps and key not in helps):
            continue
        preset = re.search(r"default: ([^;\]]+)\]$", helps[key]) if helps else None
        found[key] = param | ({"default": preset[1]} if preset else {})
    return found
