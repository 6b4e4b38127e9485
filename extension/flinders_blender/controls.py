"""A Blender property for each parameter, and the text that its value stands for.

Only the properties that have been set are passed on. So where the default is no number, such as `auto` or the
substance's own, the control is greyed until it is touched.
"""

import math
import re
from typing import Any

import numpy as np

from .blender import TO_OURS, bpy
from .tools import Param

UNITS = {
    "length": "LENGTH",
    "area": "AREA",
    "volume": "VOLUME",
    "speed": "VELOCITY",
    "angle": "ROTATION",
    "mass": "MASS",
}
SIZES = {"mm": 1e-3, "cm": 1e-2, "deg": math.pi / 180}
# Vectors that give a size along each axis, and so have no sign.
EXTENTS = {"grid", "fit", "brick_size"}
NOT_SET = "auto"


def default_number(param: Param) -> float | None:
    """In the property's own unit."""
    match = re.fullmatch(r"(-?[\d.]+)([%a-z][\w/]*)?", param["default"] or "")
    return float(match[1]) * SIZES.get(match[2], 1) if match else None


def is_percentage(param: Param) -> bool:
    return bool(param["unit"] == "percent" or (param["default"] or "").endswith("%"))


def is_text(param: Param) -> bool:
    """A curve, or a list of names."""
    return "=" in (param["default"] or "") or (param["type"] == "names" and param["key"] != "substance")


def has_plain_default(param: Param) -> bool:
    is_number = param["type"] in ("integer", "number", "number_or_vector", "vector")
    return not param["preset_by"] and (is_text(param) or not is_number or default_number(param) is not None)


def property_of(param: Param) -> Any:
    props, default = bpy.props, param["default"] or ""
    about = {"name": param["label"], "description": param["help"]}
    if is_text(param):
        return props.StringProperty(default=default, **about)
    if param["type"] == "switch":
        return props.BoolProperty(default=default == "true", **about)
    if param["type"] in ("choice", "names"):
        names = [choice["name"] for choice in param["choices"]] or param["words"]
        default = default if default in names and not param["preset_by"] else NOT_SET
        items = [(name, name.replace("_", " ").capitalize(), "") for name in dict.fromkeys([default, *names])]
        return props.EnumProperty(items=items, default=default, **about)
    unit = "NONE" if is_percentage(param) else UNITS.get(param["unit"], "NONE")
    if param["type"] == "vector":
        lanes = [1, 1, 1] if param["key"] in EXTENTS else [0, 0, 0]
        return props.FloatVectorProperty(size=3, subtype="XYZ", unit=unit, default=lanes, **about)
    if param["type"] == "integer":
        ends = {end: int(param[end]) for end in ("min", "max") if param[end] is not None}
        return props.IntProperty(default=int(default_number(param) or 0), **ends, **about)
    ends = {"min": 0} if param["min"] is not None and param["min"] >= 0 else {}
    subtype = "PERCENTAGE" if is_percentage(param) else "NONE"
    return props.FloatProperty(default=default_number(param) or 0, subtype=subtype, unit=unit, **ends, **about)


def number_text(value: float) -> str:
    """Blender's numbers have 32 bits. This is the shortest text that gives the same, so 0.1 stays 0.1."""
    return str(np.float32(value))


def vector_text(lanes: Any, is_extent: bool = False) -> str:
    turned = TO_OURS @ np.array(lanes)
    return ",".join(map(number_text, np.abs(turned) if is_extent else turned))


def text_of(param: Param, value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str | int):
        return str(value)
    if param["type"] == "vector":
        return vector_text(value, param["key"] in EXTENTS)
    return number_text(value) + ("%" if is_percentage(param) else "rad" if param["unit"] == "angle" else "")


def applies(operator: Any, params: dict[str, Param], key: str) -> bool:
    condition = params[key]["shown_when"]
    other = params.get(condition["key"]) if condition else None
    if other is None:
        return True
    now = text_of(other, getattr(operator, other["key"]))
    return now == NOT_SET or now in condition["values"]


def given(operator: Any, params: dict[str, Param]) -> dict[str, str]:
    keys = [key for key in params if operator.properties.is_property_set(key) and applies(operator, params, key)]
    texts = {key: text_of(params[key], getattr(operator, key)) for key in keys}
    return {key: text for key, text in texts.items() if text not in (NOT_SET, "")}


def draw(layout: Any, operator: Any, params: dict[str, Param], keys: list[str]) -> None:
    for key in keys:
        if applies(operator, params, key):
            row = layout.row()
            row.active = has_plain_default(params[key]) or operator.properties.is_property_set(key)
            row.prop(operator, key)
